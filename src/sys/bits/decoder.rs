//! Turns words into the positions of their set bits, and picks the kernel for each CPU.
#![cfg_attr(
    not(target_arch = "x86_64"),
    expect(unused_variables, reason = "one path for every `cpu`")
)]

use super::table;
use crate::sys::simd::Cpu;

/// The bytes of the longest input, and room for one more store.
pub(super) const BYTES: usize = Decoder::WORDS * 8 + 64;

/// Room for an offset and a copy of each byte, which a kernel need not clear.
pub(super) type Scratch = [u16; SCRATCH];

const SCRATCH: usize = BYTES + BYTES / 2;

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
        self.decode_with(cpu, words, |_| {})
    }

    /// Folds what [`decode`](Self::decode) lists. Positions are handed over between its steps, so
    /// that the CPU can run `f` and the decoding side by side.
    #[inline(always)]
    pub(crate) fn fold<B>(
        &mut self,
        cpu: Cpu,
        words: &[u64],
        init: B,
        mut f: impl FnMut(B, u16) -> B,
    ) -> B {
        let (mut folded, mut visited) = (Some(init), 0);
        let positions = self.decode_with(
            cpu,
            words,
            #[inline(always)]
            |listed| {
                // A step lists at least this many as a rule, so the branch is predicted.
                if let Some(eight) = listed.get(visited..visited + 8) {
                    folded = folded.take().map(|so_far| eight.iter().copied().fold(so_far, &mut f));
                    visited += 8;
                }
            },
        );
        positions[visited..].iter().copied().fold(folded.expect("put back after each step"), f)
    }

    /// Shows `between_steps` the positions so far, now and then.
    #[inline(always)]
    fn decode_with(
        &mut self,
        cpu: Cpu,
        words: &[u64],
        between_steps: impl FnMut(&[u16]),
    ) -> &[u16] {
        if self.0.len() < words.len() * 64 + SCRATCH {
            self.grow(words.len());
        }
        let (scratch, positions) = self.0.split_first_chunk_mut().expect("just grown");
        let (done, mut len) = decode_bulk(cpu, words, scratch, positions, between_steps);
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
        self.0 = vec![0; words.next_power_of_two().max(8) * 64 + SCRATCH];
    }
}

/// Decodes the start of a long stretch, if there is a faster way than word by word. Returns the
/// number of words read and of positions written.
#[inline(always)]
fn decode_bulk(
    cpu: Cpu,
    words: &[u64],
    scratch: &mut Scratch,
    out: &mut [u16],
    between_steps: impl FnMut(&[u16]),
) -> (usize, usize) {
    /// From this many bits in a word, looking up every byte beats skipping the empty ones.
    const DENSE: u32 = 6;
    /// The words by which the density is judged. A wrong guess only costs time.
    const SAMPLE: usize = 8;

    let strides = words.as_chunks().0;
    let is_long = words.len() >= Decoder::WORDS / 2;
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = cpu.avx512() {
        if !is_long {
            return (0, 0);
        }
        return (
            strides.as_flattened().len(),
            avx512.decode_vectors(strides, scratch, out, between_steps),
        );
    }
    if words.len() < 4 * SAMPLE {
        return (0, 0);
    }
    let mut sampled = 0;
    for index in 0..SAMPLE {
        sampled += words[index * (words.len() / SAMPLE)].count_ones();
    }
    if sampled >= DENSE * SAMPLE as u32 {
        (words.len(), table::decode_dense(cpu, words, out, between_steps))
    } else if is_long {
        (
            strides.as_flattened().len(),
            table::decode_sparse(cpu, strides, scratch, out, between_steps),
        )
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
