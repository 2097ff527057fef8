//! The members of one index with their events, and a pass over those on all threads.

use crate::index::eval::{EventBatch, EventScan, Node, Words, threads_for};
use crate::index::layout::{EventLog, IndexFile};
use crate::index::plan::{Field, Numbers, Planner, SelectOptions, unknown_column};
use crate::index::sets::TILE_WORDS;
use crate::index::{Cancelled, IndexError, QueryProblem, Selection};
use crate::sys::threads;
use crate::{Query, TimeZone};

/// No profile has this row.
pub(super) const NOBODY: u32 = u32::MAX;

pub(super) struct Part<'a> {
    pub(super) members: &'a Selection,
    pub(super) log: &'a EventLog,
    /// The events' dates or times.
    pub(super) time: Numbers<'a>,
    pub(super) options: SelectOptions,
}

impl<'a> Part<'a> {
    /// Those of `selections` whose index has events. Unless there is no selection, some must.
    pub(super) fn all(selections: &'a [Selection]) -> Result<Vec<Self>, IndexError> {
        let mut parts = Vec::new();
        for members in selections {
            if let Some(log) = members.file().log() {
                parts.push(Self::new(members, log)?);
            }
        }
        if parts.is_empty() && !selections.is_empty() {
            return Err(QueryProblem::NoEvents.into());
        }
        Ok(parts)
    }

    pub(super) fn new(members: &'a Selection, log: &'a EventLog) -> Result<Self, IndexError> {
        let time = Field::of(log.table(), &log.time()?.0)?.into_numbers()?;
        let mut options = members.options();
        // All the conditions of a report end on one day, even if it runs past midnight.
        options.as_of.get_or_insert_with(|| members.time_zone().unwrap_or(&TimeZone::UTC).today());
        Ok(Self { members, log, time, options })
    }

    pub(super) fn table(&self) -> &'a IndexFile {
        self.log.table()
    }

    /// The events that match, whoever has them.
    pub(super) fn plan(&self, condition: &Query) -> Result<Node<'a>, IndexError> {
        Planner::of_events(self.members.file(), condition, &self.options)?
            .profiles(condition.expr()?)
    }

    /// If `error` says that the events lack the column `name`, this tells who has it.
    pub(super) fn explain(&self, error: IndexError, name: &str) -> IndexError {
        let IndexError::Query(cause) = &error else { return error };
        match cause.problem() {
            QueryProblem::UnknownName { .. } | QueryProblem::BareId { .. } => {
                unknown_column(self.members.file(), self.table(), name)
                    .map_or_else(Into::into, Into::into)
            }
            _ => error,
        }
    }

    /// The events that match any of `conditions`, with their times as the first column.
    pub(super) fn timed(&self, conditions: Vec<Node<'a>>) -> Result<EventScan<'a>, IndexError> {
        let scan = EventScan::new(self.log.owners()?, conditions);
        Ok(scan.column(self.time.slices.clone(), self.time.scale))
    }

    /// Shows the members' events to a state for each thread, and gives those. All events of a
    /// profile go to one state, one after another.
    pub(super) fn fold<State: Send>(
        &self,
        scan: &EventScan<'_>,
        new: impl Fn() -> State + Sync,
        visit: impl Fn(&mut State, &EventBatch) + Sync,
    ) -> Result<Vec<State>, Cancelled> {
        let (members, cancellation) = (self.members.mask(), self.members.cancellation());
        cancellation.check()?;
        let most = threads_for(scan.bytes()).clamp(1, threads::count());
        // One tile of profiles may have all the events, so too few tiles are shared out in pieces.
        let pieces = most.div_ceil(members.filled_tiles().count().max(1));
        let portions = members.filled_tiles().flat_map(|(tile, words)| {
            (0..pieces).map(move |piece| (tile, piece_of(words, piece, pieces)))
        });
        let by_thread = threads::share(most, portions, |portions| {
            let (mut state, mut batch) = (new(), EventBatch::default());
            for (tile, words) in portions {
                scan.tile(tile, &words, &mut batch, cancellation, |batch| {
                    visit(&mut state, batch)
                })?;
            }
            Ok(state)
        });
        by_thread.into_iter().collect()
    }
}

/// One of so many runs of `words`, up to the last that has a member.
fn piece_of(words: &Words, piece: usize, pieces: usize) -> Box<Words> {
    let used = words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
    let run = used * piece / pieces..used * (piece + 1) / pieces;
    let mut own = Box::new([0; TILE_WORDS]);
    own[run.clone()].copy_from_slice(&words[run]);
    own
}
