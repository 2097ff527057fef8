//! Which of many queries one profile matches.

use ewah::index::{self, Matches, QuerySet, Record};
use pyo3::prelude::*;

use crate::error::{Failure, Result};
use crate::index::Index;
use crate::keywords::KEYWORDS;
use crate::query::{Query, Reading};
use crate::work::{detached, long};
use crate::{many, value};

#[pyclass(frozen, module = "pyewah._core")]
pub struct Matcher(index::Matcher);

#[derive(FromPyObject)]
enum Given {
    Text(String),
    Parsed(Py<Query>),
}

#[pymethods]
impl Matcher {
    #[new]
    fn new(
        py: Python<'_>,
        index: &Index,
        queries: Vec<(String, Given)>,
        reading: Reading,
    ) -> Result<Self> {
        let dataset = index.dataset().clone();
        long(py, move |_| {
            let mut set = QuerySet::new();
            set.select_options(reading.settle(&dataset)?.options);
            for (name, query) in queries {
                match query {
                    Given::Text(text) => set.insert(name, text),
                    Given::Parsed(query) => set.insert(name, &query.get().0),
                };
            }
            Ok(Self(index::Matcher::new(&dataset.to_index()?, set)?))
        })
    }

    fn as_of(&self) -> String {
        self.0.as_of().to_string()
    }

    fn invalid(&self) -> Vec<(&str, String)> {
        self.0.invalid().map(|(name, error)| (name, error.message_in(KEYWORDS))).collect()
    }

    fn matching(&self, py: Python<'_>, id: &Bound<'_, PyAny>) -> Result<Option<Vec<String>>> {
        let Some(id) = value::read_id(id)? else { return Ok(None) };
        detached(py, || Ok(self.0.matching(id)?.as_ref().map(names)))
    }

    /// Each cell comes with whether it is a list.
    fn matching_record(
        &self,
        py: Python<'_>,
        id: &Bound<'_, PyAny>,
        cells: Vec<(String, (bool, Bound<'_, PyAny>))>,
        tags: Vec<String>,
    ) -> Result<Vec<String>> {
        let id = value::read_id(id)?.ok_or_else(|| Failure::request("a record needs an id"))?;
        let mut record = Record::new(id);
        for (name, (is_list, cell)) in &cells {
            if *is_list {
                for item in many::collect(cell, Ok)? {
                    record.push(name, item)?;
                }
            } else {
                record.set(name, value::read(cell)?)?;
            }
        }
        for tag in tags {
            record.tag(tag);
        }
        detached(py, || Ok(names(&self.0.matching_record(&record)?)))
    }
}

fn names(matches: &Matches) -> Vec<String> {
    matches.names().map(str::to_owned).collect()
}
