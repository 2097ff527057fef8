//! How many rows are read together. A wide table or long texts make that fewer.

use super::cells::{Code, code_count, spelling};
use super::fields::{Field, Origin};
use crate::FileError;
use crate::index::layout::{Column, Dictionary, IndexFile, Storage};
use crate::value::Shape;

/// The most rows in a batch.
const BATCH_ROWS: usize = 1 << 16;
const BATCH_BYTES: u64 = 256 << 20;

/// The most rows that are put in order across parts. Each such stretch takes a pass over the columns.
const STRETCH_ROWS: usize = 1 << 20;
const STRETCH_BYTES: u64 = 2 * BATCH_BYTES;

/// What a value takes beside its text.
const VALUE_BYTES: u64 = 16;

/// About the most bytes that one row takes, in a batch or printed.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RowSize(u64);

impl RowSize {
    /// It takes a pass over each column's distinct texts. Text that is stored by row does not count,
    /// since a batch of it takes at most a few times its share of the file.
    pub(super) fn of(fields: &[Field], file: &IndexFile) -> Result<Self, FileError> {
        let (catalogue, mut bytes) = (file.catalogue()?, 0_u64);
        for field in fields {
            bytes = bytes.saturating_add(VALUE_BYTES + field.name.len() as u64);
            if let Origin::Attribute(key) = &field.origin
                && let Some(column) = catalogue.find(key)?
                && let Storage::Dictionary(values) = &column.storage
            {
                bytes = bytes.saturating_add(text_bytes(&column, values)?);
            }
        }
        Ok(Self(bytes))
    }

    pub(super) fn batch_rows(self) -> usize {
        self.rows_within(BATCH_BYTES).min(BATCH_ROWS)
    }

    pub(super) fn stretch_rows(self) -> usize {
        self.rows_within(STRETCH_BYTES).min(STRETCH_ROWS)
    }

    fn rows_within(self, bytes: u64) -> usize {
        (bytes / self.0.max(1)).max(1) as usize
    }
}

/// Those of the longest value, or for a list, of as many such items as a list has on average.
fn text_bytes(column: &Column<'_>, values: &Dictionary<'_>) -> Result<u64, FileError> {
    let mut longest = 0;
    for code in 1..code_count(values) {
        longest = longest.max(spelling(values, code as Code)?.len() as u64);
    }
    if column.shape == Shape::One {
        return Ok(longest);
    }
    let mut items = 0;
    for value in 0..values.len() {
        items += u64::from(values.members(value)?.len());
    }
    let lists = u64::from(column.present()?.len()).max(1);
    Ok(items.div_ceil(lists).saturating_mul(VALUE_BYTES + longest))
}
