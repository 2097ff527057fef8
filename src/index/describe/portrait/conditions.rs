//! Writes a range of keys as the query that matches exactly those.

use super::ranges::KeyRange;
use crate::value::domain::{Domain, float_key};
use crate::{Date, Query, Time, TimeZone, attr};

pub(super) struct Conditions<'a> {
    name: &'a str,
    domain: Domain,
    zone: TimeZone,
    /// Whether a query may ask for the attribute's times by day.
    has_days: bool,
}

impl<'a> Conditions<'a> {
    pub(super) fn new(
        name: &'a str,
        domain: Domain,
        zone: Option<&TimeZone>,
        has_offsets: bool,
    ) -> Self {
        let has_days = domain == Domain::Time && (zone.is_some() || !has_offsets);
        Self { name, domain, zone: zone.cloned().unwrap_or(TimeZone::UTC), has_days }
    }

    /// Where days begin.
    pub(super) fn zone(&self) -> &TimeZone {
        &self.zone
    }

    /// `None` if an end is no value, as happens only in a damaged file.
    pub(super) fn of(&self, range: &KeyRange) -> Option<Query> {
        let (first, last, name) = (*range.start(), *range.end(), attr(self.name));
        Some(match (first, last) {
            _ if first == last => name.eq(self.domain.value(first)?),
            (i64::MIN, i64::MAX) => name.is_not_null(),
            (i64::MIN, _) => self.below(last + 1)?,
            (_, i64::MAX) => self.at_least(first)?,
            _ => match (self.domain, self.day_from(first), self.day_until(last)) {
                (_, Some(from), Some(until)) if from == until => name.eq(from),
                (_, Some(from), Some(until)) => name.between(from, until),
                // The value just under a round one has too many digits to read.
                (Domain::Float | Domain::Time, ..) => {
                    self.at_least(first)? & self.below(last + 1)?
                }
                _ => name.between(self.domain.value(first)?, self.domain.value(last)?),
            },
        })
    }

    fn at_least(&self, key: i64) -> Option<Query> {
        Some(match self.day_from(key) {
            Some(day) => attr(self.name).ge(day),
            None if self.is_lowest_finite(key) => attr(self.name).gt(f64::NEG_INFINITY),
            None => attr(self.name).ge(self.domain.value(key)?),
        })
    }

    fn below(&self, key: i64) -> Option<Query> {
        Some(match self.day_from(key) {
            Some(day) => attr(self.name).lt(day),
            None if self.is_lowest_finite(key) => attr(self.name).eq(f64::NEG_INFINITY),
            None => attr(self.name).lt(self.domain.value(key)?),
        })
    }

    fn is_lowest_finite(&self, key: i64) -> bool {
        self.domain == Domain::Float && key == float_key(f64::MIN)
    }

    /// The day that starts with this time.
    fn day_from(&self, key: i64) -> Option<Date> {
        self.day_of(key).filter(|&day| self.zone.start_of(day).unix_micros() == key)
    }

    /// The day that ends with this time.
    fn day_until(&self, key: i64) -> Option<Date> {
        self.day_of(key).filter(|&day| self.zone.last_micro_of(day) == key)
    }

    fn day_of(&self, key: i64) -> Option<Date> {
        Time::from_unix_micros(key).filter(|_| self.has_days).map(|time| self.zone.day_of(time))
    }
}
