//! Parquet files that were cut short or changed.

use std::error::Error;

use ewah::Batch;

use crate::{fixture, read};

#[test]
fn a_file_that_is_cut_short_is_an_error_with_a_cause() {
    let whole = fixture("nested");
    for len in 0..whole.len() {
        assert!(read(&whole[..len], &|_| true).unwrap_err().source().is_some(), "{len}");
    }
}

#[test]
fn a_changed_byte_never_panics_or_changes_the_number_of_rows() {
    let mut random = fastrand::Rng::with_seed(1);
    for (name, rows) in [("nested", 2), ("duckdb", 2), ("int96", 2), ("pandas-range", 3)] {
        let whole = fixture(name);
        for position in 0..whole.len() {
            let mut damaged = whole.clone();
            damaged[position] ^= random.u8(1..);
            let wants_columns = random.u8(..8) > 0;
            if let Ok(batches) = read(&damaged, &|_| wants_columns) {
                let found: usize = batches.iter().map(Batch::len).sum();
                assert_eq!(found, rows, "byte {position} of {name}");
            }
        }
    }
}
