//! Makes a new index, from data or from other indexes.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use ewah::Dataset;
use ewah::dataset::{self, Destination};
use ewah::index::MergeOptions;
use ewah::ingest::PartOptions;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::{Failure, Result, parse};
use crate::facts;
use crate::index::Index;
use crate::location::Location;
use crate::options::InputOptions;
use crate::sources::Input;
use crate::work::{Job, long, long_reporting};

/// How a new index is divided and sorted.
#[pyclass(frozen, module = "pyewah._core")]
#[derive(Clone)]
pub struct Layout {
    parts: PartOptions,
    is_in_parts: bool,
    has_temp_dir: bool,
    cluster: bool,
}

#[pymethods]
impl Layout {
    #[new]
    fn new(
        parts: Option<NonZeroUsize>,
        memory: Option<&str>,
        temp_dir: Option<PathBuf>,
        cluster: bool,
    ) -> Result<Self> {
        let (is_in_parts, has_temp_dir) = (parts.is_some() || memory.is_some(), temp_dir.is_some());
        let mut options = parts.into_iter().fold(PartOptions::new(), PartOptions::parts);
        options = memory.map(size).transpose()?.into_iter().fold(options, PartOptions::memory);
        options = temp_dir.into_iter().fold(options, PartOptions::temp_dir);
        Ok(Self { parts: options.cluster(cluster), is_in_parts, has_temp_dir, cluster })
    }
}

/// Units are powers of 1,024, as for the command.
fn size(text: &str) -> Result<u64> {
    parse_size::Config::new().with_binary().parse_size(text).map_err(|_| {
        Failure::request(format!("memory={text:?}: give a number of bytes, or text such as \"2G\""))
    })
}

#[pyfunction]
pub fn build<'py>(
    py: Python<'py>,
    sources: Vec<Input>,
    options: &InputOptions,
    layout: &Layout,
    target: Option<&Location>,
    report: Option<&Bound<'py, PyAny>>,
) -> Result<(Index, Bound<'py, PyDict>)> {
    let (options, layout) = (options.0.clone(), layout.clone());
    let target = target.map(|target| target.0.clone());
    let (dataset, summary) = long_reporting(py, report, move |job| {
        let sources = sources.into_iter().map(|source| source.into_source(job));
        if !layout.is_in_parts && !target.as_ref().is_some_and(dataset::Location::saves_parts) {
            if layout.has_temp_dir {
                return Err(Failure::request(
                    "one index is built in memory; add memory= or parts= to build a dataset, or \
                     leave out temp_dir=",
                ));
            }
            let (index, summary) = job.reader(&options).read(sources)?;
            let index = if layout.cluster { index.cluster()? } else { index };
            return Ok((make_at(job, target, |_| Ok(Dataset::from(&index)))?, summary));
        }
        let parts = target.iter().fold(layout.parts, PartOptions::saved_to);
        let spool = job.reader(&options).spool(sources, &parts)?;
        let mut summary = Default::default();
        let dataset = make_at(job, target, |destination| {
            let dataset;
            (dataset, summary) = spool.build(destination)?;
            Ok(dataset)
        })?;
        Ok((dataset, summary))
    })?;
    Ok((Index::new(dataset), facts::of_reading(py, &summary)?))
}

#[pyfunction]
pub fn merge(
    py: Python<'_>,
    indexes: Vec<Bound<'_, Index>>,
    parts: Option<NonZeroUsize>,
    last_wins: bool,
    repeats: Option<&str>,
    target: Option<&Location>,
) -> Result<Index> {
    let sources = Vec::from_iter(indexes.iter().map(|index| index.get().dataset().clone()));
    let repeats = repeats.map(|repeats| parse("repeats", repeats)).transpose()?;
    let target = target.map(|target| target.0.clone());
    let merged = long(py, move |job| {
        let stored = MergeOptions::stored_in(&sources)?.repeats(repeats.unwrap_or_default());
        let options = if last_wins { stored.last_wins(true) } else { stored };
        let most = sources.iter().filter_map(|it| NonZeroUsize::new(it.part_count())).max();
        let parts = match (parts, &target) {
            (None, Some(target)) => target.parts_for(&sources)?,
            _ => parts.or(most).unwrap_or(NonZeroUsize::MIN),
        };
        make_at(job, target, |to| Ok(Dataset::merge_with(&sources, parts, &options, to)?))
    });
    merged.map(Index::new)
}

/// Saves what `make` returns, if there is a `target` and the caller is still there.
fn make_at(
    job: &Job,
    target: Option<dataset::Location>,
    mut make: impl FnMut(&Destination) -> Result<Dataset>,
) -> Result<Dataset> {
    let Some(target) = target else { return make(&Destination::memory()) };
    job.cancellation().check()?;
    Dataset::save_with(target, |destination| {
        let dataset = make(destination)?;
        job.begin_commit().map(|()| dataset)
    })
}
