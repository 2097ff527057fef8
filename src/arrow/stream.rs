//! Reads a stream of record batches as a Parquet file is read: in short batches, of wanted columns.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io;

use arrow_array::RecordBatch;

use super::ColumnarError;
use super::flatten::flatten;
use crate::Batch;
use crate::io::source::RecordBatches;

/// Longer record batches are cut, so that a copy of one stays small.
const BATCH_ROWS: usize = 16_384;

/// The rows of a stream, whose first record batch names the columns. Nothing follows an error.
pub(crate) struct StreamReader<'a> {
    stream: RecordBatches<'a>,
    /// What is left of the latest record batch.
    unread: Option<RecordBatch>,
    /// The columns and structs that come as missing values, whatever they hold.
    unwanted: HashSet<String>,
    names: Vec<String>,
    rows_read: u64,
    is_done: bool,
}

impl<'a> StreamReader<'a> {
    /// `wants` is asked as by [`ParquetReader::open`](super::ParquetReader::open). There is no
    /// reader for a stream without a record batch.
    pub(crate) fn open(
        mut stream: RecordBatches<'a>,
        wants: &dyn Fn(&str) -> bool,
    ) -> io::Result<Option<Self>> {
        let Some(first) = stream.next().transpose()? else { return Ok(None) };
        let unwanted = RefCell::new(HashSet::new());
        let columns = flatten(&first.slice(0, 0), &|name| {
            let is_wanted = wants(name);
            if !is_wanted {
                unwanted.borrow_mut().insert(name.to_owned());
            }
            is_wanted
        });
        Ok(Some(Self {
            stream,
            unread: Some(first),
            unwanted: unwanted.into_inner(),
            names: columns.iter().flatten().map(|column| column.name().to_owned()).collect(),
            rows_read: 0,
            is_done: false,
        }))
    }

    fn read_batch(&mut self, mut records: RecordBatch) -> Result<Batch, ColumnarError> {
        if records.num_rows() > BATCH_ROWS {
            self.unread = Some(records.slice(BATCH_ROWS, records.num_rows() - BATCH_ROWS));
            records = records.slice(0, BATCH_ROWS);
        }
        let columns = flatten(&records, &|name| !self.unwanted.contains(name)).into_iter();
        let columns = columns.collect::<Result<Vec<_>, _>>();
        let columns = columns.map_err(|error| error.after_rows(self.rows_read))?;
        for position in 0..columns.len().max(self.names.len()) {
            let found = columns.get(position).map(|column| column.name());
            let expected = self.names.get(position).map(String::as_str);
            if found != expected {
                let column = found.or(expected).unwrap_or_default().to_owned();
                return Err(ColumnarError::SchemaChanged { column });
            }
        }
        self.rows_read += records.num_rows() as u64;
        Ok(Batch::new(columns).expect("each column has the record batch's rows"))
    }
}

impl Iterator for StreamReader<'_> {
    type Item = Result<Batch, ColumnarError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_done {
            return None;
        }
        let records = self.unread.take().map(Ok).or_else(|| self.stream.next());
        let batch = records.map(|records| self.read_batch(records?));
        self.is_done = !matches!(batch, Some(Ok(_)));
        batch
    }
}
