//! Finds a table's header.

mod cells;
mod head;
mod title;

pub(super) use head::Head;
pub(super) use title::header_index;

use super::Options;
use super::rows::Row;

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
        || options.names_any(&row.cells)
}
