//! Compares 16 bytes at once with NEON.
#![allow(unsafe_code)]

use std::arch::aarch64::*;

use super::STRIDE;

/// NEON cannot collect a bit from each lane. So a matching lane keeps the bit that it has in its
/// byte of the result, and three rounds of adding neighbours make those bytes.
#[inline(always)]
pub(super) fn marks<const N: usize>(stride: &[u8; STRIDE], wanted: [u8; N]) -> u64 {
    // SAFETY: this module is compiled only where the target guarantees NEON. Each load reads one
    // array of 16 bytes.
    unsafe {
        let lane_bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040_2010_0804_0201));
        let mut found = [vdupq_n_u8(0); 4];
        for (found, bytes) in found.iter_mut().zip(stride.as_chunks::<16>().0) {
            let bytes = vld1q_u8(bytes.as_ptr());
            for mark in wanted {
                *found = vorrq_u8(*found, vceqq_u8(bytes, vdupq_n_u8(mark)));
            }
            *found = vandq_u8(*found, lane_bits);
        }
        let nibbles = vpaddq_u8(vpaddq_u8(found[0], found[1]), vpaddq_u8(found[2], found[3]));
        vgetq_lane_u64::<0>(vreinterpretq_u64_u8(vpaddq_u8(nibbles, nibbles)))
    }
}
