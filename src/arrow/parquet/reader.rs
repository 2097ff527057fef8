//! Reads a Parquet file a batch at a time.

use std::error::Error;
use std::fs::File;
use std::iter::FusedIterator;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::{fmt, io};

use arrow_array::{RecordBatch, RecordBatchReader};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_field_levels};
use parquet::file::metadata::ParquetMetaData;

use super::page_sizes::bytes_held;
use super::pages::CheckedFile;
use super::pandas::RangeIndex;
use super::plan::{Output, Plan};
use super::row_sizes::RowSizes;
use crate::Batch;
use crate::arrow::ColumnarError;
use crate::arrow::flatten::flatten;
use crate::batch::{Column, Values};
use crate::sys::pages::is_available;

const MISCOUNTED: &str = "its counts of rows and values disagree";

/// The rows of a Parquet file, in batches of up to 16,384.
///
/// Types are those of a [`RecordBatch`] that is converted to a [`Batch`]. A named pandas index is a
/// column, and an unnamed one is not. A file without rows gives one empty batch, which has its
/// columns. Nothing follows an error.
pub struct ParquetReader {
    decoder: ParquetRecordBatchReader,
    range_index: Option<RangeIndex>,
    outputs: Vec<Output>,
    rows: u64,
    rows_read: u64,
    is_done: bool,
}

impl ParquetReader {
    /// Reads the file's footer, its dictionaries and the lengths of its lists. `wants` is asked
    /// about each column, such as `home.city`, and first about the structs and maps around it, such as
    /// `home`. What it refuses is not decoded, and comes as one column of [`Values::Missing`] under
    /// that name. Give `|_| true` for all.
    ///
    /// # Errors
    ///
    /// If the file is not Parquet or is damaged, or if one row needs more memory than there is.
    pub fn open(file: File, wants: impl Fn(&str) -> bool) -> Result<Self, ColumnarError> {
        Footer::read(file, &wants)?.into_reader()
    }

    /// The number of rows in the whole file.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    fn read_batch(&mut self) -> Result<Batch, ColumnarError> {
        let records = match self.rows {
            0 => guarded(|| Ok::<_, &str>(RecordBatch::new_empty(self.decoder.schema())))?,
            _ => self.decode()?.ok_or_else(|| damaged(MISCOUNTED))?,
        };
        let first_row = self.rows_read;
        self.rows_read += records.num_rows() as u64;
        if self.rows_read > self.rows || (self.rows_read == self.rows && self.decode()?.is_some()) {
            return Err(damaged(MISCOUNTED));
        }
        self.assemble(&records, first_row).map_err(|error| error.after_rows(first_row))
    }

    fn decode(&mut self) -> Result<Option<RecordBatch>, ColumnarError> {
        guarded(|| self.decoder.next().transpose())
    }

    fn assemble(&self, records: &RecordBatch, first_row: u64) -> Result<Batch, ColumnarError> {
        let len = records.num_rows();
        // The decoder does not validate the arrays that it makes from damaged pages.
        let leaves = guarded(|| Ok::<_, &str>(flatten(records, &|_| true)))?;
        let mut leaves = leaves.into_iter().enumerate();
        let mut columns = Vec::with_capacity(self.outputs.len() + 1);
        if let Some(index) = &self.range_index {
            columns.push(index.column(first_row, len));
        }
        for output in &self.outputs {
            columns.push(match output {
                Output::Decoded(wanted) => match leaves.find(|(position, _)| position == wanted) {
                    Some((_, column)) => column?,
                    None => return Err(damaged("its schema and its columns disagree")),
                },
                Output::Skipped(name) => Column::new(name, Values::Missing(len)),
            });
        }
        Batch::new(columns).map_err(damaged)
    }
}

/// A file of which no page has been read yet.
pub(crate) struct Footer {
    file: CheckedFile,
    plan: Plan,
    range_index: Option<RangeIndex>,
    rows: u64,
}

impl Footer {
    /// `wants` is asked as by [`ParquetReader::open`].
    pub(crate) fn read(file: File, wants: &dyn Fn(&str) -> bool) -> Result<Self, ColumnarError> {
        let footer = guarded(|| ArrowReaderMetadata::load(&file, ArrowReaderOptions::new()))?;
        let metadata = footer.metadata();
        let rows = checked_rows(metadata, file.metadata()?.len())?;
        let mut plan = Plan::new(metadata, footer.schema(), wants);

        let mut range_index = RangeIndex::of(metadata.file_metadata())
            .filter(|index| plan.schema.column_with_name(&index.name).is_none());
        if let Some(unwanted) = range_index.take_if(|index| !wants(&index.name)) {
            plan.outputs.insert(0, Output::Skipped(unwanted.name));
        }
        let file = CheckedFile { file: Arc::new(file), metadata: Arc::clone(metadata) };
        Ok(Self { file, plan, range_index, rows })
    }

    /// The most memory that pages will take. It reads the header of each.
    pub(crate) fn page_bytes(&self) -> Result<u64, ColumnarError> {
        guarded(|| Ok::<_, &str>(bytes_held(&self.file, &self.plan.leaves)))
    }

    /// It reads pages, so those must be known to fit.
    pub(crate) fn row_sizes(&self) -> Result<RowSizes, ColumnarError> {
        guarded(|| RowSizes::of(&self.file, &self.plan.leaves))
    }

    pub(crate) fn into_reader(self) -> Result<ParquetReader, ColumnarError> {
        let row_sizes = self.row_sizes()?;
        self.into_reader_within(&row_sizes, u64::MAX)
    }

    /// A batch takes about `memory` bytes at most.
    pub(crate) fn into_reader_within(
        self,
        row_sizes: &RowSizes,
        memory: u64,
    ) -> Result<ParquetReader, ColumnarError> {
        let Self { file, plan: Plan { schema, leaves, outputs }, range_index, rows } = self;
        if !is_available(row_sizes.least_bytes()) {
            let message = format!(
                "its largest rows need {} MiB of memory, which is not available; leave out the \
                 columns with very long lists or texts, or give each item a row",
                row_sizes.least_bytes().div_ceil(1 << 20)
            );
            return Err(io::Error::new(io::ErrorKind::OutOfMemory, message).into());
        }
        let decoder = guarded(|| {
            let batch_rows = row_sizes.batch_rows(memory).min(rows.max(1)) as usize;
            let stored = file.metadata.file_metadata().schema_descr();
            let projection = ProjectionMask::leaves(stored, leaves);
            let levels = parquet_to_arrow_field_levels(stored, projection, Some(schema.fields()))?;
            ParquetRecordBatchReader::try_new_with_row_groups(&levels, &file, batch_rows, None)
        })?;
        Ok(ParquetReader { decoder, range_index, outputs, rows, rows_read: 0, is_done: false })
    }
}

impl Iterator for ParquetReader {
    type Item = Result<Batch, ColumnarError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_done {
            return None;
        }
        let batch = self.read_batch();
        self.is_done = batch.is_err() || self.rows_read == self.rows;
        Some(batch)
    }
}

impl FusedIterator for ParquetReader {}

impl fmt::Debug for ParquetReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ParquetReader")
            .field("rows", &self.rows)
            .field("rows_read", &self.rows_read)
            .finish_non_exhaustive()
    }
}

/// The number of rows, once the counts and sizes that steer the decoder are known to agree.
fn checked_rows(metadata: &ParquetMetaData, file_bytes: u64) -> Result<u64, ColumnarError> {
    let mut rows: i128 = 0;
    for group in metadata.row_groups() {
        if group.num_rows() < 0 || (group.num_rows() > 0 && group.columns().is_empty()) {
            return Err(damaged(MISCOUNTED));
        }
        for chunk in group.columns() {
            if chunk.num_values() < group.num_rows() {
                return Err(damaged(MISCOUNTED));
            }
            if !u64::try_from(chunk.compressed_size()).is_ok_and(|bytes| bytes <= file_bytes) {
                return Err(damaged("a column is longer than the file"));
            }
        }
        rows += i128::from(group.num_rows());
    }
    if rows != metadata.file_metadata().num_rows().into() {
        return Err(damaged(MISCOUNTED));
    }
    Ok(rows as u64)
}

/// Calls into the `parquet` crate, which meets some damage with a panic.
fn guarded<T, E: Into<Box<dyn Error + Send + Sync>>>(
    call: impl FnOnce() -> Result<T, E>,
) -> Result<T, ColumnarError> {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(result) => result.map_err(damaged),
        Err(_) => Err(damaged("it cannot be decoded")),
    }
}

fn damaged(cause: impl Into<Box<dyn Error + Send + Sync>>) -> ColumnarError {
    ColumnarError::Damaged(cause.into())
}
