//! Counts by nearly unique text from where it lies, without making a dictionary of it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::RandomState;

use super::partial::{Group, GroupKey, Partial};
use crate::Kind;
use crate::index::describe::Bin;
use crate::index::eval::{Mask, threads_for};
use crate::index::layout::{IndexFile, TextColumn, memory, sort_by_text};
use crate::index::{Cancellation, IndexError};
use crate::sys::threads;
use crate::value::texts::Texts;

/// With fewer members than one in this many rows, it is quicker to read only their texts.
const SMALL_AUDIENCE: u32 = 8;
/// The rows that a thread reads at a time.
const STRETCH: usize = 1 << 14;

/// A value, as one of the rows that have it, with its number of members.
#[derive(Clone, Copy)]
pub(super) struct Counted {
    pub(super) row: u32,
    pub(super) count: u64,
}

/// Given `top`, only that many of the largest rows.
pub(super) fn count(
    file: &IndexFile,
    column: &TextColumn<'_>,
    members: &Mask,
    top: Option<usize>,
    cancellation: &Cancellation,
) -> Result<Partial, IndexError> {
    let mut values = values(file, column, members, cancellation)?;
    if let Some(top) = top.filter(|&top| top < values.len()) {
        values = largest(column, &values, top, cancellation)?;
    }

    let (mut reader, mut keys, mut labels) = (column.reader()?, Texts::default(), Vec::new());
    let may_be_respelled =
        is_small(members, column) && column.kind() != Kind::Exact && !column.is_unique();
    for (step, value) in values.iter().enumerate() {
        cancellation.check_at(step)?;
        keys.push(&reader.key(value.row)?);
        let usual = if may_be_respelled { reader.spelling(keys.get(step as u32))? } else { None };
        labels.push(match usual {
            Some(spelling) => spelling.to_owned(),
            None => reader.text(value.row)?.to_owned(),
        });
    }
    let check = |step| cancellation.check_at(step).map_err(IndexError::from);
    let (mut groups, mut counts) = (Vec::with_capacity(values.len()), Vec::new());
    for value in sort_by_text((0..values.len() as u32).collect(), &keys, check)? {
        let label = Bin::Value(std::mem::take(&mut labels[value as usize]).into());
        groups.push(Group { key: GroupKey::Text(keys.get(value).into()), label });
        counts.push(values[value as usize].count);
    }
    Ok(Partial {
        members: members.len().into(),
        positions: (0..groups.len()).collect(),
        groups: vec![groups],
        counts,
        totals: Vec::new(),
    })
}

/// The values that `members` have, by ascending row.
pub(super) fn values(
    file: &IndexFile,
    column: &TextColumn<'_>,
    members: &Mask,
    cancellation: &Cancellation,
) -> Result<Vec<Counted>, IndexError> {
    memory::require(&[file], 0)?;
    if is_small(members, column) {
        count_own_rows(column, members, cancellation)
    } else {
        count_in_stored_order(column, members, cancellation)
    }
}

fn is_small(members: &Mask, column: &TextColumn<'_>) -> bool {
    members.len() < column.rows() / SMALL_AUDIENCE
}

/// Each value by its first member, ascending.
fn count_own_rows(
    column: &TextColumn<'_>,
    members: &Mask,
    cancellation: &Cancellation,
) -> Result<Vec<Counted>, IndexError> {
    let (mut reader, mut keys, mut rows) = (column.reader()?, Texts::default(), Vec::new());
    for (step, row) in members.rows_after(0).enumerate() {
        cancellation.check_at(step)?;
        if !reader.text(row)?.is_empty() {
            keys.push(&reader.key(row)?);
            rows.push(row);
        }
    }
    let (mut values, mut positions) = (Vec::new(), HashMap::default());
    positions.reserve(rows.len());
    for (number, row) in (0..).zip(rows) {
        let position = *positions.entry(keys.get(number)).or_insert(values.len());
        if position == values.len() {
            values.push(Counted { row, count: 0 });
        }
        values[position].count += 1;
    }
    Ok(values)
}

/// Each value by the row with its usual spelling, ascending. Equal values are stored together, so
/// only neighbours are compared, and their texts only if their hashes agree.
fn count_in_stored_order(
    column: &TextColumn<'_>,
    members: &Mask,
    cancellation: &Cancellation,
) -> Result<Vec<Counted>, IndexError> {
    let hashes = if column.is_unique() { None } else { Some(hashes(column, cancellation)?) };
    let (mut reader, mut other_reader) = (column.reader()?, column.reader()?);
    let (mut counts, mut usual) = (vec![0_u32; column.rows() as usize], None);
    for (step, row) in column.rows_by_value()?.into_iter().enumerate() {
        cancellation.check_at(step)?;
        let first = match (usual, &hashes) {
            (Some(first), Some(hashes))
                if hashes[first as usize] == hashes[row as usize]
                    && other_reader.key(first)? == reader.key(row)? =>
            {
                first
            }
            _ => row,
        };
        counts[first as usize] += u32::from(members.contains(row));
        usual = Some(first);
    }
    let values = (0..).zip(counts).map(|(row, count)| Counted { row, count: count.into() });
    Ok(values.filter(|value| value.count > 0).collect())
}

/// A hash of each row's key.
fn hashes(column: &TextColumn<'_>, cancellation: &Cancellation) -> Result<Vec<u32>, IndexError> {
    let (mut hashes, hasher) = (vec![0; column.rows() as usize], RandomState::default());
    let stretches = hashes.chunks_mut(STRETCH).enumerate();
    let outcomes = threads::map(threads_to_read(column.rows() as usize), stretches, |stretch| {
        cancellation.check()?;
        let ((number, hashes), mut reader) = (stretch, column.reader()?);
        for (row, hash) in (number * STRETCH..).zip(hashes) {
            *hash = hasher.hash_one(reader.key(row as u32)?) as u32;
        }
        Ok(())
    });
    outcomes.into_iter().collect::<Result<(), IndexError>>()?;
    Ok(hashes)
}

/// The `top` values with most members, ties by key. There must be more than that.
pub(super) fn largest(
    column: &TextColumn<'_>,
    values: &[Counted],
    top: usize,
    cancellation: &Cancellation,
) -> Result<Vec<Counted>, IndexError> {
    let mut counts = Vec::from_iter(values.iter().map(|value| Reverse(value.count)));
    let Reverse(least) = *counts.select_nth_unstable(top).1;
    let by_thread = threads::share(threads_to_read(values.len()), values.chunks(STRETCH), |own| {
        let (mut reader, mut best) = (column.reader()?, BinaryHeap::<(_, String, _)>::new());
        for stretch in own {
            cancellation.check()?;
            for value in stretch.iter().filter(|value| value.count >= least) {
                let (rank, key) = (Reverse(value.count), reader.key(value.row)?);
                let beats = |worst: &(_, String, _)| (rank, &*key) < (worst.0, &worst.1[..]);
                if best.len() < top || best.peek().is_some_and(beats) {
                    best.push((rank, key.into_owned(), value.row));
                }
                if best.len() > top {
                    best.pop();
                }
            }
        }
        Ok::<_, IndexError>(best)
    });
    let mut best = Vec::new();
    for own in by_thread {
        best.extend(own?);
    }
    best.sort_unstable();
    Ok(best.into_iter().take(top).map(|(Reverse(count), _, row)| Counted { row, count }).collect())
}

fn threads_to_read(texts: usize) -> usize {
    /// Reading a text takes about as long as a pass over this many bytes of a set.
    const BYTES_A_TEXT: usize = 256;
    threads_for(texts.saturating_mul(BYTES_A_TEXT))
}
