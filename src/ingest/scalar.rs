//! Reads one cell's text as a flag, a number, a date or a time.

use std::borrow::Cow;

use super::Options;
use crate::value::parse_flag;
use crate::{Date, Decimal, Kind, Time, Value};

/// Kinds that can share a column, by widening to the widest among them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    Flags,
    Numbers,
    Calendar,
}

impl Family {
    pub(super) fn narrowest(self) -> Kind {
        match self {
            Self::Flags => Kind::Flag,
            Self::Numbers => Kind::Int,
            Self::Calendar => Kind::Date,
        }
    }

    /// The value that trimmed `text` plainly is, if it is of this family.
    pub(super) fn infer(self, text: &str, options: &Options) -> Option<Value> {
        match self {
            Self::Flags => parse_flag(text).map(Value::Flag),
            Self::Numbers => Some(with_point(text, options)?)
                .filter(|text| !is_code(text))
                .and_then(|text| number(&text)),
            Self::Calendar => calendar(text, options),
        }
    }
}

/// Reads trimmed `text` for a column that was declared to be of `kind`, where codes are numbers.
pub(super) fn read_as(kind: Kind, text: &str, options: &Options) -> Option<Value> {
    match kind {
        Kind::Flag => parse_flag(text).map(Value::Flag),
        Kind::Int => {
            let whole = decimal(&with_point(text, options)?)?.units_at(0)?;
            whole.try_into().ok().map(Value::Int)
        }
        Kind::Decimal => decimal(&with_point(text, options)?).map(Value::Decimal),
        Kind::Float => float(&with_point(text, options)?).map(Value::Float),
        Kind::Date | Kind::Time => calendar(text, options),
        Kind::Category | Kind::Exact => Some(text.into()),
    }
}

/// Whether `text` means a missing value among numbers or dates.
pub(super) fn is_placeholder(text: &str) -> bool {
    ["NA", "N/A", "NaN", "NULL", "?", "-"].iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn calendar(text: &str, options: &Options) -> Option<Value> {
    (options.date_format.as_ref().and_then(|format| format.read(text)))
        .or_else(|| text.parse::<Date>().ok().map(Value::Date))
        .or_else(|| text.parse::<Time>().ok().map(Value::Time))
}

/// Rewrites a number from the input's notation to the one with a decimal point and no grouping.
fn with_point<'a>(text: &'a str, options: &Options) -> Option<Cow<'a, str>> {
    if !options.decimal_comma || !text.contains([',', '.']) {
        return Some(text.into());
    }
    let (whole, fraction) = text.split_once(',').unwrap_or((text, ""));
    let is_grouped_well = whole.split_once('.').is_none_or(|(first, groups)| {
        // `0.125` has a decimal point, since no thousands are written with a leading zero.
        let first = first.trim_start_matches(['-', '+']);
        (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && groups.split('.').all(|group| group.len() == 3)
    });
    (is_grouped_well && !fraction.contains('.'))
        .then(|| text.replace('.', "").replace(',', ".").into())
}

/// Whether reading `text` as a number would lose part of it, as with zip codes and phone numbers.
fn is_code(text: &str) -> bool {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text).as_bytes();
    let is_whole = unsigned.iter().all(u8::is_ascii_digit);
    matches!(unsigned, [b'0', b'0'..=b'9', ..])
        || is_whole && (text.starts_with('+') || text.parse::<i64>().is_err())
}

fn number(text: &str) -> Option<Value> {
    (text.parse().ok().map(Value::Int))
        .or_else(|| decimal(text).map(Value::Decimal))
        .or_else(|| float(text).map(Value::Float))
}

fn decimal(text: &str) -> Option<Decimal> {
    let Some((mantissa, exponent)) = text.split_once(['e', 'E']) else { return text.parse().ok() };
    let mantissa: Decimal = mantissa.parse().ok()?;
    let scale = i32::from(mantissa.scale()) - i32::from(exponent.parse::<i16>().ok()?);
    let factor = 10_i128.checked_pow(scale.min(0).unsigned_abs())?;
    Decimal::new(mantissa.units().checked_mul(factor)?, scale.max(0).try_into().ok()?)
}

/// Refuses what an `f64` would turn into infinity or, wrongly, zero.
fn float(text: &str) -> Option<f64> {
    let float: f64 = text.parse().ok()?;
    let mut mantissa = text.bytes().take_while(|byte| !byte.eq_ignore_ascii_case(&b'e'));
    let underflows = float == 0.0 && mantissa.any(|byte| matches!(byte, b'1'..=b'9'));
    (float.is_finite() && !underflows).then_some(float)
}
