//! What pandas keeps in a file's metadata.

use std::collections::HashMap;

use parquet::file::metadata::FileMetaData;
use serde_json::Value;

use crate::batch::{Column, Values};

fn metadata(file: &FileMetaData) -> Option<Value> {
    let entry = file.key_value_metadata()?.iter().find(|entry| entry.key == "pandas")?;
    serde_json::from_str(entry.value.as_ref()?).ok()
}

/// The time zones of columns, by name. The `parquet` crate loses that of times in whole seconds,
/// which are stored as milliseconds.
pub(super) fn time_zones(file: &FileMetaData) -> HashMap<String, String> {
    let pandas = metadata(file).unwrap_or_default();
    let mut zones = HashMap::new();
    for column in pandas["columns"].as_array().into_iter().flatten() {
        if let Some(name) = column["field_name"].as_str()
            && let Some(zone) = column["metadata"]["timezone"].as_str()
        {
            zones.insert(name.to_owned(), zone.to_owned());
        }
    }
    zones
}

/// Whether a column only holds the row labels of an index that had no name of its own.
pub(super) fn is_unnamed_index(name: &str) -> bool {
    let level = name.strip_prefix("__index_level_").and_then(|rest| rest.strip_suffix("__"));
    level.is_some_and(|level| level.parse::<u32>().is_ok()) || name == "__null_dask_index__"
}

/// A named index of evenly spaced integers, which pandas stores in the metadata alone.
pub(super) struct RangeIndex {
    pub(super) name: String,
    start: i64,
    step: i64,
}

impl RangeIndex {
    pub(super) fn of(file: &FileMetaData) -> Option<Self> {
        let pandas = metadata(file)?;
        let index = &pandas["index_columns"][0];
        if index["kind"] != "range" {
            return None;
        }
        let name = index["name"].as_str()?.to_owned();
        let (start, stop) = (index["start"].as_i64()?, index["stop"].as_i64()?);
        let step = index["step"].as_i64().filter(|&step| step != 0)?;

        // Tools that filter or split a table copy the metadata, which then describes other rows.
        let is_forward = (start < stop) == (step > 0);
        let len = if is_forward { start.abs_diff(stop).div_ceil(step.unsigned_abs()) } else { 0 };
        (i64::try_from(len) == Ok(file.num_rows())).then_some(Self { name, start, step })
    }

    /// The labels of `len` rows from the 0-based `first_row`, all of which the file has.
    pub(super) fn column(&self, first_row: u64, len: usize) -> Column {
        // A label lies between the start and the stop, even where the product overflows.
        let label = |row: u64| self.start.wrapping_add(self.step.wrapping_mul(row.cast_signed()));
        let labels = (first_row..).take(len).map(|row| Some(label(row)));
        Column::new(&*self.name, Values::Ints(labels.collect()))
    }
}
