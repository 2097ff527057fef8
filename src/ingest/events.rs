//! The rules for rows that are events.

use std::collections::BTreeSet;

use super::location::LineMap;
use super::{IngestError, Options, Problem};
use crate::index::write::stage::{Column, Values};
use crate::index::{EventProblem, EventRoles};
use crate::value::text::fold;
use crate::{EventSchema, IndexError, Kind};

impl Options {
    /// The roles of the columns, if the rows are events.
    pub(super) fn event_roles(&self) -> Option<EventRoles> {
        Some(EventRoles { time: self.events.clone()?, event_id: self.event_id.clone() })
    }

    pub(super) fn is_event_time(&self, name: &str) -> bool {
        self.events.as_ref().is_some_and(|time| fold(time) == fold(name))
    }

    /// Takes on the roles that a log has, which the options may repeat but not change.
    pub(super) fn follow_log(&mut self, log: &EventSchema) -> Result<(), Problem> {
        let refuse = |problem: EventProblem| Err(IndexError::from(problem).into());
        if let Some(given) = self.events.clone().filter(|time| fold(time) != fold(&log.time)) {
            return refuse(EventProblem::OtherTimeColumn { held: log.time.clone(), given });
        }
        if let Some(given) = &self.event_id
            && log.event_id.as_deref().map(fold) != Some(fold(given))
        {
            let (held, given) = (log.event_id.clone(), self.event_id.clone());
            return refuse(EventProblem::OtherEventId { held, given });
        }
        (self.events, self.event_id) = (Some(log.time.clone()), log.event_id.clone());
        Ok(())
    }

    /// Refuses options that no events can be read with.
    pub(super) fn check_event_roles(&self) -> Result<(), Problem> {
        let Some(time) = &self.events else {
            let is_for_events = self.event_id.is_some() || self.repeats.is_some();
            return if is_for_events { Err(Problem::NotEvents) } else { Ok(()) };
        };
        let id = self.id.as_ref().ok_or(Problem::EventsWithoutIds)?;
        let others = [&self.lists, &self.tags, &self.excluded].into_iter().flatten().chain([id]);
        let mut taken = BTreeSet::from_iter(others.map(|name| fold(name)));
        match [time].into_iter().chain(&self.event_id).find(|name| !taken.insert(fold(name))) {
            Some(column) => Err(Problem::EventRole { column: column.clone() }),
            None => Ok(()),
        }
    }
}

/// The columns that files of events have, by which such a file is told from one of profiles.
pub(super) struct EventHeaders {
    time: String,
    /// Folded.
    keys: BTreeSet<String>,
    /// How many columns the log has, if they were chosen from files that may have any others.
    chosen: Option<usize>,
}

impl EventHeaders {
    /// `stored` has the options that the log's files were read with.
    pub(super) fn new(log: &EventSchema, stored: Option<&Options>) -> Self {
        let unstored = stored.into_iter().flat_map(|it| it.id.iter().chain(&it.excluded));
        let names = log.columns.iter().map(|column| &column.name).chain(unstored);
        let chosen = stored.filter(|it| !it.columns.is_empty()).map(|_| log.columns.len());
        Self { time: log.time.clone(), keys: names.map(|name| fold(name).into()).collect(), chosen }
    }

    /// Refuses `names`, which lack the id's, if they are the events' time and others of their columns,
    /// unless they all are attributes too.
    pub(super) fn check<'a>(
        &self,
        names: impl Iterator<Item = &'a String> + Clone,
        is_attribute: impl Fn(&str) -> bool,
    ) -> Result<(), Problem> {
        let is_known = |name: &String| self.keys.contains(&*fold(name));
        let mut known = names.clone().filter(|name| is_known(name));
        let has_all_chosen = self.chosen.is_some_and(|chosen| known.clone().count() >= chosen);
        if (has_all_chosen || names.clone().all(is_known))
            && known.clone().any(|name| fold(name) == fold(&self.time))
            && !known.all(|name| is_attribute(name))
        {
            return Err(Problem::LooksLikeEvents { time: self.time.clone() });
        }
        Ok(())
    }
}

/// Refuses a time column that was read as anything but dates or times.
pub(super) fn check_times(column: &Column, lines: &LineMap) -> Result<(), IngestError> {
    let value_of = |code| match &column.values {
        Values::Numbers(numbers) => numbers.value(code).map(|value| value.to_string()),
        Values::Texts { texts, .. } => Some(texts.get(code).to_owned()),
    };
    if matches!(&column.values, Values::Numbers(it) if matches!(it.kind(), Kind::Date | Kind::Time))
    {
        return Ok(());
    }
    let mut cells = column.cells.records.iter().zip(column.cells.codes.iter());
    match cells.find_map(|(record, code)| Some((record, value_of(code)?))) {
        Some((record, value)) => {
            Err(Problem::NotATime { column: column.name.clone(), value }.at(lines.locate(record)))
        }
        None => Ok(()),
    }
}

/// Turns the record numbers in `problem` into files and lines.
pub(super) fn locate(problem: EventProblem, lines: &LineMap) -> IngestError {
    match problem {
        EventProblem::NoTime { column, record } => {
            Problem::MissingTime { column }.at(lines.locate(record))
        }
        EventProblem::NoEventId { column, record } => {
            Problem::MissingEventId { column }.at(lines.locate(record))
        }
        EventProblem::Repeated { count, record: Some(record) } => {
            Problem::RepeatedEvent { count }.at(lines.locate(record))
        }
        EventProblem::RepeatedButFor { columns, record } => {
            Problem::RepeatedButFor { columns }.at(lines.locate(record))
        }
        EventProblem::SameEventId { column, id, records: [earlier, Some(later)] } => {
            let earlier = earlier.map(|record| lines.locate(record));
            Problem::SameEventId { column, id, earlier }.at(lines.locate(later))
        }
        problem => Problem::from(IndexError::from(problem)).into(),
    }
}
