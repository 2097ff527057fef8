//! Finds the members whose nearly unique text may be among the commonest in all parts together.
//!
//! A value that is rare in one part may be common in another, so no part can cut its rows alone.
//! But to merge all their rows would take hundreds of bytes a member. So the parts first add up
//! their counts by a hash of each value. They then rank values alike, and a value that is among the
//! first of all is among the first of each part that has it.

use std::sync::Arc;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::count::Counter;
use super::partial::GroupKey;
use super::plan::Plan;
use super::texts::{self, Counted};
use crate::index::describe::source::Source;
use crate::index::eval::{Mask, Node};
use crate::index::layout::{IndexFile, TextColumn};
use crate::index::plan::Content;
use crate::index::sets::Set;
use crate::index::{Cancellation, IndexError, Selection, across};

/// A value of one part. Its hash is wide enough to stand for it among trillions.
struct Hashed {
    hash: u128,
    value: Counted,
}

/// For each part, its members without those whose value cannot be among the `top` commonest.
///
/// `None` unless the facet is by one attribute, which some part stores by row.
pub(super) fn members(
    plan: &Plan,
    audience: &Selection,
    top: usize,
) -> Result<Option<Vec<Arc<Mask>>>, IndexError> {
    let [(source, _)] = &plan.axes[..] else { return Ok(None) };
    let (parts, cancellation) = (audience.parts(), audience.cancellation());
    let columns = parts.iter().map(|part| by_row(source, part.file()));
    let columns = columns.collect::<Result<Vec<_>, _>>()?;
    if columns.iter().all(Option::is_none) {
        return Ok(None);
    }

    let mut values = across(parts.iter().zip(&columns), |(part, column)| {
        let mut values = match column {
            Some(column) => hash_texts(part.file(), column, part.mask(), cancellation)?,
            None => hash_groups(&Counter::new(plan, part.file(), cancellation), part.mask())?,
        };
        values.sort_unstable_by_key(|hashed| hashed.hash);
        Ok::<_, IndexError>(values)
    })?;
    add_up(&mut values, cancellation)?;

    let narrowed = across(parts.iter().zip(&columns).zip(values), |((part, column), values)| {
        let Some(column) = column.as_ref().filter(|_| values.len() > top) else {
            return Ok(Arc::clone(part.mask()));
        };
        let mut values = Vec::from_iter(values.into_iter().map(|hashed| hashed.value));
        // Texts are read fastest in the order of their rows.
        values.sort_unstable_by_key(|value| value.row);
        let (mut reader, mut rows) = (column.reader()?, Vec::new());
        for value in texts::largest(column, &values, top, cancellation)? {
            let key = reader.key(value.row)?.into_owned();
            reader.find(&key, &mut rows)?;
        }
        rows.retain(|&row| part.mask().contains(row));
        let first = Node::set(Set::of_rows(rows), part.file().rows());
        let kept = Node::or([first, !source.present(part.file())?]);
        Ok::<_, IndexError>(Arc::new(part.mask().try_narrow(&kept, cancellation)?))
    })?;
    Ok(Some(narrowed))
}

fn by_row<'a>(
    source: &'a Source,
    file: &'a IndexFile,
) -> Result<Option<TextColumn<'a>>, IndexError> {
    if !source.kind.is_text() {
        return Ok(None);
    }
    Ok(match source.field(file)?.content {
        Content::Texts(column) => Some(column),
        _ => None,
    })
}

fn hash_texts(
    file: &IndexFile,
    column: &TextColumn<'_>,
    members: &Mask,
    cancellation: &Cancellation,
) -> Result<Vec<Hashed>, IndexError> {
    let (values, mut reader) =
        (texts::values(file, column, members, cancellation)?, column.reader()?);
    let mut hashed = Vec::with_capacity(values.len());
    for value in values {
        cancellation.check_at(hashed.len())?;
        hashed.push(Hashed { hash: xxh3_128(reader.key(value.row)?.as_bytes()), value });
    }
    Ok(hashed)
}

/// The values of a part that has a dictionary. It keeps all its members, so they need no row.
fn hash_groups(counter: &Counter<'_>, members: &Mask) -> Result<Vec<Hashed>, IndexError> {
    let (partial, mut hashed) = (counter.count(members)?, Vec::new());
    for (row, &count) in partial.counts.iter().enumerate() {
        if let GroupKey::Text(key) = &partial.groups[0][partial.positions(row)[0]].key {
            hashed
                .push(Hashed { hash: xxh3_128(key.as_bytes()), value: Counted { row: 0, count } });
        }
    }
    Ok(hashed)
}

/// Gives each value its count in all `parts`, which are sorted by hash. It takes a stretch of the
/// hashes at a time, so that its table stays in the processor's cache.
fn add_up(parts: &mut [Vec<Hashed>], cancellation: &Cancellation) -> Result<(), IndexError> {
    const VALUES_A_STRETCH: usize = 1 << 13;
    let stretches = (parts.iter().map(Vec::len).sum::<usize>() / VALUES_A_STRETCH + 1) as u128;
    let mut rests = Vec::from_iter(parts.iter_mut().map(Vec::as_mut_slice));
    let mut totals = HashMap::<u128, u64>::default();
    for stretch in 1..=stretches {
        cancellation.check()?;
        let last = if stretch < stretches { u128::MAX / stretches * stretch } else { u128::MAX };
        let mut values = Vec::new();
        for rest in &mut rests {
            let len = rest.iter().take_while(|hashed| hashed.hash <= last).count();
            values.extend(rest.split_off_mut(..len).into_iter().flatten());
        }
        totals.clear();
        for Hashed { hash, value } in &values {
            *totals.entry(*hash).or_default() += value.count;
        }
        for Hashed { hash, value } in values {
            value.count = totals[hash];
        }
    }
    Ok(())
}
