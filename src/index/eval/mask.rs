//! An audience that has been worked out, for the jobs that read it many times.

use super::block::Block;
use super::conjunction::Conjunction;
use super::kernels::{self, Operand};
use super::tile::{Dense, Tile};
use super::{Node, Words, stretches, threads_for};
use crate::index::sets::{Set, first_row, tile_of, tiles};
use crate::sys::bits::ones;
use crate::sys::simd::Cpu;
use crate::sys::threads;

/// A bit for each row of the tiles that have a member.
#[derive(Default)]
pub(in crate::index) struct Mask {
    tiles: Vec<Option<Piece>>,
    len: u32,
}

struct Piece {
    words: Block,
    len: u32,
}

impl Piece {
    fn of(words: Block, cpu: Cpu) -> Option<Self> {
        let len = kernels::and_count(cpu, &[Operand::new(&words, false)]);
        (len > 0).then_some(Self { words, len })
    }
}

impl Mask {
    /// The matches of `node`, which must all be among the first `rows` rows.
    pub(in crate::index) fn of(node: &Node<'_>, rows: u32) -> Self {
        Self::from_tiles(tiles(rows).end, node.bytes(), |tile, cpu| match node.tile(tile, cpu) {
            Tile::Empty => None,
            matches => Piece::of(matches.into_block(cpu), cpu),
        })
    }

    /// The members that match `node`, which is evaluated only in tiles that have any.
    pub(in crate::index) fn narrow(&self, node: &Node<'_>) -> Self {
        Self::from_tiles(self.tiles.len() as u32, self.bytes(), |tile, cpu| {
            let members = Operand::new(&self.tiles[tile as usize].as_ref()?.words, false);
            let matches = match node.tile(tile, cpu) {
                Tile::Empty => return None,
                matches => matches.into_dense(cpu),
            };
            let mut both = Block::dirty();
            kernels::and_into(cpu, &[members, Operand::new(&matches, false)], false, &mut both);
            Piece::of(both, cpu)
        })
    }

    /// The members that `other` lacks.
    pub(in crate::index) fn without(mut self, other: &Self) -> Self {
        let cpu = Cpu::best();
        for (tile, others) in other.pieces() {
            if let Some(Piece { mut words, len }) = self.tiles[tile as usize].take() {
                kernels::update(cpu, &mut words, others, |word, other| word & !other);
                let piece = Piece::of(words, cpu);
                self.len -= len - piece.as_ref().map_or(0, |piece| piece.len);
                self.tiles[tile as usize] = piece;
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
        piece: impl Fn(u32, Cpu) -> Option<Piece> + Sync,
    ) -> Self {
        let cpu = Cpu::best();
        let pieces = threads::map(threads_for(bytes_read), stretches(0..count), |stretch| {
            stretch.map(|tile| piece(tile, cpu)).collect::<Vec<_>>()
        });
        Self::of_pieces(pieces.into_iter().flatten().collect())
    }

    /// Takes the words of each tile.
    pub(super) fn of_blocks(blocks: impl Iterator<Item = Block>) -> Self {
        Self::of_pieces(blocks.map(|words| Piece::of(words, Cpu::best())).collect())
    }

    fn of_pieces(tiles: Vec<Option<Piece>>) -> Self {
        // With the rows that pad the last tile, there can be 2^32.
        Self {
            len: tiles.iter().flatten().fold(0, |len, piece| piece.len.saturating_add(len)),
            tiles,
        }
    }

    pub(in crate::index) fn len(&self) -> u32 {
        self.len
    }

    /// The bytes that a pass over the mask reads.
    pub(in crate::index) fn bytes(&self) -> usize {
        self.pieces().count() * size_of::<Words>()
    }

    pub(in crate::index) fn tile(&self, tile: u32) -> Tile<'_> {
        let piece = self.tiles.get(tile as usize).and_then(Option::as_ref);
        piece.map_or(Tile::Empty, |piece| Tile::Dense(Dense::Borrowed(&piece.words)))
    }

    /// The tiles that have a member, with their words.
    pub(in crate::index) fn pieces(&self) -> impl Iterator<Item = (u32, &Words)> + Send {
        (0..).zip(&self.tiles).filter_map(|(tile, piece)| Some((tile, &*piece.as_ref()?.words)))
    }

    /// How many members there are up to and including `row`.
    pub(in crate::index) fn rank(&self, row: u32) -> u32 {
        let (earlier, own) = self.tiles.split_at(tile_of(row) as usize);
        let own = own.first().into_iter().flatten().flat_map(|piece| ones(&piece.words[..]));
        earlier.iter().flatten().map(|piece| piece.len).sum::<u32>()
            + own.take_while(|&offset| offset <= u32::from(row as u16)).count() as u32
    }

    /// The members after the first `skipped`, which are passed a tile at a time.
    pub(in crate::index) fn rows_after(&self, mut skipped: u32) -> impl Iterator<Item = u32> {
        let pieces =
            (0..).zip(&self.tiles).filter_map(|(tile, piece)| Some((tile, piece.as_ref()?)));
        pieces.flat_map(move |(tile, piece)| {
            let passed = skipped.min(piece.len);
            skipped -= passed;
            let words = if passed < piece.len { &piece.words[..] } else { &[] };
            ones(words).skip(passed as usize).map(move |offset| first_row(tile) + offset)
        })
    }

    /// How many members `set` has too.
    pub(in crate::index) fn count_in(&self, set: &Set<'_>) -> u32 {
        if let Set::Rows(rows) = set {
            return rows.iter().filter(|&&row| self.contains(row)).count() as u32;
        }
        let cpu = Cpu::best();
        self.pieces().map(|(tile, words)| both(words, set.tile(tile), cpu).count()).sum()
    }

    /// Calls `visit` with each member that `set` has too, ascending.
    pub(in crate::index) fn for_each_in(&self, set: &Set<'_>, mut visit: impl FnMut(u32)) {
        if let Set::Rows(rows) = set {
            return rows.iter().copied().filter(|&row| self.contains(row)).for_each(visit);
        }
        let (cpu, mut rows) = (Cpu::best(), Vec::new());
        for (tile, words) in self.pieces() {
            both(words, set.tile(tile), cpu).finish(false).append_rows(first_row(tile), &mut rows);
            rows.drain(..).for_each(&mut visit);
        }
    }

    #[inline]
    pub(in crate::index) fn contains(&self, row: u32) -> bool {
        let piece = self.tiles.get(tile_of(row) as usize).and_then(Option::as_ref);
        piece.is_some_and(|piece| piece.words[usize::from(row as u16 / 64)] >> (row % 64) & 1 == 1)
    }
}

fn both<'a>(words: &'a Words, other: Tile<'a>, cpu: Cpu) -> Conjunction<'a> {
    let mut both = Conjunction::new(cpu);
    both.push(other, false);
    both.push(Tile::Dense(Dense::Borrowed(words)), false);
    both
}
