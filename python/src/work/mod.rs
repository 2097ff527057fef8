//! Runs the library's calls without the GIL, so that Ctrl-C stops them and no panic escapes.
//!
//! Python runs its signal handlers only when its main thread asks. A [`quick`] call stays on the
//! calling thread, which asks now and then. A [`long`] one gets a thread of its own, since not all
//! its steps can stop, while the calling thread asks and reports progress.

mod long;
mod panics;
mod pool;
mod quick;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use long::{Job, long, long_reporting};
pub use panics::{guarded, keep_panics_quiet, panic};
pub use pool::set_threads;
pub use quick::{detached, quick, writing};

/// How long work goes on before Python is asked about signals. Asking may wait 5 ms for the GIL.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// A panic has been reported by then, and leaves none of our values half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
