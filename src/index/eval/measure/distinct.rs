//! Counts the different values among one profile's events.

use std::mem::take;
use std::ops::Range;

use foldhash::HashSet;

use super::{Tally, WideKey};
use crate::index::eval::{EventBatch, Tile};
use crate::index::sets::{Set, first_row, tile_of};
use crate::sys::simd::Cpu;

/// The values of a column of text or lists.
pub(in crate::index) enum Items<'a> {
    /// The events that have each value.
    Sets(Vec<Set<'a>>),
    /// For each event, a number that stands for its one value.
    Codes(Vec<u32>),
}

impl Items<'_> {
    pub(super) fn footprint(&self) -> usize {
        match self {
            Self::Sets(sets) => size_of_val(&sets[..]),
            Self::Codes(codes) => size_of_val(&codes[..]),
        }
    }
}

/// Of the scan's column, or of each event's code.
pub(super) struct DistinctKeys<'c> {
    codes: Option<&'c [u32]>,
    seen: HashSet<i64>,
}

impl<'c> DistinctKeys<'c> {
    pub(super) fn new(codes: Option<&'c [u32]>) -> Self {
        Self { codes, seen: HashSet::default() }
    }
}

impl Tally for DistinctKeys<'_> {
    fn add(&mut self, batch: &EventBatch, run: Range<usize>) {
        for position in run {
            self.seen.insert(match self.codes {
                Some(codes) => codes[batch.events[position] as usize].into(),
                None => batch.keys[0][position],
            });
        }
    }

    fn take(&mut self) -> Option<WideKey> {
        /// Clearing takes a pass over the table, which one busy profile must not leave large.
        const KEPT_ROOM: usize = 256;
        let count = self.seen.len();
        self.seen.clear();
        self.seen.shrink_to(KEPT_ROOM);
        Some(count as WideKey)
    }
}

/// Goes value by value, and marks the event with which a profile first has each.
pub(super) struct DistinctSets<'s> {
    sets: &'s [Set<'s>],
    /// For each value, the last profile that had it.
    holders: Vec<Option<u32>>,
    /// For each event of the batch, how many values it is the first to have.
    firsts: Vec<u32>,
    count: u64,
}

impl<'s> DistinctSets<'s> {
    pub(super) fn new(sets: &'s [Set<'s>]) -> Self {
        Self { sets, holders: vec![None; sets.len()], firsts: Vec::new(), count: 0 }
    }
}

impl Tally for DistinctSets<'_> {
    fn prepare(&mut self, batch: &EventBatch) {
        self.firsts.clear();
        self.firsts.resize(batch.events.len(), 0);
        for (set, holder) in self.sets.iter().zip(&mut self.holders) {
            for_each_position_in(set, &batch.events, |position| {
                let profile = Some(batch.profiles[position]);
                self.firsts[position] += u32::from(*holder != profile);
                *holder = profile;
            });
        }
    }

    fn add(&mut self, _: &EventBatch, run: Range<usize>) {
        self.count += self.firsts[run].iter().copied().map(u64::from).sum::<u64>();
    }

    fn take(&mut self) -> Option<WideKey> {
        Some(take(&mut self.count).into())
    }
}

/// Calls `visit` with the position of each of `events` that `set` has. They ascend within a tile.
fn for_each_position_in(set: &Set<'_>, events: &[u32], mut visit: impl FnMut(usize)) {
    /// Up to here, probing a set is cheaper than reading its tile.
    const FEW_EVENTS: usize = 16;
    let (positions, tile) = (0..events.len(), tile_of(events[0]));
    if events.len() <= FEW_EVENTS {
        return positions.filter(|&position| set.contains(events[position])).for_each(visit);
    }
    match set.tile(tile) {
        Tile::Empty => {}
        Tile::Sparse(offsets) if offsets.len() * FEW_EVENTS < events.len() => {
            for &offset in offsets.iter() {
                if let Ok(position) = events.binary_search(&(first_row(tile) + u32::from(offset))) {
                    visit(position);
                }
            }
        }
        members => {
            let words = members.into_dense(Cpu::best());
            let has = |event: u32| words[usize::from(event as u16 / 64)] >> (event % 64) & 1 == 1;
            positions.filter(|&position| has(events[position])).for_each(visit);
        }
    }
}
