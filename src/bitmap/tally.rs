//! What a sweep remembers about each position of its window.

use super::kernels::fold_into;
use super::operator::{Keeps, WordOperator};
use super::window::{Block, zeroed_blocks};
use crate::sys::counters::Counters;
use crate::sys::simd::Cpu;

/// Decides on each position by the number of operands that have it. Offsets count words.
pub(super) trait Tally {
    /// Whether a position that `count` operands have is in the result.
    fn accepts(&self, count: usize) -> bool;

    /// Adds the first `len` of `words`.
    fn add(&mut self, cpu: Cpu, offset: usize, words: &[u64], len: usize);

    /// How many words at the start no further operand can change, given that `known` are such.
    #[inline(always)]
    fn decided(&self, known: usize) -> usize {
        known
    }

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
    fn add(&mut self, cpu: Cpu, offset: usize, words: &[u64], len: usize) {
        fold_into(cpu, self.operator, &mut self.blocks.as_flattened_mut()[offset..], words, len);
    }

    /// A full word of a union stays full.
    #[inline(always)]
    fn decided(&self, known: usize) -> usize {
        if !Keeps::of(self.operator).both {
            return known;
        }
        let rest = &self.blocks.as_flattened()[known..];
        known + rest.iter().take_while(|&&word| word == u64::MAX).count()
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

/// Counters for a window of `words` words.
pub(super) fn counters(threshold: usize, words: usize) -> Counters<Vec<u64>> {
    Counters::new(threshold, || zeroed_blocks(words).into_flattened())
}

impl Tally for Counters<Vec<u64>> {
    #[inline(always)]
    fn accepts(&self, count: usize) -> bool {
        count >= self.threshold()
    }

    #[inline(always)]
    fn add(&mut self, _: Cpu, offset: usize, words: &[u64], len: usize) {
        Counters::add(self, offset, &words[..len]);
    }

    #[inline(always)]
    fn settle(&mut self, len: usize, extra: usize) -> &mut [Block] {
        Counters::settle(self, len, extra).as_chunks_mut().0
    }
}
