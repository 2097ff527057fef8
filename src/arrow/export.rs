//! Turns a batch into Arrow arrays.

use std::sync::Arc;

use arrow_array::types::{Decimal128Type, DecimalType};
use arrow_array::{
    ArrayRef, BooleanArray, Date32Array, Decimal128Array, Float64Array, Int64Array, ListArray,
    NullArray, RecordBatch, StringArray, TimestampMicrosecondArray, UInt64Array,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{DECIMAL128_MAX_PRECISION, Field, Schema};

use super::error::row_number;
use super::{ColumnarError, MAX_TEXT_BYTES};
use crate::batch::{Column, Values, Zoning};
use crate::{Batch, Time};

/// The Arrow schema follows from the columns' names and types, and never from their values, so the
/// batches of one stream share it. Every field is nullable, and NaN and an empty list are null.
impl TryFrom<&Batch> for RecordBatch {
    type Error = ColumnarError;

    fn try_from(batch: &Batch) -> Result<Self, ColumnarError> {
        if batch.columns().is_empty() {
            return Ok(Self::new_empty(Arc::new(Schema::empty())));
        }
        let mut arrays = Vec::new();
        for column in batch.columns() {
            arrays.push((column.name(), to_array(column)?, true));
        }
        Ok(Self::try_from_iter_with_nullable(arrays).expect("a batch's columns are equally long"))
    }
}

fn to_array(column: &Column) -> Result<ArrayRef, ColumnarError> {
    let values = values_array(column)?;
    let Some(ends) = column.list_ends() else { return Ok(values) };
    if i32::try_from(values.len()).is_err() {
        return Err(too_large(column));
    }
    let lengths = (0..ends.len()).map(|row| column.positions(row).len());
    let nulls = NullBuffer::from_iter(lengths.clone().map(|length| length > 0));
    let item = Arc::new(Field::new_list_field(values.data_type().clone(), true));
    Ok(Arc::new(ListArray::new(item, OffsetBuffer::from_lengths(lengths), values, Some(nulls))))
}

fn values_array(column: &Column) -> Result<ArrayRef, ColumnarError> {
    Ok(match column.values() {
        Values::Flags(flags) => Arc::new(BooleanArray::from_iter(flags)),
        Values::Ints(ints) => Arc::new(Int64Array::from_iter(ints)),
        Values::Unsigned(ints) => Arc::new(UInt64Array::from_iter(ints)),
        Values::Decimals { units, scale } => Arc::new(decimals(column, units, *scale)?),
        Values::Floats(floats) => {
            let numbers = floats.iter().map(|float| float.filter(|float| !float.is_nan()));
            Arc::new(Float64Array::from_iter(numbers))
        }
        Values::Dates(dates) => {
            let days = dates.iter().map(|date| date.map(|date| date.unix_days() as i32));
            Arc::new(Date32Array::from_iter(days))
        }
        Values::Times(times, zoning) => {
            let micros = times.iter().map(|time| time.map(Time::unix_micros));
            let zone = (*zoning != Zoning::Local).then_some("UTC");
            Arc::new(TimestampMicrosecondArray::from_iter(micros).with_timezone_opt(zone))
        }
        Values::Texts(texts) => {
            if texts.iter().flatten().map(str::len).sum::<usize>() > MAX_TEXT_BYTES {
                return Err(too_large(column));
            }
            Arc::new(StringArray::from_iter(texts.iter()))
        }
        Values::Missing(len) => Arc::new(NullArray::new(*len)),
    })
}

fn decimals(
    column: &Column,
    units: &[Option<i128>],
    scale: u8,
) -> Result<Decimal128Array, ColumnarError> {
    for (position, units) in units.iter().enumerate() {
        if let Some(units) = *units
            && !Decimal128Type::is_valid_decimal_precision(units, DECIMAL128_MAX_PRECISION)
        {
            return Err(ColumnarError::Value {
                column: column.name().to_owned(),
                row: row_number(position, column.list_ends()),
                value: units.to_string(),
                expected: "a decimal of at most 38 digits",
            });
        }
    }
    Decimal128Array::from_iter(units)
        .with_precision_and_scale(DECIMAL128_MAX_PRECISION, scale.try_into().unwrap_or(i8::MAX))
        .map_err(|_| ColumnarError::Unsupported {
            column: column.name().to_owned(),
            data_type: format!("decimal with {scale} places"),
        })
}

fn too_large(column: &Column) -> ColumnarError {
    ColumnarError::TooLarge { column: column.name().to_owned() }
}
