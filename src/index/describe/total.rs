//! An exact sum with its count, which merges with others in any order.

use crate::index::eval::{FloatSum, Mask, nearest_mean, quotient, threads_for};
use crate::index::plan::Numbers;
use crate::index::{Cancellation, Cancelled, IndexError};
use crate::sys::simd::Cpu;
use crate::sys::threads;
use crate::value::domain::{Domain, key_float};
use crate::{Decimal, Value};

/// The total of some values of one domain.
#[derive(Clone, Default)]
pub(in crate::index) struct Total {
    count: u64,
    /// The sum of the keys, unless they are those of floats.
    keys: i128,
    floats: FloatSum,
}

impl Total {
    /// All of `rows` must have a value.
    pub(super) fn of(
        numbers: &Numbers<'_>,
        rows: &Mask,
        cancellation: &Cancellation,
    ) -> Result<Self, IndexError> {
        let bits = numbers.slices.bits();
        let most = threads_for(rows.bytes() * bits.len());
        if numbers.domain == Domain::Float {
            // The bits of a float have no fixed weights, so each value is read back.
            let by_thread = threads::share(most, rows.filled_tiles(), |tiles| {
                let mut total = Self::default();
                for (tile, words) in tiles {
                    cancellation.check()?;
                    let add = |_, stored| total.add(numbers, stored);
                    numbers.slices.tile(tile, Cpu::best()).for_each(words, add);
                }
                Ok::<_, Cancelled>(total)
            });
            let mut total = Self::default();
            for own in by_thread {
                total.merge(&own?);
            }
            return Ok(total);
        }
        let counts = threads::map(most, bits.iter(), |bit| {
            cancellation.check().map(|()| rows.count_in(bit))
        });
        let mut stored = 0;
        for (bit, count) in counts.into_iter().enumerate() {
            stored += i128::from(count?) << bit;
        }
        Self::of_stored(numbers, stored, rows.len())
    }

    /// The total of `count` keys whose stored numbers add up to `stored`.
    pub(super) fn of_stored(
        numbers: &Numbers<'_>,
        stored: i128,
        count: u32,
    ) -> Result<Self, IndexError> {
        let base = i128::from(numbers.scale.base) * i128::from(count);
        let keys =
            stored.checked_mul(numbers.scale.step.into()).and_then(|sum| sum.checked_add(base));
        let keys = keys.ok_or_else(|| numbers.out_of_range())?;
        Ok(Self { count: count.into(), keys, floats: FloatSum::default() })
    }

    #[inline]
    pub(in crate::index) fn add(&mut self, numbers: &Numbers<'_>, stored: u64) {
        let key = numbers.scale.key(stored);
        self.count += 1;
        if numbers.domain == Domain::Float {
            self.floats.add(key_float(key));
        } else {
            self.keys += i128::from(key);
        }
    }

    /// Adds a key that is not a float's, so many `times`.
    pub(super) fn add_repeated(&mut self, key: i64, times: u64) {
        self.count += times;
        self.keys += i128::from(key) * i128::from(times);
    }

    pub(in crate::index) fn merge(&mut self, other: &Self) {
        self.count += other.count;
        // Only a damaged file comes near the limit.
        self.keys = self.keys.saturating_add(other.keys);
        self.floats.add_sum(&other.floats);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub(in crate::index) fn sum(&self, domain: Domain) -> Option<Value> {
        match domain {
            Domain::Date | Domain::Time => None,
            Domain::Float => self.floats.over(1).map(Value::Float),
            _ => Decimal::new(self.keys, domain.scale()).map(Value::Decimal),
        }
    }

    pub(super) fn mean(&self, domain: Domain) -> Option<Value> {
        match domain {
            _ if self.is_empty() => None,
            Domain::Date | Domain::Time => domain.value(nearest_mean(self.keys, self.count)?),
            Domain::Float => self.floats.over(self.count).map(Value::Float),
            _ => Some(quotient(self.keys, self.count, domain.scale()).into()),
        }
    }
}
