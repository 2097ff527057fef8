//! Builds the parts of a spool, and finds the error that one index would give.

use std::sync::{Arc, Mutex, PoisonError};

use super::Spool;
use super::grouping::Share;
use super::runs::Slice;
use crate::dataset::{Destination, Part};
use crate::index::EventProblem;
use crate::index::write::stage::{Profiles, Staged, threads_for_cells};
use crate::ingest::assemble::{describe_input, locate};
use crate::ingest::location::LineMap;
use crate::ingest::{IngestError, Problem, Summary};
use crate::sys::threads;
use crate::{Dataset, IndexError, TagIndex};

/// An error of one part. One index gives the one with the lowest rank.
struct Failure {
    /// The check that finds it, and its record. `None` if other parts have no bearing on it.
    rank: Option<(Check, u64)>,
    error: IngestError,
}

/// In the order that they are made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Check {
    Time,
    EventId,
    /// In the column at this position.
    Conflict(usize),
    SameEventId,
}

impl<P: Into<Problem>> From<P> for Failure {
    fn from(problem: P) -> Self {
        Self { rank: None, error: problem.into().into() }
    }
}

impl Spool {
    /// Builds the dataset, and hands each part to `destination` as soon as it is made. It may be
    /// called any number of times.
    ///
    /// # Errors
    ///
    /// If rows of one id contradict each other, an event lacks its time or its id, or a part cannot
    /// be written. The error is the one that [`Reader::read`](crate::ingest::Reader::read) gives.
    pub fn build(&self, destination: &Destination) -> Result<(Dataset, Summary), IngestError> {
        let template = self.template().map_err(|failure| failure.error)?;
        let (sink, first_failure) = (destination.sink(), Mutex::new(self.failure_across_parts()));
        let failure = || first_failure.lock().unwrap_or_else(PoisonError::into_inner);
        let blank = Arc::new(Part::in_memory(template.clone()));
        let build_part = |share: Share| -> Result<_, Failure> {
            if failure().as_ref().is_some_and(|failure| failure.rank.is_none()) {
                return Ok(None);
            }
            self.cancellation.check().map_err(IndexError::from)?;
            let (slices, profiles) = self.runs.part(share)?;
            if profiles.ids.len() == 0 {
                return Ok(Some(Arc::clone(&blank)));
            }
            let index = self.index(&slices, profiles)?;
            // After a failure, parts are built only to see whether they have an earlier one.
            if failure().is_some() {
                return Ok(None);
            }
            Ok(Some(sink.keep(share.part, index).map_err(IndexError::from)?))
        };
        let parts = self.plan.map(|share| {
            build_part(share).unwrap_or_else(|new| {
                let mut first = failure();
                if first.as_ref().is_none_or(|first| new.rank < first.rank) {
                    *first = Some(new);
                }
                None
            })
        });
        if let Some(Failure { error, .. }) = failure().take() {
            return Err(error);
        }
        let dataset = Dataset::new(parts.into_iter().flatten().collect(), template, sink.clone());
        let events = self.options.events.as_ref().map(|_| dataset.event_count());
        let summary = Summary { profiles: dataset.len(), events, ..self.summary.clone() };
        Ok((dataset, summary))
    }

    fn template(&self) -> Result<TagIndex, Failure> {
        let empty = self.index(&[], Profiles::new(self.runs.ids.matching))?;
        Ok(empty.blank_numbered_to(self.summary.rows).map_err(IndexError::from)?)
    }

    /// The index of the rows of `slices`, which have these `profiles`.
    fn index(&self, slices: &[Slice], profiles: Profiles) -> Result<TagIndex, Failure> {
        let most = threads_for_cells(self.columns.iter().map(|_| profiles.records() as usize));
        let columns = threads::map(most, self.columns.iter(), |it| it.read(&self.runs, slices));
        let mut batch = Staged {
            profiles,
            columns: columns.into_iter().collect::<Result<_, _>>()?,
            events: self.options.event_roles(),
            id_name: self.id_name.clone(),
            last_wins: self.columns.iter().all(|column| column.raw.options.last_wins),
            ..Staged::default()
        };
        describe_input(&mut batch, &self.options, &self.summary.columns);
        let index = TagIndex::from_staged(batch).map_err(|error| self.failure(error, slices))?;
        Ok(if self.runs.options.cluster { index.cluster()? } else { index })
    }

    /// Turns the records in `error`, which count through `slices`, into files and lines.
    fn failure(&self, error: IndexError, slices: &[Slice]) -> Failure {
        let (check, earlier, later) = match &error {
            IndexError::Conflict(conflict) => {
                let column = self.columns.iter().position(|it| it.raw.name == conflict.attribute);
                (Check::Conflict(column.unwrap_or(0)), conflict.records[0], conflict.records[1])
            }
            IndexError::Events(problem) => match *problem {
                EventProblem::NoTime { record, .. } => (Check::Time, record, record),
                EventProblem::NoEventId { record, .. } => (Check::EventId, record, record),
                EventProblem::SameEventId { records: [Some(earlier), Some(later)], .. } => {
                    (Check::SameEventId, earlier, later)
                }
                _ => return error.into(),
            },
            _ => return error.into(),
        };
        let in_input = |record| self.runs.record_of(slices, record);
        let lines = LineMap::of([earlier, later].map(|it| (it, self.runs.locate(in_input(it)))));
        Failure { rank: Some((check, in_input(later))), error: locate(error.into(), &lines) }
    }

    fn failure_across_parts(&self) -> Option<Failure> {
        let clash = self.clash.as_ref()?;
        let [earlier, later] = clash.records.map(|record| self.runs.locate(record));
        let (column, id, earlier) = (clash.column.clone(), clash.id.clone(), Some(earlier));
        let error = Problem::SameEventId { column, id, earlier }.at(later);
        Some(Failure { rank: Some((Check::SameEventId, clash.records[1])), error })
    }
}
