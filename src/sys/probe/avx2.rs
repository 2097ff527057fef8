//! Probes eight offsets at once with AVX2.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::cast;

use super::Words;
use super::eights::Lanes;
use crate::sys::simd::Avx2;

impl Lanes for Avx2 {
    /// Loads each lane by itself, which takes half as long as a gather does on Skylake.
    #[inline(always)]
    fn test(self, offsets: &[u16; 8], words: &Words) -> u8 {
        let halves: &[u32; 2048] = bytemuck::cast_ref(words);
        let mut found = [0; 8];
        for (found, &offset) in found.iter_mut().zip(offsets) {
            *found = halves[usize::from(offset / 32)];
        }
        // SAFETY: `self` proves AVX2, and none of these touches memory.
        unsafe {
            let offsets = _mm256_cvtepu16_epi32(cast(*offsets));
            let to_sign = _mm256_andnot_si256(offsets, _mm256_set1_epi32(31));
            _mm256_movemask_ps(cast(_mm256_sllv_epi32(cast(found), to_sign))) as u8
        }
    }

    #[inline(always)]
    fn shuffle(self, offsets: &[u16; 8], indexes: &[u8; 16]) -> [u16; 8] {
        // SAFETY: `self` proves AVX2, which includes SSSE3. This touches no memory.
        cast(unsafe { _mm_shuffle_epi8(cast(*offsets), cast(*indexes)) })
    }
}
