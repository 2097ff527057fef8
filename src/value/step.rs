//! The width of the ranges that a facet groups values into.

use std::fmt;
use std::str::FromStr;

use super::{Decimal, Expected, ParseValueError};

/// How a [`Facet`](crate::index::Facet) groups numbers or dates. It parses from `10`, `0.5`,
/// `hour`, `day`, `week`, `month`, `quarter` or `year`. Times are grouped by the clocks of the
/// [query's zone](crate::index::SelectOptions::time_zone).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Step {
    /// Ranges that start at the multiples of a positive number. For dates and times it counts
    /// whole days, in such a way that steps of 7 start on Mondays.
    Size(Decimal),
    /// The clock's hours, for times. An hour that the clocks show twice is two ranges.
    Hour,
    /// Calendar days.
    Day,
    /// Weeks that start on Monday.
    Week,
    /// Calendar months.
    Month,
    /// Three months from January, April, July or October.
    Quarter,
    /// Calendar years.
    Year,
}

impl From<i64> for Step {
    fn from(size: i64) -> Self {
        Self::Size(size.into())
    }
}

impl FromStr for Step {
    type Err = ParseValueError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let size = text.parse::<Decimal>().ok().filter(|size| size.units() > 0).map(Self::Size);
        let is_named = |step: &Self| step.to_string().eq_ignore_ascii_case(text);
        let periods = [Self::Hour, Self::Day, Self::Week, Self::Month, Self::Quarter, Self::Year];
        let step = size.or_else(|| periods.into_iter().find(is_named));
        step.ok_or(ParseValueError(Expected::Step))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Size(size) => size.fmt(f),
            Self::Hour => f.pad("hour"),
            Self::Day => f.pad("day"),
            Self::Week => f.pad("week"),
            Self::Quarter => f.pad("quarter"),
            Self::Month => f.pad("month"),
            Self::Year => f.pad("year"),
        }
    }
}
