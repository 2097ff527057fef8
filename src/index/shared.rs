//! A handle for services, which follows an index file as writers replace it.

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, RwLock, mpsc};
use std::time::{Duration, SystemTime};
use std::{fmt, io, thread};

use super::TagIndex;
use crate::FileError;
use crate::store::open_regular;

/// The latest good snapshot of an index file. Clones share it.
///
/// A new file is checked in full before it is served. If it is bad, the old snapshot stays.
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
    path: PathBuf,
    load: Load,
    current: RwLock<TagIndex>,
    /// The file that was last looked at. Its lock is held while one is loaded, and `current`'s is not.
    seen: Mutex<Stamp>,
    /// Dropping these wakes the watching threads, to end.
    watchers: Mutex<Vec<mpsc::Sender<()>>>,
}

type Load = fn(&Path) -> Result<TagIndex, FileError>;

/// Tells one file at a path from the next.
#[derive(PartialEq)]
struct Stamp {
    /// Keeping the file open keeps its number from being given to another.
    identity: same_file::Handle,
    length: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    fn of(path: &Path) -> Result<Self, FileError> {
        let read = || {
            let (file, length) = open_regular(path)?;
            let modified = file.metadata()?.modified().ok();
            Ok(Self { identity: same_file::Handle::from_file(file)?, length, modified })
        };
        read().map_err(FileError::io(path))
    }
}

impl SharedIndex {
    /// Reads the file into memory, now and whenever it is refreshed.
    ///
    /// # Errors
    ///
    /// If the file cannot be read or fails [`TagIndex::verify`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::new(path.as_ref(), |path| TagIndex::open(path))
    }

    /// Maps the file, now and whenever it is refreshed.
    ///
    /// # Safety
    ///
    /// As for [`TagIndex::map`], and for every file that is ever at `path`: replace it by renaming
    /// a finished file over it, and never write to it there.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open).
    #[allow(unsafe_code)]
    pub unsafe fn map(path: impl AsRef<Path>) -> Result<Self, FileError> {
        // SAFETY: the caller makes `TagIndex::map`'s promise for each file at this path.
        Self::new(path.as_ref(), |path| unsafe { TagIndex::map(path) })
    }

    fn new(path: &Path, load: Load) -> Result<Self, FileError> {
        let path = std::path::absolute(path).map_err(FileError::io(path))?;
        let seen = Stamp::of(&path)?.into();
        let current = load(&path)?.verified()?.into();
        Ok(Self(Arc::new(Shared { path, load, current, seen, watchers: Mutex::default() })))
    }

    /// The current snapshot, which stays valid however long it is kept. This bumps a reference
    /// count, and never waits for a file to load.
    pub fn snapshot(&self) -> TagIndex {
        self.0.current.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Switches to the file at the path if that is a new one, and tells whether it did. Without a
    /// new one, it takes a few system calls.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or is damaged. The old snapshot then stays, and a damaged file is
    /// reported only once.
    pub fn refresh(&self) -> Result<bool, FileError> {
        let Shared { path, load, current, seen, .. } = &*self.0;
        let mut seen = seen.lock().unwrap_or_else(PoisonError::into_inner);
        // Taken first: if the file changes in between, the next refresh loads it again.
        let stamp = Stamp::of(path)?;
        if stamp == *seen {
            return Ok(false);
        }
        let loaded = load(path).and_then(TagIndex::verified);
        // A failure of the system may pass, so that file gets another try.
        if !loaded.as_ref().is_err_and(|error| matches!(error.problem(), crate::FileProblem::Io(_)))
        {
            *seen = stamp;
        }
        let mut index = loaded?;
        // The old one is dropped after the lock, since freeing it takes a while.
        std::mem::swap(&mut *current.write().unwrap_or_else(PoisonError::into_inner), &mut index);
        Ok(true)
    }

    /// Starts a thread that calls [`refresh`](Self::refresh) after each `interval`, and gives its
    /// errors to `report`. The thread ends when the last handle is dropped, and
    /// outlives a panic in `report`.
    ///
    /// # Errors
    ///
    /// If the system refuses to start a thread.
    pub fn watch(
        &self,
        interval: Duration,
        mut report: impl FnMut(FileError) + Send + 'static,
    ) -> io::Result<()> {
        let ((alive, ended), shared) = (mpsc::channel(), Arc::downgrade(&self.0));
        thread::Builder::new().name("ewah-watch".into()).spawn(move || {
            while ended.recv_timeout(interval) == Err(mpsc::RecvTimeoutError::Timeout) {
                if let Some(Err(error)) = shared.upgrade().map(|shared| Self(shared).refresh()) {
                    // The panic hook has shown it, and to end here would serve stale data for good.
                    _ = panic::catch_unwind(AssertUnwindSafe(|| report(error)));
                }
            }
        })?;
        self.0.watchers.lock().unwrap_or_else(PoisonError::into_inner).push(alive);
        Ok(())
    }
}

impl fmt::Debug for SharedIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SharedIndex").field(&self.0.path).field(&self.snapshot()).finish()
    }
}
