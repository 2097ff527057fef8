//! Transposing with byte shuffles, which take half the steps of the portable shifts and masks.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::ops::Range;

use crate::index::eval::Words;
use crate::index::sets::TILE_WORDS;
use crate::sys::simd::Avx2;

impl Avx2 {
    /// As [`Plane::transpose`](super::Plane::transpose).
    pub(super) fn transpose_slices(
        self,
        slices: [&Words; 8],
        words: Range<usize>,
        out: &mut [[u64; 8]; TILE_WORDS],
    ) {
        // SAFETY: `self` proves the one feature that `transpose_vectors` enables.
        unsafe { transpose_vectors(slices, words, out) }
    }
}

#[target_feature(enable = "avx2")]
fn transpose_vectors(slices: [&Words; 8], words: Range<usize>, out: &mut [[u64; 8]; TILE_WORDS]) {
    let out = out.as_chunks_mut::<4>().0;
    for vector in words.start / 4..words.end.div_ceil(4).min(out.len()) {
        let mut square = [_mm256_setzero_si256(); 8];
        for bit in 0..8 {
            square[bit] = bytemuck::cast(slices[bit].as_chunks::<4>().0[vector]);
        }
        // After these, byte `b` of vector `v` belongs to row `8 * b + v`.
        exchange::<1>(&mut square, 0x55);
        exchange::<2>(&mut square, 0x33);
        exchange::<4>(&mut square, 0x0f);
        // Three perfect shuffles put the rows in order, within each half of the vectors.
        for _ in 0..3 {
            let before = square;
            for pair in 0..4 {
                square[2 * pair] = _mm256_unpacklo_epi8(before[pair], before[pair + 4]);
                square[2 * pair + 1] = _mm256_unpackhi_epi8(before[pair], before[pair + 4]);
            }
        }
        let rows: &mut [[u64; 4]; 8] = bytemuck::cast_mut(&mut out[vector]);
        for pair in 0..4 {
            let (first, second) = (square[2 * pair], square[2 * pair + 1]);
            rows[pair] = bytemuck::cast(_mm256_permute2x128_si256::<0x20>(first, second));
            rows[pair + 4] = bytemuck::cast(_mm256_permute2x128_si256::<0x31>(first, second));
        }
    }
}

/// Pairs the vectors that are `DISTANCE` apart, and in each byte swaps the bits of the second that
/// are in `mask` with those of the first that are `DISTANCE` higher.
#[inline]
#[target_feature(enable = "avx2")]
fn exchange<const DISTANCE: i32>(square: &mut [__m256i; 8], mask: i8) {
    for first in 0..8 {
        let second = first | DISTANCE as usize;
        if first != second {
            let shifted = _mm256_srli_epi64::<DISTANCE>(square[first]);
            let differing = _mm256_xor_si256(shifted, square[second]);
            let differing = _mm256_and_si256(differing, _mm256_set1_epi8(mask));
            square[second] = _mm256_xor_si256(square[second], differing);
            square[first] =
                _mm256_xor_si256(square[first], _mm256_slli_epi64::<DISTANCE>(differing));
        }
    }
}
