//! JSON Lines: an object a row.

use std::collections::HashSet;
use std::io::{self, Write};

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
        serde_json::to_writer(&mut *sink, key.as_ref())?;
        sink.write_all(b":")?;
        write_cell(sink, cell)?;
    }
    sink.write_all(b"}\n")
}

fn write_cell(sink: &mut impl Write, cell: &Cell) -> io::Result<()> {
    // JSON has no string for other encodings, so their bytes are listed.
    if let Cell::Line(line) = cell
        && str::from_utf8(line).is_err()
    {
        return Ok(serde_json::to_writer(sink, line)?);
    }
    match cell.to_value() {
        Some(value) => value.write_json(sink),
        None => sink.write_all(b"null"),
    }
}
