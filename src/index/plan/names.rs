//! Suggests what an unknown name or value may be a slip for.

use crate::FileError;
use crate::index::layout::{Dictionary, IndexFile, Storage};
use crate::index::{QueryProblem, UnknownValue};
use crate::query::tree::Word;
use crate::value::text::{fold, nearest};

pub(in crate::index) fn unknown_name(
    file: &IndexFile,
    name: &str,
) -> Result<QueryProblem, FileError> {
    let catalogue = file.catalogue()?;
    let mut known = Vec::from_iter(file.id_name());
    for column in catalogue.columns() {
        known.push(column?.name);
    }
    for group in catalogue.tag_groups() {
        known.extend(neighbours(&group?, name)?);
    }
    known.retain(|name| !name.is_empty());
    let mut nearest = nearest(name, known);
    nearest.dedup();
    Ok(QueryProblem::UnknownName { name: name.to_owned(), nearest })
}

/// A value that no profile has. Looking for what was meant waits until someone asks.
#[derive(Clone)]
pub(in crate::index) struct Unmatched<'a> {
    attribute: &'a str,
    value: Word,
}

impl<'a> Unmatched<'a> {
    pub(super) fn new(attribute: &'a str, value: &Word) -> Self {
        Self { attribute, value: value.clone() }
    }

    pub(in crate::index) fn describe(&self, file: &IndexFile) -> Result<UnknownValue, FileError> {
        let value = self.value.text().into_owned();
        let known =
            match file.catalogue()?.find(&fold(self.attribute))?.map(|column| column.storage) {
                Some(Storage::Dictionary(values)) => neighbours(&values, &value)?,
                _ => Vec::new(),
            };
        let attribute = self.attribute.to_owned();
        Ok(UnknownValue { attribute, nearest: nearest(&value, known), value })
    }
}

/// The values that sort around `text`: all of them, unless there are too many to compare at once.
fn neighbours<'a>(values: &Dictionary<'a>, text: &str) -> Result<Vec<&'a str>, FileError> {
    const EACH_SIDE: u64 = 50_000;
    let place = values.lower_bound(&fold(text))?;
    (place.saturating_sub(EACH_SIDE)..values.len().min(place + EACH_SIDE))
        .map(|place| values.spelling(place))
        .collect()
}
