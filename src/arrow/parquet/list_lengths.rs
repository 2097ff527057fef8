//! Finds how many items of a list each batch would hold, without decoding any.
//!
//! The footer tells only their total, and a few bytes can give one row billions of them.

use parquet::arrow::arrow_reader::RowGroups;
use parquet::basic::Encoding;
use parquet::column::page::Page;
use parquet::errors::{ParquetError, Result};

use super::page_sizes::varint;
use super::pages::CheckedFile;

/// A number for batches of 1, 2, 4 and so on up to 16,384 rows.
pub(super) type ByBatchSize = [u64; 15];

/// The values of a repeated `leaf` in the batch that has the most. An empty list counts as one.
pub(super) fn most_values(file: &CheckedFile, leaf: usize) -> Result<ByBatchSize> {
    let deepest = file.metadata.file_metadata().schema_descr().column(leaf).max_rep_level();
    let level_bits = (i16::BITS - deepest.leading_zeros()) as usize;
    let mut tally = Tally::default();
    for chunk in file.column_chunks(leaf)? {
        for page in chunk? {
            let page = page?;
            if page.is_data_page() {
                let mut unread = u64::from(page.num_values());
                tally.read(repetition_levels(&page).unwrap_or_default(), level_bits, &mut unread);
                // Where the levels cannot be read, one row may have all the rest.
                tally.values += unread;
            }
            if tally.rows > file.num_rows() as u64 {
                return Err(ParquetError::General("a column has more rows than the file".into()));
            }
        }
    }
    tally.end_batches(tally.most.len());
    Ok(tally.most)
}

fn repetition_levels(page: &Page) -> Option<&[u8]> {
    match page {
        Page::DataPage { buf, rep_level_encoding: Encoding::RLE, .. } => {
            let (length, rest) = buf.split_first_chunk()?;
            rest.get(..u32::from_le_bytes(*length) as usize)
        }
        Page::DataPageV2 { buf, rep_levels_byte_len, .. } => {
            buf.get(..*rep_levels_byte_len as usize)
        }
        _ => None,
    }
}

#[derive(Default)]
struct Tally {
    rows: u64,
    values: u64,
    /// The values before the batch that is still open.
    before: ByBatchSize,
    most: ByBatchSize,
}

impl Tally {
    /// Counts up to `unread` levels, which are in runs or packed in groups of 8. Level 0 starts a row.
    fn read(&mut self, mut levels: &[u8], level_bits: usize, unread: &mut u64) -> Option<()> {
        while *unread > 0 {
            let header = u32::try_from(varint(&mut levels)?).ok().filter(|&header| header > 0)?;
            let (is_packed, length) = (header & 1 == 1, u64::from(header / 2));
            let count = (*unread).min(if is_packed { 8 * length } else { length });
            if is_packed {
                let packed = levels.split_off(..(count as usize * level_bits).div_ceil(8))?;
                let is_zero = |bit: usize| packed[bit / 8] >> (bit % 8) & 1 == 0;
                for first in (0..count as usize).map(|level| level * level_bits) {
                    self.add((first..first + level_bits).all(is_zero), 1);
                }
            } else {
                let level = levels.split_off(..level_bits.div_ceil(8))?;
                self.add(level.iter().all(|&byte| byte == 0), count);
            }
            *unread -= count;
        }
        Some(())
    }

    fn add(&mut self, start_rows: bool, count: u64) {
        if !start_rows {
            self.values += count;
            return;
        }
        // Past the first, whole batches of a run are all alike.
        let longest_batch = 1 << (self.most.len() - 1);
        let told_apart = count.min(2 * longest_batch + count % longest_batch);
        self.rows += count - told_apart;
        for _ in 0..told_apart {
            self.end_batches(self.rows.trailing_zeros() as usize + 1);
            self.rows += 1;
            self.values += 1;
        }
    }

    /// Ends the open batch of so many `sizes`, from the smallest.
    fn end_batches(&mut self, sizes: usize) {
        for (most, before) in self.most.iter_mut().zip(&mut self.before).take(sizes) {
            *most = (self.values - *before).max(*most);
            *before = self.values;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow_array::builder::{Int32Builder, ListBuilder};
    use arrow_array::{ArrayRef, RecordBatch};
    use parquet::arrow::ArrowWriter;
    use parquet::file::properties::{WriterProperties, WriterVersion};

    use super::*;

    /// Each row has a list of so many values. In the second column, lists hold them in pairs.
    fn file_of(lengths: &[usize], version: WriterVersion) -> CheckedFile {
        let mut flat = ListBuilder::new(Int32Builder::new());
        let mut nested = ListBuilder::new(ListBuilder::new(Int32Builder::new()));
        for &length in lengths {
            let values = vec![Some(7); length];
            nested.append_value(values.chunks(2).map(|pair| Some(pair.to_vec())));
            flat.append_value(values);
        }
        let columns: [(_, ArrayRef); 2] =
            [("flat", Arc::new(flat.finish())), ("nested", Arc::new(nested.finish()))];
        let batch = RecordBatch::try_from_iter(columns).unwrap();
        let properties = WriterProperties::builder()
            .set_writer_version(version)
            .set_data_page_row_count_limit(usize::MAX)
            .set_max_row_group_row_count(Some(lengths.len() * 4 / 5));
        let file = tempfile::tempfile().unwrap();
        let mut writer =
            ArrowWriter::try_new(&file, batch.schema(), Some(properties.build())).unwrap();
        writer.write(&batch).unwrap();
        let metadata = Arc::new(writer.close().unwrap());
        CheckedFile { file: Arc::new(file), metadata }
    }

    #[test]
    fn the_fullest_batch_of_each_size_is_found() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut mixed = |rows| Vec::from_iter((0..rows).map(|_| random.usize(..5).pow(3)));
        let around_a_run = [mixed(300), vec![1; 70_001], vec![5000], mixed(300), vec![0; 20_000]];
        for lengths in [mixed(3000), around_a_run.concat()] {
            let values = |batch: &[usize]| batch.iter().map(|&it| it.max(1) as u64).sum::<u64>();
            let expected: ByBatchSize =
                std::array::from_fn(|size| lengths.chunks(1 << size).map(values).max().unwrap());
            for version in [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0] {
                let file = file_of(&lengths, version);
                assert_eq!([0, 1].map(|leaf| most_values(&file, leaf).unwrap()), [expected; 2]);
            }
        }
    }
}
