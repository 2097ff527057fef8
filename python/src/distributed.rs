//! Writes and reads that a driver shares among executors. They pickle as JSON.

use std::num::NonZeroUsize;
use std::sync::Arc;

use arrow_array::{Int32Array, RecordBatch};
use ewah::index::IdType;
use ewah::{Batch, dataset, ingest};
use pyo3::prelude::*;

use crate::arrow::Arrays;
use crate::error::{Failure, Result};
use crate::facts::{self, Facts};
use crate::index::Index;
use crate::location::Location;
use crate::options::InputOptions;
use crate::query::{Query, Reading};
use crate::rows::Rows;
use crate::sources::Input;
use crate::table::Table;
use crate::work::{detached, guarded, long};

#[pyclass(frozen, module = "pyewah._core")]
pub struct DistributedLoad(ingest::DistributedLoad);

#[pymethods]
impl DistributedLoad {
    #[new]
    fn new(json: &str) -> Result<Self> {
        guarded(|| serde_json::from_str(json).map(Self).map_err(Failure::internal))
    }

    fn __getnewargs__(&self) -> Result<(String,)> {
        Ok((serde_json::to_string(&self.0).map_err(Failure::internal)?,))
    }

    #[staticmethod]
    fn parts_for(rows: u64) -> NonZeroUsize {
        ingest::DistributedLoad::parts_for(rows)
    }

    /// `parts` is for an overwrite.
    #[staticmethod]
    fn begin<'py>(
        py: Python<'py>,
        location: &Location,
        mode: String,
        parts: NonZeroUsize,
        options: &InputOptions,
        header: Input,
    ) -> Result<(Self, Facts<'py>)> {
        let (at, options) = (location.0.clone(), options.0.clone());
        let (load, summary) = long(py, move |job| {
            let header = header.into_source(job);
            Ok(match &*mode {
                "overwrite" => ingest::DistributedLoad::overwrite(at, parts, &options, header),
                "append" => ingest::DistributedLoad::append(at, &options, header),
                "replace" => ingest::DistributedLoad::replace(at, &options, header),
                _ => ingest::DistributedLoad::update(at, &options, header),
            }?)
        })?;
        Ok((Self(load), facts::of_reading(py, &summary)?))
    }

    fn part_count(&self) -> usize {
        self.0.part_count()
    }

    fn id_column(&self) -> &str {
        self.0.id_column()
    }

    fn parts_of(&self, py: Python<'_>, ids: &Bound<'_, PyAny>) -> Result<Table> {
        let ids = Arrays::import(ids)?.ok_or_else(|| Failure::wrong_type("expected an array"))?;
        detached(py, || {
            let mut parts = Vec::new();
            for chunk in ids.chunks {
                let records = RecordBatch::try_from_iter([(self.0.id_column(), chunk?)])?;
                let batch = Batch::try_from(&records)?;
                let ids =
                    batch.columns().first().ok_or_else(|| Failure::data("there are no ids"))?;
                parts.extend(self.0.parts_of(ids)?.into_iter().map(|part| part as i32));
            }
            Table::of_column("part", Arc::new(Int32Array::from(parts)))
        })
    }

    fn load_part<'py>(
        &self,
        py: Python<'py>,
        location: &Location,
        number: usize,
        options: &InputOptions,
        rows: Input,
    ) -> Result<(String, Facts<'py>)> {
        let (load, at, options) = (self.0.clone(), location.0.clone(), options.0.clone());
        let (loaded, summary) = long(py, move |job| {
            Ok(load.load_part(at, number, &options, rows.into_source(job))?)
        })?;
        let loaded = serde_json::to_string(&loaded).map_err(Failure::internal)?;
        Ok((loaded, facts::of_reading(py, &summary)?))
    }

    fn conform_part(&self, py: Python<'_>, location: &Location, number: usize) -> Result<String> {
        let loaded = detached(py, || Ok(self.0.conform_part(&location.0, number)?))?;
        serde_json::to_string(&loaded).map_err(Failure::internal)
    }

    fn settled(&self, py: Python<'_>, results: Vec<String>) -> Result<Self> {
        detached(py, || {
            let results = results.iter().map(|json| serde_json::from_str(json));
            let results = results.collect::<serde_json::Result<_>>().map_err(Failure::internal)?;
            let mut load = self.0.clone();
            load.settle(results)?;
            Ok(Self(load))
        })
    }

    fn unfit_parts(&self) -> Vec<usize> {
        self.0.unfit_parts()
    }

    fn has_event_ids(&self) -> bool {
        self.0.has_event_ids()
    }

    fn event_ids(&self, py: Python<'_>, location: &Location, number: usize) -> Result<Vec<Table>> {
        detached(py, || {
            let batches = self.0.event_ids(&location.0, number)?;
            batches.into_iter().map(|batch| Table::of_batch(&batch, None)).collect()
        })
    }

    fn refuse_shared_event_id(&self, id: &str) -> Result {
        Err(self.0.shared_event_id(id).into())
    }

    fn commit(&self, py: Python<'_>, location: &Location) -> Result<Index> {
        detached(py, || Ok(Index::new(self.0.commit(&location.0)?)))
    }

    fn abort(&self, py: Python<'_>, location: &Location) -> Result {
        detached(py, || Ok(self.0.abort(&location.0)?))
    }
}

#[pyclass(frozen, module = "pyewah._core")]
pub struct DistributedRead(dataset::DistributedRead);

#[pymethods]
impl DistributedRead {
    #[new]
    fn new(json: &str) -> Result<Self> {
        guarded(|| serde_json::from_str(json).map(Self).map_err(Failure::internal))
    }

    /// A query can be too long to be read back.
    fn __getnewargs__(&self) -> Result<(String,)> {
        Ok((serde_json::to_string(&self.0).map_err(Failure::limit)?,))
    }

    /// With a table that has the columns, but no rows.
    #[staticmethod]
    fn begin(
        py: Python<'_>,
        index: &Index,
        query: Py<Query>,
        events: Option<Py<Query>>,
        columns: Option<Vec<String>>,
        reading: Reading,
    ) -> Result<(Self, Table)> {
        let dataset = index.dataset().clone();
        long(py, move |_| {
            let (query, options) = (&query.get().0, reading.settle(&dataset)?.options);
            let (read, header) = match events {
                Some(condition) => {
                    let condition = &condition.get().0;
                    dataset::DistributedRead::of_events(
                        &dataset, query, condition, columns, &options,
                    )
                }
                None => dataset::DistributedRead::of_rows(&dataset, query, columns, &options),
            }?;
            Ok((Self(read), Table::of_batch(&header, None)?))
        })
    }

    fn part_count(&self) -> usize {
        self.0.part_count()
    }

    fn id_type(&self, py: Python<'_>, location: &Location, part: usize) -> Result<&'static str> {
        detached(py, || Ok(name_of(self.0.id_type(&location.0, part)?)))
    }

    fn common_id_type(&self, types: Vec<String>) -> &'static str {
        name_of(self.0.common_id_type(&Vec::from_iter(types.iter().map(|name| named(name)))))
    }

    fn rows(
        &self,
        py: Python<'_>,
        location: &Location,
        part: usize,
        id_type: &str,
    ) -> Result<Rows> {
        detached(py, || Ok(Rows::new(self.0.list(&location.0, part)?, named(id_type), None)))
    }
}

fn name_of(id_type: IdType) -> &'static str {
    match id_type {
        IdType::Signed => "signed",
        IdType::Unsigned => "unsigned",
        IdType::Text => "text",
    }
}

fn named(name: &str) -> IdType {
    let mut numbers = [IdType::Signed, IdType::Unsigned].into_iter();
    numbers.find(|&id_type| name_of(id_type) == name).unwrap_or(IdType::Text)
}
