//! The budget, as equal pages that lists and counters pass among themselves.
//!
//! Memory that is freed may stay with the allocator, and would then count twice. So pages are kept.

use std::ops::{Deref, DerefMut};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::bulk::lock;

pub(super) const PAGE_BYTES: usize = 16 << 10;
pub(super) const PAGE_WORDS: usize = PAGE_BYTES / size_of::<u64>();

pub(super) struct Pool {
    spare: Mutex<Vec<Box<[u64]>>>,
    /// The pages of the budget that no one has been granted.
    ungranted: AtomicUsize,
}

impl Pool {
    pub(super) fn new(memory: usize) -> Self {
        Self { spare: Mutex::default(), ungranted: (memory / PAGE_BYTES).into() }
    }

    /// A page with any contents. Whoever takes more than a few must have a grant for them.
    pub(super) fn page(&self) -> Page<'_> {
        let words = lock(&self.spare).pop().unwrap_or_else(|| vec![0; PAGE_WORDS].into());
        Page { words, pool: self }
    }

    pub(super) fn empty_grant(&self) -> Grant<'_> {
        Grant { pages: 0, pool: self }
    }
}

/// It returns to the pool when dropped.
pub(super) struct Page<'p> {
    words: Box<[u64]>,
    pool: &'p Pool,
}

impl Drop for Page<'_> {
    fn drop(&mut self) {
        lock(&self.pool.spare).push(std::mem::take(&mut self.words));
    }
}

impl Deref for Page<'_> {
    type Target = [u64];

    #[inline(always)]
    fn deref(&self) -> &[u64] {
        &self.words
    }
}

impl DerefMut for Page<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }
}

/// The right to hold some pages of the budget, until it is dropped.
pub(super) struct Grant<'p> {
    pages: usize,
    pub(super) pool: &'p Pool,
}

impl Grant<'_> {
    /// Raises the grant to `pages`, and tells whether the budget allowed that.
    pub(super) fn raise_to(&mut self, pages: usize) -> bool {
        let more = pages.saturating_sub(self.pages);
        let is_allowed = self
            .pool
            .ungranted
            .fetch_update(Relaxed, Relaxed, |left| left.checked_sub(more))
            .is_ok();
        self.pages += if is_allowed { more } else { 0 };
        is_allowed
    }
}

impl Drop for Grant<'_> {
    fn drop(&mut self) {
        self.pool.ungranted.fetch_add(self.pages, Relaxed);
    }
}
