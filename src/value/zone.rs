//! Time zones: where days begin, and which instant a clock shows.

use std::fmt;
use std::str::FromStr;

use jiff::tz::{self, AmbiguousOffset};
use jiff::{Timestamp, civil};

use super::{Date, Expected, ParseValueError, Time};

/// A zone of the IANA database. It parses from and prints as its name, such as `Europe/Oslo`.
///
/// The rules come from the system's database, or from a bundled one where the system has none.
///
/// ```
/// use ewah::{Time, TimeZone};
///
/// let zone: TimeZone = "America/New_York".parse()?;
/// let time: Time = "2026-04-01T01:30:00Z".parse()?;
/// assert_eq!(zone.date_of(time).to_string(), "2026-03-31");
/// # Ok::<(), ewah::ParseValueError>(())
/// ```
#[derive(Clone)]
pub struct TimeZone(tz::TimeZone);

impl TimeZone {
    /// Coordinated Universal Time.
    pub const UTC: Self = Self(tz::TimeZone::UTC);

    /// The name, as the database spells it.
    pub fn name(&self) -> &str {
        self.0.iana_name().unwrap_or("UTC")
    }

    #[inline]
    pub(crate) fn is_utc(&self) -> bool {
        self.0 == tz::TimeZone::UTC
    }

    /// The date that calendars in this zone show at `time`, kept within the years 0 to 9999.
    pub fn date_of(&self, time: Time) -> Date {
        self.clock_at(time).date()
    }

    /// How far this zone's clocks are ahead of UTC at `time`.
    pub fn offset_seconds(&self, time: Time) -> i32 {
        // The database's range ends a day before ours, and no clock changes in between.
        let micros = time.unix_micros().min(Timestamp::MAX.as_microsecond());
        self.0.to_offset(Timestamp::from_microsecond(micros).unwrap_or_default()).seconds()
    }

    /// The date that calendars in this zone show now, by the system's clock.
    pub fn today(&self) -> Date {
        let now = Time::from_unix_micros(Timestamp::now().as_microsecond());
        now.map_or(Date::MIN, |now| self.date_of(now))
    }

    /// The last day that had started at `time`. Unlike the date shown, it never goes back, though
    /// some zones have set their clocks back from just after midnight.
    pub(crate) fn day_of(&self, time: Time) -> Date {
        const MOST_SET_BACK: i64 = 3 * 3_600_000_000;
        let clock = self.clock_at(time);
        let date = clock.date();
        let is_late = Time::end_of(date).unix_micros() - clock.unix_micros() < MOST_SET_BACK;
        match date.next() {
            Some(next) if is_late && self.start_of(next) <= time => next,
            _ => date,
        }
    }

    /// The start of the clock's hour at `time`. A change of the clocks starts a new one, so an hour
    /// that they show twice is two.
    pub(crate) fn hour_of(&self, time: Time) -> Time {
        const HOUR: i64 = 3_600_000_000;
        let clock = self.clock_at(time).unix_micros();
        let mut start = time.unix_micros() - clock.rem_euclid(HOUR);
        if !self.is_utc()
            && let Ok(on_the_hour) = Timestamp::from_microsecond(start)
            && let Ok(now) = Timestamp::from_microsecond(time.unix_micros())
            && self.0.to_offset(on_the_hour) != self.0.to_offset(now)
            && let Some(change) = self.0.following(on_the_hour).next()
        {
            start = change.timestamp().min(now).as_microsecond();
        }
        Time::from_unix_micros(start).unwrap_or(Date::MIN.into())
    }

    /// The instant at which clocks in UTC show what those in this zone show at `time`.
    fn clock_at(&self, time: Time) -> Time {
        let local = time.unix_micros() + i64::from(self.offset_seconds(time)) * 1_000_000;
        Time::from_unix_micros(local).unwrap_or(time)
    }

    /// The instant at which clocks in this zone show `clock`. Of two such instants it is the
    /// earlier, and a time that the clocks skipped is read as if they had not yet changed.
    pub(crate) fn time_at(&self, clock: civil::DateTime) -> Option<Time> {
        let offset = match self.0.to_ambiguous_timestamp(clock).offset() {
            AmbiguousOffset::Unambiguous { offset } => offset,
            AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => before,
        };
        Time::from_civil(clock, offset)
    }

    /// The first instant of `date` in this zone, kept within the years 0 to 9999.
    pub fn start_of(&self, date: Date) -> Time {
        self.time_at(date.to_civil().to_datetime(civil::Time::midnight())).unwrap_or(date.into())
    }

    /// The microsecond from 1970 that ends `date` in this zone. If the zone skipped that day, it
    /// comes before the day's start.
    pub(crate) fn last_micro_of(&self, date: Date) -> i64 {
        match date.next() {
            Some(next) => self.start_of(next).unix_micros() - 1,
            None => Time::end_of(date).unix_micros(),
        }
    }
}

impl FromStr for TimeZone {
    type Err = ParseValueError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match tz::TimeZone::get(name.trim()) {
            Ok(zone) if !zone.is_unknown() => Ok(Self(zone)),
            _ => Err(ParseValueError(Expected::TimeZone)),
        }
    }
}

impl PartialEq for TimeZone {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for TimeZone {}

impl fmt::Display for TimeZone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for TimeZone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
