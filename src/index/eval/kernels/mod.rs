//! The inner loops over one tile's words and offsets.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(test)]
mod tests;

use super::{Offsets, TILE_WORDS, Words};
use crate::sys::probe::probe;
use crate::sys::simd::Cpu;

/// Words to be read as they are, or inverted.
#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    pub(super) words: &'a Words,
    /// XORed into each word: all zeros or all ones.
    pub(super) flip: u64,
}

impl<'a> Operand<'a> {
    pub(super) fn new(words: &'a Words, inverted: bool) -> Self {
        Self { words, flip: if inverted { u64::MAX } else { 0 } }
    }
}

/// The most operands that one pass reads.
pub(super) const FUSED: usize = 6;

/// Gives `sink` each word of the AND of up to [`FUSED`] operands. Reading them side by side keeps
/// several streams from memory in flight.
#[inline(always)]
fn each_and(operands: &[Operand<'_>], sink: impl FnMut(usize, u64)) {
    #[inline(always)]
    fn unrolled<const N: usize>(operands: [Operand<'_>; N], mut sink: impl FnMut(usize, u64)) {
        for at in 0..TILE_WORDS {
            let mut word = u64::MAX;
            for operand in &operands {
                word &= operand.words[at] ^ operand.flip;
            }
            sink(at, word);
        }
    }
    match *operands {
        [] => unrolled([], sink),
        [a] => unrolled([a], sink),
        [a, b] => unrolled([a, b], sink),
        [a, b, c] => unrolled([a, b, c], sink),
        [a, b, c, d] => unrolled([a, b, c, d], sink),
        [a, b, c, d, e] => unrolled([a, b, c, d, e], sink),
        [a, b, c, d, e, f] => unrolled([a, b, c, d, e, f], sink),
        _ => unreachable!("more than {FUSED} operands in one pass"),
    }
}

/// The number of bits in the AND of `operands`.
pub(super) fn and_count(cpu: Cpu, operands: &[Operand<'_>]) -> u32 {
    #[cfg(target_arch = "x86_64")]
    if let (Some(avx2), [first, others @ ..]) = (cpu.avx2(), operands) {
        return avx2.run(
            #[inline(always)]
            || avx2.and_count(*first, others),
        );
    }
    cpu.run(
        #[inline(always)]
        || {
            let mut count = 0;
            each_and(
                operands,
                #[inline(always)]
                |_, word| count += u64::from(word.count_ones()),
            );
            count as u32
        },
    )
}

/// Writes the AND of `operands` to `out`, inverted if asked. Returns whether the AND has any bit.
pub(super) fn and_into(
    cpu: Cpu,
    operands: &[Operand<'_>],
    inverted: bool,
    out: &mut Words,
) -> bool {
    let flip = if inverted { u64::MAX } else { 0 };
    #[cfg(target_arch = "x86_64")]
    if let (Some(avx2), [first, others @ ..]) = (cpu.avx2(), operands) {
        return avx2.run(
            #[inline(always)]
            || avx2.and_into(*first, others, flip, out),
        );
    }
    cpu.run(
        #[inline(always)]
        || {
            let mut any = 0;
            each_and(
                operands,
                #[inline(always)]
                |at, word| {
                    any |= word;
                    out[at] = word ^ flip;
                },
            );
            any != 0
        },
    )
}

/// Replaces each word of `out` with `combine` of it and its counterpart in `other`.
pub(super) fn update(cpu: Cpu, out: &mut Words, other: &Words, combine: impl Fn(u64, u64) -> u64) {
    cpu.run(
        #[inline(always)]
        || {
            for at in 0..TILE_WORDS {
                out[at] = combine(out[at], other[at]);
            }
        },
    );
}

/// Replaces the byte that holds each offset's bit with `combine` of it and that bit. Neighbouring
/// offsets share a byte less often than a word, and sharing makes one wait for the other.
pub(super) fn scatter(cpu: Cpu, out: &mut Words, offsets: &[u16], combine: impl Fn(u8, u8) -> u8) {
    let bytes: &mut [u8; TILE_WORDS * 8] = bytemuck::cast_mut(out);
    cpu.run(
        #[inline(always)]
        || {
            for &offset in offsets {
                let byte = &mut bytes[usize::from(offset / 8)];
                *byte = combine(*byte, 1 << (offset % 8));
            }
        },
    );
}

/// Copies the ascending offsets whose bit `operand` has to `out`, which must have room for all
/// `offsets`. Returns how many.
pub(super) fn filter(cpu: Cpu, offsets: &[u16], operand: Operand<'_>, out: &mut Offsets) -> usize {
    probe(cpu, offsets, operand.words, operand.flip != 0, out)
}

/// As [`filter`], keeping the offsets that `other` has too or, with `inverted`, that it lacks. Each
/// is compared with a whole stretch of `other` at once, so it suits a short list against any other.
pub(super) fn filter_listed(
    cpu: Cpu,
    offsets: &[u16],
    other: &[u16],
    inverted: bool,
    out: &mut Offsets,
) -> usize {
    const STRETCH: usize = 32;
    cpu.run(
        #[inline(always)]
        || {
            let (stretches, tail) = other.as_chunks::<STRETCH>();
            let Some(&largest) = other.last() else {
                out[..offsets.len()].copy_from_slice(offsets);
                return if inverted { offsets.len() } else { 0 };
            };
            let last: [u16; STRETCH] = match other.last_chunk() {
                Some(last) => *last,
                None => std::array::from_fn(|at| tail.get(at).copied().unwrap_or(largest)),
            };
            let (mut kept, mut passed) = (0, 0);
            for &offset in offsets {
                while stretches.get(passed).is_some_and(|stretch| stretch[STRETCH - 1] < offset) {
                    passed += 1;
                }
                let mut found = false;
                for &candidate in stretches.get(passed).unwrap_or(&last) {
                    found |= candidate == offset;
                }
                out[kept % out.len()] = offset;
                kept += usize::from(found != inverted);
            }
            kept
        },
    )
}
