//! Finds how much memory a file's rows take once decoded.

use parquet::errors::Result;

use super::list_sizes::most_bytes;
use super::pages::CheckedFile;

/// Batches of large rows are shorter, so as to decode about this much at a time.
const BATCH_BYTES: u64 = 64 << 20;

/// The most batches that a load holds at once, between decoding and collecting.
const BATCHES_HELD: u64 = 9;

/// What a value takes in a batch, beside its bytes in the file.
pub(super) const VALUE_BYTES: u64 = 16;

/// A number for batches of 1, 2, 4 and so on up to 16,384 rows.
pub(super) type ByBatchSize = [u64; 15];

/// About the bytes of the largest batch.
pub(crate) struct RowSizes(ByBatchSize);

impl RowSizes {
    /// It reads the dictionaries of text, and the pages of lists.
    pub(super) fn of(file: &CheckedFile, leaves: &[usize]) -> Result<Self> {
        let mut sizes = ByBatchSize::default();
        for &leaf in leaves {
            let column = file.metadata.file_metadata().schema_descr().column(leaf);
            let own = if column.max_rep_level() == 0 {
                let bytes = value_bytes(file, leaf)?;
                std::array::from_fn(|size| bytes.saturating_mul(1 << size))
            } else {
                most_bytes(file, leaf)?
            };
            for (bytes, own) in sizes.iter_mut().zip(own) {
                *bytes = bytes.saturating_add(own);
            }
        }
        Ok(Self(sizes))
    }

    /// As many rows as decode to about [`BATCH_BYTES`] and fit in `memory`, but at least one.
    pub(super) fn batch_rows(&self, memory: u64) -> u64 {
        let room = memory.min(BATCH_BYTES);
        1 << self.0.iter().rposition(|&bytes| bytes <= room).unwrap_or(0)
    }

    /// What reading takes even if each batch has only one row.
    pub(crate) fn least_bytes(&self) -> u64 {
        self.0[0].saturating_mul(BATCHES_HELD)
    }
}

/// Those of the average value, in the row group where that is largest.
fn value_bytes(file: &CheckedFile, leaf: usize) -> Result<u64> {
    let mut most = 0;
    for (number, group) in file.metadata.row_groups().iter().enumerate() {
        let chunk = group.column(leaf);
        let stored = chunk.uncompressed_size().unsigned_abs();
        if let Some(average) = stored.checked_div(chunk.num_values().unsigned_abs()) {
            // A few bits in the file can stand for a long text of the dictionary.
            most = most.max(average).max(file.longest_dictionary_entry(number, leaf)?);
        }
    }
    Ok(most.saturating_add(VALUE_BYTES))
}
