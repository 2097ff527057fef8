//! A Bloom or cuckoo filter.

use std::path::PathBuf;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use ewah::filter::{AnyFilter, CounterWidth, CountingBloomFilter, Filter as _, FilterKind};
use ewah::{Content, Target};
use pyo3::prelude::*;

use crate::error::{Failure, Result};
use crate::keys::Keys;
use crate::work::{detached, guarded};

/// Whoever holds the lock never waits for the GIL, so it may be taken with or without that.
#[pyclass(frozen, module = "pyewah._core")]
pub struct Filter(RwLock<AnyFilter>);

impl Filter {
    fn read(&self) -> RwLockReadGuard<'_, AnyFilter> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, AnyFilter> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Filter {
    #[new]
    fn new(
        py: Python<'_>,
        kind: &str,
        capacity: u64,
        rate: f64,
        seed: u64,
        wide_counters: bool,
    ) -> Result<Self> {
        let Some(&kind) = FilterKind::ALL.iter().find(|known| known.name() == kind) else {
            let kinds = "bloom, scalable, counting or cuckoo";
            return Err(Failure::request(format!("kind={kind:?}: expected {kinds}")));
        };
        let filter = detached(py, || match (kind, wide_counters) {
            (_, false) => Ok(AnyFilter::with_seed(kind, capacity, rate, seed)?),
            (FilterKind::Counting, true) => {
                let wide =
                    CountingBloomFilter::with_seed(capacity, rate, CounterWidth::Eight, seed);
                Ok(AnyFilter::Counting(wide?))
            }
            (_, true) => Err(Failure::request("wide_counters= needs kind=\"counting\"")),
        })?;
        Ok(Self(filter.into()))
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> Result<Self> {
        detached(py, || Ok(Self(AnyFilter::open(path)?.into())))
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, data: &[u8]) -> Result<Self> {
        detached(py, || Ok(Self(AnyFilter::from_bytes(data)?.into())))
    }

    fn to_bytes(&self, py: Python<'_>) -> Result<Vec<u8>> {
        detached(py, || Ok(self.read().to_bytes()))
    }

    fn save(&self, py: Python<'_>, path: PathBuf, force: bool) -> Result {
        detached(py, || {
            Target::new(&path, Content::Filter).force(force).check()?;
            Ok(self.read().save(&path)?)
        })
    }

    fn kind(&self) -> &'static str {
        self.read().kind().name()
    }

    fn len(&self) -> u64 {
        self.read().len()
    }

    fn capacity(&self) -> u64 {
        self.read().capacity()
    }

    fn rate(&self) -> f64 {
        self.read().rate()
    }

    fn current_rate(&self, py: Python<'_>) -> Result<f64> {
        detached(py, || Ok(self.read().current_rate()))
    }

    fn size_in_bytes(&self) -> usize {
        self.read().size_in_bytes()
    }

    fn contains(&self, key: &Bound<'_, PyAny>) -> Result<bool> {
        let key = Keys::one(key)?;
        guarded(|| Ok(self.read().contains(key)))
    }

    fn contains_each(&self, keys: &Bound<'_, PyAny>) -> Result<Vec<bool>> {
        let mut answers = Vec::new();
        Keys::for_each_chunk(keys, |keys| {
            answers.extend(self.read().contains_each(keys.iter()));
            Ok(())
        })?;
        Ok(answers)
    }

    fn add(&self, key: &Bound<'_, PyAny>) -> Result<bool> {
        let key = Keys::one(key)?;
        guarded(|| Ok(self.write().insert(key)?))
    }

    fn update(&self, keys: &Bound<'_, PyAny>) -> Result {
        Keys::for_each_chunk(keys, |keys| {
            Ok(self.write().insert_all(keys.iter()).map_err(|it| it.cause)?)
        })
    }

    fn remove_each(&self, keys: &Bound<'_, PyAny>) -> Result<Vec<bool>> {
        let mut were_found = Vec::new();
        Keys::for_each_chunk(keys, |keys| {
            let mut filter = self.write();
            for key in keys.iter() {
                were_found.push(filter.remove(key)?);
            }
            Ok(())
        })?;
        Ok(were_found)
    }

    fn union_with(&self, py: Python<'_>, other: &Self) -> Result {
        detached(py, || {
            // A copy, since holding both locks could deadlock.
            let other = other.read().clone();
            match (&mut *self.write(), &other) {
                (AnyFilter::Bloom(ours), AnyFilter::Bloom(theirs)) => Ok(ours.union_with(theirs)?),
                _ => Err(Failure::request("only two filters of the kind bloom can be joined")),
            }
        })
    }
}
