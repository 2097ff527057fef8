//! Many values at once: an Arrow column, a buffer of integers, or any iterable.

use std::iter;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch, UInt64Array};
use arrow_schema::{Field, FieldRef, Schema};
use ewah::batch::{Column, Values, Zoning};
use ewah::{Batch, Id, Value};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyMemoryView};

use crate::arrow::Arrays;
use crate::error::{Failure, Result};
use crate::value;
use crate::work::{detached, guarded};

/// Signals are handled between chunks.
const CHUNK_LEN: usize = 1 << 16;

pub enum Chunk<'a, 'py> {
    Array(&'a FieldRef, ArrayRef),
    Objects(&'a [Bound<'py, PyAny>]),
}

pub fn for_each_chunk<'py>(
    object: &Bound<'py, PyAny>,
    mut take: impl FnMut(Chunk<'_, 'py>) -> Result,
) -> Result {
    let py = object.py();
    if let Some(Arrays { field, mut chunks }) = guarded(|| as_column(object))? {
        while let Some(array) = detached(py, || Ok(chunks.next().transpose()?))? {
            for start in (0..array.len()).step_by(CHUNK_LEN) {
                take(Chunk::Array(&field, array.slice(start, CHUNK_LEN.min(array.len() - start))))?;
                py.check_signals()?;
            }
        }
        return Ok(());
    }
    let mut items = object.try_iter()?;
    loop {
        let objects = items.by_ref().take(CHUNK_LEN).collect::<PyResult<Vec<_>>>()?;
        take(Chunk::Objects(&objects))?;
        if objects.len() < CHUNK_LEN {
            return Ok(());
        }
        py.check_signals()?;
    }
}

/// What `convert` makes of each value, where that is anything.
pub fn collect<T: Send>(
    object: &Bound<'_, PyAny>,
    convert: impl Fn(Option<Value>) -> Result<Option<T>> + Sync,
) -> Result<Vec<T>> {
    let mut converted = Vec::new();
    let mut add = |value| {
        converted.try_reserve(1).map_err(|_| Failure::limit("the values do not fit in memory"))?;
        converted.extend(convert(value)?);
        Ok(())
    };
    for_each_chunk(object, |chunk| match chunk {
        Chunk::Objects(objects) => objects.iter().try_for_each(|object| add(value::read(object)?)),
        Chunk::Array(field, array) => detached(object.py(), || {
            let column = to_column(field, array)?;
            (0..column.len()).try_for_each(|row| add(get(column.values(), row)))
        }),
    })?;
    Ok(converted)
}

/// An id for each value that is not missing.
pub fn ids(object: &Bound<'_, PyAny>) -> Result<Vec<Option<Id>>> {
    collect(object, |value| value.map(value::to_id).transpose().map(Some))
}

pub fn to_column(field: &Field, array: ArrayRef) -> Result<Column> {
    let schema = Schema::new(vec![field.clone().with_nullable(true)]);
    let mut columns =
        Batch::try_from(&RecordBatch::try_new(schema.into(), vec![array])?)?.into_columns();
    let column = columns.pop().filter(|column| columns.is_empty() && column.list_ends().is_none());
    column.ok_or_else(|| Failure::wrong_type("expected a column of single values; flatten it"))
}

/// A time without a zone is text, which a query reads in its own zone.
fn get(values: &Values, row: usize) -> Option<Value> {
    let value = values.get(row)?;
    Some(match values {
        Values::Times(_, Zoning::Local) => value.to_string().trim_end_matches('Z').into(),
        _ => value,
    })
}

fn as_column(object: &Bound<'_, PyAny>) -> Result<Option<Arrays>> {
    if object.is_exact_instance_of::<PyList>() {
        return Ok(None);
    }
    if !object.is_exact_instance_of::<PyMemoryView>() {
        return Arrays::import(object)?.map(Arrays::into_column).transpose();
    }
    let array: ArrayRef = match PyBuffer::<i64>::get(object) {
        Ok(signed) => Arc::new(Int64Array::from(signed.to_vec(object.py())?)),
        Err(_) => Arc::new(UInt64Array::from(PyBuffer::<u64>::get(object)?.to_vec(object.py())?)),
    };
    let field = Field::new("values", array.data_type().clone(), false).into();
    Ok(Some(Arrays { field, chunks: Box::new(iter::once(Ok(array))) }))
}
