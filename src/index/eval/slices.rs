//! Reads numbers back from their bit slices.

use super::Words;
use super::block::Block;
use super::decode::TileDecoder;
use super::kernels::{self, Operand};
use super::tile::Dense;
use crate::index::sets::{Set, TILE_WORDS};
use crate::sys::simd::Cpu;

/// A number's slices, lowest bit first.
#[derive(Clone)]
pub(in crate::index) struct SliceSets<'a>(Vec<Set<'a>>);

impl<'a> SliceSets<'a> {
    pub(in crate::index) fn new(bits: Vec<Set<'a>>) -> Self {
        Self(bits)
    }

    pub(in crate::index) fn bits(&self) -> &[Set<'a>] {
        &self.0
    }

    pub(in crate::index) fn get(&self, row: u32) -> u64 {
        self.0.iter().rfold(0, |stored, bit| stored << 1 | u64::from(bit.contains(row)))
    }

    pub(in crate::index) fn tile(&self, tile: u32, cpu: Cpu) -> SliceTile<'_> {
        SliceTile { bits: self.0.iter().map(|bit| bit.tile(tile).into_dense(cpu)).collect(), cpu }
    }
}

/// A number's slices within one tile.
pub(in crate::index) struct SliceTile<'a> {
    bits: Vec<Dense<'a>>,
    cpu: Cpu,
}

impl SliceTile<'_> {
    /// The largest stored number among `rows`, if there are any.
    pub(in crate::index) fn largest(&self, rows: &Words) -> Option<u64> {
        self.extreme(rows, true)
    }

    /// The smallest stored number among `rows`, if there are any.
    pub(in crate::index) fn smallest(&self, rows: &Words) -> Option<u64> {
        self.extreme(rows, false)
    }

    /// From the highest bit down, keeps the rows that have the `wanted` bit, if any do.
    fn extreme(&self, rows: &Words, wanted: bool) -> Option<u64> {
        let (mut left, mut next) = (Block::dirty(), Block::dirty());
        if !kernels::and_into(self.cpu, &[Operand::new(rows, false)], false, &mut left) {
            return None;
        }
        Some(self.bits.iter().rfold(0, |extreme, bit| {
            let operands = [Operand::new(&left, false), Operand::new(bit, !wanted)];
            let any = kernels::and_into(self.cpu, &operands, false, &mut next);
            if any {
                std::mem::swap(&mut left, &mut next);
            }
            extreme << 1 | u64::from(any == wanted)
        }))
    }

    /// Adds to each of `counts` the `rows` whose stored number is at most its bound. A bound has no
    /// more bits than there are slices. For a few bounds, this is much quicker than decoding.
    pub(in crate::index) fn count_at_most(&self, rows: &Words, bounds: &[u64], counts: &mut [u64]) {
        /// This many words stay in registers, and those of all slices in the nearest cache.
        const CHUNK: usize = 32;
        self.cpu.run(
            #[inline(always)]
            || {
                for (chunk, rows) in rows.as_chunks::<CHUNK>().0.iter().enumerate() {
                    if *rows == [0; CHUNK] {
                        continue;
                    }
                    for (bound, count) in bounds.iter().zip(&mut *counts) {
                        let mut above = [0_u64; CHUNK];
                        for (bit, slice) in self.bits.iter().enumerate() {
                            let words = &slice.as_chunks::<CHUNK>().0[chunk];
                            if bound >> bit & 1 == 1 {
                                for (above, word) in above.iter_mut().zip(words) {
                                    *above &= word;
                                }
                            } else {
                                for (above, word) in above.iter_mut().zip(words) {
                                    *above |= word;
                                }
                            }
                        }
                        for (above, row) in above.iter().zip(rows) {
                            *count += u64::from((row & !above).count_ones());
                        }
                    }
                }
            },
        );
    }

    /// Calls `visit` with the offset and the stored number of each of `rows`, ascending.
    #[inline]
    pub(in crate::index) fn for_each(&self, rows: &Words, mut visit: impl FnMut(u32, u64)) {
        let mut decoder = TileDecoder::new(rows, self.cpu);
        self.decode(&mut decoder);
        for (&offset, &stored) in decoder.offsets().iter().zip(decoder.numbers()) {
            visit(offset.into(), stored);
        }
    }

    /// Has `decoder` read the stored numbers of its rows.
    pub(in crate::index) fn decode(&self, decoder: &mut TileDecoder) {
        decoder.read_slices(&self.bits);
    }

    /// Calls `visit` with stored numbers and how many of `rows` have them. A number may repeat.
    #[inline]
    pub(in crate::index) fn tally(&self, rows: &Words, mut visit: impl FnMut(u64, u32)) {
        /// Splitting the rows by each slice doubles in cost with each bit. Each number that it could
        /// find takes as long as decoding this many rows.
        const ROWS_A_NUMBER: u32 = 128;
        /// What decoding costs before its first row, in the same unit.
        const SETUP_ROWS: u32 = 1024;
        let count = kernels::and_count(self.cpu, &[Operand::new(rows, false)]);
        if self.bits.len() <= ((SETUP_ROWS + count) / ROWS_A_NUMBER).ilog2() as usize {
            self.split(rows, self.bits.len(), 0, &mut visit);
        } else {
            self.for_each(rows, |_, stored| visit(stored, 1));
        }
    }

    /// All of `rows` have `prefix` above their lowest `bits` bits.
    fn split(&self, rows: &Words, bits: usize, prefix: u64, visit: &mut impl FnMut(u64, u32)) {
        let rows = Operand::new(rows, false);
        let Some(bit) = bits.checked_sub(1) else {
            return visit(prefix, kernels::and_count(self.cpu, &[rows]));
        };
        let mut half = Block::dirty();
        for is_set in [false, true] {
            let operands = [rows, Operand::new(&self.bits[bit], !is_set)];
            if kernels::and_into(self.cpu, &operands, false, &mut half) {
                self.split(&half, bit, prefix << 1 | u64::from(is_set), visit);
            }
        }
    }

    /// The stored numbers of the 64 rows of one word.
    pub(in crate::index) fn numbers(&self, word: usize) -> [u64; 64] {
        self.cpu.run(
            #[inline(always)]
            || {
                let mut numbers = [0; 64];
                for (bit, slice) in self.bits.iter().enumerate() {
                    let rows = slice[word % TILE_WORDS];
                    for (row, number) in numbers.iter_mut().enumerate() {
                        *number |= (rows >> row & 1) << bit;
                    }
                }
                numbers
            },
        )
    }
}
