//! The column of a batch that has the ids.

use super::{Batch, BatchError, CellError, CellProblem, Column, Values};
use crate::value::text::{fold, nearest};
use crate::{Id, Kind};

/// Values that are all ids: integers or text, and none missing.
#[derive(Clone, Copy)]
pub(crate) struct Ids<'a>(&'a Values);

impl<'a> Ids<'a> {
    pub(crate) fn of(column: &'a Column) -> Result<Self, CellError> {
        let values = column.values();
        let first_missing = match values {
            _ if column.is_empty() => None,
            _ if column.list_ends().is_some() => return Err(CellProblem::List.at(0, column.name())),
            Values::Ints(ids) => ids.iter().position(Option::is_none),
            Values::Unsigned(ids) => ids.iter().position(Option::is_none),
            Values::Decimals { units, scale: 0 } => units.iter().position(Option::is_none),
            Values::Texts(ids) => {
                ids.iter().position(|id| id.is_none_or(|id| id.trim().is_empty()))
            }
            _ if let Some(value) = values.get(0) => {
                let (given, value) = (values.kind().unwrap_or(Kind::Category), value.to_string());
                return Err(CellProblem::IdKind { given, value }.at(0, column.name()));
            }
            _ => Some(0),
        };
        match first_missing {
            Some(row) => Err(CellProblem::MissingId.at(row, column.name())),
            None => Ok(Self(values)),
        }
    }

    pub(crate) fn len(self) -> usize {
        self.0.len()
    }

    /// The id in `row` as its column spells it, if that holds text.
    #[inline]
    pub(crate) fn text(self, row: usize) -> Option<&'a str> {
        if let Values::Texts(ids) = self.0 { ids.get(row) } else { None }
    }

    #[inline]
    pub(crate) fn get(self, row: usize) -> Id {
        let id = match self.0 {
            Values::Ints(ids) => ids[row].map(Id::from),
            Values::Unsigned(ids) => ids[row].map(Id::from),
            Values::Decimals { units, .. } => units[row].map(Id::from),
            _ => self.text(row).map(Id::from),
        };
        id.expect("the column was checked")
    }
}

impl Batch {
    /// The position of the column that has this name, in any letter case, and its ids.
    pub(crate) fn ids(&self, name: &str) -> Result<(usize, Ids<'_>), BatchError> {
        let (names, key) = (self.columns.iter().map(Column::name), fold(name));
        match names.clone().position(|name| fold(name) == key) {
            Some(position) => Ok((position, Ids::of(&self.columns[position])?)),
            None => {
                let suggestions = nearest(name, names);
                Err(BatchError::NoIdColumn { column: name.to_owned(), suggestions })
            }
        }
    }
}
