//! Opens versions and commits new ones.
#![allow(unused, missing_docs)]

use super::{Dataset, Location};
use crate::FileError;

/// Where a new dataset is being written. Builds and merges put their parts there as they go.
#[derive(Clone, Default)]
pub struct Destination {
    sink: super::PartSink,
}

impl Destination {
    /// Keeps the parts in memory.
    pub fn memory() -> Self {
        Self::default()
    }

    pub(crate) fn sink(&self) -> &super::PartSink {
        &self.sink
    }
}

impl Dataset {
    /// Opens an index file, or the newest version of a dataset. Parts are opened as they are needed.
    pub fn open(location: impl Into<Location>) -> Result<Self, FileError> {
        todo!()
    }

    /// Opens every part now, so that no later commit can take one away.
    pub fn load(&self) -> Result<&Self, FileError> {
        todo!()
    }

    /// Runs `read` on the newest version, and again on a newer one if a commit took a part from it.
    pub fn read<T, E: From<FileError>>(
        location: impl Into<Location>,
        read: impl FnMut(&Self) -> Result<T, E>,
    ) -> Result<T, E> {
        todo!()
    }

    /// Replaces whatever index or dataset is at `location`.
    pub fn save(&self, location: impl Into<Location>) -> Result<(), FileError> {
        todo!()
    }

    /// Replaces whatever index or dataset is at `location` with what `make` returns. `make` runs
    /// again if a vacuum took its parts, or if it opened `location` itself and lost the race.
    pub fn save_with<E: From<FileError>>(
        location: impl Into<Location>,
        make: impl FnMut(&Destination) -> Result<Self, E>,
    ) -> Result<Self, E> {
        todo!()
    }

    /// Commits what `change` makes of the newest version, and runs it again if it loses the race.
    /// For an index file, other writers wait instead.
    pub fn change<E: From<FileError>>(
        location: impl Into<Location>,
        change: impl FnMut(&Self) -> Result<Self, E>,
    ) -> Result<Self, E> {
        todo!()
    }

    /// Removes what killed writers left.
    pub fn vacuum(location: impl Into<Location>) -> Result<Vacuumed, FileError> {
        todo!()
    }

    /// The number of the version that this was opened as or committed as. `None` for an index file.
    pub fn version(&self) -> Option<u64> {
        todo!()
    }
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Vacuumed {
    pub files: u64,
    pub bytes: u64,
}
