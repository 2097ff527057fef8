//! Reports as batches, with the columns that the command prints, for Arrow, Parquet and data frames.

use std::collections::HashSet;

use super::{
    Bin, Cohorts, Facet, FacetOrder, Facets, Funnel, FunnelRow, Portrait, PortraitLine, Trend,
    TrendRow,
};
use crate::batch::{Column, Values};
use crate::{Batch, FileError, Value};

impl Facet {
    /// Its `rows` as columns: one for each attribute, `count`, `share` if that is wanted, `lift` if
    /// it has one, and `sum_NAME` and `mean_NAME`.
    ///
    /// A range is given by its start, so a month is the date of its first day. A column of values,
    /// sums or means has no type if it has no value. An attribute that is named as a later column
    /// gets a suffix, as in `count_2`.
    ///
    /// ```
    /// use ewah::batch::Values;
    /// use ewah::index::Facet;
    ///
    /// let mut builder = ewah::TagIndex::builder();
    /// builder.profile(1)?.set("age", 31)?;
    /// let decades = Facet::by(["age"]).step(10);
    /// let batch = decades.to_batch(builder.build()?.select("*")?.facet(&decades)?, false)?;
    ///
    /// assert_eq!(batch.columns()[0].values(), &Values::Ints(vec![Some(30)]));
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a row cannot be read.
    pub fn to_batch(&self, rows: Facets, share: bool) -> Result<Batch, FileError> {
        let attributes = rows.attributes();
        let mut rows = rows.collect::<Result<Vec<_>, _>>()?;
        let mut columns = Vec::new();
        for (place, name) in attributes.into_iter().enumerate() {
            let bins =
                rows.iter_mut().map(|row| std::mem::replace(&mut row.bins[place], Bin::Missing));
            columns.push((name, starts(bins)));
        }
        columns.push(("count".into(), counts(rows.iter().map(|row| row.count))));
        if share {
            columns.push(("share".into(), floats(rows.iter().map(|row| Some(row.share)))));
        }
        if self.lift || self.order == FacetOrder::Lift {
            columns.push(("lift".into(), floats(rows.iter().map(|row| row.lift))));
        }
        for (place, name) in self.sums.iter().enumerate() {
            let sums = rows.iter_mut().map(|row| row.sums[place].take());
            columns.push((format!("sum_{name}"), sums.collect()));
        }
        for (place, name) in self.means.iter().enumerate() {
            let means = rows.iter_mut().map(|row| row.means[place].take());
            columns.push((format!("mean_{name}"), means.collect()));
        }
        Ok(batch(columns))
    }
}

impl Portrait {
    /// Its `lines` as the columns `condition`, `count`, `share` and `lift`.
    pub fn to_batch(&self, lines: &[PortraitLine]) -> Batch {
        let conditions = lines.iter().map(|line| Some(line.condition.to_string()));
        batch(vec![
            ("condition".into(), Values::Texts(conditions.collect())),
            ("count".into(), counts(lines.iter().map(|line| line.count))),
            ("share".into(), floats(lines.iter().map(|line| Some(line.share)))),
            ("lift".into(), floats(lines.iter().map(|line| Some(line.lift)))),
        ])
    }
}

impl Funnel {
    /// Its `rows`, with a row for each step: the group if it has one, `step` from 1, and `profiles`.
    pub fn to_batch(&self, rows: &[FunnelRow]) -> Batch {
        let mut columns = Vec::new();
        if let Some(name) = &self.group {
            let groups = rows.iter().flat_map(|row| row.reached.iter().map(|_| row.group.clone()));
            columns.push((name.clone(), starts(groups.map(|bin| bin.unwrap_or(Bin::Missing)))));
        }
        let steps = rows.iter().flat_map(|row| 1..=row.reached.len() as u64);
        columns.push(("step".into(), counts(steps)));
        let reached = rows.iter().flat_map(|row| row.reached.iter().copied());
        columns.push(("profiles".into(), counts(reached)));
        batch(columns)
    }
}

impl Cohorts {
    /// The columns `cohort`, `size`, and `period_1` and so on, which are missing past the log's end.
    pub fn to_batch(&self) -> Batch {
        let mut columns = vec![
            ("cohort".into(), starts(self.rows.iter().map(|cohort| cohort.period.clone()))),
            ("size".into(), counts(self.rows.iter().map(|cohort| cohort.size))),
        ];
        for period in 0..self.periods {
            let returned = self.rows.iter().map(|it| it.returned.get(period).map(|&n| n as i64));
            columns.push((format!("period_{}", period + 1), Values::Ints(returned.collect())));
        }
        batch(columns)
    }
}

impl Trend {
    /// Its `rows` as the columns `period`, `profiles`, `events`, and `sum_NAME` if it has a sum.
    pub fn to_batch(&self, rows: &[TrendRow]) -> Batch {
        let mut columns = vec![
            ("period".into(), starts(rows.iter().map(|row| row.period.clone()))),
            ("profiles".into(), counts(rows.iter().map(|row| row.profiles))),
            ("events".into(), counts(rows.iter().map(|row| row.events))),
        ];
        if let Some(name) = &self.sum {
            columns.push((format!("sum_{name}"), rows.iter().map(|row| row.sum.clone()).collect()));
        }
        batch(columns)
    }
}

fn starts(bins: impl Iterator<Item = Bin>) -> Values {
    let start = |bin| match bin {
        Bin::Value(value) | Bin::From(value) => Some(value),
        Bin::Month(start) | Bin::Quarter(start) | Bin::Year(start) => Some(Value::Date(start)),
        Bin::Missing => None,
    };
    bins.map(start).collect()
}

/// Signed, since not every library has unsigned numbers, and their differences wrap in those that do.
fn counts(counts: impl Iterator<Item = u64>) -> Values {
    Values::Ints(counts.map(|count| Some(count as i64)).collect())
}

fn floats(floats: impl Iterator<Item = Option<f64>>) -> Values {
    Values::Floats(floats.collect())
}

/// Of columns with one name, the last keeps it.
fn batch(columns: Vec<(String, Values)>) -> Batch {
    let mut taken: HashSet<String> = columns.iter().map(|(name, _)| name.clone()).collect();
    let (mut seen, mut named) = (HashSet::new(), Vec::new());
    for (mut name, values) in columns.into_iter().rev() {
        if !seen.insert(name.clone()) {
            let mut numbered = (2_u64..).map(|number| format!("{name}_{number}"));
            name = numbered.find(|name| taken.insert(name.clone())).expect("some number is free");
        }
        named.push(Column::new(name, values));
    }
    named.reverse();
    Batch::new(named).expect("each column has a value for each row")
}
