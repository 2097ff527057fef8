//! One leaf column of a row group, decoded a batch at a time and handed out a cell at a time.

use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::RowGroupReader;
use parquet::schema::types::ColumnDescPtr;

use super::spelling::{Spelling, Stored};
use super::{guarded, miscounted};
use crate::ingest::records::Cell;
use crate::ingest::{MAX_RECORD_BYTES, Problem};

pub(super) struct Column<'a> {
    name: &'a str,
    descriptor: ColumnDescPtr,
    spelling: Spelling,
    values: Box<dyn Values>,
    levels: Levels,
    next_level: usize,
    next_value: usize,
    value: String,
    array: String,
}

/// For each value or null, how much of its path is there, and whether it continues a row.
#[derive(Default)]
struct Levels {
    definition: Vec<i16>,
    repetition: Vec<i16>,
}

impl<'a> Column<'a> {
    pub(super) fn open(
        group: &dyn RowGroupReader,
        place: usize,
        name: &'a str,
    ) -> Result<Self, Problem> {
        let values = match guarded(|| group.get_column_reader(place))? {
            ColumnReader::BoolColumnReader(reader) => batch(reader, |&flag| Stored::Flag(flag)),
            ColumnReader::Int32ColumnReader(reader) => batch(reader, |&int| Stored::Int32(int)),
            ColumnReader::Int64ColumnReader(reader) => batch(reader, |&int| Stored::Int64(int)),
            ColumnReader::Int96ColumnReader(reader) => {
                batch(reader, |time| Stored::Micros(time.to_micros()))
            }
            ColumnReader::FloatColumnReader(reader) => batch(reader, |&float| Stored::Float(float)),
            ColumnReader::DoubleColumnReader(reader) => {
                batch(reader, |&float| Stored::Double(float))
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                batch(reader, |bytes| Stored::Bytes(bytes.data()))
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                batch(reader, |bytes| Stored::Bytes(bytes.data()))
            }
        };
        let descriptor = group.metadata().column(place).column_descr_ptr();
        Ok(Self {
            name,
            spelling: Spelling::of(&descriptor),
            descriptor,
            values,
            levels: Levels::default(),
            next_level: 0,
            next_value: 0,
            value: String::new(),
            array: String::new(),
        })
    }

    /// Decodes up to `rows` more rows, and returns how many there were.
    pub(super) fn load(&mut self, rows: usize) -> Result<usize, Problem> {
        self.levels.definition.clear();
        self.levels.repetition.clear();
        (self.next_level, self.next_value) = (0, 0);
        guarded(|| self.values.load(rows, &mut self.levels))
    }

    pub(super) fn next_cell(&mut self) -> Result<Cell<'_>, Problem> {
        if self.descriptor.max_rep_level() == 0 {
            if !self.next_value()? {
                return Ok(Cell::MISSING);
            }
            let cell = if self.spelling.is_typed() { Cell::Typed } else { Cell::String };
            return Ok(cell(&self.value));
        }
        self.array.clear();
        loop {
            if self.next_value()? {
                self.array.push(if self.array.is_empty() { '[' } else { ',' });
                self.array.push_str(&serde_json::Value::from(&*self.value).to_string());
            }
            if self.array.len() > MAX_RECORD_BYTES {
                return Err(Problem::RecordTooLong);
            }
            if self.levels.repetition.get(self.next_level).is_none_or(|&level| level == 0) {
                break;
            }
        }
        if self.array.is_empty() {
            return Ok(Cell::MISSING);
        }
        self.array.push(']');
        Ok(Cell::Array(&self.array))
    }

    /// Spells the next value into `self.value`, or empties that and returns false for a null.
    fn next_value(&mut self) -> Result<bool, Problem> {
        self.value.clear();
        let level = self.levels.definition.get(self.next_level);
        self.next_level += 1;
        if level.is_some_and(|&level| level < self.descriptor.max_def_level()) {
            return Ok(false);
        }
        let stored = self.values.get(self.next_value).ok_or_else(miscounted)?;
        self.next_value += 1;
        self.spelling.write(stored, &mut self.value).ok_or_else(|| Problem::ParquetValue {
            column: self.name.to_owned(),
            value: stored.to_string(),
        })?;
        Ok(true)
    }
}

/// A batch of values, whatever their physical type.
trait Values {
    fn load(&mut self, rows: usize, levels: &mut Levels) -> Result<usize, ParquetError>;
    fn get(&self, place: usize) -> Option<Stored<'_>>;
}

struct Batch<T: DataType> {
    reader: ColumnReaderImpl<T>,
    values: Vec<T::T>,
    view: fn(&T::T) -> Stored<'_>,
}

fn batch<T: DataType>(
    reader: ColumnReaderImpl<T>,
    view: fn(&T::T) -> Stored<'_>,
) -> Box<dyn Values> {
    Box::new(Batch { reader, values: Vec::new(), view })
}

impl<T: DataType> Values for Batch<T> {
    fn load(&mut self, rows: usize, levels: &mut Levels) -> Result<usize, ParquetError> {
        self.values.clear();
        let (definition, repetition) = (Some(&mut levels.definition), Some(&mut levels.repetition));
        Ok(self.reader.read_records(rows, definition, repetition, &mut self.values)?.0)
    }

    fn get(&self, place: usize) -> Option<Stored<'_>> {
        self.values.get(place).map(self.view)
    }
}
