//! How the events that a program gives are stored.

use crate::index::Repeats;
use crate::index::layout::{EventLog, EventRoles};
use crate::index::write::stage::{Staged, Values};
use crate::value::text::fold;

/// Options for the events of a [`Builder`](crate::index::Builder) or an
/// [`Editor`](crate::index::Editor). A column that is not named is the one that the index has.
#[derive(Clone, Debug, Default)]
pub struct EventOptions {
    time: Option<String>,
    event_id: Option<String>,
    last_wins: bool,
    repeats: Repeats,
}

impl EventOptions {
    /// The columns that the log has, and an error for any repeat.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the column of dates or times, which every event must have. In a new log it is `time`.
    #[must_use]
    pub fn time(mut self, column: impl Into<String>) -> Self {
        self.time = Some(column.into().trim().to_owned());
        self
    }

    /// Names the column that identifies an event, which then counts once however often it is given.
    #[must_use]
    pub fn event_id(mut self, column: impl Into<String>) -> Self {
        self.event_id = Some(column.into().trim().to_owned());
        self
    }

    /// Lets an event replace a different one with its event id, which otherwise is an error.
    #[must_use]
    pub fn last_wins(mut self, last_wins: bool) -> Self {
        self.last_wins = last_wins;
        self
    }

    /// Says what becomes of an event that equals a stored one, if events have no ids.
    #[must_use]
    pub fn repeats(mut self, repeats: Repeats) -> Self {
        self.repeats = repeats;
        self
    }

    /// For events that are added to `log`, or else start one.
    pub(super) fn roles(&self, log: Option<&EventLog>) -> EventRoles {
        let held = log.map(EventLog::roles);
        let time = self.time.as_deref().or(held.map(|held| &*held.time)).unwrap_or("time");
        let event_id = self.event_id.clone().or_else(|| held?.event_id.clone());
        EventRoles { time: time.to_owned(), event_id }
    }

    /// Makes events of the `records`, for `log` or a new one.
    pub(super) fn stage(&self, mut records: Staged, log: Option<&EventLog>) -> Staged {
        let roles = self.roles(log);
        // Ids that differ in letter case are those of different events.
        let new_ids = roles.event_id.as_deref().filter(|_| log.is_none()).map(fold);
        for column in records.columns.iter_mut().filter(|it| Some(fold(&it.name)) == new_ids) {
            if let Values::Texts { exact, .. } = &mut column.values {
                *exact = true;
            }
        }
        Staged { events: Some(roles), last_wins: self.last_wins, repeats: self.repeats, ..records }
    }
}
