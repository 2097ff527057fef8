//! What can be wrong with the layout of a table.

use super::error::Count;
use crate::value::text::Quoted;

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
        if found > expected { "put quotes around a value that holds the delimiter, or check --delimiter and --quoting" }
        else { "add an empty cell for each missing value, or --pad-rows if the last cells are the missing ones" })]
    #[non_exhaustive]
    Ragged {
        /// The cells in the first row.
        expected: usize,
        /// The cells in this one.
        found: usize,
    },
    /// A quoted cell does not end within the source, or within [`MAX_RECORD_BYTES`](super::MAX_RECORD_BYTES).
    #[error(
        "the quote that opens here is not closed; close it and double each quote inside a value, \
        or add --quoting none (quotes are text) or --quoting backslash (\\\" is a quote)"
    )]
    UnclosedQuote,
    /// A quoted cell goes on after its closing quote.
    #[error(
        "the quote that opens here closes on line {closed}, in the middle of a cell; \
        double each quote inside a value, check --delimiter, \
        or add --quoting none (quotes are text) or --quoting backslash (\\\" is a quote)"
    )]
    #[non_exhaustive]
    TextAfterQuote {
        /// The line of the closing quote.
        closed: u64,
    },
    /// A quoted cell of a tab-separated source holds lines that look like whole rows.
    #[error(
        "a quote in this row makes one cell of the rows below it; add --quoting none if quotes are \
        text, --quoting backslash for a dump of PostgreSQL or MySQL, or --quoting csv if it is one cell"
    )]
    QuotedRows,
    /// A source that writes `\N` for a missing value has other backslashes too.
    #[error(
        "{} seems to hold a backslash escape; add --quoting backslash for a dump of PostgreSQL or \
        MySQL, or --quoting csv to keep backslashes as text",
        Quoted(cell)
    )]
    #[non_exhaustive]
    Escapes {
        /// The first such cell.
        cell: String,
    },
    /// The header has no delimiter, but several spaces in a row.
    #[error(
        "the columns seem to be lined up with spaces; add --delimiter whitespace, \
        or --delimiter , if this is one column"
    )]
    Aligned,
    /// The first row has numbers, dates or e-mail addresses, and nothing shows it to be a header.
    #[error(
        "this row may be the header or a profile, since {} looks like data; \
        add --no-header if it is a profile, or else --header",
        Quoted(cell)
    )]
    #[non_exhaustive]
    HeaderOrData {
        /// The first such cell.
        cell: String,
    },
    /// The first row may be a title or the header.
    #[error(
        "this row may be a title or the header; add --header if the header is on line {header_line}, \
        or --no-title if it is here"
    )]
    #[non_exhaustive]
    TitleOrHeader {
        /// Where the header is if this row is a title.
        header_line: u64,
    },
    /// The row below the header looks like a part of it.
    #[error(
        "this row looks like a part of the header; say how many rows that has with --header-rows N \
        (the first gives the names), which is 1 if this row is a profile"
    )]
    SecondHeaderRow,
    /// A comment stands among the rows, as it does between the tables of a report.
    #[error(
        "a comment here may start another table; remove it, or save each table as a file of its own"
    )]
    CommentAmongRows,
    /// The header comes again, but in another order or beside rows that may be data.
    #[error(
        "another file seems to start here, with another title, header or order of columns; \
        give the files one by one instead of joining them"
    )]
    UnlikeJoin,
    /// Several sheets of a workbook have data, and the options name none.
    #[error("several sheets have data; choose one with --sheet: {}", quoted_list(sheets))]
    #[non_exhaustive]
    SeveralSheets {
        /// Their names.
        sheets: Vec<String>,
    },
    /// A workbook lacks the sheet that the options name.
    #[error("no sheet is named {}; --sheet takes {}", Quoted(name), quoted_list(sheets))]
    #[non_exhaustive]
    UnknownSheet {
        /// The name as given.
        name: String,
        /// The names of its sheets.
        sheets: Vec<String>,
    },
    /// A cell of a sheet shows an error other than `#N/A`.
    #[error(
        "column {} has the error {error}; correct it, mark it missing with --null '{error}', \
        or --exclude the column",
        Quoted(column)
    )]
    #[non_exhaustive]
    ErrorCell {
        /// The column's name.
        column: String,
        /// The error, such as `#DIV/0!`.
        error: String,
    },
    /// A cell of a sheet has a formula, but not its result.
    #[error(
        "column {} has a formula that was never calculated; open and save the workbook in a \
        spreadsheet program, or --exclude the column",
        Quoted(column)
    )]
    #[non_exhaustive]
    Uncalculated {
        /// The column's name.
        column: String,
    },
    /// An Office file is damaged, or is no `.xlsx` workbook.
    #[error(
        "this is not an .xlsx workbook, or it is cut short or damaged: {}; save the sheet again as .xlsx or CSV",
        Quoted(cause)
    )]
    #[non_exhaustive]
    BadWorkbook {
        /// What the decoder says.
        cause: String,
    },
    /// A workbook is over 1 GiB, or unpacks to over 64 MiB plus 100 times its size.
    #[error(
        "this workbook is over 1 GiB, or unpacks to over 100 times its size; save the sheet as CSV"
    )]
    WorkbookTooLarge,
    /// A very large sheet has hundreds of empty cells for each value.
    #[error(
        "the sheet is very large and almost empty; remove its unused columns, or save it as CSV"
    )]
    SparseSheet,
}

fn quoted_list(names: &[String]) -> String {
    names.iter().map(|name| Quoted(name).to_string()).collect::<Vec<_>>().join(", ")
}

impl TableProblem {
    pub(super) fn on_line(self, line: u64) -> super::error::Fault {
        super::Problem::from(self).on_line(line)
    }
}
