//! AVX2's masked loads, which spare a short stretch the scalar tail and its mispredicted branches.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::LANES;
use crate::simd::Cpu;

/// Proof that the CPU has every instruction used in this file.
#[derive(Clone, Copy)]
pub(super) struct Avx2(());

impl Avx2 {
    /// Every vector instruction set of x86-64 that a `Cpu` can stand for includes AVX2.
    #[inline(always)]
    pub(super) fn of(cpu: Cpu) -> Option<Self> {
        (cpu != Cpu::PORTABLE).then_some(Self(()))
    }

    /// The first words of `words`, padded with zeros.
    #[inline(always)]
    pub(super) fn padded(self, words: &[u64]) -> [u64; LANES] {
        let first = words.as_ptr().cast::<i64>();
        // SAFETY: `self` proves the features. The masks select only lanes inside `words`, and a
        // masked load does not access the others.
        bytemuck::cast(unsafe {
            let len = _mm256_set1_epi64x(words.len() as i64);
            let low = _mm256_cmpgt_epi64(len, _mm256_setr_epi64x(0, 1, 2, 3));
            let high = _mm256_cmpgt_epi64(len, _mm256_setr_epi64x(4, 5, 6, 7));
            [_mm256_maskload_epi64(first, low), _mm256_maskload_epi64(first.wrapping_add(4), high)]
        })
    }
}
