//! Leads from a profile's row to the rows of its events, and back.
//!
//! Events are sorted by profile. So the `n`th profile that has any owns the events after the
//! `n - 1`th last event, up to the `n`th.

use std::ops::Range;

use crate::index::sets::{Set, TILE_WORDS, tiles};
use crate::sys::bits::ones;

#[derive(Clone)]
pub(in crate::index) struct Owners {
    /// The profiles that have events.
    active: RankedBits,
    /// Each profile's last event.
    last: RankedBits,
}

impl Owners {
    /// Each set comes with the number of rows that it lies within. They have equally many members.
    pub(super) fn of_sets(active: (&Set<'_>, u32), last: (&Set<'_>, u32)) -> Self {
        let [active, last] = [active, last].map(|(set, rows)| RankedBits::new(set.to_words(rows)));
        Self { active, last }
    }

    /// Takes how many events each profile's row has. They add up to at most `u32::MAX`.
    pub(in crate::index) fn of_counts(counts: &[u32]) -> Self {
        let mut active = blank_words(counts.len() as u32);
        let (mut last, mut end) = (blank_words(counts.iter().sum()), 0);
        for (profile, &count) in (0..).zip(counts) {
            if count > 0 {
                end += count;
                insert(&mut active, profile);
                insert(&mut last, end - 1);
            }
        }
        Self { active: RankedBits::new(active), last: RankedBits::new(last) }
    }

    /// A bit for each profile's row, in whole tiles: whether it has events.
    pub(in crate::index) fn active_words(&self) -> &[u64] {
        &self.active.words
    }

    /// A bit for each event, in whole tiles: whether it is its profile's last.
    pub(in crate::index) fn last_words(&self) -> &[u64] {
        &self.last.words
    }

    /// The events of the profiles in these rows, found in logarithmic time.
    pub(in crate::index) fn events_of(&self, profiles: Range<u32>) -> Range<u32> {
        let start_of = |profile| match self.active.rank(profile) {
            0 => 0,
            earlier => self.last.select(earlier - 1) + 1,
        };
        start_of(profiles.start)..start_of(profiles.end)
    }

    /// How many profiles before this row have events.
    pub(in crate::index) fn active_before(&self, profile: u32) -> u32 {
        self.active.rank(profile)
    }

    /// How many profiles with events come before the one that has this event.
    #[inline(always)]
    pub(in crate::index) fn owner_rank(&self, event: u32) -> u32 {
        self.last.rank(event)
    }

    /// The row of the profile that has this event, found in logarithmic time.
    pub(in crate::index) fn profile_of(&self, event: u32) -> u32 {
        self.active.select(self.last.rank(event))
    }

    /// Each profile in these rows that has events, with their rows.
    pub(in crate::index) fn histories(
        &self,
        profiles: Range<u32>,
    ) -> impl Iterator<Item = (u32, Range<u32>)> {
        let events = self.events_of(profiles.clone());
        let mut start = events.start;
        let lasts = self.last.members(events);
        self.active.members(profiles).zip(lasts).map(move |(profile, last)| {
            (profile, std::mem::replace(&mut start, last + 1)..last + 1)
        })
    }
}

fn blank_words(rows: u32) -> Vec<u64> {
    vec![0; tiles(rows).len() * TILE_WORDS]
}

fn insert(words: &mut [u64], row: u32) {
    words[row as usize / 64] |= 1 << (row % 64);
}

/// A plain set that knows how many members come before each word.
#[derive(Clone)]
struct RankedBits {
    words: Vec<u64>,
    /// One for each word, and then the number of all members.
    before: Vec<u32>,
}

impl RankedBits {
    fn new(words: Vec<u64>) -> Self {
        let (mut before, mut count) = (Vec::with_capacity(words.len() + 1), 0);
        for word in &words {
            before.push(count);
            count += word.count_ones();
        }
        before.push(count);
        Self { words, before }
    }

    /// The number of members below `row`.
    #[inline(always)]
    fn rank(&self, row: u32) -> u32 {
        let index = row as usize / 64;
        match self.words.get(index) {
            Some(word) => self.before[index] + (word & ((1 << (row % 64)) - 1)).count_ones(),
            None => self.before[self.words.len()],
        }
    }

    /// The member that has `rank` others below it. There must be one.
    fn select(&self, rank: u32) -> u32 {
        let index = self.before.partition_point(|&before| before <= rank) - 1;
        let mut word = self.words[index];
        for _ in self.before[index]..rank {
            word &= word - 1;
        }
        index as u32 * 64 + word.trailing_zeros()
    }

    fn members(&self, rows: Range<u32>) -> impl Iterator<Item = u32> {
        let [first, end] = [rows.start / 64, rows.end.div_ceil(64)]
            .map(|index| self.words.len().min(index as usize));
        let members = ones(&self.words[first..end]).map(move |bit| first as u32 * 64 + bit);
        members.filter(move |row| rows.contains(row))
    }
}
