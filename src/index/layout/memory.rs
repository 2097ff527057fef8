//! Refuses a job before it starts if it cannot have its memory, since a failed allocation aborts.

use crate::index::IndexError;
use crate::index::layout::IndexFile;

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
    let need = |file: &&IndexFile| {
        let rows = u64::from(file.rows());
        let backed = rows.min(file.container().bytes().len() as u64 * u64::from(u8::BITS));
        backed * bytes_a_row as u64 + (rows - backed) * MOST_BYTES_A_ROW
    };
    require_bytes(files.iter().map(need).fold(0, u64::saturating_add))
}

pub(in crate::index) fn require_bytes(bytes: u64) -> Result<(), IndexError> {
    // Reserving touches no page. Without `black_box` the compiler would drop it as unused.
    let mut trial = Vec::<u8>::new();
    let granted = trial.try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX));
    std::hint::black_box(trial);
    granted.map_err(|_| IndexError::OutOfMemory { bytes })
}
