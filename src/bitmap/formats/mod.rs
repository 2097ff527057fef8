//! Bitmaps as bytes, in our own format and in other programs'.
//!
//! `docs/formats.md` gives the layouts. Every reader makes a [`Set`], and every writer takes one.

mod encoded;
mod error;
mod file;
mod format;
mod peers;
#[cfg(feature = "roaring")]
mod roaring;
mod set;
mod source;
pub(super) mod text;
pub(super) mod words;

use std::io::{Read, Write};

pub use encoded::Encoded;
pub use error::{FormatError, FormatProblem, Location};
pub use format::{Format, ParseFormatError};
pub(super) use set::Set;
use source::Source;

use super::Bitmap;
use error::Fault;

/// Reading and writing. [`Format`] lists the formats and what each can hold.
impl Bitmap {
    /// Reads one bitmap, and leaves the bytes after it unread. A text format has no end of its
    /// own, so it is read to the end of the stream.
    ///
    /// Time and memory follow the bytes that are there, never a length that they state. Roaring's
    /// formats are read a few bytes at a time, so give a file a [`BufReader`](std::io::BufReader).
    ///
    /// ```
    /// use ewah::{Bitmap, bitmap::Format};
    ///
    /// let mut bytes = Vec::new();
    /// Bitmap::from([0, 2, 200]).write_to(&mut bytes, Format::JavaEwah)?;
    /// bytes.extend(b"more");
    ///
    /// let mut rest = bytes.as_slice();
    /// assert_eq!(Bitmap::read_from(&mut rest, Format::JavaEwah)?, Bitmap::from([0, 2, 200]));
    /// assert_eq!(rest, b"more");
    /// # Ok::<(), ewah::bitmap::FormatError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the reader fails, the bytes are cut short or inconsistent, or a member is not below
    /// [`LIMIT`](Self::LIMIT).
    pub fn read_from(reader: impl Read, format: Format) -> Result<Self, FormatError> {
        Self::read_with_size(reader, format).map(|(bitmap, _)| bitmap)
    }

    /// Like [`read_from`](Self::read_from), and also gives the size in bits if the format states
    /// one. Members at or past that size are kept.
    pub fn read_with_size(
        mut reader: impl Read,
        format: Format,
    ) -> Result<(Self, Option<u64>), FormatError> {
        let read = read(&mut Source::new(&mut reader), format);
        read.and_then(|(set, size)| Ok((set.into_bitmap()?.into_owned(), size)))
            .map_err(|fault| fault.reading(format))
    }

    /// Like [`read_from`](Self::read_from), but any byte after the bitmap is an error.
    pub fn read_whole(mut reader: impl Read, format: Format) -> Result<Self, FormatError> {
        let (set, _) = read_whole(&mut reader, format)?;
        Ok(set.into_bitmap().map_err(|fault| fault.reading(format))?.into_owned())
    }

    /// Writes the bitmap. It is short for [`encode`](Self::encode) and [`Encoded::write_to`].
    ///
    /// # Errors
    ///
    /// If the writer fails, or `encode` does, in which case nothing was written.
    pub fn write_to(&self, writer: impl Write, format: Format) -> Result<(), FormatError> {
        self.encode(format)?.write_to(writer).map_err(|error| Fault::from(error).writing(format))
    }

    /// Checks that `format` can hold the bitmap, and measures it. Any size in bits is one more
    /// than the largest member.
    ///
    /// ```
    /// use ewah::{Bitmap, bitmap::Format};
    ///
    /// let bitmap = Bitmap::from([1, 5, 6, 7, 1 << 40]);
    /// assert_eq!(bitmap.encode(Format::Ranges)?.to_vec(), b"1,5-7,1099511627776\n");
    /// assert_eq!(bitmap.encode(Format::List)?.size_in_bytes(), 22);
    /// assert!(bitmap.encode(Format::JavaEwah).is_err());
    /// # Ok::<(), ewah::bitmap::FormatError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a member is past [`Format::largest_member`], or the result would be over
    /// [`Encoded::MAX_BYTES`].
    pub fn encode(&self, format: Format) -> Result<Encoded<'_>, FormatError> {
        Encoded::new(Set::from(self), format, None)
    }

    /// Like [`encode`](Self::encode), with the size in bits given. In JavaEWAH and EWAHBoolArray
    /// that is the range which NOT flips, and where appending starts.
    ///
    /// # Errors
    ///
    /// Also if the format states no size, cannot state this one, or a member is not below it.
    pub fn encode_with_size(
        &self,
        format: Format,
        size_in_bits: u64,
    ) -> Result<Encoded<'_>, FormatError> {
        Encoded::new(Set::from(self), format, Some(size_in_bits))
    }
}

impl Format {
    /// Whether all of `reader` is one set in this format.
    pub(crate) fn accepts(self, mut reader: impl Read) -> bool {
        read_whole(&mut reader, self).is_ok()
    }

    /// All of `reader` as ascending ranges, which need not fit a bitmap.
    #[cfg(feature = "ingest")]
    pub(crate) fn read_ranges(
        self,
        mut reader: impl Read,
    ) -> Result<Vec<std::ops::RangeInclusive<u64>>, FormatError> {
        Ok(read_whole(&mut reader, self)?.0.ranges().collect())
    }
}

/// A set as it was read, and its stated size in bits.
type Decoded = (Set<'static>, Option<u64>);

fn read(source: &mut Source<'_>, format: Format) -> Result<Decoded, Fault> {
    let sized = |(bitmap, size)| (Set::from(bitmap), Some(size));
    let bare = |set| (set, None);
    match format {
        Format::Ewah => file::read(source).map(sized),
        Format::JavaEwah => peers::read_java(source).map(sized),
        Format::Cpp => peers::read_cpp(source).map(sized),
        #[cfg(feature = "roaring")]
        Format::Roaring => roaring::read_32(source).map(bare),
        #[cfg(feature = "roaring")]
        Format::Roaring64 => roaring::read_64(source).map(bare),
        Format::List => text::read_list(source).map(bare),
        Format::Ranges => text::read_ranges(source).map(bare),
    }
}

fn read_whole(reader: &mut dyn Read, format: Format) -> Result<Decoded, FormatError> {
    let mut source = Source::new(reader);
    let decoded = read(&mut source, format);
    decoded
        .and_then(|decoded| source.end().map(|()| decoded))
        .map_err(|fault| fault.reading(format))
}
