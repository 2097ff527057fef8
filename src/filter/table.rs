//! The memory of a filter. Lookups are written once, for a table in memory and for one in a file.

use std::convert::Infallible;
use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;

use super::FilterError;
use super::hash::KeyHash;
use crate::FileError;
use crate::store::Region;
use crate::sys::pages::{self, PageSize};
use crate::sys::prefetch::{Cache, prefetch};
use crate::sys::simd::Cpu;

/// Bytes that a lookup reads. In a file, reading checks their checksum and so can fail.
pub trait Memory {
    type Error;

    fn read<const N: usize>(&self, offset: usize) -> Result<&[u8; N], Self::Error>;
}

impl Memory for [u8] {
    type Error = Infallible;

    #[inline(always)]
    fn read<const N: usize>(&self, offset: usize) -> Result<&[u8; N], Infallible> {
        // Put so, the check is one comparison with a number that a loop can keep.
        assert!(self.len() >= N && offset <= self.len() - N, "a layout stays within its table");
        Ok(self[offset..].first_chunk().expect("it was just checked"))
    }
}

impl Memory for Region<'_> {
    type Error = FileError;

    #[inline(always)]
    fn read<const N: usize>(&self, offset: usize) -> Result<&[u8; N], FileError> {
        let Ok(bytes) = self.part(offset as u64, N as u64)?.bytes()?.read(0);
        Ok(bytes)
    }
}

/// Where in a table a key is kept.
pub trait Layout: Copy {
    /// The table's size, which is a multiple of 64.
    fn bytes(self) -> u128;

    /// The instructions to compile its lookups and inserts for.
    fn cpu(self) -> Cpu;

    /// Calls `visit` with an offset in each cache line that holds part of the key.
    fn cache_lines(self, hash: KeyHash, visit: impl FnMut(usize));

    fn contains<M: Memory + ?Sized>(self, memory: &M, hash: KeyHash) -> Result<bool, M::Error>;
}

/// The cells of a filter, or of one stage of a scalable filter, with their layout.
#[derive(Clone)]
pub struct FilterTable<L> {
    pub(super) layout: L,
    /// The keys that it was sized for.
    pub(super) capacity: u64,
    /// The keys that it has counted.
    pub(super) len: u64,
    pub(super) cells: Cells,
}

impl<L: Layout> FilterTable<L> {
    pub(super) fn new(layout: L, capacity: u64) -> Result<Self, FilterError> {
        Ok(Self { layout, capacity, len: 0, cells: Cells::zeroed(layout.bytes())? })
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, hash: KeyHash) {
        self.layout.cache_lines(hash, |offset| prefetch(Cache::L2, &self.cells, offset));
    }

    #[inline(always)]
    pub(super) fn contains(&self, hash: KeyHash) -> bool {
        let Ok(found) = self.layout.contains(&*self.cells, hash);
        found
    }
}

/// Pages straight from the system: they start on a cache line, and cost nothing until written.
pub(super) struct Cells(MmapMut);

impl Cells {
    fn zeroed(bytes: u128) -> Result<Self, FilterError> {
        let pages =
            usize::try_from(bytes).ok().and_then(|bytes| pages::zeroed(bytes, PageSize::Huge));
        pages.map(Self).ok_or(FilterError::TooLarge { bytes })
    }

    pub(super) fn copy_of(bytes: &[u8]) -> Result<Self, FilterError> {
        let mut cells = Self::zeroed(bytes.len() as u128)?;
        cells.copy_from_slice(bytes);
        Ok(cells)
    }
}

/// Panics if memory runs out, as cloning a `Vec` would abort.
impl Clone for Cells {
    fn clone(&self) -> Self {
        Self::copy_of(self).unwrap_or_else(|error| panic!("{error}"))
    }
}

impl Deref for Cells {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl DerefMut for Cells {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}
