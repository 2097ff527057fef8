//! The formats, their names and their limits.

use std::fmt;
use std::str::FromStr;

use crate::Bitmap;

/// A way to write a set of integers as bytes. It prints as its name, and parses from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// `ewah`: our own file, and the only format with checksums.
    Ewah,
    /// `javaewah`: JavaEWAH's `EWAHCompressedBitmap`, and each bitmap in git's files.
    JavaEwah,
    /// `cpp`: `EWAHBoolArray<uint64_t>`, little-endian and with its size in bits.
    Cpp,
    /// `roaring`: Roaring's portable 32-bit format. It needs the feature `roaring`.
    #[cfg(feature = "roaring")]
    Roaring,
    /// `roaring64`: Roaring's portable 64-bit format. It needs the feature `roaring`.
    #[cfg(feature = "roaring")]
    Roaring64,
    /// `list`: a decimal integer a line.
    List,
    /// `ranges`: one line such as `1,5-9`, which is empty for the empty set.
    Ranges,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[
        Self::Ewah,
        Self::JavaEwah,
        Self::Cpp,
        #[cfg(feature = "roaring")]
        Self::Roaring,
        #[cfg(feature = "roaring")]
        Self::Roaring64,
        Self::List,
        Self::Ranges,
    ];

    /// The name that the command takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ewah => "ewah",
            Self::JavaEwah => "javaewah",
            Self::Cpp => "cpp",
            #[cfg(feature = "roaring")]
            Self::Roaring => "roaring",
            #[cfg(feature = "roaring")]
            Self::Roaring64 => "roaring64",
            Self::List => "list",
            Self::Ranges => "ranges",
        }
    }

    /// The largest integer that is written in this format.
    pub fn largest_member(self) -> u64 {
        match self {
            Self::Ewah | Self::Cpp => Bitmap::LIMIT - 1,
            // Past this, JavaEWAH's iterators give negative positions.
            Self::JavaEwah => (1 << 31) - 65,
            #[cfg(feature = "roaring")]
            Self::Roaring => u32::MAX.into(),
            #[cfg(feature = "roaring")]
            Self::Roaring64 => u64::MAX,
            Self::List | Self::Ranges => u64::MAX,
        }
    }

    /// Whether the bytes are text.
    pub fn is_text(self) -> bool {
        matches!(self, Self::List | Self::Ranges)
    }

    /// The largest size in bits, if the format states one.
    pub(super) fn largest_size(self) -> Option<u64> {
        matches!(self, Self::Ewah | Self::JavaEwah | Self::Cpp).then(|| self.largest_member() + 1)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Format {
    type Err = ParseFormatError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL.iter().copied().find(|format| format.name() == name).ok_or(ParseFormatError)
    }
}

/// A name is not that of a [`Format`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "unknown format; the formats are {}",
    Format::ALL.iter().map(|format| format.name()).collect::<Vec<_>>().join(", ")
)]
#[non_exhaustive]
pub struct ParseFormatError;
