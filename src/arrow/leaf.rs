//! Reads the values of an Arrow array that has no arrays inside it.

use arrow_array::cast::AsArray;
use arrow_array::types::{
    ArrowTimestampType, Date32Type, Date64Type, Decimal32Type, Decimal64Type, Decimal128Type,
    Decimal256Type, DurationMicrosecondType, DurationMillisecondType, DurationNanosecondType,
    DurationSecondType, Float16Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type,
    Int64Type, Time32MillisecondType, Time32SecondType, Time64MicrosecondType,
    Time64NanosecondType, TimestampMicrosecondType, TimestampMillisecondType,
    TimestampNanosecondType, TimestampSecondType, UInt8Type, UInt16Type, UInt32Type, UInt64Type,
};
use arrow_array::{Array, ArrayAccessor, ArrowPrimitiveType, BinaryArray, LargeBinaryArray};
use arrow_buffer::i256;
use arrow_schema::{DataType, Field, TimeUnit};
use jiff::{SignedDuration, civil};

use super::error::row_number;
use super::flatten::Rows;
use super::{ColumnarError, MAX_TEXT_BYTES, float};
use crate::batch::{Column, TextValues, Values, Zoning};
use crate::{Date, Decimal, Time};

/// The extension type of UUIDs.
pub(super) const UUID: &str = "arrow.uuid";
/// The extension types whose stored numbers or bytes would mislead as values.
pub(super) const GEOMETRY: &str = "geoarrow.wkb";
pub(super) const VARIANT: &str = "arrow.parquet.variant";
pub(super) const BSON: &str = "bson";
const PERIOD: &str = "pandas.period";
/// The extension type of what Arrow has no type for, as another system stores it.
const OPAQUE: &str = "arrow.opaque";

const MILLIS_PER_DAY: i64 = 86_400_000;

type Result<T> = std::result::Result<T, ColumnarError>;

/// An array, and which of its values make up a column.
pub(super) struct Leaf<'a> {
    pub(super) name: &'a str,
    pub(super) field: &'a Field,
    pub(super) array: &'a dyn Array,
    pub(super) rows: &'a Rows,
}

impl Leaf<'_> {
    pub(super) fn to_column(&self) -> Result<Column> {
        let values = self.values()?;
        Ok(match self.rows.list_ends.clone() {
            Some(ends) => Column::lists(self.name, values, ends).expect("each item has a value"),
            None => Column::new(self.name, values),
        })
    }

    fn values(&self) -> Result<Values> {
        use TimeUnit::{Microsecond, Millisecond, Nanosecond, Second};

        let extension = self.field.extension_type_name();
        if let Some(name @ (GEOMETRY | VARIANT | BSON | PERIOD)) = extension {
            return Err(self.unsupported(name));
        }
        let array = self.array;
        if extension == Some(OPAQUE) && !array.data_type().is_string() {
            return Err(self.unsupported(&opaque_type(self.field).unwrap_or_else(|| OPAQUE.into())));
        }
        Ok(match array.data_type() {
            DataType::Null => Values::Missing(self.rows.positions.len()),
            DataType::Boolean => Values::Flags(self.read(array.as_boolean(), Some)),
            DataType::Int8 if extension == Some("arrow.bool8") => {
                Values::Flags(self.read(array.as_primitive::<Int8Type>(), |int| Some(int != 0)))
            }
            DataType::Int8 => self.ints::<Int8Type>(),
            DataType::Int16 => self.ints::<Int16Type>(),
            DataType::Int32 => self.ints::<Int32Type>(),
            DataType::Int64 => self.ints::<Int64Type>(),
            DataType::UInt8 => self.ints::<UInt8Type>(),
            DataType::UInt16 => self.ints::<UInt16Type>(),
            DataType::UInt32 => self.ints::<UInt32Type>(),
            DataType::UInt64 => {
                Values::Unsigned(self.read(array.as_primitive::<UInt64Type>(), Some))
            }
            DataType::Duration(Second) => self.durations::<DurationSecondType>(Second)?,
            DataType::Duration(Millisecond) => {
                self.durations::<DurationMillisecondType>(Millisecond)?
            }
            DataType::Duration(Microsecond) => self.ints::<DurationMicrosecondType>(),
            DataType::Duration(Nanosecond) => {
                self.durations::<DurationNanosecondType>(Nanosecond)?
            }

            DataType::Float16 => self.floats::<Float16Type>(|half| float::widen(half.into())),
            DataType::Float32 => self.floats::<Float32Type>(float::widen),
            DataType::Float64 => self.floats::<Float64Type>(|float| float),

            &DataType::Decimal32(_, scale) => self.decimals::<Decimal32Type>(scale)?,
            &DataType::Decimal64(_, scale) => self.decimals::<Decimal64Type>(scale)?,
            &DataType::Decimal128(_, scale) => self.decimals::<Decimal128Type>(scale)?,
            &DataType::Decimal256(_, scale) => self.wide_decimals(scale)?,

            DataType::Date32 => self.dates::<Date32Type>(i64::from)?,
            DataType::Date64 => self.dates::<Date64Type>(|ms| ms.div_euclid(MILLIS_PER_DAY))?,
            DataType::Timestamp(unit, zone) => {
                let times = match unit {
                    Second => self.times::<TimestampSecondType>(),
                    Millisecond => self.times::<TimestampMillisecondType>(),
                    Microsecond => self.times::<TimestampMicrosecondType>(),
                    Nanosecond => self.times::<TimestampNanosecondType>(),
                };
                Values::Times(times?, zoning(zone.as_deref()))
            }
            DataType::Time32(Second) => self.clocks::<Time32SecondType>(1_000_000_000)?,
            DataType::Time32(Millisecond) => self.clocks::<Time32MillisecondType>(1_000_000)?,
            DataType::Time64(Microsecond) => self.clocks::<Time64MicrosecondType>(1000)?,
            DataType::Time64(Nanosecond) => self.clocks::<Time64NanosecondType>(1)?,

            // Text is checked as bytes are, since neither Parquet's decoder nor Arrow's C interface
            // makes sure that each value is UTF-8.
            DataType::Utf8 => self.binary_texts(&BinaryArray::from(array.as_string().clone()))?,
            DataType::LargeUtf8 => {
                self.binary_texts(&LargeBinaryArray::from(array.as_string().clone()))?
            }
            DataType::Utf8View => {
                self.binary_texts(&array.as_string_view().clone().to_binary_view())?
            }
            DataType::Binary => self.binary_texts(array.as_binary::<i32>())?,
            DataType::LargeBinary => self.binary_texts(array.as_binary::<i64>())?,
            DataType::BinaryView => self.binary_texts(array.as_binary_view())?,
            DataType::FixedSizeBinary(width) => {
                let spell = if *width == 16 && extension == Some(UUID) { uuid } else { hex };
                self.texts(self.read(array.as_fixed_size_binary(), |bytes| Some(spell(bytes))))?
            }
            other => return Err(self.unsupported(&other.to_string())),
        })
    }

    /// Converts each value. Those for which `convert` has no result are missing.
    fn read<A: ArrayAccessor, T>(
        &self,
        array: A,
        convert: impl Fn(A::Item) -> Option<T>,
    ) -> Vec<Option<T>> {
        self.rows.present_in(self.array).map(|position| convert(array.value(position?))).collect()
    }

    /// Converts each value. One for which `convert` has no result is an error.
    fn try_read<A: ArrayAccessor, T>(
        &self,
        array: A,
        expected: &'static str,
        convert: impl Fn(A::Item) -> Option<T>,
        show: impl Fn(A::Item) -> String,
    ) -> Result<Vec<Option<T>>> {
        let mut values = Vec::with_capacity(self.rows.positions.len());
        for position in self.rows.present_in(self.array) {
            let value = position.and_then(|position| convert(array.value(position)));
            if let (Some(position), None) = (position, &value) {
                return Err(ColumnarError::Value {
                    column: self.name.to_owned(),
                    row: row_number(values.len(), self.rows.list_ends.as_deref()),
                    value: show(array.value(position)),
                    expected,
                });
            }
            values.push(value);
        }
        Ok(values)
    }

    fn try_numbers<P: ArrowPrimitiveType, T>(
        &self,
        expected: &'static str,
        convert: impl Fn(P::Native) -> Option<T>,
    ) -> Result<Vec<Option<T>>> {
        self.try_read(self.array.as_primitive::<P>(), expected, convert, |n| format!("{n:?}"))
    }

    fn ints<P: ArrowPrimitiveType<Native: Into<i64>>>(&self) -> Values {
        Values::Ints(self.read(self.array.as_primitive::<P>(), |int| Some(int.into())))
    }

    fn floats<P: ArrowPrimitiveType>(&self, widen: impl Fn(P::Native) -> f64) -> Values {
        let convert = |float| Some(widen(float)).filter(|float| !float.is_nan());
        Values::Floats(self.read(self.array.as_primitive::<P>(), convert))
    }

    fn decimals<P: ArrowPrimitiveType<Native: Into<i128>>>(&self, scale: i8) -> Result<Values> {
        match u8::try_from(scale) {
            Ok(scale) => {
                let units = self.read(self.array.as_primitive::<P>(), |units| Some(units.into()));
                Ok(Values::Decimals { units, scale })
            }
            Err(_) => self.rescaled::<P>(scale, 0, |units| i256::from_i128(units.into())),
        }
    }

    /// BigQuery's `BIGNUMERIC` has 38 places, at which even 2 needs more than 128 bits.
    fn wide_decimals(&self, scale: i8) -> Result<Values> {
        let at = |places| self.rescaled::<Decimal256Type>(scale, places, |units| units);
        let places = u8::try_from(scale).unwrap_or(0);
        at(places.min(Decimal::MAX_SCALE)).or_else(|_| at(places))
    }

    /// Decimals of `scale` places as decimals of `new_scale` places, with no digit lost.
    fn rescaled<P: ArrowPrimitiveType>(
        &self,
        scale: i8,
        new_scale: u8,
        widen: impl Fn(P::Native) -> i256,
    ) -> Result<Values> {
        let added_places = i32::from(new_scale) - i32::from(scale);
        let factor = i256::from_i128(10).checked_pow(added_places.unsigned_abs());
        let units = self.try_numbers::<P, _>("a decimal of at most 38 digits", |units| {
            let (units, factor) = (widen(units), factor?);
            if added_places >= 0 {
                units.checked_mul(factor)?.to_i128()
            } else {
                (units / factor).to_i128().filter(|_| units % factor == i256::ZERO)
            }
        })?;
        Ok(Values::Decimals { units, scale: new_scale })
    }

    fn dates<P: ArrowPrimitiveType>(&self, days: impl Fn(P::Native) -> i64) -> Result<Values> {
        let convert = |stored| Date::from_unix_days(days(stored));
        self.try_numbers::<P, _>("a date in the years 0 to 9999", convert).map(Values::Dates)
    }

    fn times<P: ArrowTimestampType>(&self) -> Result<Vec<Option<Time>>> {
        let convert = |count| Time::from_unix_micros(micros(count, P::UNIT)?);
        self.try_numbers::<P, _>("a time in the years 0 to 9999", convert)
    }

    /// In microseconds, so that sources with different units agree.
    fn durations<P: ArrowPrimitiveType<Native = i64>>(&self, unit: TimeUnit) -> Result<Values> {
        let convert = |count| micros(count, unit);
        self.try_numbers::<P, _>("a duration of at most 292,000 years", convert).map(Values::Ints)
    }

    /// Times of day, as text such as `09:30:00`.
    fn clocks<P: ArrowPrimitiveType<Native: Into<i64>>>(&self, unit_nanos: i64) -> Result<Values> {
        self.texts(self.try_numbers::<P, _>("a time of day", |units| {
            let since_midnight = SignedDuration::from_nanos(units.into().checked_mul(unit_nanos)?);
            Some(civil::Time::MIN.checked_add(since_midnight).ok()?.to_string())
        })?)
    }

    fn binary_texts<'a>(&self, array: impl ArrayAccessor<Item = &'a [u8]>) -> Result<Values> {
        self.texts(self.try_read(array, "UTF-8 text", |bytes| str::from_utf8(bytes).ok(), hex)?)
    }

    fn texts(&self, texts: Vec<Option<impl AsRef<str>>>) -> Result<Values> {
        // A small dictionary can stand for any amount of text.
        if texts.iter().flatten().map(|text| text.as_ref().len()).sum::<usize>() > MAX_TEXT_BYTES {
            return Err(ColumnarError::TooLarge { column: self.name.to_owned() });
        }
        Ok(Values::Texts(TextValues::from_iter(texts)))
    }

    fn unsupported(&self, data_type: &str) -> ColumnarError {
        ColumnarError::Unsupported { column: self.name.to_owned(), data_type: data_type.to_owned() }
    }
}

/// A count of `unit`s in whole microseconds, rounded down, unless that overflows.
#[inline]
fn micros(count: i64, unit: TimeUnit) -> Option<i64> {
    match unit {
        TimeUnit::Second => count.checked_mul(1_000_000),
        TimeUnit::Millisecond => count.checked_mul(1000),
        TimeUnit::Microsecond => Some(count),
        TimeUnit::Nanosecond => Some(count.div_euclid(1000)),
    }
}

/// What the system that wrote an opaque column calls its type.
fn opaque_type(field: &Field) -> Option<String> {
    let facts: serde_json::Value = serde_json::from_str(field.extension_type_metadata()?).ok()?;
    Some(facts["type_name"].as_str()?.replace(char::is_control, " "))
}

fn zoning(zone: Option<&str>) -> Zoning {
    const UTC_NAMES: [&str; 9] =
        ["UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z", "+00:00", "-00:00", "+0000", "+00"];
    match zone {
        None | Some("") => Zoning::Local,
        Some(zone) if UTC_NAMES.iter().any(|utc| zone.eq_ignore_ascii_case(utc)) => Zoning::Utc,
        Some(_) => Zoning::Offset,
    }
}

fn hex(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let mut text = String::with_capacity(2 * bytes.len());
    for &byte in bytes {
        text.push(DIGITS[usize::from(byte >> 4)].into());
        text.push(DIGITS[usize::from(byte & 0xf)].into());
    }
    text
}

fn uuid(bytes: &[u8]) -> String {
    let hex = hex(bytes);
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}
