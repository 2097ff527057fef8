//! Finds the events that share an id with one in another part, which no part can see.
//!
//! Such events belong to different profiles, so they differ. Their ids are set aside once more, as
//! hashes of 128 bits that are grouped by themselves, and compared a range of hashes at a time.

use std::hash::{BuildHasher, RandomState};
use std::mem::take;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::grouping::{Grouping, Share, bucket_of};
use super::packed::Packed;
use super::plan::Plan;
use super::runs::Runs;
use super::settled::SettledColumn;
use super::store::Store;
use crate::index::write::stage::{Column, Ints, Values};
use crate::ingest::{Options, Problem};
use crate::io::spill::SpillError;
use crate::value::text::fold;
use crate::{BitSet, Id};

/// The first event whose id an event in another part had before it.
pub(super) struct Clash {
    pub(super) column: String,
    pub(super) id: String,
    /// The earlier and the later.
    pub(super) records: [u64; 2],
}

/// The events of a run that have an id.
struct Hashed {
    rows: usize,
    grouping: Grouping,
    /// The upper half of each hash, and the lower.
    halves: [Packed; 2],
    parts: Packed,
}

/// Where the later of two events wins, it notes the losers in `runs`. Otherwise it returns the
/// first clash.
pub(super) fn compare_across_parts(
    runs: &mut Runs,
    columns: &[SettledColumn],
    plan: &Plan,
    options: &Options,
) -> Result<Option<Clash>, Problem> {
    /// For each id in the table, while that grows.
    const BYTES_EACH: u64 = 192;
    /// A larger table is slower.
    const MOST_IDS: u64 = 1 << 20;
    let Some(name) = options.event_id.as_ref().filter(|_| plan.parts > 1) else { return Ok(None) };
    let Some(column) = columns.iter().find(|it| fold(&it.raw.name) == fold(name)) else {
        return Ok(None);
    };
    let (store, seed) =
        (runs.store.sibling(runs.budget.store_bytes()), RandomState::new().hash_one(0));
    let hashed = (0..runs.len()).map(|run| Hashed::write(runs, run, column, plan, &store, seed));
    let hashed = hashed.collect::<Result<Vec<_>, _>>()?;

    let last_wins = columns.iter().all(|column| column.raw.options.last_wins);
    let shares = runs.records().div_ceil((plan.room / 2 / BYTES_EACH).clamp(1, MOST_IDS)) as usize;
    let mut first_clash: Option<[u64; 2]> = None;
    // For each id, the record and the part of the event that the others are compared with.
    let mut known = HashMap::<u128, (u64, u64)>::default();
    for share in (0..shares).map(|part| Share { part, parts: shares }) {
        known.clear();
        for step in 0..hashed.len() {
            let run = if last_wins { hashed.len() - 1 - step } else { step };
            let mut events = hashed[run].read(&store, share)?;
            if last_wins {
                events.reverse();
            }
            for (in_run, hash, part) in events {
                let record = runs.first_of(run) + u64::from(in_run);
                let (other, other_part) = *known.entry(hash).or_insert((record, part));
                if part != other_part && last_wins {
                    let none = || BitSet::new(hashed[run].rows as u64).expect("a run is short");
                    runs.superseded.entry(run).or_insert_with(none).insert(in_run.into());
                } else if part != other_part && first_clash.is_none_or(|[_, later]| record < later)
                {
                    first_clash = Some([other, record]);
                }
            }
        }
    }
    keep_timeless(runs, columns, options)?;
    let Some(records @ [_, later]) = first_clash else { return Ok(None) };
    Ok(Some(Clash { column: name.clone(), id: id_of(runs, column, later)?, records }))
}

/// An event without a time is an error even if a later one replaces it, so its part must see it.
fn keep_timeless(
    runs: &mut Runs,
    columns: &[SettledColumn],
    options: &Options,
) -> Result<(), Problem> {
    let Some(times) = columns.iter().find(|it| options.is_event_time(&it.raw.name)) else {
        return Ok(());
    };
    for (run, superseded) in take(&mut runs.superseded) {
        let Column { values, cells, .. } = times.read(runs, &[runs.whole(run)?])?;
        let Values::Numbers(times) = values else { continue };
        let mut timed = BitSet::new(superseded.universe()).expect("a run is short");
        cells.for_each(|record, code| {
            if superseded.contains(record.into()) && times.keys[code as usize].is_some() {
                timed.insert(record.into());
            }
        });
        runs.superseded.insert(run, timed);
    }
    Ok(())
}

impl Hashed {
    fn write(
        runs: &Runs,
        run: usize,
        column: &SettledColumn,
        plan: &Plan,
        store: &Store,
        seed: u64,
    ) -> Result<Self, Problem> {
        let (slice, ids) = runs.slice(run, Share::ALL)?;
        let slices = [slice];
        let (column, picks) = (column.read(runs, &slices)?, &slices[0].picks);
        let by_code = hashes(&column, seed);
        let (mut records, mut hashes) = (Ints::default(), Vec::new());
        let mut buckets = vec![0; picks.len()];
        column.cells.for_each(|record, code| {
            if let Some(hash) = by_code[code as usize] {
                records.push(record);
                hashes.push(hash);
                buckets[record as usize] = bucket_of((hash >> u64::BITS) as u64);
            }
        });
        let (grouping, places) = Grouping::write(store, &records, &buckets)?;
        let order = Ints::Counting(places.len() as u32).scattered(&places);
        let half = |shift: u32| {
            let halves = order.iter().map(|event| (hashes[event as usize] >> shift) as u64);
            Packed::write(store, 0..=u64::MAX, halves)
        };
        let parts = order.iter().map(|event| {
            let pick = picks[records.get(event as usize) as usize];
            Id::part_of_hash(ids.hash(pick.offset()), plan.parts) as u64
        });
        let parts = Packed::write(store, 0..=plan.parts as u64, parts)?;
        Ok(Self { rows: picks.len(), grouping, halves: [half(u64::BITS)?, half(0)?], parts })
    }

    /// The record, the hash and the part of each event of `share`, in the order of the input.
    fn read(&self, store: &Store, share: Share) -> Result<Vec<(u32, u128, u64)>, SpillError> {
        let mut stretch = self.grouping.read(store, share)?;
        let upper = self.halves[0].read(store, stretch.items.clone())?;
        let lower = self.halves[1].read(store, stretch.items.clone())?;
        let parts = self.parts.read(store, stretch.items.clone())?;
        stretch.narrow(|offset| share.holds(upper.get(offset)));
        let hash =
            |offset| u128::from(upper.get(offset)) << u64::BITS | u128::from(lower.get(offset));
        let events = stretch.picks.iter();
        Ok(events.map(|it| (it.record(), hash(it.offset()), parts.get(it.offset()))).collect())
    }
}

/// By code: a hash that equal values share, unless the value is missing.
fn hashes(column: &Column, seed: u64) -> Vec<Option<u128>> {
    let hash = |bytes: &[u8]| xxh3_128_with_seed(bytes, seed);
    match &column.values {
        Values::Numbers(numbers) => {
            numbers.keys.iter().map(|key| Some(hash(&(*key)?.to_le_bytes()))).collect()
        }
        Values::Texts { texts, missing, exact } => {
            let keys = texts.iter().map(|text| if *exact { text.into() } else { fold(text) });
            let mut hashes =
                Vec::from_iter(keys.map(|it| (!it.is_empty()).then(|| hash(it.as_bytes()))));
            for &code in missing {
                hashes[code as usize] = None;
            }
            hashes
        }
    }
}

/// The id of an event that has one.
fn id_of(runs: &Runs, column: &SettledColumn, record: u64) -> Result<String, Problem> {
    let run = runs.holding(&(record..record + 1)).start;
    let Column { values, cells, .. } = column.read(runs, &[runs.whole(run)?])?;
    let cell = cells.records.iter().position(|it| runs.first_of(run) + u64::from(it) == record);
    let code = cells.codes.get(cell.expect("its id was hashed"));
    Ok(match values {
        Values::Numbers(numbers) => {
            numbers.value(code).map(|it| it.to_string()).unwrap_or_default()
        }
        Values::Texts { texts, .. } => texts.get(code).to_owned(),
    })
}
