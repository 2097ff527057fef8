//! Runs a job in each part, without multiplying threads.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::sys::threads::{self, Threads};

/// `work` of each part, in order, or the first error. No part is begun after one has failed.
///
/// If there are parts enough, each gets one thread. Otherwise they take turns with all threads.
pub(crate) fn across<T, R: Send, E: Send>(
    parts: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator + Send>,
    work: impl Fn(T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let parts = parts.into_iter();
    let count = parts.len();
    if count <= 1 || 2 * count <= threads::count() {
        return parts.map(work).collect();
    }
    let has_failed = AtomicBool::new(false);
    let parts = parts.take_while(|_| !has_failed.load(Ordering::Relaxed));
    let outcomes = threads::map(count, parts, |part| {
        Threads::one().run(|| work(part)).inspect_err(|_| has_failed.store(true, Ordering::Relaxed))
    });
    outcomes.into_iter().collect()
}

/// The same for work that may be slight. It wakes other threads only once it has proved worth that.
pub(crate) fn across_if_slow<T, R: Send, E: Send>(
    parts: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator + Send>,
    work: impl Fn(T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    /// A few times what waking a thread and waiting for it take.
    const PATIENCE: Duration = Duration::from_micros(300);
    let (mut parts, mut results, start) = (parts.into_iter(), Vec::new(), Instant::now());
    while start.elapsed() < PATIENCE
        && let Some(part) = parts.next()
    {
        results.push(work(part)?);
    }
    results.extend(across(parts, work)?);
    Ok(results)
}
