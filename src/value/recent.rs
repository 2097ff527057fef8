//! The dates and times that `IN LAST n DAYS` covers.

use std::ops::RangeInclusive;

use super::domain::Domain;
use super::{Date, TimeZone};

/// The keys of the `days` dates that end with `as_of`, or of their instants in `zone` if `domain` is
/// that of times. With no days, the range is empty.
pub(crate) fn last_days(
    days: u32,
    as_of: Date,
    domain: Domain,
    zone: &TimeZone,
) -> RangeInclusive<i64> {
    let first = as_of.unix_days() + 1 - i64::from(days);
    if domain != Domain::Time || days == 0 {
        return first..=as_of.unix_days();
    }
    let start = Date::from_unix_days(first).map_or(i64::MIN, |it| zone.start_of(it).unix_micros());
    start..=zone.last_micro_of(as_of)
}
