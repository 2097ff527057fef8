//! Exact sums and means of one profile's events.

use std::mem::take;
use std::ops::Range;

use super::{Tally, WideKey};
use crate::index::eval::{EventBatch, FloatSum, nearest_mean, quotient};
use crate::value::domain::{Domain, float_key, key_float};

/// Of anything but floats. No log has enough events to overflow it.
pub(super) struct ExactSum {
    keys: i128,
    count: u64,
    /// The column's domain, if the mean is wanted.
    mean_in: Option<Domain>,
}

impl ExactSum {
    pub(super) fn sum() -> Self {
        Self { keys: 0, count: 0, mean_in: None }
    }

    pub(super) fn mean(domain: Domain) -> Self {
        Self { mean_in: Some(domain), ..Self::sum() }
    }
}

impl Tally for ExactSum {
    #[inline]
    fn add(&mut self, batch: &EventBatch, run: Range<usize>) {
        self.count += run.len() as u64;
        for &key in &batch.keys[0][run] {
            self.keys += i128::from(key);
        }
    }

    #[inline]
    fn take(&mut self) -> Option<WideKey> {
        let (keys, count) = (take(&mut self.keys), take(&mut self.count));
        match self.mean_in {
            None => Some(keys),
            Some(Domain::Date | Domain::Time) => nearest_mean(keys, count).map(WideKey::from),
            Some(domain) => Some(float_key(quotient(keys, count, domain.scale())).into()),
        }
    }
}

/// Two floats hold most sums exactly, and are much quicker to round than a [`FloatSum`].
#[derive(Default)]
pub(super) struct FloatTotal {
    high: f64,
    low: f64,
    /// The addends that the two could not take without rounding.
    rest: Option<FloatSum>,
    has_infinity: bool,
    count: u64,
    is_mean: bool,
}

impl FloatTotal {
    pub(super) fn sum() -> Self {
        Self::default()
    }

    pub(super) fn mean() -> Self {
        Self { is_mean: true, ..Self::default() }
    }
}

impl Tally for FloatTotal {
    #[inline]
    fn add(&mut self, batch: &EventBatch, run: Range<usize>) {
        self.count += run.len() as u64;
        for &key in &batch.keys[0][run] {
            let float = key_float(key);
            let (high, error) = sum_and_error(self.high, float);
            let (low, lost) = sum_and_error(self.low, error);
            if lost == 0.0 {
                (self.high, self.low) = (high, low);
            } else {
                self.has_infinity |= float.is_infinite();
                self.rest.get_or_insert_default().add(float);
            }
        }
    }

    fn take(&mut self) -> Option<WideKey> {
        let Self { high, low, rest, has_infinity, count, is_mean } = take(self);
        self.is_mean = is_mean;
        let divisor = if is_mean { count } else { 1 };
        let total = match rest {
            None if divisor == 1 || low == 0.0 => (high + low) / divisor as f64,
            rest => {
                let mut all = rest.unwrap_or_default();
                all.add(high);
                all.add(low);
                all.over(divisor)?
            }
        };
        let key = WideKey::from(float_key(total));
        // An overflow gets a key that no float has, so that it is never taken for infinity.
        Some(if total.is_infinite() && !has_infinity { 2 * key } else { key })
    }
}

/// The rounded sum and what it lacks of the exact one, which is NaN if anything is infinite.
#[inline]
fn sum_and_error(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let part_of_b = sum - a;
    (sum, (a - (sum - part_of_b)) + (b - part_of_b))
}
