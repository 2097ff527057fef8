//! The one merge behind every binary operation, and the cursor that lets merges nest.

use super::Bitmap;
use super::cursor::{Cursor, END};
use super::kernels::{BLOCK, combine};
use super::sink::{Sink, WordOperator};
use crate::simd::Cpu;

macro_rules! word_operators {
    ($($name:ident: |$left:ident, $right:ident| $result:expr;)*) => {$(
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl WordOperator for $name {
            #[inline(always)]
            fn apply(self, $left: u64, $right: u64) -> u64 {
                $result
            }
        }
    )*};
}

word_operators! {
    And: |left, right| left & right;
    Or: |left, right| left | right;
    Xor: |left, right| left ^ right;
    AndNot: |left, right| left & !right;
}

/// Which positions an operator keeps, by the operands that have them. It is known at compile time,
/// so each merge holds only the branches that its operator needs.
#[derive(Clone, Copy)]
pub(super) struct Keeps {
    pub(super) only_left: bool,
    pub(super) only_right: bool,
    both: bool,
}

impl Keeps {
    #[inline(always)]
    pub(super) fn of(operator: impl WordOperator) -> Self {
        let keeps = |left, right| operator.apply(left, right) == 1;
        Self { only_left: keeps(1, 0), only_right: keeps(0, 1), both: keeps(1, 1) }
    }
}

/// Feeds `sink` until it is full or the operands end. Calling it again carries on from there.
#[inline(always)]
pub(super) fn merge<S: Sink>(
    operator: impl WordOperator,
    left: &mut impl Cursor,
    right: &mut impl Cursor,
    sink: &mut S,
) {
    let keeps = Keeps::of(operator);
    while !sink.is_full() {
        let start = left.start();
        if start < right.start() {
            cross_gap(left, right.start(), keeps.only_left, sink);
        } else if right.start() < start {
            cross_gap(right, start, keeps.only_right, sink);
        } else if start == END {
            return;
        } else {
            // A run of ones can settle the result up to its end, whatever the other side holds.
            let settled_to = match (left.literals(), right.literals()) {
                (None, _) if keeps.only_left == keeps.both => Some(left.end()),
                (_, None) if keeps.only_right == keeps.both => Some(right.end()),
                (None, None) => Some(left.end().min(right.end())),
                _ => None,
            };
            let end = if let Some(end) = settled_to {
                if keeps.both {
                    sink.ones(start, end);
                }
                end
            } else {
                let (left, right) = (left.words(), right.words());
                let len = left.len().min(right.len()).min(S::CAPACITY);
                sink.combined(start, &left[..len], &right[..len], operator);
                start + len as u64
            };
            left.seek(end);
            right.seek(end);
        }
    }
}

/// Takes `cursor` through a gap of the other operand.
#[inline(always)]
fn cross_gap(cursor: &mut impl Cursor, gap_end: u64, keep: bool, sink: &mut impl Sink) {
    if keep {
        sink.copy(cursor, gap_end);
    } else {
        cursor.seek(gap_end);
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
        self.cpu.run(
            #[inline(always)]
            || {
                if self.left.start() < word {
                    self.left.seek(word);
                }
                if self.right.start() < word {
                    self.right.seek(word);
                }
                merge(self.operator, &mut self.left, &mut self.right, &mut self.stretch);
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
                Some(literals) => bitmap.append_block(start, &literals[..(end - start) as usize]),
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
    fn literals(&mut self, start: u64, literals: &[u64]) {
        self.block[..literals.len()].copy_from_slice(literals);
        self.hold_block(start, literals.len());
    }

    #[inline(always)]
    fn combined(&mut self, start: u64, left: &[u64], right: &[u64], operator: impl WordOperator) {
        if combine(left, right, operator, &mut self.block) {
            self.hold_block(start, left.len());
        }
    }
}
