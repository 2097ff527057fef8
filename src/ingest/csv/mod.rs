//! Reads CSV a block of rows at a time.
//!
//! The parser is our own because the usual ones are lenient: they read an unclosed quote as one
//! cell that swallows the rest of the file, and put no bound on a record.

mod ahead;
mod joined;
mod sample;
mod scan;
mod split;

use std::io::{self, Read};

pub(super) use ahead::BLOCKS_AT_ONCE;
pub(super) use sample::sample;
pub(super) use split::Syntax;

use super::dialect::Dialect;
use super::error::Fault;
use super::rows::{Row, Rows};
use super::{Encoding, Options, Problem};
use joined::Opening;
use scan::{Position, Scanner};
use split::{GENERAL, Splitter, Stop};

const BLOCK_BYTES: usize = 128 << 10;

pub(super) struct CsvReader<R> {
    input: R,
    scanner: Scanner,
    encoding: Option<Encoding>,
    /// Bytes that were read but are not yet in a row.
    pending: Vec<u8>,
    position: Position,
    is_finished: bool,
    /// Cells in a row; 0 until there has been one.
    width: usize,
    /// Kept between calls of `read_many` for their memory.
    buffers: Vec<Vec<u8>>,
}

impl<R: Read> CsvReader<R> {
    /// Reads the header too, and returns its names if there is one. `input` starts at that line.
    pub(super) fn open(
        input: R,
        dialect: Dialect,
        encoding: Option<Encoding>,
        options: &Options,
    ) -> Result<(Self, Option<Vec<String>>), Fault> {
        let (syntax, pad_rows) = (dialect.syntax, options.pad_rows);
        let mut reader = Self {
            input,
            scanner: Scanner { syntax, pad_rows, opening: Opening::default() },
            encoding,
            pending: Vec::new(),
            position: Position { line: dialect.head.line, empty_rows: None },
            is_finished: false,
            // The first row may be one of the short ones.
            width: if pad_rows { dialect.widest } else { 0 },
            buffers: Vec::new(),
        };
        if dialect.head.header_rows == 0 {
            return Ok((reader, None));
        }
        let header = reader.read_header(dialect.head.header_rows)?;
        let names = header.first().ok_or(Problem::Empty)?.cells.clone();
        reader.width = names.len();
        let has_ids = options.id.is_some();
        reader.scanner.opening = Opening::new(dialect.skipped, header, has_ids, pad_rows);
        Ok((reader, Some(names)))
    }

    /// The first rows of data. There are none only if the source has none.
    pub(super) fn read(&mut self) -> Result<Rows, Fault> {
        let mut rows = Rows::default();
        loop {
            self.scan_pending(&mut rows)?;
            if !rows.lines.is_empty() || self.is_finished {
                return Ok(rows);
            }
            self.fill()?;
        }
    }

    /// The first line and the number of the empty rows that were skipped.
    pub(super) fn empty_rows(&self) -> Option<(u64, u64)> {
        self.position.empty_rows
    }

    fn fill(&mut self) -> io::Result<()> {
        // A record that outgrows the block is scanned anew; doubling keeps that linear.
        let wanted = self.pending.len().max(BLOCK_BYTES);
        let got = self.input.by_ref().take(wanted as u64).read_to_end(&mut self.pending)?;
        self.is_finished = got < wanted;
        Ok(())
    }

    /// Reads `count` rows from the first that is not blank, or as many as there are.
    fn read_header(&mut self, count: usize) -> Result<Vec<Row>, Fault> {
        let (mut header, mut cells) = (Vec::new(), Rows::default());
        while header.len() < count && !self.is_finished {
            self.fill()?;
            let (text, is_invalid) =
                decodable_start(&self.pending, self.encoding, self.is_finished);
            let (line, is_last) = (self.position.line, self.is_finished && !is_invalid);
            let mut splitter =
                Splitter::<GENERAL>::new(text, line, is_last, self.scanner.syntax, &mut cells);
            let mut next = splitter.cursor;
            while header.len() < count {
                match splitter.row() {
                    Ok(Some(row)) if header.is_empty() && row.filled() == 0 => {}
                    Ok(Some(row)) => header.push(row),
                    Ok(None) => break,
                    Err(Stop::NeedsMore(_)) if is_invalid => return Err(self.undecodable(text)),
                    Err(stop) => {
                        splitter.check_unfinished(next, stop)?;
                        break;
                    }
                }
                next = splitter.cursor;
            }
            self.position.line = next.line;
            self.pending.drain(..next.offset);
        }
        Ok(header)
    }

    /// Replaces `rows` with the whole records among the pending bytes.
    fn scan_pending(&mut self, rows: &mut Rows) -> Result<(), Fault> {
        let (text, is_invalid) = decodable_start(&self.pending, self.encoding, self.is_finished);
        let is_last = self.is_finished && !is_invalid;
        rows.width = self.width;
        let used = self.scanner.scan(text, is_last, &mut self.position, rows)?;
        if is_invalid {
            return Err(self.undecodable(&text[used..]));
        }
        self.width = rows.width;
        self.pending.drain(..used);
        Ok(())
    }

    /// The fault of the bytes after `text`, which starts at the current position.
    fn undecodable(&self, text: &str) -> Fault {
        let encoding = self.encoding.map_or("UTF-8", |encoding| encoding.0.name());
        Problem::Undecodable { encoding }.on_line(self.position.line + count_line_ends(text))
    }
}

/// The length of the first `count` lines of `bytes`, with their line ends.
pub(super) fn lines_length(bytes: &[u8], count: u64) -> usize {
    let mut length = 0;
    for _ in 0..count {
        let rest = &bytes[length..];
        let Some(end) = memchr::memchr2(b'\r', b'\n', rest) else { return bytes.len() };
        length += end + if rest[end..].starts_with(b"\r\n") { 2 } else { 1 };
    }
    length
}

/// The text that `bytes` start with, and whether bytes that are not text follow it.
fn decodable_start(bytes: &[u8], encoding: Option<Encoding>, is_last: bool) -> (&str, bool) {
    let (text, is_invalid) = match str::from_utf8(bytes) {
        Ok(text) => (text, false),
        Err(error) => (
            str::from_utf8(&bytes[..error.valid_up_to()]).unwrap_or_default(),
            error.error_len().is_some() || is_last,
        ),
    };
    // A decoder reports bad bytes only by putting this character in their place.
    let replaced = encoding.and_then(|_| text.find(char::REPLACEMENT_CHARACTER));
    replaced.map_or((text, is_invalid), |at| (&text[..at], true))
}

fn count_line_ends(text: &str) -> u64 {
    (text.matches(['\r', '\n']).count() - text.matches("\r\n").count()) as u64
}
