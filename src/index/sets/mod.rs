//! Sets of rows, and the tiles that rows are counted in.

mod scale;
mod set;

use std::ops::Range;

pub(super) use scale::Scale;
pub(super) use set::{Set, offsets_in_tile};

/// A tile has as many rows as a `u16` has values, and takes 8 KiB as bits.
pub(super) const TILE_WORDS: usize = 1024;
pub(super) const TILE_ROWS: usize = 64 * TILE_WORDS;

#[inline]
pub(super) fn tile_of(row: u32) -> u32 {
    row >> u16::BITS
}

#[inline]
pub(super) fn first_row(tile: u32) -> u32 {
    tile << u16::BITS
}

/// The tiles that hold `rows` rows.
pub(super) fn tiles(rows: u32) -> Range<u32> {
    0..rows.div_ceil(1 << u16::BITS)
}
