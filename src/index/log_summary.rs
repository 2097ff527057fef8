//! What an index's log holds, at a glance.

use std::sync::Arc;

use super::plan::log_of;
use super::{Attribute, IndexError, Parts, SelectOptions, Selection, Summary, TagIndex};
use crate::{Query, Value};

/// An index's events, at a glance. Made by [`TagIndex::log_summary`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct LogSummary {
    /// How many events there are.
    pub events: u64,
    /// The profiles that have any.
    pub profiles: u64,
    /// The date or time of the first event and of the last.
    pub span: Option<(Value, Value)>,
    /// The events' columns. Where these count profiles or members, they count events here.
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
        LogSummary::of(Arc::new(self.clone()))
    }
}

impl LogSummary {
    pub(crate) fn of(parts: Arc<dyn Parts>) -> Result<Option<Self>, IndexError> {
        let Some(log) = parts.template().file.log() else { return Ok(None) };
        let time = log.time()?.0.name;
        let events = Selection::of_events(
            Arc::clone(&parts),
            &Query::everyone(),
            &SelectOptions::default(),
        )?;
        let (mut columns, mut span) = (Vec::new(), None);
        for column in events.scope().attributes()? {
            let summary = events.summary(column.name())?;
            if column.name() == time {
                span.clone_from(&summary.range);
            }
            columns.push((column, summary));
        }
        let mut profiles = 0;
        for number in 0..parts.count() {
            let active = log_of(&parts.open(number)?.file)?.owners()?.active_words();
            profiles += active.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
        }
        Ok(Some(Self { events: events.count(), profiles, span, columns }))
    }
}
