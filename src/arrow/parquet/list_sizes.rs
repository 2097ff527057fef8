//! Finds how much of a list each batch would hold, without decoding any item.
//!
//! The footer tells only the total, and a few bytes can give one row billions of items.

use parquet::arrow::arrow_reader::RowGroups;
use parquet::basic::Encoding;
use parquet::column::page::Page;
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::ColumnDescriptor;

use super::hybrid::Runs;
use super::pages::{CheckedFile, entry_lengths};
use super::row_sizes::{ByBatchSize, VALUE_BYTES};

/// If no text of a dictionary is longer, every item counts as its longest, which saves looking.
const SHORT_TEXT_BYTES: u64 = 64;

/// The bytes of a repeated `leaf` in the batch that has the most. An empty list counts as an item.
pub(super) fn most_bytes(file: &CheckedFile, leaf: usize) -> Result<ByBatchSize> {
    let column = file.metadata.file_metadata().schema_descr().column(leaf);
    let mut tally = Tally::default();
    for group in 0..file.metadata.num_row_groups() {
        let (mut entries, mut longest) = (Vec::new(), 0);
        for page in file.pages(group, leaf)? {
            let page = page?;
            if page.is_dictionary_page() {
                entries = Vec::from_iter(entry_lengths(&page, column.physical_type()));
                longest = entries.iter().copied().max().unwrap_or(0).into();
            } else {
                tally.add_page(&page, &column, &entries, longest);
            }
            if tally.rows > file.num_rows() as u64 {
                return Err(ParquetError::General("a column has more rows than the file".into()));
            }
        }
    }
    tally.end_batches(tally.most.len());
    Ok(tally.most)
}

/// A data page's repetition levels, and all that follows them.
fn split_repetitions(page: &Page) -> Option<(&[u8], &[u8])> {
    match page {
        Page::DataPage { buf, rep_level_encoding: Encoding::RLE, .. } => split_counted(buf),
        Page::DataPageV2 { buf, rep_levels_byte_len, .. } => {
            buf.split_at_checked(*rep_levels_byte_len as usize)
        }
        _ => None,
    }
}

/// A data page's definition levels, and its values.
fn split_definitions(page: &Page) -> Option<(&[u8], &[u8])> {
    let (_, rest) = split_repetitions(page)?;
    match page {
        Page::DataPage { def_level_encoding: Encoding::RLE, .. } => split_counted(rest),
        Page::DataPageV2 { def_levels_byte_len, .. } => {
            rest.split_at_checked(*def_levels_byte_len as usize)
        }
        _ => None,
    }
}

fn split_counted(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(u32::from_le_bytes(*length) as usize)
}

fn levels(bytes: &[u8], deepest: i16) -> Runs<'_> {
    Runs::new(bytes, i16::BITS - deepest.leading_zeros())
}

/// The lengths of a page's items, which are texts of a dictionary.
struct TextLengths<'a> {
    definitions: Runs<'a>,
    /// The level of an item that has a text.
    defined: u32,
    indices: Runs<'a>,
    entries: &'a [u32],
}

impl<'a> TextLengths<'a> {
    fn new(page: &'a Page, column: &ColumnDescriptor, entries: &'a [u32]) -> Option<Self> {
        let (definitions, values) = split_definitions(page)?;
        // A page of missing items may end before the indices' width.
        let (&bits, indices) = values.split_first().unwrap_or((&0, &[]));
        Some(Self {
            definitions: levels(definitions, column.max_def_level()),
            defined: column.max_def_level().unsigned_abs().into(),
            indices: Runs::new(indices, bits.into()),
            entries,
        })
    }

    /// Passes over up to `most` items of one length, and gives how many and that length.
    fn take(&mut self, most: u64) -> Option<(u64, u64)> {
        let definition = self.definitions.peek()?;
        let (mut count, mut length) = (definition.count.min(most), 0);
        if definition.value == self.defined {
            let index = self.indices.peek()?;
            count = count.min(index.count);
            length = *self.entries.get(index.value as usize)?;
            self.indices.skip(count);
        }
        self.definitions.skip(count);
        Some((count, length.into()))
    }
}

#[derive(Default)]
struct Tally {
    rows: u64,
    bytes: u64,
    /// The bytes before the batch that is still open.
    before: ByBatchSize,
    most: ByBatchSize,
}

impl Tally {
    /// `entries` has the lengths of the dictionary's texts, and `longest` is the largest of them.
    fn add_page(&mut self, page: &Page, column: &ColumnDescriptor, entries: &[u32], longest: u64) {
        let mut unread = u64::from(page.num_values());
        let (usual, mut lengths) = match page.encoding() {
            Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY => {
                let lengths = TextLengths::new(page, column, entries);
                (longest, lengths.filter(|_| longest > SHORT_TEXT_BYTES))
            }
            _ => (page.buffer().len() as u64 / unread.max(1), None),
        };
        let (repetitions, _) = split_repetitions(page).unwrap_or_default();
        let mut repetitions = levels(repetitions, column.max_rep_level());
        while unread > 0
            && let Some(level) = repetitions.peek()
        {
            let most = level.count.min(unread);
            let looked_up = lengths.as_mut().and_then(|lengths| lengths.take(most));
            let (count, length) = looked_up.unwrap_or((most, usual));
            // Level 0 starts a row.
            self.add(level.value == 0, count, VALUE_BYTES + length);
            repetitions.skip(count);
            unread -= count;
        }
        // Where the levels cannot be read, one row may have all the rest.
        self.add(false, unread, VALUE_BYTES + usual);
    }

    fn add(&mut self, start_rows: bool, count: u64, item_bytes: u64) {
        if !start_rows {
            self.bytes = self.bytes.saturating_add(count.saturating_mul(item_bytes));
            return;
        }
        // Past the first, whole batches of a run are all alike.
        let longest_batch = 1 << (self.most.len() - 1);
        let told_apart = count.min(2 * longest_batch + count % longest_batch);
        self.rows += count - told_apart;
        for _ in 0..told_apart {
            self.end_batches(self.rows.trailing_zeros() as usize + 1);
            self.rows += 1;
            self.bytes = self.bytes.saturating_add(item_bytes);
        }
    }

    /// Ends the open batch of so many `sizes`, from the smallest.
    fn end_batches(&mut self, sizes: usize) {
        for (most, before) in self.most.iter_mut().zip(&mut self.before).take(sizes) {
            *most = (self.bytes - *before).max(*most);
            *before = self.bytes;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow_array::builder::{ListBuilder, StringBuilder};
    use arrow_array::{ArrayRef, RecordBatch};
    use parquet::arrow::ArrowWriter;
    use parquet::file::properties::{WriterProperties, WriterVersion};

    use super::*;

    type Row<'a> = Vec<Option<&'a str>>;

    /// In the second column, lists hold each row's items in pairs.
    fn file_of(rows: &[Row], version: WriterVersion) -> CheckedFile {
        let mut flat = ListBuilder::new(StringBuilder::new());
        let mut nested = ListBuilder::new(ListBuilder::new(StringBuilder::new()));
        for items in rows {
            nested.append_value(items.chunks(2).map(|pair| Some(pair.to_vec())));
            flat.append_value(items.clone());
        }
        let columns: [(_, ArrayRef); 2] =
            [("flat", Arc::new(flat.finish())), ("nested", Arc::new(nested.finish()))];
        let batch = RecordBatch::try_from_iter(columns).unwrap();
        let properties = WriterProperties::builder()
            .set_writer_version(version)
            .set_data_page_row_count_limit(usize::MAX)
            .set_max_row_group_row_count(Some(rows.len() * 4 / 5));
        let file = tempfile::tempfile().unwrap();
        let mut writer =
            ArrowWriter::try_new(&file, batch.schema(), Some(properties.build())).unwrap();
        writer.write(&batch).unwrap();
        let metadata = Arc::new(writer.close().unwrap());
        CheckedFile { file: Arc::new(file), metadata }
    }

    fn check(rows: &[Row], row_bytes: impl Fn(&Row) -> u64) {
        let sizes = Vec::from_iter(rows.iter().map(row_bytes));
        let fullest =
            |size: usize| sizes.chunks(1 << size).map(|it| it.iter().sum()).max().unwrap();
        let expected: ByBatchSize = std::array::from_fn(fullest);
        for version in [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0] {
            let file = file_of(rows, version);
            assert_eq!([0, 1].map(|leaf| most_bytes(&file, leaf).unwrap()), [expected; 2]);
        }
    }

    #[test]
    fn the_fullest_batch_of_each_size_is_found() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut mixed = |rows| Vec::from_iter((0..rows).map(|_| random.usize(..5).pow(3)));
        let around_a_run = [mixed(300), vec![1; 70_001], vec![5000], mixed(300), vec![0; 20_000]];
        for lengths in [mixed(3000), around_a_run.concat()] {
            let rows = Vec::from_iter(lengths.into_iter().map(|length| vec![Some(""); length]));
            check(&rows, |row| row.len().max(1) as u64 * VALUE_BYTES);
        }
    }

    #[test]
    fn long_texts_count_only_where_they_stand() {
        let mut random = fastrand::Rng::with_seed(2);
        for distinct in [1, 2, 300] {
            let texts = Vec::from_iter((0..distinct).map(|it| "x".repeat(1000 - 3 * it)));
            let mut row = |_| {
                let mut items = Row::new();
                for _ in 0..random.usize(..4) {
                    let item = texts.get(random.usize(..=distinct)).map(String::as_str);
                    items.extend(std::iter::repeat_n(item, random.usize(1..4).pow(3)));
                }
                items
            };
            check(&Vec::from_iter((0..500).map(&mut row)), |row| {
                let text: usize = row.iter().flatten().map(|text| text.len()).sum();
                row.len().max(1) as u64 * VALUE_BYTES + text as u64
            });
        }
    }
}
