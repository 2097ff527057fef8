//! Counts literal words and finds the clean ones with AVX2.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{CleanWords, Pairs};
use crate::bitmap::operator::{Keeps, WordOperator};
use crate::sys::popcount::{GROUP_WORDS, Group, Popcount};
use crate::sys::simd::Avx2;

impl Avx2 {
    /// Counts the bits in whole groups of words, and returns the words that are left over.
    #[inline(always)]
    pub(super) fn count_groups<O: WordOperator>(self, pairs: Pairs<'_, O>) -> (u64, Pairs<'_, O>) {
        let (left, right) = pairs.operands();
        let (lefts, left) = left.as_chunks::<GROUP_WORDS>();
        let (rights, right) = right.as_chunks::<GROUP_WORDS>();
        let mut count = Popcount::new(self);
        for (&left, &right) in lefts.iter().zip(rights) {
            let (mut group, right): (Group, Group) = (cast(left), cast(right));
            for (left, &right) in group.iter_mut().zip(&right) {
                *left = self.apply(pairs.operator, *left, right);
            }
            count.add(group);
        }
        (count.total(), Pairs::new(pairs.operator, left, right))
    }

    /// The compiler reduces this to the operator's one instruction.
    #[inline(always)]
    fn apply(self, operator: impl WordOperator, left: __m256i, right: __m256i) -> __m256i {
        let keeps = Keeps::of(operator);
        // SAFETY: `self` proves AVX2, and none of these touches memory.
        unsafe {
            let mut result = _mm256_setzero_si256();
            if keeps.only_left {
                result = _mm256_andnot_si256(right, left);
            }
            if keeps.only_right {
                result = _mm256_or_si256(result, _mm256_andnot_si256(left, right));
            }
            if keeps.both {
                result = _mm256_or_si256(result, _mm256_and_si256(left, right));
            }
            result
        }
    }

    /// As [`CleanWords::of`], for a whole number of vectors.
    #[inline(always)]
    pub(super) fn clean_words(self, words: &[u64]) -> CleanWords {
        let (mut zeros, mut ones) = (0, 0);
        for &vector in words.as_chunks().0.iter().rev() {
            zeros = zeros << 4 | self.equal_lanes(vector, 0);
            ones = ones << 4 | self.equal_lanes(vector, u64::MAX);
        }
        CleanWords { zeros, ones }
    }

    #[inline(always)]
    fn equal_lanes(self, vector: [u64; 4], word: u64) -> u64 {
        // SAFETY: `self` proves AVX2, and neither of these touches memory.
        unsafe {
            _mm256_movemask_pd(cast(_mm256_cmpeq_epi64(cast(vector), cast([word; 4])))) as u64
        }
    }
}
