//! How many of those who started in one period come back in each later one.

use std::collections::BTreeMap;
use std::hint::select_unpredictable;
use std::sync::{Mutex, PoisonError};

use super::calendar::{Calendar, Period, PeriodTable};
use super::part::{NOBODY, Part};
use crate::Query;
use crate::index::eval::EventBatch;
use crate::index::limits::{MAX_PERIODS, MAX_RETENTION_CELLS};
use crate::index::{Bin, IndexError, QueryProblem, Selection, Step, across};
use crate::query::{IntoQuery, SyntaxError};

/// Which events start a profile, and which are returns. See [`Selection::retention`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Retention {
    step: Step,
    start: Option<Query>,
    returning: Option<Query>,
    periods: Option<usize>,
}

/// The table of a [`Retention`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Cohorts {
    /// The number of later periods: as asked for, or else as many as the first cohort has had.
    pub periods: usize,
    /// The cohorts that have a member, in order of time.
    pub rows: Vec<Cohort>,
}

/// The profiles whose first start lies in one period.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Cohort {
    /// That period.
    pub period: Bin,
    /// How many they are.
    pub size: u64,
    /// Those who returned 1, 2, … periods later. Periods that begin after the log's last event
    /// are left out.
    pub returned: Vec<u64>,
    /// Whether the last figure may still grow, because the log ends in its period. That is the
    /// last of `returned`, or else `size`.
    pub is_unfinished: bool,
}

/// For each cohort its size, and then its returns.
type Partial = BTreeMap<Period, Vec<u64>>;

impl Retention {
    /// The most cohorts times periods, the one of the start included.
    pub const MAX_CELLS: usize = MAX_RETENTION_CELLS;

    /// By the calendar's periods, with every event as a start and as a return.
    pub fn by(step: Step) -> Self {
        Self { step, start: None, returning: None, periods: None }
    }

    /// Only events that match are starts.
    ///
    /// # Errors
    ///
    /// If the condition is text that does not parse.
    pub fn start<'q>(self, condition: impl IntoQuery<'q>) -> Result<Self, SyntaxError> {
        Ok(Self { start: Some(condition.into_query()?.into_owned()), ..self })
    }

    /// Only events that match are returns.
    ///
    /// # Errors
    ///
    /// If the condition is text that does not parse.
    pub fn returning<'q>(self, condition: impl IntoQuery<'q>) -> Result<Self, SyntaxError> {
        Ok(Self { returning: Some(condition.into_query()?.into_owned()), ..self })
    }

    /// Follows each cohort for this many periods after its own, instead of to the end of the log.
    pub fn periods(self, periods: usize) -> Self {
        Self { periods: Some(periods), ..self }
    }

    fn cohorts(&self, members: &Selection) -> Result<Cohorts, IndexError> {
        if self.periods.is_some_and(|periods| periods > MAX_PERIODS) {
            return Err(QueryProblem::RetentionSize.into());
        }
        // The periods end with the last event of any part.
        let members = members.in_every_part()?;
        let parts = Part::all(&members)?;
        let cohorts = Mutex::new(Partial::new());
        let calendars = across(&parts, |part| {
            let calendar = Calendar::new(part, self.step, members.time_zone())?;
            // Each part's table may be as large as the whole, so none is kept.
            let own = self.count(part, &calendar)?;
            let mut cohorts = cohorts.lock().unwrap_or_else(PoisonError::into_inner);
            for (&period, own) in &own {
                add_cohort(&mut cohorts, period, own);
            }
            check_size(cohorts.len(), self.periods.map_or(cohorts.len(), |periods| periods + 1))?;
            Ok::<_, IndexError>(calendar)
        })?;
        let cohorts = cohorts.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.finish(cohorts, calendars.iter().max_by_key(|it| it.last()).expect("there is a part"))
    }

    fn count(&self, part: &Part<'_>, calendar: &Calendar<'_, '_>) -> Result<Partial, IndexError> {
        let mut cohorts = Partial::new();
        let everything = Query::everyone();
        let mut conditions = vec![part.plan(self.start.as_ref().unwrap_or(&everything))?];
        if self.start.is_some() || self.returning.is_some() {
            conditions.push(part.plan(self.returning.as_ref().unwrap_or(&everything))?);
        }
        let return_bit = 1 << (conditions.len() - 1);
        let scan = part.timed(conditions)?;
        let Some(table) = calendar.table(&scan)? else { return Ok(cohorts) };
        let periods = table.periods();
        let width = periods.len().min(self.periods.unwrap_or(MAX_PERIODS) + 1);
        check_size(periods.len(), width)?;

        let new = || Tally {
            cells: vec![0; periods.len() * width],
            width,
            return_bit,
            current: (NOBODY, UNSTARTED, UNSTARTED),
        };
        for tally in part.fold(&scan, new, |tally, batch| tally.add(batch, &table))? {
            for (&period, own) in periods.iter().zip(tally.cells.chunks(width)) {
                if own[0] > 0 {
                    add_cohort(&mut cohorts, period, own);
                }
            }
        }
        Ok(cohorts)
    }

    /// `calendar` is that of the log that ends last.
    fn finish(&self, cohorts: Partial, calendar: &Calendar<'_, '_>) -> Result<Cohorts, IndexError> {
        let (Some(&first), Some(&last), Some(end)) =
            (cohorts.keys().next(), cohorts.keys().next_back(), calendar.last())
        else {
            return Ok(self.without_cohorts());
        };
        let mut begun = calendar.span(first, last)?;
        begun.extend(calendar.after(last, end).take(self.periods.unwrap_or(MAX_PERIODS + 1)));
        let periods = self.periods.unwrap_or(begun.len() - 1);
        if periods > MAX_PERIODS {
            return Err(QueryProblem::RetentionSize.into());
        }
        check_size(cohorts.len(), periods + 1)?;

        let mut rows = Vec::with_capacity(cohorts.len());
        for (period, mut returned) in cohorts {
            let own = &begun[begun.partition_point(|&earlier| earlier < period)..];
            let later = periods.min(own.len() - 1);
            let size = returned.remove(0);
            returned.resize(later, 0);
            let (period, is_unfinished) = (calendar.label(period)?, own[later] == end);
            rows.push(Cohort { period, size, returned, is_unfinished });
        }
        Ok(Cohorts { periods, rows })
    }

    fn without_cohorts(&self) -> Cohorts {
        Cohorts { periods: self.periods.unwrap_or(0), rows: Vec::new() }
    }
}

fn add_cohort(cohorts: &mut Partial, period: Period, own: &[impl Copy + Into<u64>]) {
    let counts = cohorts.entry(period).or_default();
    counts.resize(counts.len().max(own.len()), 0);
    for (count, &own) in counts.iter_mut().zip(own) {
        *count += own.into();
    }
}

fn check_size(cohorts: usize, width: usize) -> Result<(), QueryProblem> {
    if cohorts.saturating_mul(width) > MAX_RETENTION_CELLS {
        return Err(QueryProblem::RetentionSize);
    }
    Ok(())
}

/// The cohort of a profile before its start. Every period is too far from it to count.
const UNSTARTED: usize = usize::MAX / 2;

/// The cohorts of the profiles that one thread has seen.
struct Tally {
    /// For each period `width` cells: the size of its cohort, and then its returns.
    cells: Vec<u32>,
    width: usize,
    /// Marks a return among an event's conditions. The lowest bit marks a start.
    return_bit: u32,
    /// The latest profile, its cohort, and the last period that it was counted in.
    current: (u32, usize, usize),
}

impl Tally {
    /// Which events count cannot be predicted, so each adds 0 or 1 to a cell without a branch.
    fn add(&mut self, batch: &EventBatch, table: &PeriodTable) {
        let (cells, width, return_bit) = (&mut self.cells[..], self.width, self.return_bit);
        let (mut previous, mut cohort, mut counted) = self.current;
        let events = batch.profiles.iter().zip(&batch.keys[0]).zip(&batch.matched);
        for ((&profile, &time), &matched) in events {
            let period = table.position(time);
            cohort = select_unpredictable(profile == previous, cohort, UNSTARTED);
            let starts = (cohort == UNSTARTED) & (matched & 1 != 0);
            cohort = select_unpredictable(starts, period, cohort);

            let later = period.wrapping_sub(cohort);
            let is_followed = later < width;
            let counts = starts | (is_followed & (matched & return_bit != 0) & (period != counted));
            let cell = cohort.wrapping_mul(width).wrapping_add(later);
            cells[select_unpredictable(is_followed, cell, period)] += u32::from(counts);
            counted = select_unpredictable(counts, period, counted);
            previous = profile;
        }
        self.current = (previous, cohort, counted);
    }
}

impl Selection {
    /// Sorts the members into cohorts by the period of their first start, and counts those who
    /// return in each later period of the calendar.
    ///
    /// Periods follow the [selection's zone](crate::index::SelectOptions::time_zone). It takes one
    /// pass over the starts and returns, and 4 bytes a cell on each thread.
    ///
    /// ```
    /// use ewah::index::{Retention, Step};
    /// # let mut builder = ewah::TagIndex::builder();
    /// # builder.id_name("user")?;
    /// # for (user, day, event) in [(1, 2, "view"), (1, 9, "view"), (2, 4, "view")] {
    /// #     builder.event(user)?.set("time", ewah::Date::new(2026, 3, day))?.set("event", event)?;
    /// # }
    /// # let index = builder.build()?;
    ///
    /// let cohorts = index.select("*")?.retention(&Retention::by(Step::Week))?;
    /// let first = &cohorts.rows[0];
    /// assert_eq!(first.period.to_string(), "2026-03-02");
    /// assert_eq!((first.size, first.returned[0]), (2, 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`trend`](Self::trend), and past [`Retention::MAX_CELLS`].
    pub fn retention(&self, retention: &Retention) -> Result<Cohorts, IndexError> {
        retention.cohorts(self)
    }
}
