//! Writes batches as a Parquet file.

use std::io::{self, Write};
use std::sync::Arc;
use std::{fmt, mem};

use arrow_array::{RecordBatch, new_null_array};
use arrow_schema::{DataType, Schema, SchemaRef};
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;

use crate::Batch;
use crate::arrow::ColumnarError;

const ROW_GROUP_ROWS: usize = 1 << 17;
const ROW_GROUP_BYTES: usize = 64 << 20;

/// Writes batches as one Parquet file, compressed with zstd.
///
/// It holds one row group in memory: at most 131,072 rows, or about 64 MiB. The sink needs no
/// buffering and no seeking. The file is not valid until [`finish`](Self::finish) has returned.
///
/// ```
/// use ewah::arrow::ParquetWriter;
/// use ewah::batch::{Batch, Column, Values};
///
/// let mut writer = ParquetWriter::new(Vec::new());
/// writer.write(&Batch::new(vec![Column::new("age", Values::Ints(vec![Some(31), None]))])?)?;
/// assert!(writer.finish()?.starts_with(b"PAR1"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ParquetWriter<W: Write + Send> {
    state: State<W>,
    rows_written: u64,
}

enum State<W: Write + Send> {
    /// The first batch has yet to give the schema.
    New(W),
    Open(Box<ArrowWriter<Sink<W>>>, SchemaRef),
    /// Part of a row group may be lost, so the file must not get a footer.
    Failed,
}

impl<W: Write + Send> ParquetWriter<W> {
    /// A writer that has written nothing yet.
    pub fn new(sink: W) -> Self {
        Self { state: State::New(sink), rows_written: 0 }
    }

    /// Adds a batch's rows. The first batch sets the file's columns and types, even if it is empty.
    /// In later ones, [`Values::Missing`](crate::batch::Values::Missing) fits any type.
    ///
    /// # Errors
    ///
    /// If the columns differ from the first batch's or Arrow cannot hold a value, in which case
    /// the batch is left out. If the sink fails, in which case all later calls do too.
    pub fn write(&mut self, batch: &Batch) -> Result<(), ColumnarError> {
        let mut records =
            RecordBatch::try_from(batch).map_err(|error| error.after_rows(self.rows_written))?;
        if let State::Open(_, schema) = &self.state {
            records = conform(&records, schema)?;
        }
        let mut writer = self.take_writer(records.schema())?;
        writer.write(&records).map_err(io_error)?;
        self.state = State::Open(writer, records.schema());
        self.rows_written += batch.len() as u64;
        Ok(())
    }

    /// Writes the last rows and the footer, flushes the sink and returns it.
    ///
    /// Without a batch the file has no columns, which some readers refuse. So where there are no
    /// rows, write an empty batch.
    ///
    /// # Errors
    ///
    /// If the sink fails, or did before.
    pub fn finish(mut self) -> Result<W, ColumnarError> {
        let mut writer = self.take_writer(Arc::new(Schema::empty()))?;
        writer.finish().map_err(io_error)?;
        Ok(writer.inner_mut().0.take().expect("only this takes the sink"))
    }

    /// Takes the writer out, after starting the file with `schema` if it is new.
    fn take_writer(&mut self, schema: SchemaRef) -> io::Result<Box<ArrowWriter<Sink<W>>>> {
        match mem::replace(&mut self.state, State::Failed) {
            State::New(sink) => ArrowWriter::try_new(Sink(Some(sink)), schema, Some(properties()))
                .map(Box::new)
                .map_err(io_error),
            State::Open(writer, _) => Ok(writer),
            State::Failed => Err(io::Error::other("an earlier write to this Parquet file failed")),
        }
    }
}

impl<W: Write + Send> fmt::Debug for ParquetWriter<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ParquetWriter")
            .field("rows_written", &self.rows_written)
            .finish_non_exhaustive()
    }
}

/// Lets the sink be taken back. The crate's `into_inner` would turn the sink's errors into text.
struct Sink<W>(Option<W>);

impl<W: Write> Write for Sink<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.as_mut().map_or(Ok(0), |sink| sink.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.as_mut().map_or(Ok(()), W::flush)
    }
}

fn properties() -> WriterProperties {
    WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .set_max_row_group_row_count(Some(ROW_GROUP_ROWS))
        .set_max_row_group_bytes(Some(ROW_GROUP_BYTES))
        // Names a list's items `element`, as the format prescribes.
        .set_coerce_types(true)
        .build()
}

/// The same rows under the file's schema, where columns of no type become nulls of the file's.
fn conform(records: &RecordBatch, schema: &SchemaRef) -> Result<RecordBatch, ColumnarError> {
    let changed = |name: &String| ColumnarError::SchemaChanged { column: name.clone() };
    let (fields, expected_fields) = (records.schema_ref().fields(), schema.fields());
    if let Some(extra) = fields.get(expected_fields.len()).or(expected_fields.get(fields.len())) {
        return Err(changed(extra.name()));
    }
    let mut arrays = Vec::new();
    for ((field, expected), array) in fields.iter().zip(expected_fields).zip(records.columns()) {
        if field == expected {
            arrays.push(Arc::clone(array));
        } else if field.name() == expected.name() && *field.data_type() == DataType::Null {
            arrays.push(new_null_array(expected.data_type(), array.len()));
        } else {
            return Err(changed(field.name()));
        }
    }
    if arrays.is_empty() {
        return Ok(records.clone());
    }
    Ok(RecordBatch::try_new(Arc::clone(schema), arrays).expect("each array has its field's type"))
}

/// Gets the sink's own error back, so that a closed pipe or a full disk can be told.
fn io_error(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |io| *io),
        other => io::Error::other(other),
    }
}
