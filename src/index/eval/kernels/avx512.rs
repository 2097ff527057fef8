//! Probing 32 offsets at once, which the compiler cannot derive from the plain loop.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::{Offsets, Operand, Words};
use crate::sys::simd::Cpu;

const LANES: usize = 32;

/// As [`filter`](super::filter), if `cpu` has the instructions.
#[inline]
pub(super) fn filter(
    cpu: Cpu,
    offsets: &[u16],
    operand: Operand<'_>,
    out: &mut Offsets,
) -> Option<usize> {
    // SAFETY: `is_avx512` proves every feature that `filter_windows` enables.
    cpu.is_avx512().then(|| unsafe { filter_windows(offsets, operand, out) })
}

/// A gather would load each lane by itself. Ascending offsets lie close together, so two registers
/// hold a window of 1,024 bits instead, and one permutation serves every lane that falls in it.
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi2,popcnt")]
fn filter_windows(offsets: &[u16], operand: Operand<'_>, out: &mut Offsets) -> usize {
    let windows: &[[[u16; LANES]; 2]; 64] = bytemuck::cast_ref(operand.words);
    let window_of = |offset: u16| usize::from(offset >> 10);
    let mut kept = 0;
    for chunk in offsets.chunks(LANES) {
        let lanes = load(chunk);
        _mm_prefetch::<_MM_HINT_T1>(chunk.as_ptr().wrapping_add(offsets.len()).cast());
        let (shorts, lane_windows) =
            (_mm512_srli_epi16::<4>(lanes), _mm512_srli_epi16::<10>(lanes));
        let mut bits = _mm512_setzero_si512();
        for window in window_of(chunk[0])..window_of(chunk[chunk.len() - 1]) + 1 {
            let [low, high] = &windows[window % 64];
            // A stored operand's next tile follows this one, and is likely to be probed next.
            _mm_prefetch::<_MM_HINT_T1>(low.as_ptr().cast::<i8>().wrapping_add(size_of::<Words>()));
            _mm_prefetch::<_MM_HINT_T1>(
                high.as_ptr().cast::<i8>().wrapping_add(size_of::<Words>()),
            );
            let found = _mm512_permutex2var_epi16(load(low), shorts, load(high));
            let inside = _mm512_cmpeq_epi16_mask(lane_windows, _mm512_set1_epi16(window as i16));
            bits = _mm512_mask_mov_epi16(bits, inside, found);
        }
        let bit =
            _mm512_sllv_epi16(_mm512_set1_epi16(1), _mm512_and_si512(lanes, _mm512_set1_epi16(15)));
        let hits = (_mm512_test_epi16_mask(bits, bit) ^ operand.flip as u32) & mask_of(chunk);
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
