//! Groups the keys of a column into the ranges of a [`Step`].

use std::fmt;

use jiff::civil;

use super::bin_table::next_edge;
use crate::value::Step;
use crate::value::domain::{Domain, float_key, key_float};
use crate::{Date, Decimal, Time, TimeZone, Value};

/// What the members in one row of a facet have in common, for one attribute.
///
/// It prints as the value, the start of the range, `2026-03`, `2026-Q1`, `2026` or nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Bin {
    /// This value.
    Value(Value),
    /// A value from this one up to, but not including, the next step.
    From(Value),
    /// A day of the month that starts on this date.
    Month(Date),
    /// A day of the quarter that starts on this date.
    Quarter(Date),
    /// A day of the year that starts on this date.
    Year(Date),
    /// No value.
    Missing,
}

impl fmt::Display for Bin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) | Self::From(value) => value.fmt(f),
            Self::Month(start) => f.pad(&start.to_string()[.."2026-03".len()]),
            Self::Quarter(start) => {
                let start = start.to_civil();
                f.pad(&format!("{:04}-Q{}", start.year(), (start.month() + 2) / 3))
            }
            Self::Missing => f.pad(""),
            Self::Year(start) => f.pad(&start.to_string()[.."2026".len()]),
        }
    }
}

/// A step, fitted to a column. It maps the column's keys to bins, which sort as the keys do.
#[derive(Clone)]
pub(in crate::index) struct Bins {
    domain: Domain,
    width: Width,
    /// Where the days of times begin, unless that is in UTC.
    zone: Option<TimeZone>,
}

#[derive(Clone, Copy)]
enum Width {
    /// Each key is its own bin.
    Key,
    /// A bin is named by the smallest key that it could hold. A key times `factor` has `scale`
    /// places, and so has `size`.
    Units {
        size: i128,
        factor: i128,
        scale: u8,
    },
    /// A bin is named by the key of its start.
    Float(Decimal),
    /// A bin is named by its first microsecond.
    Hour,
    /// These are named by their first day.
    Days(i64),
    Month,
    Quarter,
    Year,
}

impl Bins {
    pub(super) fn each_value(domain: Domain) -> Self {
        Self { domain, width: Width::Key, zone: None }
    }

    /// `None` if the step does not suit the column.
    pub(in crate::index) fn new(
        domain: Domain,
        step: Step,
        zone: Option<&TimeZone>,
    ) -> Option<Self> {
        let width = match (domain, step) {
            (_, Step::Size(size)) if size.units() <= 0 => return None,
            (Domain::Int | Domain::Decimal(_), Step::Size(size)) => {
                let scale = domain.scale().max(size.scale());
                let size = size.units_at(scale).filter(|&size| size < 1 << 124)?;
                Width::Units { size, factor: 10_i128.pow((scale - domain.scale()).into()), scale }
            }
            (Domain::Float, Step::Size(size)) => Width::Float(size),
            (Domain::Date | Domain::Time, Step::Size(days)) => {
                Width::Days(i32::try_from(days.units_at(0)?).ok()?.into())
            }
            (Domain::Time, Step::Hour) => Width::Hour,
            (Domain::Date | Domain::Time, Step::Day) => Width::Days(1),
            (Domain::Date | Domain::Time, Step::Week) => Width::Days(7),
            (Domain::Date | Domain::Time, Step::Quarter) => Width::Quarter,
            (Domain::Date | Domain::Time, Step::Month) => Width::Month,
            (Domain::Date | Domain::Time, Step::Year) => Width::Year,
            _ => return None,
        };
        Some(Self { domain, width, zone: zone.filter(|&zone| *zone != TimeZone::UTC).cloned() })
    }

    pub(super) fn is_each_value(&self) -> bool {
        matches!(self.width, Width::Key)
    }

    /// The bin of a key. A key that is no value, as only a damaged file has, gets no [`label`](Self::label).
    #[inline]
    pub(in crate::index) fn of(&self, key: i64) -> i64 {
        const MONDAY: i64 = 4;
        let first_day = |start: &dyn Fn(Date) -> i64| self.day(key).map_or(i64::MIN, start);
        match self.width {
            Width::Key => key,
            Width::Units { size, factor: 1, .. } if let Ok(size) = i64::try_from(size) => {
                key.saturating_sub(key.rem_euclid(size))
            }
            Width::Units { size, factor, .. } => {
                let beyond_start = (i128::from(key) * factor).rem_euclid(size) / factor;
                (i128::from(key) - beyond_start).try_into().unwrap_or(i64::MIN)
            }
            Width::Float(size) => float_key(float_start(key_float(key), size)),
            Width::Hour => Time::from_unix_micros(key).map_or(i64::MIN, |time| {
                self.zone.as_ref().unwrap_or(&TimeZone::UTC).hour_of(time).unix_micros()
            }),
            Width::Quarter => first_day(&|date| {
                let day = date.to_civil();
                let first = civil::date(day.year(), (day.month() - 1) / 3 * 3 + 1, 1);
                date.unix_days() - i64::from(day.day_of_year() - first.day_of_year())
            }),
            Width::Days(size) => first_day(&|date| {
                let day = date.unix_days();
                (day - (day - MONDAY).rem_euclid(size)).max(Date::MIN.unix_days())
            }),
            Width::Month => {
                first_day(&|date| date.unix_days() + 1 - i64::from(date.to_civil().day()))
            }
            Width::Year => {
                first_day(&|date| date.unix_days() + 1 - i64::from(date.to_civil().day_of_year()))
            }
        }
    }

    pub(in crate::index) fn label(&self, bin: i64) -> Option<Bin> {
        Some(match self.width {
            Width::Key => Bin::Value(self.domain.value(bin)?),
            Width::Units { size, factor, scale } => {
                let start = (i128::from(bin) * factor).div_euclid(size) * size;
                Bin::From(match i64::try_from(start) {
                    Ok(int) if self.domain == Domain::Int && scale == 0 => int.into(),
                    _ => Decimal::new(start, scale)?.into(),
                })
            }
            Width::Float(_) | Width::Hour => Bin::From(self.domain.value(bin)?),
            Width::Days(_) => Bin::From(Date::from_unix_days(bin)?.into()),
            Width::Month => Bin::Month(Date::from_unix_days(bin)?),
            Width::Quarter => Bin::Quarter(Date::from_unix_days(bin)?),
            Width::Year => Bin::Year(Date::from_unix_days(bin)?),
        })
    }

    /// The bins after `low` and before `high` that could hold a value. None leads up to an infinity.
    pub(in crate::index) fn between(&self, low: i64, high: i64) -> impl Iterator<Item = i64> {
        let is_infinite = |bin| self.domain == Domain::Float && key_float(bin).is_infinite();
        let first = self.first_key(low);
        let last = if is_infinite(low) || is_infinite(high) { first } else { self.first_key(high) };
        let bin_at = move |offset| self.of(first.saturating_add_unsigned(offset));
        let edges = std::iter::successors(Some(0), move |&start| {
            next_edge(start, last.abs_diff(first), bin_at)
        });
        edges.map(bin_at).filter(move |&bin| low < bin && bin < high)
    }

    /// The smallest key in a bin.
    fn first_key(&self, bin: i64) -> i64 {
        let is_day = self.domain == Domain::Time && !matches!(self.width, Width::Key | Width::Hour);
        match Date::from_unix_days(bin).filter(|_| is_day) {
            Some(day) => self.zone.as_ref().unwrap_or(&TimeZone::UTC).start_of(day).unix_micros(),
            None => bin,
        }
    }

    fn day(&self, key: i64) -> Option<Date> {
        match self.domain {
            Domain::Time => {
                let time = Time::from_unix_micros(key)?;
                Some(self.zone.as_ref().map_or_else(|| time.date(), |zone| zone.day_of(time)))
            }
            _ => Date::from_unix_days(key),
        }
    }
}

/// The start of the step that `float` is in. Starts are the floats nearest to the exact multiples,
/// so that 0.3 is in the step from 0.3, although 0.3 / 0.1 is just under 3.
fn float_start(float: f64, size: Decimal) -> f64 {
    const EXACT: u64 = 1 << f64::MANTISSA_DIGITS;
    let (units, power) = (size.units() as f64, 10_u64.pow(size.scale().into()) as f64);
    // Far from zero, floats lie further apart than steps do, so each is the start of one. So is
    // each infinity.
    let steps = Some(float / (units / power)).filter(|steps| steps.abs() < (2 * EXACT) as f64);
    let Some(mut steps) = steps.map(|steps| steps.floor() as i64) else { return float };
    let start = |steps: i64| match size.units().checked_mul(steps.into()) {
        // Both operands are exact, so this rounds once, and is much quicker than the next.
        Some(units) if units.unsigned_abs() <= EXACT.into() => units as i64 as f64 / power,
        Some(units) => {
            Decimal::new(units, size.scale()).expect("the scale is a decimal's").to_f64()
        }
        None => steps as f64 * units / power,
    };
    // The estimate is off by a few steps at most.
    while start(steps + 1) <= float {
        steps += 1;
    }
    while start(steps) > float {
        steps -= 1;
    }
    start(steps)
}
