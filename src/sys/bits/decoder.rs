//! Turns words into the positions of their set bits, and picks the kernel for each CPU.
#![cfg_attr(
    not(target_arch = "x86_64"),
    expect(unused_variables, reason = "one path for every `cpu`")
)]

use super::table;
use crate::sys::simd::Cpu;

/// Lists the set bits of some words without a branch per bit, which sparse words would mispredict.
#[derive(Default)]
pub(crate) struct Decoder(Vec<u16>);

impl Decoder {
    /// The most words in one call.
    pub(crate) const WORDS: usize = 128;

    /// The positions of the set bits, counted from the first word. Call it inside
    /// [`Cpu::specialize`], with the `cpu` that is passed there.
    #[inline(always)]
    pub(crate) fn decode(&mut self, cpu: Cpu, words: &[u64]) -> &[u16] {
        if self.0.len() < words.len() * 64 {
            self.grow(words.len());
        }
        let positions = self.0.as_mut_slice();
        let (done, mut len) = decode_bulk(cpu, words, positions);
        for (index, &bits) in (done..).zip(&words[done..]) {
            let out = positions[len..].first_chunk_mut().expect("room for 64 positions a word");
            decode_word(cpu, bits, index as u16 * 64, out);
            len += bits.count_ones() as usize;
        }
        &positions[..len]
    }

    /// Growing on demand spares a small set the clearing of a large buffer.
    #[cold]
    fn grow(&mut self, words: usize) {
        self.0 = vec![0; words.next_power_of_two().max(8) * 64];
    }
}

/// Decodes the start of a long stretch, if there is a faster way than word by word. Returns the
/// number of words read and of positions written.
#[inline(always)]
fn decode_bulk(cpu: Cpu, words: &[u64], out: &mut [u16]) -> (usize, usize) {
    /// From this many bits in a word, looking up every byte beats finding each bit.
    const DENSE: u32 = 12;
    /// The words by which the density is judged. A wrong guess only costs time.
    const SAMPLE: usize = 8;

    let strides = words.as_chunks().0;
    let is_long = words.len() >= Decoder::WORDS / 2;
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = cpu.avx512() {
        if !is_long {
            return (0, 0);
        }
        return (strides.as_flattened().len(), avx512.decode_vectors(strides, out));
    }
    if words.len() < 4 * SAMPLE {
        return (0, 0);
    }
    let mut sampled = 0;
    for index in 0..SAMPLE {
        sampled += words[index * (words.len() / SAMPLE)].count_ones();
    }
    if sampled >= DENSE * SAMPLE as u32 {
        (words.len(), table::decode_dense(words, out))
    } else if is_long && sampled <= SAMPLE as u32 {
        (strides.as_flattened().len(), table::decode_sparse(strides, out))
    } else {
        (0, 0)
    }
}

/// Writes `first` plus the index of each set bit, and rubbish after them.
#[inline(always)]
fn decode_word(cpu: Cpu, mut bits: u64, first: u16, out: &mut [u16; 64]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = cpu.avx512() {
        return avx512.decode_word(bits, first, out);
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
