//! Chooses the number of parts, and how many of them are worked on at once.

use std::num::NonZeroUsize;

use super::grouping::{BUCKETS, Share};
use super::options::Budget;
use crate::sys::pages::release_free_memory;
use crate::sys::threads;
use crate::{Dataset, Threads};

/// The bytes that things take while their part is built, at the most.
pub(super) mod cost {
    use super::Budget;
    use crate::index::write::stage::{IdList, Profiles};
    use crate::ingest::Options;

    /// A cell whose text is in its column's dictionary.
    pub(in crate::ingest) const CODE: u64 = 6;
    /// A cell with a typed value.
    pub(in crate::ingest) const KEY: u64 = 40;
    /// A cell with a text of its own, and each byte of that.
    const TEXT: u64 = 48;
    const TEXT_BYTE: u64 = 4;
    /// Added for a value that gets a set of its own.
    const SET: u64 = 96;
    /// Added to a cell that is not the only one of its row, or whose neighbours have none.
    pub(in crate::ingest) const SCATTERED: u64 = 24;
    pub(in crate::ingest) const COLUMN: u64 = 2 << 10;

    /// A distinct text of a column that has a set for each value. It is held as it was read, as a
    /// key, and then as both in the column's writer and in its record.
    pub(in crate::ingest) fn of_term(len: usize) -> u64 {
        const TERM_BYTE: u64 = 7;
        TEXT + SET + len as u64 * TERM_BYTE
    }

    /// A text that is the only one of its row. Such texts repeat or are stored by row, unless they
    /// are so long that a part has only a few.
    pub(in crate::ingest) fn of_text(len: usize, budget: Budget) -> u64 {
        const FEW: u64 = 4096;
        let by_row = TEXT + len as u64 * TEXT_BYTE;
        if FEW * by_row > budget.usable() / 3 { of_term(len) } else { by_row }
    }

    /// An array that may be unpacked, of whose items so many may be `new`.
    pub(in crate::ingest) fn of_array(len: usize, new: usize) -> u64 {
        const ARRAY_BYTE: u64 = 16;
        TEXT + len as u64 * ARRAY_BYTE + new as u64 * SET
    }

    /// A finished part while the manifest is written, whose entry may list each column as empty.
    pub(in crate::ingest) fn of_entry(columns: usize) -> u64 {
        const ENTRY: u64 = 1 << 10;
        const EMPTY_COLUMN: u64 = 64;
        ENTRY + columns as u64 * EMPTY_COLUMN
    }

    /// A row of the run that has these ids, without its cells.
    pub(in crate::ingest) fn of_row(profiles: &Profiles, options: &Options, cluster: bool) -> u64 {
        const ROW: u64 = 32;
        const PROFILE: u64 = 48;
        const CLUSTERED: u64 = 48;
        const EVENT: u64 = 32;
        const EVENT_ID: u64 = 96;
        let texts = match &profiles.ids {
            IdList::Texts(ids) => ids.texts().bytes() as u64 * TEXT_BYTE,
            _ => 0,
        };
        let profile = PROFILE + if cluster { CLUSTERED } else { 0 };
        let ids = u64::from(profiles.ids.len()) * profile + texts;
        let event = options.events.as_ref().map_or(0, |_| EVENT);
        let event_id = options.event_id.as_ref().map_or(0, |_| EVENT_ID);
        ROW + ids.div_ceil(profiles.records().into()) + event + event_id
    }
}

/// A number for each bucket of hashes.
pub(super) struct Weights(Vec<u64>);

impl Default for Weights {
    fn default() -> Self {
        Self(vec![0; BUCKETS])
    }
}

impl Weights {
    #[inline]
    pub(super) fn add_to(&mut self, bucket: u16, weight: u64) {
        self.0[usize::from(bucket)] += weight;
    }

    pub(super) fn add(&mut self, other: &Self, factor: u64) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own += other * factor);
    }

    pub(super) fn spread(&mut self, weight: u64) {
        self.0.iter_mut().for_each(|own| *own += weight / BUCKETS as u64);
    }

    pub(super) fn heaviest_bucket(&self) -> usize {
        (0..BUCKETS).max_by_key(|&bucket| self.0[bucket]).unwrap_or(0)
    }

    fn median(&self) -> u64 {
        *self.0.clone().select_nth_unstable(BUCKETS / 2).1
    }

    /// The weight of the heaviest of so many `parts`. What a bucket has above the median may be one
    /// profile's, so it counts in full for each part that has some of that bucket.
    fn heaviest(&self, parts: usize) -> u64 {
        let median = self.median();
        let of_part = |part| {
            let mut weight = 0;
            for bucket in (Share { part, parts }).touched(BUCKETS) {
                // In units of which a bucket has `parts`.
                let start = (bucket * parts).max(part * BUCKETS);
                let end = ((bucket + 1) * parts).min((part + 1) * BUCKETS);
                let even = self.0[bucket].min(median);
                weight += even * (end - start) as u64 / parts as u64 + (self.0[bucket] - even);
            }
            weight
        };
        (0..parts).map(of_part).max().unwrap_or(0)
    }
}

/// What the input asks for. Weights are in bytes.
pub(super) struct Demand<'a> {
    /// At least as many as there are.
    pub(super) profiles: u64,
    pub(super) weights: &'a Weights,
    /// What a part needs, however few rows it has.
    pub(super) each_part: u64,
    /// What a finished part needs at the end.
    pub(super) each_entry: u64,
    /// What stays in memory while the parts are built.
    pub(super) held: u64,
}

impl Demand<'_> {
    fn of_part(&self, parts: usize) -> u64 {
        self.each_part + self.weights.heaviest(parts)
    }

    fn of_entries(&self, parts: usize) -> u64 {
        self.each_entry * self.profiles.min(parts as u64)
    }

    /// How many of so many `parts` can be built at once in `room`.
    fn fitting(&self, parts: usize, room: u64) -> u64 {
        let entries = self.of_entries(parts);
        // Until the end, there is only one copy of each entry.
        if entries > room { 0 } else { (room - entries / 4) / self.of_part(parts).max(1) }
    }

    /// The parts that would each fit in `room` if they were even.
    fn even_parts(&self, room: u64) -> usize {
        let total: u64 = self.weights.0.iter().sum();
        let by_memory = total.div_ceil(room.saturating_sub(self.each_part).max(1));
        let parts = by_memory.max(self.profiles.div_ceil(Dataset::PROFILES_PER_PART));
        parts.clamp(1, Dataset::MAX_PARTS as u64) as usize
    }

    /// About the fewest parts of which `at_once` fit in `room`, if that is at most `factor` times
    /// the even.
    fn fewest_parts(&self, room: u64, at_once: u64, factor: usize) -> Option<usize> {
        let even = self.even_parts(room / at_once);
        let most = (even * factor).min(Dataset::MAX_PARTS);
        let more = |&parts: &usize| (parts < most).then(|| most.min(parts + parts / 32 + 1));
        std::iter::successors(Some(even), more).find(|&parts| self.fitting(parts, room) >= at_once)
    }

    /// The choice does not depend on the threads, so that the dataset does not.
    fn best_parts(&self, room: u64) -> Option<usize> {
        let alone = self.fewest_parts(room, 1, 1).filter(|&parts| parts == 1);
        let in_pairs = || self.fewest_parts(room, 2, 2);
        alone.or_else(in_pairs).or_else(|| self.fewest_parts(room, 1, Dataset::MAX_PARTS))
    }
}

/// Why there is no plan. What is `needed` is a budget.
pub(super) enum Misfit {
    TooFewParts {
        parts: usize,
    },
    TooManyParts {
        parts: usize,
        needed: u64,
    },
    /// It is in the heaviest bucket.
    Profile {
        needed: u64,
    },
    Input,
}

pub(super) struct Plan {
    pub(super) parts: usize,
    /// The memory that is free for them.
    pub(super) room: u64,
    /// How many fit in that.
    fitting: usize,
    budget: Budget,
}

impl Plan {
    pub(super) fn new(
        demand: &Demand,
        given: Option<NonZeroUsize>,
        budget: Budget,
    ) -> Result<Self, Misfit> {
        // What is held grows with each run, while a decoder may still have its pages.
        if budget.is_strict && demand.held + budget.pages > budget.most_held() {
            return Err(Misfit::Input);
        }
        let room = budget.usable().saturating_sub(demand.held);
        let chosen = || demand.best_parts(room).unwrap_or_else(|| demand.even_parts(room));
        let parts = given.map_or_else(chosen, NonZeroUsize::get);
        let fitting = usize::try_from(demand.fitting(parts, room)).unwrap_or(usize::MAX);
        if fitting > 0 || !budget.is_strict {
            return Ok(Self { parts, room, fitting, budget });
        }
        let most = demand.weights.0[demand.weights.heaviest_bucket()];
        let needed = |bytes| budget.enough_for(demand.held + bytes);
        Err(if given.is_some() && demand.of_entries(parts) > room {
            // Later rows may fill the parts that are still empty.
            let entries = demand.each_entry * parts as u64;
            Misfit::TooManyParts { parts, needed: needed(entries + demand.of_part(parts)) }
        } else if demand.best_parts(room).is_some() {
            Misfit::TooFewParts { parts }
        } else if most - demand.weights.median() > (room / 2).max(demand.each_part) {
            Misfit::Profile { needed: needed(demand.each_part + most) }
        } else {
            Misfit::Input
        })
    }

    /// `work` of each part, in order. If enough parts fit to keep most threads busy, each has one
    /// thread. Otherwise they take turns, and each has all.
    pub(super) fn map<R: Send>(&self, work: impl Fn(Share) -> R + Sync) -> Vec<R> {
        let at_once = self.fitting.min(self.parts);
        let at_once = if 2 * at_once > threads::count() { at_once } else { 1 };
        threads::map(at_once, 0..self.parts, |part| {
            let work = || work(Share { part, parts: self.parts });
            let outcome = if at_once > 1 { Threads::one().run(work) } else { work() };
            if self.budget.is_tight() {
                release_free_memory();
            }
            outcome
        })
    }
}
