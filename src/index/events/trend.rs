//! Profiles, events and a sum for each period.

use std::collections::BTreeMap;

use super::calendar::{Calendar, Period, PeriodTable};
use super::part::{NOBODY, Part};
use crate::index::describe::{Source, Total};
use crate::index::eval::{EventBatch, Node};
use crate::index::limits::MAX_PERIODS;
use crate::index::plan::Numbers;
use crate::index::sets::Scale;
use crate::index::{Bin, IndexError, QueryProblem, Selection, Step, across};
use crate::query::{IntoQuery, SyntaxError};
use crate::value::domain::Domain;
use crate::{Query, Value};

/// Which events to count, and by which periods. See [`Selection::trend`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Trend {
    step: Step,
    condition: Query,
    pub(in crate::index) sum: Option<String>,
}

/// One period of a [`Trend`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct TrendRow {
    /// The period.
    pub period: Bin,
    /// The members that have a matching event in it.
    pub profiles: u64,
    /// Those events.
    pub events: u64,
    /// Their [`sum`](Trend::sum), if one was asked for.
    pub sum: Option<Value>,
}

impl Trend {
    /// The most periods from the first event of a trend or a retention to the last.
    pub const MAX_PERIODS: usize = MAX_PERIODS;

    /// Counts every event.
    pub fn by(step: Step) -> Self {
        Self { step, condition: Query::everyone(), sum: None }
    }

    /// Counts only the events that match.
    ///
    /// # Errors
    ///
    /// If the condition is text that does not parse.
    pub fn of<'q>(self, condition: impl IntoQuery<'q>) -> Result<Self, SyntaxError> {
        Ok(Self { condition: condition.into_query()?.into_owned(), ..self })
    }

    /// Also adds up a column of the events, exactly. A missing value adds nothing.
    pub fn sum(self, column: impl Into<String>) -> Self {
        Self { sum: Some(column.into()), ..self }
    }

    fn rows(&self, members: &Selection) -> Result<Vec<TrendRow>, IndexError> {
        let parts = Part::all(members)?;
        let summed = self.sum.as_deref().map(|name| summable(members, name)).transpose()?;
        let source = summed.as_ref().map(|(source, _)| source);

        let by_part = across(&parts, |part| {
            let calendar = Calendar::new(part, self.step, members.time_zone())?;
            Ok::<_, IndexError>((self.count(part, &calendar, source)?, calendar))
        })?;
        let (mut counted, calendar) = (BTreeMap::<Period, Figures>::new(), &by_part[0].1);
        for (&period, own) in by_part.iter().flat_map(|(counted, _)| counted) {
            counted.entry(period).or_default().merge(own);
        }

        let Some((&first, &last)) = counted.keys().next().zip(counted.keys().next_back()) else {
            return Ok(Vec::new());
        };
        let mut rows = Vec::new();
        for period in calendar.span(first, last)? {
            let Figures { profiles, events, total } = counted.remove(&period).unwrap_or_default();
            let sum = summed.as_ref().map(|(source, domain)| {
                total
                    .sum(*domain)
                    .ok_or_else(|| QueryProblem::UndefinedSum { name: source.name.clone() })
            });
            let (period, sum) = (calendar.label(period)?, sum.transpose()?);
            rows.push(TrendRow { period, profiles, events, sum });
        }
        Ok(rows)
    }

    fn count(
        &self,
        part: &Part<'_>,
        calendar: &Calendar<'_, '_>,
        summed: Option<&Source>,
    ) -> Result<BTreeMap<Period, Figures>, IndexError> {
        let mut counted = BTreeMap::<Period, Figures>::new();
        let matching = part.plan(&self.condition)?;
        let amounts = summed.map(|source| source.numbers(part.table())).transpose()?;
        let scan = match &amounts {
            None => part.timed(vec![matching])?,
            Some(amounts) => {
                let valued = Node::and([matching.clone(), amounts.present.clone()]);
                let as_stored = Scale { base: 0, step: 1 };
                part.timed(vec![matching, valued])?.column(amounts.slices.clone(), as_stored)
            }
        };
        let Some(table) = calendar.table(&scan)? else { return Ok(counted) };
        let new = || Tally {
            figures: vec![Figures::default(); table.periods().len()],
            previous: (NOBODY, 0),
        };
        let add =
            |tally: &mut Tally, batch: &EventBatch| tally.add(batch, &table, amounts.as_ref());
        for tally in part.fold(&scan, new, add)? {
            for (&period, own) in table.periods().iter().zip(&tally.figures) {
                if own.events > 0 {
                    counted.entry(period).or_default().merge(own);
                }
            }
        }
        Ok(counted)
    }
}

/// The column of the events that `name` stands for, if it can be added up.
fn summable(members: &Selection, name: &str) -> Result<(Source, Domain), IndexError> {
    let events = members.scope().events().ok_or(QueryProblem::NoEvents)?;
    let source = Source::find(&[events], name)?;
    match source.single_domain()? {
        Domain::Date | Domain::Time => {
            Err(QueryProblem::NoSum { name: source.name, kind: source.kind }.into())
        }
        domain => Ok((source, domain)),
    }
}

#[derive(Clone, Default)]
struct Figures {
    profiles: u64,
    events: u64,
    total: Total,
}

impl Figures {
    fn merge(&mut self, other: &Self) {
        self.profiles += other.profiles;
        self.events += other.events;
        self.total.merge(&other.total);
    }
}

/// The figures of each period, for the profiles that one thread has seen.
struct Tally {
    figures: Vec<Figures>,
    /// The profile and period of the latest event.
    previous: (u32, usize),
}

impl Tally {
    /// The second condition and the second column are those of `amounts`.
    fn add(&mut self, batch: &EventBatch, table: &PeriodTable, amounts: Option<&Numbers<'_>>) {
        let mut previous = self.previous;
        for (event, (&profile, &time)) in batch.profiles.iter().zip(&batch.keys[0]).enumerate() {
            let period = table.position(time);
            let figures = &mut self.figures[period];
            figures.events += 1;
            figures.profiles += u64::from((profile != previous.0) | (period != previous.1));
            previous = (profile, period);
            if let Some(amounts) = amounts
                && batch.matched[event] & 0b10 != 0
            {
                figures.total.add(amounts, batch.keys[1][event] as u64);
            }
        }
        self.previous = previous;
    }
}

impl Selection {
    /// Counts the members' events, and the members that have them, in each period.
    ///
    /// The rows run from the first period with such an event to the last, without a gap. Periods
    /// follow the [selection's zone](crate::index::SelectOptions::time_zone). It takes one pass
    /// over the matching events.
    ///
    /// ```
    /// use ewah::index::{Step, Trend};
    /// # let mut builder = ewah::TagIndex::builder();
    /// # builder.id_name("user")?;
    /// # for (user, day, amount) in [(1, 2, 950), (1, 2, 25), (2, 4, 100)] {
    /// #     builder.event(user)?.set("time", ewah::Date::new(2026, 3, day))?.set("amount", amount)?;
    /// # }
    /// # let index = builder.build()?;
    ///
    /// let days = index.select("*")?.trend(&Trend::by(Step::Day).sum("amount"))?;
    /// assert_eq!(Vec::from_iter(days.iter().map(|day| day.events)), [2, 0, 1]);
    /// assert_eq!(days[0].sum.as_ref().unwrap().to_string(), "975");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the index has no events; a condition, the step or the sum does not suit them; the step
    /// needs a time zone; there are more than [`Trend::MAX_PERIODS`]; the file is damaged; or the
    /// job is cancelled.
    pub fn trend(&self, trend: &Trend) -> Result<Vec<TrendRow>, IndexError> {
        trend.rows(self)
    }
}
