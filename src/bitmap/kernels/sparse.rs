//! Decodes a long stretch with AVX-512, at a cost that follows its members more than its words.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::avx512::Avx512;
use super::{Decoder, LANES};

/// The bytes of the longest input, and room for one more store.
const ROOM: usize = Decoder::WORDS * 8 + 64;

impl Avx512 {
    /// Writes the positions of the set bits to `out`, which has room for 64 a word, and returns
    /// their number. Squeezing out the zero bytes first gives every step at least 8 members.
    #[inline(always)]
    pub(super) fn decode_vectors(self, vectors: &[[u64; LANES]], out: &mut [u16]) -> usize {
        let (mut bytes, mut places, mut kept) = ([0_u8; ROOM], [0_u16; ROOM], 0);
        for (index, vector) in vectors.iter().enumerate() {
            let present = self.squeeze(vector, room(&mut bytes[kept..]));
            self.decode(present, index as u16 * 64, room(&mut places[kept..]));
            kept += present.count_ones() as usize;
        }
        bytes[kept..kept + 8].fill(0);
        let steps = bytes.as_chunks().0.iter().zip(places.as_chunks().0);
        let mut len = 0;
        for (&bytes, places) in steps.take(kept.div_ceil(8)) {
            let bits = u64::from_le_bytes(bytes);
            self.decode_bytes(bits, places, room(&mut out[len..]));
            len += bits.count_ones() as usize;
        }
        len
    }

    /// Writes the bytes that are not zero, and rubbish after them. Returns which they were.
    #[inline(always)]
    fn squeeze(self, words: &[u64; LANES], out: &mut [u8; 64]) -> u64 {
        // SAFETY: `self` proves the features. `words` and `out` are each one vector long.
        unsafe {
            let bytes = _mm512_loadu_si512(words.as_ptr().cast());
            let present = _mm512_test_epi8_mask(bytes, bytes);
            let squeezed = _mm512_mask_compress_epi8(bytes, present, bytes);
            _mm512_storeu_si512(out.as_mut_ptr().cast(), squeezed);
            present
        }
    }

    /// As `decode`, where byte `i` of `bits` stands for byte `places[i]` of the input.
    #[inline(always)]
    fn decode_bytes(self, bits: u64, places: &[u16; 8], out: &mut [u16; 64]) {
        let mut indexes = [0; 64];
        self.decode(bits, 0, &mut indexes);
        let halves = indexes.as_chunks::<32>().0.iter().zip(out.as_chunks_mut::<32>().0);
        for (half, (indexes, out)) in halves.enumerate() {
            if half == 1 && bits.count_ones() <= 32 {
                break;
            }
            // SAFETY: `self` proves the features. `places` is 128 bits long, and `indexes` and
            // `out` are each one vector.
            unsafe {
                let places = _mm_loadu_si128(places.as_ptr().cast());
                let firsts = _mm512_zextsi128_si512(_mm_slli_epi16::<3>(places));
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
