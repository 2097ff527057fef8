//! The members of one part with their events, and a pass over those on all threads.

use crate::Query;
use crate::index::describe::PartSelection;
use crate::index::eval::{EventBatch, EventScan, Node, Words, threads_for};
use crate::index::layout::{EventLog, IndexFile};
use crate::index::plan::{Field, Numbers, Planner, SelectOptions, Whole, log_of};
use crate::index::sets::TILE_WORDS;
use crate::index::{Cancelled, IndexError, Selection, across};
use crate::sys::threads;

/// No profile has this row.
pub(super) const NOBODY: u32 = u32::MAX;

pub(super) struct Part<'a> {
    pub(super) members: &'a PartSelection,
    whole: &'a Whole,
    pub(super) log: &'a EventLog,
    /// The events' dates or times.
    pub(super) time: Numbers<'a>,
    pub(super) options: SelectOptions,
}

impl<'a> Part<'a> {
    /// One for each part that can have members. There is at least one.
    pub(super) fn all(selection: &'a Selection) -> Result<Vec<Self>, IndexError> {
        // All the conditions of a report end on one day, even if it runs past midnight.
        let (whole, options) = (selection.whole(), selection.dated_options());
        across(selection.parts(), |members| {
            let log = log_of(members.file())?;
            let time = Field::of(log.table(), &log.time()?.0)?.into_numbers()?;
            Ok(Self { members, whole, log, time, options: options.clone() })
        })
    }

    pub(super) fn table(&self) -> &'a IndexFile {
        self.log.table()
    }

    /// The events that match, whoever has them.
    pub(super) fn plan(&self, condition: &Query) -> Result<Node<'a>, IndexError> {
        Planner::of_events(self.members.file(), condition, &self.options)?
            .among(self.whole)
            .profiles(condition.expr()?)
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
        let (members, cancellation) = (self.members.mask(), &self.options.cancellation);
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
