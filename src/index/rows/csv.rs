//! Rows as CSV.

use std::io::{self, Write};

use super::json::print_list;
use super::text::{Scalar, write_rows};
use crate::Value;
use crate::batch::{Batch, Column};
use crate::value::text::{has_byte, is_formula, trim};

/// Writes a header and then a line a row, in UTF-8, with commas and LF.
///
/// A missing value or an empty list is an empty cell, and a list is a JSON array. Text is quoted
/// where it would otherwise read back as missing or lose its outer spaces. Text that a spreadsheet
/// would run gets a leading `'`, unless the writer is [`raw`](Self::raw).
///
/// ```
/// use ewah::batch::{Batch, Column, Values};
/// use ewah::index::CsvWriter;
///
/// let notes = [Some("=1+1"), Some("NULL")].into_iter().collect();
/// let mut writer = CsvWriter::new(Vec::new());
/// writer.write(&Batch::new(vec![Column::new("note", Values::Texts(notes))])?)?;
/// assert_eq!(writer.finish()?, b"note\n'=1+1\n\"NULL\"\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct CsvWriter<W> {
    sink: W,
    is_raw: bool,
    has_header: bool,
}

impl<W: Write> CsvWriter<W> {
    /// A writer to `sink`, which needs no buffer of its own for batches.
    pub fn new(sink: W) -> Self {
        Self { sink, is_raw: false, has_header: false }
    }

    /// Whether text stays as it is, even if it starts with `=`, `+`, `-`, `@`, a tab or CR.
    #[must_use]
    pub fn raw(mut self, is_raw: bool) -> Self {
        self.is_raw = is_raw;
        self
    }

    /// Writes each row of `batch`, after a header if it is the first.
    ///
    /// # Errors
    ///
    /// If the sink fails.
    pub fn write(&mut self, batch: &Batch) -> io::Result<()> {
        if !std::mem::replace(&mut self.has_header, true) {
            let names = batch.columns().iter().map(|column| Some(column.name().into()));
            self.write_row(&Vec::from_iter(names))?;
        }
        let is_raw = self.is_raw;
        write_rows(batch, &mut self.sink, |row, out| {
            print_line(batch.columns(), out, |column, out| print_cell(column, row, is_raw, out))
        })
    }

    /// Writes one line of values or of titles. It adds no header.
    ///
    /// # Errors
    ///
    /// If the sink fails.
    pub fn write_row(&mut self, row: &[Option<Value>]) -> io::Result<()> {
        let mut out = Vec::new();
        print_line(row, &mut out, |value, out| {
            print(Scalar::of(value.as_ref()), self.is_raw, out)
        })?;
        self.sink.write_all(&out)
    }

    /// Flushes the sink, and gives it back.
    ///
    /// # Errors
    ///
    /// If the sink fails.
    pub fn finish(mut self) -> io::Result<W> {
        self.sink.flush()?;
        Ok(self.sink)
    }
}

#[inline]
fn print_line<T>(
    cells: &[T],
    out: &mut Vec<u8>,
    print: impl Fn(&T, &mut Vec<u8>) -> io::Result<()>,
) -> io::Result<()> {
    let start = out.len();
    for (position, cell) in cells.iter().enumerate() {
        if position > 0 {
            out.push(b',');
        }
        print(cell, out)?;
    }
    // Readers skip a blank line.
    if out.len() == start {
        out.extend_from_slice(b"\"\"");
    }
    out.write_all(b"\n")
}

#[inline]
fn print_cell(column: &Column, row: usize, is_raw: bool, out: &mut Vec<u8>) -> io::Result<()> {
    if column.list_ends().is_none() {
        return print(Scalar::at(column.values(), row), is_raw, out);
    }
    if !column.positions(row).is_empty() {
        let start = out.len();
        print_list(column, row, out)?;
        quote_from(start, out);
    }
    Ok(())
}

#[inline(always)]
fn print(scalar: Scalar<'_>, is_raw: bool, out: &mut Vec<u8>) -> io::Result<()> {
    let Scalar::Text(text) = scalar else { return scalar.print(out) };
    let start = out.len();
    if !is_raw && is_formula(text) {
        out.push(b'\'');
    }
    out.extend_from_slice(text.as_bytes());
    if needs_quotes(text) {
        quote_from(start, out);
    }
    Ok(())
}

#[inline]
fn needs_quotes(text: &str) -> bool {
    // Readers that find the delimiter by themselves also try `;`, `|` and the tab.
    let is_special =
        |byte| (byte < b' ') | (byte == b',') | (byte == b'"') | (byte == b';') | (byte == b'|');
    let spells_null = matches!(text, "" | "NULL" | "\\N") || text.starts_with("0000-00-00");
    // At the start of a line, these may pass for a comment and a byte-order mark.
    has_byte(text, is_special)
        || spells_null
        || text.starts_with(['#', '\u{feff}'])
        || trim(text).len() != text.len()
}

/// Puts what `out` has from `start` on in quotes, and doubles those within.
fn quote_from(start: usize, out: &mut Vec<u8>) {
    let end = out.len();
    out.push(b'"');
    for position in start..end {
        let byte = out[position];
        if byte == b'"' {
            out.push(byte);
        }
        out.push(byte);
    }
    out.push(b'"');
    out.drain(start..end);
}
