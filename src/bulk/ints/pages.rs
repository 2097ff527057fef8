//! The budget, as equal pages that lists and counters pass among themselves.
//!
//! They are cut from one mapping, since an allocator would leave gaps between them. A page that was
//! given back is used again before a fresh one is touched.

use std::ops::{Deref, DerefMut};
use std::slice::IterMut;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::bulk::lock;

pub(super) const PAGE_BYTES: usize = 16 << 10;
pub(super) const PAGE_WORDS: usize = PAGE_BYTES / size_of::<u64>();

/// The room for pages without a grant: the first of each list, of which 11 levels of splitting make
/// under 1,000, and two sets of counters of 256 pages. This is twice what they can come to.
pub(super) const UNGRANTED_BYTES: usize = 3072 * PAGE_BYTES;

type Words = [u64; PAGE_WORDS];

pub(super) struct Pool<'p> {
    fresh: Mutex<IterMut<'p, Words>>,
    returned: Mutex<Vec<&'p mut [u64]>>,
    /// The pages of the budget that no one has been granted.
    ungranted: AtomicUsize,
}

impl<'p> Pool<'p> {
    /// `memory` is aligned, and holds the budget and [`UNGRANTED_BYTES`].
    pub(super) fn new(memory: &'p mut [u8]) -> Self {
        let ungranted = ((memory.len() - UNGRANTED_BYTES) / PAGE_BYTES).into();
        let pages = bytemuck::cast_slice_mut(memory.as_chunks_mut::<PAGE_BYTES>().0);
        Self { fresh: pages.iter_mut().into(), returned: Mutex::default(), ungranted }
    }

    /// A page with any contents. Whoever takes more than a few must have a grant for them.
    pub(super) fn page(&'p self) -> Page<'p> {
        let fresh = || &mut lock(&self.fresh).next().expect("there is room for every page")[..];
        Page { words: lock(&self.returned).pop().unwrap_or_else(fresh), pool: self }
    }

    pub(super) fn empty_grant(&'p self) -> Grant<'p> {
        Grant { pages: 0, pool: self }
    }
}

/// It returns to the pool when dropped.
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
