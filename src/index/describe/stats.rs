//! Sums, extremes and percentiles, from the bit slices.

use std::sync::Arc;

use super::axis::Axis;
use super::total::{Total, nearest_mean};
use crate::index::eval::Mask;
use crate::index::plan::{Content, Field, Numbers};
use crate::index::{Cancelled, IndexError, QueryProblem, Selection};
use crate::value::domain::Domain;
use crate::{Date, Kind, Value};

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
    /// It takes one pass over the bit slices, or a few if the numbers are wide.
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
            Content::Values(_) | Content::Texts(_) => Err(field.not_a_number()),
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
        let valued = numbers.valued(self.mask(), self.cancellation())?;
        Ok(valued.map_or_else(|| Arc::clone(self.mask()), Arc::new))
    }

    fn of_numbers(&self, numbers: &Numbers<'_>) -> Result<Stats, IndexError> {
        let (rows, cancellation) = (self.valued(numbers)?, self.cancellation());
        let count = rows.len();
        let ranks = Vec::from_iter(ranks(count.into()).map(|rank| rank as u32));
        let ranked = numbers.at_ranks(&rows, &ranks, cancellation)?;
        let total = match ranked.sum {
            Some(sum) if numbers.domain != Domain::Float => Total::of_stored(numbers, sum, count)?,
            _ => Total::of(numbers, &rows, cancellation)?,
        };
        let values = ranked.stored.iter().map(|&stored| numbers.value(numbers.scale.key(stored)));
        let values = values.collect::<Result<Vec<_>, _>>()?;
        let (sum, mean) = (total.sum(numbers.domain), total.mean(numbers.domain));
        Ok(Stats::new(count.into(), sum, mean, values))
    }

    fn of_date_list(&self, field: Field<'_>) -> Result<Stats, IndexError> {
        let Content::Values(values) = field.content else { unreachable!("the caller matched it") };
        let axis = Axis::plain(self.file(), field, self.cancellation())?;
        let counts = axis.counts(self.mask(), None, self.cancellation())?;
        // Each day that some member has, and the items up to and including it.
        let (mut days, mut count, mut total) = (Vec::new(), 0, 0);
        for (position, members) in counts {
            let day = values.date(position as u64)?;
            count += u64::from(members);
            total += i128::from(members) * i128::from(day.unix_days());
            days.push((day, count));
        }
        let mean = nearest_mean(total, count).and_then(Date::from_unix_days).map(Value::Date);
        let at = |rank| days[days.partition_point(|&(_, items)| items <= rank)].0.into();
        Ok(Stats::new(count, None, mean, ranks(count).map(at).collect()))
    }
}

/// The ranks of the minimum, the percentiles and the maximum among `count` values, if there are
/// any. They count from 0 for the smallest.
fn ranks(count: u64) -> impl Iterator<Item = u64> {
    let percents = [0, 50, 90, 99, 100].into_iter().filter(move |_| count > 0);
    percents.map(move |percent| (percent * count).div_ceil(100).saturating_sub(1))
}

impl Stats {
    /// `ranked` has the value at each of the [`ranks`].
    fn new(count: u64, sum: Option<Value>, mean: Option<Value>, ranked: Vec<Value>) -> Self {
        let mut ranked = ranked.into_iter();
        let [min, p50, p90, p99, max] = std::array::from_fn(|_| ranked.next());
        Self { count, sum, min, max, mean, p50, p90, p99 }
    }
}
