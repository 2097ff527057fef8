//! Days and instants, as counts from 1970 that print and parse as ISO 8601.

use std::fmt;
use std::str::FromStr;

use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use jiff::{SignedDuration, civil};

use super::{Expected, ParseValueError, TimeZone};

const EPOCH: civil::DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);
const MICROS_PER_DAY: i64 = 86_400_000_000;

/// A calendar day in the years 0 to 9999. It parses from and prints as `2026-03-01`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Date(i32);

impl Date {
    pub(crate) const MIN: Self = Self(-719_528);

    /// The given day, if the calendar has it.
    pub fn new(year: i16, month: u8, day: u8) -> Option<Self> {
        let date = civil::Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()?;
        Self::from_civil(date)
    }

    /// The day that is `days` after 1970-01-01, if it is in range.
    pub fn from_unix_days(days: i64) -> Option<Self> {
        (Self::MIN.unix_days()..=2_932_896).contains(&days).then_some(Self(days as i32))
    }

    /// Days since 1970-01-01.
    pub fn unix_days(self) -> i64 {
        self.0.into()
    }

    pub(crate) fn next(self) -> Option<Self> {
        Self::from_unix_days(self.unix_days() + 1)
    }

    pub(crate) fn from_civil(date: civil::Date) -> Option<Self> {
        Self::from_unix_days(date.duration_since(EPOCH.date()).as_hours() / 24)
    }

    pub(crate) fn to_civil(self) -> civil::Date {
        Time::from(self).to_civil().date()
    }
}

impl FromStr for Date {
    type Err = ParseValueError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let date = parse_iso(text).filter(|pieces| pieces.time().is_none());
        date.and_then(|pieces| Self::from_civil(pieces.date()))
            .ok_or(ParseValueError(Expected::Date))
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_civil().fmt(f)
    }
}

impl fmt::Debug for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// An instant in the years 0 to 9999, to the microsecond.
///
/// It parses from ISO 8601, where no zone means UTC, and prints as `2026-03-01T09:30:00Z`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Time(i64);

impl Time {
    /// The instant that is `micros` microseconds after 1970 began in UTC, if it is in range.
    pub fn from_unix_micros(micros: i64) -> Option<Self> {
        Date::from_unix_days(micros.div_euclid(MICROS_PER_DAY)).map(|_| Self(micros))
    }

    /// Microseconds since 1970 began in UTC.
    pub fn unix_micros(self) -> i64 {
        self.0
    }

    /// The day, in UTC.
    pub fn date(self) -> Date {
        Date(self.0.div_euclid(MICROS_PER_DAY) as i32)
    }

    /// The last instant of `date`.
    pub(crate) fn end_of(date: Date) -> Self {
        Self(Self::from(date).0 + MICROS_PER_DAY - 1)
    }

    /// The instant at which clocks at `offset` show `clock`, unless it is finer than a microsecond.
    pub(crate) fn from_civil(clock: civil::DateTime, offset: Offset) -> Option<Self> {
        let since =
            clock.duration_since(EPOCH) - SignedDuration::from_secs(offset.seconds().into());
        let micros = (since.subsec_nanos() % 1000 == 0).then(|| since.as_micros())?;
        Self::from_unix_micros(micros.try_into().ok()?)
    }

    fn to_civil(self) -> civil::DateTime {
        EPOCH.saturating_add(SignedDuration::from_micros(self.0))
    }
}

/// The midnight, in UTC, that starts the day.
impl From<Date> for Time {
    fn from(date: Date) -> Self {
        Self(date.unix_days() * MICROS_PER_DAY)
    }
}

impl FromStr for Time {
    type Err = ParseValueError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let time = Moment::parse(text).and_then(|moment| moment.start_in(&TimeZone::UTC));
        time.ok_or(ParseValueError(Expected::Time))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}Z", self.to_civil())
    }
}

impl fmt::Debug for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A date or a time as it was written. Only an instant is the same in every zone.
#[derive(Clone, Copy)]
pub(crate) enum Moment {
    Day(Date),
    /// A time without an offset.
    Clock(civil::DateTime),
    Instant(Time),
}

impl Moment {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let pieces = parse_iso(text)?;
        let clock = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        match pieces.to_numeric_offset() {
            Some(offset) => Time::from_civil(clock, offset).map(Self::Instant),
            // ISO 8601 has no names of zones, and to ignore one would misread the time.
            None if pieces.time_zone_annotation().is_some() => None,
            None if pieces.time().is_some() => Some(Self::Clock(clock)),
            None => Date::from_civil(pieces.date()).map(Self::Day),
        }
    }

    /// Its first instant, if that is in range.
    pub(crate) fn start_in(self, zone: &TimeZone) -> Option<Time> {
        match self {
            Self::Day(date) => Some(zone.start_of(date)),
            Self::Clock(clock) => zone.time_at(clock),
            Self::Instant(time) => Some(time),
        }
    }
}

/// Takes only the form with hyphens, since `20260301` is also a number.
fn parse_iso(text: &str) -> Option<Pieces<'_>> {
    (text.as_bytes().get(4) == Some(&b'-')).then(|| Pieces::parse(text).ok())?
}
