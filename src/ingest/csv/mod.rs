//! Reads CSV a block of rows at a time.
//!
//! The parser is our own because the usual ones are lenient: they read an unclosed quote as one
//! cell that swallows the rest of the file, and put no bound on a record.

mod ahead;
mod scan;

use std::io::Read;

use super::error::Fault;
use super::rows::Rows;
use super::{Delimiter, Encoding, Problem};
use scan::{Position, scan};

const BLOCK_BYTES: usize = 128 << 10;

pub(super) struct CsvReader<R> {
    input: R,
    delimiter: Delimiter,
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
    pub(super) fn new(input: R, delimiter: Delimiter, encoding: Option<Encoding>) -> Self {
        Self {
            input,
            delimiter,
            encoding,
            pending: Vec::new(),
            position: Position { line: 1, empty_rows: None },
            is_finished: false,
            width: 0,
            buffers: Vec::new(),
        }
    }

    /// Replaces `rows` with at least one more row, or returns false if there is none.
    pub(super) fn read(&mut self, rows: &mut Rows) -> Result<bool, Fault> {
        while !self.is_finished {
            // A record that outgrows the block is scanned anew; doubling keeps that linear.
            let wanted = self.pending.len().max(BLOCK_BYTES);
            let got = self.input.by_ref().take(wanted as u64).read_to_end(&mut self.pending)?;
            self.is_finished = got < wanted;
            self.scan_pending(rows)?;
            if !rows.lines.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The first line and the number of the empty rows that were skipped.
    pub(super) fn empty_rows(&self) -> Option<(u64, u64)> {
        self.position.empty_rows
    }

    /// Replaces `rows` with the whole records among the pending bytes.
    fn scan_pending(&mut self, rows: &mut Rows) -> Result<(), Fault> {
        let (text, is_invalid) = decodable_start(&self.pending, self.encoding, self.is_finished);
        let is_last = self.is_finished && !is_invalid;
        let used = scan(text, is_last, self.delimiter, &mut self.position, rows)?;
        if is_invalid {
            let encoding = self.encoding.map_or("UTF-8", |encoding| encoding.0.name());
            let line = self.position.line + count_line_ends(&text[used..]);
            return Err(Problem::Undecodable { encoding }.on_line(line));
        }
        self.width = rows.width;
        self.pending.drain(..used);
        Ok(())
    }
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
