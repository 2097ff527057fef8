//! Transposing with masks: a word of a slice says which of 64 bytes get that slice's bit.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::ops::Range;

use crate::index::eval::Words;
use crate::index::sets::TILE_WORDS;
use crate::sys::prefetch::{Cache, prefetch};
use crate::sys::simd::Avx512;

/// How far ahead to fetch. The next tile of a slice usually follows this one.
const WORDS_AHEAD: usize = 256;

impl Avx512 {
    /// As [`Plane::transpose`](super::Plane::transpose).
    pub(super) fn transpose_slices(
        self,
        slices: [&Words; 8],
        words: Range<usize>,
        out: &mut [[u64; 8]; TILE_WORDS],
    ) {
        // SAFETY: `self` proves the features that `transpose_words` enables.
        unsafe { transpose_words(slices, words, out) }
    }
}

#[target_feature(enable = "avx512f,avx512bw")]
fn transpose_words(slices: [&Words; 8], words: Range<usize>, out: &mut [[u64; 8]; TILE_WORDS]) {
    for word in words.start..words.end.min(TILE_WORDS) {
        // A cache line has eight words, so the slices can take turns.
        prefetch(Cache::L2, slices[word % 8], word + WORDS_AHEAD);
        let mut bytes = _mm512_setzero_si512();
        for (bit, slice) in slices.iter().enumerate() {
            bytes = _mm512_mask_add_epi8(bytes, slice[word], bytes, _mm512_set1_epi8(1 << bit));
        }
        // SAFETY: `out[word]` has the 64 bytes that this stores, and it needs no alignment.
        unsafe { _mm512_storeu_si512(out[word].as_mut_ptr().cast(), bytes) };
    }
}
