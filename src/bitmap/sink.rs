//! Where the result of an operation goes: into a bitmap, or into a count.
#![expect(private_interfaces, reason = "`Sink` is `pub` only to appear in a sealed trait")]

use super::Bitmap;
use super::cursor::Cursor;
use super::kernels::{BLOCK, LANES, Pairs};
use super::operator::{And, WordOperator};
use crate::sys::simd::Cpu;

/// Takes the stretches of a result in ascending order, none of them empty.
pub trait Sink: Sized {
    /// The most literals that one call may pass.
    const CAPACITY: usize = usize::MAX;

    /// Whether the sink wants nothing more.
    #[inline(always)]
    fn is_full(&self) -> bool {
        false
    }

    fn ones(&mut self, start: u64, end: u64);

    /// Takes the first `len` of `words`.
    fn literals(&mut self, start: u64, words: &[u64], len: usize);

    /// Takes words that are still to be computed.
    fn combined(&mut self, cpu: Cpu, start: u64, pairs: Pairs<'_, impl WordOperator>);

    /// Takes what `cursor` has before `limit`, or as much of it as fits.
    #[inline(always)]
    fn copy(&mut self, cursor: &mut impl Cursor, limit: u64) {
        copy_stretches(cursor, limit, self);
    }
}

#[inline(always)]
pub(super) fn copy_stretches<S: Sink>(cursor: &mut impl Cursor, limit: u64, sink: &mut S) {
    while cursor.start() < limit && !sink.is_full() {
        let end = match cursor.literals() {
            Some(literals) => cursor.start() + literals.len().min(S::CAPACITY) as u64,
            None => cursor.end(),
        };
        cursor.emit(end.min(limit), sink);
        cursor.step_to(end.min(limit));
    }
}

impl Sink for Bitmap {
    #[inline(always)]
    fn ones(&mut self, start: u64, end: u64) {
        self.append_ones(start, end);
    }

    #[inline(always)]
    fn literals(&mut self, start: u64, words: &[u64], len: usize) {
        self.append_literals(start, &words[..len]);
    }

    #[inline(always)]
    fn combined(&mut self, cpu: Cpu, start: u64, pairs: Pairs<'_, impl WordOperator>) {
        // The commonest case, without a loop or a whole block to clear.
        if pairs.len() <= LANES {
            let mut block = [0; LANES];
            let clean = pairs.write(cpu, &mut block);
            if clean.zeros | clean.ones == 0 {
                return self.append_first_of(start, &block, pairs.len());
            }
            return self.append_block(start, &block[..pairs.len()], clean);
        }
        self.words.reserve(pairs.len());
        let mut block = [0; BLOCK];
        for from in (0..pairs.len()).step_by(BLOCK) {
            let len = BLOCK.min(pairs.len() - from);
            // A length that is a constant gives a kernel without masks or loops.
            let clean = match len {
                BLOCK => pairs.part(from, BLOCK).write(cpu, &mut block),
                _ => pairs.part(from, len).write(cpu, &mut block),
            };
            self.append_block(start + from as u64, &block[..len], clean);
        }
    }

    #[inline(always)]
    fn copy(&mut self, cursor: &mut impl Cursor, limit: u64) {
        cursor.copy_to_bitmap(limit, self);
    }
}

/// The number of members.
pub(super) struct Count {
    pub(super) cpu: Cpu,
    pub(super) members: u64,
}

impl Sink for Count {
    #[inline(always)]
    fn ones(&mut self, start: u64, end: u64) {
        self.members += (end - start) * 64;
    }

    #[inline(always)]
    fn literals(&mut self, _: u64, words: &[u64], len: usize) {
        self.members += Pairs::first(len, And, words, words).count_ones(self.cpu);
    }

    #[inline(always)]
    fn combined(&mut self, cpu: Cpu, _: u64, pairs: Pairs<'_, impl WordOperator>) {
        self.members += pairs.count_ones(cpu);
    }
}
