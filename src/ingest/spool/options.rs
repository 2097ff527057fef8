//! The options of a build in parts, and how its memory is shared out.

use std::env;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::PartProblem;
use crate::dataset::Location;
use crate::ingest::Problem;
use crate::{Dataset, IndexError};

/// How [`Reader::read_parts`](crate::ingest::Reader::read_parts) divides its input, and what it may
/// use to do so.
///
/// ```
/// let options = ewah::ingest::PartOptions::new().memory(4 << 30).temp_dir("/var/tmp");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct PartOptions {
    pub(super) parts: Option<NonZeroUsize>,
    memory: Option<u64>,
    pub(super) temp_dir: Option<PathBuf>,
    pub(super) cluster: bool,
    is_uploaded: bool,
    tiny: Option<Tiny>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Tiny {
    rows: NonZeroUsize,
    bytes: u64,
}

impl PartOptions {
    /// The smallest budget: 32 MiB.
    pub const MIN_MEMORY: u64 = 32 << 20;

    /// What a build aims at if it has no budget: 4 GiB.
    pub const DEFAULT_MEMORY: u64 = 4 << 30;

    /// Options that leave every choice to the build.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of parts. By default each has at most about 5 million profiles, and fits in the
    /// memory.
    pub fn parts(mut self, count: NonZeroUsize) -> Self {
        self.parts = Some(count);
        self
    }

    /// The most memory to use, in bytes. A part that needs more is then an error.
    ///
    /// Parts that are [kept in memory](crate::dataset::Destination::memory) come on top of it, and so
    /// does a workbook, which is read whole.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.memory = Some(bytes);
        self
    }

    /// Where the dataset will be saved. For S3, 4 MiB of the memory are left to the uploads.
    pub fn saved_to(mut self, location: &Location) -> Self {
        self.is_uploaded = location.local_path().is_none();
        self
    }

    /// The folder for what does not fit in memory. By default it is the system's temporary folder.
    pub fn temp_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.temp_dir = Some(folder.into());
        self
    }

    /// Whether to [cluster](crate::TagIndex::cluster) each part.
    pub fn cluster(mut self, cluster: bool) -> Self {
        self.cluster = cluster;
        self
    }

    /// Lets tests treat small input as if it were large: runs end after `rows`, and no more than
    /// `bytes` of them, or of a column's texts, stay in memory.
    #[doc(hidden)]
    pub fn tiny_runs(mut self, rows: NonZeroUsize, bytes: u64) -> Self {
        self.tiny = Some(Tiny { rows, bytes });
        self
    }

    pub(super) fn folder(&self) -> PathBuf {
        self.temp_dir.clone().unwrap_or_else(env::temp_dir)
    }

    pub(super) fn budget(&self) -> Result<Budget, Problem> {
        /// Its code and stacks.
        const PROGRAM: u64 = 16 << 20;
        /// The code, the threads and the buffers of a client.
        const UPLOADS: u64 = 4 << 20;
        if self.parts.is_some_and(|parts| parts.get() > Dataset::MAX_PARTS) {
            return Err(IndexError::TooManyParts { most: Dataset::MAX_PARTS }.into());
        }
        let memory = self.memory.unwrap_or(Self::DEFAULT_MEMORY);
        if memory < Self::MIN_MEMORY {
            return Err(PartProblem::BudgetTooSmall { memory }.into());
        }
        let program = PROGRAM + if self.is_uploaded { UPLOADS } else { 0 };
        Ok(Budget { memory, is_strict: self.memory.is_some(), program, pages: 0, tiny: self.tiny })
    }
}

/// The shares of the memory.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub(super) memory: u64,
    /// Whether it was given, so that to pass it is an error.
    pub(super) is_strict: bool,
    /// What the process takes without any data.
    program: u64,
    /// What the decoder of the present source holds.
    pub(super) pages: u64,
    tiny: Option<Tiny>,
}

impl Budget {
    /// What is left beside the program, and what the allocator keeps.
    pub(super) fn usable(self) -> u64 {
        (self.memory - self.program) / 8 * 7
    }

    /// A round budget that has room for `bytes`, beside the shares that grow with it.
    pub(super) fn enough_for(self, bytes: u64) -> u64 {
        const STEP: u64 = 16 << 20;
        // A damaged file can claim any size.
        let bytes = bytes.min(u64::MAX / 4);
        (self.program + bytes + bytes / 2).max(self.memory + 1).next_multiple_of(STEP)
    }

    /// The most that a decoder may hold.
    pub(super) fn most_pages(self) -> u64 {
        self.memory - self.program - self.usable() / 8
    }

    /// The most that runs and a decoder may hold together, with half of the tenth that a build may
    /// pass its budget by.
    pub(super) fn most_held(self) -> u64 {
        (self.memory - self.program).saturating_add(self.memory / 20)
    }

    /// What the rows that are being read share. It shrinks where pages are large.
    pub(super) fn for_reading(self) -> u64 {
        self.usable().min(self.most_pages().saturating_sub(self.pages) + self.usable() / 8)
    }

    /// Whether what the allocator keeps of freed memory is enough to matter.
    pub(super) fn is_tight(self) -> bool {
        self.memory < 2 << 30
    }

    /// How many blocks of input are read ahead, out of the `usual` number.
    pub(super) fn blocks_ahead(self, usual: usize) -> usize {
        const ENOUGH: u64 = 512 << 20;
        (usual as u64 * self.memory.min(ENOUGH) / ENOUGH).max(1) as usize
    }

    /// What the collector may hold. Setting that aside takes up to twice as much again.
    pub(super) fn run_bytes(self) -> u64 {
        (self.for_reading() / 6).min(256 << 20)
    }

    /// Grouping a longer run misses the cache more.
    pub(super) fn run_rows(self) -> usize {
        self.tiny.map_or(1 << 22, |tiny| tiny.rows.get())
    }

    /// What runs may take before they go to the disk.
    pub(super) fn store_bytes(self) -> u64 {
        self.tiny.map_or(self.usable() / 8, |tiny| tiny.bytes)
    }

    /// What the dictionary of each of so many `columns` may take.
    pub(super) fn dictionary_bytes(self, columns: usize) -> u64 {
        let share = (self.usable() / 12 / columns.max(1) as u64).min(32 << 20);
        self.tiny.map_or(share, |tiny| tiny.bytes)
    }
}
