//! Where an index or a dataset is kept.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ewah::dataset::{self, SharedDataset};
use ewah::{Content, Dataset, Target};
use pyo3::prelude::*;

use crate::error::{Failure, Result};
use crate::index::Index;
use crate::work::{detached, long, writing};

/// It may hold credentials, so it neither prints nor pickles.
#[pyclass(frozen, module = "pyewah._core")]
pub struct Location(pub dataset::Location);

#[pymethods]
impl Location {
    #[new]
    #[allow(unsafe_code)]
    fn new(path: PathBuf, options: Vec<(String, String)>, map: bool, in_parts: bool) -> Self {
        let mut location = dataset::Location::from(path).in_parts(in_parts);
        for (key, value) in options {
            location = location.storage_option(key, value);
        }
        // SAFETY: whoever gives `map=True` promises that nothing overwrites the files.
        Self(if map { unsafe { location.mapped() } } else { location })
    }

    fn open(&self, py: Python<'_>, load: bool) -> Result<Index> {
        let location = self.0.clone();
        let open =
            move |dataset: &Dataset| Ok(if load { dataset.load()? } else { dataset }.clone());
        long(py, move |_| Dataset::read(location, open)).map(Index::new)
    }

    /// `edit` runs on the calling thread, with the GIL.
    fn change(&self, py: Python<'_>, edit: Py<PyAny>) -> Result<Index> {
        let edit = |old: &Dataset| {
            Python::attach(|py| {
                let new = edit.bind(py).call1((Index::new(old.clone()),))?;
                Ok::<_, Failure>(new.cast::<Index>().map_err(PyErr::from)?.get().dataset().clone())
            })
        };
        writing(py, || Dataset::change(&self.0, edit)).map(Index::new)
    }

    fn vacuum(&self, py: Python<'_>) -> Result<(u64, u64)> {
        let removed = detached(py, || Ok(Dataset::vacuum(&self.0)?))?;
        Ok((removed.files, removed.bytes))
    }

    fn check_target(&self, py: Python<'_>, force: bool, inputs: Vec<PathBuf>) -> Result {
        let location = self.0.clone();
        long(py, move |_| match location.local_path().filter(|_| !location.saves_parts()) {
            Some(path) => {
                let target = Target::new(path, Content::Index).force(force);
                Ok(inputs.into_iter().fold(target, Target::input).check()?)
            }
            None => Ok(location.check_for_parts()?),
        })
    }
}

#[pyclass(frozen, module = "pyewah._core")]
pub struct Follower {
    shared: SharedDataset,
    /// A refresh that its caller left behind may still switch.
    has_switched: Arc<AtomicBool>,
}

#[pymethods]
impl Follower {
    #[new]
    fn new(py: Python<'_>, location: &Location) -> Result<Self> {
        let location = location.0.clone();
        let shared = long(py, move |_| Ok(SharedDataset::open(location)?))?;
        Ok(Self { shared, has_switched: Arc::default() })
    }

    /// Whether there is a new snapshot since the last call.
    fn refresh(&self, py: Python<'_>) -> Result<bool> {
        let (shared, has_switched) = (self.shared.clone(), Arc::clone(&self.has_switched));
        long(py, move |_| Ok(has_switched.fetch_or(shared.refresh()?, Ordering::SeqCst)))?;
        Ok(self.has_switched.swap(false, Ordering::SeqCst))
    }

    fn snapshot(&self) -> Index {
        Index::new(self.shared.snapshot())
    }
}
