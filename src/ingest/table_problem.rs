//! What can be wrong with the layout of a table.

use super::error::Count;

/// Why a source's rows and cells could not be told apart.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TableProblem {
    /// The first line has NUL bytes, as UTF-16 without a byte-order mark does.
    #[error(
        "the first line has NUL bytes; if this is UTF-16, add --encoding utf-16le or --encoding utf-16be"
    )]
    NulBytes,
    /// A row has more or fewer cells than the first.
    #[error("this row has {} where the first has {expected}; {}", Count(*found as u64, "cell"),
        if found > expected { "put quotes around a value that holds the delimiter, or check --delimiter" }
        else { "add an empty cell for each missing value" })]
    #[non_exhaustive]
    Ragged {
        /// The cells in the first row.
        expected: usize,
        /// The cells in this one.
        found: usize,
    },
    /// A quoted cell does not end within the source, or within [`MAX_RECORD_BYTES`](super::MAX_RECORD_BYTES).
    #[error(
        "the quote that opens here is not closed; close it, and double each quote inside a value"
    )]
    UnclosedQuote,
    /// A quoted cell goes on after its closing quote.
    #[error(
        "the quote that opens here closes on line {closed}, in the middle of a cell; \
        double each quote inside a value, or check --delimiter"
    )]
    #[non_exhaustive]
    TextAfterQuote {
        /// The line of the closing quote.
        closed: u64,
    },
}

impl TableProblem {
    pub(super) fn on_line(self, line: u64) -> super::error::Fault {
        super::Problem::from(self).on_line(line)
    }
}
