//! Where the result of an operation goes: into a bitmap, or into a count.

use super::Bitmap;
use super::cursor::Cursor;
use super::kernels::{BLOCK, combine, count_ones};

/// Takes the stretches of a result in ascending order, none of them empty.
pub trait Sink: Sized {
    /// The most literals that one call may hand over.
    const CAPACITY: usize = usize::MAX;

    /// Whether the sink wants nothing more.
    #[inline(always)]
    fn is_full(&self) -> bool {
        false
    }

    fn ones(&mut self, start: u64, end: u64);

    fn literals(&mut self, start: u64, literals: &[u64]);

    /// Takes `operator` of each pair of words. The slices are equally long.
    fn combined(&mut self, start: u64, left: &[u64], right: &[u64], operator: impl WordOperator);

    /// Takes what `cursor` has before `limit`, or as much of it as fits.
    #[inline(always)]
    fn copy(&mut self, cursor: &mut impl Cursor, limit: u64) {
        copy_stretches(cursor, limit, self);
    }
}

/// A bitwise operator that gives zero for two zeros, so that gaps stay gaps.
pub trait WordOperator: Copy {
    fn apply(self, left: u64, right: u64) -> u64;
}

#[inline(always)]
pub(super) fn copy_stretches<S: Sink>(cursor: &mut impl Cursor, limit: u64, sink: &mut S) {
    while cursor.start() < limit && !sink.is_full() {
        let end = match cursor.literals() {
            Some(literals) => cursor.start() + literals.len().min(S::CAPACITY) as u64,
            None => cursor.end(),
        };
        cursor.emit(end.min(limit), sink);
        cursor.seek(end.min(limit));
    }
}

impl Sink for Bitmap {
    #[inline(always)]
    fn ones(&mut self, start: u64, end: u64) {
        self.append_ones(start, end);
    }

    #[inline(always)]
    fn literals(&mut self, start: u64, literals: &[u64]) {
        self.append_literals(start, literals);
    }

    #[inline(always)]
    fn combined(&mut self, start: u64, left: &[u64], right: &[u64], operator: impl WordOperator) {
        /// Up to this many words, setting up vector loops costs more than it saves.
        const FEW: usize = 4;
        if left.len() <= FEW {
            for (word, (&left, &right)) in (start..).zip(left.iter().zip(right)) {
                let bits = operator.apply(left, right);
                if bits != 0 {
                    self.append_word(word, bits);
                }
            }
            return;
        }
        let mut block = [0; BLOCK];
        let mut start = start;
        for (left, right) in left.chunks(BLOCK).zip(right.chunks(BLOCK)) {
            let block = &mut block[..left.len()];
            if combine(left, right, operator, block) {
                self.append_block(start, block);
            }
            start += BLOCK as u64;
        }
    }

    #[inline(always)]
    fn copy(&mut self, cursor: &mut impl Cursor, limit: u64) {
        cursor.copy_to_bitmap(limit, self);
    }
}

/// The number of members.
pub(super) struct Count(pub(super) u64);

impl Sink for Count {
    #[inline(always)]
    fn ones(&mut self, start: u64, end: u64) {
        self.0 += (end - start) * 64;
    }

    #[inline(always)]
    fn literals(&mut self, _: u64, literals: &[u64]) {
        self.0 += count_ones(literals);
    }

    #[inline(always)]
    fn combined(&mut self, _: u64, left: &[u64], right: &[u64], operator: impl WordOperator) {
        let mut count = 0;
        for (&left, &right) in left.iter().zip(right) {
            count += u64::from(operator.apply(left, right).count_ones());
        }
        self.0 += count;
    }
}
