//! Keeps the most frequent lines in a heap of bounded size.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Mutex;

use super::text::LineTable;
use super::{BulkError, lock, unlocked};

/// What a line in the heap takes beside its bytes, with the allocator's and the heap's spare room.
const OVERHEAD: usize = 96;

/// What the heap may take beyond its share of the budget, so that a small budget does for a small `k`.
const FREE_BYTES: usize = 4 << 20;

/// One of the most frequent lines or fields.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frequent {
    /// How many times it occurs.
    pub count: u64,
    /// Its bytes.
    pub text: Vec<u8>,
}

/// Ordered as in the answer, so the heap's top is the first to drop out.
type Ranked = (Reverse<u64>, Vec<u8>);

pub(super) struct Ranking {
    k: usize,
    most_bytes: usize,
    kept: Mutex<Kept>,
}

#[derive(Default)]
struct Kept {
    heap: BinaryHeap<Ranked>,
    bytes: usize,
}

impl Ranking {
    /// The part of `memory` to set aside for a ranking of `k` lines.
    pub(super) fn share(k: usize, memory: usize) -> usize {
        k.saturating_mul(2 * OVERHEAD).saturating_sub(FREE_BYTES).clamp(memory / 8, memory / 2)
    }

    pub(super) fn new(k: usize, share: usize) -> Self {
        Self { k, most_bytes: share + FREE_BYTES, kept: Mutex::default() }
    }

    pub(super) fn offer_all(&self, table: &LineTable<'_>) -> Result<(), BulkError> {
        // Nearly every line fails against this copy, without the lock.
        let mut bar = Bar::NONE;
        for (count, line) in table.iter() {
            if bar.may_admit(count, line) {
                self.offer(count, line, &mut bar)?;
            }
        }
        Ok(())
    }

    fn offer(&self, count: u64, line: &[u8], bar: &mut Bar) -> Result<(), BulkError> {
        let Kept { heap, bytes } = &mut *lock(&self.kept);
        let is_better = |last: &Ranked| (Reverse(count), line) < (last.0, &last.1[..]);
        if heap.len() == self.k && heap.peek().is_some_and(is_better) {
            *bytes -= heap.pop().map_or(0, |(_, dropped)| OVERHEAD + dropped.len());
        }
        if heap.len() < self.k {
            *bytes += OVERHEAD + line.len();
            if *bytes > self.most_bytes {
                return Err(BulkError::TopOverBudget { k: self.k });
            }
            heap.push((Reverse(count), line.to_vec()));
        }
        if let Some(last) = heap.peek().filter(|_| heap.len() == self.k) {
            bar.raise_to(last);
        }
        Ok(())
    }

    pub(super) fn into_answer(self) -> Vec<Frequent> {
        let mut ranked = unlocked(self.kept).heap.into_vec();
        ranked.sort_unstable();
        ranked.into_iter().map(|(Reverse(count), text)| Frequent { count, text }).collect()
    }
}

/// The count and the first bytes of the last line in a full heap.
struct Bar {
    count: u64,
    start: Vec<u8>,
}

impl Bar {
    const NONE: Self = Self { count: 0, start: Vec::new() };
    const MOST_BYTES: usize = 256;

    #[inline(always)]
    fn may_admit(&self, count: u64, line: &[u8]) -> bool {
        count > self.count || count == self.count && Self::start_of(line) <= &self.start[..]
    }

    fn raise_to(&mut self, (Reverse(count), line): &Ranked) {
        self.count = *count;
        Self::start_of(line).clone_into(&mut self.start);
    }

    #[inline(always)]
    fn start_of(line: &[u8]) -> &[u8] {
        &line[..line.len().min(Self::MOST_BYTES)]
    }
}
