//! Paths, files and frames as the sources of a reader.

use std::io::Cursor;
use std::path::PathBuf;

use arrow_array::RecordBatch;
use ewah::Source;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyIterator;

use crate::arrow::{Arrays, StandIns};
use crate::error::{Failure, Result};
use crate::work::{Job, guarded};

#[derive(FromPyObject)]
pub enum Input {
    Path(PathBuf),
    File(String, PyBackedBytes),
    /// Each frame comes with its [`StandIns`].
    Frames(String, Py<PyIterator>),
}

impl Input {
    pub fn into_source(self, job: &Job) -> Source<'_> {
        match self {
            Self::Path(path) => Source::path(path),
            Self::File(name, bytes) => Source::reader(name, Cursor::new(bytes)),
            Self::Frames(name, frames) => {
                Source::arrow(name, Frames { job, frames, batches: None })
            }
        }
    }
}

/// The record batches of frame after frame. Only taking the next frame needs the GIL.
struct Frames<'a> {
    job: &'a Job,
    frames: Py<PyIterator>,
    batches: Option<Box<dyn Iterator<Item = Result<RecordBatch>> + Send>>,
}

impl Frames<'_> {
    fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        loop {
            // Once the caller has left, its frames are its own again.
            self.job.cancellation().check()?;
            if let Some(batch) = self.batches.as_mut().and_then(Iterator::next) {
                return batch.map(Some);
            }
            self.batches = None;
            let next = Python::try_attach(|py| self.next_frame(py));
            match next.ok_or_else(|| Failure::internal("Python is shutting down"))?? {
                Some((arrays, stand_ins)) => {
                    self.batches = Some(Box::new(arrays.into_table(&stand_ins)?));
                }
                None => return Ok(None),
            }
        }
    }

    fn next_frame(&self, py: Python<'_>) -> Result<Option<(Arrays, StandIns)>> {
        let Some(next) = self.frames.bind(py).clone().next() else { return Ok(None) };
        let (frame, stand_ins): (Bound<'_, PyAny>, StandIns) = next?.extract()?;
        let arrays = Arrays::import(&frame)?;
        Ok(Some((arrays.ok_or_else(|| Failure::wrong_type("expected a frame"))?, stand_ins)))
    }
}

impl Iterator for Frames<'_> {
    type Item = std::result::Result<RecordBatch, &'static str>;

    fn next(&mut self) -> Option<Self::Item> {
        let batch = guarded(|| self.next_batch()).map_err(|failure| {
            self.job.raise(failure);
            "an exception was raised"
        });
        batch.transpose()
    }
}
