//! A result as Arrow data.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi::FFI_ArrowSchema;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::types::TimestampMicrosecondType;
use arrow_array::{ArrayRef, RecordBatch, RecordBatchIterator};
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::{DataType, SchemaRef};
use ewah::batch::Column;
use ewah::{Batch, TimeZone};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::arrow::{SCHEMA, STREAM};
use crate::error::Result;
use crate::value;
use crate::work::{detached, guarded};

#[pyclass(frozen, module = "pyewah._core")]
pub struct Table {
    /// At least one.
    batches: Vec<RecordBatch>,
}

impl Table {
    /// Its times are labelled with `zone`, or else as UTC.
    pub fn of_batch(batch: &Batch, zone: Option<&TimeZone>) -> Result<Self> {
        let records = RecordBatch::try_from(batch)?;
        let Some(zone) = zone else { return Ok(Self { batches: vec![records] }) };
        let columns = batch.columns().iter().zip(records.columns()).map(|(column, array)| {
            let array: ArrayRef = match array.as_primitive_opt::<TimestampMicrosecondType>() {
                Some(times) => Arc::new(times.clone().with_timezone(zone.name())),
                None => Arc::clone(array),
            };
            (column.name(), array, true)
        });
        Ok(Self { batches: vec![RecordBatch::try_from_iter_with_nullable(columns)?] })
    }

    pub fn of_column(name: &str, array: ArrayRef) -> Result<Self> {
        Ok(Self { batches: vec![RecordBatch::try_from_iter_with_nullable([(name, array, true)])?] })
    }

    /// `more` has the same columns.
    pub fn append(&mut self, more: Self) {
        self.batches.extend(more.batches);
    }

    fn schema(&self) -> SchemaRef {
        self.batches[0].schema()
    }
}

#[pymethods]
impl Table {
    #[staticmethod]
    fn from_bytes(py: Python<'_>, data: &[u8]) -> Result<Self> {
        detached(py, || {
            let reader = StreamReader::try_new(data, None)?;
            let empty = RecordBatch::new_empty(reader.schema());
            let batches: Vec<_> = reader.collect::<std::result::Result<_, _>>()?;
            Ok(Self { batches: if batches.is_empty() { vec![empty] } else { batches } })
        })
    }

    fn to_bytes(&self, py: Python<'_>) -> Result<Vec<u8>> {
        detached(py, || {
            let mut writer = StreamWriter::try_new(Vec::new(), &self.schema())?;
            self.batches.iter().try_for_each(|batch| writer.write(batch))?;
            Ok(writer.into_inner()?)
        })
    }

    fn len(&self) -> usize {
        self.batches.iter().map(RecordBatch::num_rows).sum()
    }

    fn names(&self) -> Vec<String> {
        self.schema().fields().iter().map(|field| field.name().clone()).collect()
    }

    /// Up to `most` cells of a column, from the row `start`.
    fn values<'py>(
        &self,
        py: Python<'py>,
        column: usize,
        mut start: usize,
        most: usize,
    ) -> Result<Vec<Bound<'py, PyAny>>> {
        guarded(|| {
            let zone = match self.schema().fields().get(column).map(|field| field.data_type()) {
                Some(DataType::Timestamp(_, Some(name))) => name.parse().ok(),
                _ => None,
            };
            let mut cells = Vec::new();
            for batch in &self.batches {
                let len = batch.num_rows().saturating_sub(start).min(most - cells.len());
                if len > 0 {
                    let wanted = Batch::try_from(&batch.project(&[column])?.slice(start, len))?;
                    for row in 0..len {
                        cells.push(cell(py, &wanted.columns()[0], row, zone.as_ref())?);
                    }
                    py.check_signals()?;
                }
                start = start.saturating_sub(batch.num_rows());
            }
            Ok(cells)
        })
    }

    fn export_schema<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyCapsule>> {
        let schema = guarded(|| Ok(FFI_ArrowSchema::try_from(&*self.schema())?))?;
        Ok(PyCapsule::new_with_value(py, schema, SCHEMA)?)
    }

    fn export_stream<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyCapsule>> {
        // A name with a NUL fails here, rather than within the consumer's call.
        self.export_schema(py)?;
        let batches =
            RecordBatchIterator::new(self.batches.clone().into_iter().map(Ok), self.schema());
        Ok(PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(batches)), STREAM)?)
    }
}

fn cell<'py>(
    py: Python<'py>,
    column: &Column,
    row: usize,
    zone: Option<&TimeZone>,
) -> PyResult<Bound<'py, PyAny>> {
    let item = |position| value::to_python(py, column.values().get(position).as_ref(), zone);
    match column.positions(row) {
        _ if column.list_ends().is_none() => item(row),
        items if items.is_empty() => value::to_python(py, None, None),
        items => items.map(item).collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py),
    }
}
