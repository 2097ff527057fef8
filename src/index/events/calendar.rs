//! The periods that events fall into, looked up in a table of their starts.

use super::part::Part;
use crate::index::describe::{BinTable, Bins};
use crate::index::eval::{EventBatch, EventScan, Mask};
use crate::index::limits::MAX_PERIODS;
use crate::index::{Bin, IndexError, QueryProblem, Step};
use crate::{FileError, TimeZone};

/// Names a period, in any part: its first day, or for an hour its first microsecond.
pub(super) type Period = i64;

/// A step, fitted to the times of one log.
pub(super) struct Calendar<'p, 'a> {
    part: &'p Part<'a>,
    step: Step,
    bins: Bins,
    /// The times of the log's first and last event.
    extremes: Option<(i64, i64)>,
}

impl<'p, 'a> Calendar<'p, 'a> {
    pub(super) fn new(
        part: &'p Part<'a>,
        step: Step,
        zone: Option<&TimeZone>,
    ) -> Result<Self, IndexError> {
        let bins = Bins::new(part.time.domain, step, zone);
        let bins = bins.ok_or(QueryProblem::UnsuitablePeriod { step })?;
        let (column, _) = part.log.time()?;
        if column.has_offsets && zone.is_none() {
            return Err(QueryProblem::NoTimeZone { attribute: column.name.into() }.into());
        }
        let cancellation = &part.options.cancellation;
        let events = Mask::try_of(&part.time.present, part.table().rows(), cancellation)?;
        let extremes = part.time.extremes(&events, cancellation)?;
        if let Some((first, last)) = extremes {
            // A damaged file may have keys that are no times.
            part.time.value(first)?;
            part.time.value(last)?;
            if first > last {
                return Err(part.time.out_of_range().into());
            }
        }
        Ok(Self { part, step, bins, extremes })
    }

    /// The period of the log's last event.
    pub(super) fn last(&self) -> Option<Period> {
        self.extremes.map(|(_, last)| self.bins.of(last))
    }

    /// A table with the periods of all that `scan` finds of the members, unless that is nothing.
    pub(super) fn table(&self, scan: &EventScan<'_>) -> Result<Option<PeriodTable>, IndexError> {
        /// A table this long is quick to make, and within the limits of every report.
        const FEW_PERIODS: usize = 2048;
        let Some(extremes) = self.extremes else { return Ok(None) };
        if let Some(table) = PeriodTable::new(&self.bins, extremes, FEW_PERIODS) {
            return Ok(Some(table));
        }
        // One stray time makes a log long, but counts only if the report is about that event.
        let widen = |(first, last): &mut (i64, i64), batch: &EventBatch| {
            for &time in &batch.keys[0] {
                (*first, *last) = (time.min(*first), time.max(*last));
            }
        };
        let by_thread = self.part.fold(scan, || (i64::MAX, i64::MIN), widen)?;
        let found = by_thread.into_iter().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let Some(found) = found.filter(|(first, last)| first <= last) else { return Ok(None) };
        let table = PeriodTable::new(&self.bins, found, MAX_PERIODS);
        Ok(Some(table.ok_or(QueryProblem::TooManyPeriods { step: self.step })?))
    }

    /// Every period from `first` to `last`, unless they are too many.
    pub(super) fn span(&self, first: Period, last: Period) -> Result<Vec<Period>, QueryProblem> {
        let mut periods = vec![first];
        periods.extend(self.after(first, last).take(MAX_PERIODS));
        if periods.len() > MAX_PERIODS {
            return Err(QueryProblem::TooManyPeriods { step: self.step });
        }
        Ok(periods)
    }

    /// The periods after `first`, up to and including `last`.
    pub(super) fn after(&self, first: Period, last: Period) -> impl Iterator<Item = Period> {
        self.bins.between(first, last).chain((first < last).then_some(last))
    }

    pub(super) fn label(&self, period: Period) -> Result<Bin, FileError> {
        self.bins.label(period).ok_or_else(|| self.part.time.out_of_range())
    }
}

/// Periods that follow one another without a gap.
pub(super) struct PeriodTable {
    first_time: i64,
    table: BinTable,
}

impl PeriodTable {
    fn new(bins: &Bins, (first, last): (i64, i64), most: usize) -> Option<Self> {
        let period_at = |offset| bins.of(first.saturating_add_unsigned(offset));
        let table = BinTable::new(last.abs_diff(first), most, period_at)?;
        Some(Self { first_time: first, table })
    }

    pub(super) fn periods(&self) -> &[Period] {
        &self.table.keys
    }

    /// The position of a time's period.
    #[inline]
    pub(super) fn position(&self, time: i64) -> usize {
        self.table.position(time.wrapping_sub(self.first_time) as u64) as usize
    }
}
