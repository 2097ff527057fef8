//! Gathers one set of the result from the pieces' sets.

use super::{Moves, Piece};
use crate::index::layout::SetsWriter;
use crate::index::sets::{Set, TILE_WORDS, tiles};

/// A bit for each row of the result, in whole tiles.
pub(super) struct RowBits(pub(super) Vec<u64>);

impl RowBits {
    pub(super) fn new(rows: u32) -> Self {
        Self(vec![0; tiles(rows).len() * TILE_WORDS])
    }

    #[inline]
    pub(super) fn insert(&mut self, row: u32) {
        self.0[row as usize / 64] |= 1 << (row % 64);
    }

    #[inline]
    pub(super) fn contains(&self, row: u32) -> bool {
        self.0[row as usize / 64] >> (row % 64) & 1 == 1
    }

    /// Adds the members of `set` that `piece` keeps.
    pub(super) fn add(&mut self, piece: &Piece<'_>, set: &Set<'_>) {
        match (&piece.part.moves, set) {
            (Moves::Stay, Set::Ewah { .. }) => piece.lost.add_others(set, &mut self.0),
            (Moves::InOrder(_, masks), _) if masks.pay_for(set.len()) => {
                masks.add_moved(|words| piece.lost.add_others(set, words), &mut self.0);
            }
            _ => for_each_kept(piece, set, |row| self.insert(row)),
        }
    }
}

/// Writes the union of what the pieces keep of their sets, and of `added`, unless it is empty and
/// not `is_needed`. `sets` is asked for only then.
pub(super) fn write_union<'w>(
    kept: &[(&Piece<'_>, Set<'_>)],
    added: &[u32],
    rows: u32,
    is_needed: bool,
    sets: impl FnOnce() -> &'w mut SetsWriter,
) {
    // Bits cost a pass over all rows, which only a set with a member in most words repays.
    if kept.iter().map(|(_, set)| u64::from(set.len())).sum::<u64>() > u64::from(rows / 32) {
        let mut bits = RowBits::new(rows);
        kept.iter().for_each(|(piece, set)| bits.add(piece, set));
        added.iter().for_each(|&row| bits.insert(row));
        if is_needed || bits.0.iter().any(|&word| word != 0) {
            sets().push_words(&bits.0);
        }
        return;
    }
    let mut listed = added.to_vec();
    kept.iter().for_each(|(piece, set)| for_each_kept(piece, set, |row| listed.push(row)));
    // The stable sort takes linear time on a few ascending runs, which is the usual case.
    listed.sort();
    listed.dedup();
    if is_needed || !listed.is_empty() {
        sets().push_rows(&listed);
    }
}

/// Calls `visit` with the new row of each member of `set` that `piece` keeps.
pub(super) fn for_each_kept(piece: &Piece<'_>, set: &Set<'_>, mut visit: impl FnMut(u32)) {
    set.for_each(|row| {
        if let Some(moved) = piece.part.moves.apply(row).filter(|_| !piece.lost.contains(row)) {
            visit(moved);
        }
    });
}
