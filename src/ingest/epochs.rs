//! Dates and times that are written as one number.

use std::ops::Range;

use jiff::tz::Offset;
use jiff::{SignedDuration, civil};

use super::dates::Stamp;
use crate::Decimal;

/// A way to count time. Between 1980 and 2100, no number is valid in two of them.
#[derive(Clone, Copy)]
pub(super) enum Epoch {
    /// Since 1970 began in UTC, in units of this many nanoseconds.
    Unix(i128),
    /// `19970101`, or `19970101093000`.
    Digits,
    /// A spreadsheet's days since 1899-12-30.
    Serial,
}

impl Epoch {
    const ALL: [Self; 6] = [
        Self::Unix(1_000_000_000),
        Self::Unix(1_000_000),
        Self::Unix(1_000),
        Self::Unix(1),
        Self::Digits,
        Self::Serial,
    ];

    /// The one that reads `number`.
    pub(super) fn of(number: Decimal) -> Option<Self> {
        Self::ALL.into_iter().find(|epoch| epoch.read(number).is_some())
    }

    /// As [`read`](Self::read), but quick, and only for whole microseconds since 1970 in plain digits.
    pub(super) fn read_micros(self, text: &str) -> Option<i64> {
        const YEARS_1980_TO_2100: Range<i64> = 315_532_800_000_000..4_133_980_800_000_000;
        let Self::Unix(nanos @ 1000..) = self else { return None };
        let count: i64 = text.parse().ok().filter(|_| !text.starts_with(['+', '0']))?;
        count.checked_mul(nanos as i64 / 1000).filter(|micros| YEARS_1980_TO_2100.contains(micros))
    }

    /// What `number` stands for, if that is in the years 1980 to 2100.
    pub(super) fn read(self, number: Decimal) -> Option<Stamp> {
        let times = |factor: i128| {
            let divisor = 10_i128.pow(number.scale().into());
            Some(number.units().checked_mul(factor)?.checked_add(divisor / 2)? / divisor)
        };
        let stamp = match self {
            Self::Unix(nanos) => {
                let since = SignedDuration::from_micros((times(nanos)? / 1000).try_into().ok()?);
                let clock = civil::datetime(1970, 1, 1, 0, 0, 0, 0).checked_add(since).ok()?;
                Stamp::Time(clock, Some(Offset::UTC))
            }
            Self::Digits => digits(&number.units_at(0)?.to_string())?,
            Self::Serial => {
                // A float of days holds no finer time than about a millisecond.
                let since = SignedDuration::from_millis(times(86_400_000)?.try_into().ok()?);
                let clock = civil::datetime(1899, 12, 30, 0, 0, 0, 0).checked_add(since).ok()?;
                match number.units_at(0) {
                    Some(_) => Stamp::Date(clock.date()),
                    None => Stamp::Time(clock, None),
                }
            }
        };
        (1980..=2100).contains(&stamp.year()).then_some(stamp)
    }
}

fn digits(text: &str) -> Option<Stamp> {
    match text.len() {
        8 => text.parse().ok().map(Stamp::Date),
        14 => Some(Stamp::Time(format!("{}T{}", &text[..8], &text[8..]).parse().ok()?, None)),
        _ => None,
    }
}
