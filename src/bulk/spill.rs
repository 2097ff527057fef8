//! Temporary files, each shared by many partitions so that few are open at once.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable};

use super::{BulkError, Summary};
use crate::io::spill::{SpillError, SpillFile};

/// With several files for the first level, threads write side by side, and the disk is freed in
/// steps as partitions are finished.
const FIRST_LEVEL_FILES: usize = 16;

/// The folder for temporary files, and what has gone there.
pub(super) struct Disk {
    folder: PathBuf,
    written: AtomicU64,
    levels: AtomicU32,
}

impl Disk {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder, written: 0.into(), levels: 0.into() }
    }

    /// An empty chain for each of `count` partitions of the input.
    pub(super) fn chains(&self, count: usize) -> impl Iterator<Item = Chain<'_>> {
        let chains_a_file = count.div_ceil(FIRST_LEVEL_FILES);
        (0..FIRST_LEVEL_FILES).flat_map(move |_| self.in_one_file(1, chains_a_file)).take(count)
    }

    fn in_one_file(&self, level: u32, count: usize) -> impl Iterator<Item = Chain<'_>> {
        let file = Arc::new(SharedFile { disk: self, level, file: SpillFile::new(&self.folder) });
        (0..count).map(move |_| Chain { file: file.clone(), last: Link::zeroed(), bytes: 0 })
    }

    pub(super) fn summary(&self, skipped_lines: u64) -> Summary {
        let (spilled_bytes, spill_levels) = (self.written.load(Relaxed), self.levels.load(Relaxed));
        Summary { skipped_lines, spilled_bytes, spill_levels }
    }
}

struct SharedFile<'d> {
    disk: &'d Disk,
    level: u32,
    file: SpillFile,
}

impl SharedFile<'_> {
    fn with<T>(&self, work: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T, BulkError> {
        self.file
            .with(work)
            .map_err(|SpillError { folder, cause }| BulkError::Spill { folder, cause })
    }
}

/// Where a chunk is. No chunk is empty, so a length of 0 ends a chain.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Link {
    offset: u64,
    length: u64,
}

/// The chunks that one partition has spilled. Each starts with a link to the one before, so their
/// number costs no memory.
pub(super) struct Chain<'d> {
    file: Arc<SharedFile<'d>>,
    last: Link,
    bytes: u64,
}

impl<'d> Chain<'d> {
    pub(super) fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Empty chains for the `count` parts that this one is split into.
    pub(super) fn split(&self, count: usize) -> impl Iterator<Item = Self> + use<'d> {
        self.file.disk.in_one_file(self.file.level + u32::from(self.bytes > 0), count)
    }

    /// Writes `slices` as one chunk.
    pub(super) fn append(&mut self, slices: &[&[u8]]) -> Result<(), BulkError> {
        let length = slices.iter().map(|slice| slice.len() as u64).sum();
        if length == 0 {
            return Ok(());
        }
        let offset = self.file.with(|file| {
            let offset = file.seek(SeekFrom::End(0))?;
            file.write_all(bytemuck::bytes_of(&self.last))?;
            for slice in slices {
                file.write_all(slice)?;
            }
            Ok(offset)
        })?;
        (self.last, self.bytes) = (Link { offset, length }, self.bytes + length);
        self.file.disk.written.fetch_add(size_of::<Link>() as u64 + length, Relaxed);
        self.file.disk.levels.fetch_max(self.file.level, Relaxed);
        Ok(())
    }

    /// Empties the chain into a reader.
    pub(super) fn drain(&mut self) -> ChainReader<'d> {
        let earlier = std::mem::replace(&mut self.last, Link::zeroed());
        self.bytes = 0;
        ChainReader { file: self.file.clone(), unread: Link::zeroed(), earlier }
    }
}

/// Reads a chain's chunks, the last one first.
pub(super) struct ChainReader<'d> {
    file: Arc<SharedFile<'d>>,
    /// The rest of the current chunk.
    unread: Link,
    earlier: Link,
}

impl ChainReader<'_> {
    /// Reads until `buffer` is full or the chain ends, and gives the number of bytes.
    pub(super) fn fill(&mut self, buffer: &mut [u8]) -> Result<usize, BulkError> {
        let Self { file, unread, earlier } = self;
        let mut filled = 0;
        while filled < buffer.len() && unread.length + earlier.length > 0 {
            filled += file.with(|file| {
                if unread.length == 0 {
                    file.seek(SeekFrom::Start(earlier.offset))?;
                    *unread =
                        Link { offset: earlier.offset + size_of::<Link>() as u64, ..*earlier };
                    file.read_exact(bytemuck::bytes_of_mut(earlier))?;
                } else {
                    file.seek(SeekFrom::Start(unread.offset))?;
                }
                let length = unread.length.min((buffer.len() - filled) as u64);
                file.read_exact(&mut buffer[filled..][..length as usize])?;
                *unread = Link { offset: unread.offset + length, length: unread.length - length };
                Ok(length as usize)
            })?;
        }
        Ok(filled)
    }
}
