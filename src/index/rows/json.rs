//! Rows as JSON Lines.

use std::io::{self, Write};

use super::text::{Scalar, write_rows};
use crate::batch::{Batch, Column};

/// Writes an object a row, with the columns' names as keys.
///
/// A missing value or an empty list is `null`. Decimals keep every digit. Dates, times and the
/// infinities are strings. So are [unsigned](crate::batch::Values::Unsigned) numbers, which are ids, since many
/// readers round numbers past 2^53.
///
/// ```
/// use ewah::batch::{Batch, Column, Values};
/// use ewah::index::JsonLinesWriter;
///
/// let mut writer = JsonLinesWriter::new(Vec::new());
/// writer.write(&Batch::new(vec![Column::new("age", Values::Ints(vec![Some(31), None]))])?)?;
/// assert_eq!(writer.finish()?, b"{\"age\":31}\n{\"age\":null}\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct JsonLinesWriter<W> {
    sink: W,
}

impl<W: Write> JsonLinesWriter<W> {
    /// A writer to `sink`, which needs no buffer of its own for batches.
    pub fn new(sink: W) -> Self {
        Self { sink }
    }

    /// Writes each row of `batch`.
    ///
    /// # Errors
    ///
    /// If the sink fails.
    pub fn write(&mut self, batch: &Batch) -> io::Result<()> {
        let mut keys = Vec::new();
        for (position, column) in batch.columns().iter().enumerate() {
            let mut key = Vec::new();
            print_key(position, column.name(), &mut key)?;
            keys.push(key);
        }
        write_rows(batch, &mut self.sink, |row, out| {
            out.push(b'{');
            for (key, column) in keys.iter().zip(batch.columns()) {
                out.extend_from_slice(key);
                match column.list_ends() {
                    None => print(Scalar::at(column.values(), row), out)?,
                    Some(_) if column.positions(row).is_empty() => print(Scalar::Missing, out)?,
                    Some(_) => print_list(column, row, out)?,
                }
            }
            out.write_all(b"}\n")
        })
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

#[cfg(feature = "cli")]
impl crate::Value {
    /// Writes it as a [`JsonLinesWriter`] would.
    pub(crate) fn write_json(&self, mut sink: impl Write) -> io::Result<()> {
        let mut out = Vec::new();
        print(Scalar::of(Some(self)), &mut out)?;
        sink.write_all(&out)
    }
}

/// Appends one row's items as an array.
pub(super) fn print_list(column: &Column, row: usize, out: &mut Vec<u8>) -> io::Result<()> {
    out.push(b'[');
    for (count, position) in column.positions(row).enumerate() {
        if count > 0 {
            out.push(b',');
        }
        print(Scalar::at(column.values(), position), out)?;
    }
    out.write_all(b"]")
}

fn print_key(position: usize, key: &str, out: &mut Vec<u8>) -> io::Result<()> {
    if position > 0 {
        out.push(b',');
    }
    print(Scalar::Text(key), out)?;
    out.write_all(b":")
}

#[inline]
fn print(scalar: Scalar<'_>, out: &mut Vec<u8>) -> io::Result<()> {
    match scalar {
        Scalar::Missing => out.write_all(b"null"),
        Scalar::Text(text) => Ok(serde_json::to_writer(out, text)?),
        Scalar::Flag(_) | Scalar::Int(_) | Scalar::Decimal { .. } => scalar.print(out),
        Scalar::Float(float) if float.is_finite() => scalar.print(out),
        Scalar::Unsigned(_) | Scalar::Float(_) | Scalar::Date(_) | Scalar::Time(_) => {
            out.push(b'"');
            scalar.print(out)?;
            out.write_all(b"\"")
        }
    }
}
