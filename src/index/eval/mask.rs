//! An audience that has been worked out, for the jobs that read it many times.

use super::block::Block;
use super::conjunction::Conjunction;
use super::kernels::{self, Operand};
use super::tile::{Dense, Tile};
use super::{Node, Words, stretches, threads_for};
use crate::index::sets::{Set, TILE_WORDS, first_row, tile_of, tiles};
use crate::index::{Cancellation, Cancelled};
use crate::sys::bits::ones;
use crate::sys::simd::Cpu;
use crate::sys::threads;

/// A bit for each row of the tiles that have a member.
#[derive(Default)]
pub(in crate::index) struct Mask {
    tiles: Vec<Option<FilledTile>>,
    len: u32,
}

/// A tile that has a member.
struct FilledTile {
    words: Block,
    len: u32,
}

impl FilledTile {
    fn of(words: Block, cpu: Cpu) -> Option<Self> {
        let len = kernels::and_count(cpu, &[Operand::new(&words, false)]);
        (len > 0).then_some(Self { words, len })
    }
}

impl Mask {
    /// The matches of `node`, which must all be among the first `rows` rows.
    pub(in crate::index) fn of(node: &Node<'_>, rows: u32) -> Self {
        Cancellation::never(|never| Self::try_of(node, rows, never))
    }

    /// As [`of`](Self::of), unless it is cancelled.
    pub(in crate::index) fn try_of(
        node: &Node<'_>,
        rows: u32,
        cancellation: &Cancellation,
    ) -> Result<Self, Cancelled> {
        Self::from_tiles(tiles(rows).end, node.bytes_read(), cancellation, |tile, cpu| {
            match node.tile(tile, cpu) {
                Tile::Empty => None,
                matches => FilledTile::of(matches.into_block(cpu), cpu),
            }
        })
    }

    /// The members that match `node`, which is evaluated only in tiles that have any.
    pub(in crate::index) fn narrow(&self, node: &Node<'_>) -> Self {
        Cancellation::never(|never| self.try_narrow(node, never))
    }

    /// As [`narrow`](Self::narrow), unless it is cancelled.
    pub(in crate::index) fn try_narrow(
        &self,
        node: &Node<'_>,
        cancellation: &Cancellation,
    ) -> Result<Self, Cancelled> {
        Self::from_tiles(self.tiles.len() as u32, self.bytes(), cancellation, |tile, cpu| {
            let members = Operand::new(&self.tiles[tile as usize].as_ref()?.words, false);
            let matches = match node.tile(tile, cpu) {
                Tile::Empty => return None,
                matches => matches.into_dense(cpu),
            };
            let mut both = Block::dirty();
            kernels::and_into(cpu, &[members, Operand::new(&matches, false)], false, &mut both);
            FilledTile::of(both, cpu)
        })
    }

    /// The members that `other` lacks.
    pub(in crate::index) fn without(mut self, other: &Self) -> Self {
        let cpu = Cpu::best();
        for (tile, others) in other.filled_tiles() {
            if let Some(FilledTile { mut words, len }) = self.tiles[tile as usize].take() {
                kernels::update(cpu, &mut words, others, |word, other| word & !other);
                let filled = FilledTile::of(words, cpu);
                self.len -= len - filled.as_ref().map_or(0, |filled| filled.len);
                self.tiles[tile as usize] = filled;
            }
        }
        self
    }

    /// Sets the bits of `out`, which has whole tiles, for the members of `set` that are not in here.
    pub(in crate::index) fn add_others(&self, set: &Set<'_>, out: &mut [u64]) {
        let cpu = Cpu::best();
        for (tile, out) in (0..).zip(out.as_chunks_mut().0) {
            let mut others = Conjunction::new(cpu);
            others.push(set.tile(tile), false);
            others.push(self.tile(tile), true);
            match others.finish(false) {
                Tile::Empty => {}
                others => {
                    kernels::update(cpu, out, &others.into_dense(cpu), |out, word| out | word)
                }
            }
        }
    }

    fn from_tiles(
        count: u32,
        bytes_read: usize,
        cancellation: &Cancellation,
        evaluate: impl Fn(u32, Cpu) -> Option<FilledTile> + Sync,
    ) -> Result<Self, Cancelled> {
        let cpu = Cpu::best();
        let evaluated = threads::map(threads_for(bytes_read), stretches(0..count), |stretch| {
            let mut tiles = Vec::with_capacity(stretch.len());
            for tile in stretch {
                cancellation.check()?;
                tiles.push(evaluate(tile, cpu));
            }
            Ok(tiles)
        });
        // A measure that is cancelled gives up within its tile.
        cancellation.check()?;
        let mut tiles = Vec::with_capacity(count as usize);
        for stretch in evaluated {
            tiles.extend(stretch?);
        }
        Ok(Self::of_tiles(tiles))
    }

    /// Takes the words of each tile.
    pub(super) fn of_blocks(blocks: impl Iterator<Item = Block>) -> Self {
        Self::of_tiles(blocks.map(|words| FilledTile::of(words, Cpu::best())).collect())
    }

    /// As `of_blocks`, for words that were set elsewhere.
    pub(in crate::index) fn of_words(tiles: Vec<Vec<u64>>) -> Self {
        Self::of_blocks(tiles.into_iter().map(|words| {
            let mut block = Block::dirty();
            block.copy_from_slice(&words);
            block
        }))
    }

    /// The rows in some words, each of which has its number, of a table of so many `rows`.
    pub(in crate::index) fn of_numbered_words(
        words: impl Iterator<Item = (u32, u64)>,
        rows: u32,
    ) -> Self {
        let mut members = vec![vec![0; TILE_WORDS]; tiles(rows).len()];
        for (number, word) in words {
            members[number as usize / TILE_WORDS][number as usize % TILE_WORDS] |= word;
        }
        Self::of_words(members)
    }

    fn of_tiles(tiles: Vec<Option<FilledTile>>) -> Self {
        // With the rows that pad the last tile, there can be 2^32.
        Self {
            len: tiles.iter().flatten().fold(0, |len, filled| filled.len.saturating_add(len)),
            tiles,
        }
    }

    pub(in crate::index) fn len(&self) -> u32 {
        self.len
    }

    /// The bytes that a pass over the mask reads.
    pub(in crate::index) fn bytes(&self) -> usize {
        self.filled_tiles().count() * size_of::<Words>()
    }

    pub(in crate::index) fn tile(&self, tile: u32) -> Tile<'_> {
        let filled = self.tiles.get(tile as usize).and_then(Option::as_ref);
        filled.map_or(Tile::Empty, |filled| Tile::Dense(Dense::Borrowed(&filled.words)))
    }

    /// The tiles that have a member, with their words.
    pub(in crate::index) fn filled_tiles(&self) -> impl Iterator<Item = (u32, &Words)> + Send {
        (0..).zip(&self.tiles).filter_map(|(tile, filled)| Some((tile, &*filled.as_ref()?.words)))
    }

    /// How many members there are up to and including `row`.
    pub(in crate::index) fn rank(&self, row: u32) -> u32 {
        let (earlier, own) = self.tiles.split_at(tile_of(row) as usize);
        let own = own.first().into_iter().flatten().flat_map(|filled| ones(&filled.words[..]));
        earlier.iter().flatten().map(|filled| filled.len).sum::<u32>()
            + own.take_while(|&offset| offset <= u32::from(row as u16)).count() as u32
    }

    /// The members after the first `skipped`, which are passed a tile at a time.
    pub(in crate::index) fn rows_after(&self, mut skipped: u32) -> impl Iterator<Item = u32> {
        let filled_tiles =
            (0..).zip(&self.tiles).filter_map(|(tile, filled)| Some((tile, filled.as_ref()?)));
        filled_tiles.flat_map(move |(tile, filled)| {
            let passed = skipped.min(filled.len);
            skipped -= passed;
            let words = if passed < filled.len { &filled.words[..] } else { &[] };
            ones(words).skip(passed as usize).map(move |offset| first_row(tile) + offset)
        })
    }

    /// How many members `set` has too.
    pub(in crate::index) fn count_in(&self, set: &Set<'_>) -> u32 {
        if let Set::Rows(rows) = set {
            return rows.iter().filter(|&&row| self.contains(row)).count() as u32;
        }
        let cpu = Cpu::best();
        self.filled_tiles().map(|(tile, words)| both(words, set.tile(tile), cpu).count()).sum()
    }

    /// Calls `visit` with each member that `set` has too, ascending.
    pub(in crate::index) fn for_each_in(&self, set: &Set<'_>, mut visit: impl FnMut(u32)) {
        if let Set::Rows(rows) = set {
            return rows.iter().copied().filter(|&row| self.contains(row)).for_each(visit);
        }
        let (cpu, mut rows) = (Cpu::best(), Vec::new());
        for (tile, words) in self.filled_tiles() {
            both(words, set.tile(tile), cpu).finish(false).append_rows(first_row(tile), &mut rows);
            rows.drain(..).for_each(&mut visit);
        }
    }

    #[inline]
    pub(in crate::index) fn contains(&self, row: u32) -> bool {
        let filled = self.tiles.get(tile_of(row) as usize).and_then(Option::as_ref);
        filled
            .is_some_and(|filled| filled.words[usize::from(row as u16 / 64)] >> (row % 64) & 1 == 1)
    }
}

fn both<'a>(words: &'a Words, other: Tile<'a>, cpu: Cpu) -> Conjunction<'a> {
    let mut both = Conjunction::new(cpu);
    both.push(other, false);
    both.push(Tile::Dense(Dense::Borrowed(words)), false);
    both
}
