//! What sets an audience apart: its share of each value and range, over the share in a base.
//!
//! Each attribute takes a few rounds. In each, every part gives facts that merge exactly: first to
//! choose the values or ranges that are worth counting, and then their counts.

mod conditions;
mod grid;
mod ordered;
mod part;
mod ranges;
mod tally;

use crate::Query;
use crate::index::{IndexError, QueryProblem, Selection, across};
use part::Part;
use tally::{Counts, Tallies};

/// What [`Selection::portrait`] compares with, and which lines it keeps.
#[derive(Clone, Debug)]
#[must_use]
pub struct Portrait {
    base: Option<Selection>,
    top: usize,
    min_count: Option<u64>,
}

/// A condition, and how much more often the audience meets it than the base does.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PortraitLine {
    /// Such as `age BETWEEN 40 AND 49`. Its days are those of the selection's time zone.
    pub condition: Query,
    /// The members that meet it.
    pub count: u64,
    /// Their share of the audience, from 0 to 1.
    pub share: f64,
    /// That share, over the share of the base that meets it. It is infinite if none of the base does.
    pub lift: f64,
}

impl Portrait {
    /// The number of lines, unless [`top`](Self::top) gives another.
    pub(crate) const DEFAULT_TOP: usize = 20;

    /// Compares with everyone, and keeps the 20 highest lifts.
    pub fn new() -> Self {
        Self { base: None, top: Self::DEFAULT_TOP, min_count: None }
    }

    /// Compares with `base`, a selection of the audience's snapshot.
    ///
    /// The audience need not lie within the base. If it does not, what the base's query names is
    /// left out too, since those lifts would only restate that query.
    pub fn base(mut self, base: &Selection) -> Self {
        self.base = Some(base.clone());
        self
    }

    /// Keeps the first `count` lines.
    pub fn top(mut self, count: usize) -> Self {
        self.top = count;
        self
    }

    /// Leaves out the conditions that fewer members meet. The default is 1% of the audience, and
    /// at least 5. Time and memory grow with the number of values that reach it.
    pub fn min_count(mut self, count: u64) -> Self {
        self.min_count = Some(count);
        self
    }

    /// Both sides are in every part.
    fn lines(
        &self,
        audience: &Selection,
        base: Option<&Selection>,
    ) -> Result<Vec<PortraitLine>, IndexError> {
        let parts = across(0..audience.parts().len(), |number| Part::new(number, audience, base))?;
        let total: Counts = parts.iter().map(Part::counts).sum();
        if total.audience == 0 {
            return Ok(Vec::new());
        }
        if total.base == 0 {
            return Err(QueryProblem::EmptyBase.into());
        }
        let min_count = self.min_count.unwrap_or(total.audience.div_ceil(100).max(5)).max(1);

        let mut lines = Vec::new();
        Tallies::new(&parts, min_count)?.try_for_each(|condition, counts| {
            if counts.audience >= min_count {
                lines.push(PortraitLine::new(condition, counts, total));
            }
            if lines.len() > self.top.saturating_mul(2) {
                self.keep_top(&mut lines);
            }
        })?;
        self.keep_top(&mut lines);
        Ok(lines)
    }

    /// The sort is stable, so full ties stay in order of name and value.
    fn keep_top(&self, lines: &mut Vec<PortraitLine>) {
        lines.sort_by(|a, b| b.lift.total_cmp(&a.lift).then(b.count.cmp(&a.count)));
        lines.truncate(self.top);
    }
}

impl Default for Portrait {
    fn default() -> Self {
        Self::new()
    }
}

impl PortraitLine {
    fn new(condition: Query, counts: Counts, total: Counts) -> Self {
        let product = |a: u64, b: u64| a as f64 * b as f64;
        Self {
            condition,
            count: counts.audience,
            share: counts.audience as f64 / total.audience as f64,
            lift: product(counts.audience, total.base) / product(counts.base, total.audience),
        }
    }
}

impl Selection {
    /// What sets the members apart: conditions, with the highest lift first and ties by count.
    ///
    /// It covers every attribute and tag that the selection's queries do not name. Text gives a
    /// line for each value, and numbers, dates and times are cut into a few round ranges. An empty
    /// audience has no lines.
    ///
    /// It takes a few passes over each number's bit slices, and one over the sets of the values
    /// that are common enough to reach the [minimum count](Portrait::min_count).
    ///
    /// ```
    /// use ewah::{TagIndex, index::Portrait};
    ///
    /// let mut builder = TagIndex::builder();
    /// for age in 20..80 {
    ///     builder.profile(age)?.set("age", age)?.set("vip", (40..50).contains(&age))?;
    /// }
    /// let index = builder.build()?;
    ///
    /// let lines = index.select("vip")?.portrait(&Portrait::new())?;
    /// assert_eq!(lines[0].condition.to_string(), "age BETWEEN 40 AND 49");
    /// assert_eq!((lines[0].count, lines[0].share, lines[0].lift), (10, 1.0, 6.0));
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the base is empty or of another snapshot, the file is damaged, or the job is cancelled.
    pub fn portrait(&self, portrait: &Portrait) -> Result<Vec<PortraitLine>, IndexError> {
        let base = match &portrait.base {
            Some(base) if self.has_snapshot_of(base) => {
                Some(base.with_cancellation(self.cancellation())?.in_every_part()?)
            }
            Some(_) => return Err(QueryProblem::DifferentSnapshots.into()),
            None => None,
        };
        portrait.lines(&self.in_every_part()?, base.as_ref())
    }
}
