//! What can be wrong with events on their way into an index.

use crate::ErrorCategory;
use crate::value::text::Quoted;

/// Why events could not be stored. It comes as [`IndexError::Events`](super::IndexError::Events).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EventProblem {
    /// The column that was named as the events' time is absent, or holds something else.
    #[error("the events have no column {} of dates or times", Quoted(name))]
    NoTimeColumn {
        /// The name that was given.
        name: String,
    },
    /// An event has no time.
    #[error("an event has no time in {}; give it one, or leave the event out", Quoted(column))]
    NoTime {
        /// The name of the time column.
        column: String,
        /// Which event of the input, counted from 0.
        record: u32,
    },
    /// Two logs have their times in columns of different names.
    #[error("the events' time is in {}, not in {}", Quoted(held), Quoted(given))]
    OtherTimeColumn {
        /// The name in the earlier log.
        held: String,
        /// The name in the later one.
        given: String,
    },
    /// Two logs tell their events apart in different ways.
    #[error("the events have {}, but these come with {}", event_id(held), event_id(given))]
    OtherEventId {
        /// The column of event ids in the earlier log, if it has one.
        held: Option<String>,
        /// That of the later one.
        given: Option<String>,
    },
    /// A log holds at most 2^32 - 1 events.
    #[error("an index holds at most {} events; expire old ones, or split the profiles", u32::MAX)]
    TooMany,
}

impl EventProblem {
    pub(super) fn category(&self) -> ErrorCategory {
        match self {
            Self::TooMany => ErrorCategory::Limit,
            _ => ErrorCategory::BadData,
        }
    }
}

fn event_id(column: &Option<String>) -> String {
    match column {
        Some(name) => format!("their ids in {}", Quoted(name)),
        None => "no event id".to_owned(),
    }
}
