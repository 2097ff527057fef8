//! Splits a stretch of CSV text into records and cells.

use crate::ingest::error::Fault;
use crate::ingest::rows::{Rows, Span};
use crate::ingest::{Delimiter, MAX_COLUMNS, MAX_RECORD_BYTES, Problem, TableProblem};
use crate::marks::Marks;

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

/// Why scanning stopped before the end of a record.
enum Stop {
    /// The text ran out, inside a quote that opened on this line if there is one.
    NeedsMore(Option<u64>),
    Fault(Fault),
}

struct Scanner<'a> {
    text: &'a str,
    marks: Marks<'a, 4>,
    delimiter: u8,
    is_last: bool,
    line: u64,
    rows: &'a mut Rows,
}

/// Fills `rows` with the whole records that `text` starts with, and returns their length in bytes.
/// `is_last` says that no text follows.
pub(super) fn scan(
    text: &str,
    is_last: bool,
    Delimiter(delimiter): Delimiter,
    position: &mut Position,
    rows: &mut Rows,
) -> Result<usize, Fault> {
    rows.clear();
    rows.text.push_str(text);
    let marks = Marks::new(text.as_bytes(), [delimiter, b'"', b'\n', b'\r']);
    let mut scanner = Scanner { text, marks, delimiter, is_last, line: position.line, rows };
    let mut start = 0;
    while start < text.len() {
        let first_cell = scanner.rows.cells.len();
        match scanner.record(start) {
            Ok(end) => {
                scanner.keep_record(&text[start..end], first_cell, position)?;
                start = scanner.pass_line_end(end);
                position.line = scanner.line;
            }
            Err(Stop::Fault(fault)) => return Err(fault),
            // The one byte more may be the first half of a line end.
            Err(Stop::NeedsMore(quote)) if is_last || text.len() - start > MAX_RECORD_BYTES + 1 => {
                return Err(match quote {
                    Some(line) => TableProblem::UnclosedQuote.on_line(line),
                    None => Problem::RecordTooLong.on_line(position.line),
                });
            }
            Err(Stop::NeedsMore(_)) => {
                scanner.rows.cells.truncate(first_cell);
                break;
            }
        }
    }
    Ok(start)
}

impl Scanner<'_> {
    #[inline]
    fn byte(&self, at: usize) -> Option<u8> {
        self.text.as_bytes().get(at).copied()
    }

    #[inline]
    fn next_mark(&mut self) -> usize {
        self.marks.next().unwrap_or(self.text.len())
    }

    /// Adds the cells of the record at `start`, and returns where its line end is.
    #[inline]
    fn record(&mut self, mut start: usize) -> Result<usize, Stop> {
        for _ in 0..MAX_COLUMNS {
            let mut end = self.next_mark();
            let mut cell = Span::new(start, end);
            if self.byte(end) == Some(b'"') {
                (cell, end) = self.cell_with_quote(start, end)?;
            }
            self.rows.cells.push(cell);
            match self.byte(end) {
                Some(byte) if byte == self.delimiter => start = end + 1,
                Some(b'\n') => return Ok(end),
                // Until a byte follows, CR may be half of CRLF.
                _ if self.is_last || end + 1 < self.text.len() => return Ok(end),
                _ => return Err(Stop::NeedsMore(None)),
            }
        }
        Err(Stop::Fault(Problem::TooManyColumns.on_line(self.line)))
    }

    /// The cell at `start`, whose first quote is at `open`, and the position of what ends it.
    fn cell_with_quote(&mut self, start: usize, open: usize) -> Result<(Span, usize), Stop> {
        if !is_blank(&self.text[start..open]) {
            // A quote in the middle of a cell, as in 5'10", is text.
            let bytes = self.text.as_bytes();
            let end = self.marks.find(|&mark| bytes[mark] != b'"').unwrap_or(bytes.len());
            return Ok((Span::new(start, end), end));
        }
        let opened = self.line;
        let mut has_escapes = false;
        let close = loop {
            let mark = self.marks.next().ok_or(Stop::NeedsMore(Some(opened)))?;
            match (self.byte(mark), self.byte(mark + 1)) {
                (Some(b'"'), Some(b'"')) => {
                    has_escapes = true;
                    self.marks.next();
                }
                (Some(b'"'), _) => break mark,
                (Some(b'\r'), Some(b'\n')) => {}
                (Some(b'\r' | b'\n'), _) => self.line += 1,
                _ => {}
            }
        };
        let end = self.next_mark();
        if !is_blank(&self.text[close + 1..end]) || self.byte(end) == Some(b'"') {
            return Err(Stop::Fault(
                TableProblem::TextAfterQuote { closed: self.line }.on_line(opened),
            ));
        }
        if !has_escapes {
            return Ok((Span::new(open + 1, close), end));
        }
        let unescaped = self.rows.text.len();
        self.rows.text.push_str(&self.text[open + 1..close].replace("\"\"", "\""));
        Ok((Span::new(unescaped, self.rows.text.len()), end))
    }

    /// Makes a row of the cells from `first_cell` on, unless `record` is empty.
    #[inline]
    fn keep_record(
        &mut self,
        record: &str,
        first_cell: usize,
        position: &mut Position,
    ) -> Result<(), Fault> {
        let rows = &mut *self.rows;
        let found = rows.cells.len() - first_cell;
        if record.len() > MAX_RECORD_BYTES {
            return Err(Problem::RecordTooLong.on_line(position.line));
        }
        if record.bytes().all(|byte| byte == self.delimiter || byte.is_ascii_whitespace()) {
            rows.cells.truncate(first_cell);
            // Before the first row it may be a blank header, whose place a profile then takes.
            if found == rows.width || rows.width == 0 && found > 1 {
                position.empty_rows.get_or_insert((position.line, 0)).1 += 1;
            }
            return Ok(());
        }
        if rows.width == 0 {
            rows.width = found;
        } else if found != rows.width {
            return Err(TableProblem::Ragged { expected: rows.width, found }.on_line(position.line));
        }
        rows.lines.push(position.line);
        Ok(())
    }

    /// Returns where the line after the line end at `end` starts.
    #[inline]
    fn pass_line_end(&mut self, end: usize) -> usize {
        self.line += 1;
        let is_crlf = self.byte(end) == Some(b'\r') && self.byte(end + 1) == Some(b'\n');
        (if is_crlf { self.next_mark() } else { end } + 1).min(self.text.len())
    }
}

fn is_blank(text: &str) -> bool {
    text.trim_ascii_start().is_empty()
}
