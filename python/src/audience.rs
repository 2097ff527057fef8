//! The profiles that match a query.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use arrow_array::{Int64Array, UInt64Array};
use ewah::bitmap::Format;
use ewah::index::{
    Cancellation, EventListing, Funnel, IdType, Ids, Portrait, Retention, RowOptions, Selection,
    Trend,
};
use ewah::{Batch, Content, Id, Target, TimeZone};
use pyo3::prelude::*;

use crate::bitmap::Bitmap;
use crate::error::{Failure, Result, parse};
use crate::facet::Facet;
use crate::facts::{self, Facts};
use crate::index::Index;
use crate::listing::Listing;
use crate::query::Query;
use crate::rows::Rows;
use crate::table::Table;
use crate::work::{detached, guarded, quick};
use crate::{many, value};

#[pyclass(frozen, module = "pyewah._core")]
pub struct Audience {
    index: Index,
    selection: Selection,
    zone: Option<TimeZone>,
}

#[derive(FromPyObject)]
enum Window {
    Text(String),
    Exact(Duration),
}

impl Audience {
    pub fn new(index: Index, selection: Selection, zone: Option<TimeZone>) -> Self {
        Self { index, selection, zone }
    }

    /// Runs `work` on the members, as a job that Ctrl-C stops.
    fn ask<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Selection, &Cancellation) -> Result<T> + Send,
    ) -> Result<T> {
        quick(py, |token| work(&self.selection.with_cancellation(token)?, token))
    }

    fn tabulate(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Selection, &Cancellation) -> Result<Batch> + Send,
    ) -> Result<Table> {
        self.ask(py, |members, token| Table::of_batch(&work(members, token)?, self.zone.as_ref()))
    }

    fn derived(&self, selection: Selection) -> Self {
        Self::new(self.index.clone(), selection, self.zone.clone())
    }

    fn stream(&self, rows: ewah::index::Rows) -> Result<Rows> {
        Ok(Rows::new(rows, self.index.id_column()?.1, self.zone.clone()))
    }
}

#[pymethods]
impl Audience {
    fn count(&self, py: Python<'_>) -> Result<u64> {
        quick(py, |cancellation| Ok(self.selection.try_count(cancellation)?))
    }

    fn contains(&self, id: &Bound<'_, PyAny>) -> Result<bool> {
        let Some(known) = value::read_id(id)? else { return Ok(false) };
        // It takes less time than letting go of the GIL would.
        guarded(|| Ok(self.selection.contains(known)?))
    }

    fn contains_each(&self, py: Python<'_>, ids: &Bound<'_, PyAny>) -> Result<Vec<bool>> {
        let ids = many::ids(ids)?;
        self.ask(py, |members, _| {
            let mut answers = members.contains_each(ids.iter().flatten())?.into_iter();
            Ok(ids.iter().map(|id| id.is_some() && answers.next() == Some(true)).collect())
        })
    }

    fn combine(&self, py: Python<'_>, operator: &str, other: &Self) -> Result<Self> {
        self.ask(py, |members, _| {
            Ok(self.derived(match operator {
                "&" => members.and(&other.selection),
                "|" => members.or(&other.selection),
                "^" => members.xor(&other.selection),
                _ => members.and_not(&other.selection),
            }?))
        })
    }

    fn negate(&self, py: Python<'_>) -> Result<Self> {
        self.ask(py, |members, _| Ok(self.derived(members.not()?)))
    }

    fn unknown_count(&self) -> usize {
        self.selection.unknown_values().len()
    }

    fn unknown_values(&self, py: Python<'_>, most: usize) -> Result<Vec<String>> {
        detached(py, || {
            self.selection.unknown_values().take(most).map(|it| Ok(it?.to_string())).collect()
        })
    }

    fn first_unknown(&self, py: Python<'_>) -> Result<Option<String>> {
        detached(py, || Ok(self.selection.unknown_values().next().transpose()?.map(|it| it.value)))
    }

    fn unknown_event_values(
        &self,
        py: Python<'_>,
        condition: &Query,
        most: usize,
    ) -> Result<Vec<String>> {
        self.ask(py, |members, _| {
            let values = members.unknown_event_values(&condition.0, most)?;
            Ok(values.iter().map(ToString::to_string).collect())
        })
    }

    /// A query that lists the members.
    fn to_query(&self, py: Python<'_>) -> Result<Query> {
        self.ask(py, |members, token| {
            Ok(Query(ewah::query::ids(gather(members.ids(), token, Some)?)))
        })
    }

    fn to_bitmap(&self, py: Python<'_>) -> Result<Bitmap> {
        self.ask(py, |members, _| Ok(members.to_bitmap()?.into()))
    }

    fn export(&self, py: Python<'_>, path: PathBuf, format: &str, force: bool) -> Result {
        let format: Format = parse("to", format)?;
        self.ask(py, |members, _| {
            Target::new(&path, Content::Bitmap(format)).force(force).check()?;
            Ok(members.export(&path, format)?)
        })
    }

    fn ids(&self, py: Python<'_>, listing: &Listing) -> Result<Table> {
        self.ask(py, |members, token| {
            let (name, id_type) = self.index.id_column()?;
            // Integers become the array as they are gathered, with no batch in between.
            match id_type {
                IdType::Signed => {
                    let ids = gather(members.list(&listing.0)?, token, |id| id.as_i64())?;
                    Table::of_column(name, Arc::new(Int64Array::from(ids)))
                }
                IdType::Unsigned => {
                    let ids = gather(members.list(&listing.0)?, token, |id| id.as_u64())?;
                    Table::of_column(name, Arc::new(UInt64Array::from(ids)))
                }
                IdType::Text => {
                    let options = RowOptions::new().columns([""; 0]).listing(listing.0.clone());
                    self.stream(members.rows(&options)?)?.collect()
                }
            }
        })
    }

    fn rows(
        &self,
        py: Python<'_>,
        columns: Option<Vec<String>>,
        listing: &Listing,
    ) -> Result<Rows> {
        let options = RowOptions::new().listing(listing.0.clone());
        let options = columns.into_iter().fold(options, RowOptions::columns);
        self.ask(py, |members, _| self.stream(members.rows(&options)?))
    }

    fn events(
        &self,
        py: Python<'_>,
        condition: &Query,
        columns: Option<Vec<String>>,
        offset: u64,
        limit: Option<u64>,
    ) -> Result<Rows> {
        let options =
            limit.into_iter().fold(EventListing::new().offset(offset), EventListing::limit);
        let options = columns.into_iter().fold(options, EventListing::columns);
        self.ask(py, |members, _| self.stream(members.events(&condition.0, &options)?))
    }

    /// `cut` is `top` and `min_count`.
    fn facet(
        &self,
        py: Python<'_>,
        facet: &Facet,
        cut: (Option<usize>, u64),
        share: bool,
        lift: bool,
        base: Option<&Self>,
    ) -> Result<Table> {
        let (top, min_count) = cut;
        let mut facet = top.into_iter().fold(facet.0.clone(), ewah::index::Facet::top);
        facet = facet.min_count(min_count).lift(lift);
        self.tabulate(py, |members, token| {
            if let Some(base) = base {
                facet = facet.base(&base.selection.with_cancellation(token)?);
            }
            Ok(facet.to_batch(members.facet(&facet)?, share)?)
        })
    }

    fn portrait(
        &self,
        py: Python<'_>,
        base: Option<&Self>,
        top: usize,
        min_count: Option<u64>,
    ) -> Result<Table> {
        let mut portrait =
            min_count.into_iter().fold(Portrait::new().top(top), Portrait::min_count);
        self.tabulate(py, |members, token| {
            if let Some(base) = base {
                portrait = portrait.base(&base.selection.with_cancellation(token)?);
            }
            Ok(portrait.to_batch(&members.portrait(&portrait)?))
        })
    }

    fn stats<'py>(&self, py: Python<'py>, attribute: &str) -> Result<Facts<'py>> {
        let stats = self.ask(py, |members, _| Ok(members.stats(attribute)?))?;
        Ok(facts::of_stats(py, &stats, self.zone.as_ref())?)
    }

    fn sum<'py>(&self, py: Python<'py>, attribute: &str) -> Result<Bound<'py, PyAny>> {
        let sum = self.ask(py, |members, _| Ok(members.sum(attribute)?))?;
        Ok(value::to_python(py, Some(&sum), None)?)
    }

    fn summary<'py>(&self, py: Python<'py>, attribute: &str) -> Result<Facts<'py>> {
        let summary = self.ask(py, |members, _| Ok(members.summary(attribute)?))?;
        Ok(facts::of_summary(py, &summary, self.zone.as_ref())?)
    }

    fn funnel(
        &self,
        py: Python<'_>,
        steps: Vec<Bound<'_, Query>>,
        within: Window,
        group: Option<&str>,
    ) -> Result<Table> {
        let within = match within {
            Window::Exact(duration) => duration,
            Window::Text(text) => Funnel::parse_window(&text).ok_or_else(|| {
                let advice =
                    "give a timedelta, or a whole number with s, m, h or d, such as \"7d\"";
                Failure::request(format!("within={text:?}: {advice}"))
            })?,
        };
        let funnel = Funnel::new(steps.iter().map(|step| &step.get().0), within)?;
        let funnel = group.into_iter().fold(funnel, Funnel::group);
        self.tabulate(py, |members, _| Ok(funnel.to_batch(&members.funnel(&funnel)?)))
    }

    fn retention(
        &self,
        py: Python<'_>,
        step: &str,
        start: &Query,
        returning: &Query,
        periods: Option<usize>,
    ) -> Result<Table> {
        let retention =
            Retention::by(parse("step", step)?).start(&start.0)?.returning(&returning.0)?;
        let retention = periods.into_iter().fold(retention, Retention::periods);
        self.tabulate(py, |members, _| Ok(members.retention(&retention)?.to_batch()))
    }

    fn trend(
        &self,
        py: Python<'_>,
        condition: &Query,
        step: &str,
        sum: Option<&str>,
    ) -> Result<Table> {
        let trend =
            sum.into_iter().fold(Trend::by(parse("step", step)?).of(&condition.0)?, Trend::sum);
        self.tabulate(py, |members, _| Ok(trend.to_batch(&members.trend(&trend)?)))
    }
}

/// What `convert` makes of each id, which is something for every id of the index.
fn gather<T>(
    mut ids: Ids,
    cancellation: &Cancellation,
    convert: impl Fn(Id) -> Option<T>,
) -> Result<Vec<T>> {
    const BETWEEN_CHECKS: usize = 1 << 16;
    let mut gathered = Vec::new();
    loop {
        cancellation.check()?;
        for _ in 0..BETWEEN_CHECKS {
            let Some(id) = ids.next() else { return Ok(gathered) };
            gathered.push(convert(id?).expect("every id is of the index's type"));
        }
    }
}
