//! The Rust types that a builder and an editor take as values.

use std::time::{SystemTime, UNIX_EPOCH};

use super::CellProblem;
use crate::{Time, Value};

/// A Rust value that can be an attribute's value.
///
/// Besides all that is `Into<Value>`, there are:
///
/// - `u64`, `usize`, `isize`, `i128` and `u128`, as long as the number fits an `i64`;
/// - `f32`, by the digits that it prints as, so that `0.1_f32` equals `0.1` in a query;
/// - [`SystemTime`], cut to the microsecond;
/// - an `Option` of any of them, where `None` is missing.
pub trait IntoValue {
    /// The value, unless it is missing.
    ///
    /// # Errors
    ///
    /// If no attribute can hold it.
    fn into_value(self) -> Result<Option<Value>, CellProblem>;
}

impl<T: Into<Value>> IntoValue for T {
    fn into_value(self) -> Result<Option<Value>, CellProblem> {
        Ok(Some(self.into()))
    }
}

impl<T: IntoValue> IntoValue for Option<T> {
    fn into_value(self) -> Result<Option<Value>, CellProblem> {
        self.map_or(Ok(None), T::into_value)
    }
}

macro_rules! wide_integers {
    ($($integer:ty),+) => {$(
        impl IntoValue for $integer {
            fn into_value(self) -> Result<Option<Value>, CellProblem> {
                match i64::try_from(self) {
                    Ok(int) => Ok(Some(Value::Int(int))),
                    Err(_) => Err(CellProblem::Range { value: self.to_string() }),
                }
            }
        }
    )+};
}

wide_integers!(u64, usize, isize, i128, u128);

impl IntoValue for f32 {
    fn into_value(self) -> Result<Option<Value>, CellProblem> {
        // A cast would make 0.1 into 0.10000000149011612.
        Ok(Some(Value::Float(self.to_string().parse().expect("a float prints as a number"))))
    }
}

impl IntoValue for SystemTime {
    fn into_value(self) -> Result<Option<Value>, CellProblem> {
        let nanos = match self.duration_since(UNIX_EPOCH) {
            Ok(after) => after.as_nanos().cast_signed(),
            Err(before) => -before.duration().as_nanos().cast_signed(),
        };
        time_from_unix_nanos(nanos).map(|time| Some(Value::Time(time)))
    }
}

pub(super) fn time_from_unix_nanos(nanos: i128) -> Result<Time, CellProblem> {
    let time = nanos.div_euclid(1000).try_into().ok().and_then(Time::from_unix_micros);
    let seconds = nanos / 1_000_000_000;
    time.ok_or_else(|| CellProblem::Range { value: format!("{seconds} seconds after 1970") })
}
