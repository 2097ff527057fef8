//! Where new parts go as they are made.

use std::io::{self, Write};
use std::sync::{Arc, Weak};

use super::Part;
use super::transaction::Transaction;
use crate::store::Bytes;
use crate::{FileError, TagIndex};

/// Where a new dataset is being written. Builds and merges put their parts there as they go.
///
/// [`Dataset::save_with`](super::Dataset::save_with) lends one to its closure.
#[derive(Clone, Default)]
pub struct Destination {
    pub(super) sink: PartSink,
}

impl Destination {
    /// Keeps the parts in memory.
    pub fn memory() -> Self {
        Self::default()
    }

    pub(crate) fn sink(&self) -> &PartSink {
        &self.sink
    }
}

impl std::fmt::Debug for Destination {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Destination").finish_non_exhaustive()
    }
}

/// Where new parts go as they are made: memory by default, or storage during a commit.
#[derive(Clone, Default)]
pub(crate) struct PartSink(Keeper);

#[derive(Clone, Default)]
enum Keeper {
    #[default]
    Memory,
    /// Nameless temporary files, for a dry run.
    Scratch,
    /// Once the transaction has ended, this is memory.
    Storage(Weak<Transaction>),
}

impl PartSink {
    pub(super) fn scratch() -> Self {
        Self(Keeper::Scratch)
    }

    pub(super) fn of(transaction: &Arc<Transaction>) -> Self {
        Self(Keeper::Storage(Arc::downgrade(transaction)))
    }

    /// Keeps `index` as the part with this number. In storage, it then takes no memory.
    pub(crate) fn keep(&self, number: usize, index: TagIndex) -> Result<Arc<Part>, FileError> {
        Ok(Arc::new(match &self.0 {
            Keeper::Storage(transaction) if let Some(transaction) = transaction.upgrade() => {
                transaction.put(number, index)?
            }
            Keeper::Scratch if !index.is_empty() => Part::in_memory(set_aside(&index)?),
            _ => Part::in_memory(index),
        }))
    }
}

#[allow(unsafe_code)]
fn set_aside(index: &TagIndex) -> Result<TagIndex, FileError> {
    let folder = std::env::temp_dir();
    let write = || -> io::Result<Bytes> {
        let mut file = tempfile::tempfile_in(&folder)?;
        file.write_all(index.as_bytes())?;
        // SAFETY: the file has no name, and its only descriptor is closed here.
        unsafe { Bytes::map_file(&file) }
    };
    TagIndex::named(write().map_err(FileError::io(&folder))?, &folder)
}
