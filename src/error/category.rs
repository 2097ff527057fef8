//! The few kinds of failure that a caller treats differently.

use std::{fmt, io};

/// What kind of failure an error is, for choosing a status code or an exception. Every error that
/// a call of this crate returns gives one from its `category` method.
///
/// ```
/// use ewah::{ErrorCategory, Query, TagIndex};
///
/// assert_eq!(Query::parse("age >").unwrap_err().category(), ErrorCategory::BadQuery);
/// assert_eq!(TagIndex::open("absent.ewi").unwrap_err().category(), ErrorCategory::Io);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorCategory {
    /// The request is wrong: a query, an option or an argument.
    BadQuery,
    /// The data is malformed, ambiguous, or does not fit where it is to go.
    BadData,
    /// A binary file is cut short or inconsistent, or is not of a kind or version that can be read.
    DamagedFile,
    /// The system, a reader or a writer failed.
    Io,
    /// Something is past a fixed limit, a budget or the memory that is available.
    Limit,
    /// The job was cancelled, or its deadline passed.
    Cancelled,
}

impl ErrorCategory {
    /// Readers report bad content as I/O errors too, and trying again would not help with those.
    pub(crate) fn of_io(error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::InvalidData => Self::BadData,
            io::ErrorKind::OutOfMemory => Self::Limit,
            _ => Self::Io,
        }
    }
}

impl fmt::Display for ErrorCategory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::BadQuery => "bad query",
            Self::BadData => "bad data",
            Self::DamagedFile => "damaged file",
            Self::Io => "I/O",
            Self::Limit => "limit",
            Self::Cancelled => "cancelled",
        })
    }
}
