//! What CSV and JSON Lines share: how a batch's values print, and printing on several threads.

use std::io::{self, Write};

use crate::batch::{Batch, Values};
use crate::sys::threads;
use crate::{Date, Time, Value};

/// One value, borrowed from a batch or a [`Value`].
#[derive(Clone, Copy)]
pub(super) enum Scalar<'a> {
    Missing,
    Flag(bool),
    Int(i64),
    Unsigned(u64),
    Decimal { units: i128, scale: u8 },
    Float(f64),
    Date(Date),
    Time(Time),
    Text(&'a str),
}

impl<'a> Scalar<'a> {
    #[inline(always)]
    pub(super) fn at(values: &'a Values, position: usize) -> Self {
        let scalar = match values {
            Values::Flags(flags) => flags[position].map(Self::Flag),
            Values::Ints(ints) => ints[position].map(Self::Int),
            Values::Unsigned(numbers) => numbers[position].map(Self::Unsigned),
            &Values::Decimals { ref units, scale } => {
                units[position].map(|units| Self::Decimal { units, scale })
            }
            Values::Floats(floats) => floats[position].filter(|it| !it.is_nan()).map(Self::Float),
            Values::Dates(dates) => dates[position].map(Self::Date),
            Values::Times(times, _) => times[position].map(Self::Time),
            Values::Texts(texts) => texts.get(position).map(Self::Text),
            Values::Missing(_) => None,
        };
        scalar.unwrap_or(Self::Missing)
    }

    pub(super) fn of(value: Option<&'a Value>) -> Self {
        match value {
            None => Self::Missing,
            Some(&Value::Flag(flag)) => Self::Flag(flag),
            Some(&Value::Int(int)) => Self::Int(int),
            Some(Value::Decimal(it)) => Self::Decimal { units: it.units(), scale: it.scale() },
            Some(&Value::Float(float)) if float.is_nan() => Self::Missing,
            Some(&Value::Float(float)) => Self::Float(float),
            Some(&Value::Date(date)) => Self::Date(date),
            Some(&Value::Time(time)) => Self::Time(time),
            Some(Value::Text(text)) => Self::Text(text),
        }
    }

    /// Appends it as a [`Value`] prints, with no quotes or escapes.
    #[inline(always)]
    pub(super) fn print(self, out: &mut Vec<u8>) -> io::Result<()> {
        match self {
            Self::Missing => Ok(()),
            Self::Flag(flag) => out.write_all(if flag { b"true" } else { b"false" }),
            Self::Int(int) => out.write_all(itoa::Buffer::new().format(int).as_bytes()),
            Self::Unsigned(number) => out.write_all(itoa::Buffer::new().format(number).as_bytes()),
            Self::Decimal { units, scale } => {
                print_decimal(units, scale.into(), out);
                Ok(())
            }
            Self::Float(float) => write!(out, "{}", Value::Float(float)),
            Self::Date(date) => write!(out, "{date}"),
            Self::Time(time) => write!(out, "{time}"),
            Self::Text(text) => out.write_all(text.as_bytes()),
        }
    }
}

/// A batch may have more places than a [`Decimal`](crate::Decimal) holds.
fn print_decimal(units: i128, places: usize, out: &mut Vec<u8>) {
    let mut buffer = itoa::Buffer::new();
    let digits = match u64::try_from(units.unsigned_abs()) {
        Ok(narrow) => buffer.format(narrow).as_bytes(),
        Err(_) => buffer.format(units.unsigned_abs()).as_bytes(),
    };
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
    if units < 0 {
        out.push(b'-');
    }
    out.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
    if places > 0 {
        out.push(b'.');
        out.resize(out.len() + places - fraction.len(), b'0');
        out.extend_from_slice(fraction);
    }
}

/// Writes what `print` appends for each row. Every write ends with a row.
pub(super) fn write_rows(
    batch: &Batch,
    sink: &mut impl Write,
    print: impl Fn(usize, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    /// Far more work than waking a thread.
    const CHUNK_ROWS: usize = 4096;
    const USUAL_ROW_BYTES: usize = 128;
    let starts = (0..batch.len()).step_by(CHUNK_ROWS);
    let chunks = threads::map(starts.len(), starts, |start| -> io::Result<Vec<u8>> {
        let rows = start..batch.len().min(start + CHUNK_ROWS);
        let mut chunk = Vec::with_capacity(rows.len() * USUAL_ROW_BYTES);
        for row in rows {
            print(row, &mut chunk)?;
        }
        Ok(chunk)
    });
    for chunk in chunks {
        sink.write_all(&chunk?)?;
    }
    Ok(())
}
