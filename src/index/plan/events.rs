//! Conditions on events, and the errors for a name that is on the wrong side of a measure.

use super::{Planner, SelectOptions, unknown_name};
use crate::index::layout::{EventLog, IndexFile};
use crate::index::{IndexError, QueryProblem};
use crate::value::text::fold;
use crate::{FileError, Query};

/// The log of an index that is asked about events.
pub(in crate::index) fn log_of(file: &IndexFile) -> Result<&EventLog, IndexError> {
    file.log().ok_or_else(|| QueryProblem::NoEvents.into())
}

impl<'a: 'q, 'q> Planner<'a, 'q> {
    /// Plans conditions on the events of the index `file`. Its rows are those of the log's table.
    pub(in crate::index) fn of_events(
        file: &'a IndexFile,
        query: &'q Query,
        options: &'q SelectOptions,
    ) -> Result<Self, IndexError> {
        Ok(Self::new(log_of(file)?.table(), query, options)?.inside(Some(file)))
    }
}

impl<'q> Planner<'_, 'q> {
    /// Says of which index, if any, the planner's file is the table of events.
    pub(in crate::index) fn inside(self, host: Option<&'q IndexFile>) -> Self {
        Self { host, ..self }
    }

    /// Whether a folded name is the id column's. The row numbers of a log are nobody's ids.
    pub(super) fn is_id(&self, key: &str) -> bool {
        self.host.is_none() && self.file.is_id(key)
    }

    /// What is wrong with a name that the planner's file lacks.
    pub(super) fn unknown(&self, name: &str) -> Result<QueryProblem, FileError> {
        match self.host {
            Some(host) => unknown_column(host, self.file, name),
            None => unknown_name(self.file, name),
        }
    }

    /// Whether a name that the planner's file lacks belongs to the other table of its index.
    pub(super) fn is_misplaced(&self, key: &str) -> Result<bool, FileError> {
        match (self.host, self.file.log()) {
            (Some(host), _) => Ok(host.is_id(key) || has_name(host, key)?),
            (None, Some(log)) => has_name(log.table(), key),
            (None, None) => Ok(false),
        }
    }
}

/// What is wrong with a name that `table`, the log of `host`, lacks.
pub(in crate::index) fn unknown_column(
    host: &IndexFile,
    table: &IndexFile,
    name: &str,
) -> Result<QueryProblem, FileError> {
    let key = fold(name);
    if host.is_id(&key) || has_name(host, &key)? {
        return Ok(QueryProblem::NotOfEvents { name: name.to_owned() });
    }
    unknown_name(table, name)
}

/// Whether an attribute or a tag has this folded name.
pub(super) fn has_name(file: &IndexFile, key: &str) -> Result<bool, FileError> {
    let catalogue = file.catalogue()?;
    Ok(catalogue.find(key)?.is_some() || catalogue.tag(key).next().transpose()?.is_some())
}
