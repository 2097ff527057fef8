//! A problem with the input, and where it lies.

use std::fmt;

use super::{Location, Problem};
use crate::{ErrorCategory, FileError, Vocabulary};

/// Why the input could not be indexed, and where.
#[derive(Debug)]
pub struct IngestError(Box<(Option<Location>, Problem)>);

impl IngestError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        self.problem().category()
    }

    /// The message, with settings named in `words`.
    pub fn message_in(&self, words: Vocabulary) -> String {
        let message = self.problem().message_in(words);
        match (self.location(), self.problem()) {
            (None, _) => message,
            // The message starts with the row, which is what a Parquet file has for a line.
            #[cfg(feature = "parquet")]
            (Some(location), Problem::Columnar(error)) if error.row().is_some() => {
                format!("{}, {message}", location.source)
            }
            (Some(location), _) => format!("{location}: {message}"),
        }
    }

    /// Where the problem is, unless it lies in the options or in the input as a whole.
    pub fn location(&self) -> Option<&Location> {
        self.0.0.as_ref()
    }

    /// What is wrong.
    pub fn problem(&self) -> &Problem {
        &self.0.1
    }
}

impl From<Problem> for IngestError {
    fn from(problem: Problem) -> Self {
        Self(Box::new((None, problem)))
    }
}

impl From<FileError> for IngestError {
    fn from(error: FileError) -> Self {
        Problem::Index(error.into()).into()
    }
}

impl fmt::Display for IngestError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message_in(Vocabulary::RUST))
    }
}

impl std::error::Error for IngestError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.problem().source()
    }
}

impl Problem {
    pub(super) fn at(self, location: Location) -> IngestError {
        IngestError(Box::new((Some(location), self)))
    }

    pub(super) fn on_line(self, line: u64) -> Fault {
        Fault(Box::new((Some(line), self)))
    }
}

/// A problem and its line, from code that does not know which source it is reading.
pub(super) struct Fault(Box<(Option<u64>, Problem)>);

impl Fault {
    pub(super) fn in_source(self, source: &str) -> IngestError {
        match *self.0 {
            // No one source is at fault.
            (_, problem @ Problem::Parts(_)) => problem.into(),
            (line, problem) => problem.at(Location { source: source.to_owned(), line }),
        }
    }

    pub(super) fn into_problem(self) -> Problem {
        self.0.1
    }
}

impl<P: Into<Problem>> From<P> for Fault {
    fn from(problem: P) -> Self {
        Self(Box::new((None, problem.into())))
    }
}

/// A number and its noun, as in `1 cell` and `2 cells`.
pub(super) struct Count(pub(super) u64, pub(super) &'static str);

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}{}", self.0, self.1, if self.0 == 1 { "" } else { "s" })
    }
}
