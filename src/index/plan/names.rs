//! Suggests what an unknown name or value may be a slip for.

use crate::FileError;
use crate::index::layout::{Dictionary, IndexFile, Storage};
use crate::index::{QueryProblem, UnknownValue};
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
    value: String,
}

impl<'a> Unmatched<'a> {
    pub(super) fn new(attribute: &'a str, value: &str) -> Self {
        Self { attribute, value: value.to_owned() }
    }

    pub(in crate::index) fn describe(&self, file: &IndexFile) -> Result<UnknownValue, FileError> {
        let known =
            match file.catalogue()?.find(&fold(self.attribute))?.map(|column| column.storage) {
                Some(Storage::Dictionary(values)) => neighbours(&values, &self.value)?,
                _ => Vec::new(),
            };
        let (attribute, value) = (self.attribute.to_owned(), self.value.clone());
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
