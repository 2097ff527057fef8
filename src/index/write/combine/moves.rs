//! Where the rows of an index go in another.

use crate::index::sets::{TILE_WORDS, tiles};
use crate::sys::deposit::move_bits;
use crate::sys::simd::Cpu;

pub(in crate::index::write) enum Moves {
    Stay,
    /// By row: the new one, or [`Moves::NOWHERE`].
    To(Vec<u32>),
    /// As `To`, where the rows keep their order, so that dense sets can move a word at a time.
    InOrder(Vec<u32>, Masks),
}

/// The `n`th row that is `kept` goes to the `n`th of the `places`.
pub(in crate::index::write) struct Masks {
    /// In whole tiles.
    kept: Vec<u64>,
    places: Vec<u64>,
}

impl Moves {
    /// No index has this row.
    pub(in crate::index::write) const NOWHERE: u32 = u32::MAX;

    pub(in crate::index::write) fn of(rows: Vec<u32>) -> Self {
        if rows.iter().zip(0..).all(|(&to, from)| to == from) {
            return Self::Stay;
        }
        match Masks::of(&rows) {
            Some(masks) => Self::InOrder(rows, masks),
            None => Self::To(rows),
        }
    }

    #[inline]
    pub(in crate::index::write) fn apply(&self, row: u32) -> Option<u32> {
        match self {
            Self::Stay => Some(row),
            Self::To(rows) | Self::InOrder(rows, _) => {
                Some(rows[row as usize]).filter(|&row| row != Self::NOWHERE)
            }
        }
    }
}

impl Masks {
    /// `None` unless the new rows ascend.
    fn of(rows: &[u32]) -> Option<Self> {
        let last = rows.iter().copied().rfind(|&row| row != Moves::NOWHERE).unwrap_or(0);
        let mut kept = vec![0; tiles(rows.len() as u32).len() * TILE_WORDS];
        let mut places = vec![0; last as usize / 64 + 1];
        let (mut next, mut index, mut word) = (0, 0, 0);
        for (rows, kept) in rows.chunks(64).zip(&mut kept) {
            for (bit, &row) in rows.iter().enumerate().filter(|(_, row)| **row != Moves::NOWHERE) {
                if row < next || row > last {
                    return None;
                }
                *kept |= 1 << bit;
                // Storing the word on every row, rather than updating it in memory, leaves no stall.
                word = if row / 64 == index { word } else { 0 } | 1 << (row % 64);
                (next, index) = (row + 1, row / 64);
                places[index as usize] = word;
            }
        }
        Some(Self { kept, places })
    }

    /// Whether moving all words costs less than moving so many members one by one.
    pub(super) fn pay_for(&self, members: u32) -> bool {
        members as usize > (self.kept.len() + self.places.len()) / 2
    }

    /// Sets in `out` the new rows of those that `fill` sets in whole, blank tiles.
    pub(super) fn add_moved(&self, fill: impl FnOnce(&mut [u64]), out: &mut [u64]) {
        let mut words = vec![0; self.kept.len()];
        fill(&mut words);
        move_bits(Cpu::best(), &mut words, &self.kept, &self.places, out);
    }
}
