//! What a sweep remembers about each position of its window.

use super::kernels::{BLOCK, fold_into};
use super::operator::WordOperator;
use super::window::{Block, zeroed_blocks};
use crate::sys::simd::Cpu;

/// Decides on each position by the number of operands that have it. Offsets count words.
pub(super) trait Tally {
    /// Whether a position that `count` operands have is in the result.
    fn accepts(&self, count: usize) -> bool;

    fn add(&mut self, cpu: Cpu, offset: usize, words: &[u64]);

    /// The result in the first `len` words, as if `extra` more operands had every position there.
    /// Zeroing it makes the tally ready for the next window.
    fn settle(&mut self, len: usize, extra: usize) -> &mut [Block];
}

/// The operands so far, combined by OR or by XOR.
pub(super) struct Folded<O> {
    operator: O,
    blocks: Vec<Block>,
}

impl<O> Folded<O> {
    pub(super) fn new(operator: O, words: usize) -> Self {
        Self { operator, blocks: zeroed_blocks(words) }
    }
}

impl<O: WordOperator> Tally for Folded<O> {
    #[inline(always)]
    fn accepts(&self, count: usize) -> bool {
        count % 2 == 1 || (count > 0 && self.operator.apply(1, 1) == 1)
    }

    #[inline(always)]
    fn add(&mut self, cpu: Cpu, offset: usize, words: &[u64]) {
        fold_into(cpu, self.operator, &mut self.blocks.as_flattened_mut()[offset..], words);
    }

    #[inline(always)]
    fn settle(&mut self, len: usize, extra: usize) -> &mut [Block] {
        if self.accepts(extra) {
            for word in &mut self.blocks.as_flattened_mut()[..len] {
                *word = self.operator.apply(*word, u64::MAX);
            }
        }
        &mut self.blocks
    }
}

/// A binary counter for each position, stored digit by digit so that one addition serves a word.
pub(super) struct Counters {
    threshold: usize,
    /// The lowest digit first, and enough of them to count to the threshold.
    digits: Vec<Vec<Block>>,
    /// The positions whose counter has run over.
    overflowed: Vec<Block>,
}

impl Counters {
    /// `threshold` is not zero.
    pub(super) fn new(threshold: usize, words: usize) -> Self {
        let zeros = || zeroed_blocks(words);
        let digits = (0..=threshold.ilog2()).map(|_| zeros()).collect();
        Self { threshold, digits, overflowed: zeros() }
    }

    #[inline(always)]
    fn increment(&mut self, offset: usize, carries: &mut [u64]) {
        for digit in &mut self.digits {
            let mut any = 0;
            for (word, carry) in digit.as_flattened_mut()[offset..].iter_mut().zip(&mut *carries) {
                (*word, *carry) = (*word ^ *carry, *word & *carry);
                any |= *carry;
            }
            if any == 0 {
                return;
            }
        }
        for (word, carry) in self.overflowed.as_flattened_mut()[offset..].iter_mut().zip(carries) {
            *word |= *carry;
        }
    }
}

impl Tally for Counters {
    #[inline(always)]
    fn accepts(&self, count: usize) -> bool {
        count >= self.threshold
    }

    #[inline(always)]
    fn add(&mut self, _: Cpu, offset: usize, words: &[u64]) {
        for (index, words) in words.chunks(BLOCK).enumerate() {
            let carries = &mut [0; BLOCK][..words.len()];
            carries.copy_from_slice(words);
            self.increment(offset + index * BLOCK, carries);
        }
    }

    #[inline(always)]
    fn settle(&mut self, len: usize, extra: usize) -> &mut [Block] {
        let needed = self.threshold.saturating_sub(extra);
        for (index, result) in self.overflowed[..len.div_ceil(BLOCK)].iter_mut().enumerate() {
            // Whether the counter's digits so far are at least those of `needed`.
            let mut reached = [u64::MAX; BLOCK];
            for (place, digit) in self.digits.iter_mut().enumerate() {
                let is_needed = needed >> place & 1 == 1;
                for (reached, word) in reached.iter_mut().zip(&mut digit[index]) {
                    *reached = if is_needed { *reached & *word } else { *reached | *word };
                    *word = 0;
                }
            }
            for (result, reached) in result.iter_mut().zip(&reached).take(len - index * BLOCK) {
                *result |= reached;
            }
        }
        &mut self.overflowed
    }
}
