//! Which bits a key has in a Bloom filter.
//!
//! A textbook filter scatters them, at a cache miss each. Here up to eight share a *block* of 512
//! bits, one in each of its words, so they are set or tested by one vector instruction. Blocks fill
//! unevenly, which costs a few percent more bits; [`sizing`](super::sizing) allows for that.

use super::hash::{KeyHash, below, mix};
use super::table::{Layout, Memory};

pub(super) const WORDS: usize = 8;
pub(super) const BLOCK_BITS: usize = WORDS * 64;
const BLOCK_BYTES: usize = BLOCK_BITS / 8;

pub(super) type Block = [u64; WORDS];

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Probes {
    pub(super) blocks: u64,
    pub(super) hashes: u32,
}

impl Probes {
    /// How many bits a key has in each of its blocks. They are spread as evenly as can be.
    #[inline(always)]
    pub(super) fn shares(hashes: u32) -> impl ExactSizeIterator<Item = u32> {
        let visits = hashes.div_ceil(WORDS as u32);
        (0..visits).map(move |visit| (hashes + visit) / visits)
    }

    /// Calls `visit` with each of the key's blocks, and its bits there.
    #[inline(always)]
    pub(super) fn try_for_each<E>(
        self,
        KeyHash(hash): KeyHash,
        mut visit: impl FnMut(usize, Block) -> Result<(), E>,
    ) -> Result<(), E> {
        // The usual case, without a loop or a division.
        if self.hashes <= WORDS as u32 {
            return visit(below(hash, self.blocks) as usize, bits(mix(hash), self.hashes));
        }
        for (share, count) in Self::shares(self.hashes).zip(1..) {
            let number = mix(mix(hash ^ mix(count)));
            visit(below(number, self.blocks) as usize, bits(mix(number), share))?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn for_each(self, hash: KeyHash, mut visit: impl FnMut(usize, Block)) {
        let Ok(()) = self.try_for_each::<std::convert::Infallible>(
            hash,
            #[inline(always)]
            |block, bits| {
                visit(block, bits);
                Ok(())
            },
        );
    }

    /// Sets a key's bits, and tells whether any was not set.
    #[inline(always)]
    pub(super) fn insert(self, cells: &mut [u8], hash: KeyHash) -> bool {
        let (blocks, mut new) = (cells.as_chunks_mut::<BLOCK_BYTES>().0, 0);
        self.for_each(
            hash,
            #[inline(always)]
            |block, bits| {
                let mut words: Block = bytemuck::cast(blocks[block]);
                for (word, bit) in words.iter_mut().zip(bits) {
                    new |= bit & !*word;
                    *word |= bit;
                }
                blocks[block] = bytemuck::cast(words);
            },
        );
        new != 0
    }

    /// The chance that a new key finds all its bits set, given how many each block has set.
    pub(super) fn rate(self, filled: impl Iterator<Item = u32>) -> f64 {
        let mut blocks_by_fill = [0_u64; BLOCK_BITS + 1];
        filled.for_each(|bits| blocks_by_fill[bits as usize] += 1);
        let passes = |share: u32| {
            let chance = |(&blocks, bits): (&u64, u32)| {
                blocks as f64 * (f64::from(bits) / BLOCK_BITS as f64).powi(share as i32)
            };
            blocks_by_fill.iter().zip(0..).map(chance).sum::<f64>() / self.blocks as f64
        };
        Self::shares(self.hashes).map(passes).product()
    }
}

/// One bit in each of `count` neighbouring words. Six bits of `number` place each, and its top three
/// choose the words.
#[inline(always)]
fn bits(number: u64, count: u32) -> Block {
    let mut bits = [0; WORDS];
    for (word, bit) in (0..).zip(&mut bits) {
        let is_used = (word + (number >> 61)) % (WORDS as u64) < u64::from(count);
        *bit = u64::from(is_used) << (number >> (6 * word) & 63);
    }
    bits
}

impl Layout for Probes {
    fn bytes(self) -> u128 {
        u128::from(self.blocks) * BLOCK_BYTES as u128
    }

    #[inline(always)]
    fn places(self, hash: KeyHash, mut visit: impl FnMut(usize)) {
        self.for_each(hash, |block, _| visit(block * BLOCK_BYTES));
    }

    #[inline(always)]
    fn contains<M: Memory + ?Sized>(self, memory: &M, hash: KeyHash) -> Result<bool, M::Error> {
        let mut missing = 0;
        self.try_for_each(
            hash,
            #[inline(always)]
            |block, bits| {
                let words: Block =
                    bytemuck::cast(*memory.read::<BLOCK_BYTES>(block * BLOCK_BYTES)?);
                for (word, bit) in words.into_iter().zip(bits) {
                    missing |= bit & !word;
                }
                Ok(())
            },
        )?;
        Ok(missing == 0)
    }
}
