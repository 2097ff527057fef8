//! A file's bytes, in memory, mapped, or in a caller's buffer. Our own start on a cache line.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Deref;
use std::panic::AssertUnwindSafe;
use std::path::Path;

use memmap2::Mmap;
use self_cell::self_cell;

use super::FileError;
use crate::sys::pages::prefer_huge_pages;

/// Vector loads that straddle two cache lines cost double.
pub(super) const CACHE_LINE: usize = 64;

pub(crate) enum Bytes {
    Owned { buffer: Vec<u8>, start: usize },
    Mapped(Mmap),
    Foreign(ForeignBytes),
}

/// It is only read, so a panic cannot leave it half changed.
type Owner = AssertUnwindSafe<Box<dyn AsRef<[u8]> + Send + Sync>>;
type Slice<'a> = &'a [u8];

self_cell!(
    /// The owner is asked for its bytes once, so those that were checked are those that are read.
    pub(crate) struct ForeignBytes {
        owner: Owner,
        #[covariant]
        dependent: Slice,
    }
);

impl Bytes {
    /// Keeps `owner`, unless its bytes cannot be read as words where they are.
    pub(crate) fn from_owner(owner: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        let foreign =
            ForeignBytes::new(AssertUnwindSafe(Box::new(owner)), |owner| (*owner.0).as_ref());
        let bytes = foreign.borrow_dependent();
        if bytes.as_ptr().addr().is_multiple_of(size_of::<u64>()) {
            Self::Foreign(foreign)
        } else {
            Self::from_vec(bytes.to_vec())
        }
    }

    /// Takes over `buffer`, moving its contents along if they do not start on a cache line.
    pub(crate) fn from_vec(mut buffer: Vec<u8>) -> Self {
        let length = buffer.len();
        buffer.shrink_to(length + CACHE_LINE);
        buffer.reserve_exact(CACHE_LINE);
        let start = buffer.as_ptr().addr().wrapping_neg() % CACHE_LINE;
        if start > 0 {
            buffer.resize(start + length, 0);
            buffer.copy_within(..length, start);
        }
        Self::Owned { buffer, start }
    }

    pub(crate) fn read(path: &Path) -> Result<Self, FileError> {
        Self::read_unnamed(path).map_err(FileError::io(path))
    }

    /// Reads as many bytes as the file has now, so that an endless device cannot fill memory.
    pub(crate) fn read_unnamed(path: &Path) -> io::Result<Self> {
        let (file, length) = open_regular(path)?;
        let mut buffer = Vec::<u8>::new();
        let room = usize::try_from(length).unwrap_or(usize::MAX).saturating_add(CACHE_LINE);
        buffer.try_reserve_exact(room)?;
        prefer_huge_pages(&buffer);
        let start = buffer.as_ptr().addr().wrapping_neg() % CACHE_LINE;
        buffer.resize(start, 0);
        file.take(length).read_to_end(&mut buffer)?;
        Ok(Self::Owned { buffer, start })
    }

    /// # Safety
    ///
    /// As for [`map_file`](Self::map_file).
    #[allow(unsafe_code)]
    pub(crate) unsafe fn map(path: &Path) -> Result<Self, FileError> {
        let (file, _) = open_regular(path).map_err(FileError::io(path))?;
        // SAFETY: the caller makes the same promise.
        unsafe { Self::map_file(&file) }.map_err(FileError::io(path))
    }

    /// # Safety
    ///
    /// Nothing may change or truncate the file while the mapping lives.
    #[allow(unsafe_code)]
    pub(crate) unsafe fn map_file(file: &File) -> io::Result<Self> {
        // SAFETY: the caller promises that the file's contents stay as they are.
        unsafe { Mmap::map(file) }.map(Self::Mapped)
    }
}

/// Makes room in a file that is being laid out, and for the tables and checksums that end it.
pub(crate) fn make_room(out: &mut Vec<u8>, bytes: usize) {
    out.reserve(bytes + bytes / 256);
    prefer_huge_pages(out);
}

pub(crate) fn open_regular(path: &Path) -> io::Result<(File, u64)> {
    // Asked before opening, since opening a named pipe waits for its writer.
    if !path.metadata()?.is_file() {
        return Err(not_regular());
    }
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    Ok((file, length))
}

pub(super) fn not_regular() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, "not a regular file")
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Owned { buffer, start } => &buffer[*start..],
            Self::Mapped(map) => map,
            Self::Foreign(foreign) => foreign.borrow_dependent(),
        }
    }
}
