//! Splits text into records and cells. All the rules of quotes and escapes are here.

use crate::ingest::error::Fault;
use crate::ingest::rows::{Row, Rows, Span};
use crate::ingest::{Delimiter, MAX_COLUMNS, MAX_RECORD_BYTES, Problem, Quoting, TableProblem};
use crate::sys::marks::Marks;

/// The marks of a [plain](Syntax::is_plain) syntax: delimiter, quote, LF and CR.
pub(super) const PLAIN: usize = 4;
/// The marks of any syntax, which may have a second delimiter.
pub(super) const GENERAL: usize = 5;

/// How cells are written.
#[derive(Clone, Copy)]
pub(in crate::ingest) struct Syntax {
    pub(in crate::ingest) delimiter: Delimiter,
    /// `None` is read as CSV, for as long as nothing speaks against that.
    pub(in crate::ingest) quoting: Option<Quoting>,
}

impl Syntax {
    /// Whether every delimiter outside quotes ends a cell.
    pub(super) fn is_plain(self) -> bool {
        self.delimiter != Delimiter::WHITESPACE && !self.has_escapes()
    }

    fn has_escapes(self) -> bool {
        self.quoting == Some(Quoting::Backslash)
    }

    fn has_quotes(self) -> bool {
        match self.quoting {
            None | Some(Quoting::Csv) => true,
            Some(Quoting::None) => false,
            Some(Quoting::Backslash) => !self.delimiter.is_used_by_dumps(),
        }
    }
}

/// Why splitting stopped before the end of a record.
pub(super) enum Stop {
    /// The text ran out, inside a quote that opened on this line if there is one.
    NeedsMore(Option<u64>),
    Fault(Fault),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// The start of a record.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub(super) offset: usize,
    pub(super) line: u64,
}

/// `MARKS` is [`PLAIN`] or [`GENERAL`], so that ordinary files pay nothing for the rare rules.
pub(super) struct Splitter<'a, const MARKS: usize> {
    pub(super) text: &'a str,
    /// Takes the cells. Its text is a copy of ours, followed by the cells that were unescaped.
    pub(super) rows: &'a mut Rows,
    pub(super) cursor: Cursor,
    marks: Marks<'a, MARKS>,
    syntax: Syntax,
    delimiters: [u8; 2],
    is_last: bool,
}

impl<'a, const MARKS: usize> Splitter<'a, MARKS> {
    /// `text` starts on `line`, and `is_last` says that no text follows it.
    pub(super) fn new(
        text: &'a str,
        line: u64,
        is_last: bool,
        syntax: Syntax,
        rows: &'a mut Rows,
    ) -> Self {
        rows.clear();
        rows.text.push_str(text);
        let delimiters = syntax.delimiter.bytes();
        let quote = if syntax.has_quotes() { b'"' } else { b'\n' };
        let wanted = [delimiters[0], quote, b'\n', b'\r', delimiters[1]];
        let marks = Marks::new(text.as_bytes(), std::array::from_fn(|index| wanted[index]));
        Self { text, rows, cursor: Cursor { offset: 0, line }, marks, syntax, delimiters, is_last }
    }

    #[inline]
    pub(super) fn has_text(&self) -> bool {
        self.cursor.offset < self.text.len()
    }

    pub(super) fn seek(&mut self, cursor: Cursor) {
        self.cursor = cursor;
        self.marks.seek(cursor.offset);
    }

    /// Adds the cells of the next record to `rows`, and returns its text without the line end.
    #[inline]
    pub(super) fn record(&mut self) -> Result<&'a str, Stop> {
        let Cursor { offset, line } = self.cursor;
        let end = self.cells(offset)?;
        if end - offset > MAX_RECORD_BYTES {
            return Err(Problem::RecordTooLong.on_line(line).into());
        }
        let is_crlf = self.byte(end) == Some(b'\r') && self.byte(end + 1) == Some(b'\n');
        let last = if is_crlf { self.cell_end() } else { end };
        self.cursor = Cursor { offset: self.text.len().min(last + 1), line: self.cursor.line + 1 };
        Ok(&self.text[offset..end])
    }

    /// The next record as a row of its own, or `None` at the end of the source.
    pub(super) fn row(&mut self) -> Result<Option<Row>, Stop> {
        if !self.has_text() {
            return if self.is_last { Ok(None) } else { Err(Stop::NeedsMore(None)) };
        }
        let (line, first_cell, length) =
            (self.cursor.line, self.rows.cells.len(), self.rows.text.len());
        let outcome = self.record();
        let cells = self.rows.cells.drain(first_cell..).map(|span| span.of(&self.rows.text));
        let row = Row::new(line, cells);
        self.rows.text.truncate(length);
        outcome.map(|_| Some(row))
    }

    /// Returns the fault in a record at `start` that stopped, unless more text may complete it.
    pub(super) fn check_unfinished(&self, start: Cursor, stop: Stop) -> Result<(), Fault> {
        // The one byte more may be the first half of a line end.
        let may_go_on = !self.is_last && self.text.len() - start.offset <= MAX_RECORD_BYTES + 1;
        match stop {
            Stop::Fault(fault) => Err(fault),
            Stop::NeedsMore(_) if may_go_on => Ok(()),
            Stop::NeedsMore(Some(line)) => Err(TableProblem::UnclosedQuote.on_line(line)),
            Stop::NeedsMore(None) => Err(Problem::RecordTooLong.on_line(start.line)),
        }
    }

    #[inline]
    fn byte(&self, at: usize) -> Option<u8> {
        self.text.as_bytes().get(at).copied()
    }

    #[inline]
    fn has_escapes(&self) -> bool {
        MARKS != PLAIN && self.syntax.has_escapes()
    }

    /// The next mark that no backslash escapes.
    #[inline]
    fn next_mark(&mut self) -> Option<usize> {
        loop {
            let mark = self.marks.next()?;
            if !self.has_escapes() || !ends_in_escape(&self.text[..mark]) {
                return Some(mark);
            }
            self.count_line_end(mark);
        }
    }

    #[inline]
    fn cell_end(&mut self) -> usize {
        self.next_mark().unwrap_or(self.text.len())
    }

    /// Counts the mark, which is inside a cell, if it ends a line.
    fn count_line_end(&mut self, mark: usize) {
        match (self.byte(mark), self.byte(mark + 1)) {
            (Some(b'\r'), Some(b'\n')) => {}
            (Some(b'\r' | b'\n'), _) => self.cursor.line += 1,
            _ => {}
        }
    }

    /// Adds the cells of the record at `start`, and returns where its line end is.
    #[inline]
    fn cells(&mut self, mut start: usize) -> Result<usize, Stop> {
        let is_aligned = MARKS != PLAIN && self.syntax.delimiter == Delimiter::WHITESPACE;
        let mut room = MAX_COLUMNS;
        while room > 0 {
            let mut end = self.cell_end();
            let cell;
            if self.byte(end) == Some(b'"') {
                (cell, end) = self.cell_with_quote(start, end)?;
            } else {
                cell = self.unescaped(start, end);
            }
            if !is_aligned || start < end {
                self.rows.cells.push(cell);
                room -= 1;
            }
            match self.byte(end) {
                Some(byte) if byte == self.delimiters[0] => start = end + 1,
                Some(b'\n') => return Ok(end),
                Some(b'\t') if is_aligned => start = end + 1,
                // Until a byte follows, CR may be half of CRLF.
                _ if self.is_last || end + 1 < self.text.len() => return Ok(end),
                _ => return Err(Stop::NeedsMore(None)),
            }
        }
        Err(Problem::TooManyColumns.on_line(self.cursor.line).into())
    }

    /// The cell at `start`, whose first quote is at `open`, and the position of what ends it.
    fn cell_with_quote(&mut self, start: usize, open: usize) -> Result<(Span, usize), Stop> {
        let before = &self.text[start..open];
        // Joining files leaves a byte-order mark before the quote.
        if !is_blank(before) && before != "\u{feff}" {
            // A quote in the middle of a cell, as in 5'10", is text.
            let mut end = open;
            while self.byte(end) == Some(b'"') {
                end = self.cell_end();
            }
            return Ok((self.unescaped(start, end), end));
        }
        let opened = self.cursor.line;
        let mut has_doubled_quotes = false;
        let close = loop {
            let mark = self.next_mark().ok_or(Stop::NeedsMore(Some(opened)))?;
            match (self.byte(mark), self.byte(mark + 1)) {
                (Some(b'"'), Some(b'"')) => {
                    has_doubled_quotes = true;
                    self.marks.next();
                }
                (Some(b'"'), _) => break mark,
                _ => self.count_line_end(mark),
            }
        };
        let end = self.cell_end();
        if !is_blank(&self.text[close + 1..end]) || self.byte(end) == Some(b'"') {
            let closed = self.cursor.line;
            return Err(TableProblem::TextAfterQuote { closed }.on_line(opened).into());
        }
        if !has_doubled_quotes {
            return Ok((self.unescaped(open + 1, close), end));
        }
        let inner = &self.text[open + 1..close];
        let cell =
            if self.has_escapes() { unescape(inner, true) } else { inner.replace("\"\"", "\"") };
        Ok((self.append(&cell), end))
    }

    #[inline]
    fn unescaped(&mut self, start: usize, end: usize) -> Span {
        if self.has_escapes() {
            let cell = &self.text[start..end];
            // `\N` is a missing value, not an escaped letter.
            if cell.contains('\\') && cell != "\\N" {
                return self.append(&unescape(cell, false));
            }
        }
        Span::new(start, end)
    }

    fn append(&mut self, cell: &str) -> Span {
        let start = self.rows.text.len();
        self.rows.text.push_str(cell);
        Span::new(start, self.rows.text.len())
    }
}

fn is_blank(text: &str) -> bool {
    text.trim_ascii_start().is_empty()
}

fn ends_in_escape(text: &str) -> bool {
    (text.len() - text.trim_end_matches('\\').len()) % 2 == 1
}

/// Undoes the backslash escapes that PostgreSQL and MySQL write.
fn unescape(cell: &str, has_doubled_quotes: bool) -> String {
    let mut text = String::with_capacity(cell.len());
    let mut characters = cell.chars();
    while let Some(character) = characters.next() {
        text.push(match character {
            '"' if has_doubled_quotes => characters.next().unwrap_or('"'),
            '\\' => match characters.next() {
                Some('0') => '\0',
                Some('b') => '\x08',
                Some('f') => '\x0c',
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some('v') => '\x0b',
                other => other.unwrap_or('\\'),
            },
            _ => character,
        });
    }
    text
}
