//! Reads a column back for the members of one tile, in one pass over its sets.
//!
//! Eight bits of every row's number are laid out as a [`Plane`] of bytes, and each member picks its
//! own. Wider numbers take a plane for each byte.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod plane;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::ops::Range;

use self::plane::Plane;
use super::block::Block;
use super::tile::{Dense, Tile};
use super::{Words, kernels};
use crate::index::sets::{Set, TILE_WORDS, offsets_in_tile, tile_of};
use crate::sys::bits::append_ones;
use crate::sys::simd::Cpu;

/// Some rows of a tile, with room to decode their numbers.
pub(in crate::index) struct TileDecoder {
    cpu: Cpu,
    room: Room,
}

#[derive(Default)]
struct Room {
    offsets: Vec<u16>,
    /// One for each offset.
    numbers: Vec<u64>,
    plane: Plane,
}

thread_local! {
    /// Kept from tile to tile, since fresh pages would cost more than the decoding.
    static SPARE: Cell<Room> = Cell::default();
}

impl TileDecoder {
    pub(in crate::index) fn new(rows: &Words, cpu: Cpu) -> Self {
        let mut room = SPARE.try_with(Cell::take).unwrap_or_default();
        room.offsets.clear();
        append_ones(cpu, rows, 0, &mut room.offsets);
        Self { cpu, room }
    }

    /// The rows' offsets within the tile, ascending.
    pub(super) fn offsets(&self) -> &[u16] {
        &self.room.offsets
    }

    /// What was last decoded: a number for each row.
    pub(in crate::index) fn numbers(&self) -> &[u64] {
        &self.room.numbers
    }

    /// Decodes the numbers that `slices` hold, lowest bit first.
    pub(super) fn read_slices(&mut self, slices: &[Dense<'_>]) {
        let words = self.words();
        let Room { offsets, numbers, plane } = &mut self.room;
        numbers.clear();
        // With under one row for every two words, most of a plane would go unread.
        if 2 * offsets.len() <= words.len() || slices.is_empty() {
            numbers.resize(offsets.len(), 0);
            for (bit, slice) in slices.iter().enumerate() {
                let slice: &Words = slice;
                for (number, &offset) in numbers.iter_mut().zip(offsets.iter()) {
                    *number |= (slice[usize::from(offset / 64)] >> (offset % 64) & 1) << bit;
                }
            }
            return;
        }
        for (byte, eight) in slices.chunks(8).enumerate() {
            static ZEROS: Words = [0; TILE_WORDS];
            let eight = std::array::from_fn(|bit| eight.get(bit).map_or(&ZEROS, |slice| &**slice));
            plane.transpose(self.cpu, eight, words.clone());
            plane.gather(self.cpu, offsets, byte, numbers);
        }
    }

    /// Decodes which of `sets` each row is in, counted from 1, or 0 for none. A row that is in
    /// several gets a number that means nothing.
    pub(in crate::index) fn read_sets(&mut self, sets: &[Set<'_>], tile: u32) {
        let (cpu, words) = (self.cpu, self.words());
        let Room { offsets, numbers, plane } = &mut self.room;
        numbers.clear();
        for byte in 0..=sets.len().max(1).ilog2() as usize / 8 {
            let mut slices = [(); 8].map(|()| Block::filled(0));
            let (mut offset_lists, mut row_lists) = (Vec::new(), Vec::new());
            for (number, set) in (1_usize..).zip(sets) {
                let code = (number >> (8 * byte)) as u8;
                match set {
                    _ if code == 0 => {}
                    Set::Rows(rows) => row_lists.push((rows_in_tile(rows, tile), code)),
                    Set::Offsets { ends, offsets } => {
                        offset_lists.push((offsets_in_tile(ends, offsets, tile), code));
                    }
                    Set::Ewah { .. } => add_to_slices(set.tile(tile), code, &mut slices, cpu),
                }
            }
            plane.transpose(cpu, slices.each_ref().map(|slice| &**slice), words.clone());
            plane.scatter_offsets(&offset_lists);
            plane.scatter_rows(&row_lists);
            plane.gather(cpu, offsets, byte, numbers);
        }
    }

    /// The words from the first row to the last.
    fn words(&self) -> Range<usize> {
        match (self.offsets().first(), self.offsets().last()) {
            (Some(&first), Some(&last)) => usize::from(first / 64)..usize::from(last / 64) + 1,
            _ => 0..0,
        }
    }
}

impl Drop for TileDecoder {
    fn drop(&mut self) {
        // While a thread ends its spare may be gone, and then the room is simply freed.
        let _ = SPARE.try_with(|spare| spare.set(std::mem::take(&mut self.room)));
    }
}

fn rows_in_tile(rows: &[u32], tile: u32) -> &[u32] {
    let rest = &rows[rows.partition_point(|&row| tile_of(row) < tile)..];
    &rest[..rest.iter().take_while(|&&row| tile_of(row) == tile).count()]
}

/// Adds `members` to the slice of each bit that `code` has.
fn add_to_slices(members: Tile<'_>, code: u8, slices: &mut [Block; 8], cpu: Cpu) {
    if matches!(members, Tile::Empty) {
        return;
    }
    let members = members.into_dense(cpu);
    for (bit, slice) in slices.iter_mut().enumerate() {
        if code >> bit & 1 == 1 {
            kernels::update(cpu, slice, &members, |word, member| word | member);
        }
    }
}
