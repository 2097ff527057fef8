//! Probing 32 offsets at once, which the compiler cannot derive from the plain loop.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::{Offsets, Words};
use crate::sys::prefetch::{Cache, prefetch};
use crate::sys::simd::Avx512;

const LANES: usize = 32;

impl Avx512 {
    /// As [`probe`](super::probe).
    #[inline]
    pub(super) fn probe(
        self,
        offsets: &[u16],
        words: &Words,
        inverted: bool,
        out: &mut Offsets,
    ) -> usize {
        // SAFETY: `self` proves every feature that `probe_windows` enables.
        unsafe { probe_windows(offsets, words, inverted, out) }
    }
}

/// A gather would load each lane by itself. Ascending offsets lie close together, so two registers
/// hold a window of 1,024 bits instead, and one permutation serves every lane that falls in it.
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi2,popcnt")]
fn probe_windows(offsets: &[u16], words: &Words, inverted: bool, out: &mut Offsets) -> usize {
    let windows: &[[[u16; LANES]; 2]; 64] = bytemuck::cast_ref(words);
    let window_of = |offset: u16| usize::from(offset >> 10);
    let flip = if inverted { u32::MAX } else { 0 };
    let mut kept = 0;
    for chunk in offsets.chunks(LANES) {
        let lanes = load(chunk);
        prefetch(Cache::L2, chunk, offsets.len());
        let (shorts, lane_windows) =
            (_mm512_srli_epi16::<4>(lanes), _mm512_srli_epi16::<10>(lanes));
        let mut bits = _mm512_setzero_si512();
        for window in window_of(chunk[0])..window_of(chunk[chunk.len() - 1]) + 1 {
            let [low, high] = &windows[window % 64];
            // Stored words are followed by the next 65,536 bits, which are likely to be probed next.
            prefetch(Cache::L2, low, size_of::<Words>() / size_of::<u16>());
            prefetch(Cache::L2, high, size_of::<Words>() / size_of::<u16>());
            let found = _mm512_permutex2var_epi16(load(low), shorts, load(high));
            let inside = _mm512_cmpeq_epi16_mask(lane_windows, _mm512_set1_epi16(window as i16));
            bits = _mm512_mask_mov_epi16(bits, inside, found);
        }
        let bit =
            _mm512_sllv_epi16(_mm512_set1_epi16(1), _mm512_and_si512(lanes, _mm512_set1_epi16(15)));
        let hits = (_mm512_test_epi16_mask(bits, bit) ^ flip) & mask_of(chunk);
        let room = &mut out[kept..kept + LANES];
        // SAFETY: `room` is one vector long.
        unsafe {
            _mm512_storeu_si512(room.as_mut_ptr().cast(), _mm512_maskz_compress_epi16(hits, lanes))
        };
        kept += hits.count_ones() as usize;
    }
    kept
}

#[inline]
fn mask_of(chunk: &[u16]) -> u32 {
    ((1_u64 << chunk.len().min(LANES)) - 1) as u32
}

#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
fn load(chunk: &[u16]) -> __m512i {
    // SAFETY: the mask covers only lanes that `chunk` has, and the others are not read.
    unsafe { _mm512_maskz_loadu_epi16(mask_of(chunk), chunk.as_ptr().cast()) }
}
