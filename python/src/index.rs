//! An index or a dataset.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use ewah::index::{Editor, IdType};
use ewah::{Dataset, IdList, IndexError, TagIndex};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

use crate::audience::Audience;
use crate::error::{Failure, Result};
use crate::facts::{self, Facts};
use crate::location::Location;
use crate::many;
use crate::options::InputOptions;
use crate::query::{Query, Reading};
use crate::sources::Input;
use crate::work::{detached, long, long_reporting, quick, writing};

#[pyclass(frozen, module = "pyewah._core")]
#[derive(Clone)]
pub struct Index(Arc<Snapshot>);

/// With the answers that many calls need.
struct Snapshot {
    dataset: Dataset,
    id_column: OnceLock<(String, IdType)>,
    overlooked_id_column: OnceLock<Option<String>>,
}

impl Index {
    pub fn new(dataset: Dataset) -> Self {
        let (id_column, overlooked_id_column) = Default::default();
        Self(Arc::new(Snapshot { dataset, id_column, overlooked_id_column }))
    }

    pub fn dataset(&self) -> &Dataset {
        &self.0.dataset
    }

    /// The name and the type of the first column of its rows.
    pub fn id_column(&self) -> Result<&(String, IdType)> {
        if let Some(known) = self.0.id_column.get() {
            return Ok(known);
        }
        let found = (self.dataset().schema()?.id.name, self.dataset().id_type()?);
        Ok(self.0.id_column.get_or_init(|| found))
    }

    /// Runs `work` as a long job.
    fn ask<T: Send + 'static, E>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Dataset) -> std::result::Result<T, E> + Send + 'static,
    ) -> Result<T>
    where
        Failure: From<E>,
    {
        let dataset = self.dataset().clone();
        long(py, move |_| Ok(work(&dataset)?))
    }

    fn edit(
        &self,
        py: Python<'_>,
        reading: Option<Reading>,
        change: impl FnOnce(&mut Editor<Dataset>) -> std::result::Result<(), IndexError>
        + Send
        + 'static,
    ) -> Result<Self> {
        let settled = reading.map(|reading| reading.settle(self.dataset())).transpose()?;
        let (dataset, options) = (self.dataset().clone(), settled.map(|it| it.options));
        long(py, move |job| {
            let mut editor = dataset.edit();
            editor.select_options(options.unwrap_or_default().cancellation(job.cancellation()));
            change(&mut editor)?;
            Ok(Self::new(editor.apply()?))
        })
    }
}

#[pymethods]
impl Index {
    #[staticmethod]
    fn from_bytes(py: Python<'_>, pieces: Vec<PyBackedBytes>) -> Result<Self> {
        detached(py, || {
            let pieces = pieces.into_iter().map(TagIndex::from_owner);
            Ok(Self::new(Dataset::from_pieces(pieces.collect::<std::result::Result<_, _>>()?)?))
        })
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Result<Vec<Bound<'py, PyBytes>>> {
        let pieces = detached(py, || Ok(self.dataset().pieces()?))?;
        let copy = |bytes: &[u8]| {
            PyBytes::new_with(py, bytes.len(), |copy| {
                copy.copy_from_slice(bytes);
                Ok(())
            })
        };
        Ok(pieces.iter().map(|piece| copy(piece.as_bytes())).collect::<PyResult<_>>()?)
    }

    fn len(&self) -> u64 {
        self.dataset().len()
    }

    fn event_count(&self) -> u64 {
        self.dataset().event_count()
    }

    fn part_count(&self) -> usize {
        self.dataset().part_count()
    }

    fn size_in_bytes(&self) -> u64 {
        self.dataset().size_in_bytes()
    }

    fn version(&self) -> Option<u64> {
        self.dataset().version()
    }

    fn id_name(&self) -> Option<&str> {
        self.dataset().id_name()
    }

    fn time_zone(&self) -> Option<&str> {
        self.dataset().time_zone().map(|zone| zone.name())
    }

    fn is_clustered(&self) -> bool {
        self.dataset().is_clustered()
    }

    fn load(&self, py: Python<'_>) -> Result<Self> {
        self.ask(py, |dataset| dataset.load().map(drop)).map(|()| self.clone())
    }

    fn save(&self, py: Python<'_>, target: &Location) -> Result {
        writing(py, || Ok(self.dataset().save(&target.0)?))
    }

    fn verify(&self, py: Python<'_>) -> Result {
        self.ask(py, Dataset::verify)
    }

    fn schema(&self, py: Python<'_>) -> Result<String> {
        serde_json::to_string(&self.ask(py, Dataset::schema)?).map_err(Failure::internal)
    }

    fn attributes<'py>(&self, py: Python<'py>) -> Result<Vec<Facts<'py>>> {
        let attributes = self.ask(py, Dataset::attributes)?;
        Ok(attributes.iter().map(|it| facts::of_attribute(py, it)).collect::<PyResult<_>>()?)
    }

    fn tags(&self, py: Python<'_>, saved: bool) -> Result<Vec<&str>> {
        let dataset = self.dataset();
        detached(py, || Ok(if saved { dataset.saved_tags()? } else { dataset.tags()? }))
    }

    fn log_summary<'py>(&self, py: Python<'py>) -> Result<Option<Facts<'py>>> {
        let (log, zone) = (self.ask(py, Dataset::log_summary)?, self.dataset().time_zone());
        Ok(log.map(|log| facts::of_log(py, &log, zone)).transpose()?)
    }

    fn overlooked_id_column(&self, py: Python<'_>) -> Result<Option<&str>> {
        if let Some(known) = self.0.overlooked_id_column.get() {
            return Ok(known.as_deref());
        }
        let found = detached(py, || Ok(self.dataset().overlooked_id_column()?))?;
        Ok(self.0.overlooked_id_column.get_or_init(|| found).as_deref())
    }

    /// With the last day of `IN LAST`.
    fn select(
        &self,
        py: Python<'_>,
        query: &Query,
        reading: Reading,
    ) -> Result<(Audience, String)> {
        quick(py, |cancellation| {
            let settled = reading.settle(self.dataset())?;
            let options = settled.options.cancellation(cancellation).lazy(true);
            let selection = self.dataset().select_with(&query.0, &options)?;
            Ok((Audience::new(self.clone(), selection, settled.zone), settled.as_of.to_string()))
        })
    }

    fn explain(&self, py: Python<'_>, query: &Query, reading: Reading) -> Result<String> {
        quick(py, |cancellation| {
            let options = reading.settle(self.dataset())?.options.cancellation(cancellation);
            Ok(self.dataset().explain_with(&query.0, &options)?.to_string())
        })
    }

    fn overlap<'py>(
        &self,
        py: Python<'py>,
        first: &Query,
        second: &Query,
        reading: Reading,
    ) -> Result<Facts<'py>> {
        let overlap = quick(py, |cancellation| {
            let options = reading.settle(self.dataset())?.options.cancellation(cancellation);
            Ok(self.dataset().overlap_with(&first.0, &second.0, &options)?)
        })?;
        Ok(facts::of_overlap(py, &overlap)?)
    }

    fn profiles<'py>(&self, ids: &Bound<'py, PyAny>) -> Result<Vec<Option<Facts<'py>>>> {
        /// Signals are handled between so many.
        const AT_ONCE: usize = 4096;
        let (py, zone, mut found) = (ids.py(), self.dataset().time_zone(), Vec::new());
        for ids in many::ids(ids)?.chunks(AT_ONCE) {
            let profiles = detached(py, || Ok(self.dataset().profiles(ids.iter().flatten())?))?;
            let mut profiles = profiles.into_iter();
            for id in ids {
                let profile = id.as_ref().and_then(|_| profiles.next()?);
                found.push(profile.map(|it| facts::of_profile(py, &it, zone)).transpose()?);
            }
            py.check_signals()?;
        }
        Ok(found)
    }

    /// The ids of a file that the index has, how many others there are, and the first of those.
    fn find_ids(
        &self,
        py: Python<'_>,
        path: PathBuf,
        column: Option<String>,
    ) -> Result<(Query, u64, Option<String>)> {
        let found = self.ask(py, move |dataset| {
            column.into_iter().fold(IdList::read(path)?, IdList::column).find_in(dataset)
        })?;
        let first_unknown = found.first_unknown.map(|id| id.to_string());
        Ok((Query(ewah::query::ids(found.known)), found.unknown, first_unknown))
    }

    fn update<'py>(
        &self,
        py: Python<'py>,
        sources: Vec<Input>,
        options: &InputOptions,
        mode: String,
        report: Option<&Bound<'py, PyAny>>,
    ) -> Result<(Self, Facts<'py>)> {
        let (old, options) = (self.dataset().clone(), options.0.clone());
        let (new, summary) = long_reporting(py, report, move |job| {
            let sources = sources.into_iter().map(|source| source.into_source(job));
            let reader = job.reader(&options);
            Ok(match &*mode {
                "append" => reader.append(&old, sources),
                "replace" => reader.replace(&old, sources),
                _ => reader.update(&old, sources),
            }?)
        })?;
        Ok((Self::new(new), facts::of_reading(py, &summary)?))
    }

    fn delete(&self, py: Python<'_>, query: Py<Query>, reading: Reading) -> Result<Self> {
        self.edit(py, Some(reading), move |editor| editor.delete_matching(&query.get().0).map(drop))
    }

    fn delete_events(
        &self,
        py: Python<'_>,
        condition: Py<Query>,
        reading: Reading,
    ) -> Result<Self> {
        self.edit(py, Some(reading), move |editor| {
            editor.delete_events(&condition.get().0).map(drop)
        })
    }

    fn tag(
        &self,
        py: Python<'_>,
        name: String,
        query: Py<Query>,
        reading: Reading,
    ) -> Result<Self> {
        self.edit(py, Some(reading), move |editor| {
            editor.tag_matching(&name, &query.get().0).map(drop)
        })
    }

    fn drop(&self, py: Python<'_>, names: Vec<String>) -> Result<Self> {
        self.edit(py, None, move |editor| {
            names.iter().try_for_each(|name| editor.drop_named(name).map(drop))
        })
    }

    fn rename(&self, py: Python<'_>, old: String, new: String) -> Result<Self> {
        self.edit(py, None, move |editor| {
            editor.rename(&old, &new);
            Ok(())
        })
    }

    fn cluster(&self, py: Python<'_>) -> Result<Self> {
        self.ask(py, Dataset::cluster).map(Self::new)
    }

    fn with_parts(&self, py: Python<'_>, parts: NonZeroUsize) -> Result<Self> {
        self.ask(py, move |dataset| dataset.with_parts(parts)).map(Self::new)
    }
}
