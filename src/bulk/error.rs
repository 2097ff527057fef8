//! Why a job stopped.

use std::path::PathBuf;
use std::{fmt, io};

use super::Job;
use crate::filter::FilterError;
use crate::{ErrorCategory, LineError, Setting, Vocabulary};

/// Why a [`Job`] stopped. What it gave to its output before then is right, but incomplete.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BulkError {
    /// A source could not be opened or read, or has a line of over 16 MiB.
    #[non_exhaustive]
    Read {
        /// The source's name.
        file: String,
        /// What went wrong.
        #[source]
        cause: LineError,
    },
    /// A job on integers met something else.
    #[non_exhaustive]
    NotAnInteger {
        /// The source's name.
        file: String,
        /// The line's number, from 1.
        line: u64,
        /// The start of the line.
        found: String,
    },
    /// A line is too long to be counted within the budget.
    #[non_exhaustive]
    LineOverBudget {
        /// The source's name.
        file: String,
        /// The line's number, from 1.
        line: u64,
        /// A budget that would do, in bytes.
        needed: u64,
    },
    /// The budget is below [`Job::MIN_MEMORY`].
    #[non_exhaustive]
    BudgetTooSmall {
        /// The budget, in bytes.
        memory: u64,
    },
    /// The system refused the budget's memory.
    #[non_exhaustive]
    BudgetTooLarge {
        /// What was asked of the system, in bytes.
        memory: u64,
    },
    /// The answer to [`Job::top`] is too large to hold.
    #[non_exhaustive]
    TopOverBudget {
        /// The number of lines that was asked for.
        k: usize,
    },
    /// A temporary file could not be made, written or read back, most often as the disk is full.
    #[non_exhaustive]
    Spill {
        /// The folder for temporary files.
        folder: PathBuf,
        /// What went wrong.
        #[source]
        cause: io::Error,
    },
    /// An approximate intersection needs several passes, and a source cannot be read again.
    #[non_exhaustive]
    NeedsPasses {
        /// The source's name.
        file: String,
        /// The budget that one pass needs, in bytes.
        needed: u64,
    },
    /// No Bloom filter can be made for the rate.
    #[error(transparent)]
    Filter(#[from] FilterError),
    /// The caller's output failed.
    Output(#[source] io::Error),
}

impl BulkError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self {
            Self::Read { cause, .. } => cause.category(),
            Self::Filter(error) => error.category(),
            Self::NotAnInteger { .. } => ErrorCategory::BadData,
            Self::BudgetTooSmall { .. } => ErrorCategory::BadQuery,
            Self::Spill { .. } | Self::Output(_) => ErrorCategory::Io,
            Self::LineOverBudget { .. }
            | Self::BudgetTooLarge { .. }
            | Self::TopOverBudget { .. }
            | Self::NeedsPasses { .. } => ErrorCategory::Limit,
        }
    }

    /// The message, with settings named in `words`.
    pub fn message_in(&self, words: Vocabulary) -> String {
        match self {
            Self::Read { file, cause } => format!("{file}: {cause}"),
            Self::NotAnInteger { file, line, found } => format!(
                "{file}, line {line}: {found:?} is not an integer from -2^63 to 2^64 - 1; \
                 correct it, or leave out {} to compare the lines as text",
                words.name(Setting::Ints)
            ),
            Self::LineOverBudget { file, line, needed } => format!(
                "{file}, line {line}: the line is too long for the budget; give {}",
                words.set(Setting::Memory, format_args!("{}M", mebibytes(*needed)))
            ),
            Self::BudgetTooSmall { memory } => format!(
                "{memory} bytes are too few to work in; give {} at least {}K",
                words.name(Setting::Memory),
                Job::MIN_MEMORY >> 10
            ),
            Self::BudgetTooLarge { memory } => format!(
                "cannot allocate {} MiB; give a smaller {}",
                mebibytes(*memory),
                words.name(Setting::Memory)
            ),
            Self::TopOverBudget { k } => format!(
                "the {k} most frequent lines do not fit in the budget; give a smaller {} or a \
                 larger {}",
                words.name(Setting::TopCount),
                words.name(Setting::Memory)
            ),
            Self::Spill { folder, cause } => format!(
                "cannot use temporary files in {}: {cause}; give {} a folder with more room, or \
                 a larger {}",
                folder.display(),
                words.name(Setting::TempDir),
                words.name(Setting::Memory)
            ),
            Self::NeedsPasses { file, needed } => format!(
                "{file} can be read only once, and one pass at this rate needs {}; give that, or \
                 save it as a file",
                words.set(Setting::Memory, format_args!("{}M", mebibytes(*needed)))
            ),
            Self::Filter(error) => error.to_string(),
            Self::Output(error) => format!("cannot write the output: {error}"),
        }
    }

    pub(super) fn read(file: &str, cause: impl Into<LineError>) -> Self {
        Self::Read { file: file.to_owned(), cause: cause.into() }
    }
}

impl fmt::Display for BulkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message_in(Vocabulary::RUST))
    }
}

fn mebibytes(bytes: u64) -> u64 {
    bytes.div_ceil(1 << 20)
}
