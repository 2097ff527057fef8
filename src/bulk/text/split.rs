//! Tallies one spilled partition on one thread, splitting it again until each part fits.

use super::partition::{Outcome, Partition, Spilled};
use super::table::{LineTable, MAX_TABLE_BYTES, OVERHEAD, SMALLEST_OVERHEAD, Seed};
use super::{MOST_PARTITIONS, SMALLEST_TABLE_BYTES, Visit, equal_parts, record};
use crate::bulk::BulkError;
use crate::bulk::question::Question;

const READ_BYTES: usize = 128 << 10;

/// How many records have their memory fetched together.
const PREFETCHED: usize = 64;

/// The memory that can split records of up to `longest` bytes: room for one to be read, and for
/// two tables. Each of those takes any one line, so splitting ends when different lines have parted.
pub(super) fn memory_for(longest: usize) -> usize {
    4 * (longest + SMALLEST_OVERHEAD)
}

pub(super) fn tally(
    spilled: Spilled<'_>,
    memory: &mut [u8],
    question: Question,
    visit: Visit<'_>,
) -> Result<(), BulkError> {
    // Taking the latest first keeps one file open for each level.
    let mut pending = vec![spilled];
    while let Some(spilled) = pending.pop() {
        for partition in split(spilled, memory, question)? {
            match partition.finish()? {
                Outcome::Counted(table) => visit(&table)?,
                Outcome::Spilled(spilled) => pending.push(spilled),
            }
        }
    }
    Ok(())
}

fn split<'m, 'd>(
    mut spilled: Spilled<'d>,
    memory: &'m mut [u8],
    question: Question,
) -> Result<Vec<Partition<'m, 'd>>, BulkError> {
    let read_bytes = READ_BYTES.min(memory.len() / 8).max(spilled.longest).next_multiple_of(8);
    let (buffer, memory) = memory.split_at_mut(read_bytes);
    let (count, seed) = (partitions_for(&spilled, memory.len()), Seed::default());
    let expected_len =
        (spilled.records / count as u64).min(largest_len(&spilled, memory.len() / count));
    let tables = equal_parts(memory, count)
        .map(|part| LineTable::new(part, seed.clone(), expected_len as usize));
    let partitions = tables.zip(spilled.chain.split(count));
    let mut partitions =
        Vec::from_iter(partitions.map(|(table, chain)| Partition::new(table, question, chain)));

    let (mut reader, mut kept) = (spilled.chain.drain(), 0);
    while let read @ 1.. = reader.fill(&mut buffer[kept..])? {
        let filled = kept + read;
        kept = add_records(&buffer[..filled], &seed, &mut partitions)?;
        buffer.copy_within(filled - kept..filled, 0);
    }
    Ok(partitions)
}

/// One if the records fit even if they all differ. Otherwise, enough for each part to fit next time.
fn partitions_for(spilled: &Spilled<'_>, memory: usize) -> usize {
    let fills =
        (2 * spilled.records).div_ceil(largest_len(spilled, memory.min(MAX_TABLE_BYTES)).max(1));
    let smallest_table = (spilled.longest + SMALLEST_OVERHEAD).max(SMALLEST_TABLE_BYTES / 8);
    match fills {
        ..=1 => 1,
        _ => (fills as usize).min(memory / smallest_table).clamp(2, MOST_PARTITIONS),
    }
}

/// About how many of the records a table of `bytes` can hold.
fn largest_len(spilled: &Spilled<'_>, bytes: usize) -> u64 {
    bytes as u64 / (spilled.chain.bytes() / spilled.records + OVERHEAD as u64)
}

/// Adds the whole records at the start of `bytes`, and gives the number of bytes after them.
fn add_records(
    mut bytes: &[u8],
    seed: &Seed,
    partitions: &mut [Partition<'_, '_>],
) -> Result<usize, BulkError> {
    let mut batch = Vec::with_capacity(PREFETCHED);
    loop {
        while batch.len() < PREFETCHED
            && let Some((tally, line)) = record::take(&mut bytes)
        {
            let item = seed.item(line);
            let partition = item.partition(partitions.len());
            partitions[partition].table().prefetch_slot(item);
            batch.push((partition, item, tally));
        }
        if batch.is_empty() {
            return Ok(bytes.len());
        }
        for &(partition, item, _) in &batch {
            partitions[partition].table().prefetch_entry(item);
        }
        for (partition, item, tally) in batch.drain(..) {
            partitions[partition].add(item, tally)?;
        }
    }
}
