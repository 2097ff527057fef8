//! Probes eight offsets at once with NEON.
#![allow(unsafe_code)]

use std::arch::aarch64::*;

use super::Words;
use super::eights::Lanes;
use crate::sys::simd::Neon;

impl Lanes for Neon {
    #[inline(always)]
    fn test(self, offsets: &[u16; 8], words: &Words) -> u8 {
        const LANE_BITS: [u16; 8] = [1, 2, 4, 8, 16, 32, 64, 128];
        let quarters: &[u16; 4096] = bytemuck::cast_ref(words);
        let mut found = [0; 8];
        for (found, &offset) in found.iter_mut().zip(offsets) {
            *found = quarters[usize::from(offset / 16)];
        }
        // SAFETY: `self` proves NEON. Each load reads an array that is one vector long.
        unsafe {
            let shifts = vandq_u16(vld1q_u16(offsets.as_ptr()), vdupq_n_u16(15));
            let bits = vshlq_u16(vdupq_n_u16(1), vreinterpretq_s16_u16(shifts));
            let hits = vtstq_u16(vld1q_u16(found.as_ptr()), bits);
            vaddvq_u16(vandq_u16(hits, vld1q_u16(LANE_BITS.as_ptr()))) as u8
        }
    }

    #[inline(always)]
    fn shuffle(self, offsets: &[u16; 8], indexes: &[u8; 16]) -> [u16; 8] {
        let mut shuffled = [0; 8];
        // SAFETY: `self` proves NEON. All three arrays are one vector long.
        unsafe {
            let bytes = vqtbl1q_u8(vld1q_u8(offsets.as_ptr().cast()), vld1q_u8(indexes.as_ptr()));
            vst1q_u16(shuffled.as_mut_ptr(), vreinterpretq_u16_u8(bytes));
        }
        shuffled
    }
}
