//! What a profile is made of: an id, and values of a few kinds.

mod calendar;
pub(crate) mod code_table;
mod decimal;
pub(crate) mod domain;
mod id;
mod numeral;
mod order;
pub(crate) mod pattern;
pub(crate) mod recent;
mod repeats;
mod schema;
#[cfg(feature = "serde")]
mod serde;
mod shape;
mod step;
pub(crate) mod text;
pub(crate) mod texts;
mod zone;

use std::fmt;
use std::str::FromStr;

use crate::ErrorCategory;

pub(crate) use calendar::Moment;
pub use calendar::{Date, Time};
pub use decimal::Decimal;
pub(crate) use decimal::nearest_float;
pub use id::{Id, IdMatching};
pub use repeats::Repeats;
pub use schema::{AttributeSchema, EventSchema, IdSchema, Schema};
pub use shape::Shape;
pub use step::Step;
pub use zone::TimeZone;

/// How an attribute's values are stored and compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// True or false. A true flag is a tag; flags compare and sum as 0 and 1.
    Flag,
    /// A signed 64-bit integer.
    Int,
    /// An exact number with a fixed count of decimal places.
    Decimal,
    /// An `f64`, which may be infinite. NaN is a missing value.
    Float,
    /// A calendar day.
    Date,
    /// An instant, in UTC, to the microsecond.
    Time,
    /// Text, matched ignoring letter case and outer spaces, though each profile keeps its spelling.
    Category,
    /// Text, matched byte for byte.
    Exact,
}

impl Kind {
    pub(crate) const ALL: [Self; 8] = [
        Self::Flag,
        Self::Int,
        Self::Decimal,
        Self::Float,
        Self::Date,
        Self::Time,
        Self::Category,
        Self::Exact,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Flag => "flag",
            Self::Int => "int",
            Self::Decimal => "decimal",
            Self::Float => "float",
            Self::Date => "date",
            Self::Time => "time",
            Self::Category => "category",
            Self::Exact => "exact",
        }
    }

    pub(crate) fn is_text(self) -> bool {
        matches!(self, Self::Category | Self::Exact)
    }

    /// The kind that holds the values of both with nothing lost, if there is one.
    pub(crate) fn widen(self, other: Self) -> Option<Self> {
        use Kind::{Category, Date, Decimal, Exact, Flag, Float, Int, Time};
        let chains: [&[Self]; 4] =
            [&[Flag, Int, Decimal, Float], &[Date, Time], &[Category], &[Exact]];
        let chain =
            chains.into_iter().find(|chain| chain.contains(&self) && chain.contains(&other))?;
        chain.iter().copied().rfind(|&kind| kind == self || kind == other)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Kind {
    type Err = ParseValueError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(text));
        named.ok_or(ParseValueError(Expected::KindName))
    }
}

/// One value of an attribute.
///
/// It prints plainly, so text has no quotes. To put a value in a query, use [`attr`](crate::attr)
/// or [`Query::parse_with`](crate::Query::parse_with).
///
/// Values of different kinds are never equal, and sort in the order of the variants. Within a kind
/// they sort by size, and text by its bytes. `0.0` equals `-0.0`, and NaN equals itself and comes
/// after every other float.
///
/// ```
/// use ewah::Value;
///
/// let mut values = [Value::from("a"), Value::from(2.5), Value::from(10), Value::from(9)];
/// values.sort();
/// assert_eq!(values.map(|value| value.to_string()), ["9", "10", "2.5", "a"]);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value {
    /// A value of kind [`Kind::Flag`].
    Flag(bool),
    /// A value of kind [`Kind::Int`].
    Int(i64),
    /// A value of kind [`Kind::Decimal`].
    Decimal(Decimal),
    /// A value of kind [`Kind::Float`].
    Float(f64),
    /// A value of kind [`Kind::Date`].
    Date(Date),
    /// A value of kind [`Kind::Time`].
    Time(Time),
    /// A value of kind [`Kind::Category`] or [`Kind::Exact`].
    Text(String),
}

impl Value {
    /// The narrowest kind that holds this value.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Flag(_) => Kind::Flag,
            Self::Int(_) => Kind::Int,
            Self::Decimal(_) => Kind::Decimal,
            Self::Float(_) => Kind::Float,
            Self::Date(_) => Kind::Date,
            Self::Time(_) => Kind::Time,
            Self::Text(_) => Kind::Category,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Int(int) => int.fmt(f),
            Self::Decimal(decimal) => decimal.fmt(f),
            // `Display` would spell out all 300 digits of a very large or very small number.
            Self::Float(float) if *float != 0.0 && !(1e-7..1e21).contains(&float.abs()) => {
                fmt::LowerExp::fmt(float, f)
            }
            Self::Float(float) => float.fmt(f),
            Self::Date(date) => date.fmt(f),
            Self::Time(time) => time.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

macro_rules! value_from {
    ($($variant:ident: $($source:ty),+;)+) => {$($(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )+)+};
}

value_from! {
    Flag: bool;
    Int: i8, i16, i32, i64, u8, u16, u32;
    Decimal: Decimal;
    Float: f64;
    Date: Date;
    Time: Time;
    Text: &str, &String, String;
}

/// Reads the spellings of a flag, in any letter case.
pub(crate) fn parse_flag(text: &str) -> Option<bool> {
    let is_among = |spellings: [&str; 5]| spellings.iter().any(|s| s.eq_ignore_ascii_case(text));
    if is_among(["true", "yes", "y", "1", "是"]) {
        Some(true)
    } else {
        is_among(["false", "no", "n", "0", "否"]).then_some(false)
    }
}

/// Text that is not a [`Kind`], [`Decimal`], [`Date`], [`Time`], [`TimeZone`], [`Step`] or
/// [`Repeats`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {0}")]
pub struct ParseValueError(Expected);

impl ParseValueError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        ErrorCategory::BadData
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
enum Expected {
    #[error("flag, int, decimal, float, date, time, category or exact")]
    KindName,
    #[error("a number such as 99.50, with at most 18 decimal places")]
    Decimal,
    #[error("a date such as 2026-03-01")]
    Date,
    #[error("a time such as 2026-03-01T09:30:00Z, no finer than a microsecond")]
    Time,
    #[error("a number above 0, hour, day, week, month, quarter or year")]
    Step,
    #[error("a time zone such as UTC, Europe/Oslo or America/New_York")]
    TimeZone,
    #[error("keep, skip or stop")]
    Repeats,
}
