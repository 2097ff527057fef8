//! A hash table of lines and tallies that lives in a fixed slice of memory.
//!
//! Entries grow from the front: a tally, a length and the line. Slots grow from the back: part of
//! a hash, and where its entry is. What lies between is never touched, so it costs nothing.

use std::hash::{BuildHasher, Hasher};

use foldhash::quality::RandomState;

use super::record::Header;
use crate::bulk::question::Question;
use crate::sys::prefetch::{Cache, prefetch};

const TALLY_BYTES: usize = size_of::<u64>();
const ENTRY_HEADER_BYTES: usize = TALLY_BYTES + size_of::<u32>();
const SLOT_BYTES: usize = size_of::<u64>();
const FEWEST_SLOTS: usize = 16;

/// A slot has 32 bits to say where its entry is.
pub(super) const MAX_TABLE_BYTES: usize = u32::MAX as usize;

/// What a table needs beside its only line.
pub(super) const SMALLEST_OVERHEAD: usize = ENTRY_HEADER_BYTES + FEWEST_SLOTS * SLOT_BYTES;

/// About what a table needs beside each of many lines.
pub(super) const OVERHEAD: usize = ENTRY_HEADER_BYTES + SLOT_BYTES * 3 / 2;

/// A hash function of its own for each split, so that lines which went together once part next time.
#[derive(Clone, Default)]
pub(super) struct Seed(RandomState);

/// A line on its way into a table.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub(super) line: &'a [u8],
    /// The high half picks the partition and marks the slot. The low half picks the slot.
    pub(super) hash: u64,
}

impl Seed {
    #[inline(always)]
    pub(super) fn item<'a>(&self, line: &'a [u8]) -> Item<'a> {
        let mut hasher = self.0.build_hasher();
        hasher.write(line);
        Item { line, hash: hasher.finish() }
    }
}

impl Item<'_> {
    #[inline(always)]
    pub(super) fn partition(self, count: usize) -> usize {
        (((self.hash >> 32) * count as u64) >> 32) as usize
    }

    #[inline(always)]
    fn slot(self, count: usize) -> usize {
        ((u64::from(self.hash as u32) * count as u64) >> 32) as usize
    }

    /// What a slot holds. The offset is that of the line, so it is never 0, which means empty.
    #[inline(always)]
    fn pointing_to(self, line_offset: usize) -> u64 {
        self.hash >> 32 << 32 | line_offset as u64
    }

    /// The offset of the slot's line, if that may be this item's.
    #[inline(always)]
    fn candidate_in(self, slot: u64) -> Option<usize> {
        (slot >> 32 == self.hash >> 32).then_some(slot as u32 as usize)
    }
}

/// An empty slot, where a search ended.
pub(super) struct Vacancy(usize);

/// The distinct lines of one partition, each with its tally.
pub(in crate::bulk) struct LineTable<'m> {
    memory: &'m mut [u8],
    seed: Seed,
    entries_end: usize,
    slots_start: usize,
    len: usize,
}

impl<'m> LineTable<'m> {
    /// `memory` may hold anything, and must be over [`SMALLEST_OVERHEAD`] bytes.
    pub(super) fn new(memory: &'m mut [u8], seed: Seed, expected_len: usize) -> Self {
        let usable = memory.len().min(MAX_TABLE_BYTES) / SLOT_BYTES;
        let memory = &mut memory[..usable * SLOT_BYTES];
        let mut table = Self { memory, seed, entries_end: 0, slots_start: 0, len: 0 };
        table.set_slots(expected_len.saturating_mul(2).min(usable / 2).max(FEWEST_SLOTS));
        table
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Each tally and its line.
    #[inline]
    pub(in crate::bulk) fn iter(&self) -> impl Iterator<Item = (u64, &[u8])> {
        let mut start = 0;
        std::iter::from_fn(move || {
            (start < self.entries_end).then(|| {
                let offset = start + ENTRY_HEADER_BYTES;
                let line = self.line(offset);
                start = offset + line.len();
                (self.tally(offset), line)
            })
        })
    }

    #[inline(always)]
    pub(super) fn prefetch_slot(&self, item: Item<'_>) {
        prefetch(
            Cache::L1,
            self.memory,
            self.slots_start + item.slot(self.slot_count()) * SLOT_BYTES,
        );
    }

    #[inline(always)]
    pub(super) fn prefetch_entry(&self, item: Item<'_>) {
        // Whether a line is new cannot be predicted, so a new one fetches something harmless.
        let offset = item.candidate_in(self.slot(item.slot(self.slot_count()))).unwrap_or(0);
        prefetch(Cache::L1, self.memory, offset.saturating_sub(ENTRY_HEADER_BYTES));
        prefetch(Cache::L1, self.memory, offset + item.line.len());
    }

    /// Adds to the line's tally, if it has one.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        item: Item<'_>,
        more: u64,
        question: Question,
    ) -> Result<(), Vacancy> {
        let offset = self.find(item, |offset| self.line(offset) == item.line)?;
        self.write(
            offset - ENTRY_HEADER_BYTES,
            &question.add(self.tally(offset), more).to_ne_bytes(),
        );
        Ok(())
    }

    /// Enters a line that [`add`](Self::add) did not find, and tells whether there was room.
    #[inline(always)]
    pub(super) fn insert(&mut self, item: Item<'_>, tally: u64, mut vacancy: Vacancy) -> bool {
        let offset = self.entries_end + ENTRY_HEADER_BYTES;
        let end = offset + item.line.len();
        if end > self.slots_start || self.len >= self.slot_count() / 4 * 3 {
            if !self.resize_for(end) {
                return false;
            }
            vacancy = self.vacancy(item);
        }
        self.write(self.entries_end, &tally.to_ne_bytes());
        self.write(self.entries_end + TALLY_BYTES, &(item.line.len() as u32).to_ne_bytes());
        self.write(offset, item.line);
        self.fill(vacancy, item.pointing_to(offset));
        (self.entries_end, self.len) = (end, self.len + 1);
        true
    }

    /// Empties the table, and gives what it held as records.
    pub(super) fn drain(&mut self) -> &[u8] {
        let (mut read, mut written) = (0, 0);
        while read < self.entries_end {
            let offset = read + ENTRY_HEADER_BYTES;
            let length = self.line(offset).len();
            // It is no longer than the entry's, for any tally that can be counted to.
            let header = Header::new(self.tally(offset), length);
            for &byte in header.as_bytes() {
                self.memory[written] = byte;
                written += 1;
            }
            self.memory.copy_within(offset..offset + length, written);
            (read, written) = (offset + length, written + length);
        }
        (self.entries_end, self.len) = (0, 0);
        self.set_slots(self.slot_count());
        &self.memory[..written]
    }

    /// Changes the number of slots to suit one more entry, which ends at `end`, if that helps.
    #[cold]
    fn resize_for(&mut self, end: usize) -> bool {
        let Some(room) = self.memory.len().checked_sub(end) else { return false };
        // With this many, slots and entries of the size so far run out together.
        let entry_bytes = end / (self.len + 1);
        let balanced = self.memory.len() / (SLOT_BYTES + entry_bytes * 3 / 4);
        let count = balanced.min(self.slot_count() * 4).max(FEWEST_SLOTS);
        let helps = count * SLOT_BYTES <= room && self.len + self.len / 8 < count / 4 * 3;
        if helps {
            self.set_slots(count);
        }
        helps
    }

    fn set_slots(&mut self, count: usize) {
        self.slots_start = self.memory.len() - count * SLOT_BYTES;
        self.memory[self.slots_start..].fill(0);
        let mut start = 0;
        while start < self.entries_end {
            let offset = start + ENTRY_HEADER_BYTES;
            let item = self.seed.item(self.line(offset));
            start = offset + item.line.len();
            self.fill(self.vacancy(item), item.pointing_to(offset));
        }
    }

    /// Probes from the item's slot until `is_its_line` accepts an offset, or a slot is empty.
    #[inline(always)]
    fn find(&self, item: Item<'_>, is_its_line: impl Fn(usize) -> bool) -> Result<usize, Vacancy> {
        let count = self.slot_count();
        let mut index = item.slot(count);
        loop {
            let slot = self.slot(index);
            if slot == 0 {
                return Err(Vacancy(index));
            }
            if let Some(offset) = item.candidate_in(slot).filter(|&offset| is_its_line(offset)) {
                return Ok(offset);
            }
            index = if index + 1 == count { 0 } else { index + 1 };
        }
    }

    fn vacancy(&self, item: Item<'_>) -> Vacancy {
        self.find(item, |_| false).expect_err("only an empty slot ends this search")
    }

    #[inline(always)]
    fn fill(&mut self, Vacancy(index): Vacancy, slot: u64) {
        self.write(self.slots_start + index * SLOT_BYTES, &slot.to_ne_bytes());
    }

    #[inline(always)]
    fn slot_count(&self) -> usize {
        (self.memory.len() - self.slots_start) / SLOT_BYTES
    }

    #[inline(always)]
    fn slot(&self, index: usize) -> u64 {
        self.read(self.slots_start + index * SLOT_BYTES)
    }

    #[inline(always)]
    fn tally(&self, line_offset: usize) -> u64 {
        self.read(line_offset - ENTRY_HEADER_BYTES)
    }

    #[inline(always)]
    fn line(&self, offset: usize) -> &[u8] {
        &self.memory[offset..][..self.read::<u32>(offset - size_of::<u32>()) as usize]
    }

    #[inline(always)]
    fn read<T: bytemuck::Pod>(&self, offset: usize) -> T {
        bytemuck::pod_read_unaligned(&self.memory[offset..][..size_of::<T>()])
    }

    #[inline(always)]
    fn write(&mut self, offset: usize, bytes: &[u8]) {
        self.memory[offset..][..bytes.len()].copy_from_slice(bytes);
    }
}
