//! Where input comes from.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::io::decompress::{decompress, peek_line, peeked};
use crate::io::lines::{Lines, MAX_LINE_BYTES};
use crate::io::other_format::{OtherFormat, START_BYTES};

/// One input: a file, or any reader. Paths convert into it.
///
/// It may be compressed with gzip or zstd. The content tells; the name plays no part.
pub struct Source<'a> {
    pub(crate) name: String,
    pub(crate) origin: Origin<'a>,
}

pub(crate) enum Origin<'a> {
    Path(PathBuf),
    Reader(Stream<'a>),
    #[cfg(feature = "parquet")]
    Arrow(RecordBatches<'a>),
}

#[cfg(feature = "parquet")]
pub(crate) type RecordBatches<'a> =
    Box<dyn Iterator<Item = io::Result<arrow_array::RecordBatch>> + Send + 'a>;

pub(crate) type Stream<'a> = Box<dyn Read + Send + 'a>;

impl<'a> Source<'a> {
    /// The file at `path`, which is opened when its turn comes.
    pub fn path(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        Self { name: path.display().to_string(), origin: Origin::Path(path.to_owned()) }
    }

    /// The bytes of `reader`, which messages call `name`. It needs no buffering.
    pub fn reader(name: impl Into<String>, reader: impl Read + Send + 'a) -> Self {
        Self { name: name.into(), origin: Origin::Reader(Box::new(reader)) }
    }

    /// Arrow record batches, such as those of a `RecordBatchReader`, which messages call `name`.
    ///
    /// A [`Reader`](crate::ingest::Reader) takes them as it takes a Parquet file, with all its
    /// options. There must be one batch at least, even if it is empty, and all must have the same
    /// columns. They are asked for one at a time, from any thread.
    #[cfg(feature = "parquet")]
    pub fn arrow<E: Into<Box<dyn std::error::Error + Send + Sync>>>(
        name: impl Into<String>,
        batches: impl IntoIterator<Item = Result<arrow_array::RecordBatch, E>, IntoIter: Send + 'a>,
    ) -> Self {
        let batches = batches.into_iter().map(|batch| batch.map_err(io::Error::other));
        Self { name: name.into(), origin: Origin::Arrow(Box::new(batches)) }
    }

    /// Its lines, decompressed, each of at most 16 MiB.
    ///
    /// # Errors
    ///
    /// If it cannot be opened, or is in UTF-16 or a binary format such as zip.
    pub fn lines(self) -> io::Result<Lines<Box<dyn Read + Send + 'a>>> {
        let bytes = peek_line(decompress(self.origin.open()?)?, START_BYTES)?;
        match NotLines::of(peeked(&bytes)) {
            Some(problem) => Err(io::Error::new(io::ErrorKind::InvalidData, problem)),
            None => Ok(Lines::new(Box::new(bytes), MAX_LINE_BYTES)),
        }
    }

    /// The path, if it can be read more than once.
    #[cfg(feature = "bulk")]
    pub(crate) fn regular_file(&self) -> Option<&Path> {
        match &self.origin {
            Origin::Path(path) if path.is_file() => Some(path),
            _ => None,
        }
    }

    /// The size in bytes, if it is a regular file.
    pub(crate) fn size(&self) -> io::Result<Option<u64>> {
        match &self.origin {
            Origin::Path(path) => path.metadata().map(|file| file.is_file().then_some(file.len())),
            _ => Ok(None),
        }
    }
}

impl<'a> Origin<'a> {
    pub(crate) fn open(self) -> io::Result<Stream<'a>> {
        match self {
            Self::Path(path) => Ok(Box::new(File::open(path)?)),
            Self::Reader(reader) => Ok(reader),
            #[cfg(feature = "parquet")]
            Self::Arrow(_) => Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "Arrow batches can be indexed, but not read as bytes or lines",
            )),
        }
    }
}

impl<P: AsRef<Path>> From<P> for Source<'_> {
    fn from(path: P) -> Self {
        Self::path(path)
    }
}

impl fmt::Debug for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Source").field(&self.name).finish()
    }
}

/// Any bytes are a line, so these files would otherwise pass, and give wrong answers.
#[derive(Debug, thiserror::Error)]
enum NotLines {
    #[error("the text is in UTF-16, whose lines end differently; save it as UTF-8")]
    Utf16,
    #[error("this is {0}")]
    Other(OtherFormat),
}

impl NotLines {
    fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0xff, 0xfe, text @ ..] | [0xfe, 0xff, text @ ..] if text.contains(&0) => {
                Some(Self::Utf16)
            }
            _ => OtherFormat::binary(start).map(Self::Other),
        }
    }
}

/// Adds the bytes that are read to `consumed`, for a progress report.
pub(crate) struct Counted<'a, R> {
    pub(crate) inner: R,
    pub(crate) consumed: &'a AtomicU64,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.consumed.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}
