//! A matcher that follows a [`SharedIndex`].

use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;
use std::{fmt, thread};

use arc_swap::ArcSwap;

use super::{Matcher, Planned, QuerySet};
use crate::FileError;
use crate::index::{IndexError, SharedIndex};

/// How often the thread looks for a new snapshot or a new day.
const INTERVAL: Duration = Duration::from_millis(10);

/// The latest [`Matcher`] of a [`SharedIndex`] and a [`QuerySet`] that both change. Clones share it.
///
/// A thread looks every 10 ms for a new snapshot or a new date, and plans the queries again. Until
/// that plan is complete, the one before answers, wholly from its own snapshot. So readers never
/// wait, and lag by at most 10 ms and the time of two plans. [`refresh`](Self::refresh) ends the lag
/// at once. The thread ends when the last clone is dropped.
///
/// ```
/// use ewah::index::{QuerySet, SharedIndex, SharedMatcher};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("profiles.ewi");
/// # let mut builder = ewah::TagIndex::builder();
/// # builder.add(1001, ["vip"])?;
/// # builder.build()?.save(&path)?;
///
/// let campaigns = SharedMatcher::follow(&SharedIndex::open(&path)?, QuerySet::new())?;
/// campaigns.edit(|queries| _ = queries.insert("gold", "vip"))?;
///
/// // For each request, in any thread:
/// let matches = campaigns.snapshot().matching(1001)?;
/// assert!(matches.is_some_and(|matches| matches.contains("gold")));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct SharedMatcher(Arc<Shared>);

struct Shared {
    index: SharedIndex,
    /// Replaced only while `planning` is locked.
    current: ArcSwap<Planned>,
    planning: Mutex<()>,
    /// Dropping this wakes the thread, to end.
    _alive: mpsc::Sender<()>,
}

impl SharedMatcher {
    /// Plans `queries` for the current snapshot of `index`, and starts the thread that follows it.
    ///
    /// # Errors
    ///
    /// If the system refuses to start a thread, or as for [`Matcher::new`].
    pub fn follow(index: &SharedIndex, queries: QuerySet) -> Result<Self, IndexError> {
        let current = ArcSwap::new(Matcher::new(&index.snapshot(), queries)?.0);
        let (_alive, ended) = mpsc::channel();
        let shared =
            Arc::new(Shared { index: index.clone(), current, planning: ().into(), _alive });
        let weak = Arc::downgrade(&shared);
        let follow = move || {
            // Only damage fails a plan, so that generation is not tried again.
            let mut damaged = None;
            while ended.recv_timeout(INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout)
                && let Some(shared) = weak.upgrade()
            {
                let generation = Some(shared.index.current().number());
                if generation != damaged && Self(shared).refresh().is_err() {
                    damaged = generation;
                }
            }
        };
        let started = thread::Builder::new().name("ewah-matcher".into()).spawn(follow);
        started.map_err(|error| FileError::new(None, error))?;
        Ok(Self(shared))
    }

    /// The latest complete plan, which stays valid however long it is kept. This bumps a reference
    /// count, and never waits for planning.
    pub fn snapshot(&self) -> Matcher {
        Matcher(self.0.current.load_full())
    }

    /// Plans for the index's current snapshot and today's date, unless that is done, and returns the
    /// plan. From then on, no reader gets an older one.
    ///
    /// # Errors
    ///
    /// As for [`Matcher::new`]. The old plan then stays.
    pub fn refresh(&self) -> Result<Matcher, FileError> {
        let _planning = self.0.planning.lock().unwrap_or_else(PoisonError::into_inner);
        let (current, index) = (self.snapshot(), self.0.index.snapshot());
        let is_of_today = current.as_of() == current.queries().as_of(&index);
        if is_of_today && Arc::ptr_eq(&current.index().file, &index.file) {
            return Ok(current);
        }
        self.publish(current.queries().clone())
    }

    /// Lets `change` add, replace and remove queries, then plans them for the index's current
    /// snapshot, and returns the plan. Readers get all of the changes at once.
    ///
    /// Edits take turns, so `change` must not edit or refresh this matcher itself. Each plans all the
    /// queries, so make many changes in one.
    ///
    /// # Errors
    ///
    /// As for [`Matcher::new`]. The old queries then stay.
    pub fn edit(&self, change: impl FnOnce(&mut QuerySet)) -> Result<Matcher, FileError> {
        let _planning = self.0.planning.lock().unwrap_or_else(PoisonError::into_inner);
        let mut queries = self.snapshot().queries().clone();
        change(&mut queries);
        self.publish(queries)
    }

    fn publish(&self, queries: QuerySet) -> Result<Matcher, FileError> {
        let matcher = Matcher::new(&self.0.index.snapshot(), queries)?;
        self.0.current.store(Arc::clone(&matcher.0));
        Ok(matcher)
    }
}

impl fmt::Debug for SharedMatcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SharedMatcher").field(&self.snapshot()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::index::matcher::Source;
    use crate::{Date, TagIndex, TimeZone};

    #[test]
    fn a_plan_of_an_earlier_day_is_made_again() -> Result<(), Box<dyn std::error::Error>> {
        let last_month = Date::from_unix_days(TimeZone::UTC.today().unix_days() - 30).unwrap();
        let mut builder = TagIndex::builder();
        builder.profile(1)?.set("seen", last_month)?;
        let folder = tempfile::tempdir()?;
        builder.build()?.save(folder.path().join("a.ewi"))?;
        let index = SharedIndex::open(folder.path().join("a.ewi"))?;
        let queries = QuerySet::from_iter([("recent", "seen IN LAST 7 DAYS")]);
        let shared = SharedMatcher::follow(&index, queries.clone())?;

        let old =
            Matcher::plan_for(Source { index: index.snapshot(), queries, as_of: last_month })?;
        assert!(old.matching(1)?.unwrap().contains("recent"));
        shared.0.current.store(old.0);
        assert!(shared.refresh()?.matching(1)?.unwrap().is_empty());
        Ok(())
    }
}
