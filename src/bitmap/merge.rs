//! The one merge behind every binary operation, and the cursor that lets merges nest.

use super::Bitmap;
use super::cursor::{Cursor, END};
use super::kernels::{BLOCK, CleanWords, Pairs};
use super::operator::{Keeps, WordOperator};
use super::sink::Sink;
use crate::sys::simd::Cpu;

/// Feeds `sink` until it is full or the operands end. Calling it again carries on from there.
#[inline(always)]
pub(super) fn merge<S: Sink>(
    cpu: Cpu,
    operator: impl WordOperator,
    left: &mut impl Cursor,
    right: &mut impl Cursor,
    sink: &mut S,
) {
    let keeps = Keeps::of(operator);
    while !sink.is_full() {
        if keeps.is_and() && !meet(left, right) {
            return;
        }
        let start = left.start();
        if start < right.start() {
            if keeps.only_left {
                sink.copy(left, right.start());
            } else if right.start() == END {
                return;
            } else {
                left.seek(right.start());
            }
        } else if right.start() < start {
            if keeps.only_right {
                sink.copy(right, start);
            } else if start == END {
                return;
            } else {
                right.seek(start);
            }
        } else if start == END {
            return;
        } else if keeps.is_and() && left.literals().is_none() {
            sink.copy(right, left.end());
        } else if keeps.is_and() && right.literals().is_none() {
            sink.copy(left, right.end());
        } else {
            // A run of ones can settle the result up to its end, whatever the other side holds.
            let settled_to = match (left.literals(), right.literals()) {
                (None, _) if keeps.only_left == keeps.both => Some(left.end()),
                (_, None) if keeps.only_right == keeps.both => Some(right.end()),
                (None, None) => Some(left.end().min(right.end())),
                _ => None,
            };
            if let Some(end) = settled_to {
                if keeps.both {
                    sink.ones(start, end);
                }
                left.seek(end);
                right.seek(end);
            } else {
                let (lefts, rights) = (left.words_onward(), right.words_onward());
                let shared = left.end().min(right.end()) - start;
                let readable = lefts.len().min(rights.len()).min(S::CAPACITY);
                let len = shared.min(readable as u64) as usize;
                sink.combined(cpu, start, Pairs::first(len, operator, lefts, rights));
                left.step_to(start + len as u64);
                right.step_to(start + len as u64);
            }
        }
    }
}

/// Moves both cursors to the first word that both have, and tells whether there is one.
#[inline(always)]
fn meet(left: &mut impl Cursor, right: &mut impl Cursor) -> bool {
    loop {
        if left.start() < right.start() {
            left.seek(right.start());
        }
        if left.start() == END {
            return false;
        }
        if right.start() < left.start() {
            right.seek(left.start());
        }
        if right.start() == END {
            return false;
        }
        if left.start() == right.start() {
            return true;
        }
    }
}

/// A merge as the operand of another. It computes one stretch at a time, of at most a block of
/// literals, and passes a seek on to its own operands.
#[derive(Clone, Debug)]
pub struct Merged<O, L, R> {
    cpu: Cpu,
    operator: O,
    left: L,
    right: R,
    stretch: Stretch,
}

impl<O: WordOperator, L: Cursor, R: Cursor> Merged<O, L, R> {
    pub(super) fn new(cpu: Cpu, operator: O, left: L, right: R) -> Self {
        let stretch = Stretch { start: END, end: END, literals: None, block: [0; BLOCK] };
        let mut merged = Self { cpu, operator, left, right, stretch };
        merged.compute_from(0);
        merged
    }

    /// Not inlined, so that the code of an expression grows with its size and not exponentially.
    #[inline(never)]
    fn compute_from(&mut self, word: u64) {
        self.stretch.start = END;
        self.cpu.specialize(
            #[inline(always)]
            |cpu| {
                if self.left.start() < word {
                    self.left.seek(word);
                }
                if self.right.start() < word {
                    self.right.seek(word);
                }
                merge(cpu, self.operator, &mut self.left, &mut self.right, &mut self.stretch);
            },
        );
    }
}

impl<O: WordOperator, L: Cursor, R: Cursor> Cursor for Merged<O, L, R> {
    #[inline(always)]
    fn start(&self) -> u64 {
        self.stretch.start
    }

    #[inline(always)]
    fn end(&self) -> u64 {
        self.stretch.end
    }

    #[inline(always)]
    fn literals(&self) -> Option<&[u64]> {
        let Stretch { start, end, literals, ref block } = self.stretch;
        literals.map(|len| &block[len - (end - start) as usize..len])
    }

    #[inline(always)]
    fn words_onward(&self) -> &[u64] {
        let Stretch { start, end, literals, ref block } = self.stretch;
        literals.map_or(&[u64::MAX; BLOCK], |len| &block[len - (end - start) as usize..])
    }

    #[inline(always)]
    fn seek(&mut self, word: u64) {
        if word < self.stretch.end {
            self.stretch.start = word;
        } else {
            self.compute_from(word);
        }
    }

    /// Computed literals can hold clean runs that nobody has looked for yet.
    #[inline(always)]
    fn copy_to_bitmap(&mut self, limit: u64, bitmap: &mut Bitmap) {
        while self.start() < limit {
            let (start, end) = (self.start(), self.end().min(limit));
            match self.literals() {
                Some(literals) => {
                    let block = &literals[..(end - start) as usize];
                    bitmap.append_block(start, block, CleanWords::of(block));
                }
                None => bitmap.append_ones(start, end),
            }
            self.seek(end);
        }
    }
}

/// A sink with room for one stretch.
#[derive(Clone, Debug)]
struct Stretch {
    /// [`END`] while it is empty.
    start: u64,
    end: u64,
    /// How much of the block was filled, or `None` for a run of ones.
    literals: Option<usize>,
    block: [u64; BLOCK],
}

impl Stretch {
    #[inline(always)]
    fn hold_block(&mut self, start: u64, len: usize) {
        (self.start, self.end, self.literals) = (start, start + len as u64, Some(len));
    }
}

impl Sink for Stretch {
    const CAPACITY: usize = BLOCK;

    #[inline(always)]
    fn is_full(&self) -> bool {
        self.start != END
    }

    #[inline(always)]
    fn ones(&mut self, start: u64, end: u64) {
        (self.start, self.end, self.literals) = (start, end, None);
    }

    #[inline(always)]
    fn literals(&mut self, start: u64, words: &[u64], len: usize) {
        self.block[..len].copy_from_slice(&words[..len]);
        self.hold_block(start, len);
    }

    #[inline(always)]
    fn combined(&mut self, cpu: Cpu, start: u64, pairs: Pairs<'_, impl WordOperator>) {
        if pairs.write(cpu, &mut self.block).zeros.count_ones() < pairs.len() as u32 {
            self.hold_block(start, pairs.len());
        }
    }
}
