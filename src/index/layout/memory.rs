//! Refuses a job before it starts if it cannot have its memory, since a failed allocation aborts.

use crate::index::IndexError;
use crate::index::layout::IndexFile;
use crate::store::Container;
use crate::sys::pages::is_available;

/// The most that any job holds for a row: a merge that turns all ids into text and compares values.
const MOST_BYTES_A_ROW: u64 = 192;

/// Checks that a job which holds at least `bytes_a_row` for each row of `files` can have that.
///
/// Rows that are stored as runs take no bytes, so a small file can state billions. Those beyond one
/// for each bit of their file must have room for the worst case.
pub(in crate::index) fn require(
    files: &[&IndexFile],
    bytes_a_row: usize,
) -> Result<(), IndexError> {
    let needs = files.iter().map(|file| need(file.container(), file.rows(), bytes_a_row));
    require_bytes(needs.fold(0, u64::saturating_add))
}

/// As [`require`], for a job that holds a few bits for each of `rows` rows that a file states.
pub(super) fn require_for_rows(container: &Container, rows: u32) -> Result<(), IndexError> {
    require_bytes(need(container, rows, 0))
}

fn need(container: &Container, rows: u32, bytes_a_row: usize) -> u64 {
    let rows = u64::from(rows);
    let backed = rows.min(container.bytes().len() as u64 * u64::from(u8::BITS));
    backed * bytes_a_row as u64 + (rows - backed) * MOST_BYTES_A_ROW
}

pub(in crate::index) fn require_bytes(bytes: u64) -> Result<(), IndexError> {
    if is_available(bytes) { Ok(()) } else { Err(IndexError::OutOfMemory { bytes }) }
}
