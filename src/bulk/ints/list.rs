//! The entries of one range, in no order: in pages while the budget lasts, and then on disk.

use std::marker::PhantomData;

use bytemuck::{cast_slice, cast_slice_mut};

use super::counters::Counters;
use super::entry::Entry;
use super::pages::{Grant, PAGE_BYTES, Page, Pool};
use crate::bulk::BulkError;
use crate::bulk::question::Question;
use crate::bulk::spill::Chain;

/// Its first page needs no grant, so that it can always take an entry.
pub(super) struct List<'a, E> {
    pages: Vec<Page<'a>>,
    /// How many more entries the last page can take.
    room: usize,
    pub(super) grant: Grant<'a>,
    pub(super) chain: Chain<'a>,
    /// No offset is outside these.
    pub(super) lowest: u64,
    pub(super) highest: u64,
    /// Further copies of an entry change no answer.
    most_copies: usize,
    entry: PhantomData<E>,
}

impl<'a, E: Entry> List<'a, E> {
    const PAGE_ENTRIES: usize = PAGE_BYTES / size_of::<E>();

    pub(super) fn new(pool: &'a Pool<'a>, chain: Chain<'a>, question: Question) -> Self {
        Self {
            pages: Vec::new(),
            room: 0,
            grant: pool.empty_grant(),
            chain,
            lowest: u64::MAX,
            highest: 0,
            most_copies: question.ceiling().try_into().unwrap_or(usize::MAX),
            entry: PhantomData,
        }
    }

    /// In memory and on disk.
    pub(super) fn bytes(&self) -> u64 {
        self.chain.bytes() + (self.pages.len() * PAGE_BYTES - self.room * size_of::<E>()) as u64
    }

    /// Whether `more` entries would take it past `pages` pages of memory.
    pub(super) fn outgrows(&self, pages: usize, more: usize) -> bool {
        self.pages.len() + more.saturating_sub(self.room).div_ceil(Self::PAGE_ENTRIES) > pages
    }

    #[inline(always)]
    pub(super) fn push(&mut self, entry: E) -> Result<(), BulkError> {
        if self.room == 0 {
            self.make_room()?;
        }
        let index = Self::PAGE_ENTRIES - self.room;
        self.last_page()[index] = entry;
        self.room -= 1;
        self.lowest = self.lowest.min(entry.offset());
        self.highest = self.highest.max(entry.offset());
        Ok(())
    }

    /// Empties the list into `take`, a page at a time. Its grant stays.
    pub(super) fn drain(
        &mut self,
        mut take: impl FnMut(&[E]) -> Result<(), BulkError>,
    ) -> Result<(), BulkError> {
        while let Some(page) = self.pages.pop() {
            take(&cast_slice(&page)[..Self::PAGE_ENTRIES - std::mem::take(&mut self.room)])?;
        }
        let (mut reader, mut page) = (self.chain.drain(), self.grant.pool.page());
        while let bytes @ 1.. = reader.fill(cast_slice_mut(&mut page))? {
            take(&cast_slice(&page)[..bytes / size_of::<E>()])?;
        }
        Ok(())
    }

    pub(super) fn count_into(&mut self, counters: &mut Counters<'_>) -> Result<(), BulkError> {
        self.drain(|entries| {
            counters.add_all(entries);
            Ok(())
        })
    }

    #[cold]
    fn make_room(&mut self) -> Result<(), BulkError> {
        if !self.pages.is_empty() {
            self.room = drop_copies(self.most_copies, self.last_page());
            if self.room > 0 {
                return Ok(());
            }
        }
        if !self.grant.raise_to(self.pages.len()) {
            self.chain.append(&Vec::from_iter(self.pages.iter().map(|page| cast_slice(page))))?;
            self.pages.clear();
        }
        self.pages.push(self.grant.pool.page());
        self.room = Self::PAGE_ENTRIES;
        Ok(())
    }

    #[inline(always)]
    fn last_page(&mut self) -> &mut [E] {
        cast_slice_mut(self.pages.last_mut().expect("a list with room has a page"))
    }
}

/// Keeps at most `most_copies` of each entry at the front of `entries`, and gives the number dropped.
///
/// That takes a sort, so it is done only if the last entry alone frees a sixteenth of the page.
fn drop_copies<E: Entry>(most_copies: usize, entries: &mut [E]) -> usize {
    let copies = entries.iter().filter(|&entry| Some(entry) == entries.last()).count();
    if copies.saturating_sub(most_copies) < entries.len() / 16 {
        return 0;
    }
    entries.sort_unstable();
    let mut kept = most_copies;
    for next in most_copies..entries.len() {
        if entries[next] != entries[kept - most_copies] {
            entries[kept] = entries[next];
            kept += 1;
        }
    }
    entries.len() - kept
}
