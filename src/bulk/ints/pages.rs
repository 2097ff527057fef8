//! The memory of a job on integers, as equal pages that lists and counters share.
//!
//! The pages are cut from one mapping, since an allocator would leave gaps between them. The mapping
//! holds the budget and a reserve:
//!
//! - To use pages of the budget, first raise a [`Grant`] for them. If that is refused, spill.
//! - The reserve is for the few pages that cannot be refused, and these need no grant.
//!
//! The system backs a page only once it is touched, so returned pages are used before fresh ones.

use std::ops::{Deref, DerefMut};
use std::slice::IterMut;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::WORK_BYTES;
use super::answer::MOST_PARTS;
use super::range::{MOST_PAGES_CONVERTED, RANGES};
use crate::bulk::lock;

pub(super) const PAGE_BYTES: usize = 16 << 10;
pub(super) const PAGE_WORDS: usize = PAGE_BYTES / size_of::<u64>();

/// Each split narrows a list's span of up to 64 bits, so splits nest at most this deep.
const MOST_SPLIT_LEVELS: usize = u64::BITS.div_ceil(MOST_PARTS.ilog2()) as usize;

/// The lists that can exist at once: one for each range, and the parts of one split at each level.
const MOST_LISTS: usize = RANGES + MOST_SPLIT_LEVELS * MOST_PARTS as usize;

/// The pages that are held without a grant: the first of each list, those of the one list that is
/// being turned into counters, and the counters of the one list that is being answered.
const MOST_UNGRANTED_PAGES: usize = MOST_LISTS + MOST_PAGES_CONVERTED + WORK_BYTES / PAGE_BYTES;

/// The memory beside the budget. It is twice what is needed, which is free while it is untouched.
pub(super) const RESERVE_BYTES: usize =
    (2 * MOST_UNGRANTED_PAGES).next_multiple_of(1024) * PAGE_BYTES;

/// All the pages of a job.
pub(super) struct Pool<'p> {
    /// The pages that were never used.
    fresh: Mutex<IterMut<'p, [u64; PAGE_WORDS]>>,
    returned: Mutex<Vec<&'p mut [u64]>>,
    /// How many more pages of the budget can be granted.
    budget_left: AtomicUsize,
}

impl<'p> Pool<'p> {
    /// `memory` is aligned, and holds the budget and [`RESERVE_BYTES`].
    pub(super) fn new(memory: &'p mut [u8]) -> Self {
        let budget_pages = (memory.len() - RESERVE_BYTES) / PAGE_BYTES;
        let (pages, _) = memory.as_chunks_mut::<PAGE_BYTES>();
        Self {
            fresh: Mutex::new(bytemuck::cast_slice_mut(pages).iter_mut()),
            returned: Mutex::new(Vec::new()),
            budget_left: AtomicUsize::new(budget_pages),
        }
    }

    /// A page with any contents. The caller has a grant for it, or it is one of the reserve's.
    pub(super) fn page(&'p self) -> Page<'p> {
        if let Some(words) = lock(&self.returned).pop() {
            return Page { words, pool: self };
        }
        let words = lock(&self.fresh).next().expect("the reserve covers pages without a grant");
        Page { words, pool: self }
    }

    pub(super) fn empty_grant(&'p self) -> Grant<'p> {
        Grant { pages: 0, pool: self }
    }
}

/// A page in use. It returns to the pool when dropped.
pub(super) struct Page<'p> {
    words: &'p mut [u64],
    pool: &'p Pool<'p>,
}

impl Drop for Page<'_> {
    fn drop(&mut self) {
        lock(&self.pool.returned).push(std::mem::take(&mut self.words));
    }
}

impl Deref for Page<'_> {
    type Target = [u64];

    #[inline(always)]
    fn deref(&self) -> &[u64] {
        self.words
    }
}

impl DerefMut for Page<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u64] {
        self.words
    }
}

/// The right to hold some pages of the budget, until it is dropped.
pub(super) struct Grant<'p> {
    pages: usize,
    pub(super) pool: &'p Pool<'p>,
}

impl Grant<'_> {
    /// Raises the grant to `pages`, and tells whether the budget allowed that.
    pub(super) fn raise_to(&mut self, pages: usize) -> bool {
        let more = pages.saturating_sub(self.pages);
        let take = |left: usize| left.checked_sub(more);
        if self.pool.budget_left.fetch_update(Relaxed, Relaxed, take).is_err() {
            return false;
        }
        self.pages += more;
        true
    }
}

impl Drop for Grant<'_> {
    fn drop(&mut self) {
        self.pool.budget_left.fetch_add(self.pages, Relaxed);
    }
}
