//! Sums, extremes and percentiles, from the bit slices.

use std::sync::Arc;

use super::axis::Axis;
use super::float_sum::FloatSum;
use crate::index::eval::{Mask, threads_for};
use crate::index::plan::{Content, Field, Numbers};
use crate::index::{Cancellation, Cancelled, IndexError, QueryProblem, Selection};
use crate::sys::simd::Cpu;
use crate::sys::threads;
use crate::value::domain::{Domain, key_float};
use crate::{Date, Decimal, Kind, Value};

/// A summary of an audience's numbers or dates. Made by [`Selection::stats`].
///
/// Without any value, the sum is 0 and the rest are `None`. Percentiles are by nearest rank, so
/// each is a value that a member has. Floats that include both infinities have no sum or mean.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Stats {
    /// The members that have a value. For a list of dates, the items of all members.
    pub count: u64,
    /// As [`Selection::sum`] gives it. Dates and times have none.
    pub sum: Option<Value>,
    /// The smallest value.
    pub min: Option<Value>,
    /// The largest value.
    pub max: Option<Value>,
    /// A float for numbers, and the nearest day or microsecond for dates and times.
    pub mean: Option<Value>,
    /// The median.
    pub p50: Option<Value>,
    /// The 90th percentile.
    pub p90: Option<Value>,
    /// The 99th percentile.
    pub p99: Option<Value>,
}

impl Selection {
    /// Summarizes the members' values of a number, flag, tag, date, time or list of dates.
    ///
    /// It takes a few passes over each bit slice, and sorts nothing.
    ///
    /// ```
    /// use ewah::{TagIndex, Value};
    ///
    /// let mut builder = TagIndex::builder();
    /// for (id, age) in [(1, 31), (2, 45), (3, 27)] {
    ///     builder.add(id, ["programmer"])?.set("age", age)?;
    /// }
    /// let index = builder.build()?;
    ///
    /// let ages = index.select("programmer")?.stats("age")?;
    /// assert_eq!((ages.count, ages.p50), (3, Some(Value::Int(31))));
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the attribute is unknown or is text, the file is damaged, or the job is cancelled.
    pub fn stats(&self, attribute: &str) -> Result<Stats, IndexError> {
        let field = Field::find(self.file(), attribute)?;
        match &field.content {
            Content::Numbers(numbers) => self.of_numbers(numbers),
            Content::Values(_) if field.kind == Kind::Date => self.of_date_list(field),
            Content::Values(_) => Err(field.not_a_number()),
        }
    }

    /// The sum of the members' values of a number, flag or tag, in one pass over its bit slices.
    ///
    /// Integers, flags and decimals give an exact [`Value::Decimal`], which cannot overflow. Floats
    /// are added exactly and rounded once, to infinity if the result is past the largest `f64`.
    ///
    /// # Errors
    ///
    /// If the attribute is unknown or is not a number, the members have both infinities, the file
    /// is damaged, or the job is cancelled.
    pub fn sum(&self, attribute: &str) -> Result<Value, IndexError> {
        let field = Field::find(self.file(), attribute)?;
        let (name, kind) = (field.name.to_owned(), field.kind);
        let numbers = field.into_numbers()?;
        let total = Total::of(&numbers, &*self.valued(&numbers)?, self.cancellation())?;
        total.sum(numbers.domain).ok_or_else(|| match kind {
            Kind::Float => QueryProblem::UndefinedSum { name }.into(),
            _ => QueryProblem::NoSum { name, kind }.into(),
        })
    }

    /// The members that have a value.
    fn valued(&self, numbers: &Numbers<'_>) -> Result<Arc<Mask>, Cancelled> {
        self.cancellation().check()?;
        let (members, everyone) = (self.mask(), self.file().profiles());
        let is_complete = numbers.present.as_set().is_some_and(|set| set.len() == everyone);
        if is_complete {
            return Ok(Arc::clone(members));
        }
        members.try_narrow(&numbers.present, self.cancellation()).map(Arc::new)
    }

    fn of_numbers(&self, numbers: &Numbers<'_>) -> Result<Stats, IndexError> {
        let (rows, cancellation) = (self.valued(numbers)?, self.cancellation());
        let (count, total) = (rows.len(), Total::of(numbers, &rows, cancellation)?);
        let at = |rank: u64| {
            let (_, stored) = numbers.largest(&rows, count - rank as u32, 1, cancellation)?[0];
            Ok(numbers.value(numbers.scale.key(stored))?)
        };
        Stats::new(count.into(), total.sum(numbers.domain), total.mean(numbers.domain, count), at)
    }

    fn of_date_list(&self, field: Field<'_>) -> Result<Stats, IndexError> {
        let Content::Values(values) = field.content else { unreachable!("the caller matched it") };
        let counts =
            Axis::plain(self.file(), field).counts(self.mask(), None, self.cancellation())?;
        // Each day that some member has, and the items up to and including it.
        let (mut days, mut count, mut total) = (Vec::new(), 0, 0);
        for (position, members) in counts {
            let day = values.date(position as u64)?;
            count += u64::from(members);
            total += i128::from(members) * i128::from(day.unix_days());
            days.push((day, count));
        }
        let mean = nearest_mean(total, count).and_then(Date::from_unix_days).map(Value::Date);
        let at = |rank| Ok(days[days.partition_point(|&(_, items)| items < rank)].0.into());
        Stats::new(count, None, mean, at)
    }
}

impl Stats {
    /// `at` gives the value of a rank, which counts from 1 for the smallest.
    fn new(
        count: u64,
        sum: Option<Value>,
        mean: Option<Value>,
        at: impl Fn(u64) -> Result<Value, IndexError>,
    ) -> Result<Self, IndexError> {
        let percentile = |percent: u64| {
            (count > 0).then(|| at((percent * count).div_ceil(100).max(1))).transpose()
        };
        let (min, max) = (percentile(0)?, percentile(100)?);
        let (p50, p90, p99) = (percentile(50)?, percentile(90)?, percentile(99)?);
        Ok(Self { count, sum, min, max, mean, p50, p90, p99 })
    }
}

enum Total {
    Keys(i128),
    Floats(FloatSum),
}

impl Total {
    fn of(
        numbers: &Numbers<'_>,
        rows: &Mask,
        cancellation: &Cancellation,
    ) -> Result<Self, IndexError> {
        let bits = numbers.slices.bits();
        let most = threads_for(rows.bytes() * bits.len());
        if numbers.domain == Domain::Float {
            // The bits of a float have no fixed weights, so each value is read back.
            let sums = threads::share(most, rows.filled_tiles(), |tiles| {
                let mut sum = FloatSum::new();
                for (tile, words) in tiles {
                    cancellation.check()?;
                    let add = |_, stored| sum.add(key_float(numbers.scale.key(stored)));
                    numbers.slices.tile(tile, Cpu::best()).for_each(words, add);
                }
                Ok::<_, Cancelled>(sum)
            });
            let mut total = FloatSum::new();
            for sum in sums {
                total.add_sum(&sum?);
            }
            return Ok(Self::Floats(total));
        }
        let counts = threads::map(most, bits.iter(), |bit| {
            cancellation.check().map(|()| rows.count_in(bit))
        });
        let mut stored = 0;
        for (bit, count) in counts.into_iter().enumerate() {
            stored += i128::from(count?) << bit;
        }
        let base = i128::from(numbers.scale.base) * i128::from(rows.len());
        let keys =
            stored.checked_mul(numbers.scale.step.into()).and_then(|sum| sum.checked_add(base));
        keys.map(Self::Keys).ok_or_else(|| numbers.out_of_range().into())
    }

    fn sum(&self, domain: Domain) -> Option<Value> {
        match (self, domain) {
            (_, Domain::Date | Domain::Time) => None,
            (Self::Keys(units), _) => Decimal::new(*units, domain.scale()).map(Value::Decimal),
            (Self::Floats(sum), _) => sum.over(1).map(Value::Float),
        }
    }

    fn mean(&self, domain: Domain, count: u32) -> Option<Value> {
        match (self, domain) {
            _ if count == 0 => None,
            (Self::Floats(sum), _) => sum.over(count).map(Value::Float),
            (Self::Keys(keys), Domain::Date | Domain::Time) => {
                domain.value(nearest_mean(*keys, count.into())?)
            }
            (Self::Keys(units), _) => Some(quotient(*units, count, domain.scale()).into()),
        }
    }
}

fn nearest_mean(total: i128, count: u64) -> Option<i64> {
    total.checked_add((count / 2).into())?.checked_div_euclid(count.into())?.try_into().ok()
}

/// `units / count / 10^scale`, by way of its digits. Dividing floats would round three times, and
/// could put a mean outside the values.
fn quotient(units: i128, count: u32, scale: u8) -> f64 {
    let (magnitude, count) = (units.unsigned_abs(), u128::from(count));
    let (whole, fraction) = (magnitude / count, magnitude % count * 10_u128.pow(28) / count);
    let digits = format!("{whole}.{fraction:028}e-{scale}");
    digits.parse::<f64>().expect("these are a number's digits").copysign(units as f64)
}
