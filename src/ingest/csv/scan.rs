//! Makes rows of the records in a stretch of text.

use super::joined::Opening;
use super::split::{Cursor, GENERAL, PLAIN, Splitter, Stop, Syntax};
use crate::ingest::TableProblem;
use crate::ingest::error::Fault;
use crate::ingest::rows::{Rows, Span};

/// Padding takes no room in the file, but it does here. This is 32 cells for each byte of a block.
const MAX_PADDED_CELLS: usize = 32 * super::BLOCK_BYTES;

/// What carries over from one stretch of text to the next.
pub(super) struct Position {
    /// The line on which the next record starts.
    pub(super) line: u64,
    /// The first line and the number of the empty rows that may have been meant as profiles.
    pub(super) empty_rows: Option<(u64, u64)>,
}

impl Position {
    /// Passes a stretch whose own lines were counted from 0.
    pub(super) fn advance(&mut self, stretch: Self) {
        if let Some((first, count)) = stretch.empty_rows {
            self.empty_rows.get_or_insert((self.line + first, 0)).1 += count;
        }
        self.line += stretch.line;
    }
}

/// The rules for the rows of one source.
pub(super) struct Scanner {
    pub(super) syntax: Syntax,
    pub(super) pad_rows: bool,
    pub(super) opening: Opening,
}

impl Scanner {
    /// Fills `rows` with the whole records that `text` starts with, and returns their length in
    /// bytes. `is_last` says that no text follows.
    pub(super) fn scan(
        &self,
        text: &str,
        is_last: bool,
        position: &mut Position,
        rows: &mut Rows,
    ) -> Result<usize, Fault> {
        let (line, syntax) = (position.line, self.syntax);
        if syntax.is_plain() {
            self.scan_with(Splitter::<PLAIN>::new(text, line, is_last, syntax, rows), position)
        } else {
            self.scan_with(Splitter::<GENERAL>::new(text, line, is_last, syntax, rows), position)
        }
    }

    fn scan_with<const MARKS: usize>(
        &self,
        mut splitter: Splitter<MARKS>,
        position: &mut Position,
    ) -> Result<usize, Fault> {
        while splitter.has_text() {
            let (start, first_cell) = (splitter.cursor, splitter.rows.cells.len());
            match self.add_row(&mut splitter, position) {
                Ok(true) => splitter.rows.lines.push(start.line),
                Ok(false) => splitter.rows.cells.truncate(first_cell),
                Err(stop) => {
                    splitter.check_unfinished(start, stop)?;
                    splitter.rows.cells.truncate(first_cell);
                    position.line = start.line;
                    return Ok(start.offset);
                }
            }
        }
        position.line = splitter.cursor.line;
        Ok(splitter.cursor.offset)
    }

    /// Adds the cells of the next record, and returns whether they are a row of data.
    #[inline]
    fn add_row<const MARKS: usize>(
        &self,
        splitter: &mut Splitter<MARKS>,
        position: &mut Position,
    ) -> Result<bool, Stop> {
        let (start, first_cell) = (splitter.cursor, splitter.rows.cells.len());
        let record = splitter.record()?;
        let cells = &splitter.rows.cells[first_cell..];
        let found = cells.len();
        let [delimiter, _] = self.syntax.delimiter.bytes();
        if record.bytes().all(|byte| byte == delimiter || byte.is_ascii_whitespace()) {
            if found > 0 && found == splitter.rows.width {
                position.empty_rows.get_or_insert((start.line, 0)).1 += 1;
            }
            return Ok(false);
        }
        if self.opening.may_start_with(cells, &splitter.rows.text)
            && self.opening.skip(splitter, start)?
        {
            return Ok(false);
        }
        if splitter.cursor.line > start.line + 1 {
            let width = if splitter.rows.width == 0 { found } else { splitter.rows.width };
            self.check_quoted_lines(record, width, start)?;
        }
        if found != splitter.rows.width {
            // Text that is copied from a chat ends in a code fence. Its first one was a title.
            if record == "```" {
                return Ok(false);
            }
            self.fit(record, found, splitter.rows).map_err(|it| it.on_line(start.line))?;
        }
        Ok(true)
    }

    /// In a dump a quote is text, and two of them would make one cell of all the rows between.
    fn check_quoted_lines(&self, record: &str, width: usize, start: Cursor) -> Result<(), Fault> {
        if self.syntax.quoting.is_some() || !self.syntax.delimiter.is_used_by_dumps() {
            return Ok(());
        }
        let [delimiter, _] = self.syntax.delimiter.bytes();
        let mut lines = record.split(['\r', '\n']).filter(|line| !line.is_empty());
        if width > 1 && lines.all(|line| line.split(char::from(delimiter)).count() == width) {
            return Err(TableProblem::QuotedRows.on_line(start.line));
        }
        Ok(())
    }

    /// Settles a row of `found` cells, which is not the width of `rows`.
    #[cold]
    fn fit(&self, record: &str, found: usize, rows: &mut Rows) -> Result<(), TableProblem> {
        let expected = rows.width;
        if expected == 0 {
            rows.width = found;
        } else if record.starts_with("# ") {
            return Err(TableProblem::CommentAmongRows);
        } else if self.pad_rows && found < expected {
            if rows.cells.len() > MAX_PADDED_CELLS.max(rows.text.len()) {
                return Err(TableProblem::SparseRows);
            }
            rows.cells.resize(rows.cells.len() + expected - found, Span::new(0, 0));
        } else {
            return Err(TableProblem::Ragged { expected, found });
        }
        Ok(())
    }
}
