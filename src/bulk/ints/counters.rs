//! A tally for every offset of a range, in as few bits as the question allows.
//!
//! "At least once" takes a bit set. "Once", "at most twice" and "in both files" take two bits.

use super::entry::Entry;
use super::pages::{PAGE_BYTES, PAGE_WORDS, Page, Pool};
use crate::bulk::BulkError;
use crate::bulk::question::Question;

const WORD_BITS: u64 = u64::BITS as u64;

pub(super) struct Counters<'p> {
    pages: Vec<Page<'p>>,
    /// The offset of the first counter.
    lowest: u64,
    question: Question,
}

impl<'p> Counters<'p> {
    /// The pages that `count` counters take.
    pub(super) fn pages_for(count: u64, question: Question) -> u64 {
        count.div_ceil(PAGE_BYTES as u64 * 8 / width(question))
    }

    pub(super) fn new(pool: &'p Pool<'p>, lowest: u64, count: u64, question: Question) -> Self {
        let mut pages = Vec::from_iter((0..Self::pages_for(count, question)).map(|_| pool.page()));
        for page in &mut pages {
            page.fill(0);
        }
        Self { pages, lowest, question }
    }

    pub(super) fn add_all<E: Entry>(&mut self, entries: &[E]) {
        let (width, ceiling) = (width(self.question), self.question.ceiling());
        for entry in entries {
            let bit = (entry.offset() - self.lowest) * width;
            let (index, shift) = ((bit / WORD_BITS) as usize, bit % WORD_BITS);
            let word = &mut self.pages[index / PAGE_WORDS][index % PAGE_WORDS];
            let tally = *word >> shift & mask(width);
            *word ^= (tally ^ self.question.add(tally, entry.mark()).min(ceiling)) << shift;
        }
    }

    /// Gives `accept` the offsets that answer the question, in ascending order.
    pub(super) fn for_each_answer(
        &self,
        mut accept: impl FnMut(u64) -> Result<(), BulkError>,
    ) -> Result<(), BulkError> {
        let width = width(self.question);
        let words = self.pages.iter().flat_map(|page| page.iter().copied());
        for (index, mut word) in (0..).zip(words) {
            let first = self.lowest + index * (WORD_BITS / width);
            while word != 0 {
                let shift = u64::from(word.trailing_zeros()) & !(width - 1);
                if self.question.accepts(word >> shift & mask(width)) {
                    accept(first + (shift >> width.trailing_zeros()))?;
                }
                word &= !(mask(width) << shift);
            }
        }
        Ok(())
    }
}

/// The bits of one counter: a power of two, so that none straddles two words.
fn width(question: Question) -> u64 {
    (question.ceiling().ilog2() + 1).next_power_of_two().into()
}

#[inline(always)]
fn mask(width: u64) -> u64 {
    u64::MAX >> (WORD_BITS - width)
}
