//! A pool of threads for each process. Rayon's own would have none in a forked child, and hang.

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::{mem, process, thread};

use ewah::Threads;
use pyo3::prelude::*;

use super::lock;

struct Pool {
    size: Option<NonZeroUsize>,
    /// With the process that started them.
    started: Option<(u32, Threads)>,
}

/// It is locked only under the GIL, which `os.fork` holds. So no child finds it locked.
static POOL: Mutex<Pool> = Mutex::new(Pool { size: None, started: None });

pub(super) fn threads(_: Python<'_>) -> Threads {
    let mut pool = lock(&POOL);
    if let Some((owner, threads)) = &pool.started
        && *owner == process::id()
    {
        return threads.clone();
    }
    pool.stop();
    let size = pool.size.or_else(|| thread::available_parallelism().ok());
    let threads = size.and_then(|size| Threads::new(size).ok()).unwrap_or_else(Threads::one);
    pool.started = Some((process::id(), threads.clone()));
    threads
}

#[pyfunction]
pub fn set_threads(threads: Option<NonZeroUsize>) {
    let mut pool = lock(&POOL);
    pool.stop();
    pool.size = threads;
}

impl Pool {
    fn stop(&mut self) {
        // Stopping a parent's threads would take locks that they may have held at the fork.
        mem::forget(self.started.take().filter(|&(owner, _)| owner != process::id()));
    }
}
