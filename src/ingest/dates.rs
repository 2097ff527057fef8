//! Reads the usual spellings of dates and times, beyond ISO 8601.

use jiff::civil;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::numerals::narrowed;
use crate::{Date, Time, TimeZone, Value};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// The order of the parts of a date such as `01/02/03`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    Dmy,
    Mdy,
    Ymd,
}

/// What a date's own text may leave open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct DateStyle {
    pub(super) order: Order,
    /// Whether two digits are a year from 1969 to 2068, as with strftime's `%y`.
    pub(super) has_short_years: bool,
}

/// A date or a time as it was written, before any zone is applied.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stamp {
    Date(civil::Date),
    Time(civil::DateTime, Option<Offset>),
}

impl Stamp {
    /// Its value, where `zone` is that of a time without an offset.
    pub(super) fn value(self, zone: &TimeZone) -> Option<Value> {
        match self {
            Self::Date(date) => Date::from_civil(date).map(Value::Date),
            Self::Time(clock, offset) => {
                let clock = clock.date().to_datetime(truncated(clock.time()));
                let time =
                    offset.map_or_else(|| zone.time_at(clock), |it| Time::from_civil(clock, it));
                time.map(Value::Time)
            }
        }
    }

    /// Whether it has an offset other than UTC's.
    pub(super) fn has_offset(self) -> bool {
        matches!(self, Self::Time(_, Some(offset)) if offset != Offset::UTC)
    }

    pub(super) fn year(self) -> i16 {
        match self {
            Self::Date(date) => date.year(),
            Self::Time(clock, _) => clock.year(),
        }
    }
}

/// Reads `2026-03-01 09:30:00`, with a `T` or a space, up to six more digits, and perhaps a `Z`.
/// Programs write millions of these, so it spares them the general parsers.
#[inline]
pub(super) fn read_plain(text: &str, zone: &TimeZone) -> Option<Time> {
    let (text, is_utc) = text.strip_suffix('Z').map_or((text, false), |text| (text, true));
    let (clock, rest) = text.as_bytes().split_first_chunk::<19>()?;
    let marks = [clock[4], clock[7], clock[10], clock[13], clock[16]];
    if !matches!(marks, [b'-', b'-', b'T' | b' ', b':', b':']) {
        return None;
    }
    let number = |digits: &[u8]| {
        let mut number = 0;
        for digit in digits {
            number = number * 10 + i64::from(digit.checked_sub(b'0').filter(|&digit| digit < 10)?);
        }
        Some(number)
    };
    let micros = match rest {
        [] => 0,
        [b'.', digits @ ..] if (1..=6).contains(&digits.len()) => {
            number(digits)? * 10_i64.pow(6 - digits.len() as u32)
        }
        _ => return None,
    };
    let part = |start: usize| number(&clock[start..start + 2]).map(|part| part as i8);
    let date = civil::Date::new(number(&clock[..4])? as i16, part(5)?, part(8)?).ok()?;
    let time = civil::Time::new(part(11)?, part(14)?, part(17)?, micros as i32 * 1000).ok()?;
    if !is_utc && !zone.is_utc() {
        return zone.time_at(date.to_datetime(time));
    }
    // Adding up the fields takes half as long as subtracting the epoch from a date and time.
    let hours = 24 * crate::Date::from_civil(date)?.unix_days() + i64::from(time.hour());
    let seconds = 60 * (60 * hours + i64::from(time.minute())) + i64::from(time.second());
    Time::from_unix_micros(1_000_000 * seconds + micros)
}

/// Reads ISO 8601 in the form with hyphens, since `20260301` is also a number.
pub(super) fn read_iso(text: &str) -> Option<Stamp> {
    let pieces = (text.as_bytes().get(4) == Some(&b'-')).then(|| Pieces::parse(text).ok())??;
    let Some(time) = pieces.time() else { return Some(Stamp::Date(pieces.date())) };
    let offset = pieces.to_numeric_offset();
    let is_understood = offset.is_some() || pieces.time_zone_annotation().is_none();
    is_understood.then(|| Stamp::Time(pieces.date().to_datetime(time), offset))
}

/// A date, or a time if a time of day follows it.
pub(super) fn read(text: &str, style: DateStyle) -> Option<Stamp> {
    let text = &*narrowed(text);
    if !text.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let Some(mark) = text.find([':', '时', '時', '点']) else {
        return day(text, style).map(Stamp::Date);
    };
    let before = text[..mark].trim_end_matches(|digit: char| digit.is_ascii_digit());
    let (date, is_afternoon) = strip_either(before.trim_end(), "上午", "下午");
    let date = date.strip_suffix(" at").or(date.strip_suffix('T')).unwrap_or(date);
    // In `2026-03-01-05:00` it is an offset that follows.
    if date.ends_with('-') {
        return None;
    }
    let date = day(date.trim_end_matches([' ', ',']), style)?;
    let (clock, offset) = clock(&text[before.len()..], is_afternoon)?;
    Some(Stamp::Time(date.to_datetime(clock), offset))
}

/// Drops what is finer than a microsecond.
fn truncated(clock: civil::Time) -> civil::Time {
    clock.with().nanosecond(0).build().unwrap_or(clock)
}

/// Whether a time's text has digits that [`truncated`] drops.
pub(super) fn is_too_fine(text: &str) -> bool {
    let Some((_, clock)) = text.split_once(':') else { return false };
    let fraction = clock.split_once(['.', ',']).map_or("", |(_, fraction)| fraction);
    fraction.bytes().take_while(u8::is_ascii_digit).skip(6).any(|digit| digit != b'0')
}

fn day(text: &str, style: DateStyle) -> Option<civil::Date> {
    let is_separator = |mark: char| mark.is_whitespace() || "/-.,年月日号년월일".contains(mark);
    if text.starts_with(is_separator) {
        return None;
    }
    let mut parts = text.split(is_separator).filter(|part| !part.is_empty()).peekable();
    parts.next_if(|part| place_among(&WEEKDAYS, part).is_some());
    let [a, b, c] = [parts.next()?, parts.next()?, parts.next()?];
    if parts.next().is_some() {
        return None;
    }
    let named = |part| place_among(&MONTHS, part);
    let is_year_first = a.len() == 4 && number(a, 4).is_some() || text.contains(['年', '년']);
    let (year, month, day) = match (named(a), named(b), style.order) {
        (Some(month), ..) => (c, month, b),
        (_, Some(month), _) if is_year_first => (a, month, c),
        (_, Some(month), Order::Ymd) if c.len() == 2 => (a, month, c),
        (_, Some(month), _) => (c, month, a),
        _ if !is_punctuated_as_date(text, [a, b, c]) => return None,
        _ if is_year_first => (a, number(b, 2)?, c),
        (.., Order::Ymd) => (a, number(b, 2)?, c),
        (.., Order::Dmy) => (c, number(b, 2)?, a),
        (.., Order::Mdy) => (c, number(a, 2)?, b),
    };
    let year = match (year.len(), number(year, 4)?) {
        // Other numbers make `4711-1-2` a code. The last year stands for "never".
        (4, year @ (1600..2400 | 9999)) => year,
        // Go and BigQuery print the earliest time as `0001-01-01 00:00:00 UTC`.
        (4, year) if text.len() == 10 && text.split('-').map(str::len).eq([4, 2, 2]) => year,
        (2, year) if style.has_short_years => year + if year < 69 { 2000 } else { 1900 },
        _ => return None,
    };
    let suffixes = ["st", "nd", "rd", "th"];
    let day = suffixes.iter().find_map(|suffix| day.strip_suffix(suffix)).unwrap_or(day);
    civil::Date::new(year, month as i8, number(day, 2)? as i8).ok()
}

/// Tells dates in digits from lists such as `1, 2, 2026` and versions such as `1.2.10`.
fn is_punctuated_as_date(text: &str, parts: [&str; 3]) -> bool {
    let is_padded = parts.iter().all(|part| part.len() == 2) || parts.iter().any(|p| p.len() == 4);
    let has_two = |mark| text.matches(mark).count() >= 2;
    has_two('/') || is_padded && (has_two('-') || has_two('.')) || text.contains(['月', '월'])
}

/// The place, from 1, of the name that `word` is or abbreviates.
fn place_among(names: &[&str], word: &str) -> Option<i16> {
    let is_meant =
        |name: &&str| name.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
    (word.len() >= 3).then(|| names.iter().position(is_meant))?.map(|place| place as i16 + 1)
}

fn number(digits: &str, most: usize) -> Option<i16> {
    (digits.len() <= most && !digits.starts_with('+')).then(|| digits.parse().ok())?
}

fn clock(text: &str, is_afternoon: Option<bool>) -> Option<(civil::Time, Option<Offset>)> {
    let is_in_clock = |mark: char| mark.is_ascii_digit() || ":.,时時点分秒".contains(mark);
    let (digits, rest) = text.split_at(text.find(|mark| !is_in_clock(mark)).unwrap_or(text.len()));
    let (whole, fraction) = digits.split_once(['.', ',']).unwrap_or((digits, ""));
    let mut parts = whole.split_terminator([':', '时', '時', '点', '分', '秒']);
    let mut next = || parts.next().map_or(Some(0), |part| number(part, 2).map(|part| part as i8));
    let [hour, minute, second] = [next()?, next()?, next()?];
    let has_fraction_of_second = fraction.is_empty() || whole.matches(':').count() == 2;
    if parts.next().is_some() || !has_fraction_of_second {
        return None;
    }
    let nanos = (fraction.chars().chain(std::iter::repeat('0')).take(9))
        .try_fold(0, |nanos, digit| Some(nanos * 10 + digit.to_digit(10)? as i32))?;

    let rest = rest.trim_start().to_ascii_uppercase().replace('.', "");
    let (zone, is_afternoon) = match rest.split_at_checked(2) {
        Some((half @ ("AM" | "PM"), zone)) => (zone, Some(half == "PM")),
        _ => (rest.as_str(), is_afternoon),
    };
    let hour = match is_afternoon {
        None => hour,
        Some(is_afternoon) if hour <= 12 => hour % 12 + 12 * i8::from(is_afternoon),
        Some(_) => return None,
    };
    let clock = civil::Time::new(hour, minute, second, nanos).ok()?;
    let zone = zone.trim_start();
    Some((clock, if zone.is_empty() { None } else { Some(offset(zone)?) }))
}

/// Names such as `CST` are left out, since they mean different zones in different countries.
fn offset(zone: &str) -> Option<Offset> {
    let zone = ["UTC", "GMT", "Z"].iter().find_map(|name| zone.strip_prefix(name)).unwrap_or(zone);
    let (sign, digits) = match zone.trim_start().split_at_checked(1) {
        Some(("+", digits)) => (1, digits),
        Some(("-", digits)) => (-1, digits),
        _ => return zone.is_empty().then_some(Offset::UTC),
    };
    // Go and JavaScript name the zone after its offset, as in `+0100 CET`.
    let (digits, name) = digits.split_once(' ').unwrap_or((digits, ""));
    if name.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let unpunctuated = || digits.split_at_checked(2).filter(|_| digits.len() == 4);
    let (hours, minutes) = digits.split_once(':').or_else(unpunctuated).unwrap_or((digits, "0"));
    let part = |digits, limit| number(digits, 2).map(i32::from).filter(|n| (0..limit).contains(n));
    Offset::from_seconds(sign * (part(hours, 24)? * 3600 + part(minutes, 60)? * 60)).ok()
}

/// `text` without the one of two endings that it has, and whether that was the second.
fn strip_either<'a>(text: &'a str, first: &str, second: &str) -> (&'a str, Option<bool>) {
    (text.strip_suffix(first).map(|rest| (rest, Some(false))))
        .or_else(|| text.strip_suffix(second).map(|rest| (rest, Some(true))))
        .unwrap_or((text, None))
}
