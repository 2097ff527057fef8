//! Lets a process end in the middle of its saves, and leave no file that no version names.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, Weak};

use super::version::Visit;
use crate::store::dataset_names::{Name, PartName};

/// The saves of this process, and some that have ended. While it is locked, no step begins.
static SAVES: Mutex<Vec<Weak<Uncommitted>>> = Mutex::new(Vec::new());

/// Shared by the steps that are under way.
static STEPS: RwLock<()> = RwLock::new(());

static HAS_COMMITTED: AtomicBool = AtomicBool::new(false);

/// As [`ewah::abandon_saves`](crate::abandon_saves), but for datasets too.
///
/// It waits for the parts that are being stored, and for any commit that has begun, until that has
/// deleted the parts that it replaces. Then it removes the parts that are not committed. On S3, all
/// that may take as long as the requests' timeouts.
///
/// `exit` is told whether this process has committed to a dataset, or may have. A program that
/// saves once can then go on to report that, rather than end as if nothing had changed.
pub fn abandon_saves(exit: impl FnOnce(bool)) {
    let saves = saves();
    let _no_steps = STEPS.write().unwrap_or_else(PoisonError::into_inner);
    for save in saves.iter().filter_map(Weak::upgrade) {
        save.is_abandoned.store(true, Relaxed);
        save.discard();
    }
    crate::abandon_saves(|| exit(HAS_COMMITTED.load(Relaxed)));
}

fn saves() -> MutexGuard<'static, Vec<Weak<Uncommitted>>> {
    SAVES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Work on a store that would leave files behind if it were cut short. [`abandon_saves`] waits
/// until it is dropped, so it must not wait for another step.
pub(super) struct Step {
    _shared: RwLockReadGuard<'static, ()>,
}

impl Step {
    /// Waits while saves are being abandoned.
    pub(super) fn begin() -> Self {
        let _turn = saves();
        Self { _shared: STEPS.read().unwrap_or_else(PoisonError::into_inner) }
    }

    /// Notes that it has made a version, or may have.
    pub(super) fn note_commit(&self) {
        HAS_COMMITTED.store(true, Relaxed);
    }
}

/// The parts that one save has put, and that no manifest can refer to.
pub(super) struct Uncommitted {
    visit: Arc<Visit>,
    files: Mutex<Vec<PartName>>,
    /// Set when they are removed early.
    is_abandoned: AtomicBool,
}

impl Uncommitted {
    pub(super) fn new(visit: &Arc<Visit>) -> Arc<Self> {
        let (files, is_abandoned) = Default::default();
        let new = Arc::new(Self { visit: Arc::clone(visit), files, is_abandoned });
        let mut saves = saves();
        saves.retain(|other| other.strong_count() > 0);
        saves.push(Arc::downgrade(&new));
        new
    }

    pub(super) fn files(&self) -> MutexGuard<'_, Vec<PartName>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Relaxed)
    }

    pub(super) fn discard(&self) {
        let files: Vec<_> = self.files().drain(..).map(Name::Part).collect();
        if !files.is_empty() {
            // What cannot be removed now is left to a vacuum.
            let _ = self.visit.storage.remove(&files);
            if self.visit.stamp.version == 0 {
                self.visit.storage.remove_empty_folders();
            }
        }
    }
}
