//! serde for ids, values and the types that they are made of.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::str::FromStr;

use serde::de::{self, Deserializer, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use super::{Date, Decimal, Id, Kind, Step, Time, TimeZone, Value};

/// Reads a `T` from its text, or from a whole number. A number with a fraction is refused, since
/// the format has already rounded it to a float.
struct TextVisitor<T> {
    expected: &'static str,
    target: PhantomData<T>,
}

impl<T: FromStr<Err: Display>> TextVisitor<T> {
    fn new(expected: &'static str) -> Self {
        Self { expected, target: PhantomData }
    }

    fn read<'de, D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(self)
        } else {
            deserializer.deserialize_str(self)
        }
    }
}

impl<'de, T: FromStr<Err: Display>> Visitor<'de> for TextVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expected)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<T, E> {
        self.visit_str(itoa::Buffer::new().format(number))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        self.visit_str(itoa::Buffer::new().format(number))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        self.read(deserializer)
    }
}

macro_rules! as_text {
    ($($type:ty: $expected:literal;)+) => {$(
        /// As the text that it prints as.
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                TextVisitor::new($expected).read(deserializer)
            }
        }
    )+};
}

as_text! {
    Kind: "the name of a kind";
    TimeZone: "the name of a time zone";
    Step: "a whole number, or a string such as \"0.5\" or \"month\"";
}

/// The name lets the builder tell these from other text. Most formats leave it out.
macro_rules! as_named_text {
    ($($type:ty: $name:literal, $expected:literal;)+) => {$(
        /// As the text that it prints as.
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_newtype_struct($name, &self.to_string())
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_newtype_struct($name, TextVisitor::new($expected))
            }
        }
    )+};
}

as_named_text! {
    Date: "ewah::Date", "a date such as \"2026-03-01\"";
    Time: "ewah::Time", "a time such as \"2026-03-01T09:30:00Z\"";
    Decimal: "ewah::Decimal", "a whole number, or a string such as \"99.50\"";
}

/// As a string, since many readers of JSON round a number past 2^53.
impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.as_u64() {
            Some(number) => serializer.serialize_str(itoa::Buffer::new().format(number)),
            None => serializer.collect_str(self),
        }
    }
}

/// From a string or a whole number.
impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let visitor = TextVisitor::<String>::new("an id, as a string or a whole number");
        visitor.read(deserializer).map(Self::from)
    }
}

/// A value with its kind, for binary formats. The order of the variants is part of the encoding.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Value", rename = "Value")]
enum Tagged {
    Flag(bool),
    Int(i64),
    Decimal(Decimal),
    Float(f64),
    Date(Date),
    Time(Time),
    Text(String),
}

/// A binary format keeps the kind. A readable one, such as JSON, gets a plain boolean, number or
/// string. Decimals, dates, times and infinities are strings there.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return Tagged::serialize(self, serializer);
        }
        match self {
            Self::Flag(flag) => flag.serialize(serializer),
            Self::Int(int) => int.serialize(serializer),
            Self::Decimal(decimal) => decimal.serialize(serializer),
            Self::Float(float) if float.is_finite() => float.serialize(serializer),
            // As a number, JSON would make it `null`.
            Self::Float(float) => serializer.collect_str(float),
            Self::Date(date) => date.serialize(serializer),
            Self::Time(time) => time.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
        }
    }
}

/// In a readable format every string is text, even one that looks like a date or a number.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(ValueVisitor)
        } else {
            Tagged::deserialize(deserializer)
        }
    }
}

struct ValueVisitor;

impl Visitor<'_> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a boolean, a number or a string")
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E: de::Error>(self, int: i64) -> Result<Value, E> {
        Ok(int.into())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Value, E> {
        Ok(match i64::try_from(number) {
            Ok(int) => int.into(),
            Err(_) => Decimal::new(number.into(), 0).expect("0 is a scale").into(),
        })
    }

    fn visit_f64<E: de::Error>(self, float: f64) -> Result<Value, E> {
        Ok(float.into())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }
}
