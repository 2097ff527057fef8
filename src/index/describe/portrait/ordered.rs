//! What one part tells about a number, date or time. Every answer is in keys, and merges exactly.

use std::collections::BTreeSet;

use super::part::Part;
use super::ranges::KeyRange;
use super::tally::Counts;
use crate::index::eval::{Mask, Node, threads_for};
use crate::index::layout::Column;
use crate::index::plan::{Content, Field, Numbers};
use crate::index::sets::Set;
use crate::index::{Cancellation, Cancelled, IndexError};
use crate::sys::simd::Cpu;
use crate::sys::threads;

pub(super) struct Ordered<'a> {
    part: &'a Part<'a>,
    form: Form<'a>,
}

#[allow(clippy::large_enum_variant, reason = "a job holds one for each part")]
enum Form<'a> {
    /// With the profiles of either side that have a value, unless all have.
    Numbers(Numbers<'a>, Option<Mask>),
    /// A list of dates: those that someone of either side has, ascending.
    Days(Vec<Day<'a>>),
}

struct Day<'a> {
    key: i64,
    rows: Set<'a>,
    /// The profiles of either side that have it.
    count: u32,
}

impl<'a> Ordered<'a> {
    pub(super) fn new(part: &'a Part<'a>, column: &Column<'a>) -> Result<Self, IndexError> {
        let form = match Field::of(part.file, column)?.content {
            Content::Numbers(numbers) => {
                let valued = numbers.valued(&part.either, part.cancellation)?;
                Form::Numbers(numbers, valued)
            }
            Content::Values(dates) => {
                let mut days = Vec::new();
                for position in 0..dates.len() {
                    part.cancellation.check()?;
                    let rows = dates.members(position)?.load(part.file)?;
                    let count = part.either.count_in(&rows);
                    if count > 0 {
                        days.push(Day { key: dates.number(position)?, rows, count });
                    }
                }
                Form::Days(days)
            }
            Content::Texts(_) => unreachable!("only text is stored by row"),
        };
        Ok(Self { part, form })
    }

    /// Adds the keys that occur to `keys`, until that has more than `most`.
    pub(super) fn add_distinct(
        &self,
        keys: &mut BTreeSet<i64>,
        most: usize,
    ) -> Result<(), Cancelled> {
        match &self.form {
            Form::Days(days) => keys.extend(days.iter().take(most + 1).map(|day| day.key)),
            Form::Numbers(numbers, valued) => {
                for (tile, rows) in valued.as_ref().unwrap_or(&self.part.either).filled_tiles() {
                    self.part.cancellation.check()?;
                    if keys.len() > most {
                        break;
                    }
                    numbers.slices.tile(tile, Cpu::best()).tally(rows, |stored, _| {
                        if keys.len() <= most {
                            keys.insert(numbers.scale.key(stored));
                        }
                    });
                }
            }
        }
        Ok(())
    }

    /// The smallest and the largest key that occur in `range`.
    pub(super) fn extremes(&self, range: &KeyRange) -> Result<Option<(i64, i64)>, Cancelled> {
        match &self.form {
            Form::Days(days) => {
                let mut keys = days_in(days, range).map(|day| day.key);
                Ok(keys.next().map(|min| (min, keys.last().unwrap_or(min))))
            }
            Form::Numbers(numbers, valued) => {
                let (first, last) = ((*range.start()).into(), (*range.end()).into());
                let span = numbers.scale.stored(first, last, numbers.bits.len());
                let Some((low, high)) = span else { return Ok(None) };
                let valued = valued.as_ref().unwrap_or(&self.part.either);
                let rows =
                    valued.try_narrow(&numbers.between(low, high), self.part.cancellation)?;
                numbers.extremes(&rows, self.part.cancellation)
            }
        }
    }

    /// How many values of either side are in each of `ranges`. Each item of a list counts.
    pub(super) fn weigh(&self, ranges: &[KeyRange]) -> Result<Vec<u64>, Cancelled> {
        match &self.form {
            Form::Days(days) => {
                let items = |range| days_in(days, range).map(|day| u64::from(day.count)).sum();
                Ok(ranges.iter().map(items).collect())
            }
            Form::Numbers(numbers, valued) => {
                let valued = valued.as_ref().unwrap_or(&self.part.either);
                count_numbers(numbers, valued, ranges, self.part.cancellation)
            }
        }
    }

    /// How many profiles have a value in each of `ranges`.
    pub(super) fn count(&self, ranges: &[KeyRange]) -> Result<Vec<Counts>, Cancelled> {
        let audience = self.count_members(self.part.audience, ranges)?;
        let base = self.count_members(&self.part.base, ranges)?;
        Ok(audience
            .into_iter()
            .zip(base)
            .map(|(audience, base)| Counts { audience, base })
            .collect())
    }

    fn count_members(&self, members: &Mask, ranges: &[KeyRange]) -> Result<Vec<u64>, Cancelled> {
        let (rows, cancellation) = (self.part.file.rows(), self.part.cancellation);
        match &self.form {
            Form::Days(days) => {
                let mut counts = Vec::new();
                for range in ranges {
                    let sets = days_in(days, range).map(|day| Node::set(day.rows.clone(), rows));
                    counts.push(members.try_narrow(&Node::or(sets), cancellation)?.len().into());
                }
                Ok(counts)
            }
            Form::Numbers(numbers, _) => {
                let valued = numbers.valued(members, cancellation)?;
                count_numbers(numbers, valued.as_ref().unwrap_or(members), ranges, cancellation)
            }
        }
    }
}

fn days_in<'a, 'f>(days: &'a [Day<'f>], range: &'a KeyRange) -> impl Iterator<Item = &'a Day<'f>> {
    days.iter().filter(|day| range.contains(&day.key))
}

/// How many of `rows`, which all have a value, are in each of `ranges`. It takes one pass.
fn count_numbers(
    numbers: &Numbers<'_>,
    rows: &Mask,
    ranges: &[KeyRange],
    cancellation: &Cancellation,
) -> Result<Vec<u64>, Cancelled> {
    let mut spans = Vec::new();
    let mut bounds = Vec::new();
    for range in ranges {
        let (first, last) = ((*range.start()).into(), (*range.end()).into());
        let span = numbers.scale.stored(first, last, numbers.bits.len());
        if let Some((low, high)) = span {
            bounds.extend(low.checked_sub(1));
            bounds.push(high);
        }
        spans.push(span);
    }
    bounds.sort_unstable();
    bounds.dedup();

    let most = threads_for(rows.bytes() * numbers.bits.len());
    let by_thread = threads::share(most, rows.filled_tiles(), |tiles| {
        let mut counts = vec![0; bounds.len()];
        for (tile, words) in tiles {
            cancellation.check()?;
            numbers.slices.tile(tile, Cpu::best()).count_at_most(words, &bounds, &mut counts);
        }
        Ok(counts)
    });
    let by_thread = by_thread.into_iter().collect::<Result<Vec<_>, Cancelled>>()?;
    let at_most = |bound: u64| {
        let position = bounds.partition_point(|&other| other < bound);
        by_thread.iter().map(|counts| counts[position]).sum::<u64>()
    };
    let within = |(low, high): (u64, u64)| at_most(high) - low.checked_sub(1).map_or(0, at_most);
    Ok(spans.into_iter().map(|span| span.map_or(0, within)).collect())
}
