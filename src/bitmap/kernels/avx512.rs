//! The kernels that gain from masked loads, which the compiler does not use by itself. Most stretches
//! are short, and a mask replaces the scalar tail and its mispredicted branches.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::{BLOCK, CleanWords, LANES, Pairs};
use crate::bitmap::operator::{Keeps, WordOperator};
use crate::sys::simd::Avx512;

impl Avx512 {
    #[inline(always)]
    pub(super) fn count_ones(self, pairs: Pairs<'_, impl WordOperator>) -> u64 {
        // SAFETY: `self` proves the features, and no intrinsic here touches memory.
        unsafe {
            if pairs.len() <= LANES {
                // Each lane's count fits a byte, and one instruction sums eight bytes.
                let counts = _mm512_cvtepi64_epi8(_mm512_popcnt_epi64(self.lanes(pairs, 0)));
                return _mm_cvtsi128_si64(_mm_sad_epu8(counts, _mm_setzero_si128())) as u64;
            }
            let (mut counts, mut index) = (_mm512_setzero_si512(), 0);
            // Knowing that a vector is whole, the compiler drops its mask.
            while pairs.len() - index > LANES {
                counts = _mm512_add_epi64(
                    counts,
                    _mm512_popcnt_epi64(self.lanes(pairs.part(index, LANES), 0)),
                );
                index += LANES;
            }
            counts = _mm512_add_epi64(counts, _mm512_popcnt_epi64(self.lanes(pairs, index)));
            _mm512_reduce_add_epi64(counts) as u64
        }
    }

    #[inline(always)]
    pub(super) fn write<const N: usize>(
        self,
        pairs: Pairs<'_, impl WordOperator>,
        block: &mut [u64; N],
    ) -> CleanWords {
        // SAFETY: `self` proves the features, and each store fills `out`, which is one vector long.
        unsafe {
            let (mut zeros, mut largest) = (0, _mm512_setzero_si512());
            for (vector, out) in block.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                if vector * LANES >= pairs.len() {
                    break;
                }
                let words = self.lanes(pairs, vector * LANES);
                _mm512_storeu_si512(out.as_mut_ptr().cast(), words);
                zeros |= u64::from(_mm512_testn_epi64_mask(words, words)) << (vector * LANES);
                largest = _mm512_max_epu64(largest, words);
            }
            // Full words are rare, so they are looked for only when there is one.
            let mut ones = 0;
            if _mm512_cmpeq_epi64_mask(largest, _mm512_set1_epi64(-1)) != 0 {
                for (vector, words) in block.as_chunks::<LANES>().0.iter().enumerate() {
                    let full = _mm512_cmpeq_epi64_mask(self.load(words), _mm512_set1_epi64(-1));
                    ones |= u64::from(full) << (vector * LANES);
                }
            }
            let written = !u64::MAX.unbounded_shl(pairs.len() as u32);
            CleanWords { zeros: zeros & written, ones: ones & written }
        }
    }

    #[inline(always)]
    pub(super) fn clean_words(self, block: &[u64; BLOCK]) -> CleanWords {
        let (mut zeros, mut ones) = ([0; BLOCK / LANES], [0; BLOCK / LANES]);
        for (vector, words) in block.as_chunks::<LANES>().0.iter().enumerate() {
            let words = self.load(words);
            // SAFETY: `self` proves the features, and no intrinsic here touches memory.
            unsafe {
                zeros[vector] = _mm512_testn_epi64_mask(words, words);
                ones[vector] = _mm512_cmpeq_epi64_mask(words, _mm512_set1_epi64(-1));
            }
        }
        CleanWords { zeros: u64::from_le_bytes(zeros), ones: u64::from_le_bytes(ones) }
    }

    /// The words from `index` on, padded with zeros.
    #[inline(always)]
    fn lanes(self, pairs: Pairs<'_, impl WordOperator>, index: usize) -> __m512i {
        let (left, right) = pairs.operands();
        let (left, right) = (self.load(&left[index..]), self.load(&right[index..]));
        let keeps = Keeps::of(pairs.operator);
        // SAFETY: `self` proves the features, and no intrinsic here touches memory.
        unsafe {
            // The compiler folds this sum of cases into the operator's one instruction.
            let mut words = _mm512_setzero_si512();
            if keeps.both {
                words = _mm512_and_si512(left, right);
            }
            if keeps.only_left {
                words = _mm512_or_si512(words, _mm512_andnot_si512(right, left));
            }
            if keeps.only_right {
                words = _mm512_or_si512(words, _mm512_andnot_si512(left, right));
            }
            words
        }
    }

    /// The first words of `words`, padded with zeros.
    #[inline(always)]
    fn load(self, words: &[u64]) -> __m512i {
        // SAFETY: `self` proves the features. The mask selects only lanes inside `words`, and a
        // masked load does not access the others.
        unsafe { _mm512_maskz_loadu_epi64(first_lanes(words.len()), words.as_ptr().cast()) }
    }
}

#[inline(always)]
fn first_lanes(count: usize) -> __mmask8 {
    ((1_u32 << count.min(LANES)) - 1) as u8
}
