//! A byte for each row of a tile, and the loops that write and read it.

use std::ops::Range;

use crate::index::eval::Words;
use crate::index::sets::{TILE_ROWS, TILE_WORDS};
use crate::sys::prefetch::{Cache, prefetch};
use crate::sys::simd::Cpu;

/// It holds the bytes of a word's 64 rows as eight words, and is empty until first used.
#[derive(Default)]
pub(super) struct Plane(Vec<[u64; 8]>);

impl Plane {
    /// Gives each row of `words` its bits of the eight `slices`, lowest bit first. The
    /// bytes of other rows may change too.
    pub(super) fn transpose(&mut self, cpu: Cpu, slices: [&Words; 8], words: Range<usize>) {
        self.0.resize(TILE_WORDS, [0; 8]);
        let out = self.0.first_chunk_mut().expect("it has just been sized");
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = cpu.avx512() {
            return avx512.transpose_slices(slices, words, out);
        } else if let Some(avx2) = cpu.avx2() {
            return avx2.transpose_slices(slices, words, out);
        }
        cpu.run(
            #[inline(always)]
            || transpose(slices, words, out),
        );
    }

    /// Writes each list's byte at its offsets.
    pub(super) fn scatter_offsets(&mut self, lists: &[(&[u16], u8)]) {
        /// A quarter of the plane fits the first-level cache, and the same quarter of each list
        /// falls mostly within it.
        const PARTS: usize = 4;
        /// Cutting a list shorter than this costs more in branches than it saves in misses.
        const SHORTEST_PART: usize = 128;
        const OFFSETS_A_LINE: usize = 32;
        let bytes = self.bytes();
        for part in 0..PARTS {
            for &(list, byte) in lists {
                let len =
                    list.len().div_ceil(PARTS).max(SHORTEST_PART).next_multiple_of(OFFSETS_A_LINE);
                let Some(rest) = list.get(part * len..) else { continue };
                let offsets = &rest[..rest.len().min(len)];
                let (lines, rest) = offsets.as_chunks::<OFFSETS_A_LINE>();
                // The next tile's list follows this one, and there are too many lists for the
                // processor to see that.
                for line in lines {
                    prefetch(Cache::L2, line, list.len());
                    for &offset in line {
                        bytes[usize::from(offset)] = byte;
                    }
                }
                prefetch(Cache::L2, rest, list.len());
                for &offset in rest {
                    bytes[usize::from(offset)] = byte;
                }
            }
        }
    }

    /// Writes each list's byte at its rows, which are all of this tile.
    pub(super) fn scatter_rows(&mut self, lists: &[(&[u32], u8)]) {
        let bytes = self.bytes();
        for &(rows, byte) in lists {
            for &row in rows {
                bytes[usize::from(row as u16)] = byte;
            }
        }
    }

    /// Makes the byte at each offset the `byte`th of its number. The lowest appends the numbers.
    pub(super) fn gather(&mut self, cpu: Cpu, offsets: &[u16], byte: usize, out: &mut Vec<u64>) {
        let bytes = &*self.bytes();
        cpu.run(
            #[inline(always)]
            || match *offsets {
                // Rows without a gap are read a vector at a time.
                [first, .., last] if usize::from(last - first) + 1 == offsets.len() => {
                    insert_bytes(
                        bytes[usize::from(first)..=usize::from(last)].iter().copied(),
                        byte,
                        out,
                    );
                }
                _ => insert_bytes(offsets.iter().map(|&row| bytes[usize::from(row)]), byte, out),
            },
        );
    }

    fn bytes(&mut self) -> &mut [u8; TILE_ROWS] {
        bytemuck::cast_slice_mut(&mut self.0).first_chunk_mut().expect("transposing comes first")
    }
}

#[inline(always)]
fn insert_bytes(bytes: impl ExactSizeIterator<Item = u8>, position: usize, numbers: &mut Vec<u64>) {
    if position == 0 {
        return numbers.extend(bytes.map(u64::from));
    }
    for (number, byte) in numbers.iter_mut().zip(bytes) {
        *number |= u64::from(byte) << (8 * position);
    }
}

/// The compiler does several words at once, since each takes the same shifts and masks.
#[inline(always)]
fn transpose(slices: [&Words; 8], words: Range<usize>, out: &mut [[u64; 8]; TILE_WORDS]) {
    for word in words.start..words.end.min(TILE_WORDS) {
        let mut square = [0; 8];
        for bit in 0..8 {
            square[bit] = slices[bit][word];
        }
        // After these, byte `b` of word `w` belongs to row `8 * b + w`.
        exchange(&mut square, 1, 1, 0x5555_5555_5555_5555);
        exchange(&mut square, 2, 2, 0x3333_3333_3333_3333);
        exchange(&mut square, 4, 4, 0x0f0f_0f0f_0f0f_0f0f);
        // And after these, to row `8 * w + b`.
        exchange(&mut square, 1, 8, 0x00ff_00ff_00ff_00ff);
        exchange(&mut square, 2, 16, 0x0000_ffff_0000_ffff);
        exchange(&mut square, 4, 32, 0x0000_0000_ffff_ffff);
        out[word] = square;
    }
}

/// Pairs the words that are `distance` apart, and swaps the bits of the second that are in `mask`
/// with those of the first that are `shift` higher.
#[inline(always)]
fn exchange(square: &mut [u64; 8], distance: usize, shift: u32, mask: u64) {
    for first in 0..8 {
        if first & distance == 0 {
            let differing = (square[first] >> shift ^ square[first + distance]) & mask;
            square[first + distance] ^= differing;
            square[first] ^= differing << shift;
        }
    }
}
