//! Why a job stopped.

use std::io;
use std::path::PathBuf;

use super::Job;
use crate::LineError;
use crate::filter::FilterError;

/// Why a [`Job`] stopped. What it gave to its output before then is right, but incomplete.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BulkError {
    /// A source could not be opened or read, or has a line of over 16 MiB.
    #[error("{file}: {cause}")]
    #[non_exhaustive]
    Read {
        /// The source's name.
        file: String,
        /// What went wrong.
        cause: LineError,
    },
    /// A job on integers met something else.
    #[error(
        "{file}, line {line}: {found:?} is not an integer from -2^63 to 2^64 - 1; \
         correct it, or leave out --ints to compare the lines as text"
    )]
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
    #[error("{file}, line {line}: the line is too long for the budget; give --memory {}M", mebibytes(*needed))]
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
    #[error("{memory} bytes are too few to work in; give --memory at least {}K", Job::MIN_MEMORY >> 10)]
    #[non_exhaustive]
    BudgetTooSmall {
        /// The budget, in bytes.
        memory: u64,
    },
    /// The system refused the budget's memory.
    #[error("cannot allocate {} MiB; give a smaller --memory", mebibytes(*memory))]
    #[non_exhaustive]
    BudgetTooLarge {
        /// What was asked of the system, in bytes.
        memory: u64,
    },
    /// The answer to [`Job::top`] is too large to hold.
    #[error(
        "the {k} most frequent lines do not fit in the budget; give a smaller -k or a larger --memory"
    )]
    #[non_exhaustive]
    TopOverBudget {
        /// The number of lines that was asked for.
        k: usize,
    },
    /// A temporary file could not be made, written or read back, most often as the disk is full.
    #[error(
        "cannot use temporary files in {}: {cause}; give --temp-dir a folder with more room, \
         or a larger --memory",
        folder.display()
    )]
    #[non_exhaustive]
    Spill {
        /// The folder for temporary files.
        folder: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
    /// An approximate intersection needs several passes, and a source cannot be read again.
    #[error(
        "{file} can be read only once, and one pass at this rate needs --memory {}M; \
         give that, or save it as a file",
        mebibytes(*needed)
    )]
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
    #[error("cannot write the output: {0}")]
    Output(io::Error),
}

impl BulkError {
    pub(super) fn read(file: &str, cause: impl Into<LineError>) -> Self {
        Self::Read { file: file.to_owned(), cause: cause.into() }
    }
}

fn mebibytes(bytes: u64) -> u64 {
    bytes.div_ceil(1 << 20)
}
