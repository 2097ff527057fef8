//! Lists set bits with AVX-512, by compressing a vector of their possible positions.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::decoder::{BYTES, Scratch};
use crate::sys::simd::Avx512;

/// The words in a vector.
const LANES: usize = 8;

/// The index of each byte in a vector.
const INDEXES: [u8; 64] = {
    let (mut indexes, mut index) = ([0; 64], 0);
    while index < 64 {
        indexes[index] = index as u8;
        index += 1;
    }
    indexes
};

impl Avx512 {
    /// Writes `first` plus the index of each set bit, and rubbish after them.
    #[inline(always)]
    pub(super) fn decode_word(self, bits: u64, first: u16, out: &mut [u16; 64]) {
        // SAFETY: `self` proves the features. `INDEXES` is one vector long, and `out` two.
        unsafe {
            let all = _mm512_loadu_si512(INDEXES.as_ptr().cast());
            // The zeroing form waits for the last value of its output register on AMD's CPUs.
            let indexes = _mm512_mask_compress_epi8(all, bits, all);
            let first = _mm512_set1_epi16(first as i16);
            let low = _mm512_cvtepu8_epi16(_mm512_castsi512_si256(indexes));
            _mm512_storeu_si512(out.as_mut_ptr().cast(), _mm512_add_epi16(low, first));
            if bits.count_ones() > 32 {
                let high = _mm512_cvtepu8_epi16(_mm512_extracti64x4_epi64::<1>(indexes));
                _mm512_storeu_si512(out[32..].as_mut_ptr().cast(), _mm512_add_epi16(high, first));
            }
        }
    }

    /// Writes the positions of the set bits to `out`, which has room for 64 a word, and returns
    /// their number. Squeezing out the zero bytes first gives every step at least 8 members.
    /// `between_steps` is shown the positions of the steps before.
    #[inline(always)]
    pub(super) fn decode_vectors(
        self,
        vectors: &[[u64; LANES]],
        scratch: &mut Scratch,
        out: &mut [u16],
        mut between_steps: impl FnMut(&[u16]),
    ) -> usize {
        let (offsets, bytes) = scratch.split_at_mut(BYTES);
        let (bytes, mut kept): (&mut [u8], _) = (bytemuck::cast_slice_mut(bytes), 0);
        for (index, vector) in vectors.iter().enumerate() {
            let present = self.squeeze(vector, room(&mut bytes[kept..]));
            self.decode_word(present, index as u16 * 64, room(&mut offsets[kept..]));
            kept += present.count_ones() as usize;
        }
        bytes[kept..kept + 8].fill(0);
        let steps = bytes.as_chunks().0.iter().zip(offsets.as_chunks().0);
        let mut len = 0;
        for (&bytes, offsets) in steps.take(kept.div_ceil(8)) {
            let bits = u64::from_le_bytes(bytes);
            self.decode_bytes(bits, offsets, room(&mut out[len..]));
            between_steps(&out[..len]);
            len += bits.count_ones() as usize;
        }
        len
    }

    /// Writes the bytes that are not zero, and rubbish after them. Returns which they were.
    #[inline(always)]
    fn squeeze(self, words: &[u64; LANES], out: &mut [u8; 64]) -> u64 {
        // SAFETY: `self` proves the features. `words`, `INDEXES` and `out` are each one vector long.
        unsafe {
            let bytes = _mm512_loadu_si512(words.as_ptr().cast());
            let present = _mm512_test_epi8_mask(bytes, bytes);
            // `decode_word` makes the same indexes, and a permutation costs less than a compression.
            let all = _mm512_loadu_si512(INDEXES.as_ptr().cast());
            let squeezed =
                _mm512_permutexvar_epi8(_mm512_mask_compress_epi8(all, present, all), bytes);
            _mm512_storeu_si512(out.as_mut_ptr().cast(), squeezed);
            present
        }
    }

    /// As `decode_word`, where byte `i` of `bits` stands for byte `offsets[i]` of the input.
    #[inline(always)]
    fn decode_bytes(self, bits: u64, offsets: &[u16; 8], out: &mut [u16; 64]) {
        let mut indexes = [0; 64];
        self.decode_word(bits, 0, &mut indexes);
        let halves = indexes.as_chunks::<32>().0.iter().zip(out.as_chunks_mut::<32>().0);
        for (half, (indexes, out)) in halves.enumerate() {
            if half == 1 && bits.count_ones() <= 32 {
                break;
            }
            // SAFETY: `self` proves the features. `offsets` is 128 bits long, and `indexes` and
            // `out` are each one vector.
            unsafe {
                let offsets = _mm_loadu_si128(offsets.as_ptr().cast());
                let firsts = _mm512_zextsi128_si512(_mm_slli_epi16::<3>(offsets));
                let indexes = _mm512_loadu_si512(indexes.as_ptr().cast());
                let firsts = _mm512_permutexvar_epi16(_mm512_srli_epi16::<3>(indexes), firsts);
                let within = _mm512_and_si512(indexes, _mm512_set1_epi16(7));
                _mm512_storeu_si512(out.as_mut_ptr().cast(), _mm512_or_si512(firsts, within));
            }
        }
    }
}

#[inline(always)]
fn room<T>(buffer: &mut [T]) -> &mut [T; 64] {
    buffer.first_chunk_mut().expect("room for 64 items a step")
}
