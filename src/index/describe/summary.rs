//! A first look at an attribute of any kind: what is missing, its range and its commonest values.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::frequent::{TextValues, keyed_value, share_of};
use super::percentiles::add_up;
use super::{PartSelection, Source};
use crate::Value;
use crate::index::eval::{Mask, threads_for};
use crate::index::layout::{Dictionary, Storage};
use crate::index::plan::Numbers;
use crate::index::{Cancellation, Cancelled, IndexError, Selection, across};
use crate::sys::simd::Cpu;
use crate::sys::threads;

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
        let source = Source::for_members(&[self], attribute)?;
        let mut summary = match source.single_domain() {
            Ok(_) => self.summary_of_numbers(&source)?,
            Err(_) => self.summary_of_values(&source)?,
        };
        summary.commonest.sort_by_key(|&(_, count)| Reverse(count));
        Ok(summary)
    }

    fn summary_of_values(&self, source: &Source) -> Result<Summary, IndexError> {
        let cancellation = self.cancellation();
        let parts = across(self.parts(), |part| ValuedPart::new(part, &source.key, cancellation))?;
        let mut parts = Vec::from_iter(parts.into_iter().flatten());
        let valued: u64 = parts.iter().map(|part| u64::from(part.valued)).sum();
        let least = least_common(valued);

        // Each part names the values of which it has its share, and then every part counts those.
        let named = across(&mut parts, |part| match share_of(least, part.valued, valued) {
            Some(least) => part.values.frequent(part.members, least, cancellation),
            None => Ok(Vec::new()),
        })?;
        let mut spellings = BTreeMap::new();
        for (key, spelling) in named.into_iter().flatten() {
            spellings.entry(key).or_insert(spelling);
        }
        let by_part = across(&mut parts, |part| {
            let mut counts = Vec::new();
            for key in spellings.keys() {
                cancellation.check()?;
                counts.push(part.members.count_in(&part.values.rows(key)?));
            }
            Ok::<_, IndexError>(counts)
        })?;

        let mut commonest = Vec::new();
        for (position, (key, spelling)) in spellings.into_iter().enumerate() {
            let count = by_part.iter().map(|counts| u64::from(counts[position])).sum();
            if count >= least {
                commonest.push((keyed_value(source.kind, &key, spelling), count));
            }
        }
        let range = widest(parts.into_iter().filter_map(|part| part.range));
        Ok(Summary { missing: self.count() - valued, range, commonest })
    }

    fn summary_of_numbers(&self, source: &Source) -> Result<Summary, IndexError> {
        let (parts, cancellation) = (self.valued(source)?, self.cancellation());
        let valued: u64 = parts.iter().map(|(_, rows)| u64::from(rows.len())).sum();
        let mut summary = Summary { missing: self.count() - valued, ..Summary::default() };
        let value = |key| parts[0].0.value(key);
        let extremes = across(&parts, |(numbers, rows)| numbers.extremes(rows, cancellation))?;
        if let Some((min, max)) = widest(extremes.into_iter().flatten()) {
            summary.range = Some((value(min)?, value(max)?));
        }
        for (key, count) in common_keys(&parts, valued, cancellation)? {
            summary.commonest.push((value(key)?, count));
        }
        Ok(summary)
    }
}

/// Text or a list, in one part.
struct ValuedPart<'a> {
    members: &'a Mask,
    values: TextValues<'a>,
    /// The members that have a value.
    valued: u32,
    /// Their first and last item, if it is a list of integers or dates.
    range: Option<(Value, Value)>,
}

impl<'a> ValuedPart<'a> {
    /// `None` if the part lacks the column with this folded name.
    fn new(
        part: &'a PartSelection,
        key: &str,
        cancellation: &Cancellation,
    ) -> Result<Option<Self>, IndexError> {
        let (file, members) = (part.file(), &**part.mask());
        let Some(column) = file.catalogue()?.find(key)? else { return Ok(None) };
        let Some(values) = TextValues::of(file, &column)? else { return Ok(None) };
        let (valued, mut range) = (members.count_in(&column.present()?.load(file)?), None);
        if let Storage::Dictionary(items) = column.storage
            && !column.kind.is_text()
        {
            let first = first_held(part, &items, 0..items.len(), cancellation)?;
            range = first.zip(first_held(part, &items, (0..items.len()).rev(), cancellation)?);
        }
        Ok(Some(Self { members, values, valued, range }))
    }
}

/// The first value among `positions` that a member has.
fn first_held(
    part: &PartSelection,
    values: &Dictionary<'_>,
    positions: impl Iterator<Item = u64>,
    cancellation: &Cancellation,
) -> Result<Option<Value>, IndexError> {
    for position in positions {
        cancellation.check()?;
        if part.mask().count_in(&values.members(position)?.load(part.file())?) > 0 {
            return Ok(Some(values.value(position)?));
        }
    }
    Ok(None)
}

/// The range that just covers all of `ranges`.
pub(super) fn widest<T: Ord>(ranges: impl Iterator<Item = (T, T)>) -> Option<(T, T)> {
    ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// The members that a value needs to be common, if `valued` have any.
fn least_common(valued: u64) -> u64 {
    valued.div_ceil(1000).max(2)
}

/// The common keys of the parts' rows, which are `valued` in all, with their counts.
///
/// The first pass counts by hash, in little memory however many numbers there are. The second
/// counts only the numbers whose hash is common.
fn common_keys(
    parts: &[(Numbers<'_>, Arc<Mask>)],
    valued: u64,
    cancellation: &Cancellation,
) -> Result<BTreeMap<i64, u64>, Cancelled> {
    let (least, bits) = (least_common(valued), (valued.max(1).ilog2() + 1).min(16));
    // Few stored numbers need no hash, if they mean the same in every part.
    let scale = parts[0].0.scale;
    let is_exact = parts.iter().all(|(it, _)| it.scale == scale && it.bits.len() <= bits as usize);
    let slot = |numbers: &Numbers<'_>, stored: u64| {
        let key = numbers.scale.key(stored).cast_unsigned();
        let hash = key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - bits);
        (if is_exact { stored } else { hash }) as usize
    };
    let by_slot = add_up(parts, 1 << bits, |(numbers, rows), by_slot| {
        let most = threads_for(rows.bytes() * numbers.bits.len());
        let by_thread = threads::share(most, rows.filled_tiles(), |tiles| {
            let mut counts = vec![0; 1 << bits];
            for (tile, words) in tiles {
                cancellation.check()?;
                let slices = numbers.slices.tile(tile, Cpu::best());
                slices.tally(words, |stored, count| counts[slot(numbers, stored)] += count);
            }
            Ok::<Vec<u32>, Cancelled>(counts)
        });
        for counts in by_thread {
            for (total, count) in by_slot.iter_mut().zip(counts?) {
                *total += u64::from(count);
            }
        }
        Ok(())
    })?;
    if is_exact || by_slot.iter().all(|&count| count < least) {
        let common = (0..).zip(by_slot).filter(|&(_, count)| count >= least);
        return Ok(common.map(|(stored, count)| (scale.key(stored), count)).collect());
    }

    let by_part = across(parts, |(numbers, rows)| {
        let mut counts = HashMap::<i64, u64>::default();
        numbers.try_for_each(rows, cancellation, |_, stored| {
            if by_slot[slot(numbers, stored)] >= least {
                *counts.entry(numbers.scale.key(stored)).or_default() += 1;
            }
        })?;
        Ok(counts)
    })?;
    let mut counts = HashMap::<i64, u64>::default();
    for (key, count) in by_part.into_iter().flatten() {
        *counts.entry(key).or_default() += count;
    }
    Ok(counts.into_iter().filter(|&(_, count)| count >= least).collect())
}
