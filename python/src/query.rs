//! A parsed query, and how it is read.

use ewah::index::SelectOptions;
use ewah::query::{self, Parameter};
use ewah::{Dataset, Date, TimeZone, Value};
use pyo3::prelude::*;

use crate::bitmap::Bitmap;
use crate::error::{Failure, Result, parse};
use crate::work::{detached, guarded};
use crate::{many, value};

#[pyclass(frozen, module = "pyewah._core")]
pub struct Query(pub ewah::Query);

#[pymethods]
impl Query {
    /// Each parameter comes with whether it is a list.
    #[new]
    fn new(text: &str, parameters: Vec<(bool, Bound<'_, PyAny>)>) -> Result<Self> {
        let mut bound = Vec::with_capacity(parameters.len());
        for (is_list, object) in &parameters {
            bound.push(if !is_list {
                Parameter::Value(present(value::read(object)?)?)
            } else if let Ok(ids) = object.cast::<Bitmap>() {
                Parameter::Ids(ids.get().snapshot())
            } else {
                Parameter::List(many::collect(object, |value| present(value).map(Some))?)
            });
        }
        guarded(|| Ok(Self(ewah::Query::parse_with(text, &bound)?)))
    }

    #[staticmethod]
    fn tag(name: &str) -> Self {
        Self(query::tag(name))
    }

    #[staticmethod]
    fn of_ids(ids: &Bound<'_, PyAny>) -> Result<Self> {
        Ok(Self(match ids.cast::<Bitmap>() {
            Ok(ids) => query::ids(&*ids.get().snapshot()),
            Err(_) => query::ids(many::ids(ids)?.into_iter().flatten()),
        }))
    }

    fn join(&self, operator: &str, other: &Self) -> Self {
        let (left, right) = (self.0.clone(), other.0.clone());
        Self(match operator {
            "&" => left & right,
            "|" => left | right,
            _ => left ^ right,
        })
    }

    fn negate(&self) -> Self {
        Self(!self.0.clone())
    }

    fn mentions_ids(&self) -> bool {
        self.0.mentions_ids()
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    /// A query that could not be read back is refused now, and not when its pickle is loaded.
    fn __getnewargs__(&self, py: Python<'_>) -> Result<(String, Vec<bool>)> {
        detached(py, || {
            let text = self.text();
            match ewah::Query::parse(&text) {
                Ok(_) => Ok((text, Vec::new())),
                Err(_) => Err(Failure::limit("the query is too large to pickle; pickle its ids()")),
            }
        })
    }
}

fn present(value: Option<Value>) -> Result<Value> {
    value.ok_or_else(|| {
        Failure::request("nothing compares with None or NaN; write IS NULL, or drop such values")
    })
}

/// The zone, the last day of `IN LAST`, and whether unknown tags match nobody.
#[derive(FromPyObject)]
pub struct Reading(Option<String>, Option<String>, bool);

/// A [`Reading`] with its defaults filled in.
pub struct Settled {
    pub options: SelectOptions,
    pub zone: Option<TimeZone>,
    pub as_of: Date,
}

impl Reading {
    pub fn settle(&self, dataset: &Dataset) -> Result<Settled> {
        let Self(zone, as_of, unknown_tags_match_nobody) = self;
        let given: Option<TimeZone> = zone.as_ref().map(|it| parse("time_zone", it)).transpose()?;
        let zone = given.clone().or_else(|| dataset.time_zone().cloned());
        let as_of = match as_of {
            Some(day) => parse("as_of", day)?,
            None => zone.as_ref().unwrap_or(&TimeZone::UTC).today(),
        };
        let options = given.into_iter().fold(SelectOptions::default(), SelectOptions::time_zone);
        let options = options.as_of(as_of).unknown_tags_match_nobody(*unknown_tags_match_nobody);
        Ok(Settled { options, zone, as_of })
    }
}
