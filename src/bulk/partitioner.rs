//! Gives items to the partitions that threads share, taking each lock once for many items.

use std::sync::Mutex;

use super::{BulkError, lock};

/// The most items that are sorted at once.
const BATCH_ITEMS: usize = 16 << 10;

/// Collects a batch of items, and passes each partition's to `take` with that partition locked.
pub(super) struct Partitioner<'a, Partition, Item, Take> {
    partitions: &'a [Mutex<Partition>],
    take: Take,
    items: Vec<Item>,
    /// The partition of each item.
    targets: Vec<u16>,
    /// The batch in order of partition. It keeps its length, so it may end in older items.
    sorted: Vec<Item>,
}

impl<'a, Partition, Item, Take> Partitioner<'a, Partition, Item, Take>
where
    Item: Copy,
    Take: FnMut(&mut Partition, &[Item]) -> Result<(), BulkError>,
{
    pub(super) fn new(partitions: &'a [Mutex<Partition>], take: Take) -> Self {
        debug_assert!(partitions.len() <= usize::from(u16::MAX));
        Self { partitions, take, items: Vec::new(), targets: Vec::new(), sorted: Vec::new() }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, partition: usize, item: Item) -> Result<(), BulkError> {
        self.items.push(item);
        self.targets.push(partition as u16);
        if self.items.len() == BATCH_ITEMS { self.flush() } else { Ok(()) }
    }

    /// Passes on the items so far. It must follow the last `push`.
    pub(super) fn flush(&mut self) -> Result<(), BulkError> {
        let (mut start, mut busy) = (0, Vec::new());
        for (partition, end) in self.partitions.iter().zip(self.sort()) {
            let group = &self.sorted[start..end];
            start = end;
            if group.is_empty() {
                continue;
            }
            // Whoever holds the lock may be writing to disk.
            match partition.try_lock() {
                Ok(mut partition) => (self.take)(&mut partition, group)?,
                Err(_) => busy.push((partition, group)),
            }
        }
        for (partition, group) in busy {
            (self.take)(&mut lock(partition), group)?;
        }
        Ok(())
    }

    /// Moves the items to `sorted` by a counting sort, and gives the end of each partition's.
    fn sort(&mut self) -> Vec<usize> {
        let mut counts = vec![0; self.partitions.len()];
        for &target in &self.targets {
            counts[usize::from(target)] += 1;
        }

        let mut offsets = Vec::with_capacity(counts.len());
        let mut start = 0;
        for count in counts {
            offsets.push(start);
            start += count;
        }

        if self.sorted.len() < self.items.len() {
            self.sorted.resize(self.items.len(), self.items[0]);
        }
        for (item, target) in self.items.drain(..).zip(self.targets.drain(..)) {
            let offset = &mut offsets[usize::from(target)];
            self.sorted[*offset] = item;
            *offset += 1;
        }
        offsets
    }
}
