//! Where bytes come from, and how they become UTF-8.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Options, Problem};

/// One input: a file, or any reader. Paths convert into it.
pub struct Source<'a> {
    pub(super) name: String,
    origin: Origin<'a>,
}

enum Origin<'a> {
    Path(PathBuf),
    Reader(Box<dyn Read + Send + 'a>),
}

/// Bytes that should be UTF-8, not yet validated.
pub(super) type Text<'a> = Box<dyn Read + Send + 'a>;

/// What an opened source holds.
pub(super) enum Content<'a> {
    Csv(Text<'a>),
}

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

    /// The size in bytes, if it can be known before reading.
    pub(super) fn size(&self) -> io::Result<Option<u64>> {
        match &self.origin {
            Origin::Path(path) => path.metadata().map(|file| file.is_file().then_some(file.len())),
            Origin::Reader(_) => Ok(None),
        }
    }

    /// Opens the source and finds its format. Reading adds the bytes it takes to `consumed`.
    pub(super) fn open(
        self,
        options: &Options,
        consumed: &'a AtomicU64,
    ) -> Result<Content<'a>, Problem> {
        let encoding = options.foreign_encoding();
        let inner = match self.origin {
            Origin::Path(path) => Box::new(File::open(path)?),
            Origin::Reader(reader) => reader,
        };
        let text = DecodeReaderBytesBuilder::new()
            .encoding(encoding.map(|encoding| encoding.0))
            .bom_override(true)
            .strip_bom(true)
            .utf8_passthru(encoding.is_none())
            .build(Counted { inner, consumed });
        Ok(Content::Csv(Box::new(text)))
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

struct Counted<'a, R> {
    inner: R,
    consumed: &'a AtomicU64,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.consumed.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}
