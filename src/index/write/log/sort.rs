//! Sorts staged records by profile and time, and encodes them as a log.

use std::iter::repeat_n;

use crate::index::layout::{EventRoles, IndexFile, NewLog, Owners};
use crate::index::write::stage::{
    Cells, Column, IdList, Ints, Profiles, Staged, Values, threads_for_cells,
};
use crate::index::{EventProblem, IndexError, TagIndex};
use crate::sys::pages::collect_huge;
use crate::sys::prefetch::{Cache, prefetch};
use crate::sys::threads;
use crate::value::Shape;
use crate::value::text::fold;
use crate::{FileError, Kind, TimeZone};

/// Makes an event of each record of `profiles`. Those that tie stay in the order of the input.
/// It also returns each event's record.
pub(in crate::index::write) fn sorted_log(
    profiles: &Profiles,
    columns: Vec<Column>,
    roles: EventRoles,
    time_zone: Option<TimeZone>,
    input_options: Option<Vec<u8>>,
) -> Result<(NewLog, Vec<u32>), IndexError> {
    let events = profiles.records();
    let mut counts = vec![0; profiles.ids.len() as usize];
    for profile in profiles.rows.iter() {
        counts[profile as usize] += 1;
    }
    let times = unsorted_times(&columns, &roles.time, events)?;
    let mut order = records_by_profile(profiles, &counts);
    if let Some(times) = times {
        sort_histories(&mut order, &counts, &times);
    }
    let most = threads_for_cells(columns.iter().map(|column| column.cells.len()));
    let columns = threads::map(most, columns.into_iter(), |column| reordered(column, &order));

    let ids = IdList::Consecutive { first: 1, len: events };
    let profiles = Profiles { ids, rows: Ints::Counting(events), ..Profiles::default() };
    let table = Staged { profiles, columns, time_zone, input_options, ..Staged::default() };
    let table = TagIndex::from_staged(table).map_err(IndexError::among_events)?.file;
    if let Some(column) = roles.event_id.clone()
        && let Some(record) = first_without(&table, &column, &order)?
    {
        return Err(EventProblem::NoEventId { column, record }.into());
    }
    Ok((NewLog { table, roles, owners: Owners::of_counts(&counts) }, order))
}

/// The first of the events' `records` that lacks one value in the column `name`.
fn first_without(table: &IndexFile, name: &str, records: &[u32]) -> Result<Option<u32>, FileError> {
    let column = table.catalogue()?.find(&fold(name))?.filter(|it| it.shape == Shape::One);
    let Some(column) = column else { return Ok(records.iter().copied().min()) };
    let present = column.present()?.load_once(table)?;
    if present.len() == table.rows() {
        return Ok(None);
    }
    let mut has_value = vec![false; records.len()];
    present.for_each(|event| has_value[event as usize] = true);
    Ok(records.iter().zip(has_value).filter(|(_, has)| !has).map(|(&record, _)| record).min())
}

/// The key of each record's time, unless the records are in order of time, as in most logs.
fn unsorted_times(
    columns: &[Column],
    name: &str,
    records: u32,
) -> Result<Option<Vec<i64>>, EventProblem> {
    /// No date or time has this key.
    const MISSING: i64 = i64::MIN;
    let column = columns.iter().find(|column| fold(&column.name) == fold(name));
    let (cells, numbers) = match column {
        Some(Column { values: Values::Numbers(numbers), shape: Shape::One, cells, .. })
            if matches!(numbers.kind(), Kind::Date | Kind::Time) =>
        {
            (cells, numbers)
        }
        _ => return Err(EventProblem::NoTimeColumn { name: name.to_owned() }),
    };
    // A missing time sorts before all others, so only the first could be one.
    let mut keys = cells.codes.iter().map(|code| numbers.keys[code as usize]).peekable();
    if has_one_each(cells, records as usize) && keys.peek() != Some(&None) && keys.is_sorted() {
        return Ok(None);
    }
    let mut times = collect_huge(repeat_n(MISSING, records as usize));
    cells.for_each(|record, code| {
        times[record as usize] = numbers.keys[code as usize].unwrap_or(MISSING);
    });
    match times.iter().position(|&time| time == MISSING) {
        Some(record) => Err(EventProblem::NoTime { column: name.into(), record: record as u32 }),
        None => Ok(Some(times)),
    }
}

/// Whether each of the `records` has one cell, and those are in order.
fn has_one_each(cells: &Cells, records: usize) -> bool {
    matches!(cells.records, Ints::Counting(len) if len as usize == records)
}

/// Where each profile's events start, given how many each has.
pub(super) fn first_rows(counts: &[u32]) -> Vec<u32> {
    let mut end = 0;
    collect_huge(counts.iter().map(|count| {
        end += count;
        end - count
    }))
}

/// The records by profile, and otherwise in order. `counts` has the number of each profile's.
fn records_by_profile(profiles: &Profiles, counts: &[u32]) -> Vec<u32> {
    /// Taking the places of a stretch before any is written lets the cache misses overlap.
    const STRETCH: usize = 256;
    let mut next = first_rows(counts);
    let mut order = collect_huge(repeat_n(0, profiles.rows.len()));
    let mut room = [0; STRETCH];
    for start in (0..order.len()).step_by(STRETCH) {
        let places = &mut room[..STRETCH.min(order.len() - start)];
        profiles.rows.read(start, places);
        for place in &mut *places {
            let next = &mut next[*place as usize];
            *place = std::mem::replace(next, *next + 1);
            prefetch(Cache::L2, &order, *place as usize);
        }
        for (record, &place) in (start..).zip(&*places) {
            order[place as usize] = record as u32;
        }
    }
    order
}

/// Sorts each profile's part of `order` by time, on all threads.
fn sort_histories(order: &mut [u32], counts: &[u32], times: &[i64]) {
    /// The events of so many usually fit in the cache.
    const PROFILES_AT_A_TIME: usize = 1024;
    let mut rest = order;
    let groups = counts.chunks(PROFILES_AT_A_TIME).map(|counts| {
        let len = counts.iter().sum::<u32>() as usize;
        (rest.split_off_mut(..len).unwrap_or_default(), counts)
    });
    let most = counts.len() / PROFILES_AT_A_TIME;
    threads::map(most, groups, |(records, counts)| sort_by_time(records, counts, times));
}

/// Sorts each profile's `records`. `counts` has how many those are.
fn sort_by_time(records: &mut [u32], counts: &[u32], times: &[i64]) {
    // Fetching all times before any is compared lets their cache misses overlap.
    let mut keyed = Vec::from_iter(records.iter().map(|&record| (times[record as usize], record)));
    let mut start = 0;
    for &count in counts {
        keyed[start..][..count as usize].sort_unstable();
        start += count as usize;
    }
    for (place, (_, record)) in records.iter_mut().zip(keyed) {
        *place = record;
    }
}

/// The column with the cells of record `order[row]` in each row.
fn reordered(mut column: Column, order: &[u32]) -> Column {
    let has_one_each = has_one_each(&column.cells, order.len());
    let codes = &mut column.cells.codes;
    match (&mut column.values, &*codes) {
        // Each cell has its own key. Moving those lets the encoder read them in order.
        (Values::Numbers(numbers), Ints::Counting(_)) if has_one_each => {
            numbers.keys = collect_huge(order.iter().map(|&record| numbers.keys[record as usize]));
        }
        _ if has_one_each => *codes = codes.gathered(order),
        _ => column.cells = moved_cells(&column.cells, order),
    }
    column
}

/// For a column in which a record may have no cell, or several.
fn moved_cells(cells: &Cells, order: &[u32]) -> Cells {
    // A counting sort by record, whose result is then read in the new order.
    let mut starts = collect_huge(repeat_n(0_usize, order.len() + 2));
    cells.for_each(|record, _| starts[record as usize + 2] += 1);
    for record in 1..starts.len() {
        starts[record] += starts[record - 1];
    }
    let mut codes = collect_huge(repeat_n(0, cells.len()));
    cells.for_each(|record, code| {
        let next = &mut starts[record as usize + 1];
        codes[*next] = code;
        *next += 1;
    });
    let mut moved = Cells::default();
    for (row, &record) in (0..).zip(order) {
        for &code in &codes[starts[record as usize]..starts[record as usize + 1]] {
            moved.push(row, code);
        }
    }
    moved
}
