//! Finds from a file's footer and dictionaries how much memory its rows take once decoded.

use std::num::NonZero;

use parquet::errors::Result;

use super::pages::CheckedFile;

const BATCH_ROWS: u64 = 16_384;
/// Batches of large rows are shorter, so as to decode about this much at a time.
const BATCH_BYTES: u64 = 64 << 20;

/// What a value takes in a batch, beside its bytes in the file.
const VALUE_BYTES: u64 = 16;

/// Each is that of the row group in which it is largest.
#[derive(Clone, Copy, Default)]
pub(super) struct RowSizes {
    /// The bytes of the average row, as they are stored and spelled out.
    stored: u64,
    /// The same, with what its values take in a batch.
    decoded: u64,
    /// The items of lists beyond one for each bit in the file. One row may have them all.
    items_in_runs: u64,
}

impl RowSizes {
    pub(super) fn of(file: &CheckedFile, leaves: &[usize]) -> Result<Self> {
        let mut sizes = Self::default();
        for (number, group) in file.metadata.row_groups().iter().enumerate() {
            let Some(rows) = NonZero::new(group.num_rows().unsigned_abs()) else { continue };
            let (mut bytes, mut all_values, mut items_in_runs) = (0_u64, 0_u64, 0_u64);
            for &leaf in leaves {
                let chunk = group.column(leaf);
                // A few bits in the file can stand for a long text of the dictionary.
                let longest = file.longest_dictionary_entry(number, leaf)?;
                let values = chunk.num_values().unsigned_abs();
                let spelled_out = values.saturating_mul(longest);
                bytes =
                    bytes.saturating_add(spelled_out.max(chunk.uncompressed_size().unsigned_abs()));
                all_values = all_values.saturating_add(values);
                let backed = rows.get().saturating_add(8 * chunk.compressed_size().unsigned_abs());
                items_in_runs = items_in_runs.saturating_add(values.saturating_sub(backed));
            }
            let decoded = bytes.saturating_add(all_values.saturating_mul(VALUE_BYTES));
            sizes.stored = sizes.stored.max(bytes / rows);
            sizes.decoded = sizes.decoded.max(decoded / rows);
            sizes.items_in_runs = sizes.items_in_runs.max(items_in_runs);
        }
        Ok(sizes)
    }

    /// As many rows as decode to about [`BATCH_BYTES`] and fit in `memory`, but at least one.
    pub(super) fn batch_rows(self, memory: Option<u64>) -> u64 {
        let rows = match memory {
            Some(memory) => memory.min(BATCH_BYTES) / self.decoded.max(1),
            None => BATCH_BYTES / self.stored.max(1),
        };
        rows.clamp(1, BATCH_ROWS)
    }

    /// What reading takes even if each batch has only one row, since several are held at once.
    pub(super) fn least_bytes(self) -> u64 {
        self.decoded.saturating_mul(9)
    }

    /// The same, if the rows are as uneven as a small file can make them.
    pub(super) fn worst_bytes(self) -> u64 {
        self.least_bytes().max(self.items_in_runs.saturating_mul(2 * VALUE_BYTES))
    }
}
