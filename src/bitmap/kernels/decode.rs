//! Turns words into the positions of their set bits.

#[cfg(target_arch = "x86_64")]
use super::avx512;
use crate::simd::Cpu;

/// Lists the set bits of some words without a branch per bit, which sparse words would mispredict.
pub(in crate::bitmap) struct Decoder([u16; Self::WORDS * 64]);

impl Decoder {
    /// The most words in one call.
    pub(in crate::bitmap) const WORDS: usize = 32;

    #[inline(always)]
    pub(in crate::bitmap) fn new() -> Self {
        Self([0; _])
    }

    /// The positions of the set bits, counted from the first word.
    #[inline(always)]
    pub(in crate::bitmap) fn decode(&mut self, cpu: Cpu, words: &[u64]) -> &[u16] {
        let mut len = 0;
        for (index, &bits) in words.iter().enumerate() {
            let out = self.0[len..].first_chunk_mut().expect("room for 64 positions a word");
            decode_word(cpu, bits, index as u16 * 64, out);
            len += bits.count_ones() as usize;
        }
        &self.0[..len]
    }
}

/// Writes `first` plus the index of each set bit, and rubbish after them.
#[inline(always)]
fn decode_word(cpu: Cpu, mut bits: u64, first: u16, out: &mut [u16; 64]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = avx512::Avx512::of(cpu) {
        return avx512.decode(bits, first, out);
    }
    for four in out.as_chunks_mut::<4>().0 {
        for position in four {
            *position = first + bits.trailing_zeros() as u16;
            bits &= bits.wrapping_sub(1);
        }
        if bits == 0 {
            break;
        }
    }
}
