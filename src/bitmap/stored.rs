//! The stored form that a [`BitmapView`] reads in place: the words, then a trailer.
//!
//! `docs/formats.md` gives the layout. The words come first, so that they are as well aligned as
//! the value is.

use std::borrow::Cow;

use super::{Bitmap, BitmapView, Directory, Storage};
use crate::ErrorCategory;

const MAGIC: [u8; 3] = *b"ewv";
const VERSION: u8 = 1;
/// The magic, the version and the checksum.
const TRAILER_BYTES: usize = 8;

/// Why some bytes are not a stored bitmap. See [`BitmapView::from_bytes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ViewError {
    /// They do not end as a stored bitmap does.
    #[error(
        "these {len} bytes are not a whole stored bitmap; pass exactly what `Bitmap::to_bytes` \
         wrote, or use `Bitmap::read_from` for other formats"
    )]
    #[non_exhaustive]
    NotStored {
        /// How many bytes there are.
        len: usize,
    },
    /// They are intact, but in a version of the form that this release does not know.
    #[error("the stored bitmap has version {found}, but this ewah reads {VERSION}; upgrade ewah")]
    #[non_exhaustive]
    Version {
        /// The version that they state.
        found: u8,
    },
    /// They have changed since they were written.
    #[error(
        "the stored bitmap is damaged: its checksum is {found:08x}, not {expected:08x}; \
         restore it from a copy"
    )]
    #[non_exhaustive]
    Checksum {
        /// The checksum that they state.
        expected: u32,
        /// The checksum that they have.
        found: u32,
    },
    /// The checksum is right, but the words break a rule of the form.
    #[error("the stored bitmap's words are not valid; write it again with `Bitmap::to_bytes`")]
    Malformed,
}

impl ViewError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        ErrorCategory::DamagedFile
    }
}

impl<S: Storage> Bitmap<S> {
    /// The bytes that [`BitmapView::from_bytes`] reads in place: the words, and 8 bytes more.
    ///
    /// Equal sets can give different bytes, as they can have different [`runs`](Self::runs).
    pub fn to_bytes(&self) -> Vec<u8> {
        let words: &[u8] = bytemuck::cast_slice(self.words());
        let mut bytes = Vec::with_capacity(words.len() + TRAILER_BYTES);
        bytes.extend_from_slice(words);
        bytes.extend(MAGIC);
        bytes.push(VERSION);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }
}

impl<'a> BitmapView<'a> {
    /// Checks what [`Bitmap::to_bytes`] wrote, and borrows it. Nothing can fail afterwards.
    ///
    /// It reads the bytes once for the checksum, and the markers once for the skip directory. Bytes
    /// that do not start at a multiple of 8 in memory are also copied once, and the view holds the
    /// copy.
    ///
    /// # Errors
    ///
    /// If the bytes are cut short, extended, damaged or in another format.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, ViewError> {
        let words = checked_words(bytes)?;
        let words = match bytemuck::try_cast_slice(words) {
            Ok(aligned) => Cow::Borrowed(aligned),
            Err(_) => words.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect(),
        };
        // Operations copy groups verbatim into their results, so a view keeps a bitmap's rules.
        let mut has_empty_marker = false;
        let directory = Directory::inspecting(&words, u64::MAX, |marker| {
            has_empty_marker |= marker.run() + marker.literals() == 0;
        });
        let bitmap = Self { directory: directory.map_err(|_| ViewError::Malformed)?, words };
        if has_empty_marker || bitmap.view().ends_in_zeros() {
            return Err(ViewError::Malformed);
        }
        Ok(bitmap)
    }
}

/// Checks the trailer, and returns the whole words before it.
fn checked_words(bytes: &[u8]) -> Result<&[u8], ViewError> {
    let not_stored = ViewError::NotStored { len: bytes.len() };
    let (summed, &checksum) = bytes.split_last_chunk().ok_or(not_stored)?;
    let (&version, rest) = summed.split_last().ok_or(not_stored)?;
    let words = rest.strip_suffix(&MAGIC).ok_or(not_stored)?;
    let (expected, found) = (u32::from_le_bytes(checksum), crc32fast::hash(summed));
    if found != expected {
        Err(ViewError::Checksum { expected, found })
    } else if version != VERSION {
        Err(ViewError::Version { found: version })
    } else if !words.len().is_multiple_of(size_of::<u64>()) {
        Err(ViewError::Malformed)
    } else {
        Ok(words)
    }
}
