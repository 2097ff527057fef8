//! Tallies distinct lines within a budget.
//!
//! The budget is cut into equal tables, and a line's hash picks one. A table that fills is written
//! to disk and starts again, so a line that repeats costs one record for each time that happens.
//! When the input ends, each partition that spilled is read back in the same way, with a new hash
//! function and all of one thread's share of the budget.

mod partition;
mod record;
mod split;
mod table;

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use partition::{Outcome, Partition, Spilled};
pub(super) use table::LineTable;
use table::{Item, Seed};

use super::Stage;
use super::feed::{self, MOST_THREADS};
use super::job::Work;
use super::partitioner::Partitioner;
use super::question::{Question, Side};
use super::{BulkError, Summary, lock, unlocked};
use crate::Source;
use crate::sys::pages::PageSize;
use crate::sys::threads;

/// The most partitions of one split. With this many, input of several hundred times the budget is
/// written to disk only once.
const MOST_PARTITIONS: usize = 1024;

/// Smaller tables would be spilled in writes too small for a disk.
const SMALLEST_TABLE_BYTES: usize = 32 << 10;

/// Is given every table whose tallies are final. No line is in two of them.
pub(super) type Visit<'a> = &'a (dyn Fn(&LineTable<'_>) -> Result<(), BulkError> + Sync);

/// Tallies the lines of `sources`, or one blank-separated field of each.
pub(super) fn tally(
    work: &Work<'_>,
    sources: Vec<(Side, Source<'_>)>,
    field: Option<NonZeroUsize>,
    question: Question,
    visit: Visit<'_>,
) -> Result<Summary, BulkError> {
    let input_bytes =
        feed::start(&work.meter, Stage::Reading, sources.iter().map(|(_, source)| source))?;
    // Huge pages take the whole budget at once, which only a large input is worth.
    let is_large = input_bytes.is_some_and(|bytes| bytes >= work.memory as u64);
    let mut memory = work.allocate(0, if is_large { PageSize::Huge } else { PageSize::Small })?;

    let (count, seed) =
        ((work.memory / SMALLEST_TABLE_BYTES).clamp(2, MOST_PARTITIONS), Seed::default());
    let tables =
        equal_parts(&mut memory, count).map(|memory| LineTable::new(memory, seed.clone(), 0));
    let partitions = tables.zip(work.disk.chains(count));
    let partitions = partitions.map(|(table, chain)| Partition::new(table, question, chain).into());
    let reader =
        Reader { work, field, seed: &seed, partitions: partitions.collect(), skipped: 0.into() };
    for (side, source) in sources {
        reader.read(source, side)?;
    }

    let (skipped, spilled) = (reader.skipped.into_inner(), Mutex::new(Vec::new()));
    try_share(MOST_THREADS, reader.partitions.into_iter().map(unlocked), || {
        |partition: Partition<'_, '_>| match partition.finish()? {
            Outcome::Counted(table) => visit(&table),
            Outcome::Spilled(records) => {
                lock(&spilled).push(records);
                Ok(())
            }
        }
    })?;
    tally_spilled(work, unlocked(spilled), &mut memory, question, visit)?;
    Ok(work.disk.summary(skipped))
}

/// Takes sources into the first level of partitions.
struct Reader<'a, 'w, 'm, 'd> {
    work: &'a Work<'w>,
    field: Option<NonZeroUsize>,
    seed: &'a Seed,
    partitions: Vec<Mutex<Partition<'m, 'd>>>,
    skipped: AtomicU64,
}

impl Reader<'_, '_, '_, '_> {
    fn read(&self, source: Source<'_>, side: Side) -> Result<(), BulkError> {
        let file = source.name.clone();
        feed::in_parallel(source, &self.work.meter, |batch| {
            let mut partitioner =
                Partitioner::new(&self.partitions, |partition, items: &[Item<'_>]| match side {
                    Side::First => partition.add_all(items, side.mark()),
                    Side::Second => partition.add_to_known(items, side.mark()),
                });
            let mut skipped = 0;
            for (line, text) in batch.numbered() {
                let Some(text) = self.field.map_or(Some(text), |field| nth_field(text, field))
                else {
                    skipped += 1;
                    continue;
                };
                let needed = split::memory_for(record::MAX_HEADER_BYTES + text.len());
                if needed > self.work.memory {
                    let needed = self.work.budget_for(needed);
                    return Err(BulkError::LineOverBudget { file: file.clone(), line, needed });
                }
                let item = self.seed.item(text);
                partitioner.push(item.partition(self.partitions.len()), item)?;
            }
            self.skipped.fetch_add(skipped, Relaxed);
            partitioner.flush()
        })
    }
}

#[inline]
fn nth_field(line: &[u8], field: NonZeroUsize) -> Option<&[u8]> {
    line.split(|byte| matches!(byte, b' ' | b'\t'))
        .filter(|field| !field.is_empty())
        .nth(field.get() - 1)
}

/// Shares `memory` among as many threads as can each work on the longest record in their share.
fn tally_spilled(
    work: &Work<'_>,
    spilled: Vec<Spilled<'_>>,
    memory: &mut [u8],
    question: Question,
    visit: Visit<'_>,
) -> Result<(), BulkError> {
    let Some(longest) = spilled.iter().map(|records| records.longest).max() else { return Ok(()) };
    let share = split::memory_for(longest).max(2 * SMALLEST_TABLE_BYTES);
    let workers = (memory.len() / share).clamp(1, threads::count().min(MOST_THREADS));
    let shares = Mutex::new(equal_parts(memory, workers));
    work.meter
        .start(Stage::Counting, Some(spilled.iter().map(|spilled| spilled.chain.bytes()).sum()));
    try_share(workers, spilled.into_iter(), || {
        let memory = lock(&shares).next().expect("there is a share for each worker");
        |records: Spilled<'_>| {
            let bytes = records.chain.bytes();
            split::tally(records, memory, question, visit)?;
            work.meter.advance(bytes);
            Ok(())
        }
    })
}

/// Cuts `memory` into `count` parts of one size.
fn equal_parts(memory: &mut [u8], count: usize) -> impl Iterator<Item = &mut [u8]> {
    // Slots then never straddle two cache lines.
    let bytes = memory.len() / count / 8 * 8;
    memory.chunks_exact_mut(bytes).take(count)
}

/// Gives each item to one of up to `most` workers, until one fails.
fn try_share<T, Worker: FnMut(T) -> Result<(), BulkError>>(
    most: usize,
    items: impl Iterator<Item = T> + Send,
    new_worker: impl Fn() -> Worker + Sync,
) -> Result<(), BulkError> {
    let outcomes = threads::share(most, items, |items| {
        let mut worker = new_worker();
        for item in &mut *items {
            if let Err(error) = worker(item) {
                // Using up the items stops the other workers.
                items.for_each(drop);
                return Err(error);
            }
        }
        Ok(())
    });
    outcomes.into_iter().collect()
}
