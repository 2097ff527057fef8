//! Finds the events that were sent more than once.
//!
//! Only events that *tie* are compared: those of one profile and time or, in a log with event ids,
//! those of one id. They are compared by hashes of 128 bits, which have a new seed in every run.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use foldhash::HashSet;

use super::combine::{LogPart, common_roles, for_each_time, span};
use crate::index::eval::Mask;
use crate::index::layout::{EventLog, memory};
use crate::index::sets::{TILE_WORDS, tiles};
use crate::index::write::combine::{self, Moves, Part, Role};
use crate::index::write::stage::zone_or_utc;
use crate::index::{EventProblem, IndexError, Repeats, TagIndex};
use crate::value::text::fold;
use crate::{FileError, Id, TimeZone};

/// How to treat the repeats among some logs.
#[derive(Clone, Copy, Default)]
pub(in crate::index::write) struct RepeatRules<'a> {
    pub(in crate::index::write) repeats: Repeats,
    /// Whether the later of two different events with one id replaces the earlier.
    pub(in crate::index::write) last_wins: bool,
    /// For each event of the part that has the changes, its record in the input.
    pub(in crate::index::write) records: &'a [u32],
}

/// For each part that has repeats to leave out: those, and its expired events.
pub(in crate::index::write) fn find_repeats(
    parts: &[LogPart<'_>],
    zone: Option<&TimeZone>,
    rules: RepeatRules<'_>,
) -> Result<Vec<Option<Mask>>, IndexError> {
    let tables = Vec::from_iter(parts.iter().map(|part| &**part.log.table()));
    memory::require(&tables, size_of::<u32>())?;
    let search = Search { parts, zone, rules, seed: RandomState::new().hash_one(0) };
    let repeats = search.repeats()?;
    let mut masks = Vec::new();
    for (position, part) in parts.iter().enumerate() {
        let mut events = repeats.iter().filter(|it| it.part == position).peekable();
        let expired = part.expired.into_iter().flat_map(|expired| expired.rows_after(0));
        let has_any = events.peek().is_some();
        masks.push(has_any.then(|| mask_of(part.log, events.map(|it| it.event).chain(expired))));
    }
    Ok(masks)
}

/// An event that may be a repeat. They sort by tie, and then in the order of their arrival.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// What the events that tie with it share.
    tie: u128,
    part: usize,
    /// Its record if it is among the changes, and otherwise its row.
    arrival: u32,
    /// Its row in its part.
    event: u32,
    /// The new row of its profile.
    profile: u32,
}

struct Search<'a> {
    parts: &'a [LogPart<'a>],
    zone: Option<&'a TimeZone>,
    rules: RepeatRules<'a>,
    seed: u64,
}

impl Search<'_> {
    fn repeats(&self) -> Result<Vec<Candidate>, IndexError> {
        let is_new = |part: &LogPart<'_>| part.role == Role::Changes;
        let first = match self.parts {
            [] => return Ok(Vec::new()),
            [only] if !is_new(only) => return Ok(Vec::new()),
            [first, ..] => first,
        };
        match common_roles(first.log.roles(), self.parts)?.event_id {
            Some(column) => self.repeats_of_ids(&column),
            None if self.rules.repeats == Repeats::Keep || self.are_apart_in_time()? => {
                Ok(Vec::new())
            }
            None => self.repeats_of_rows(),
        }
    }

    /// Whether no two parts' spans of time meet. It decodes no time.
    fn are_apart_in_time(&self) -> Result<bool, FileError> {
        let mut spans = Vec::new();
        for part in self.parts {
            spans.extend(span(part.log, zone_or_utc(self.zone))?);
        }
        spans.sort_unstable();
        Ok(spans.array_windows().all(|[(_, end), (start, _)]| end < start))
    }

    /// The events that equal one of an earlier part.
    fn repeats_of_rows(&self) -> Result<Vec<Candidate>, IndexError> {
        let tied = self.tied(|part, visit| {
            let mut owners = owner_of_each(part.log)?;
            Ok(for_each_time(part.log, zone_or_utc(self.zone), |event, time| {
                if let Some(profile) = owners.next().and_then(|row| part.profiles.apply(row)) {
                    let tie = u128::from(profile) << 64 | u128::from(time.cast_unsigned());
                    visit(event, profile, tie);
                }
            })?)
        })?;
        let repeats = self.later_copies(&tied, &[])?;
        if self.rules.repeats == Repeats::Stop
            && let Some(first) = repeats.iter().min_by_key(|it| (it.part, it.arrival))
        {
            let (count, record) = (repeats.len() as u64, self.record(first));
            return Err(self.blame(first, EventProblem::Repeated { count, record }));
        }
        self.check_new_columns(&tied, &repeats)?;
        Ok(repeats)
    }

    /// Refuses a row of a file that would be among `repeats`, but for columns that the log lacks.
    /// A file that is sent again looks like that once one of its columns was dropped.
    fn check_new_columns(
        &self,
        tied: &[Candidate],
        repeats: &[Candidate],
    ) -> Result<(), IndexError> {
        let [stored, changes] = self.parts else { return Ok(()) };
        let (stored, table) = (stored.log.table().catalogue()?, changes.log.table());
        if changes.role != Role::Changes || table.input_option_bytes()?.is_none() {
            return Ok(());
        }
        let mut columns = Vec::new();
        for column in table.catalogue()?.columns() {
            let name = column?.name;
            if stored.find(&fold(name))?.is_none() {
                columns.push(name.to_owned());
            }
        }
        if columns.is_empty() {
            return Ok(());
        }
        let alike = self.later_copies(tied, &columns)?;
        let equal = HashSet::from_iter(repeats.iter().map(|it| it.event));
        match alike.iter().filter(|it| !equal.contains(&it.event)).map(|it| it.arrival).min() {
            Some(record) if alike.len() > repeats.len() => {
                Err(EventProblem::RepeatedButFor { columns, record }.into())
            }
            _ => Ok(()),
        }
    }

    /// Those of `tied` that equal one of an earlier part, in all columns but the `ignored`.
    fn later_copies(
        &self,
        tied: &[Candidate],
        ignored: &[String],
    ) -> Result<Vec<Candidate>, IndexError> {
        let hashes = self.fingerprints(tied, ignored)?;
        let mut hashed = Vec::from_iter(hashes.into_iter().zip(tied.iter().copied()));
        hashed.sort_unstable();
        let mut repeats = Vec::new();
        for equal in hashed.chunk_by(|a, b| a.0 == b.0) {
            let mut held = 0;
            for copies in equal.chunk_by(|a, b| a.1.part == b.1.part) {
                repeats.extend(copies.iter().take(held).map(|&(_, copy)| copy));
                held = held.max(copies.len());
            }
        }
        Ok(repeats)
    }

    /// All but one of the events of each id.
    fn repeats_of_ids(&self, column: &str) -> Result<Vec<Candidate>, IndexError> {
        let key = fold(column);
        if let [only] = self.parts {
            let table = only.log.table();
            let distinct = table.catalogue()?.find(&key)?.and_then(|it| it.distinct_values());
            if distinct == Some(table.rows().into()) {
                return Ok(Vec::new());
            }
        }
        let ids = self.id_fingerprints(&key)?;
        let tied = self.tied(|part, visit| {
            let position = self.parts.element_offset(part).expect("it is one of the parts");
            for ((event, owner), &id) in (0..).zip(owner_of_each(part.log)?).zip(&ids[position]) {
                if let Some(profile) = part.profiles.apply(owner).filter(|_| id != 0) {
                    visit(event, profile, id);
                }
            }
            Ok(())
        })?;
        drop(ids);
        let hashed = Vec::from_iter(self.fingerprints(&tied, &[])?.into_iter().zip(tied));
        let (mut repeats, mut clashes) = (Vec::new(), Vec::new());
        for same_id in hashed.chunk_by(|a, b| a.1.tie == b.1.tie) {
            let (first, last) = (&same_id[0], &same_id[same_id.len() - 1]);
            if let Some(other) = same_id.iter().find(|it| it.0 != first.0) {
                clashes.push([first.1, other.1]);
            }
            // The earliest copy stays, so that sending an event again changes nothing.
            let kept = same_id.iter().find(|it| it.0 == last.0).unwrap_or(last);
            repeats.extend(same_id.iter().map(|it| it.1).filter(|&it| it != kept.1));
        }
        match clashes.iter().min_by_key(|[_, later]| (later.part, later.arrival)) {
            Some([earlier, later]) if !self.rules.last_wins => {
                let problem = EventProblem::SameEventId {
                    column: column.to_owned(),
                    id: text_of(self.parts[later.part].log, later.event, &key)?,
                    records: [earlier, later].map(|it| self.record(it)),
                };
                Err(self.blame(later, problem))
            }
            _ => Ok(repeats),
        }
    }

    /// The events that tie with another, sorted. `for_each` gives each event of a part, with the new
    /// row of its profile and its tie.
    fn tied(
        &self,
        for_each: impl Fn(&LogPart<'_>, &mut dyn FnMut(u32, u32, u128)) -> Result<(), IndexError>,
    ) -> Result<Vec<Candidate>, IndexError> {
        // A stored log repeats nothing of its own, so the largest is only searched for the others' ties.
        let rows = |position: &usize| self.parts[*position].log.table().rows();
        let is_stored = |position: &usize| self.parts[*position].role != Role::Changes;
        let searched = (0..self.parts.len()).filter(is_stored).max_by_key(rows);
        let others = (0..self.parts.len()).filter(|&position| Some(position) != searched);
        let listed: u64 = others.clone().map(|position| u64::from(rows(&position))).sum();
        memory::require_bytes(listed * 2 * size_of::<Candidate>() as u64)?;

        let mut candidates = Vec::new();
        for position in others.chain(searched) {
            let part = &self.parts[position];
            let wanted = (Some(position) == searched)
                .then(|| HashSet::from_iter(candidates.iter().map(|it: &Candidate| it.tie)));
            for_each(part, &mut |event, profile, tie| {
                if wanted.as_ref().is_none_or(|wanted| wanted.contains(&tie))
                    && !part.expired.is_some_and(|expired| expired.contains(event))
                {
                    let records = if part.role == Role::Changes { self.rules.records } else { &[] };
                    let arrival = records.get(event as usize).copied().unwrap_or(event);
                    candidates.push(Candidate { tie, part: position, arrival, event, profile });
                }
            })?;
        }
        candidates.sort_unstable();
        let ties = candidates.chunk_by(|a, b| a.tie == b.tie).filter(|tie| tie.len() > 1);
        Ok(ties.flatten().copied().collect())
    }

    /// For each of `events`, a hash of its profile and its values in all columns but the `ignored`.
    fn fingerprints(
        &self,
        events: &[Candidate],
        ignored: &[String],
    ) -> Result<Vec<u128>, IndexError> {
        if events.is_empty() {
            return Ok(Vec::new());
        }
        let (mut tables, mut chosen) = (Vec::new(), Vec::new());
        for (position, part) in self.parts.iter().enumerate() {
            let own = (0..).zip(events).filter(|(_, it)| it.part == position);
            let mut slots = vec![Moves::NOWHERE; part.log.table().rows() as usize];
            for (slot, candidate) in own.clone() {
                slots[candidate.event as usize] = slot;
            }
            chosen.push(mask_of(part.log, own.map(|(_, it)| it.event)));
            tables.push(Part { file: part.log.table(), moves: Moves::of(slots), role: part.role });
        }
        let chosen_in = |part: &Part<'_>| {
            &chosen[tables.iter().position(|it| it.role == part.role).unwrap_or(0)]
        };
        let mut sums = Vec::from_iter(events.iter().map(|it| u128::from(it.profile)));
        let ignored = HashSet::from_iter(ignored.iter().map(|name| fold(name).into_owned()));
        let targets = combine::targets(&tables, self.zone, |_, key| !ignored.contains(key))?;
        for (target, column) in targets.iter().zip(0..) {
            let hashes = target.fingerprints(chosen_in, sums.len(), self.seed.wrapping_add(column));
            for (sum, hash) in sums.iter_mut().zip(hashes.map_err(IndexError::among_events)?) {
                *sum = sum.wrapping_add(hash);
            }
        }
        Ok(sums)
    }

    /// By part and event, a hash of its value in the column with this folded name, or 0.
    fn id_fingerprints(&self, key: &str) -> Result<Vec<Vec<u128>>, IndexError> {
        let mut tables = Vec::new();
        let mut end = 0_u32;
        for part in self.parts {
            let (start, file) = (end, &**part.log.table());
            end = start.checked_add(file.rows()).ok_or(EventProblem::TooMany)?;
            tables.push(Part { file, moves: Moves::of((start..end).collect()), role: part.role });
        }
        memory::require_bytes(u64::from(end) * size_of::<u128>() as u64)?;
        let all = |part: &LogPart<'_>| mask_of(part.log, 0..part.log.table().rows());
        let all = Vec::from_iter(self.parts.iter().map(all));
        let all_in =
            |part: &Part<'_>| &all[tables.iter().position(|it| it.role == part.role).unwrap_or(0)];
        let mut hashes = match combine::targets(&tables, self.zone, |_, name| name == key)?.first()
        {
            Some(ids) => ids.fingerprints(all_in, end as usize, self.seed),
            None => Ok(vec![0; end as usize]),
        }
        .map_err(IndexError::among_events)?;
        let mut by_part = Vec::new();
        for table in tables[1..].iter().rev() {
            by_part.push(hashes.split_off(hashes.len() - table.file.rows() as usize));
        }
        by_part.push(hashes);
        by_part.reverse();
        Ok(by_part)
    }

    fn record(&self, event: &Candidate) -> Option<u32> {
        (self.parts[event.part].role == Role::Changes).then_some(event.arrival)
    }

    /// Names the part of a merge that has the event.
    fn blame(&self, event: &Candidate, problem: EventProblem) -> IndexError {
        let (part, error) = (&self.parts[event.part], IndexError::from(problem));
        match part.role {
            Role::Merged(position) => error.in_part(position, part.log.table().container()),
            Role::Edited | Role::Changes => error,
        }
    }
}

/// The row of each event's profile.
fn owner_of_each(log: &EventLog) -> Result<impl Iterator<Item = u32>, FileError> {
    let histories = log.owners()?.histories(0..u32::MAX);
    Ok(histories.flat_map(|(profile, events)| events.map(move |_| profile)))
}

/// An event's value in the column with this folded name, as it is printed.
pub(super) fn text_of(log: &EventLog, event: u32, key: &str) -> Result<String, FileError> {
    let table = TagIndex { file: Arc::clone(log.table()) };
    let row = table.profiles(&[Id::from(u64::from(event) + 1)])?.pop().flatten();
    let entry = row.into_iter().flat_map(|it| it.entries).find(|it| fold(&it.name) == key);
    Ok(entry.and_then(|it| it.values.first().map(ToString::to_string)).unwrap_or_default())
}

pub(in crate::index::write) fn mask_of(log: &EventLog, events: impl Iterator<Item = u32>) -> Mask {
    let mut words = vec![vec![0; TILE_WORDS]; tiles(log.table().rows()).len()];
    for event in events {
        let word = event as usize / 64;
        words[word / TILE_WORDS][word % TILE_WORDS] |= 1 << (event % 64);
    }
    Mask::of_words(words)
}
