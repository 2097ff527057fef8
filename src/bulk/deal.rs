//! Gives items to the partitions that threads share, taking each lock once for many items.

use std::sync::Mutex;

use super::{BulkError, lock};

/// The most items that are sorted at once.
const HAND: usize = 16 << 10;

/// Collects items, and passes them to `take` in groups, with their partition locked.
pub(super) struct Dealer<'a, Partition, Item, Take> {
    partitions: &'a [Mutex<Partition>],
    take: Take,
    items: Vec<Item>,
    places: Vec<u16>,
    sorted: Vec<Item>,
}

impl<'a, Partition, Item, Take> Dealer<'a, Partition, Item, Take>
where
    Item: Copy,
    Take: FnMut(&mut Partition, &[Item]) -> Result<(), BulkError>,
{
    pub(super) fn new(partitions: &'a [Mutex<Partition>], take: Take) -> Self {
        debug_assert!(partitions.len() <= usize::from(u16::MAX));
        Self { partitions, take, items: Vec::new(), places: Vec::new(), sorted: Vec::new() }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, partition: usize, item: Item) -> Result<(), BulkError> {
        self.items.push(item);
        self.places.push(partition as u16);
        if self.items.len() == HAND { self.flush() } else { Ok(()) }
    }

    /// Passes on the items so far. It must follow the last `push`.
    pub(super) fn flush(&mut self) -> Result<(), BulkError> {
        let (mut start, mut busy) = (0, Vec::new());
        for (partition, end) in self.partitions.iter().zip(self.sort()) {
            let group = &self.sorted[std::mem::replace(&mut start, end)..end];
            if group.is_empty() {
                continue;
            }
            // Whoever holds the lock may be writing to disk.
            match partition.try_lock() {
                Ok(mut partition) => (self.take)(&mut partition, group)?,
                Err(_) => busy.push((partition, group)),
            }
        }
        busy.into_iter().try_for_each(|(partition, group)| (self.take)(&mut lock(partition), group))
    }

    /// Moves the items to `sorted` by a counting sort, and gives the end of each partition's.
    fn sort(&mut self) -> Vec<usize> {
        let mut next = vec![0; self.partitions.len()];
        self.places.iter().for_each(|&place| next[usize::from(place)] += 1);
        next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        self.sorted.extend_from_slice(self.items.get(self.sorted.len()..).unwrap_or_default());
        for (item, place) in self.items.drain(..).zip(self.places.drain(..)) {
            let next = &mut next[usize::from(place)];
            self.sorted[*next] = item;
            *next += 1;
        }
        next
    }
}
