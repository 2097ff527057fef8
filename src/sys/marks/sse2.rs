//! Compares 16 bytes at once with SSE2.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::STRIDE;

#[inline(always)]
pub(super) fn marks<const N: usize>(stride: &[u8; STRIDE], wanted: [u8; N]) -> u64 {
    let vectors: [__m128i; 4] = bytemuck::cast(*stride);
    let mut marks = 0;
    for (index, &bytes) in vectors.iter().enumerate() {
        // SAFETY: every x86-64 CPU has SSE2, and none of these touches memory.
        let bits = unsafe {
            let mut found = _mm_setzero_si128();
            for mark in wanted {
                found = _mm_or_si128(found, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(mark as i8)));
            }
            _mm_movemask_epi8(found) as u16
        };
        marks |= u64::from(bits) << (index * 16);
    }
    marks
}
