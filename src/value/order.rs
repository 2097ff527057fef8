//! Equality, order and hashing of values. All come from one key, so they agree.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::domain::float_key;
use super::{Date, Decimal, Time, Value};

#[derive(PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Key<'a> {
    Flag(bool),
    Int(i64),
    Decimal(Decimal),
    Float(i64),
    NotANumber,
    Date(Date),
    Time(Time),
    Text(&'a str),
}

impl<'a> Key<'a> {
    #[inline]
    fn of(value: &'a Value) -> Self {
        match *value {
            Value::Flag(flag) => Self::Flag(flag),
            Value::Int(int) => Self::Int(int),
            Value::Decimal(decimal) => Self::Decimal(decimal),
            Value::Float(float) if float.is_nan() => Self::NotANumber,
            Value::Float(float) => Self::Float(float_key(float)),
            Value::Date(date) => Self::Date(date),
            Value::Time(time) => Self::Time(time),
            Value::Text(ref text) => Self::Text(text),
        }
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Key::of(self) == Key::of(other)
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Key::of(self).hash(state);
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        Key::of(self).cmp(&Key::of(other))
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
