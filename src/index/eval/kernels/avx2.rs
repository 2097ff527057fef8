//! The fused AND with AVX2, eight vectors at a time.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{Operand, TILE_WORDS, Words};
use crate::sys::popcount::{GROUP_WORDS, Group, Popcount};
use crate::sys::prefetch::{Cache, prefetch};
use crate::sys::simd::Avx2;

/// How many words ahead an operand is fetched. The CPU's own prefetcher stops at each page, and a
/// stored operand's next tile follows this one.
const AHEAD: usize = 256;

impl Avx2 {
    /// As [`and_count`](super::and_count).
    #[inline(always)]
    pub(super) fn and_count(self, first: Operand<'_>, others: &[Operand<'_>]) -> u32 {
        let mut count = Popcount::new(self);
        for index in 0..TILE_WORDS / GROUP_WORDS {
            count.add(self.and_group(first, others, index));
        }
        count.total() as u32
    }

    /// As [`and_into`](super::and_into), with `flip` XORed into each word written.
    #[inline(always)]
    pub(super) fn and_into(
        self,
        first: Operand<'_>,
        others: &[Operand<'_>],
        flip: u64,
        out: &mut Words,
    ) -> bool {
        let mut any = cast([0_u64; 4]);
        for (index, out) in out.as_chunks_mut::<GROUP_WORDS>().0.iter_mut().enumerate() {
            let group = self.and_group(first, others, index);
            for (out, &vector) in out.as_chunks_mut::<4>().0.iter_mut().zip(&group) {
                // SAFETY: `self` proves AVX2, and none of these touches memory.
                unsafe {
                    any = _mm256_or_si256(any, vector);
                    *out = cast(_mm256_xor_si256(vector, cast([flip; 4])));
                }
            }
        }
        cast::<_, [u64; 4]>(any) != [0; 4]
    }

    /// The group stays in registers, so each further operand costs one instruction a vector.
    #[inline(always)]
    fn and_group(self, first: Operand<'_>, others: &[Operand<'_>], index: usize) -> Group {
        let mut group = load(first.words, index);
        // SAFETY: `self` proves AVX2, and none of the intrinsics touches memory.
        unsafe {
            for vector in &mut group {
                *vector = _mm256_xor_si256(*vector, cast([first.flip; 4]));
            }
            for other in others {
                let words = load(other.words, index);
                if other.flip == 0 {
                    for (vector, &words) in group.iter_mut().zip(&words) {
                        *vector = _mm256_and_si256(words, *vector);
                    }
                } else {
                    for (vector, &words) in group.iter_mut().zip(&words) {
                        *vector = _mm256_andnot_si256(words, *vector);
                    }
                }
            }
        }
        group
    }
}

#[inline(always)]
fn load(words: &Words, index: usize) -> Group {
    const LINE_WORDS: usize = 8;
    for line in 0..GROUP_WORDS / LINE_WORDS {
        prefetch(Cache::L1, words, index * GROUP_WORDS + line * LINE_WORDS + AHEAD);
    }
    cast(words.as_chunks::<GROUP_WORDS>().0[index])
}
