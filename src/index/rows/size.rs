//! How many rows are read together. A wide table or long texts make that fewer.

use super::fields::{Field, Origin};
use crate::FileError;
use crate::index::layout::{Dictionary, IndexFile, Storage};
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
/// They are, if the parts that are read together have no more than this of them.
const RARE_BYTES: u64 = BATCH_BYTES / 16;

/// About the most bytes that one row takes, in a batch or printed.
#[derive(Default)]
pub(super) struct RowSize {
    bytes: u64,
    /// The bytes of all the long texts that were too rare to count.
    rare_bytes: u64,
}

impl RowSize {
    /// No batch will hold the earlier parts' rows together with those of later ones.
    pub(super) fn forget_rare_texts(&mut self) {
        self.rare_bytes = 0;
    }

    /// Grows to hold a row of `file`. It takes a pass over each column's distinct texts. Text that is
    /// stored by row does not count, since a batch of it takes at most a few times its share of the file.
    pub(super) fn include(&mut self, fields: &[Field], file: &IndexFile) -> Result<(), FileError> {
        let (catalogue, mut bytes) = (file.catalogue()?, 0_u64);
        for field in fields {
            bytes = bytes.saturating_add(VALUE_BYTES + field.name.len() as u64);
            if let Origin::Attribute(key) = &field.origin
                && let Some(column) = catalogue.find(key)?
                && let Storage::Dictionary(values) = &column.storage
            {
                let census = Census::of(values)?;
                let text = self.text_bytes(&census);
                bytes = bytes.saturating_add(match column.shape {
                    Shape::One => text,
                    Shape::List | Shape::Tags => {
                        let rows = column.present()?.len().max(1);
                        census.items.div_ceil(rows.into()).saturating_mul(VALUE_BYTES + text)
                    }
                });
            }
        }
        self.bytes = self.bytes.max(bytes);
        Ok(())
    }

    /// The bytes to allow for each text of a column.
    fn text_bytes(&mut self, census: &Census) -> u64 {
        if census.in_long_texts > RARE_BYTES - self.rare_bytes {
            return census.longest_text;
        }
        self.rare_bytes += census.in_long_texts;
        census.longest_text.min(SHORT_TEXT_BYTES)
    }

    pub(super) fn batch_rows(&self) -> usize {
        self.rows_within(BATCH_BYTES).min(BATCH_ROWS)
    }

    pub(super) fn stretch_rows(&self) -> usize {
        self.rows_within(STRETCH_BYTES).min(STRETCH_ROWS)
    }

    fn rows_within(&self, bytes: u64) -> usize {
        (bytes / self.bytes.max(1)).max(1) as usize
    }
}

/// What a pass over a column's distinct texts finds.
#[derive(Default)]
struct Census {
    /// How many values all rows have together.
    items: u64,
    longest_text: u64,
    /// The bytes that all rows together have in long texts.
    in_long_texts: u64,
}

impl Census {
    fn of(values: &Dictionary<'_>) -> Result<Self, FileError> {
        let mut census = Self::default();
        for value in 0..values.len() {
            let members = values.members(value)?.len();
            census.items += u64::from(members);
            census.add_text(values.spelling(value)?, members);
        }
        for position in 0..values.variant_count() {
            let variant = values.variant(position)?;
            census.add_text(variant.spelling, variant.members.len());
        }
        Ok(census)
    }

    fn add_text(&mut self, text: &str, members: u32) {
        let bytes = text.len() as u64;
        self.longest_text = self.longest_text.max(bytes);
        if bytes > SHORT_TEXT_BYTES {
            let in_all_rows = bytes.saturating_mul(members.into());
            self.in_long_texts = self.in_long_texts.saturating_add(in_all_rows);
        }
    }
}
