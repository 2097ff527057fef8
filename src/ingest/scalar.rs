//! Reads one cell's text as a flag, a number, a date or a time.

use super::column_options::{ColumnOptions, is_zero_date};
use super::convention::Convention;
use super::dates::{self, DateStyle, Order, Stamp};
use super::numerals;
use crate::value::parse_flag;
use crate::{Decimal, Kind, Value};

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

    pub(super) fn of(kind: Kind) -> Self {
        match kind {
            Kind::Int | Kind::Decimal | Kind::Float => Self::Numbers,
            Kind::Date | Kind::Time => Self::Calendar,
            _ => Self::Flags,
        }
    }

    /// The value that trimmed `text` plainly is, if it is of this family.
    pub(super) fn infer(
        self,
        text: &str,
        convention: Convention,
        options: &ColumnOptions,
    ) -> Option<Value> {
        if self != Self::Numbers {
            return self.read(text, convention, options);
        }
        if convention == Convention::Standard
            && let Some(infinity) = infinity(text)
        {
            return Some(Value::Float(infinity));
        }
        let text = numerals::plain(text, convention == Convention::DecimalComma)?;
        let is_text = is_code(&text) || convention != Convention::Standard && is_lettered(&text);
        if is_text { None } else { number(&text) }
    }

    /// As [`Self::infer`], but codes are numbers.
    pub(super) fn read(
        self,
        text: &str,
        convention: Convention,
        options: &ColumnOptions,
    ) -> Option<Value> {
        match self {
            Self::Flags => flag(text).map(Value::Flag),
            Self::Numbers => {
                number(&numerals::plain(text, convention == Convention::DecimalComma)?)
            }
            Self::Calendar => stamp(text, convention, options)?.value(options.zone()),
        }
    }
}

/// Reads trimmed `text` for a column that was declared to be of `kind`, where codes are numbers.
pub(super) fn read_as(
    kind: Kind,
    text: &str,
    convention: Convention,
    options: &ColumnOptions,
) -> Option<Value> {
    let plain = || numerals::plain(text, convention == Convention::DecimalComma);
    match kind {
        Kind::Flag => flag(text).map(Value::Flag),
        Kind::Int => {
            Decimal::parse_with_exponent(&plain()?)?.units_at(0)?.try_into().ok().map(Value::Int)
        }
        Kind::Decimal => Decimal::parse_with_exponent(&plain()?).map(Value::Decimal),
        Kind::Float => infinity(text).or_else(|| float(&plain()?)).map(Value::Float),
        Kind::Date | Kind::Time => Family::Calendar.read(text, convention, options),
        Kind::Category | Kind::Exact => Some(text.into()),
    }
}

/// Whether `text` means a missing value among numbers or dates.
pub(super) fn is_placeholder(text: &str) -> bool {
    ["NA", "N/A", "NaN", "NULL", "?", "-"].iter().any(|word| word.eq_ignore_ascii_case(text))
        || is_zero_date(text)
}

/// Reads PostgreSQL's `t` and `f` as well as the usual spellings.
pub(super) fn flag(text: &str) -> Option<bool> {
    parse_flag(text).or(letter_flag(text))
}

pub(super) fn letter_flag(text: &str) -> Option<bool> {
    match text {
        "t" | "T" => Some(true),
        "f" | "F" => Some(false),
        _ => None,
    }
}

pub(super) fn stamp(text: &str, convention: Convention, options: &ColumnOptions) -> Option<Stamp> {
    let format = options.date_format.as_ref().filter(|_| convention != Convention::Standard);
    let style = || {
        let order = if convention == Convention::MonthFirst { Order::Mdy } else { Order::Dmy };
        format
            .and_then(|format| format.style)
            .unwrap_or(DateStyle { order, has_short_years: false })
    };
    (format.and_then(|format| format.read(text)))
        .or_else(|| dates::read_iso(text))
        .or_else(|| dates::read(text, style()))
}

/// Whether reading `text` as a number would lose part of it, as with zip codes and phone numbers.
fn is_code(text: &str) -> bool {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text).as_bytes();
    let is_whole = unsigned.iter().all(u8::is_ascii_digit);
    matches!(unsigned, [b'0', b'0'..=b'9', ..])
        || is_whole && (text.starts_with('+') || text.parse::<i64>().is_err())
}

/// Whether `text` is like `1E5`. Programs write a number's exponent with a point or a sign.
fn is_lettered(text: &str) -> bool {
    text.contains(['e', 'E']) && !text.contains(['.', '+', '-'])
}

/// Whether `text` is like `192.168.100.200`, which is also a number grouped by points.
pub(super) fn is_address(text: &str) -> bool {
    text.split('.').count() == 4 && text.split('.').all(|part| part.parse::<u8>().is_ok())
}

fn number(text: &str) -> Option<Value> {
    (text.parse().ok().map(Value::Int))
        .or_else(|| Decimal::parse_with_exponent(text).map(Value::Decimal))
        .or_else(|| float(text).map(Value::Float))
}

/// Reads `inf` and `-Infinity`, in any letter case.
fn infinity(text: &str) -> Option<f64> {
    let is_word = !text.contains(|mark: char| mark.is_ascii_digit());
    text.parse().ok().filter(|float: &f64| is_word && float.is_infinite())
}

/// Refuses what an `f64` would turn into infinity or, wrongly, zero.
fn float(text: &str) -> Option<f64> {
    let float: f64 = text.parse().ok()?;
    let mut mantissa = text.bytes().take_while(|byte| !byte.eq_ignore_ascii_case(&b'e'));
    let underflows = float == 0.0 && mantissa.any(|byte| matches!(byte, b'1'..=b'9'));
    (float.is_finite() && !underflows).then_some(float)
}
