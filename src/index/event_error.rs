//! What can be wrong with events on their way into an index.

use crate::value::text::Quoted;
use crate::{ErrorCategory, Kind};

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
    /// An event has no id of its own, in a log that has such ids.
    #[error("an event has no id in {}; give it one, or leave the event out", Quoted(column))]
    NoEventId {
        /// The name of the column of event ids.
        column: String,
        /// Which event of the input, counted from 0.
        record: u32,
    },
    /// Events equal those of an earlier load, and may have been sent twice.
    #[error(
        "{count} of the events would repeat those of an earlier load; skip repeats if they were \
         sent again, or keep them if they happened again"
    )]
    Repeated {
        /// How many.
        count: u64,
        /// The first of them in the input, counted from 0. A merge has none.
        record: Option<u32>,
    },
    /// A row of a data file equals a stored event, except in columns that the log lacks.
    #[error(
        "an event equals a stored one, except in columns that the log lacks; leave those out if it \
         was sent again, or keep repeats if it happened again"
    )]
    RepeatedButFor {
        /// The names of those columns.
        columns: Vec<String>,
        /// The first such row in the input, counted from 0.
        record: u32,
    },
    /// Two different events have one event id.
    #[error(
        "two different events have the id {} in {}; correct one, or let the later win",
        Quoted(id),
        Quoted(column)
    )]
    SameEventId {
        /// The name of the column of event ids.
        column: String,
        /// The id, as it is printed.
        id: String,
        /// Which events of the input the earlier and the later are, unless they were stored.
        records: [Option<u32>; 2],
    },
    /// The index has a fixed schema without a log.
    #[error("the schema has no events; build with one that has")]
    NotInSchema,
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
    /// An event's value would be lost or rounded in its column.
    #[error(
        "an event has the value {} for {}, which does not fit a column of {kind} values without \
         loss; correct the value, or declare another kind",
        Quoted(value),
        Quoted(column)
    )]
    Misfit {
        /// The column's name.
        column: String,
        /// The kind that it has, or would need.
        kind: Kind,
        /// The value, as it is printed.
        value: String,
    },
    /// One event was given two values for a one-valued column.
    #[error(
        "an event has two values for {}: {} and {}; make it a list, or give one",
        Quoted(column),
        Quoted(&values[0]),
        Quoted(&values[1])
    )]
    TwoValues {
        /// The column's name.
        column: String,
        /// The earlier value and the later, as they are printed.
        values: [String; 2],
    },
    /// The column of the events' times or ids is to be dropped.
    #[error("{} has the events' times or ids, so it can be renamed but not dropped", Quoted(name))]
    NeededColumn {
        /// The column's name.
        name: String,
    },
    /// Every event would be deleted, by a condition other than `*`.
    #[error(
        "the condition matches every event ({events}); to delete them all, use the condition `*`"
    )]
    DeletesAll {
        /// How many there are.
        events: u64,
    },
    /// A log holds at most 2^32 - 1 events.
    #[error("an index holds at most {} events; expire old ones, or split the profiles", u32::MAX)]
    TooMany,
}

impl EventProblem {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self {
            Self::TooMany => ErrorCategory::Limit,
            Self::NeededColumn { .. } | Self::DeletesAll { .. } => ErrorCategory::BadQuery,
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
