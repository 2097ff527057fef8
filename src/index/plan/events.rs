//! Conditions on events, and the errors for a name that is on the wrong side of a measure.

use super::{Planner, SelectOptions};
use crate::index::layout::{EventLog, IndexFile};
use crate::index::{IndexError, QueryProblem};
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

    /// Whether a name that the planner's table lacks belongs to the other table of its index.
    pub(super) fn is_misplaced(&self, key: &str) -> Result<bool, FileError> {
        match (self.host, self.scope().events()) {
            (Some(host), _) => Ok(host.is_id(key) || self.scope().profiles().has_name(key)?),
            (None, Some(events)) => events.has_name(key),
            (None, None) => Ok(false),
        }
    }
}
