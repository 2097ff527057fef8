//! A first look at an attribute of any kind: what is missing, its range and its commonest values.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::frequent::TextValues;
use crate::index::eval::{Mask, threads_for};
use crate::index::layout::{Column, Dictionary, Storage};
use crate::index::plan::Numbers;
use crate::index::{Cancellation, Cancelled, IndexError, Selection};
use crate::sys::simd::Cpu;
use crate::sys::threads;
use crate::value::text::fold;
use crate::{Kind, Value};

/// One attribute of an audience, at a glance. Made by [`Selection::summary`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Summary {
    /// The members that have no value.
    pub missing: u64,
    /// The smallest and the largest value. Text has no order, and so no range.
    pub range: Option<(Value, Value)>,
    /// The values that at least two members have, and one in 1,000 of those with a value. Each
    /// comes with its count: largest first, ties by value.
    pub commonest: Vec<(Value, u64)>,
}

impl Selection {
    /// The missing values, range and commonest values of an attribute or tag.
    ///
    /// It takes up to three passes over a number's bit slices. Of text it reads only the common
    /// values, so a column of e-mail addresses costs almost nothing.
    ///
    /// ```
    /// use ewah::TagIndex;
    ///
    /// let mut builder = TagIndex::builder();
    /// for (id, age) in [(1, 31), (2, 45), (3, 31)] {
    ///     builder.profile(id)?.set("age", age)?;
    /// }
    /// builder.profile(4)?;
    ///
    /// let ages = builder.build()?.select("*")?.summary("age")?;
    /// assert_eq!((ages.missing, ages.range), (1, Some((31.into(), 45.into()))));
    /// assert_eq!(ages.commonest, [(31.into(), 2)]);
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the attribute is unknown, the file is damaged, or the job is cancelled.
    pub fn summary(&self, attribute: &str) -> Result<Summary, IndexError> {
        self.cancellation().check()?;
        let column = self.file().catalogue()?.find(&fold(attribute))?;
        let mut summary = if let Some(column) = column
            && let Some(values) = TextValues::of(self.file(), &column)?
        {
            self.summary_of_values(&column, values)?
        } else {
            self.summary_of_numbers(&self.field(attribute, &mut None)?.into_numbers()?)?
        };
        summary.commonest.sort_by_key(|&(_, count)| Reverse(count));
        Ok(summary)
    }

    fn summary_of_values(
        &self,
        column: &Column<'_>,
        mut values: TextValues<'_>,
    ) -> Result<Summary, IndexError> {
        let members = self.mask();
        let valued = members.count_in(&column.present()?.load(self.file())?);
        let mut summary =
            Summary { missing: (members.len() - valued).into(), ..Summary::default() };
        let dates = match column.storage {
            Storage::Dictionary(dates) if column.kind == Kind::Date => Some(dates),
            _ => None,
        };
        let least = least_common(valued);
        let mut frequent = values.frequent(members, least, self.cancellation())?;
        frequent.sort_unstable();
        for (key, spelling) in frequent {
            self.cancellation().check()?;
            let count = members.count_in(&values.rows(&key)?);
            let date = dates.and_then(|_| key.parse().ok()).map(Value::Date);
            if count >= least {
                summary.commonest.push((date.unwrap_or(spelling.into()), count.into()));
            }
        }
        if let Some(dates) = dates {
            let first = self.first_held(&dates, 0..dates.len())?;
            summary.range = first.zip(self.first_held(&dates, (0..dates.len()).rev())?);
        }
        Ok(summary)
    }

    /// The first value among `positions` that a member has.
    fn first_held(
        &self,
        values: &Dictionary<'_>,
        positions: impl Iterator<Item = u64>,
    ) -> Result<Option<Value>, IndexError> {
        for position in positions {
            self.cancellation().check()?;
            if self.mask().count_in(&values.members(position)?.load(self.file())?) > 0 {
                return Ok(Some(values.value(position)?));
            }
        }
        Ok(None)
    }

    fn summary_of_numbers(&self, numbers: &Numbers<'_>) -> Result<Summary, IndexError> {
        let (members, cancellation) = (&**self.mask(), self.cancellation());
        let valued = numbers.valued(members, cancellation)?;
        let valued = valued.as_ref().unwrap_or(members);
        let missing = (members.len() - valued.len()).into();
        let mut summary = Summary { missing, ..Summary::default() };
        if let Some((min, max)) = numbers.extremes(valued, cancellation)? {
            summary.range = Some((numbers.value(min)?, numbers.value(max)?));
        }
        for (stored, count) in common_numbers(numbers, valued, cancellation)? {
            summary.commonest.push((numbers.value(numbers.scale.key(stored))?, count.into()));
        }
        Ok(summary)
    }
}

/// The members that a value needs to be common, if `valued` have any.
fn least_common(valued: u32) -> u32 {
    valued.div_ceil(1000).max(2)
}

/// The common stored numbers of `rows`, ascending, with their counts.
///
/// The first pass counts by hash, in little memory however many numbers there are. The second
/// counts only the numbers whose hash is common.
fn common_numbers(
    numbers: &Numbers<'_>,
    rows: &Mask,
    cancellation: &Cancellation,
) -> Result<Vec<(u64, u32)>, Cancelled> {
    let (least, depth) = (least_common(rows.len()), numbers.bits.len() as u32);
    let bits = (rows.len().max(1).ilog2() + 1).min(16);
    let is_exact = depth <= bits;
    let slot = |stored: u64| {
        let hash = stored.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - bits);
        (if is_exact { stored } else { hash }) as usize
    };
    let most = threads_for(rows.bytes() * numbers.bits.len());
    let by_thread = threads::share(most, rows.filled_tiles(), |tiles| {
        let mut counts = vec![0; 1 << bits];
        for (tile, words) in tiles {
            cancellation.check()?;
            let slices = numbers.slices.tile(tile, Cpu::best());
            slices.tally(words, |stored, count| counts[slot(stored)] += count);
        }
        Ok::<_, Cancelled>(counts)
    });
    let mut by_slot = vec![0; 1 << bits];
    for counts in by_thread {
        for (total, count) in by_slot.iter_mut().zip(counts?) {
            *total += count;
        }
    }
    if is_exact || by_slot.iter().all(|&count| count < least) {
        return Ok((0..).zip(by_slot).filter(|&(_, count)| count >= least).collect());
    }

    let mut counts = HashMap::<u64, u32>::default();
    numbers.try_for_each(rows, cancellation, |_, stored| {
        if by_slot[slot(stored)] >= least {
            *counts.entry(stored).or_default() += 1;
        }
    })?;
    let mut common = Vec::from_iter(counts.into_iter().filter(|&(_, count)| count >= least));
    common.sort_unstable();
    Ok(common)
}
