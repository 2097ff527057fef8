//! Work on a thread of its own, which the caller can leave behind.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use ewah::index::Cancellation;
use ewah::ingest::{Options, Progress, Reader, Stage};
use pyo3::prelude::*;

use super::{POLL_INTERVAL, guarded, lock, pool};
use crate::error::{Failure, Result};

/// How long an interrupted job is given to stop. After that it ends unseen, and commits nothing.
const GRACE: Duration = Duration::from_millis(200);
/// That of a main thread, on which the deepest query can be planned.
const STACK_BYTES: usize = 8 << 20;

/// What a long job shares with its caller.
#[derive(Default)]
pub struct Job {
    cancellation: Cancellation,
    progress: Mutex<Option<Progress>>,
    is_committing: Mutex<bool>,
    /// What Python code raised while the job was asking it for data.
    raised: Mutex<Option<Failure>>,
}

impl Job {
    pub fn cancellation(&self) -> &Cancellation {
        &self.cancellation
    }

    /// A reader that reports to the caller, and that the caller can stop.
    pub fn reader<'a>(&'a self, options: &'a Options) -> Reader<'a> {
        let report = |progress| *lock(&self.progress) = Some(progress);
        Reader::new(options).cancellation(&self.cancellation).on_progress(report)
    }

    /// Has the caller raise `failure`, in place of the error that the library makes of it.
    pub fn raise(&self, failure: Failure) {
        lock(&self.raised).get_or_insert(failure);
    }

    /// To be called before anything lasting is done. Either it fails, or the caller will wait.
    pub fn begin_commit(&self) -> Result {
        let mut is_committing = lock(&self.is_committing);
        self.cancellation.check()?;
        *is_committing = true;
        Ok(())
    }

    /// Gives how long to wait for it.
    fn stop(&self) -> Duration {
        let is_committing = lock(&self.is_committing);
        self.cancellation.cancel();
        if *is_committing { Duration::MAX } else { GRACE }
    }

    fn report_to(&self, report: Option<&Bound<'_, PyAny>>) -> PyResult<()> {
        let (Some(report), Some(progress)) = (report, *lock(&self.progress)) else { return Ok(()) };
        let stage = if progress.stage == Stage::Reading { "reading" } else { "indexing" };
        report.call1((stage, progress.rows, progress.bytes, progress.total_bytes)).map(drop)
    }
}

/// Runs `work`, and returns early if a signal's handler raises an exception.
pub fn long<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Job) -> Result<T> + Send + 'static,
) -> Result<T> {
    long_reporting(py, None, work)
}

/// As [`long`], and calls `report` with the progress of the job's reader.
pub fn long_reporting<T: Send + 'static>(
    py: Python<'_>,
    report: Option<&Bound<'_, PyAny>>,
    work: impl FnOnce(&Job) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (job, threads) = (Arc::new(Job::default()), pool::threads(py));
    let (sender, mut receiver) = mpsc::channel();
    thread::Builder::new().name("ewah".into()).stack_size(STACK_BYTES).spawn({
        let job = Arc::clone(&job);
        move || drop(sender.send(guarded(|| threads.run(|| work(&job)))))
    })?;
    let mut wait = |timeout| {
        let receiver = &mut receiver;
        py.detach(move || receiver.recv_timeout(timeout))
    };
    loop {
        match wait(POLL_INTERVAL) {
            Ok(Ok(result)) => return Ok(job.report_to(report).map(|()| result)?),
            Ok(Err(failure)) => return Err(lock(&job.raised).take().unwrap_or(failure)),
            Err(RecvTimeoutError::Disconnected) => return Err(Failure::internal("a job vanished")),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if let Err(exception) = py.check_signals().and_then(|()| job.report_to(report)) {
            drop(wait(job.stop()));
            return Err(exception.into());
        }
    }
}
