//! Passes the lines of a source to several threads, a batch at a time.

use std::io::Read;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::progress::Meter;
use super::{BulkError, Stage, lock};
use crate::io::source::Counted;
use crate::sys::threads;
use crate::{LineBatch, Lines, Source};

/// Each thread needs most of a mebibyte outside the budget, and one reader cannot keep more busy.
pub(super) const MOST_THREADS: usize = 16;

/// A batch over this size has a very long line, which is not worth a copy for each thread.
const MOST_COPIED_BYTES: usize = 512 << 10;

/// Starts the stage that reads `sources`, and gives their bytes if none is a stream. A missing file
/// is thus found before any work is done.
pub(super) fn start<'s, 'r: 's>(
    meter: &Meter<'_>,
    stage: Stage,
    sources: impl IntoIterator<Item = &'s Source<'r>>,
) -> Result<Option<u64>, BulkError> {
    let bytes = total_bytes(sources)?;
    meter.start(stage, bytes);
    Ok(bytes)
}

pub(super) fn total_bytes<'s, 'r: 's>(
    sources: impl IntoIterator<Item = &'s Source<'r>>,
) -> Result<Option<u64>, BulkError> {
    sources.into_iter().try_fold(Some(0), |total, source| {
        let size = source.size().map_err(|cause| BulkError::read(&source.name, cause))?;
        Ok(total.zip(size).map(|(total, size)| total + size))
    })
}

/// Calls `work` with each batch in turn.
pub(super) fn in_order(
    source: Source<'_>,
    meter: &Meter<'_>,
    mut work: impl FnMut(LineBatch<'_>) -> Result<(), BulkError>,
) -> Result<(), BulkError> {
    let consumed = AtomicU64::new(0);
    let mut feed = Feed::open(source, &consumed, meter)?;
    while let Some(batch) = feed.next_batch()? {
        work(batch)?;
    }
    Ok(())
}

/// Calls `work` with each batch, on several threads. Of several errors, it gives the one that is
/// earliest in the source, so the outcome does not depend on timing.
pub(super) fn in_parallel(
    source: Source<'_>,
    meter: &Meter<'_>,
    work: impl Fn(LineBatch<'_>) -> Result<(), BulkError> + Sync,
) -> Result<(), BulkError> {
    let consumed = AtomicU64::new(0);
    let shared = Mutex::new(Feed::open(source, &consumed, meter)?);
    let work_on_batches = |batch_number: &mut u64| {
        let mut copy = Vec::new();
        loop {
            let mut feed = lock(&shared);
            *batch_number = feed.batches;
            let Some(batch) = feed.next_batch()? else { return Ok(()) };
            if batch.bytes.len() > MOST_COPIED_BYTES {
                work(batch)?;
                continue;
            }
            batch.bytes.clone_into(&mut copy);
            let batch = LineBatch { first_line: batch.first_line, bytes: &copy };
            drop(feed);
            work(batch)?;
        }
    };
    let failures = threads::each(MOST_THREADS, || {
        let mut batch_number = 0;
        let error = work_on_batches(&mut batch_number).err()?;
        lock(&shared).is_stopped = true;
        Some((batch_number, error))
    });
    let earliest = failures.into_iter().flatten().min_by_key(|&(batch_number, _)| batch_number);
    earliest.map_or(Ok(()), |(_, error)| Err(error))
}

struct Feed<'a, 'm> {
    name: String,
    lines: Lines<Box<dyn Read + Send + 'a>>,
    /// The bytes that the meter has not been told of.
    consumed: &'a AtomicU64,
    meter: &'a Meter<'m>,
    batches: u64,
    is_stopped: bool,
}

impl<'a, 'm> Feed<'a, 'm> {
    fn open(
        Source { name, origin }: Source<'a>,
        consumed: &'a AtomicU64,
        meter: &'a Meter<'m>,
    ) -> Result<Self, BulkError> {
        let counted = |inner| Source::reader(&name, Counted { inner, consumed }).lines();
        let lines =
            origin.open().and_then(counted).map_err(|cause| BulkError::read(&name, cause))?;
        Ok(Self { name, lines, consumed, meter, batches: 0, is_stopped: false })
    }

    fn next_batch(&mut self) -> Result<Option<LineBatch<'_>>, BulkError> {
        if self.is_stopped {
            return Ok(None);
        }
        let batch = self.lines.next_batch();
        (self.batches, self.is_stopped) = (self.batches + 1, batch.is_err());
        self.meter.advance(self.consumed.swap(0, Relaxed));
        batch.map_err(|cause| BulkError::read(&self.name, cause))
    }
}
