//! What an index's log holds, at a glance.

use super::{Attribute, IndexError, Summary, TagIndex};
use crate::{Query, Value};

/// An index's events, at a glance. Made by [`TagIndex::log_summary`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogSummary {
    /// How many events there are.
    pub events: u64,
    /// The profiles that have any.
    pub profiles: u64,
    /// The date or time of the first event and of the last.
    pub span: Option<(Value, Value)>,
    /// The events' columns. What each says of profiles is said of events.
    pub columns: Vec<(Attribute, Summary)>,
}

impl TagIndex {
    /// The size, span of time and columns of the log, if the index has one.
    ///
    /// It takes a [summary](super::Selection::summary) of each column.
    ///
    /// # Errors
    ///
    /// If the file is damaged.
    pub fn log_summary(&self) -> Result<Option<LogSummary>, IndexError> {
        let Some((log, table)) = self.file.log().zip(self.log_table()) else { return Ok(None) };
        let (events, time) = (table.select(Query::everyone())?, log.time()?.0.name);
        let (mut columns, mut span) = (Vec::new(), None);
        for column in table.attributes()? {
            let summary = events.summary(column.name())?;
            if column.name() == time {
                span.clone_from(&summary.range);
            }
            columns.push((column, summary));
        }
        let active = log.owners()?.active_words().iter();
        let profiles = active.map(|word| u64::from(word.count_ones())).sum();
        Ok(Some(LogSummary { events: table.len(), profiles, span, columns }))
    }
}
