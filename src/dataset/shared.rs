//! A handle for services: the newest whole version of a dataset that others change.

use std::error::Error;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fmt, io};

use arc_swap::ArcSwap;

use super::storage::Storage;
use super::version::{Head, Stamp};
use super::{Dataset, Location, PartSink};
use crate::index::{PartForm, Rules, Watchers};
use crate::{FileError, Followed, TagIndex};

/// The latest good version of a dataset, or of an index file. Clones share it.
///
/// Every part of a snapshot is open and verified, so no commit can take one from a query. A new
/// version costs only the parts that changed. Readers take no lock, and if a new version is bad or
/// refused, the old one stays.
///
/// ```
/// use ewah::dataset::SharedDataset;
/// use ewah::{Dataset, TagIndex};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path();
/// # Dataset::from(TagIndex::builder().build()?).save(path)?;
///
/// let shared = SharedDataset::open(path)?;
/// shared.watch(std::time::Duration::from_secs(5), |error| eprintln!("{error}"))?;
///
/// // For each request, in any thread:
/// let count = shared.snapshot().select("*")?.count();
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct SharedDataset(Arc<Shared>);

struct Shared {
    /// Replaced only while `follower` is locked.
    current: ArcSwap<Dataset>,
    follower: Mutex<Follower>,
    watchers: Watchers,
}

struct Follower {
    source: Source,
    rules: Rules<Dataset>,
}

struct Source {
    location: Location,
    /// Kept for its connections. A local path is looked up anew, since a link in it may change.
    remote: Option<Arc<dyn Storage>>,
    file: Option<Followed<()>>,
    /// The last version that was loaded, whether or not the rules let it through.
    seen: Option<Stamp>,
    /// The bytes of a manifest that is not newer than that, so that most looks parse nothing.
    manifest: Option<Vec<u8>>,
}

impl SharedDataset {
    /// Opens and verifies every part of the newest version.
    ///
    /// # Errors
    ///
    /// As for [`Dataset::open`], or if a part is missing or damaged.
    pub fn open(location: impl Into<Location>) -> Result<Self, FileError> {
        let location = location.into().absolute()?;
        let remote = location.local_path().is_none().then(|| location.storage()).transpose()?;
        let mut source = Source { location, remote, file: None, seen: None, manifest: None };
        let first = source.load_if_new(None)?.expect("nothing has been seen yet");
        let follower = Mutex::new(Follower { source, rules: Rules::default() });
        let (current, watchers) = (ArcSwap::from_pointee(first), Watchers::default());
        Ok(Self(Arc::new(Shared { current, follower, watchers })))
    }

    /// The current snapshot, which stays valid however long it is kept. This bumps a reference
    /// count, and never waits for a refresh.
    pub fn snapshot(&self) -> Dataset {
        Dataset::clone(&self.0.current.load())
    }

    /// Switches to the newest version if that is a new one, and tells whether it did. Without a new
    /// one, it lists the manifests and reads one.
    ///
    /// # Errors
    ///
    /// If the new version cannot be read, is damaged, is [empty](Self::allow_empty) or fails the
    /// [check](Self::set_check). The old snapshot then stays. A refused version is reported once,
    /// and any other is tried again by the next call.
    pub fn refresh(&self) -> Result<bool, FileError> {
        let Follower { source, rules } = &mut *self.follower();
        let old = self.snapshot();
        let Some(new) = source.load_if_new(Some(&old))? else { return Ok(false) };
        let verdict = rules.admit_replacement(&old, &new, Dataset::is_empty);
        let name = source.location.to_string();
        verdict.map_err(|refusal| FileError::new(Some(name.as_ref()), refusal))?;
        self.0.current.store(Arc::new(new));
        Ok(true)
    }

    /// Starts a thread that calls [`refresh`](Self::refresh) after each `interval`, and gives its
    /// errors to `report`. The thread ends when the last handle is dropped, and outlives a panic in
    /// `report`.
    ///
    /// # Errors
    ///
    /// If the system refuses to start a thread.
    pub fn watch(
        &self,
        interval: Duration,
        report: impl FnMut(FileError) + Send + 'static,
    ) -> io::Result<()> {
        self.0.watchers.start(&self.0, interval, |shared| Self(shared).refresh(), report)
    }

    /// Sets the check, instead of any before, that sees the old snapshot and the new one before each
    /// swap. If it fails or panics, the old stays. It must not refresh this handle.
    pub fn set_check(
        &self,
        check: impl FnMut(&Dataset, &Dataset) -> Result<(), Box<dyn Error>> + Send + 'static,
    ) -> &Self {
        self.follower().rules.check = Some(Box::new(check));
        self
    }

    /// Sets whether a version without profiles may replace a snapshot that has some. At first it
    /// may not, since that is what a failed export leaves.
    pub fn allow_empty(&self, allow_empty: bool) -> &Self {
        self.follower().rules.allows_empty = allow_empty;
        self
    }

    fn follower(&self) -> MutexGuard<'_, Follower> {
        self.0.follower.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Source {
    fn load_if_new(&mut self, old: Option<&Dataset>) -> Result<Option<Dataset>, FileError> {
        if let Some(path) = self.location.file_to_read() {
            let mut new = None;
            self.file.get_or_insert_with(|| Followed::new(path)).current(|| {
                let index = self.location.open_file()?;
                index.verify().map(|()| (new, self.seen) = (Some(index.into()), None))
            })?;
            return Ok(new);
        }
        let storage = self.remote.clone().map_or_else(|| self.location.storage(), Ok)?;
        let bytes = storage.read_manifest(storage.newest()?)?.filter(|bytes| !bytes.is_empty());
        if self.seen.is_some() && bytes.is_some() && bytes == self.manifest {
            return Ok(None);
        }
        let manifest = Head::require(&*storage)?;
        if self.seen == Some(manifest.stamp()) {
            self.manifest = bytes;
            return Ok(None);
        }
        let new = Dataset::following(old, &storage, &manifest, PartSink::default())?;
        let new = new.read_or_follow(|new| new.load().cloned())?;
        let form = PartForm::of(new.template())?;
        for (number, part) in new.parts().iter().enumerate() {
            let address = |index: &TagIndex| index.as_bytes().as_ptr();
            let before = old.and_then(|old| old.parts().get(number)?.opened());
            if before.map(address) != Some(address(part.open()?)) {
                part.verify(part.open()?, &form)?;
            }
        }
        (self.seen, self.file) = (new.visit().map(|visit| visit.stamp), None);
        self.manifest = bytes;
        Ok(Some(new))
    }
}

impl fmt::Debug for SharedDataset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SharedDataset").field(&self.snapshot()).finish()
    }
}
