//! A set that is known to fit its format.

use std::fmt;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

#[cfg(feature = "roaring")]
use super::roaring;
use super::words::Canonical;
use super::{Fault, Format, FormatError, FormatProblem, Set, file, peers, text};
use crate::FileError;
use crate::store::Replacement;

/// A set that fits a [`Format`], measured and ready to write. Only I/O can fail from here on.
///
/// [`Bitmap::encode`](crate::Bitmap::encode) and [`Encoded::convert`] make one.
#[must_use]
pub struct Encoded<'a> {
    size_in_bytes: u64,
    body: Body<'a>,
}

enum Body<'a> {
    Bytes(Vec<u8>),
    /// For the formats in which a small set can be huge.
    Streamed(Set<'a>, fn(&Set<'_>, &mut dyn Write) -> io::Result<()>),
}

impl<'a> Encoded<'a> {
    /// The most bytes that are written: 4 GiB. A run that takes a few bytes here could fill a disk
    /// as a list.
    pub const MAX_BYTES: u64 = 4 << 30;

    /// Reads all of `reader` in one format, to write it in another. Between `roaring64`, `list`
    /// and `ranges` the members can be any `u64`.
    ///
    /// Without `size_in_bits`, the input's size is kept as nearly as the members and `to` allow.
    ///
    /// ```
    /// use ewah::bitmap::{Encoded, Format};
    ///
    /// let list = "7\n18446744073709551615\n6\n".as_bytes();
    /// let ranges = Encoded::convert(list, Format::List, Format::Ranges, None)?;
    /// assert_eq!(ranges.to_vec(), b"6-7,18446744073709551615\n");
    /// # Ok::<(), ewah::bitmap::FormatError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Bitmap::read_whole`](crate::Bitmap::read_whole) and
    /// [`Bitmap::encode_with_size`](crate::Bitmap::encode_with_size).
    pub fn convert(
        mut reader: impl Read,
        from: Format,
        to: Format,
        size_in_bits: Option<u64>,
    ) -> Result<Self, FormatError> {
        let (set, stated) = super::read_whole(&mut reader, from)?;
        let kept = stated.zip(to.largest_size());
        let kept = kept.map(|(stated, most)| stated.max(least_size(&set)).min(most));
        Self::new(set, to, size_in_bits.or(kept))
    }

    /// The union of `ranges`, in any order, which need not fit a bitmap.
    pub(crate) fn from_ranges(
        ranges: Vec<std::ops::RangeInclusive<u64>>,
        format: Format,
    ) -> Result<Self, FormatError> {
        Self::new(Set::of_ranges(ranges), format, None)
    }

    /// Exactly how many bytes will be written.
    pub fn size_in_bytes(&self) -> u64 {
        self.size_in_bytes
    }

    /// Writes the bytes in large chunks, and flushes `writer`.
    pub fn write_to(&self, writer: impl Write) -> io::Result<()> {
        let mut writer = BufWriter::with_capacity(64 << 10, writer);
        match &self.body {
            Body::Bytes(bytes) => writer.write_all(bytes)?,
            Body::Streamed(set, write) => write(set, &mut writer)?,
        }
        writer.flush()
    }

    /// The bytes.
    pub fn to_vec(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.size_in_bytes as usize);
        self.write_to(&mut bytes).expect("writing to a vector cannot fail");
        bytes
    }

    /// Writes a file. One that exists is replaced whole or not at all, whatever it holds: check a
    /// user's path as a [`Target`](crate::Target) first. A device or a pipe is written as a stream.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        Replacement::begin(path.as_ref())?.commit_with(|file| self.write_to(file))
    }

    pub(super) fn new(
        set: Set<'a>,
        format: Format,
        size_in_bits: Option<u64>,
    ) -> Result<Self, FormatError> {
        let encode = || {
            check_fit(&set, format, size_in_bits)?;
            match Self::measure(set, format, size_in_bits.unwrap_or(0))? {
                Self { size_in_bytes: at_least, .. } if at_least > Self::MAX_BYTES => {
                    Err(FormatProblem::OutputTooLarge { at_least }.into())
                }
                encoded => Ok(encoded),
            }
        };
        encode().map_err(|fault: Fault| fault.writing(format))
    }

    fn measure(set: Set<'a>, format: Format, size_in_bits: u64) -> Result<Self, Fault> {
        let whole =
            |bytes: Vec<u8>| Self { size_in_bytes: bytes.len() as u64, body: Body::Bytes(bytes) };
        let streamed =
            |size_in_bytes, set, write| Self { size_in_bytes, body: Body::Streamed(set, write) };
        let canonical = |bitmap: &crate::Bitmap| Canonical::new(bitmap, size_in_bits);
        Ok(match format {
            Format::Ewah => {
                let bitmap = set.into_bitmap()?;
                whole(file::bytes(canonical(&bitmap), bitmap.len()))
            }
            Format::JavaEwah => whole(peers::java_bytes(canonical(&*set.into_bitmap()?))),
            Format::Cpp => whole(peers::cpp_bytes(canonical(&*set.into_bitmap()?))),
            #[cfg(feature = "roaring")]
            Format::Roaring => whole(roaring::bytes_32(&set)?),
            #[cfg(feature = "roaring")]
            Format::Roaring64 => streamed(roaring::length_64(&set), set, roaring::write_64),
            Format::List => streamed(text::list_bytes(&set), set, text::write_list),
            Format::Ranges => streamed(text::ranges_bytes(&set), set, text::write_ranges),
        })
    }
}

impl fmt::Debug for Encoded<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Encoded")
            .field("size_in_bytes", &self.size_in_bytes)
            .finish_non_exhaustive()
    }
}

fn check_fit(set: &Set<'_>, format: Format, size: Option<u64>) -> Result<(), FormatProblem> {
    let largest = format.largest_member();
    if let Some(member) = set.max().filter(|&max| max > largest) {
        return Err(FormatProblem::MemberTooLarge { member, largest });
    }
    let Some(size) = size else { return Ok(()) };
    let (least, most) =
        (least_size(set), format.largest_size().ok_or(FormatProblem::SizeNotStored)?);
    if (least..=most).contains(&size) {
        Ok(())
    } else {
        Err(FormatProblem::SizeOutOfRange { size, least, most })
    }
}

fn least_size(set: &Set<'_>) -> u64 {
    set.max().map_or(0, |max| max.saturating_add(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_need_not_be_ordered_or_fit_a_bitmap() {
        let ranges = vec![u64::MAX..=u64::MAX, 4..=6, 1..=3];
        let encoded = Encoded::from_ranges(ranges.clone(), Format::Ranges).unwrap();
        assert_eq!(encoded.to_vec(), b"1-6,18446744073709551615\n");
        assert!(Encoded::from_ranges(ranges, Format::Cpp).is_err());
    }
}
