//! Suggests what an unknown name or value may be a slip for.

use crate::index::layout::{Dictionary, IndexFile, Storage};
use crate::index::{QueryProblem, UnknownValue};
use crate::query::tree::Word;
use crate::value::text::{fold, nearest};
use crate::{FileError, Id};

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

/// A value or an id that no profile has. Looking for what was meant waits until someone asks.
#[derive(Clone)]
pub(in crate::index) enum Unmatched<'a> {
    Value { attribute: &'a str, value: Word },
    Id(Id),
}

impl Unmatched<'_> {
    pub(in crate::index) fn describe(&self, file: &IndexFile) -> Result<UnknownValue, FileError> {
        let (attribute, value, known) = match self {
            // An id that is spelled nearly the same is someone else.
            Self::Id(id) => (file.id_name().unwrap_or("@id"), id.to_string(), Vec::new()),
            Self::Value { attribute, value } => {
                let value = value.text().into_owned();
                let column = file.catalogue()?.find(&fold(attribute))?;
                let known = match column.map(|column| column.storage) {
                    Some(Storage::Dictionary(values)) => neighbours(&values, &value)?,
                    _ => Vec::new(),
                };
                (*attribute, value, known)
            }
        };
        Ok(UnknownValue { attribute: attribute.to_owned(), nearest: nearest(&value, known), value })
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
