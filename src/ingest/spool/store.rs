//! Holds the bytes of runs: in memory while there is room, and then in a temporary file.

use std::borrow::Cow;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::io::spill::{SpillError, SpillFile};

/// What a writer gathers for the file. It stays in the cache.
const CHUNK_BYTES: usize = 128 << 10;

/// Any number of threads may write and read at once.
pub(super) struct Store {
    folder: PathBuf,
    file: SpillFile,
    on_disk: AtomicU64,
    in_memory: AtomicU64,
    room: u64,
}

/// Where some bytes are.
pub(super) enum Extent {
    Memory(Box<[u8]>),
    /// From this offset on.
    File(u64),
}

impl Store {
    /// It keeps up to `room` bytes in memory.
    pub(super) fn new(folder: &Path, room: u64) -> Self {
        let (file, folder) = (SpillFile::new(folder), folder.to_owned());
        Self { folder, file, on_disk: 0.into(), in_memory: 0.into(), room }
    }

    /// Another store in the same folder.
    pub(super) fn sibling(&self, room: u64) -> Self {
        Self::new(&self.folder, room)
    }

    /// Makes the file now, so that a wrong folder does not cost the reading of a large input.
    pub(super) fn check_folder(&self) -> Result<(), SpillError> {
        self.file.with(|_| Ok(()))
    }

    pub(super) fn bytes_on_disk(&self) -> u64 {
        self.on_disk.load(Relaxed)
    }

    pub(super) fn bytes_in_memory(&self) -> u64 {
        self.in_memory.load(Relaxed)
    }

    /// A writer of exactly `len` bytes.
    pub(super) fn writer(&self, len: u64) -> Writer<'_> {
        let fit = |held: u64| Some(held + len).filter(|&held| held <= self.room);
        let (span, capacity) = match self.in_memory.fetch_update(Relaxed, Relaxed, fit) {
            Ok(_) => (None, len as usize),
            Err(_) => {
                let start = self.on_disk.fetch_add(len, Relaxed);
                (Some(start..start), len.min(CHUNK_BYTES as u64) as usize)
            }
        };
        Writer { store: self, written: span, buffer: Vec::with_capacity(capacity) }
    }

    pub(super) fn read<'e>(
        &self,
        extent: &'e Extent,
        range: Range<u64>,
    ) -> Result<Cow<'e, [u8]>, SpillError> {
        let start = match extent {
            Extent::Memory(bytes) => {
                return Ok(bytes[range.start as usize..range.end as usize].into());
            }
            Extent::File(start) => start + range.start,
        };
        let mut bytes = vec![0; (range.end - range.start) as usize];
        self.file.with(|file| {
            file.seek(SeekFrom::Start(start))?;
            file.read_exact(&mut bytes)
        })?;
        Ok(bytes.into())
    }

    /// The error for bytes that are not those that were written.
    pub(super) fn damaged(&self) -> SpillError {
        SpillError { folder: self.folder.clone(), cause: io::ErrorKind::InvalidData.into() }
    }
}

pub(super) struct Writer<'s> {
    store: &'s Store,
    /// What it has written to the file. `None` if all stays in the buffer.
    written: Option<Range<u64>>,
    buffer: Vec<u8>,
}

impl Writer<'_> {
    #[inline]
    pub(super) fn push(&mut self, bytes: &[u8]) -> Result<(), SpillError> {
        if self.buffer.len() + bytes.len() > self.buffer.capacity() {
            self.flush()?;
        }
        self.buffer.extend_from_slice(bytes);
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<Extent, SpillError> {
        self.flush()?;
        Ok(match self.written {
            Some(written) => Extent::File(written.start),
            None => Extent::Memory(self.buffer.into()),
        })
    }

    fn flush(&mut self) -> Result<(), SpillError> {
        let Some(written) = &mut self.written else { return Ok(()) };
        self.store.file.with(|file| {
            file.seek(SeekFrom::Start(written.end))?;
            file.write_all(&self.buffer)
        })?;
        written.end += self.buffer.len() as u64;
        self.buffer.clear();
        Ok(())
    }
}
