//! Sums, extremes and percentiles, from the bit slices.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::axis::Axis;
use super::percentiles::keys_at_ranks;
use super::source::Source;
use super::total::Total;
use crate::index::eval::Mask;
use crate::index::plan::{Content, Numbers};
use crate::index::{Cancellation, IndexError, QueryProblem, Selection, across};
use crate::value::Shape;
use crate::value::domain::Domain;
use crate::{Kind, Value};

/// A summary of an audience's numbers or dates. Made by [`Selection::stats`].
///
/// Without any value, the sum is 0 and the rest are `None`. Percentiles are by nearest rank, so
/// each is a value that a member has. Floats that include both infinities have no sum or mean.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Stats {
    /// The members that have a value. For a list, the items of all members.
    pub count: u64,
    /// As [`Selection::sum`] gives it. Dates, times and lists have none.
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
    /// Summarizes the members' values of a number, flag, tag, date, time, list of integers or dates, or
    /// [measure](crate::query::measure).
    ///
    /// It takes one pass over the bit slices, or a few if the numbers are wide or in several parts.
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
        let source = Source::for_members(&[self], attribute)?;
        let Some(domain) = source.domain else { return Err(source.not_a_number().into()) };
        if source.shape != Shape::One {
            return Stats::of_list(self, &source, domain);
        }
        let valued = self.valued(&source)?;
        let count = valued.iter().map(|(_, rows)| u64::from(rows.len())).sum();
        let (total, keys) = total_and_ranked(&valued, count, self.cancellation())?;
        let mut values = Vec::new();
        if let Some((numbers, _)) = valued.iter().find(|(_, rows)| rows.len() > 0) {
            values = keys.into_iter().map(|key| numbers.value(key)).collect::<Result<_, _>>()?;
        }
        Ok(Stats::new(count, total.sum(domain), total.mean(domain), values))
    }

    /// The sum of the members' values of a number, flag, tag or [measure](crate::query::measure), in
    /// one pass over its bit slices.
    ///
    /// Integers, flags and decimals give an exact [`Value::Decimal`], which cannot overflow. Floats
    /// are added exactly and rounded once, to infinity if the result is past the largest `f64`.
    ///
    /// # Errors
    ///
    /// If the attribute is unknown or is not a number, the members have both infinities, the file
    /// is damaged, or the job is cancelled.
    pub fn sum(&self, attribute: &str) -> Result<Value, IndexError> {
        let source = Source::for_members(&[self], attribute)?;
        let domain = source.single_domain()?;
        let total = total_of(&self.valued(&source)?, self.cancellation())?;
        let Source { name, kind, .. } = source;
        total.sum(domain).ok_or_else(|| match kind {
            Kind::Float => QueryProblem::UndefinedSum { name }.into(),
            _ => QueryProblem::NoSum { name, kind }.into(),
        })
    }

    /// For each part, its numbers and the members that have one.
    pub(super) fn valued<'a>(
        &'a self,
        source: &'a Source,
    ) -> Result<Vec<(Numbers<'a>, Arc<Mask>)>, IndexError> {
        across(self.parts(), |part| {
            let numbers = source.numbers(part.file())?;
            let valued = numbers.valued(part.mask(), self.cancellation())?;
            Ok((numbers, valued.map_or_else(|| Arc::clone(part.mask()), Arc::new)))
        })
    }
}

fn total_of(
    parts: &[(Numbers<'_>, Arc<Mask>)],
    cancellation: &Cancellation,
) -> Result<Total, IndexError> {
    let mut total = Total::default();
    for own in across(parts, |(numbers, rows)| Total::of(numbers, rows, cancellation))? {
        total.merge(&own);
    }
    Ok(total)
}

/// The total of the parts' `count` rows, and their keys at the [`ranks`].
fn total_and_ranked(
    parts: &[(Numbers<'_>, Arc<Mask>)],
    count: u64,
    cancellation: &Cancellation,
) -> Result<(Total, Vec<i64>), IndexError> {
    // In one index, the stored numbers can stand for the keys, and the sum is seen on the way.
    if let [(numbers, rows)] = parts {
        let ranks = Vec::from_iter(ranks(count).map(|rank| rank as u32));
        let ranked = numbers.at_ranks(rows, &ranks, cancellation)?;
        let total = match ranked.sum {
            Some(sum) if numbers.domain != Domain::Float => {
                Total::of_stored(numbers, sum, rows.len())?
            }
            _ => Total::of(numbers, rows, cancellation)?,
        };
        return Ok((
            total,
            ranked.stored.iter().map(|&stored| numbers.scale.key(stored)).collect(),
        ));
    }
    Ok((total_of(parts, cancellation)?, keys_at_ranks(parts, ranks(count), cancellation)?))
}

/// The ranks of the minimum, the percentiles and the maximum among `count` values, if there are
/// any. They count from 0 for the smallest.
fn ranks(count: u64) -> impl Iterator<Item = u64> {
    let percents = [0, 50, 90, 99, 100].into_iter().filter(move |_| count > 0);
    percents.map(move |percent| (percent * count).div_ceil(100).saturating_sub(1))
}

impl Stats {
    /// A list is a set, so the sum of its items would miss those that were given twice.
    fn of_list(members: &Selection, source: &Source, domain: Domain) -> Result<Self, IndexError> {
        let cancellation = members.cancellation();
        let by_part = across(members.parts(), |part| {
            let (field, mut keys) = (source.field(part.file())?, Vec::new());
            if let Content::Values(values) = field.content {
                let axis = Axis::plain(part.file(), field, cancellation)?;
                for (position, members) in axis.counts(part.mask(), None, cancellation)? {
                    keys.push((values.number(position as u64)?, members));
                }
            }
            Ok::<_, IndexError>(keys)
        })?;
        let mut members_by_key = BTreeMap::<i64, u64>::new();
        for (key, members) in by_part.into_iter().flatten() {
            *members_by_key.entry(key).or_default() += u64::from(members);
        }
        // Each key that some member has, and the items up to and including it.
        let (mut keys, mut count, mut total) = (Vec::new(), 0, Total::default());
        for (key, members) in members_by_key {
            count += members;
            total.add_repeated(key, members);
            keys.push((key, count));
        }
        let at = |rank| domain.value(keys[keys.partition_point(|&(_, items)| items <= rank)].0);
        Ok(Self::new(count, None, total.mean(domain), ranks(count).filter_map(at).collect()))
    }

    /// `ranked` has the value at each of the [`ranks`].
    fn new(count: u64, sum: Option<Value>, mean: Option<Value>, ranked: Vec<Value>) -> Self {
        let mut ranked = ranked.into_iter();
        let [min, p50, p90, p99, max] = std::array::from_fn(|_| ranked.next());
        Self { count, sum, min, max, mean, p50, p90, p99 }
    }
}
