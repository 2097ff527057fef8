//! Patterns for dates and times.

use std::str::FromStr;

use jiff::fmt::strtime::{self, BrokenDownTime};
use jiff::tz::Offset;

use super::NotationError;
use super::dates::{DateStyle, Order, Stamp};

/// A strftime pattern for dates or times, such as `%d/%m/%Y` or `%m/%d/%Y %H:%M`, or `%s`
/// for Unix seconds.
///
/// It also gives the order of day, month and year in other spellings, such as `1.2.2026 09:30`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DateFormat {
    pub(super) pattern: String,
    pub(super) style: Option<DateStyle>,
}

impl DateFormat {
    /// A date, or a time if the pattern has an hour.
    pub(super) fn read(&self, text: &str) -> Option<Stamp> {
        let parts = BrokenDownTime::parse(&self.pattern, text).ok()?;
        if let Some(instant) = parts.timestamp() {
            return Some(Stamp::Time(Offset::UTC.to_datetime(instant), Some(Offset::UTC)));
        }
        // `%Y` also takes the `26` of `01/02/26`, which is not meant as the year 26.
        if parts.year().is_some_and(|year| year < 1000 && !text.contains(&format!("{year:04}"))) {
            return None;
        }
        if parts.hour().is_none() {
            return parts.to_date().ok().map(Stamp::Date);
        }
        let clock = parts.to_datetime().ok()?;
        let is_understood = parts.offset().is_some() || parts.iana_time_zone().is_none();
        is_understood.then(|| Stamp::Time(clock, parts.offset()))
    }
}

impl FromStr for DateFormat {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // A usable pattern reads back what it writes.
        let format = Self { pattern: text.to_owned(), style: style_of(text) };
        let sample = jiff::Timestamp::UNIX_EPOCH;
        let read_back = strtime::format(text, sample).ok().and_then(|text| format.read(&text));
        read_back.map(|_| format).ok_or(NotationError::DateFormat)
    }
}

/// What `pattern` says about dates such as `01/02/03`, judged by how it writes one.
fn style_of(pattern: &str) -> Option<DateStyle> {
    let sample: jiff::Timestamp = "2033-11-25T00:00:00Z".parse().ok()?;
    let text = strtime::format(pattern, sample).ok()?;
    let (year, day) = (text.find("33")?, text.find("25")?);
    let month = text.find("11").or(text.find("Nov"))?;
    let has_short_years = !text.contains("2033");
    let order = match (year < month, day < month) {
        // A leading year in full is never in doubt, so other columns settle their own order.
        (true, _) => has_short_years.then_some(Order::Ymd)?,
        (false, true) => Order::Dmy,
        (false, false) => Order::Mdy,
    };
    Some(DateStyle { order, has_short_years })
}
