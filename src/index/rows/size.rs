//! How many rows are read together. A wide table or long texts make that fewer.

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

/// Texts that are longer than this may be too rare to make every row count as long.
const SHORT_TEXT_BYTES: u64 = 256;
/// They are, if a part has no more than this of them.
const RARE_BYTES: u64 = BATCH_BYTES / 8;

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
                let longest = longest_text(values, RARE_BYTES / fields.len() as u64)?;
                bytes = bytes.saturating_add(match column.shape {
                    Shape::One => longest,
                    Shape::List | Shape::Tags => {
                        average_items(&column, values)?.saturating_mul(VALUE_BYTES + longest)
                    }
                });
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

/// Its bytes. Long texts do not count if all rows together have only `spare` bytes of them.
fn longest_text(values: &Dictionary<'_>, spare: u64) -> Result<u64, FileError> {
    let (mut longest, mut in_long_texts) = (0, 0_u64);
    let mut add = |text: &str, members: u32| {
        let bytes = text.len() as u64;
        longest = longest.max(bytes);
        if bytes > SHORT_TEXT_BYTES {
            in_long_texts = in_long_texts.saturating_add(bytes.saturating_mul(members.into()));
        }
    };
    for value in 0..values.len() {
        add(values.spelling(value)?, values.members(value)?.len());
    }
    for position in 0..values.variant_count() {
        let variant = values.variant(position)?;
        add(variant.spelling, variant.members.len());
    }
    Ok(if in_long_texts <= spare { longest.min(SHORT_TEXT_BYTES) } else { longest })
}

fn average_items(column: &Column<'_>, values: &Dictionary<'_>) -> Result<u64, FileError> {
    let mut items = 0;
    for value in 0..values.len() {
        items += u64::from(values.members(value)?.len());
    }
    Ok(items.div_ceil(column.present()?.len().max(1).into()))
}
