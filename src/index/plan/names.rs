//! Suggests what an unknown name or value may be a typo for.

use std::collections::BTreeSet;

use crate::index::QueryProblem;
use crate::index::layout::{Dictionary, IndexFile, Storage, TextColumn, key_of};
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
        Some(Storage::Texts(texts)) => match text_candidates(file, &texts, value)? {
            Some(spellings) => Ok(nearest(value, spellings.iter().map(String::as_str))),
            None => Ok(nearest(value, candidates(&texts.dictionary(file)?, value, MOST_COMPARED)?)),
        },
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
    let probes = probes(values.kind(), text);
    let indexes = around(&probes, values.len(), |key| values.lower_bound(key))?;
    indexes.into_iter().map(|index| values.spelling(index)).collect()
}

/// The same [`candidates`] as its dictionary has, unless it is cheaper to ask that.
fn text_candidates(
    file: &IndexFile,
    texts: &TextColumn<'_>,
    text: &str,
) -> Result<Option<Vec<String>>, FileError> {
    let probes = probes(texts.kind(), text);
    let probed = probes.iter().map(|(key, _)| key.as_str()).collect();
    let Some(keys) = texts.keys_around(file, probed, NEIGHBOURS as usize)? else { return Ok(None) };
    let lower_bound = |key: &str| Ok(keys.partition_point(|other| other.as_str() < key) as u64);
    let (mut reader, mut spellings) = (texts.reader()?, Vec::new());
    for index in around(&probes, keys.len() as u64, lower_bound)? {
        spellings.extend(reader.spelling(&keys[index as usize])?.map(str::to_owned));
    }
    Ok(Some(spellings))
}

/// The most values that are compared on each side of a probe.
const NEIGHBOURS: u64 = 48;

/// The keys near which to look for what `text` meant, each with how far to look on either side.
fn probes(kind: Kind, text: &str) -> Vec<(String, u64)> {
    let key = key_of(kind, text);
    let letters = Vec::from_iter(key.chars().take(64));
    let mut probes = vec![(key.into_owned(), NEIGHBOURS)];
    // A typo near the start sorts far away, unless it is undone: a letter too many, or two swapped.
    for at in 0..letters.len().saturating_sub(1).min(6) {
        let (mut shorter, mut swapped) = (letters.clone(), letters.clone());
        shorter.remove(at);
        swapped.swap(at, at + 1);
        probes.extend([shorter, swapped].map(|letters| (String::from_iter(letters), 1)));
    }
    probes
}

/// The positions near `probes`, among `len` ascending keys.
fn around(
    probes: &[(String, u64)],
    len: u64,
    lower_bound: impl Fn(&str) -> Result<u64, FileError>,
) -> Result<BTreeSet<u64>, FileError> {
    let mut positions = BTreeSet::new();
    for (key, each_side) in probes {
        let middle = lower_bound(key)?;
        positions.extend(middle.saturating_sub(*each_side)..len.min(middle + each_side));
    }
    Ok(positions)
}
