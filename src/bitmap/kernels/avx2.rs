//! Counts literal words and finds the clean ones with AVX2.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{BLOCK, CleanWords, LANES, Pairs, count_ones};
use crate::bitmap::operator::{Keeps, WordOperator};
use crate::sys::popcount::{GROUP_WORDS, Group, Popcount};
use crate::sys::simd::{Avx2, Cpu};

impl Avx2 {
    #[inline(always)]
    pub(super) fn count_ones(self, cpu: Cpu, mut pairs: Pairs<'_, impl WordOperator>) -> u64 {
        if let Some(words) = pairs.padded(cpu) {
            return count_ones(&words);
        }
        let mut count = 0;
        if pairs.len() >= 2 * BLOCK {
            (count, pairs) = self.count_groups(pairs);
        }
        let mut sums = cast([0_u64; 4]);
        while pairs.len() > LANES {
            let words = pairs.part(0, LANES).padded(cpu).expect("a whole vector");
            for vector in cast::<_, [__m256i; 2]>(words) {
                // SAFETY: `self` proves AVX2, and this touches no memory.
                sums = unsafe { _mm256_add_epi64(sums, self.count_lanes(vector)) };
            }
            pairs = pairs.after(LANES);
        }
        count += cast::<_, [u64; 4]>(sums).iter().sum::<u64>();
        match pairs.padded(cpu) {
            Some(words) => count + count_ones(&words),
            None => count + pairs.count_each(),
        }
    }

    /// Counts the bits in whole groups of words, and returns the words that are left over.
    #[inline(always)]
    fn count_groups<O: WordOperator>(self, pairs: Pairs<'_, O>) -> (u64, Pairs<'_, O>) {
        let (left, right) = pairs.operands();
        let lefts = left.as_chunks::<GROUP_WORDS>().0;
        let rights = right.as_chunks::<GROUP_WORDS>().0;
        let mut count = Popcount::new(self);
        for (&left, &right) in lefts.iter().zip(rights) {
            let (mut group, right): (Group, Group) = (cast(left), cast(right));
            for (left, &right) in group.iter_mut().zip(&right) {
                *left = self.apply(pairs.operator, *left, right);
            }
            count.add(group);
        }
        (count.total(), pairs.after(lefts.len() * GROUP_WORDS))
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
