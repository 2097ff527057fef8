//! Why a set could not be read or written.

use std::{fmt, io};

use super::{Format, ParseFormatError};
use crate::bitmap::PositionTooLarge;
use crate::{ErrorCategory, FileError, LineError};

/// A set could not be read from a [`Format`], or written in one.
#[derive(Debug)]
pub struct FormatError {
    format: Format,
    writing: bool,
    fault: Fault,
}

impl FormatError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        self.problem().category()
    }

    /// The format that was being read or written.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Where the input goes wrong, if that is at one point.
    pub fn location(&self) -> Option<Location> {
        self.fault.location
    }

    /// What is wrong.
    pub fn problem(&self) -> &FormatProblem {
        &self.fault.problem
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.writing { "write" } else { "read" };
        write!(f, "cannot {verb} the {} format: {}", self.format, self.fault)
    }
}

impl std::error::Error for FormatError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.problem().source()
    }
}

/// A byte or line of the input, counted from where reading began.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Location {
    /// An offset, from 0.
    Byte(u64),
    /// A line of a list, from 1.
    Line(u64),
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Byte(offset) => write!(f, "byte {offset}"),
            Self::Line(number) => write!(f, "line {number}"),
        }
    }
}

const CHECK: &str = "check that the input is whole and in this format";

/// The cause of a [`FormatError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FormatProblem {
    /// The reader or the writer failed.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// One of our own files is damaged, or holds something else.
    #[error(transparent)]
    File(#[from] FileError),
    /// The input ends within the bitmap.
    #[error("the input ends before the bitmap does; {CHECK}")]
    Truncated,
    /// The input goes on after the bitmap.
    #[error("more follows the end of the bitmap; {CHECK}")]
    TrailingBytes,
    /// An EWAH marker counts words that the stream lacks.
    #[error("a marker announces {announced} literal words, but {present} follow; {CHECK}")]
    #[non_exhaustive]
    MissingLiterals {
        /// The marker's count.
        announced: u64,
        /// How many words come after it.
        present: u64,
    },
    /// An EWAH stream stands for more positions than a bitmap has.
    #[error("a marker reaches past position 2^53, the limit of a Bitmap; {CHECK}")]
    StreamTooLong,
    /// Bytes break a rule of Roaring's format.
    #[error("the Roaring bitmap that starts here is inconsistent; {CHECK}")]
    InvalidRoaring,
    /// A line is longer than any list has.
    #[error("the line is over the limit of {} MiB; {CHECK}", limit >> 20)]
    #[non_exhaustive]
    LineTooLong {
        /// The most bytes that a line may have.
        limit: usize,
    },
    /// Text is not a `u64`.
    #[error("expected an integer from 0 to 2^64 - 1, found {found:?}")]
    #[non_exhaustive]
    NotAnInteger {
        /// The start of the text.
        found: String,
    },
    /// A range ends before it starts.
    #[error("the range {first}-{last} is reversed; put the smaller end first")]
    #[non_exhaustive]
    ReversedRange {
        /// The start as written.
        first: u64,
        /// The end as written.
        last: u64,
    },
    /// A member that was read does not fit a [`Bitmap`](crate::Bitmap).
    #[error(transparent)]
    Position(#[from] PositionTooLarge),
    /// A member does not fit the format to be written.
    #[error(
        "it holds integers up to {largest}, but the set has {member}; \
         roaring64, list and ranges hold any 64-bit integer, as do the ids of a TagIndex"
    )]
    #[non_exhaustive]
    MemberTooLarge {
        /// The set's largest member.
        member: u64,
        /// The format's largest.
        largest: u64,
    },
    /// A size in bits was given for a format that states none.
    #[error("it has no size in bits; only ewah, javaewah and cpp do")]
    SizeNotStored,
    /// The size in bits leaves out a member, or does not fit the format.
    #[error("the size in bits is {size}, but must be from {least} to {most} for this set")]
    #[non_exhaustive]
    SizeOutOfRange {
        /// The size that was given.
        size: u64,
        /// One more than the largest member.
        least: u64,
        /// The format's largest size.
        most: u64,
    },
    /// The output would be over [`Encoded::MAX_BYTES`](super::Encoded::MAX_BYTES).
    #[error(
        "the set would take at least {at_least} bytes, over the limit of 4 GiB; \
         ewah and ranges store long runs in a few bytes"
    )]
    #[non_exhaustive]
    OutputTooLarge {
        /// A lower bound on the output's bytes.
        at_least: u64,
    },
}

impl FormatProblem {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self {
            Self::Io(error) => ErrorCategory::of_io(error),
            Self::File(error) => error.category(),
            Self::NotAnInteger { .. } | Self::ReversedRange { .. } => ErrorCategory::BadData,
            Self::SizeNotStored | Self::SizeOutOfRange { .. } => ErrorCategory::BadQuery,
            Self::LineTooLong { .. }
            | Self::Position(_)
            | Self::MemberTooLarge { .. }
            | Self::OutputTooLarge { .. } => ErrorCategory::Limit,
            Self::Truncated
            | Self::TrailingBytes
            | Self::MissingLiterals { .. }
            | Self::StreamTooLong
            | Self::InvalidRoaring => ErrorCategory::DamagedFile,
        }
    }

    pub(super) fn at(self, location: Location) -> Fault {
        Fault { location: Some(location), problem: self }
    }
}

/// A [`FormatError`] that does not yet know its format.
#[derive(Debug)]
pub(in crate::bitmap) struct Fault {
    location: Option<Location>,
    problem: FormatProblem,
}

impl Fault {
    pub(super) fn reading(self, format: Format) -> FormatError {
        FormatError { format, writing: false, fault: self }
    }

    pub(super) fn writing(self, format: Format) -> FormatError {
        FormatError { format, writing: true, fault: self }
    }
}

impl<P: Into<FormatProblem>> From<P> for Fault {
    fn from(problem: P) -> Self {
        Self { location: None, problem: problem.into() }
    }
}

impl From<LineError> for Fault {
    fn from(error: LineError) -> Self {
        match error {
            LineError::Io(error) => error.into(),
            LineError::TooLong { line, limit } => {
                FormatProblem::LineTooLong { limit }.at(Location::Line(line))
            }
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = self.location {
            write!(f, "{location}: ")?;
        }
        self.problem.fmt(f)
    }
}

impl ParseFormatError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        ErrorCategory::BadQuery
    }
}
