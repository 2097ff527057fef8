//! Which bits a key has in a Bloom filter.
//!
//! A textbook filter scatters them, at a cache miss each. Here up to eight share a *block* of 512
//! bits, one in each of its words, so they are set or tested by one vector instruction. Blocks fill
//! unevenly, which costs a few percent more bits; [`sizing`](super::sizing) allows for that.

use std::array;
use std::convert::Infallible;

use super::hash::{KeyHash, below, mix};
use super::table::{Layout, Memory};
use crate::sys::simd::Cpu;

pub(super) const WORDS: usize = 8;
pub(super) const BLOCK_BITS: usize = WORDS * 64;
const BLOCK_BYTES: usize = BLOCK_BITS / 8;

pub(super) type Block = [u64; WORDS];

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Probes {
    pub(super) blocks: u64,
    pub(super) hashes: u32,
    /// Kept here, since looking it up for each key would show.
    cpu: Cpu,
}

impl Probes {
    pub(super) fn new(blocks: u64, hashes: u32) -> Self {
        Self { blocks, hashes, cpu: Cpu::best() }
    }

    /// How many bits a key has in each of its blocks. They are spread as evenly as can be.
    #[inline(always)]
    pub(super) fn shares(hashes: u32) -> impl ExactSizeIterator<Item = u32> {
        let visits = hashes.div_ceil(WORDS as u32);
        (0..visits).map(move |visit| (hashes + visit) / visits)
    }

    /// Calls `visit` with each of the key's blocks and its bits there. Tells whether all said yes.
    #[inline(always)]
    fn try_all<E>(
        self,
        KeyHash(hash): KeyHash,
        mut visit: impl FnMut(usize, Block) -> Result<bool, E>,
    ) -> Result<bool, E> {
        if self.hashes <= WORDS as u32 {
            visit(below(hash, self.blocks) as usize, bits(mix(hash), self.hashes))
        } else {
            self.try_all_of_several(hash, visit)
        }
    }

    /// Out of line, since the fewer instructions the usual case has, the more cache misses overlap.
    #[inline(never)]
    fn try_all_of_several<E>(
        self,
        hash: u64,
        mut visit: impl FnMut(usize, Block) -> Result<bool, E>,
    ) -> Result<bool, E> {
        self.cpu.run(
            #[inline(always)]
            move || {
                let mut all = true;
                for (share, count) in Self::shares(self.hashes).zip(1..) {
                    let number = mix(mix(hash ^ mix(count)));
                    all &= visit(below(number, self.blocks) as usize, bits(mix(number), share))?;
                }
                Ok(all)
            },
        )
    }

    #[inline(always)]
    fn all(self, hash: KeyHash, mut visit: impl FnMut(usize, Block) -> bool) -> bool {
        let Ok(all) = self.try_all::<Infallible>(
            hash,
            #[inline(always)]
            move |block, bits| Ok(visit(block, bits)),
        );
        all
    }

    #[inline(always)]
    pub(super) fn for_each(self, hash: KeyHash, mut visit: impl FnMut(usize, Block)) {
        self.all(
            hash,
            #[inline(always)]
            move |block, bits| {
                visit(block, bits);
                true
            },
        );
    }

    /// Sets a key's bits, and tells whether any was not set.
    #[inline(always)]
    pub(super) fn insert(self, cells: &mut [u8], hash: KeyHash) -> bool {
        let blocks = cells.as_chunks_mut::<BLOCK_BYTES>().0;
        !self.all(
            hash,
            #[inline(always)]
            move |block, bits| {
                let words: Block = bytemuck::cast(blocks[block]);
                let joined: Block = array::from_fn(|word| words[word] | bits[word]);
                blocks[block] = bytemuck::cast(joined);
                has_all(words, bits)
            },
        )
    }

    /// The chance that a new key finds all its bits set, given how many each block has set.
    pub(super) fn rate(self, filled: impl Iterator<Item = u32>) -> f64 {
        let mut blocks_by_fill = [0_u64; BLOCK_BITS + 1];
        for bits in filled {
            blocks_by_fill[bits as usize] += 1;
        }
        let passes = |share: u32| {
            let chance = |(&blocks, bits): (&u64, u32)| {
                blocks as f64 * (f64::from(bits) / BLOCK_BITS as f64).powi(share as i32)
            };
            blocks_by_fill.iter().zip(0..).map(chance).sum::<f64>() / self.blocks as f64
        };
        Self::shares(self.hashes).map(passes).product()
    }
}

/// One bit in each of `count` neighbouring words. Six bits of `number` pick each, and its top three
/// choose the words.
#[inline(always)]
fn bits(number: u64, count: u32) -> Block {
    /// For each count, a 1 for each word that is used. It is there twice, to be read from any start.
    static USED: [[u64; 2 * WORDS]; WORDS + 1] = {
        let (mut used, mut index) = ([[0; 2 * WORDS]; WORDS + 1], 0);
        while index < used.as_flattened().len() {
            used.as_flattened_mut()[index] = (index % WORDS < index / (2 * WORDS)) as u64;
            index += 1;
        }
        used
    };
    let used = &USED[count as usize][(number >> 61) as usize..];
    array::from_fn(|word| used[word].rotate_left((number >> (6 * word)) as u32))
}

#[inline(always)]
fn has_all(words: Block, bits: Block) -> bool {
    words.into_iter().zip(bits).fold(0, |missing, (word, bit)| missing | bit & !word) == 0
}

impl Layout for Probes {
    fn bytes(self) -> u128 {
        u128::from(self.blocks) * BLOCK_BYTES as u128
    }

    #[inline(always)]
    fn cpu(self) -> Cpu {
        self.cpu
    }

    #[inline(always)]
    fn cache_lines(self, hash: KeyHash, mut visit: impl FnMut(usize)) {
        self.for_each(hash, move |block, _| visit(block * BLOCK_BYTES));
    }

    #[inline(always)]
    fn contains<M: Memory + ?Sized>(self, memory: &M, hash: KeyHash) -> Result<bool, M::Error> {
        self.try_all(
            hash,
            #[inline(always)]
            move |block, bits| {
                let bytes = memory.read::<BLOCK_BYTES>(block * BLOCK_BYTES)?;
                Ok(has_all(bytemuck::cast(*bytes), bits))
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instruction_set_sets_and_finds_the_same_bits() {
        for hashes in (1..=17).chain([64]) {
            let outcome = |cpu: Cpu| {
                let (probes, mut cells) = (Probes { blocks: 7, hashes, cpu }, [0; 7 * BLOCK_BYTES]);
                let mut random = fastrand::Rng::with_seed(1);
                for _ in 0..1500 / hashes {
                    let hash = KeyHash(random.u64(..));
                    cpu.run(
                        #[inline(always)]
                        || {
                            let Ok(was_there) = probes.contains(&cells[..], hash);
                            assert_eq!(probes.insert(&mut cells, hash), !was_there);
                            assert_eq!(probes.contains(&cells[..], hash), Ok(true));
                        },
                    );
                }
                cells
            };
            assert!(Cpu::available().into_iter().all(|cpu| outcome(cpu) == outcome(Cpu::PORTABLE)));
        }
    }
}
