//! Finds a table's header, and gives every column a name of its own.

mod cells;
mod head;
mod title;

use std::collections::{HashMap, HashSet};

pub(super) use head::Head;
pub(super) use title::header_index;

use super::rows::Row;
use super::{Options, Warning};
use crate::value::text::fold;

/// A table's layout is judged by this many rows, as far as they lie within [`SAMPLE_BYTES`].
pub(super) const SAMPLE_ROWS: usize = 100;
pub(super) const SAMPLE_BYTES: usize = 1 << 20;

/// The name of a column without a header. `place` counts from 0.
pub(super) fn numbered(place: usize) -> String {
    format!("column_{}", place + 1)
}

/// Whether the options say that there is a header, or name one of the cells of `row`.
fn is_vouched_for(row: &Row, options: &Options) -> bool {
    options.has_header == Some(true)
        || options.header_rows.is_some()
        || row.cells.iter().any(|cell| options.names_column(cell))
}

/// The headers, trimmed, with blank ones numbered and repeats suffixed. Each comes after the
/// position of its column.
pub(super) fn names(headers: &[(usize, &str)], warnings: &mut Vec<Warning>) -> Vec<String> {
    // A made-up name must not take that of a later column.
    let mut taken: HashSet<String> =
        headers.iter().map(|(_, header)| fold(header).into()).collect();
    let mut seen = HashSet::new();
    let mut last_suffixes = HashMap::<String, usize>::new();
    let name = |&(place, header): &(usize, &str)| {
        let header = header.trim();
        if !header.is_empty() && seen.insert(fold(header).into_owned()) {
            return header.to_owned();
        }
        let stem = if header.is_empty() { numbered(place) } else { header.to_owned() };
        let suffix = last_suffixes.entry(fold(&stem).into()).or_insert(1);
        let mut name = stem.clone();
        while !taken.insert(fold(&name).into()) {
            *suffix += 1;
            name = format!("{stem}_{suffix}");
        }
        warnings.push(Warning::Renamed { header: header.to_owned(), name: name.clone() });
        name
    };
    headers.iter().map(name).collect()
}
