//! Reads a Parquet file's rows as records.
//!
//! Values are written out as text, so that kinds, lists and missing values follow the same rules
//! as in every other format.

mod column;
mod schema;
mod spelling;

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};

use super::Problem;
use super::error::Fault;
use super::records::{Cell, Key, Records};
use column::Column;

const BATCH_ROWS: usize = 1024;

pub(super) fn read(file: File, records: &mut Records) -> Result<(), Fault> {
    let file = guarded(|| SerializedFileReader::new(file))?;
    let metadata = file.metadata().file_metadata();
    let names = schema::leaf_names(metadata.schema(), &|name| records.excludes(name))?;
    let keys: Vec<Key> = names.iter().map(|name| records.key(name)).collect::<Result<_, _>>()?;
    records.declare(keys.clone())?;

    let mut row = 0;
    for group in 0..file.num_row_groups() {
        let group = guarded(|| file.get_row_group(group))?;
        read_group(&*group, &names, &keys, &mut row, records)?;
    }
    if i64::try_from(row) != Ok(metadata.num_rows()) {
        return Err(miscounted().into());
    }
    Ok(())
}

/// Adds a group's rows, counting them in `row`.
fn read_group(
    group: &dyn RowGroupReader,
    names: &[String],
    keys: &[Key],
    row: &mut u64,
    records: &mut Records,
) -> Result<(), Fault> {
    let open = |(place, (name, &key))| {
        records.wants(key).then(|| Column::open(group, place, String::as_str(name))).transpose()
    };
    let mut columns: Vec<Option<Column>> =
        names.iter().zip(keys).enumerate().map(open).collect::<Result<_, _>>()?;
    let mut remaining = usize::try_from(group.metadata().num_rows()).map_err(|_| miscounted())?;
    loop {
        let count = remaining.min(BATCH_ROWS);
        for column in columns.iter_mut().flatten() {
            // Asking for a whole batch each time also finds rows beyond those declared.
            if column.load(BATCH_ROWS)? != count {
                return Err(miscounted().into());
            }
        }
        if count == 0 {
            return Ok(());
        }
        remaining -= count;
        for _ in 0..count {
            *row += 1;
            records.add(*row, |records| {
                columns.iter_mut().zip(keys).try_for_each(|(column, &key)| {
                    records.push(key, column.as_mut().map_or(Ok(Cell::MISSING), Column::next_cell)?)
                })
            })?;
        }
    }
}

/// Calls into the `parquet` crate, which meets some damage with a panic.
fn guarded<T>(call: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, Problem> {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(result) => result.map_err(|error| Problem::BadParquet { cause: error.to_string() }),
        Err(_) => Err(Problem::BadParquet { cause: "it cannot be decoded".into() }),
    }
}

fn miscounted() -> Problem {
    Problem::BadParquet { cause: "its counts of rows and values disagree".into() }
}
