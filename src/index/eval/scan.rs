//! Walks the events of some profiles that match conditions, a tile of events at a time.
//!
//! Only matches are looked at one by one. Each finds its profile by its rank among the last events.

use std::ops::Range;

use super::block::Block;
use super::tile::Tile;
use super::{Node, SliceSets, TileDecoder, Words, kernels};
use crate::index::layout::Owners;
use crate::index::sets::{Scale, Set, TILE_ROWS, TILE_WORDS, first_row, tile_of};
use crate::index::{Cancellation, Cancelled};
use crate::sys::bits::{append_ones, ones};
use crate::sys::simd::Cpu;

/// Up to here, testing events one by one is cheaper than evaluating their tile.
const FEW_EVENTS: usize = 64;

/// Finding one profile's events takes about as long as passing over the matches of this many.
const PROFILES_A_SEARCH: usize = 64;

/// The events that match any of some conditions, with the keys of some columns.
pub(in crate::index) struct EventScan<'a> {
    owners: &'a Owners,
    conditions: Vec<Node<'a>>,
    columns: Vec<(SliceSets<'a>, Scale)>,
}

/// Matching events of one tile, by profile and then time. A profile's may go on in the next batch.
#[derive(Default)]
pub(in crate::index) struct EventBatch {
    /// Each event's row in the log.
    pub(in crate::index) events: Vec<u32>,
    /// The row of each event's profile.
    pub(in crate::index) profiles: Vec<u32>,
    /// For each event, a bit for each condition that it matches.
    pub(in crate::index) matched: Vec<u32>,
    /// For each column, each event's key. That of a missing value means nothing.
    pub(in crate::index) keys: Vec<Vec<i64>>,
}

impl EventBatch {
    /// Each profile, with the positions of its events in this batch.
    #[inline]
    pub(in crate::index) fn runs(&self) -> impl Iterator<Item = (u32, Range<usize>)> {
        let mut end = 0;
        self.profiles.chunk_by(|a, b| a == b).map(move |run| {
            end += run.len();
            (run[0], end - run.len()..end)
        })
    }
}

impl<'a> EventScan<'a> {
    pub(in crate::index) const MAX_CONDITIONS: usize = u32::BITS as usize;

    /// The conditions are planned over the log's table.
    pub(in crate::index) fn new(owners: &'a Owners, conditions: Vec<Node<'a>>) -> Self {
        assert!(conditions.len() <= Self::MAX_CONDITIONS, "each condition has a bit");
        Self { owners, conditions, columns: Vec::new() }
    }

    /// Also decodes a column of numbers, dates or times.
    pub(in crate::index) fn column(mut self, slices: SliceSets<'a>, scale: Scale) -> Self {
        self.columns.push((slices, scale));
        self
    }

    /// About the bytes that a scan of all profiles reads.
    pub(in crate::index) fn bytes(&self) -> usize {
        let slices = self.columns.iter().flat_map(|(slices, _)| slices.bits());
        size_of_val(self.owners.last_words())
            + self.conditions.iter().map(Node::bytes_read).sum::<usize>()
            + slices.map(Set::bytes).sum::<usize>()
    }

    /// About the bytes of memory that it takes.
    pub(super) fn footprint(&self) -> usize {
        self.conditions.iter().map(Node::footprint).sum()
    }

    /// Visits the matching events of the `candidates` in one tile of profiles. No batch is empty.
    /// `batch` is only room, which is worth keeping from tile to tile.
    pub(in crate::index) fn tile(
        &self,
        tile: u32,
        candidates: &Words,
        batch: &mut EventBatch,
        cancellation: &Cancellation,
        mut visit: impl FnMut(&EventBatch),
    ) -> Result<(), Cancelled> {
        let Some(active) = self.owners.active_words().as_chunks().0.get(tile as usize) else {
            return Ok(());
        };
        let (cpu, first) = (Cpu::best(), first_row(tile));
        let mut wanted = Block::dirty();
        let both = [active, candidates].map(|words| kernels::Operand::new(words, false));
        if !kernels::and_into(cpu, &both, false, &mut wanted) {
            return Ok(());
        }
        let wanted_count = kernels::and_count(cpu, &both) as usize;
        let mut by_rank: Vec<u32> = Vec::with_capacity(TILE_ROWS);
        append_ones(cpu, active, first, &mut by_rank);

        let is_sparse = wanted_count * PROFILES_A_SEARCH <= by_rank.len();
        let events_of = |low: u32, high: u32| self.owners.events_of(low..high + 1);
        let spans = if is_sparse {
            ones(&wanted[..]).map(|offset| events_of(first + offset, first + offset)).collect()
        } else {
            vec![events_of(by_rank[0], by_rank[by_rank.len() - 1])]
        };
        let first_rank = self.owners.active_before(first);
        let owner = |event| by_rank[(self.owners.owner_rank(event) - first_rank) as usize];
        let sieve = (!is_sparse && wanted_count < by_rank.len()).then_some(&*wanted);
        for_each_part(&spans, |parts| {
            cancellation.check()?;
            let mut profiles = owner(parts[0].start)..=owner(parts[parts.len() - 1].end - 1);
            if sieve.is_none_or(|wanted| profiles.any(|row| has(wanted, row))) {
                self.read(parts, owner, sieve, batch, &mut visit);
            }
            Ok(())
        })
    }

    /// As [`tile`](Self::tile), for one profile. It looks at no tile without events of that one.
    pub(in crate::index) fn profile(&self, row: u32, mut visit: impl FnMut(&EventBatch)) {
        let (events, mut batch) =
            (self.owners.events_of(row..row.saturating_add(1)), EventBatch::default());
        Cancellation::never(|_| {
            for_each_part(&[events], |parts| {
                self.read(parts, |_| row, None, &mut batch, &mut visit);
                Ok(())
            })
        });
    }

    /// Visits the matches among `parts` of one tile of events, but for profiles that `sieve` lacks.
    fn read(
        &self,
        parts: &[Range<u32>],
        owner: impl Fn(u32) -> u32,
        sieve: Option<&Words>,
        batch: &mut EventBatch,
        visit: &mut impl FnMut(&EventBatch),
    ) {
        batch.events.clear();
        batch.profiles.clear();
        batch.matched.clear();
        batch.keys.resize_with(self.columns.len(), Vec::new);
        batch.keys.iter_mut().for_each(Vec::clear);
        if parts.iter().map(Range::len).sum::<usize>() <= FEW_EVENTS {
            for event in parts.iter().cloned().flatten() {
                let profile = owner(event);
                if sieve.is_none_or(|wanted| has(wanted, profile)) {
                    self.read_one(event, profile, batch);
                }
            }
        } else {
            self.read_many(parts, owner, sieve, batch);
        }
        if !batch.events.is_empty() {
            visit(batch);
        }
    }

    fn read_one(&self, event: u32, profile: u32, batch: &mut EventBatch) {
        let conditions = self.conditions.iter();
        let matched = conditions.rfold(0, |bits, it| bits << 1 | u32::from(it.contains(event)));
        if matched != 0 {
            batch.events.push(event);
            batch.profiles.push(profile);
            batch.matched.push(matched);
            for (keys, (slices, scale)) in batch.keys.iter_mut().zip(&self.columns) {
                keys.push(scale.key(slices.get(event)));
            }
        }
    }

    fn read_many(
        &self,
        parts: &[Range<u32>],
        owner: impl Fn(u32) -> u32,
        sieve: Option<&Words>,
        batch: &mut EventBatch,
    ) {
        let (cpu, tile) = (Cpu::best(), tile_of(parts[0].start));
        let (mut matches, mut each) = (Block::filled(0), Vec::new());
        for (bit, condition) in self.conditions.iter().enumerate() {
            match condition.tile(tile, cpu) {
                Tile::Empty => {}
                own => {
                    let own = own.into_dense(cpu);
                    kernels::update(cpu, &mut matches, &own, |any, own| any | own);
                    each.push((bit, own));
                }
            }
        }
        if each.is_empty() {
            return;
        }
        if parts[0].len() < TILE_ROWS {
            kernels::update(cpu, &mut matches, &block_of(parts), |word, within| word & within);
        }

        let EventBatch { events, profiles, matched, keys } = batch;
        append_ones(cpu, &matches[..], first_row(tile), events);
        cpu.run(
            #[inline(always)]
            || {
                profiles.resize(events.len(), 0);
                for (profile, &event) in profiles.iter_mut().zip(events.iter()) {
                    *profile = owner(event);
                }
            },
        );
        if let Some(wanted) = sieve {
            sift(wanted, events, profiles, &mut matches);
        }
        if let [(bit, _)] = each[..] {
            matched.resize(events.len(), 1 << bit);
        } else {
            matched.resize(events.len(), 0);
            for (bit, own) in &each {
                let own: &Words = own;
                cpu.run(
                    #[inline(always)]
                    || {
                        for (matched, &event) in matched.iter_mut().zip(events.iter()) {
                            *matched |= u32::from(has(own, event)) << *bit;
                        }
                    },
                );
            }
        }
        if events.is_empty() || self.columns.is_empty() {
            return;
        }
        let mut decoder = TileDecoder::new(&matches, cpu);
        for (keys, (slices, scale)) in keys.iter_mut().zip(&self.columns) {
            slices.tile(tile, cpu).decode(&mut decoder);
            cpu.run(
                #[inline(always)]
                || keys.extend(decoder.numbers().iter().map(|&stored| scale.key(stored))),
            );
        }
    }
}

/// Whether the words of a row's tile have it.
#[inline(always)]
fn has(words: &Words, row: u32) -> bool {
    words[row as usize / 64 % TILE_WORDS] >> (row % 64) & 1 == 1
}

/// Drops the events of the profiles that `wanted` lacks, without a branch for each.
fn sift(wanted: &Words, events: &mut Vec<u32>, profiles: &mut Vec<u32>, matches: &mut Words) {
    let mut kept = 0;
    for position in 0..events.len() {
        let (event, profile) = (events[position], profiles[position]);
        let is_kept = has(wanted, profile);
        matches[event as usize / 64 % TILE_WORDS] ^= u64::from(!is_kept) << (event % 64);
        (events[kept], profiles[kept]) = (event, profile);
        kept += usize::from(is_kept);
    }
    events.truncate(kept);
    profiles.truncate(kept);
}

/// Calls `visit` with what ascending `spans` have of each tile. No part is empty.
fn for_each_part(
    spans: &[Range<u32>],
    mut visit: impl FnMut(&[Range<u32>]) -> Result<(), Cancelled>,
) -> Result<(), Cancelled> {
    let mut parts: Vec<Range<u32>> = Vec::new();
    for span in spans {
        let mut start = span.start;
        while start < span.end {
            if parts.first().is_some_and(|part| tile_of(part.start) != tile_of(start)) {
                visit(&parts)?;
                parts.clear();
            }
            let end = (span.end - 1).min(start | u32::from(u16::MAX)) + 1;
            parts.push(start..end);
            start = end;
        }
    }
    if parts.is_empty() { Ok(()) } else { visit(&parts) }
}

/// The rows of `parts`, which lie in one tile.
fn block_of(parts: &[Range<u32>]) -> Block {
    let mut block = Block::filled(0);
    for part in parts {
        let [first, last] = [part.start, part.end - 1].map(|row| usize::from(row as u16));
        for word in first / 64..=last / 64 {
            let (low, high) = (first.max(64 * word) % 64, last.min(64 * word + 63) % 64);
            block[word] |= (u64::MAX << low) & (u64::MAX >> (63 - high));
        }
    }
    block
}
