//! Compresses a window of uncompressed words, with hardly a branch that depends on them.

use std::ops::Range;

use super::Bitmap;
use super::append::SHORT_RUN;
use super::kernels::{BLOCK, CleanWords};
use crate::sys::simd::Cpu;

const BLOCKS: usize = 32;

/// The most words in a window. They stay in the first-level cache.
pub(super) const WINDOW: u64 = (BLOCKS * BLOCK) as u64;

pub(super) type Block = [u64; BLOCK];

pub(super) fn zeroed_blocks(words: usize) -> Vec<Block> {
    vec![[0; BLOCK]; words.div_ceil(BLOCK)]
}

/// Compresses windows. It has room for the offsets at which their runs start and end.
pub(super) struct Encoder([u16; BLOCKS * Self::EDGES_PER_BLOCK + 1]);

impl Encoder {
    /// Two for each run that a block can touch.
    const EDGES_PER_BLOCK: usize = 2 * (BLOCK / SHORT_RUN as usize + 2);

    #[inline(always)]
    pub(super) fn new() -> Self {
        Self([0; _])
    }

    /// Moves the uncompressed words `range` from `blocks`, which are zero after them, to `bitmap`.
    #[inline(always)]
    pub(super) fn drain(
        &mut self,
        cpu: Cpu,
        blocks: &mut [Block],
        range: Range<u64>,
        bitmap: &mut Bitmap,
    ) {
        let len = (range.end - range.start) as usize;
        let blocks = &mut blocks[..len.div_ceil(BLOCK)];
        let (mut zeros, mut ones) = ([u64::MAX; BLOCKS + 2], [0; BLOCKS + 2]);
        for (index, block) in blocks.iter().enumerate() {
            CleanWords { zeros: zeros[index + 1], ones: ones[index + 1] } =
                CleanWords::of_block(cpu, block);
        }
        let (zeros, ones) = (long_runs(&zeros), long_runs(&ones));
        let edges = self.find_edges(&zeros[..blocks.len()], &ones, len);

        let words = blocks.as_flattened_mut();
        for &[from, to] in edges.array_windows() {
            let (from, to) = (usize::from(from), usize::from(to));
            let start = range.start + from as u64;
            if zeros[from / BLOCK] >> (from % BLOCK) & 1 == 1 {
                continue;
            } else if ones[from / BLOCK] >> (from % BLOCK) & 1 == 1 {
                bitmap.append_ones(start, range.start + to as u64);
            } else {
                bitmap.append_first_of(start, &words[from..], to - from);
            }
        }
        words.fill(0);
    }

    /// The ascending offsets that divide the words from the first member to `len` into runs and
    /// literals.
    #[inline(always)]
    fn find_edges(&mut self, zeros: &[u64], ones: &[u64], len: usize) -> &[u16] {
        let (mut count, mut before) = (0, (1, 0));
        for (index, (&zeros, &ones)) in zeros.iter().zip(ones).enumerate() {
            let mut edges = zeros ^ (zeros << 1 | before.0) | ones ^ (ones << 1 | before.1);
            before = (zeros >> 63, ones >> 63);
            let out = &mut self.0[count..][..Self::EDGES_PER_BLOCK];
            count += edges.count_ones() as usize;
            // Writing rubbish after the last edge saves a branch for each.
            for several in out.as_chunks_mut::<{ Self::EDGES_PER_BLOCK / 2 }>().0 {
                for edge in several {
                    *edge = (index * BLOCK) as u16 + edges.trailing_zeros() as u16;
                    edges &= edges.wrapping_sub(1);
                }
                if edges == 0 {
                    break;
                }
            }
        }
        self.0[count] = len as u16;
        &self.0[..count + usize::from(before.0 == 0)]
    }
}

/// The bits that are in a stretch of at least [`SHORT_RUN`], for all masks but the outer two.
#[inline(always)]
fn long_runs(masks: &[u64; BLOCKS + 2]) -> [u64; BLOCKS] {
    const STEPS: [u32; SHORT_RUN.ilog2() as usize] = [1, 2, 4];
    let mut long = [0; BLOCKS];
    for (long, &[before, mask, after]) in long.iter_mut().zip(masks.array_windows()) {
        // Each half is looked at with 16 bits on either side of it.
        let middle = |mask: u64| {
            let starts = STEPS.iter().fold(mask, |mask, step| mask & mask >> step);
            (STEPS.iter().fold(starts, |mask, step| mask | mask << step) >> 16) & 0xffff_ffff
        };
        *long = middle(mask << 16 | before >> 48) | middle(mask >> 16 | after << 48) << 32;
    }
    long
}
