//! Turns a list into its answers, in ascending order and in a small, fixed amount of memory.

use super::counters::Counters;
use super::entry::Entry;
use super::list::List;
use super::pages::{PAGE_BYTES, Pool};
use crate::bulk::BulkError;
use crate::bulk::question::Question;

/// Each part of a split holds one page outside the budget.
pub(super) const MOST_PARTS: u64 = 64;

/// Counters are cleared and scanned in full, so sorting wins if they are this many times larger.
const SPARSE: u64 = 16;

pub(super) struct Answers<'a> {
    pub(super) pool: &'a Pool<'a>,
    pub(super) question: Question,
    /// The most to take for counting or sorting.
    pub(super) work_bytes: u64,
}

impl<'a> Answers<'a> {
    /// Gives `accept` each offset of `list` that answers the question.
    pub(super) fn of<E: Entry>(
        &self,
        mut list: List<'a, E>,
        accept: &mut impl FnMut(u64) -> Result<(), BulkError>,
    ) -> Result<(), BulkError> {
        let Some(span) = list.highest.checked_sub(list.lowest) else { return Ok(()) };
        let counter_bytes =
            Counters::pages_for(span + 1, self.question).saturating_mul(PAGE_BYTES as u64);
        if counter_bytes <= self.work_bytes.min(list.bytes() * SPARSE) {
            let mut counters = Counters::new(self.pool, list.lowest, span + 1, self.question);
            list.count_into(&mut counters)?;
            counters.for_each_answer(accept)
        } else if list.bytes() <= self.work_bytes {
            self.sorting(list, accept)
        } else {
            for part in self.split(list, span)? {
                self.of(part, accept)?;
            }
            Ok(())
        }
    }

    fn sorting<E: Entry>(
        &self,
        mut list: List<'a, E>,
        accept: &mut impl FnMut(u64) -> Result<(), BulkError>,
    ) -> Result<(), BulkError> {
        let mut entries = Vec::with_capacity(list.bytes() as usize / size_of::<E>());
        list.drain(|page| {
            entries.extend_from_slice(page);
            Ok(())
        })?;
        entries.sort_unstable();
        for copies in entries.chunk_by(|a, b| a.offset() == b.offset()) {
            let tally =
                copies.iter().fold(0, |tally, entry| self.question.add(tally, entry.mark()));
            if self.question.accepts(tally) {
                accept(copies[0].offset())?;
            }
        }
        Ok(())
    }

    /// Cuts the list's span into equal parts. That takes six bits off it, so splitting always ends.
    fn split<E: Entry>(
        &self,
        mut list: List<'a, E>,
        span: u64,
    ) -> Result<Vec<List<'a, E>>, BulkError> {
        let (lowest, shift) = (list.lowest, (span.ilog2() + 1).saturating_sub(MOST_PARTS.ilog2()));
        let chains = list.chain.split((span >> shift) as usize + 1);
        let mut parts =
            Vec::from_iter(chains.map(|chain| List::new(self.pool, chain, self.question)));
        // The list's pages come free as fast as the parts need them.
        list.grant = self.pool.empty_grant();
        list.drain(|page| {
            for &entry in page {
                parts[((entry.offset() - lowest) >> shift) as usize].push(entry)?;
            }
            Ok(())
        })?;
        Ok(parts)
    }
}
