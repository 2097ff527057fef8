//! Writes a Parquet value as the text that it stands for.

use std::fmt::{self, Write};

use jiff::{SignedDuration, civil};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::schema::types::ColumnDescriptor;

use crate::{Date, Time};

/// The most digits in the widest decimal type that writers have.
const MAX_SCALE: usize = 76;

/// A value as the file stores it.
#[derive(Clone, Copy)]
pub(super) enum Stored<'a> {
    Flag(bool),
    Int32(i32),
    Int64(i64),
    /// An old-style timestamp, since 1970.
    Micros(i64),
    Float(f32),
    Double(f64),
    Bytes(&'a [u8]),
}

/// What a column's stored values mean.
#[derive(Clone, Copy)]
pub(super) enum Spelling {
    Plain,
    Float,
    Unsigned,
    Decimal { scale: i32 },
    Date,
    Timestamp { unit_nanos: i64 },
    TimeOfDay { unit_nanos: i64 },
    Half,
    Uuid,
    Hex,
    Unsupported,
}

impl Spelling {
    pub(super) fn of(column: &ColumnDescriptor) -> Self {
        use ConvertedType as Old;
        let nanos = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1000,
            TimeUnit::NANOS => 1,
        };
        // Where a logical type has an older equivalent, the crate fills that in.
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(time)), _) => {
                Self::Timestamp { unit_nanos: nanos(&time.unit) }
            }
            (Some(LogicalType::Time(time)), _) => Self::TimeOfDay { unit_nanos: nanos(&time.unit) },
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (Some(LogicalType::Float16), _) => Self::Half,
            (Some(LogicalType::Geometry(_) | LogicalType::Geography(_)), _)
            | (_, Old::INTERVAL | Old::BSON) => Self::Unsupported,
            (_, Old::TIMESTAMP_MILLIS) => Self::Timestamp { unit_nanos: 1_000_000 },
            (_, Old::TIMESTAMP_MICROS) => Self::Timestamp { unit_nanos: 1000 },
            (_, Old::TIME_MILLIS) => Self::TimeOfDay { unit_nanos: 1_000_000 },
            (_, Old::TIME_MICROS) => Self::TimeOfDay { unit_nanos: 1000 },
            (_, Old::DATE) => Self::Date,
            (_, Old::DECIMAL) => Self::Decimal { scale: column.type_scale() },
            (_, Old::UINT_8 | Old::UINT_16 | Old::UINT_32 | Old::UINT_64) => Self::Unsigned,
            _ => match column.physical_type() {
                Type::FLOAT | Type::DOUBLE => Self::Float,
                Type::FIXED_LEN_BYTE_ARRAY => Self::Hex,
                _ => Self::Plain,
            },
        }
    }

    /// Whether the text is a number or a date that another notation could misread.
    pub(super) fn is_typed(self) -> bool {
        use Spelling::{Date, Decimal, Float, Half, Timestamp};
        matches!(self, Float | Half | Decimal { .. } | Date | Timestamp { .. })
    }

    /// Appends the text of `value`, if it has one.
    pub(super) fn write(self, value: Stored, out: &mut String) -> Option<()> {
        match (self, value) {
            (Self::Unsupported, _) => return None,
            (_, Stored::Micros(micros)) => write!(out, "{}", Time::from_unix_micros(micros)?),
            (Self::Plain, Stored::Bytes(bytes)) => out.write_str(str::from_utf8(bytes).ok()?),
            (Self::Unsigned, Stored::Int32(int)) => write!(out, "{}", int.cast_unsigned()),
            (Self::Unsigned, Stored::Int64(int)) => write!(out, "{}", int.cast_unsigned()),
            (Self::Decimal { scale }, _) => {
                let scale = usize::try_from(scale).ok().filter(|&scale| scale <= MAX_SCALE)?;
                write_decimal(value.integer()?, scale, out)
            }
            (Self::Date, Stored::Int32(days)) => {
                write!(out, "{}", Date::from_unix_days(days.into())?)
            }
            (Self::Timestamp { unit_nanos }, Stored::Int64(units)) => {
                let micros = (i128::from(units) * i128::from(unit_nanos)).div_euclid(1000);
                write!(out, "{}", Time::from_unix_micros(micros.try_into().ok()?)?)
            }
            (Self::TimeOfDay { unit_nanos }, _) => {
                let nanos = i64::try_from(value.integer()?).ok()?.checked_mul(unit_nanos)?;
                write!(
                    out,
                    "{}",
                    civil::Time::MIN.checked_add(SignedDuration::from_nanos(nanos)).ok()?
                )
            }
            (Self::Half, Stored::Bytes(&[low, high])) => {
                write!(out, "{}", Stored::Float(widen_half(u16::from_le_bytes([low, high]))))
            }
            (Self::Uuid, Stored::Bytes(bytes)) => (0..).zip(bytes).try_for_each(|(place, byte)| {
                write!(out, "{}{byte:02x}", if matches!(place, 4 | 6 | 8 | 10) { "-" } else { "" })
            }),
            _ => write!(out, "{value}"),
        }
        .ok()
    }
}

impl Stored<'_> {
    fn integer(self) -> Option<i128> {
        match self {
            Self::Int32(int) => Some(int.into()),
            Self::Int64(int) => Some(int.into()),
            // Big-endian two's complement.
            Self::Bytes([first, rest @ ..]) => (rest.iter())
                .try_fold(first.cast_signed().into(), |int: i128, &byte| {
                    Some(int.checked_mul(256)? | i128::from(byte))
                }),
            _ => None,
        }
    }
}

impl fmt::Display for Stored<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Int32(int) => int.fmt(f),
            Self::Int64(int) | Self::Micros(int) => int.fmt(f),
            // `Debug` has an exponent where `Display` has digits enough to look like a code.
            Self::Float(float) => write!(f, "{float:?}"),
            Self::Double(float) => write!(f, "{float:?}"),
            Self::Bytes(bytes) => bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}")),
        }
    }
}

fn write_decimal(units: i128, scale: usize, out: &mut String) -> fmt::Result {
    let sign = if units < 0 { "-" } else { "" };
    write!(out, "{sign}{:01$}", units.unsigned_abs(), scale + 1)?;
    if scale > 0 {
        out.insert(out.len() - scale, '.');
    }
    Ok(())
}

/// The value of an IEEE 754 half-precision number.
fn widen_half(bits: u16) -> f32 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 0x1f), f32::from(bits & 0x3ff));
    let magnitude = match exponent {
        0 => fraction * 2_f32.powi(-24),
        0x1f if fraction == 0.0 => f32::INFINITY,
        0x1f => f32::NAN,
        _ => (1024.0 + fraction) * 2_f32.powi(exponent - 25),
    };
    if bits >> 15 == 0 { magnitude } else { -magnitude }
}
