//! A handle for services: the current snapshot of an index that changes.

mod file;
mod rules;
mod watchers;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use arc_swap::ArcSwap;

use super::{Editor, IndexError, Rejected, TagIndex};
use file::Source;
pub(crate) use rules::Rules;
pub(crate) use watchers::Watchers;

/// The latest good snapshot of an index. Clones share it.
///
/// It can follow a file, be given a new index, or be changed in memory. Writers take turns, and
/// readers take no lock. If a new index is bad or refused, the old snapshot stays.
///
/// ```
/// use ewah::{TagIndex, index::SharedIndex};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("profiles.ewi");
/// # TagIndex::builder().build()?.save(&path)?;
///
/// let shared = SharedIndex::open(&path)?;
/// shared.watch(std::time::Duration::from_secs(1), |error| eprintln!("{error}"))?;
///
/// // For each request, in any thread:
/// let index = shared.snapshot();
/// let count = index.select("*")?.count();
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct SharedIndex(Arc<Shared>);

struct Shared {
    /// Replaced only while `writer` is locked.
    current: ArcSwap<Generation>,
    writer: Mutex<Writer>,
    watchers: Watchers,
}

/// What only the writer whose turn it is may use.
#[derive(Default)]
struct Writer {
    source: Option<Source>,
    prefers_file: bool,
    rules: Rules<TagIndex>,
}

/// A snapshot of a [`SharedIndex`], with its number and age.
#[derive(Clone, Debug)]
pub struct Generation {
    index: TagIndex,
    number: u64,
    since: Instant,
    has_unsaved_changes: bool,
}

impl Generation {
    /// The snapshot.
    pub fn index(&self) -> &TagIndex {
        &self.index
    }

    /// 1 for the handle's first snapshot, and one more for each that followed.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The time since it became the current snapshot.
    pub fn age(&self) -> Duration {
        self.since.elapsed()
    }

    /// Whether it came from [`apply`](SharedIndex::apply) or [`publish`](SharedIndex::publish), and
    /// had not been [saved](SharedIndex::save) when it was taken.
    pub fn has_unsaved_changes(&self) -> bool {
        self.has_unsaved_changes
    }
}

/// What came of [`SharedIndex::apply`].
#[derive(Debug)]
#[non_exhaustive]
#[must_use = "some of the changes may have been rejected"]
pub struct Applied {
    /// The number of the first generation that has the changes.
    pub generation: u64,
    /// The changes that were left out, in the order they were given.
    pub rejected: Vec<Rejected>,
}

impl SharedIndex {
    /// A handle that starts with `index`, and follows no file.
    pub fn new(index: TagIndex) -> Self {
        let first =
            Generation { index, number: 1, since: Instant::now(), has_unsaved_changes: false };
        let (writer, watchers) = Default::default();
        Self(Arc::new(Shared { current: ArcSwap::from_pointee(first), writer, watchers }))
    }

    /// The current snapshot, which stays valid however long it is kept. This bumps a reference
    /// count, and never waits for a writer.
    pub fn snapshot(&self) -> TagIndex {
        self.0.current.load().index.clone()
    }

    /// As [`snapshot`](Self::snapshot), with the number and the age of that very snapshot.
    pub fn current(&self) -> Generation {
        Generation::clone(&self.0.current.load())
    }

    /// Replaces the snapshot, whatever changes it has, and returns the new generation's number.
    ///
    /// It does not [`verify`](TagIndex::verify) the index, which one that was built or edited here
    /// does not need. To change the current snapshot use [`apply`](Self::apply), which lets no other
    /// writer in between.
    ///
    /// # Errors
    ///
    /// [`IndexError::Refused`] if the index is [empty](Self::allow_empty) or fails the
    /// [check](Self::set_check).
    pub fn publish(&self, index: TagIndex) -> Result<u64, IndexError> {
        let mut writer = self.writer();
        writer.rules.admit_replacement(&self.snapshot(), &index, TagIndex::is_empty)?;
        Ok(self.swap(index, true))
    }

    /// Changes the snapshot in memory. Bad changes are rejected one by one, as by
    /// [`Editor::apply_valid`], and the others become visible together. If the index comes out the
    /// same, there is no new generation.
    ///
    /// Other writers wait from before `change` is called, so none loses another's work. It may
    /// therefore read this handle, but must not write to it. The cost is mostly that of copying the
    /// index, so gather changes in batches.
    ///
    /// ```
    /// use ewah::{TagIndex, index::SharedIndex};
    ///
    /// let shared = SharedIndex::new(TagIndex::builder().build()?);
    /// let applied = shared.apply(|edit| {
    ///     edit.profile(1001).tag("trial").set("age", 31);
    ///     edit.profile(1002).tag("trial").set("age", "unknown");
    ///     Ok(())
    /// })?;
    ///
    /// assert_eq!((applied.generation, applied.rejected.len()), (2, 1));
    /// assert_eq!(shared.snapshot().select("trial")?.count(), 1);
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `change` or [`Editor::apply_valid`] fails, or the [check](Self::set_check) refuses the
    /// result. Then nothing changes.
    pub fn apply(
        &self,
        change: impl FnOnce(&mut Editor) -> Result<(), IndexError>,
    ) -> Result<Applied, IndexError> {
        let mut writer = self.writer();
        let old = self.current();
        let mut editor = old.index.edit();
        change(&mut editor)?;
        let (new, rejected) = editor.apply_valid()?;
        if new.as_bytes() == old.index.as_bytes() {
            return Ok(Applied { generation: old.number, rejected });
        }
        writer.rules.admit(&old.index, &new)?;
        Ok(Applied { generation: self.swap(new, true), rejected })
    }

    /// Waits for this writer's turn. A panic in a caller's function leaves nothing half done.
    fn writer(&self) -> MutexGuard<'_, Writer> {
        self.0.writer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For the writer whose turn it is.
    fn swap(&self, index: TagIndex, has_unsaved_changes: bool) -> u64 {
        let number = self.0.current.load().number + 1;
        let next = Generation { index, number, since: Instant::now(), has_unsaved_changes };
        self.0.current.store(Arc::new(next));
        number
    }
}

impl From<TagIndex> for SharedIndex {
    fn from(index: TagIndex) -> Self {
        Self::new(index)
    }
}

impl fmt::Debug for SharedIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SharedIndex").field(&self.current()).finish()
    }
}
