//! The values that the command prints, and the columns that they stand in.

use std::fmt;

use ewah::index::Bin;
use ewah::{Decimal, Id, Value};

/// A value, and what it is, so that each style can print it in its own way.
#[derive(Clone)]
pub enum Cell {
    /// Empty, and null in JSON.
    Missing,
    Value(Value),
    Count(u64),
    /// Rounded on a terminal.
    Ratio(f64),
    /// A fraction, which a terminal shows as a percentage.
    Share(f64),
    /// A factor, which a terminal shows as a multiple.
    Lift(f64),
    /// In the unit that suits it, except in CSV and JSON.
    Bytes(u64),
    /// A line of a user's file, which need not be UTF-8.
    Line(Vec<u8>),
}

/// A column's title, which is also its JSON key, and the side that it keeps to on a terminal.
#[derive(Clone, Copy)]
pub enum Heading<'a> {
    Left(&'a str),
    Right(&'a str),
}

impl<'a> Heading<'a> {
    pub(super) fn title(self) -> &'a str {
        let (Self::Left(title) | Self::Right(title)) = self;
        title
    }
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self::Value(text.to_string().into())
    }

    /// What CSV and JSON hold for it.
    pub(super) fn to_value(&self) -> Option<Value> {
        match self {
            Self::Missing => None,
            Self::Value(value) => Some(value.clone()),
            &Self::Count(number) | &Self::Bytes(number) => {
                Decimal::new(number.into(), 0).map(Value::Decimal)
            }
            &Self::Ratio(ratio) | &Self::Share(ratio) | &Self::Lift(ratio) => {
                Some(Value::Float(ratio))
            }
            Self::Line(_) => Some(self.to_string().into()),
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => Ok(()),
            Self::Value(value) => value.fmt(f),
            Self::Count(count) => count.fmt(f),
            Self::Ratio(ratio) | Self::Share(ratio) | Self::Lift(ratio) => ratio.fmt(f),
            Self::Bytes(bytes) => super::size(*bytes).fmt(f),
            Self::Line(line) => line.utf8_chunks().try_for_each(|chunk| {
                write!(f, "{}{}", chunk.valid(), chunk.invalid().escape_ascii())
            }),
        }
    }
}

impl From<u64> for Cell {
    fn from(count: u64) -> Self {
        Self::Count(count)
    }
}

impl From<Value> for Cell {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

/// Always text, since many JSON readers round numbers past 2^53.
impl From<&Id> for Cell {
    fn from(id: &Id) -> Self {
        Self::text(id)
    }
}

impl From<Bin> for Cell {
    fn from(bin: Bin) -> Self {
        match bin {
            Bin::Value(value) | Bin::From(value) => value.into(),
            Bin::Missing => Self::Missing,
            period => Self::text(period),
        }
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}
