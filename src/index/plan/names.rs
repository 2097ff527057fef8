//! Suggests what an unknown name or value may be a typo for.

use std::collections::BTreeSet;

use super::events::has_name;
use crate::FileError;
use crate::index::QueryProblem;
use crate::index::layout::{Dictionary, IndexFile, Storage, TextColumn, key_of};
use crate::value::text::{fold, nearest};

pub(in crate::index) fn unknown_name(
    file: &IndexFile,
    name: &str,
) -> Result<QueryProblem, FileError> {
    /// The first unknown name ends a query, so this is paid once.
    const MOST_COMPARED: u64 = 100_000;
    if let Some(log) = file.log()
        && has_name(log.table(), &fold(name))?
    {
        return Ok(QueryProblem::OnlyOfEvents { name: name.to_owned() });
    }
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
    /// Text by row is in no order, and sorting more rows than these would delay the answer.
    const MOST_SORTED: u32 = 1 << 15;
    match file.catalogue()?.find(&fold(attribute))?.map(|column| column.storage) {
        Some(Storage::Dictionary(values)) => {
            Ok(nearest(value, candidates(&values, value, MOST_COMPARED)?))
        }
        Some(Storage::Texts(texts)) if texts.rows() <= MOST_SORTED => {
            Ok(nearest(value, candidates(&texts.dictionary(file)?, value, MOST_COMPARED)?))
        }
        Some(Storage::Texts(texts)) => {
            Ok(nearest(value, text_candidates(&texts, value)?.iter().map(String::as_str)))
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
    let key = key_of(values.kind(), text);
    // A typo near the start sorts far away, unless it is undone.
    let undone = corrections(&key, 6).into_iter().map(|key| (key, 1));
    let mut positions = BTreeSet::new();
    for (key, each_side) in undone.chain([(key.into_owned(), NEIGHBOURS)]) {
        let middle = values.lower_bound(&key)?;
        positions.extend(middle.saturating_sub(each_side)..values.len().min(middle + each_side));
    }
    positions.into_iter().map(|position| values.spelling(position)).collect()
}

/// The values among the [`corrections`] of `text`. Each takes one lookup by hash.
fn text_candidates(texts: &TextColumn<'_>, text: &str) -> Result<BTreeSet<String>, FileError> {
    let (mut reader, mut spellings) = (texts.reader()?, BTreeSet::new());
    for key in corrections(&key_of(texts.kind(), text), usize::MAX) {
        spellings.extend(reader.spelling(&key)?.map(str::to_owned));
    }
    Ok(spellings)
}

/// The most values that are compared on each side of an unknown one.
const NEIGHBOURS: u64 = 48;

/// `key` with a typo undone at one of its first `places`: a letter too many, or two swapped.
fn corrections(key: &str, places: usize) -> Vec<String> {
    let letters = Vec::from_iter(key.chars().take(64));
    let mut corrections = Vec::new();
    for at in 0..letters.len().min(places) {
        let mut shorter = letters.clone();
        shorter.remove(at);
        corrections.push(String::from_iter(shorter));
        if at + 1 < letters.len() {
            let mut swapped = letters.clone();
            swapped.swap(at, at + 1);
            corrections.push(String::from_iter(swapped));
        }
    }
    corrections
}
