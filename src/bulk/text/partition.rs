//! The lines of one range of hashes: a table, and what was spilled each time that it filled.

use super::record::{Header, MAX_HEADER_BYTES};
use super::table::{Item, LineTable};
use crate::bulk::BulkError;
use crate::bulk::question::Question;
use crate::bulk::spill::Chain;

/// How many items have their memory fetched together.
const PREFETCHED: usize = 32;

pub(super) struct Partition<'m, 'd> {
    table: LineTable<'m>,
    question: Question,
    spilled: Spilled<'d>,
}

/// Records on disk. A line may be among them many times, and its tallies then add up.
pub(super) struct Spilled<'d> {
    pub(super) chain: Chain<'d>,
    pub(super) records: u64,
    /// The most bytes that one record may take.
    pub(super) longest: usize,
}

/// A partition that has had all its lines.
pub(super) enum Outcome<'m, 'd> {
    Counted(LineTable<'m>),
    Spilled(Spilled<'d>),
}

impl<'m, 'd> Partition<'m, 'd> {
    pub(super) fn new(table: LineTable<'m>, question: Question, chain: Chain<'d>) -> Self {
        Self { table, question, spilled: Spilled { chain, records: 0, longest: 0 } }
    }

    /// Adds `mark` to the tally of each item.
    pub(super) fn add_all(&mut self, items: &[Item<'_>], mark: u64) -> Result<(), BulkError> {
        for items in items.chunks(PREFETCHED) {
            self.prefetch(items);
            for &item in items {
                self.add(item, mark)?;
            }
        }
        Ok(())
    }

    /// As [`add_all`](Self::add_all), for lines that matter only if they were met before.
    pub(super) fn add_to_known(&mut self, items: &[Item<'_>], mark: u64) -> Result<(), BulkError> {
        if self.spilled.records > 0 {
            return self.add_all(items, mark);
        }
        for items in items.chunks(PREFETCHED) {
            self.prefetch(items);
            for &item in items {
                let _unknown = self.table.add(item, mark, self.question);
            }
        }
        Ok(())
    }

    pub(super) fn table(&self) -> &LineTable<'m> {
        &self.table
    }

    #[inline(always)]
    pub(super) fn add(&mut self, item: Item<'_>, tally: u64) -> Result<(), BulkError> {
        if self.add_in_memory(item, tally) { Ok(()) } else { self.spill_and_add(item, tally) }
    }

    pub(super) fn finish(mut self) -> Result<Outcome<'m, 'd>, BulkError> {
        if self.spilled.records == 0 {
            return Ok(Outcome::Counted(self.table));
        }
        self.spill()?;
        Ok(Outcome::Spilled(self.spilled))
    }

    #[inline(always)]
    fn prefetch(&self, items: &[Item<'_>]) {
        for &item in items {
            self.table.prefetch_slot(item);
        }
        for &item in items {
            self.table.prefetch_entry(item);
        }
    }

    #[inline(always)]
    fn add_in_memory(&mut self, item: Item<'_>, tally: u64) -> bool {
        let Err(vacancy) = self.table.add(item, tally, self.question) else { return true };
        self.spilled.longest = self.spilled.longest.max(MAX_HEADER_BYTES + item.line.len());
        self.table.insert(item, tally, vacancy)
    }

    #[cold]
    fn spill_and_add(&mut self, item: Item<'_>, tally: u64) -> Result<(), BulkError> {
        self.spill()?;
        if self.add_in_memory(item, tally) {
            return Ok(());
        }
        // The line is longer than the table. A later level has fewer and larger ones.
        self.spilled.records += 1;
        self.spilled.chain.append(&[Header::new(tally, item.line.len()).as_bytes(), item.line])
    }

    fn spill(&mut self) -> Result<(), BulkError> {
        self.spilled.records += self.table.len() as u64;
        self.spilled.chain.append(&[self.table.drain()])
    }
}
