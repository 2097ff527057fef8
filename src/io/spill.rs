//! A temporary file for what does not fit in memory.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// It is made when first used. It has no name, so it goes with the process, however that ends.
pub(crate) struct SpillFile {
    folder: PathBuf,
    file: Mutex<Option<File>>,
}

/// The file could not be made, written or read back, most often as the disk is full.
pub(crate) struct SpillError {
    pub(crate) folder: PathBuf,
    pub(crate) cause: io::Error,
}

impl SpillFile {
    pub(crate) fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), file: Mutex::new(None) }
    }

    /// Lends the file to `work`, while other threads wait.
    pub(crate) fn with<T>(
        &self,
        work: impl FnOnce(&mut File) -> io::Result<T>,
    ) -> Result<T, SpillError> {
        let attempt = || match &mut *self.file.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(file) => work(file),
            unmade => work(unmade.insert(tempfile::tempfile_in(&self.folder)?)),
        };
        attempt().map_err(|cause| SpillError { folder: self.folder.clone(), cause })
    }
}
