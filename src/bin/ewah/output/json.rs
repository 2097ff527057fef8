//! JSON Lines: an object a row.

use std::collections::HashSet;
use std::io::{self, Write};

use ewah::Value;

use super::Cell;

/// A key for each title, no two of them equal.
///
/// A title that comes again later is numbered. Our own columns follow those named after
/// attributes, so `count` is always the count, and an attribute of that name is `count_2`.
pub fn distinct_keys(titles: &[&str]) -> Vec<String> {
    let mut taken: HashSet<String> = titles.iter().map(|&title| title.to_owned()).collect();
    let keys = titles.iter().enumerate().map(|(place, &title)| {
        if !titles[place + 1..].contains(&title) {
            return title.to_owned();
        }
        let mut numbered = (2_u64..).map(|number| format!("{title}_{number}"));
        numbered.find(|key| taken.insert(key.clone())).expect("some number is free")
    });
    keys.collect()
}

pub fn write_object(
    sink: &mut impl Write,
    keys: &[impl AsRef<str>],
    cells: &[Cell],
) -> io::Result<()> {
    sink.write_all(b"{")?;
    for (place, (key, cell)) in keys.iter().zip(cells).enumerate() {
        if place > 0 {
            sink.write_all(b",")?;
        }
        write_string(sink, key.as_ref())?;
        sink.write_all(b":")?;
        write_cell(sink, cell)?;
    }
    sink.write_all(b"}\n")
}

/// Numbers are written as they print, so a decimal keeps every digit.
fn write_cell(sink: &mut impl Write, cell: &Cell) -> io::Result<()> {
    match cell {
        Cell::Missing => sink.write_all(b"null"),
        Cell::Count(number) | Cell::Bytes(number) => write!(sink, "{number}"),
        Cell::Value(Value::Flag(_) | Value::Int(_) | Value::Decimal(_)) => write!(sink, "{cell}"),
        Cell::Ratio(float) | Cell::Value(Value::Float(float)) if float.is_finite() => {
            write!(sink, "{cell}")
        }
        Cell::Value(Value::Text(text)) => write_string(sink, text),
        // JSON has no string for other encodings, so their bytes are listed.
        Cell::Line(line) if str::from_utf8(line).is_err() => Ok(serde_json::to_writer(sink, line)?),
        // Dates, times, and the infinities that JSON has no number for.
        _ => write_string(sink, &cell.to_string()),
    }
}

fn write_string(sink: &mut impl Write, text: &str) -> io::Result<()> {
    Ok(serde_json::to_writer(sink, text)?)
}
