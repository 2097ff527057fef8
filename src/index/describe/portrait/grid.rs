//! The round numbers, dates and times between two values.

use crate::value::domain::{Domain, float_key, key_float};
use crate::{Date, Time, TimeZone};

pub(super) const MOST_EDGES: usize = 9;

/// The first key of a range.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) key: i64,
    /// How much a reader would rather see it: 100 before 200, and that before 300 or 350.
    pub(super) roundness: u64,
}

/// The finest round grid that has at most [`MOST_EDGES`] edges above `min` and up to `max`.
pub(super) fn edges(domain: Domain, zone: &TimeZone, min: i64, max: i64) -> Vec<Edge> {
    let edges = match domain {
        Domain::Flag | Domain::Int | Domain::Decimal(_) => integers(min, max),
        Domain::Float => floats(key_float(min), key_float(max)),
        Domain::Date => days(min, max),
        Domain::Time => times(min, max, zone),
    };
    let mut edges = edges.unwrap_or_default();
    edges.retain(|edge| min < edge.key && edge.key <= max);
    edges.dedup_by_key(|edge| edge.key);
    edges
}

/// 1, 2, 5, 10, 20 and so on.
fn round_steps() -> impl Iterator<Item = i64> {
    (0..=18).flat_map(|exponent| [1, 2, 5].map(|digit| digit * 10_i64.pow(exponent)))
}

/// The multiples above `min` and up to `max` of the first step that has few enough.
fn multiples(min: i64, max: i64, steps: impl IntoIterator<Item = i64>) -> Option<Vec<i64>> {
    steps.into_iter().find_map(|step| {
        let (below, last) = (min.div_euclid(step), max.div_euclid(step));
        let is_few = last.abs_diff(below) <= MOST_EDGES as u64;
        is_few.then(|| (below..last).map(|factor| (factor + 1) * step).collect())
    })
}

fn roundness(number: i64) -> u64 {
    let mut digits = number.unsigned_abs();
    while digits > 0 && digits.is_multiple_of(10) {
        digits /= 10;
    }
    match digits {
        0 => 16,
        1 => 8,
        2 | 5 => 4,
        3..=9 => 2,
        _ => 1,
    }
}

fn integers(min: i64, max: i64) -> Option<Vec<Edge>> {
    let keys = multiples(min, max, round_steps())?;
    Some(keys.into_iter().map(|key| Edge { key, roundness: roundness(key) }).collect())
}

fn floats(min: f64, max: f64) -> Option<Vec<Edge>> {
    // An infinity is set apart first, since no grid reaches it.
    if max == f64::INFINITY {
        return Some(vec![Edge { key: float_key(max), roundness: 1 }]);
    }
    if min == f64::NEG_INFINITY {
        return Some(vec![Edge { key: float_key(f64::MIN), roundness: 1 }]);
    }
    // Count in units of about a thousandth of the width. The halves cannot overflow.
    let exponent = ((max / 2.0 - min / 2.0).log10().floor() - 3.0).max(-320.0) as i32;
    let float = |units: i64| format!("{units}e{exponent}").parse::<f64>().expect("it is a number");
    let units = |value: f64| (value / float(1)).round() as i64;
    let edges = integers(units(min), units(max))?;
    Some(edges.into_iter().map(|edge| Edge { key: float_key(float(edge.key)), ..edge }).collect())
}

fn days(min: i64, max: i64) -> Option<Vec<Edge>> {
    const MONDAY: i64 = 4;
    let dates: Option<Vec<Date>> = match multiples(min - MONDAY, max - MONDAY, [1, 2, 7, 14]) {
        Some(days) => days.into_iter().map(|day| Date::from_unix_days(day + MONDAY)).collect(),
        None => {
            let month_of = |day| {
                let date = Date::from_unix_days(day)?.to_civil();
                Some(i64::from(date.year()) * 12 + i64::from(date.month()) - 1)
            };
            let steps = [1, 2, 3, 6].into_iter().chain(round_steps().map(|years| 12 * years));
            let months = multiples(month_of(min)?, month_of(max)?, steps)?;
            let first_day = |month: i64| Date::new((month / 12) as i16, (month % 12) as u8 + 1, 1);
            months.into_iter().map(first_day).collect()
        }
    };
    let edge = |date: Date| {
        let roundness = match (date.to_civil().month(), date.to_civil().day()) {
            (1, 1) => 8,
            (_, 1) => 4,
            _ => 2,
        };
        Edge { key: date.unix_days(), roundness }
    };
    Some(dates?.into_iter().map(edge).collect())
}

fn times(min: i64, max: i64, zone: &TimeZone) -> Option<Vec<Edge>> {
    const SECOND: i64 = 1_000_000;
    let day_of = |key| Some(zone.day_of(Time::from_unix_micros(key)?).unix_days());
    let (first_day, last_day) = (day_of(min)?, day_of(max)?);
    if first_day < last_day {
        let start = |edge: Edge| {
            let key = zone.start_of(Date::from_unix_days(edge.key)?).unix_micros();
            Some(Edge { key, ..edge })
        };
        return days(first_day, last_day)?.into_iter().map(start).collect();
    }
    let seconds = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 2 * 3600, 3 * 3600, 6 * 3600];
    let fractions = round_steps().take_while(|&step| step < SECOND);
    let keys = multiples(min, max, fractions.chain(seconds.map(|step| step * SECOND)))?;
    Some(keys.into_iter().map(|key| Edge { key, roundness: 1 }).collect())
}
