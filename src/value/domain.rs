//! Maps the values of each kind but text to `i64` keys that sort the same way.

use crate::value::numeral::Numeral;
use crate::value::{Moment, parse_flag};
use crate::{Date, Decimal, Kind, Time, TimeZone, Value};

/// A kind that is stored as numbers. Decimals carry their scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Domain {
    Flag,
    Int,
    Decimal(u8),
    Float,
    Date,
    Time,
}

/// The keys that equal a value in a query. If none does, `first` is `last + 1`: the keys up to
/// `last` are below the value and those from `first` are above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Equal {
    pub(crate) first: i128,
    pub(crate) last: i128,
}

impl Domain {
    pub(crate) fn narrowest(kind: Kind) -> Option<Self> {
        Self::new(kind, 0)
    }

    pub(crate) fn new(kind: Kind, scale: u8) -> Option<Self> {
        match kind {
            Kind::Flag => Some(Self::Flag),
            Kind::Int => Some(Self::Int),
            Kind::Decimal => Some(Self::Decimal(scale)),
            Kind::Float => Some(Self::Float),
            Kind::Date => Some(Self::Date),
            Kind::Time => Some(Self::Time),
            Kind::Category | Kind::Exact => None,
        }
    }

    pub(crate) fn of(value: &Value) -> Option<Self> {
        Self::new(
            value.kind(),
            if let Value::Decimal(decimal) = value { decimal.scale() } else { 0 },
        )
    }

    pub(crate) fn kind(self) -> Kind {
        match self {
            Self::Flag => Kind::Flag,
            Self::Int => Kind::Int,
            Self::Decimal(_) => Kind::Decimal,
            Self::Float => Kind::Float,
            Self::Date => Kind::Date,
            Self::Time => Kind::Time,
        }
    }

    pub(crate) fn scale(self) -> u8 {
        if let Self::Decimal(scale) = self { scale } else { 0 }
    }

    #[inline]
    pub(crate) fn widen(self, other: Self) -> Option<Self> {
        if self == other {
            return Some(self);
        }
        Self::new(self.kind().widen(other.kind())?, self.scale().max(other.scale()))
    }

    /// The key of a value of this domain or a narrower one, if it fits.
    pub(crate) fn key(self, value: &Value) -> Option<i64> {
        let exact = match *value {
            Value::Flag(flag) => i64::from(flag).into(),
            Value::Int(int) => int.into(),
            Value::Decimal(decimal) => decimal,
            Value::Float(float) => {
                return (self == Self::Float && !float.is_nan()).then(|| float_key(float));
            }
            Value::Date(date) if self == Self::Date => return Some(date.unix_days()),
            Value::Date(date) => return self.key(&Value::Time(date.into())),
            Value::Time(time) => return (self == Self::Time).then(|| time.unix_micros()),
            Value::Text(_) => return None,
        };
        match self {
            Self::Flag => matches!(value, Value::Flag(_)).then(|| exact.units() as i64),
            Self::Int | Self::Decimal(_) => exact.units_at(self.scale())?.try_into().ok(),
            Self::Float => Some(float_key(exact.to_f64())),
            Self::Date | Self::Time => None,
        }
    }

    /// The key in `wider` of the same value, if nothing is lost.
    #[inline]
    pub(crate) fn convert(self, key: i64, wider: Self) -> Option<i64> {
        match wider {
            _ if wider == self => Some(key),
            Self::Float if !self.survives_as_float(key) => None,
            _ => wider.key(&self.value(key)?),
        }
    }

    /// Whether the nearest float prints as the same number.
    fn survives_as_float(self, key: i64) -> bool {
        let reprinted = || {
            let float = Decimal::new(key.into(), self.scale())?.to_f64();
            float.to_string().parse::<Decimal>().ok()?.units_at(self.scale())
        };
        key.unsigned_abs() <= 10_u64.pow(f64::DIGITS) || reprinted() == Some(key.into())
    }

    /// The value of a key, if it has one.
    pub(crate) fn value(self, key: i64) -> Option<Value> {
        match self {
            Self::Flag => matches!(key, 0 | 1).then_some(Value::Flag(key == 1)),
            Self::Int => Some(Value::Int(key)),
            Self::Decimal(scale) => Decimal::new(key.into(), scale).map(Value::Decimal),
            Self::Float => Some(key_float(key)).filter(|float| !float.is_nan()).map(Value::Float),
            Self::Date => Date::from_unix_days(key).map(Value::Date),
            Self::Time => Time::from_unix_micros(key).map(Value::Time),
        }
    }

    /// Reads a value from a query, unless it is not of this kind. Days and clocks are `zone`'s.
    pub(crate) fn equal(self, text: &str, zone: &TimeZone) -> Option<Equal> {
        let text = text.trim();
        let span = |first: i64, last: i64| Equal { first: first.into(), last: last.into() };
        let only = |key| span(key, key);
        match self {
            Self::Flag => {
                parse_flag(text).map(|flag| only(flag.into())).or_else(|| scaled(text, 0))
            }
            Self::Int | Self::Decimal(_) => scaled(text, self.scale()),
            Self::Float => {
                let float: f64 = text.parse().ok()?;
                let key = float_key(float);
                // A number such as 1e999 lies between the largest float and infinity.
                let overflows = float.is_infinite() && text.contains(|c: char| c.is_ascii_digit());
                match float {
                    _ if float.is_nan() => None,
                    f64::INFINITY if overflows => Some(span(key, key - 1)),
                    f64::NEG_INFINITY if overflows => Some(span(key + 1, key)),
                    _ => Some(only(key)),
                }
            }
            Self::Date => match Moment::parse(text)? {
                Moment::Day(date) => Some(only(date.unix_days())),
                moment => {
                    let time = moment.start_in(zone)?;
                    let day = zone.day_of(time);
                    let is_later = time != zone.start_of(day);
                    Some(span(day.unix_days() + i64::from(is_later), day.unix_days()))
                }
            },
            Self::Time => match Moment::parse(text)? {
                Moment::Day(date) => {
                    Some(span(zone.start_of(date).unix_micros(), zone.last_micro_of(date)))
                }
                moment => Some(only(moment.start_in(zone)?.unix_micros())),
            },
        }
    }
}

/// Sign and magnitude become two's complement, which also makes -0 and 0 one key.
pub(crate) fn float_key(float: f64) -> i64 {
    let magnitude = float.abs().to_bits() as i64;
    if float < 0.0 { -magnitude } else { magnitude }
}

#[inline]
pub(crate) fn key_float(key: i64) -> f64 {
    f64::from_bits(key.unsigned_abs()).copysign(key as f64)
}

/// The integers around `text * 10^scale`, exactly, however many digits the number has.
fn scaled(text: &str, scale: u8) -> Option<Equal> {
    /// Past every key and every sum of keys, and far from overflow.
    const HUGE: i128 = 1 << 100;
    let numeral = Numeral::parse(text)?;
    let dropped = numeral.scale() - i64::from(scale);
    let kept = usize::try_from(numeral.len() as i64 - dropped).unwrap_or(0);
    let (mut below, mut is_inexact) = (0, false);
    for (position, digit) in numeral.digits().enumerate() {
        if position < kept {
            below = HUGE.min(below * 10 + i128::from(digit));
        } else {
            is_inexact |= digit != 0;
        }
    }
    // After 31 zeros, any number but 0 is huge.
    for _ in 0..(-dropped).min(31) {
        below = HUGE.min(below * 10);
    }
    let above = below + i128::from(is_inexact);
    Some(if numeral.is_negative {
        Equal { first: -below, last: -above }
    } else {
        Equal { first: above, last: below }
    })
}
