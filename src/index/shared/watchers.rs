//! Threads that refresh a handle for as long as it lives.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;
use std::{io, thread};

use crate::FileError;

/// Dropping it wakes the threads, to end.
#[derive(Default)]
pub(crate) struct Watchers(Mutex<Vec<mpsc::Sender<()>>>);

impl Watchers {
    /// Starts a thread that calls `refresh` after each `interval`, without keeping `shared` alive.
    pub(crate) fn start<T: Send + Sync + 'static>(
        &self,
        shared: &Arc<T>,
        interval: Duration,
        refresh: fn(Arc<T>) -> Result<bool, FileError>,
        mut report: impl FnMut(FileError) + Send + 'static,
    ) -> io::Result<()> {
        let ((alive, ended), shared) = (mpsc::channel(), Arc::downgrade(shared));
        thread::Builder::new().name("ewah-watch".into()).spawn(move || {
            while ended.recv_timeout(interval) == Err(mpsc::RecvTimeoutError::Timeout) {
                if let Some(Err(error)) = shared.upgrade().map(refresh) {
                    // The panic hook has shown it, and to end here would serve stale data for good.
                    _ = panic::catch_unwind(AssertUnwindSafe(|| report(error)));
                }
            }
        })?;
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(alive);
        Ok(())
    }
}
