//! Suggests what an unknown name or value may be a typo for.

use std::collections::{BTreeMap, BTreeSet};

use super::Scope;
use crate::FileError;
use crate::index::layout::{Dictionary, IndexFile, Storage, TextColumn, key_of};
use crate::index::{IndexError, QueryProblem};
use crate::value::Shape;
use crate::value::text::{fold, nearest};

/// What is wrong with a name that the profiles of one file lack.
pub(in crate::index) fn unknown_name(
    file: &IndexFile,
    name: &str,
) -> Result<QueryProblem, FileError> {
    Scope::of(file).unknown_name(name)
}

impl Scope<'_> {
    /// What is wrong with a name that the table lacks in every part.
    pub(in crate::index) fn unknown_name(self, name: &str) -> Result<QueryProblem, FileError> {
        /// The first unknown name ends a query, so this is paid once.
        const MOST_COMPARED: u64 = 100_000;
        let (key, name) = (fold(name), name.to_owned());
        if self.is_log {
            if self.index.is_id(&key) || self.profiles().has_name(&key)? {
                return Ok(QueryProblem::NotOfEvents { name });
            }
        } else if let Some(events) = self.events()
            && events.has_name(&key)?
        {
            return Ok(QueryProblem::OnlyOfEvents { name });
        }
        let form = self.full_form()?;
        let (mut known, mut tags) = (Vec::from_iter(form.id_name()), Vec::new());
        for column in form.catalogue()?.columns() {
            let column = column?;
            known.push(column.name);
            if column.shape == Shape::Tags {
                tags.extend(self.values_near(column.name, &name, MOST_COMPARED)?);
            }
        }
        known.extend(tags.iter().map(String::as_str));
        known.retain(|name| !name.is_empty());
        let mut nearest = nearest(&name, known);
        nearest.dedup();
        Ok(QueryProblem::UnknownName { name, nearest })
    }

    /// The error for a name that is given for its values, and is no attribute or tag.
    pub(in crate::index) fn unknown_field(self, name: &str) -> IndexError {
        if !self.is_log && self.index.is_id(&fold(name)) {
            return QueryProblem::BareId { name: name.to_owned() }.into();
        }
        self.unknown_name(name).map_or_else(Into::into, Into::into)
    }

    /// The values of `attribute` that `value` may be a typo for, nearest first.
    pub(super) fn similar_values(
        self,
        attribute: &str,
        value: &str,
    ) -> Result<Vec<String>, FileError> {
        /// One query can have any number of unknown values.
        const MOST_COMPARED: u64 = 4096;
        Ok(nearest(value, self.values_near(attribute, value, MOST_COMPARED)?))
    }

    /// Each part's [`candidates`] among the values of `attribute`, once each and in order of key.
    fn values_near(self, attribute: &str, text: &str, most: u64) -> Result<Vec<String>, FileError> {
        /// Text by row is in no order, and sorting more rows than these would delay the answer.
        const MOST_SORTED: u32 = 1 << 15;
        let mut by_key = BTreeMap::new();
        for table in self.tables() {
            let table = table?;
            let Some(column) = table.catalogue()?.find(&fold(attribute))? else { continue };
            let add = |spelling: &str| {
                let key = key_of(column.kind, spelling).into_owned();
                by_key.entry(key).or_insert_with(|| spelling.to_owned());
            };
            match column.storage {
                Storage::Dictionary(values) => {
                    candidates(&values, text, most)?.into_iter().for_each(add);
                }
                Storage::Texts(texts) if texts.rows() <= MOST_SORTED => {
                    candidates(&texts.dictionary(table)?, text, most)?.into_iter().for_each(add);
                }
                Storage::Texts(texts) => {
                    text_candidates(&texts, text)?.iter().map(String::as_str).for_each(add);
                }
                Storage::Slices(_) => {}
            }
        }
        Ok(by_key.into_values().collect())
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
