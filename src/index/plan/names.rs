//! Suggests what an unknown name or value may be a typo for.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::index::QueryProblem;
use crate::index::layout::{Dictionary, IndexFile, Storage};
use crate::value::text::{fold, nearest};
use crate::{FileError, Kind};

pub(in crate::index) fn unknown_name(
    file: &IndexFile,
    name: &str,
) -> Result<QueryProblem, FileError> {
    /// The first unknown name ends a query, so this is paid once.
    const MOST_COMPARED: u64 = 100_000;
    let catalogue = file.catalogue()?;
    let mut known = Vec::from_iter(file.id_name());
    for column in catalogue.columns() {
        known.push(column?.name);
    }
    for group in catalogue.tag_groups() {
        known.extend(candidates(&group?, name, MOST_COMPARED)?);
    }
    known.retain(|name| !name.is_empty());
    let mut nearest = nearest(name, known);
    nearest.dedup();
    Ok(QueryProblem::UnknownName { name: name.to_owned(), nearest })
}

/// The values of `attribute` that `value` may be a typo for, nearest first.
pub(super) fn similar_values(
    file: &IndexFile,
    attribute: &str,
    value: &str,
) -> Result<Vec<String>, FileError> {
    /// One query can have any number of unknown values.
    const MOST_COMPARED: u64 = 4096;
    match file.catalogue()?.find(&fold(attribute))?.map(|column| column.storage) {
        Some(Storage::Dictionary(values)) => {
            Ok(nearest(value, candidates(&values, value, MOST_COMPARED)?))
        }
        _ => Ok(Vec::new()),
    }
}

/// The values to compare `text` with: all, if there are at most `most`, or else a few that sort
/// near it.
fn candidates<'a>(
    values: &Dictionary<'a>,
    text: &str,
    most: u64,
) -> Result<Vec<&'a str>, FileError> {
    if values.len() <= most {
        return (0..values.len()).map(|index| values.spelling(index)).collect();
    }
    let around = |key: &str, each_side: u64| -> Result<Range<u64>, FileError> {
        let middle = values.lower_bound(key)?;
        Ok(middle.saturating_sub(each_side)..values.len().min(middle + each_side))
    };
    let key = if values.kind() == Kind::Exact { text.into() } else { fold(text) };
    let mut indexes = BTreeSet::from_iter(around(&key, 48)?);
    // A typo near the start sorts far away, unless it is undone: a letter too many, or two swapped.
    let letters = Vec::from_iter(key.chars().take(64));
    for at in 0..letters.len().saturating_sub(1).min(6) {
        let (mut shorter, mut swapped) = (letters.clone(), letters.clone());
        shorter.remove(at);
        swapped.swap(at, at + 1);
        indexes.extend(around(&String::from_iter(shorter), 1)?);
        indexes.extend(around(&String::from_iter(swapped), 1)?);
    }
    indexes.into_iter().map(|index| values.spelling(index)).collect()
}
