//! Work on the calling thread, at almost no cost beyond its own.

use std::cell::Cell;
use std::time::Instant;

use ewah::index::Cancellation;
use pyo3::prelude::*;

use super::{POLL_INTERVAL, guarded, pool};
use crate::error::Result;

thread_local! {
    /// When this thread next asks about signals, while it is in a quick call.
    static POLL_AT: Cell<Option<Instant>> = const { Cell::new(None) };
    /// What a signal's handler raised.
    static RAISED: Cell<Option<PyErr>> = const { Cell::new(None) };
}

/// Runs `work` without the GIL. Its token is cancelled if a signal's handler raises an exception.
///
/// A token that `work` keeps, as a stream of rows does, also serves any later quick call.
pub fn quick<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&Cancellation) -> Result<T> + Send,
) -> Result<T> {
    let outer = POLL_AT.replace(Some(Instant::now() + POLL_INTERVAL));
    let outcome = detached(py, || work(&Cancellation::when(is_interrupted)));
    POLL_AT.set(outer);
    RAISED.take().map_or(outcome, |exception| Err(exception.into()))
}

/// Runs `work` without the GIL, and to its end.
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let threads = pool::threads(py);
    let outcome = py.detach(|| guarded(|| threads.run(work)));
    if outcome.as_ref().is_err_and(|failure| failure.is_interrupted_wait(py)) {
        py.check_signals()?;
    }
    outcome
}

/// As [`detached`], for work that may wait for another writer. As in Python's own calls, a signal
/// whose handler raises nothing does not end the wait.
pub fn writing<T: Send>(py: Python<'_>, work: impl Fn() -> Result<T> + Sync) -> Result<T> {
    loop {
        match detached(py, &work) {
            Err(failure) if failure.is_interrupted_wait(py) => {}
            outcome => return outcome,
        }
    }
}

fn is_interrupted() -> bool {
    if POLL_AT.get().is_none_or(|due| Instant::now() < due) {
        return false;
    }
    let raised = Python::try_attach(|py| py.check_signals().err()).flatten();
    let is_interrupted = raised.is_some();
    POLL_AT.set((!is_interrupted).then(|| Instant::now() + POLL_INTERVAL));
    RAISED.set(raised);
    is_interrupted
}
