//! Counts the bits of many vectors with AVX2, which has no instruction for that.
//!
//! The compiler looks up each nibble of each vector in a table. Harley and Seal's way first adds
//! eight vectors bit by bit, and looks up only what that carries. AVX-512 and NEON count directly.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::cast;

use super::simd::Avx2;

/// The vectors that are counted in one step.
pub(crate) type Group = [__m256i; 8];

/// The words in a [`Group`].
pub(crate) const GROUP_WORDS: usize = 32;

/// A running count of set bits.
pub(crate) struct Popcount {
    avx2: Avx2,
    /// The three lowest binary digits of a count for each of the 256 positions.
    ones: __m256i,
    twos: __m256i,
    fours: __m256i,
    /// Four sums of what those have carried.
    eights: __m256i,
}

impl Popcount {
    #[inline(always)]
    pub(crate) fn new(avx2: Avx2) -> Self {
        let zero = cast([0_u64; 4]);
        Self { avx2, ones: zero, twos: zero, fours: zero, eights: zero }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, [a, b, c, d, e, f, g, h]: Group) {
        let low = self.add_four([a, b, c, d]);
        let high = self.add_four([e, f, g, h]);
        let carry = self.avx2.full_add(&mut self.fours, low, high);
        // SAFETY: `self.avx2` proves AVX2, and this touches no memory.
        self.eights = unsafe { _mm256_add_epi64(self.eights, self.avx2.count_lanes(carry)) };
    }

    /// Returns the fours that this carries.
    #[inline(always)]
    fn add_four(&mut self, [a, b, c, d]: [__m256i; 4]) -> __m256i {
        let low = self.avx2.full_add(&mut self.ones, a, b);
        let high = self.avx2.full_add(&mut self.ones, c, d);
        self.avx2.full_add(&mut self.twos, low, high)
    }

    #[inline(always)]
    pub(crate) fn total(self) -> u64 {
        let mut total = cast::<_, [u64; 4]>(self.eights).iter().sum();
        for digit in [self.fours, self.twos, self.ones] {
            let counts: [u64; 4] = cast(self.avx2.count_lanes(digit));
            total = 2 * total + counts.iter().sum::<u64>();
        }
        total
    }
}

impl Avx2 {
    /// Adds two bits to each bit of `sum`, and returns the carries.
    #[inline(always)]
    fn full_add(self, sum: &mut __m256i, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2, and none of these touches memory.
        unsafe {
            let either = _mm256_xor_si256(a, b);
            let carry = _mm256_or_si256(_mm256_and_si256(a, b), _mm256_and_si256(either, *sum));
            *sum = _mm256_xor_si256(either, *sum);
            carry
        }
    }

    /// The number of set bits in each of the four words.
    #[inline(always)]
    pub(crate) fn count_lanes(self, words: __m256i) -> __m256i {
        const NIBBLE_COUNTS: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];
        // SAFETY: `self` proves AVX2, and none of these touches memory.
        unsafe {
            let (table, nibble) = (cast([NIBBLE_COUNTS; 2]), _mm256_set1_epi8(0xf));
            let low = _mm256_and_si256(words, nibble);
            let high = _mm256_and_si256(_mm256_srli_epi16::<4>(words), nibble);
            let bytes =
                _mm256_add_epi8(_mm256_shuffle_epi8(table, low), _mm256_shuffle_epi8(table, high));
            _mm256_sad_epu8(bytes, _mm256_setzero_si256())
        }
    }
}
