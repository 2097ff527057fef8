//! Opens a dataset or an index file.

use std::cell::RefCell;
use std::sync::Arc;

use super::retries::Retries;
use super::storage::Storage;
use super::version::Visit;
use super::{Dataset, Location};
use crate::FileError;
use crate::sys::threads;

thread_local! {
    /// The versions that this thread has opened, while a save wants to know.
    static OPENED: RefCell<Option<Vec<Arc<Visit>>>> = const { RefCell::new(None) };
}

/// Calls `work`, and gives its result with the versions that it opened on this thread.
pub(super) fn noting_opens<R>(work: impl FnOnce() -> R) -> (R, Vec<Arc<Visit>>) {
    /// Hands what was noted on to an outer call, if there is one.
    struct Outer(Option<Vec<Arc<Visit>>>);
    impl Drop for Outer {
        fn drop(&mut self) {
            let inner = OPENED.take().unwrap_or_default();
            OPENED.set(self.0.take().map(|outer| [outer, inner].concat()));
        }
    }
    let _outer = Outer(OPENED.replace(Some(Vec::new())));
    let result = work();
    (result, OPENED.with_borrow(Clone::clone).unwrap_or_default())
}

impl Dataset {
    /// Opens an index file, or the newest version of a dataset.
    ///
    /// Only the manifest is read now, and each part when it is first needed. A commit removes the
    /// parts that it replaces, so where there are writers use [`read`](Self::read), which starts
    /// again when that happens.
    ///
    /// # Errors
    ///
    /// If there is no index or dataset, or the newest manifest is damaged or from a newer release.
    pub fn open(location: impl Into<Location>) -> Result<Self, FileError> {
        let location = location.into();
        match location.file_to_read() {
            Some(_) => location.open_file().map(Self::from),
            None => Self::open_noted(&location.storage()?, None),
        }
    }

    fn open_noted(storage: &Arc<dyn Storage>, earlier: Option<&Self>) -> Result<Self, FileError> {
        let dataset = Self::newest(storage, earlier)?;
        OPENED.with_borrow_mut(|opened| {
            opened.iter_mut().for_each(|opened| opened.extend(dataset.visit().cloned()));
        });
        Ok(dataset)
    }

    /// Opens every part now, in parallel, so that no later commit can take one away.
    ///
    /// # Errors
    ///
    /// If a part is missing, damaged, or superseded already.
    pub fn load(&self) -> Result<&Self, FileError> {
        let closed: Vec<_> = self.parts().iter().filter(|part| part.opened().is_none()).collect();
        let opened = threads::share(closed.len(), closed.into_iter(), |parts| {
            for part in parts {
                part.open()?;
            }
            Ok(())
        });
        opened.into_iter().collect::<Result<(), _>>().map(|()| self)
    }

    /// Runs `read` on the newest version, and again on a newer one if it failed because a commit
    /// took a part from it. The parts that both versions have are opened once.
    ///
    /// ```
    /// use ewah::{Dataset, IndexError, TagIndex};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path();
    /// # Dataset::from(TagIndex::builder().build()?).save(path)?;
    ///
    /// let count = Dataset::read(path, |dataset| Ok::<_, IndexError>(dataset.select("*")?.count()))?;
    /// # assert_eq!(count, 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open), or if `read` fails for another reason.
    pub fn read<T, E: From<FileError>>(
        location: impl Into<Location>,
        read: impl FnMut(&Self) -> Result<T, E>,
    ) -> Result<T, E> {
        Self::open(location)?.read_or_follow(read)
    }

    /// Runs `read` on this version, and on newer ones while it fails for want of a superseded part.
    pub(super) fn read_or_follow<T, E: From<FileError>>(
        mut self,
        mut read: impl FnMut(&Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let Some(storage) = self.visit().map(|visit| Arc::clone(&visit.storage)) else {
            return read(&self);
        };
        let mut retries = Retries::new(storage.name());
        loop {
            match read(&self) {
                Err(_) if self.is_overtaken() => retries.count()?,
                result => return result,
            }
            self = Self::open_noted(&storage, Some(&self))?;
        }
    }
}
