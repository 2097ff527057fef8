//! Loops over literal words, written so that the compiler vectorizes them under `Cpu::run`.

#![cfg_attr(
    not(target_arch = "x86_64"),
    expect(unused_variables, reason = "one path for every `cpu`")
)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(test)]
mod tests;

use std::array;

use super::operator::WordOperator;
use crate::sys::simd::Cpu;

/// The most words that a mask of one bit per word describes.
pub(super) const BLOCK: usize = 64;

/// The words in the widest vector.
pub(super) const LANES: usize = 8;

#[inline(always)]
pub(super) fn count_ones(words: &[u64]) -> u64 {
    let mut count = 0;
    for word in words {
        count += u64::from(word.count_ones());
    }
    count
}

/// The first `len` of `words` padded with zeros, if they are few, a whole vector can be read, and
/// this CPU's vectors are wide enough to pay for it. That spares a short stretch the scalar tail and
/// its mispredicted branches.
#[inline(always)]
fn padded(cpu: Cpu, words: &[u64], len: usize) -> Option<[u64; LANES]> {
    const MASKS: [[u64; LANES]; 2] = [[u64::MAX; LANES], [0; LANES]];
    if !cpu.has_avx2() || len > LANES {
        return None;
    }
    // A masked load would need no spare words, but AMD does not promise that it leaves alone the
    // memory past the slice.
    let words = words.first_chunk::<LANES>()?;
    let mask = &MASKS.as_flattened()[LANES - len..][..LANES];
    Some(array::from_fn(|lane| words[lane] & mask[lane]))
}

/// Combines the first `len` words of `target` with those of `words` in place, by an operator for
/// which zeros on the right change nothing.
#[inline(always)]
pub(super) fn fold_into(
    cpu: Cpu,
    operator: impl WordOperator,
    target: &mut [u64],
    words: &[u64],
    len: usize,
) {
    let fold = |target: &mut [u64], words: &[u64]| {
        for (target, &word) in target.iter_mut().zip(words) {
            *target = operator.apply(*target, word);
        }
    };
    if let (Some(lanes), Some(vector)) =
        (target.first_chunk_mut::<LANES>(), padded(cpu, words, len))
    {
        return fold(lanes, &vector);
    }
    let (whole, rest) = (len - len % LANES, len % LANES);
    fold(&mut target[..whole], &words[..whole]);
    let (target, words) = (&mut target[whole..], &words[whole..]);
    match (target.first_chunk_mut::<LANES>(), padded(cpu, words, rest)) {
        (Some(lanes), Some(vector)) => fold(lanes, &vector),
        _ => fold(&mut target[..rest], &words[..rest]),
    }
}

/// Which words of a block are clean, one bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct CleanWords {
    pub(super) zeros: u64,
    pub(super) ones: u64,
}

impl CleanWords {
    /// As [`of`](Self::of), for a whole block.
    #[inline(always)]
    pub(super) fn of_block(cpu: Cpu, block: &[u64; BLOCK]) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = cpu.avx512() {
            return avx512.clean_words(block);
        }
        Self::of(block)
    }

    /// As [`of`](Self::of), for a multiple of [`LANES`] words. The compiler does as well only with
    /// a whole block.
    #[inline(always)]
    fn of_vectors(cpu: Cpu, words: &[u64]) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = cpu.avx2() {
            return avx2.clean_words(words);
        }
        Self::of(words)
    }

    #[inline(always)]
    pub(super) fn of(block: &[u64]) -> Self {
        let (mut zeros, mut ones) = (0, 0);
        for (index, &word) in block.iter().enumerate() {
            zeros |= u64::from(word == 0) << index;
            ones |= u64::from(word == u64::MAX) << index;
        }
        Self { zeros, ones }
    }
}

/// The words that an operator makes of the first `len` in two slices.
#[derive(Clone, Copy, Debug)]
pub struct Pairs<'a, O> {
    operator: O,
    left: &'a [u64],
    right: &'a [u64],
    len: usize,
}

impl<'a, O: WordOperator> Pairs<'a, O> {
    /// Kernels may load the words after the first `len`, and ignore them.
    #[inline(always)]
    pub(super) fn first(len: usize, operator: O, left: &'a [u64], right: &'a [u64]) -> Self {
        assert!(len <= left.len() && len <= right.len());
        Self { operator, left, right, len }
    }

    #[inline(always)]
    pub(super) fn len(self) -> usize {
        self.len
    }

    #[inline(always)]
    fn operands(self) -> (&'a [u64], &'a [u64]) {
        (&self.left[..self.len], &self.right[..self.len])
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn after(self, skipped: usize) -> Self {
        self.part(skipped, self.len - skipped)
    }

    #[inline(always)]
    pub(super) fn part(self, from: usize, len: usize) -> Self {
        Self::first(len, self.operator, &self.left[from..], &self.right[from..])
    }

    /// The words as one vector, on the terms of [`padded`].
    #[inline(always)]
    fn padded(self, cpu: Cpu) -> Option<[u64; LANES]> {
        let (left, right) = (padded(cpu, self.left, self.len)?, padded(cpu, self.right, self.len)?);
        Some(array::from_fn(|lane| self.operator.apply(left[lane], right[lane])))
    }

    #[inline(always)]
    pub(super) fn count_ones(self, cpu: Cpu) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = cpu.avx512() {
            return avx512.count_ones(self);
        }
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = cpu.avx2() {
            return avx2.count_ones(cpu, self);
        }
        self.count_each()
    }

    #[inline(always)]
    fn count_each(self) -> u64 {
        let (lefts, rights) = self.operands();
        let mut count = 0;
        for (&left, &right) in lefts.iter().zip(rights) {
            count += u64::from(self.operator.apply(left, right).count_ones());
        }
        count
    }

    /// Writes the words, which must fit, to the start of `block`.
    #[inline(always)]
    pub(super) fn write<const N: usize>(self, cpu: Cpu, block: &mut [u64; N]) -> CleanWords {
        const { assert!(N <= BLOCK && N.is_multiple_of(LANES)) };
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = cpu.avx512() {
            return avx512.write(self, block);
        }
        if let Some(words) = self.padded(cpu) {
            block[..LANES].copy_from_slice(&words);
            let clean = CleanWords::of_vectors(cpu, &words);
            return CleanWords { zeros: clean.zeros & !(u64::MAX << self.len()), ..clean };
        }
        let (lefts, rights) = self.operands();
        for ((word, &left), &right) in block.iter_mut().zip(lefts).zip(rights) {
            *word = self.operator.apply(left, right);
        }
        // The last vector may end in older words.
        let clean = CleanWords::of_vectors(cpu, &block[..self.len().next_multiple_of(LANES)]);
        let written = !u64::MAX.unbounded_shl(self.len() as u32);
        CleanWords { zeros: clean.zeros & written, ones: clean.ones & written }
    }
}
