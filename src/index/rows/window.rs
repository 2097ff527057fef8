//! The rows that are decoded together.

use std::ops::Range;

use crate::index::eval::Tile;
use crate::index::sets::{Set, TILE_WORDS, first_row, tile_of};

type Words = [u64; TILE_WORDS];

/// Some rows, each of which has a *slot*: its position among them.
#[derive(Default)]
pub(super) struct Window {
    tiles: Range<u32>,
    /// A bit for each row of `tiles`.
    words: Vec<u64>,
    /// For each word, the number of rows before it.
    ranks: Vec<u32>,
    len: usize,
}

impl Window {
    /// Takes rows in any order.
    pub(super) fn of_rows(rows: &[u32]) -> Self {
        let (Some(&lowest), Some(&highest)) = (rows.iter().min(), rows.iter().max()) else {
            return Self::default();
        };
        let tiles = tile_of(lowest)..tile_of(highest) + 1;
        let mut words = vec![0; tiles.len() * TILE_WORDS];
        for &row in rows {
            words[(row - first_row(tiles.start)) as usize / 64] |= 1 << (row % 64);
        }
        Self::new(tiles, words)
    }

    /// Every row of `tiles`.
    pub(super) fn of_tiles(tiles: Range<u32>) -> Self {
        Self::new(tiles.clone(), vec![u64::MAX; tiles.len() * TILE_WORDS])
    }

    fn new(tiles: Range<u32>, words: Vec<u64>) -> Self {
        let (mut ranks, mut len) = (Vec::with_capacity(words.len()), 0);
        for word in &words {
            ranks.push(len as u32);
            len += word.count_ones() as usize;
        }
        Self { tiles, words, ranks, len }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn tiles(&self) -> Range<u32> {
        self.tiles.clone()
    }

    /// Whether it has every row of `tiles`.
    pub(super) fn covers(&self, tiles: &Range<u32>) -> bool {
        self.len == 64 * self.words.len()
            && self.tiles.start <= tiles.start
            && tiles.end <= self.tiles.end
    }

    /// Each tile that has any of the rows, with a bit for each.
    pub(super) fn filled_tiles(&self) -> impl Iterator<Item = (u32, &Words)> {
        let tiles = self.tiles().zip(self.words.as_chunks().0);
        tiles.filter(|&(tile, _)| {
            let start = (tile - self.tiles.start) as usize * TILE_WORDS;
            let after = self.ranks.get(start + TILE_WORDS).map_or(self.len, |&rank| rank as usize);
            (self.ranks[start] as usize) < after
        })
    }

    /// The slot of a row that it has.
    #[inline]
    pub(super) fn slot(&self, row: u32) -> usize {
        let word = (row - first_row(self.tiles.start)) as usize / 64;
        let before = self.words[word] & ((1 << (row % 64)) - 1);
        (self.ranks[word] + before.count_ones()) as usize
    }

    /// Calls `visit` with the slot of each row that `set` has too, ascending.
    #[inline]
    pub(super) fn for_each_slot_in(&self, set: &Set<'_>, mut visit: impl FnMut(usize)) {
        let start = first_row(self.tiles.start);
        let mut offer = |row: u32| {
            if self.words[(row - start) as usize / 64] >> (row % 64) & 1 == 1 {
                visit(self.slot(row));
            }
        };
        if let Set::Rows(rows) = set {
            let rest = &rows[rows.partition_point(|&row| row < start)..];
            for &row in rest.iter().take_while(|&&row| tile_of(row) < self.tiles.end) {
                offer(row);
            }
            return;
        }
        for (tile, wanted) in self.filled_tiles() {
            let first = first_row(tile);
            match set.tile(tile) {
                Tile::Empty => {}
                Tile::Sparse(offsets) => {
                    for &offset in offsets.iter() {
                        offer(first + u32::from(offset));
                    }
                }
                Tile::Full => for_each_in_both(wanted, wanted, |offset| offer(first + offset)),
                Tile::Dense(words) => {
                    for_each_in_both(wanted, &words, |offset| offer(first + offset));
                }
            }
        }
    }
}

#[inline]
fn for_each_in_both(a: &Words, b: &Words, mut visit: impl FnMut(u32)) {
    for (word, (a, b)) in (0..).zip(a.iter().zip(b)) {
        let mut both = a & b;
        while both != 0 {
            visit(64 * word + both.trailing_zeros());
            both &= both - 1;
        }
    }
}
