//! How the work on a file's parts is spread over threads.

use std::ops::ControlFlow;

use crate::Threads;
use crate::sys::threads;

/// `work` of each column, in order. Those that `can_split` go first, one at a time, and may use all
/// threads. The others then get one of up to `most` threads each.
pub(in crate::index) fn map_columns<T: Send, R: Send>(
    most: usize,
    columns: impl IntoIterator<Item = T>,
    can_split: impl Fn(&T) -> bool,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let start = |column| match can_split(&column) {
        true => ControlFlow::Break(work(column)),
        false => ControlFlow::Continue(column),
    };
    let started = Vec::from_iter(columns.into_iter().map(start));
    threads::map(most, started.into_iter(), |started| match started {
        ControlFlow::Break(result) => result,
        ControlFlow::Continue(column) => Threads::one().run(|| work(column)),
    })
}

/// Sorts `rows` by `key` and then by row, in little more memory than the result.
///
/// `settle` sees each partition once it is sorted, and may reorder rows with equal keys, which are
/// never in two partitions. Its results come with the rows.
pub(super) fn sort_rows<R: Send>(
    rows: impl Iterator<Item = u32> + Clone,
    key: impl Fn(u32) -> u64 + Sync,
    settle: impl Fn(&mut [(u64, u32)]) -> R + Sync,
) -> (Vec<u32>, Vec<R>) {
    /// A partition of this size is sorted within the cache.
    const PARTITION_ROWS: usize = 1 << 14;
    /// Filling more at once would miss the cache.
    const MOST_PARTITIONS: usize = 1 << 10;

    let (mut len, mut lowest, mut highest) = (0, u64::MAX, 0);
    for key in rows.clone().map(&key) {
        (len, lowest, highest) = (len + 1, lowest.min(key), highest.max(key));
    }
    let bits = (len / PARTITION_ROWS).clamp(2, MOST_PARTITIONS).ilog2();
    let shift = (u64::BITS - highest.saturating_sub(lowest).leading_zeros()).saturating_sub(bits);
    let partition_of = |row| ((key(row) - lowest) >> shift) as usize;

    let mut sizes = vec![0; 1 << bits];
    for row in rows.clone() {
        sizes[partition_of(row)] += 1;
    }
    let mut sorted = vec![0; len];
    let mut rest = &mut sorted[..];
    let split = |&size| rest.split_off_mut(..size).expect("the sizes add up");
    let mut partitions = Vec::from_iter(sizes.iter().map(split));
    sizes.fill(0);
    for row in rows {
        let partition = partition_of(row);
        partitions[partition][sizes[partition]] = row;
        sizes[partition] += 1;
    }

    let settled = threads::map(len / PARTITION_ROWS, partitions.into_iter(), |rows| {
        let mut entries = Vec::from_iter(rows.iter().map(|&row| (key(row), row)));
        entries.sort_unstable_by_key(|&(key, _)| key);
        for tied in entries.chunk_by_mut(|a, b| a.0 == b.0) {
            tied.sort_unstable();
        }
        let settled = settle(&mut entries);
        for (row, entry) in rows.iter_mut().zip(entries) {
            *row = entry.1;
        }
        settled
    });
    (sorted, settled)
}
