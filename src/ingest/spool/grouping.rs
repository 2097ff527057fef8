//! Orders the rows or the cells of a run by the first bits of a hash, so that any part finds its
//! own in one stretch.

use std::ops::Range;

use super::packed::Packed;
use super::store::Store;
use crate::Id;
use crate::index::write::stage::Ints;
use crate::io::spill::SpillError;

const BUCKET_BITS: u32 = 10;

/// The ranges that hashes are divided into.
pub(super) const BUCKETS: usize = 1 << BUCKET_BITS;

#[inline]
pub(super) fn bucket_of(hash: u64) -> u16 {
    (hash >> (u64::BITS - BUCKET_BITS)) as u16
}

/// The hashes of one of so many parts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Share {
    pub(super) part: usize,
    pub(super) parts: usize,
}

impl Share {
    pub(super) const ALL: Self = Self { part: 0, parts: 1 };

    #[inline]
    pub(super) fn holds(self, hash: u64) -> bool {
        Id::part_of_hash(hash, self.parts) == self.part
    }

    /// Those of so many equal ranges of hashes that it has some of.
    pub(super) fn touched(self, ranges: usize) -> Range<usize> {
        self.part * ranges / self.parts..((self.part + 1) * ranges).div_ceil(self.parts)
    }

    /// Those that it has all of. If there are none, the range may be reversed.
    fn covered(self, ranges: usize) -> Range<usize> {
        (self.part * ranges).div_ceil(self.parts)..(self.part + 1) * ranges / self.parts
    }
}

/// The order that some items of a run are stored in: by group of buckets, and then as in the input.
pub(super) struct Grouping {
    groups: usize,
    /// Where each group starts, and where the last ends.
    starts: Packed,
    /// Each item's record in the run.
    records: Packed,
}

/// An item's record in its run, and its offset in a stretch. They sort as the input does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pick(u64);

impl Pick {
    #[inline]
    pub(super) fn record(self) -> u32 {
        (self.0 >> u32::BITS) as u32
    }

    #[inline]
    pub(super) fn offset(self) -> u32 {
        self.0 as u32
    }
}

/// The items among which a share has all of its own.
pub(super) struct Stretch {
    pub(super) items: Range<usize>,
    /// As they are stored.
    pub(super) picks: Vec<Pick>,
    /// The offsets of those that are surely its own.
    pub(super) sure: Range<u32>,
}

impl Grouping {
    /// Groups items that belong to these `records`, given each record's bucket. It also returns each
    /// item's place in the order that they are to be stored in.
    pub(super) fn write(
        store: &Store,
        records: &Ints,
        buckets: &[u16],
    ) -> Result<(Self, Vec<u32>), SpillError> {
        /// Smaller groups would be mostly table.
        const ITEMS_EACH: usize = 64;
        let bits = (records.len() / ITEMS_EACH).checked_ilog2().unwrap_or(0).min(BUCKET_BITS);
        let group_of = |record: u32| usize::from(buckets[record as usize] >> (BUCKET_BITS - bits));
        let mut starts = vec![0_u32; (1 << bits) + 1];
        for record in records.iter() {
            starts[group_of(record) + 1] += 1;
        }
        for group in 1..starts.len() {
            starts[group] += starts[group - 1];
        }
        let (mut places, mut next) = (Vec::with_capacity(records.len()), starts.clone());
        for record in records.iter() {
            let next = &mut next[group_of(record)];
            places.push(*next);
            *next += 1;
        }
        let grouped = records.scattered(&places);
        let grouping = Self {
            groups: 1 << bits,
            starts: Packed::write(
                store,
                0..=places.len() as u64,
                starts.into_iter().map(u64::from),
            )?,
            records: Packed::write(store, 0..=buckets.len() as u64, grouped.iter().map(u64::from))?,
        };
        Ok((grouping, places))
    }

    pub(super) fn read(&self, store: &Store, share: Share) -> Result<Stretch, SpillError> {
        let (touched, covered) = (share.touched(self.groups), share.covered(self.groups));
        let starts = self.starts.read(store, touched.start..touched.end + 1)?;
        let start_of = |group: usize| starts.get((group - touched.start) as u32) as usize;
        let items = start_of(touched.start)..start_of(touched.end);
        let offset_of = |group| (start_of(group) - items.start) as u32;
        let sure = offset_of(covered.start)..offset_of(covered.end);
        let records = self.records.read(store, items.clone())?;
        let pick = |offset| Pick(records.get(offset) << u32::BITS | u64::from(offset));
        Ok(Stretch { picks: (0..items.len() as u32).map(pick).collect(), items, sure })
    }
}

impl Stretch {
    /// Keeps the items that are sure or `is_own`, and puts them in the order of the input.
    pub(super) fn narrow(&mut self, is_own: impl Fn(u32) -> bool) {
        self.picks.retain(|pick| self.sure.contains(&pick.offset()) || is_own(pick.offset()));
        // Each group is in order already, and this sort only merges them.
        self.picks.sort();
    }
}
