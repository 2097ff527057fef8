//! Reads the values of a batch's column as keys, with their positions for codes.

use jiff::{SignedDuration, civil};

use super::Numbers;
use super::numbers::smallest_scale;
use crate::batch::{CellProblem, Values, Zoning};
use crate::value::domain::{Domain, float_key};
use crate::value::nearest_float;
use crate::{Decimal, Time, TimeZone};

/// The keys of `values`, where text counts as missing, or else the position of a value that has
/// none. Decimals keep their scale if all fit it, and otherwise get the smallest that is exact.
pub(super) fn of(values: &Values, zone: &TimeZone) -> Result<Numbers, (usize, CellProblem)> {
    let numbers = match values {
        Values::Flags(flags) => map(Domain::Flag, flags, |flag| Some(flag.into())),
        Values::Ints(ints) => Ok(Numbers { domain: Domain::Int, keys: ints.clone() }),
        Values::Unsigned(ints) => map(Domain::Int, ints, |int| int.try_into().ok()),
        Values::Decimals { units, scale } => of_decimals(units, *scale),
        Values::Floats(floats) => {
            let key = |float: &Option<f64>| float.filter(|float| !float.is_nan()).map(float_key);
            Ok(Numbers { domain: Domain::Float, keys: floats.iter().map(key).collect() })
        }
        Values::Dates(dates) => map(Domain::Date, dates, |date| Some(date.unix_days())),
        Values::Times(clocks, Zoning::Local) if *zone != TimeZone::UTC => {
            map(Domain::Time, clocks, |clock| instant_at(clock, zone).map(Time::unix_micros))
        }
        Values::Times(times, _) => map(Domain::Time, times, |time| Some(time.unix_micros())),
        Values::Texts(_) | Values::Missing(_) => {
            Ok(Numbers { domain: Domain::Flag, keys: vec![None; values.len()] })
        }
    };
    numbers.map_err(|position| {
        let value = values.get(position).map(|value| value.to_string()).unwrap_or_default();
        match values {
            Values::Decimals { .. } => (position, CellProblem::Digits { value }),
            _ => (position, CellProblem::Range { value }),
        }
    })
}

/// Rounds where need be.
pub(super) fn of_decimals_as_floats(units: &[Option<i128>], scale: u8) -> Numbers {
    let key = |units: &Option<i128>| units.map(|units| float_key(nearest_float(units, scale)));
    Numbers { domain: Domain::Float, keys: units.iter().map(key).collect() }
}

fn of_decimals(units: &[Option<i128>], stated: u8) -> Result<Numbers, usize> {
    if stated <= Decimal::MAX_SCALE
        && let Ok(numbers) = map(Domain::Decimal(stated), units, |units| units.try_into().ok())
    {
        return Ok(numbers);
    }
    let scale = smallest_scale(units.iter().flatten().copied(), stated).min(Decimal::MAX_SCALE);
    let factor = 10_i128.checked_pow((stated - scale).into());
    map(Domain::Decimal(scale), units, |units| match factor {
        Some(factor) if units % factor == 0 => (units / factor).try_into().ok(),
        _ => (units == 0).then_some(0),
    })
}

/// The instant at which clocks in `zone` show what those in UTC show at `clock`.
fn instant_at(clock: Time, zone: &TimeZone) -> Option<Time> {
    let since_1970 = SignedDuration::from_micros(clock.unix_micros());
    zone.time_at(civil::datetime(1970, 1, 1, 0, 0, 0, 0).checked_add(since_1970).ok()?)
}

fn map<T: Copy>(
    domain: Domain,
    values: &[Option<T>],
    key: impl Fn(T) -> Option<i64>,
) -> Result<Numbers, usize> {
    let mut keys = Vec::with_capacity(values.len());
    for value in values {
        keys.push(match *value {
            Some(value) => Some(key(value).ok_or(keys.len())?),
            None => None,
        });
    }
    Ok(Numbers { domain, keys })
}
