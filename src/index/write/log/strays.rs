//! Finds the events that share an event id but lie in different parts of a dataset.
//!
//! Those belong to different profiles, so they are never copies of each other: they are an error,
//! or else the last one's part keeps its own. Within a part, [`repeats`](super::repeats) decides.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use foldhash::HashSet;

use super::repeats::{mask_of, text_of};
use crate::index::layout::{EventLog, Storage, memory};
use crate::index::write::combine::{self, Moves, Part, Role};
use crate::index::write::divide::shifted;
use crate::index::{EventProblem, IndexError, Parts, TagIndex};
use crate::value::domain::Domain;
use crate::value::text::fold;

/// Events that arrive together: a source of a merge, a batch, or all that a dataset holds.
pub(crate) struct Load<'a> {
    pub(crate) parts: &'a dyn Parts,
    /// How many events it has. With `None`, they are only searched for the ids of other loads,
    /// which takes no memory. At most one load is so.
    pub(crate) listed_events: Option<u64>,
    /// What is added to the numbers of its profiles.
    pub(crate) shift: u64,
    /// For each event, its record in the input, if there is one.
    pub(crate) records: &'a [u32],
}

#[derive(Default)]
pub(crate) struct Strays {
    /// Unless the last wins: the first stray's load, and what is wrong.
    pub(crate) clash: Option<(usize, EventProblem)>,
    /// If the last wins: the events that lose, by their load and their part in that.
    losers: BTreeMap<(usize, usize), Vec<u32>>,
}

impl Strays {
    pub(crate) fn losers(&self, load: usize, part: usize) -> &[u32] {
        self.losers.get(&(load, part)).map_or(&[], Vec::as_slice)
    }
}

/// An event with its id's hash. They sort by that, and then in the order of their arrival.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Sighting {
    id: u128,
    load: u32,
    /// Its record if it has one, and otherwise its row.
    arrival: u32,
    /// Its part in its load, and its row there.
    held_in: u16,
    event: u32,
    /// Its profile's part in the result.
    goes_to: u16,
}

/// The strays among `loads`, which make a dataset of so many `parts` with the form of `template`.
///
/// It opens one part at a time, and hashes all event ids. If the listed events need more than
/// `memory` bytes, at 32 each, it does so several times over, each time for a share of the ids.
pub(crate) fn find_strays(
    loads: &[Load<'_>],
    template: &TagIndex,
    parts: usize,
    last_wins: bool,
    memory: u64,
) -> Result<Strays, IndexError> {
    let mut strays = Strays::default();
    let listed: u64 = loads.iter().filter_map(|load| load.listed_events).sum();
    let Some(log) = template.file.log().filter(|_| parts > 1 && listed > 0) else {
        return Ok(strays);
    };
    let Some(column) = &log.roles().event_id else { return Ok(strays) };
    let key = fold(column);
    let domain = match log.table().catalogue()?.find(&key)?.map(|column| column.storage) {
        Some(Storage::Slices(slices)) => slices.domain,
        // Text needs none.
        _ => Domain::Flag,
    };
    let bytes = listed.saturating_mul(size_of::<Sighting>() as u64);
    memory::require_bytes(bytes.min(memory))?;
    let (passes, seed) = (bytes.div_ceil(memory.max(1)), RandomState::new().hash_one(0));
    let search = Search { loads, template, parts, key: &key, domain, passes, seed };

    let mut first_clash: Option<[Sighting; 2]> = None;
    for pass in 0..passes {
        for same_id in search.sightings(pass)?.chunk_by(|a, b| a.id == b.id) {
            let (first, last) = (same_id[0], same_id[same_id.len() - 1]);
            if last_wins {
                for loser in same_id.iter().filter(|it| it.goes_to != last.goes_to) {
                    let place = (loser.load as usize, usize::from(loser.held_in));
                    strays.losers.entry(place).or_default().push(loser.event);
                }
            } else if let Some(&later) = same_id.iter().find(|it| it.goes_to != first.goes_to)
                && first_clash.is_none_or(|[_, other]| later.order() < other.order())
            {
                first_clash = Some([first, later]);
            }
        }
    }
    if let Some(pair @ [_, later]) = first_clash {
        let index = loads[later.load as usize].parts.open_once(later.held_in.into())?;
        let id = index.file.log().map(|log| text_of(log, later.event, &key)).transpose()?;
        let record = |it: Sighting| loads[it.load as usize].records.get(it.event as usize).copied();
        let (column, id, records) = (column.clone(), id.unwrap_or_default(), pair.map(record));
        strays.clash =
            Some((later.load as usize, EventProblem::SameEventId { column, id, records }));
    }
    Ok(strays)
}

impl Sighting {
    fn order(&self) -> (u32, u32, u16) {
        (self.load, self.arrival, self.held_in)
    }
}

struct Search<'a> {
    loads: &'a [Load<'a>],
    template: &'a TagIndex,
    parts: usize,
    /// The folded name of the column of ids.
    key: &'a str,
    /// What ids that are numbers are compared in.
    domain: Domain,
    passes: u64,
    seed: u64,
}

impl Search<'_> {
    /// Those of one pass, sorted.
    fn sightings(&self, pass: u64) -> Result<Vec<Sighting>, IndexError> {
        let mut sightings = Vec::new();
        let loads = || (0..).zip(self.loads);
        for (number, load) in loads().filter(|(_, load)| load.listed_events.is_some()) {
            self.scan(number, load, |id| id as u64 % self.passes == pass, &mut sightings)?;
        }
        for (number, load) in loads().filter(|(_, load)| load.listed_events.is_none()) {
            let wanted = HashSet::from_iter(sightings.iter().map(|it| it.id));
            self.scan(number, load, |id| wanted.contains(&id), &mut sightings)?;
        }
        sightings.sort_unstable();
        Ok(sightings)
    }

    /// Adds the events of a load whose ids are wanted.
    fn scan(
        &self,
        number: u32,
        load: &Load<'_>,
        is_wanted: impl Fn(u128) -> bool,
        sightings: &mut Vec<Sighting>,
    ) -> Result<(), IndexError> {
        // Every event has an id, so a part without any has no events.
        for held_in in 0..load.parts.count() {
            if !load.parts.has_event_values(held_in, self.key)? {
                continue;
            }
            let index = load.parts.open_once(held_in)?;
            let Some(log) = index.file.log() else { continue };
            let (hashes, ids) = (self.hashes(log)?, index.file.ids()?);
            for (profile, events) in log.owners()?.histories(0..u32::MAX) {
                let mut wanted =
                    events.filter(|&event| is_wanted(hashes[event as usize])).peekable();
                if wanted.peek().is_none() {
                    continue;
                }
                let goes_to = shifted(ids.id(profile)?, load.shift).part(self.parts) as u16;
                sightings.extend(wanted.map(|event| Sighting {
                    id: hashes[event as usize],
                    load: number,
                    arrival: load.records.get(event as usize).copied().unwrap_or(event),
                    held_in: held_in as u16,
                    event,
                    goes_to,
                }));
            }
        }
        Ok(())
    }

    /// The hash of each event's id.
    fn hashes(&self, log: &EventLog) -> Result<Vec<u128>, IndexError> {
        let (file, rows) = (&**log.table(), log.table().rows());
        memory::require(&[file], size_of::<u128>())?;
        let (parts, all) =
            ([Part { file, moves: Moves::Stay, role: Role::Edited }], mask_of(log, 0..rows));
        let columns =
            combine::targets(&parts, self.template.time_zone(), |_, key| key == self.key)?;
        let Some(ids) = columns.first() else { return Ok(vec![0; rows as usize]) };
        let hashes = ids.fingerprints_in(self.domain, |_| &all, rows as usize, self.seed);
        hashes.map_err(IndexError::among_events)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::index::EventOptions;
    use crate::{Date, Id};

    #[test]
    fn any_number_of_passes_finds_the_same_losers() -> Result<(), IndexError> {
        // Event `n` of both has the id `n`, but another profile.
        let log_from = |first: u64| {
            let mut edit = TagIndex::builder().build()?.edit();
            edit.event_options(EventOptions::default().event_id("no"));
            for number in 0..50 {
                edit.event(first + number).set("time", Date::new(2026, 3, 1)).set("no", number);
            }
            edit.apply()
        };
        let (old, new) = (log_from(0)?, log_from(100)?);
        let load = |parts, listed_events| Load { parts, listed_events, shift: 0, records: &[] };
        let loads = [load(&old, None), load(&new, Some(50))];
        let moves = |&number: &u32| Id::from(number).part(3) != Id::from(100 + number).part(3);
        for memory in [100, 1 << 20] {
            let mut losers = find_strays(&loads, &old, 3, true, memory)?.losers(0, 0).to_vec();
            losers.sort_unstable();
            assert_eq!(losers, Vec::from_iter((0..50).filter(moves)));
        }
        Ok(())
    }
}
