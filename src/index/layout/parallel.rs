//! How the work on a file's parts is spread over threads.

use std::ops::ControlFlow;

use crate::Threads;
use crate::sys::threads;

/// `work` of each column, in order. Each gets one of up to `most` threads, but those that
/// `can_split` go one at a time, and may use all. They need the most memory, so they go last, when
/// the others have given up theirs.
pub(in crate::index) fn map_columns<T: Send, R: Send>(
    most: usize,
    columns: impl IntoIterator<Item = T>,
    can_split: impl Fn(&T) -> bool,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let columns = Vec::from_iter(columns.into_iter().map(|column| (can_split(&column), column)));
    let started = threads::map(most, columns.into_iter(), |(can_split, column)| match can_split {
        true => ControlFlow::Continue(column),
        false => ControlFlow::Break(Threads::one().run(|| work(column))),
    });
    let finish = |started| match started {
        ControlFlow::Break(result) => result,
        ControlFlow::Continue(column) => work(column),
    };
    started.into_iter().map(finish).collect()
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
        let entries = Vec::from_iter(rows.iter().map(|&row| (key(row), row)));
        let mut entries = sort_entries(&entries);
        let settled = settle(&mut entries);
        for (row, entry) in rows.iter_mut().zip(entries) {
            *row = entry.1;
        }
        settled
    });
    (sorted, settled)
}

/// Counts the entries into about as many buckets, so that evenly spread keys leave little to compare.
fn sort_entries(entries: &[(u64, u32)]) -> Vec<(u64, u32)> {
    const MOST_BUCKETS: usize = 1 << 16;
    let keys = entries.iter().map(|&(key, _)| key);
    let (Some(lowest), Some(highest)) = (keys.clone().min(), keys.clone().max()) else {
        return Vec::new();
    };
    let bits = (2 * entries.len()).min(MOST_BUCKETS).ilog2();
    let shift = (u64::BITS - (highest - lowest).leading_zeros()).saturating_sub(bits);
    let bucket_of = |key: u64| ((key - lowest) >> shift) as usize;

    let mut next = vec![0_u32; (1 << bits) + 1];
    for key in keys {
        next[bucket_of(key) + 1] += 1;
    }
    for bucket in 1..next.len() {
        next[bucket] += next[bucket - 1];
    }
    let mut sorted = vec![(0, 0); entries.len()];
    for &entry in entries {
        let place = &mut next[bucket_of(entry.0)];
        sorted[*place as usize] = entry;
        *place += 1;
    }
    for bucket in sorted.chunk_by_mut(|a, b| bucket_of(a.0) == bucket_of(b.0)) {
        bucket.sort_unstable();
    }
    sorted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_sorted_however_their_keys_are_spread() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for len in [0, 1, 2, 100, 40_000] {
            for (mask, most_shift) in [(0, 0), (7, 0), (u64::MAX, 0), (u64::MAX, 63)] {
                let draw = |_| (rng.u64(..) & mask) >> rng.u32(..=most_shift);
                let keys = Vec::from_iter((0..len).map(draw));
                let mut expected = Vec::from_iter(0..len);
                expected.sort_by_key(|&row| keys[row as usize]);
                assert_eq!(sort_rows(0..len, |row| keys[row as usize], |_| ()).0, expected);
            }
        }
    }
}
