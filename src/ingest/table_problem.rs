//! What can be wrong with the layout of a table.

use std::fmt;

use super::error::Count;
use super::workbook::MOST_SEARCHED_SHEETS;
use crate::value::text::{Quoted, quoted_list};
use crate::{ErrorCategory, Setting, Vocabulary};

/// Why a source's rows and cells could not be told apart.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TableProblem {
    /// The first line has NUL bytes, as UTF-16 without a byte-order mark does.
    NulBytes,
    /// A row has more or fewer cells than the first.
    #[non_exhaustive]
    Ragged {
        /// The cells in the first row.
        expected: usize,
        /// The cells in this one.
        found: usize,
    },
    /// A quoted cell does not end within the source, or within [`MAX_RECORD_BYTES`](super::MAX_RECORD_BYTES).
    UnclosedQuote,
    /// A quoted cell goes on after its closing quote.
    #[non_exhaustive]
    TextAfterQuote {
        /// The line of the closing quote.
        closed: u64,
    },
    /// A quoted cell of a tab-separated source holds lines that look like whole rows.
    QuotedRows,
    /// A source that writes `\N` for a missing value has other backslashes too.
    #[non_exhaustive]
    Escapes {
        /// The first such cell.
        cell: String,
    },
    /// The header has no delimiter, but several spaces in a row.
    Aligned,
    /// The first row has numbers, dates or e-mail addresses, and nothing shows it to be a header.
    #[non_exhaustive]
    HeaderOrData {
        /// The first such cell.
        cell: String,
    },
    /// The first row may be a title or the header.
    #[non_exhaustive]
    TitleOrHeader {
        /// Where the header is if this row is a title.
        header_line: u64,
    },
    /// The row below the header looks like a part of it.
    SecondHeaderRow,
    /// A comment stands among the rows, as it does between the tables of a report.
    CommentAmongRows,
    /// The header comes again, but in another order or beside rows that may be data.
    UnlikeJoin,
    /// Several sheets of a workbook have data, or it has too many to search, and the options name none.
    #[non_exhaustive]
    SeveralSheets {
        /// Their names.
        sheets: Vec<String>,
    },
    /// A workbook lacks the sheet that the options name.
    #[non_exhaustive]
    UnknownSheet {
        /// The name as given.
        name: String,
        /// The names of its sheets.
        sheets: Vec<String>,
    },
    /// A cell of a sheet shows an error other than `#N/A`.
    #[non_exhaustive]
    ErrorCell {
        /// The column's name.
        column: String,
        /// The error, such as `#DIV/0!`.
        error: String,
    },
    /// A cell of a sheet has a formula, but not its result.
    #[non_exhaustive]
    Uncalculated {
        /// The column's name.
        column: String,
    },
    /// An Office file is damaged, or is no `.xlsx` workbook.
    #[non_exhaustive]
    BadWorkbook {
        /// What the decoder says.
        cause: String,
    },
    /// A workbook is over 1 GiB, or unpacks to over 64 MiB plus 100 times its size. Text that cells
    /// share may come to 1,000 times.
    WorkbookTooLarge,
    /// A very large sheet has hundreds of empty cells for each value.
    SparseSheet,
    /// Padding would give a long stretch of rows over 32 cells for each of their bytes.
    SparseRows,
}

impl TableProblem {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self {
            Self::UnknownSheet { .. } => ErrorCategory::BadQuery,
            Self::BadWorkbook { .. } => ErrorCategory::DamagedFile,
            Self::WorkbookTooLarge | Self::SparseSheet | Self::SparseRows => ErrorCategory::Limit,
            Self::NulBytes
            | Self::Ragged { .. }
            | Self::UnclosedQuote
            | Self::TextAfterQuote { .. }
            | Self::QuotedRows
            | Self::Escapes { .. }
            | Self::Aligned
            | Self::HeaderOrData { .. }
            | Self::TitleOrHeader { .. }
            | Self::SecondHeaderRow
            | Self::CommentAmongRows
            | Self::UnlikeJoin
            | Self::SeveralSheets { .. }
            | Self::ErrorCell { .. }
            | Self::Uncalculated { .. } => ErrorCategory::BadData,
        }
    }

    /// The message, with settings named in `words`.
    pub fn message_in(&self, words: Vocabulary) -> String {
        match self {
            Self::NulBytes => format!(
                "the first line has NUL bytes; if this is UTF-16, add {} or {}",
                words.set(Setting::Encoding, "utf-16le"),
                words.set(Setting::Encoding, "utf-16be")
            ),
            Self::Ragged { expected, found } if found > expected => format!(
                "this row has {} where the first has {expected}; put quotes around a value that \
                 holds the delimiter, or check {} and {}",
                Count(*found as u64, "cell"),
                words.name(Setting::Delimiter),
                words.name(Setting::Quoting)
            ),
            Self::Ragged { expected, found } => format!(
                "this row has {} where the first has {expected}; add an empty cell for each \
                 missing value, or add {} if the last cells are the missing ones",
                Count(*found as u64, "cell"),
                words.name(Setting::PadRows)
            ),
            Self::UnclosedQuote => format!(
                "the quote that opens here is not closed; close it and double each quote inside \
                 a value, or add {} (quotes are text) or {} (\\\" is a quote)",
                words.set(Setting::Quoting, "none"),
                words.set(Setting::Quoting, "backslash")
            ),
            Self::TextAfterQuote { closed } => format!(
                "the quote that opens here closes on line {closed}, in the middle of a cell; \
                 double each quote inside a value, check {}, or add {} (quotes are text) or {} \
                 (\\\" is a quote)",
                words.name(Setting::Delimiter),
                words.set(Setting::Quoting, "none"),
                words.set(Setting::Quoting, "backslash")
            ),
            Self::QuotedRows => format!(
                "a quote in this row makes one cell of the rows below it; add {} if quotes are \
                 text, {} for a dump of PostgreSQL or MySQL, or {} if it is one cell",
                words.set(Setting::Quoting, "none"),
                words.set(Setting::Quoting, "backslash"),
                words.set(Setting::Quoting, "csv")
            ),
            Self::Escapes { cell } => format!(
                "{} seems to hold a backslash escape; add {} for a dump of PostgreSQL or MySQL, \
                 or {} to keep backslashes as text",
                Quoted(cell),
                words.set(Setting::Quoting, "backslash"),
                words.set(Setting::Quoting, "csv")
            ),
            Self::Aligned => format!(
                "the columns seem to be lined up with spaces; add {}, or {} if this is one \
                 column",
                words.set(Setting::Delimiter, "whitespace"),
                words.set(Setting::Delimiter, ",")
            ),
            Self::HeaderOrData { cell } => format!(
                "this row may be the header or a profile, since {} looks like data; add {} if it \
                 is a profile, or else {}",
                Quoted(cell),
                words.name(Setting::NoHeader),
                words.name(Setting::Header)
            ),
            Self::TitleOrHeader { header_line } => format!(
                "this row may be a title or the header; add {} if the header is on line \
                 {header_line}, or {} if it is here",
                words.name(Setting::Header),
                words.name(Setting::NoTitle)
            ),
            Self::SecondHeaderRow => format!(
                "this row looks like a part of the header; say how many rows that has with {} \
                 (the first gives the names), which is 1 if this row is a profile",
                words.set(Setting::HeaderRows, "N")
            ),
            Self::CommentAmongRows => {
                "a comment here may start another table; remove it, or save each table as a file \
                 of its own"
                    .to_owned()
            }
            Self::UnlikeJoin => {
                "another file seems to start here, with another title, header or order of \
                 columns; give the files one by one instead of joining them"
                    .to_owned()
            }
            Self::SeveralSheets { sheets } => format!(
                "several sheets {} data; choose one with {}: {}",
                if sheets.len() > MOST_SEARCHED_SHEETS { "may have" } else { "have" },
                words.name(Setting::Sheet),
                quoted_list(sheets)
            ),
            Self::UnknownSheet { name, sheets } => format!(
                "no sheet is named {}; {} takes {}",
                Quoted(name),
                words.name(Setting::Sheet),
                quoted_list(sheets)
            ),
            Self::ErrorCell { column, error } => format!(
                "column {} has the error {error}; correct it, mark it missing with {}, or leave \
                 the column out with {}",
                Quoted(column),
                words.set(Setting::Null, error),
                words.name(Setting::Exclude)
            ),
            Self::Uncalculated { column } => format!(
                "column {} has a formula that was never calculated; open and save the workbook \
                 in a spreadsheet program, or leave the column out with {}",
                Quoted(column),
                words.name(Setting::Exclude)
            ),
            Self::BadWorkbook { cause } => format!(
                "this is not an .xlsx workbook, or it is cut short or damaged: {}; save the \
                 sheet again as .xlsx or CSV",
                Quoted(cause)
            ),
            Self::WorkbookTooLarge => {
                "this workbook is over 1 GiB, or unpacks to over 100 times its size, or repeats text \
                 for over 1,000 times its size; save the sheet as CSV"
                    .to_owned()
            }
            Self::SparseRows => {
                "a long stretch of rows here lacks nearly all its cells; remove the unused columns, \
                 or give the rows as JSON Lines"
                    .to_owned()
            }
            Self::SparseSheet => {
                "the sheet is very large and almost empty; remove its unused columns, or save it \
                 as CSV"
                    .to_owned()
            }
        }
    }

    pub(super) fn on_line(self, line: u64) -> super::error::Fault {
        super::Problem::from(self).on_line(line)
    }
}

impl fmt::Display for TableProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message_in(Vocabulary::RUST))
    }
}
