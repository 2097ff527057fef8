//! Makes one log out of others, whose profiles may move, join or go. The logs are sorted already,
//! so they are only interleaved.

use std::iter::repeat_n;
use std::ops::Range;

use super::sort::first_rows;
use crate::index::eval::Mask;
use crate::index::layout::{
    DistinctIds, EventLog, EventRoles, IndexWriter, NewLog, Overview, Owners, memory,
};
use crate::index::plan::{Content, Field};
use crate::index::sets::{first_row, tiles};
use crate::index::write::combine::{self, Moves, Part, Role, TagChanges};
use crate::index::write::encode::all_rows;
use crate::index::write::stage::zone_or_utc;
use crate::index::{Cancellation, EventProblem, IndexError};
use crate::sys::pages::collect_huge;
use crate::sys::simd::Cpu;
use crate::value::domain::Domain;
use crate::value::text::fold;
use crate::{Damage, Date, FileError, TimeZone};

/// A log, and what becomes of its events.
pub(in crate::index::write) struct LogPart<'a> {
    pub(in crate::index::write) log: &'a EventLog,
    /// Where its profiles go. Those that go nowhere lose their events.
    pub(in crate::index::write) profiles: &'a Moves,
    /// Events that are left behind, although their profiles stay.
    pub(in crate::index::write) expired: Option<&'a Mask>,
    pub(in crate::index::write) role: Role,
}

impl<'a> LogPart<'a> {
    /// These parts, each also without the events that `repeats` has for it.
    pub(in crate::index::write) fn without(
        parts: &[Self],
        repeats: &'a [Option<Mask>],
    ) -> Vec<Self> {
        let rest = |(part, gone): (&Self, &'a Option<Mask>)| Self {
            expired: gone.as_ref().or(part.expired),
            ..*part
        };
        parts.iter().zip(repeats).map(rest).collect()
    }

    /// The whole logs of those of `parts` that have one.
    pub(in crate::index::write) fn all_of(parts: &'a [Part<'a>]) -> Vec<Self> {
        let of = |part: &'a Part<'a>| {
            Some(Self {
                log: part.file.log()?,
                profiles: &part.moves,
                expired: None,
                role: part.role,
            })
        };
        parts.iter().filter_map(of).collect()
    }

    /// Calls `visit` with each run of events that are kept, and the new row of their profile.
    fn for_each_kept(&self, mut visit: impl FnMut(Range<u32>, usize)) -> Result<(), FileError> {
        for (profile, events) in self.log.owners()?.histories(0..u32::MAX) {
            let Some(profile) = self.profiles.apply(profile) else { continue };
            let mut start = events.start;
            if let Some(expired) = self.expired {
                for event in events.clone().filter(|&event| expired.contains(event)) {
                    visit(start..event, profile as usize);
                    start = event + 1;
                }
            }
            visit(start..events.end, profile as usize);
        }
        Ok(())
    }
}

/// The log of an index with `profile_rows` rows, unless there are no `parts`. Among events of one
/// profile and time, those of an earlier part come first. It stores `joined_options`, if given.
pub(in crate::index::write) fn combine_logs(
    parts: &[LogPart<'_>],
    profile_rows: u32,
    zone: Option<&TimeZone>,
    joined_options: Option<&[u8]>,
) -> Result<Option<NewLog>, IndexError> {
    let Some(first) = parts.first() else { return Ok(None) };
    let roles = common_roles(first.log.roles(), parts)?;
    let tables = Vec::from_iter(parts.iter().map(|part| &**part.log.table()));
    memory::require(&tables, size_of::<u32>())?;
    if tables.iter().map(|table| u64::from(table.rows())).sum::<u64>() > u32::MAX.into() {
        return Err(EventProblem::TooMany.into());
    }

    let mut counts = vec![0; profile_rows as usize];
    for part in parts {
        part.for_each_kept(|events, profile| counts[profile] += events.len() as u32)?;
    }
    let rows = counts.iter().sum();
    let mut moves = one_after_another(parts, &counts)?;
    if parts.len() > 1 && !follow_in_time(parts, zone_or_utc(zone))? {
        interleave(parts, &counts, zone_or_utc(zone), &mut moves)?;
    }

    let overview = Overview { rows, time_zone: zone.cloned(), ..Overview::default() };
    let mut input_options = joined_options;
    for part in parts {
        let options = part.log.table().input_option_bytes()?;
        // An update brings the old options up to date, and a merge keeps the first part's.
        let is_newer = part.role == Role::Changes;
        input_options =
            if is_newer { options.or(input_options) } else { input_options.or(options) };
    }
    let mut writer = IndexWriter::new(&overview, &all_rows(rows), input_options, None)?;
    writer.ids(DistinctIds::Consecutive { first: 1 });
    let mut sources = Vec::new();
    for (part, moves) in parts.iter().zip(moves) {
        sources.push(Part { file: part.log.table(), moves: Moves::of(moves), role: part.role });
    }
    let targets = combine::targets(&sources, zone, |_, _| true)?;
    let table = combine::finish(writer, rows, targets, &TagChanges::default(), |_| Ok(()));
    let table = table.map_err(IndexError::among_events)?.file;
    Ok(Some(NewLog { table, roles, owners: Owners::of_counts(&counts) }))
}

pub(super) fn common_roles(
    held: &EventRoles,
    parts: &[LogPart<'_>],
) -> Result<EventRoles, EventProblem> {
    for given in parts.iter().map(|part| part.log.roles()) {
        if fold(&given.time) != fold(&held.time) {
            let (held, given) = (held.time.clone(), given.time.clone());
            return Err(EventProblem::OtherTimeColumn { held, given });
        }
        if given.event_id.as_deref().map(fold) != held.event_id.as_deref().map(fold) {
            let (held, given) = (held.event_id.clone(), given.event_id.clone());
            return Err(EventProblem::OtherEventId { held, given });
        }
    }
    Ok(held.clone())
}

/// By part and event, its new row if each profile's events from one part follow those from the part
/// before. `counts` has the number of each profile's events.
fn one_after_another(parts: &[LogPart<'_>], counts: &[u32]) -> Result<Vec<Vec<u32>>, FileError> {
    let mut next = first_rows(counts);
    let mut all = Vec::new();
    for part in parts {
        let moves =
            all.push_mut(collect_huge(repeat_n(Moves::NOWHERE, part.log.table().rows() as usize)));
        part.for_each_kept(|events, profile| {
            let first = next[profile];
            next[profile] += events.len() as u32;
            let moves = &mut moves[events.start as usize..events.end as usize];
            for (offset, row) in moves.iter_mut().enumerate() {
                *row = first + offset as u32;
            }
        })?;
    }
    Ok(all)
}

/// Whether it is plain from their first and last times that no part has an event before any of an
/// earlier part. So it is when a day is appended, and then no time need be decoded.
fn follow_in_time(parts: &[LogPart<'_>], zone: &TimeZone) -> Result<bool, FileError> {
    let mut spans = Vec::new();
    for part in parts {
        spans.extend(span(part.log, zone)?);
    }
    Ok(spans.is_sorted_by(|(_, last), (first, _)| last <= first))
}

/// The instants of the first event and the last, in microseconds.
pub(super) fn span(log: &EventLog, zone: &TimeZone) -> Result<Option<(i64, i64)>, FileError> {
    let (table, (column, _)) = (log.table(), log.time()?);
    let Content::Numbers(times) = Field::of(table, &column)?.content else { return Ok(None) };
    let events = Mask::of(&times.present, table.rows());
    let instant = |key| match times.domain {
        Domain::Date => Date::from_unix_days(key).map_or(key, |it| zone.start_of(it).unix_micros()),
        _ => key,
    };
    let extremes = Cancellation::never(|never| times.extremes(&events, never));
    Ok(extremes.map(|(first, last)| (instant(first), instant(last))))
}

/// Corrects `moves` for the profiles whose events from different parts overlap in time.
fn interleave(
    parts: &[LogPart<'_>],
    counts: &[u32],
    zone: &TimeZone,
    moves: &mut [Vec<u32>],
) -> Result<(), IndexError> {
    let rows = counts.iter().sum::<u32>();
    memory::require_bytes(u64::from(rows) * 12)?;
    let mut times = vec![0; rows as usize];
    for (part, moves) in parts.iter().zip(&*moves) {
        for_each_time(part.log, zone, |event, time| {
            if let Some(place) = times.get_mut(moves[event as usize] as usize) {
                *place = time;
            }
        })?;
    }
    let (mut corrected, mut order, mut start) = (Vec::from_iter(0..rows), Vec::new(), 0);
    for count in counts {
        let history = start..start + count;
        if !times[history.start as usize..history.end as usize].is_sorted() {
            order.clear();
            order.extend(history.clone());
            // The stable sort merges a few ascending runs in linear time.
            order.sort_by_key(|&row| times[row as usize]);
            for (&old, new) in order.iter().zip(history) {
                corrected[old as usize] = new;
            }
        }
        start += count;
    }
    for row in moves.iter_mut().flatten().filter(|row| **row != Moves::NOWHERE) {
        *row = corrected[*row as usize];
    }
    Ok(())
}

/// Calls `visit` with each event and its instant in microseconds. That of a date is its first.
pub(super) fn for_each_time(
    log: &EventLog,
    zone: &TimeZone,
    mut visit: impl FnMut(u32, i64),
) -> Result<(), FileError> {
    let (table, (column, slices)) = (log.table(), log.time()?);
    let (bits, events) = (slices.load(table)?, table.everyone()?);
    let (cpu, mut are_valid) = (Cpu::best(), true);
    for tile in tiles(table.rows()) {
        let rows = events.tile(tile, cpu).into_dense(cpu);
        bits.tile(tile, cpu).for_each(&rows, |offset, stored| {
            let key = slices.scale.key(stored);
            let instant = match slices.domain {
                Domain::Date => {
                    Date::from_unix_days(key).map(|day| zone.start_of(day).unix_micros())
                }
                _ => Some(key),
            };
            are_valid &= instant.is_some();
            visit(first_row(tile) + offset, instant.unwrap_or(0));
        });
    }
    column.region.require(are_valid, Damage::Range)
}
