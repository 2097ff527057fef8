//! One occurrence of an integer: its offset within a range, and in the lowest bit its side.

use bytemuck::Pod;

use crate::bulk::question::Side;

/// A `u32` holds an entry of a narrow range, and a `u64` one of any.
pub(super) trait Entry: Pod + Ord + Into<u64> {
    #[inline(always)]
    fn offset(self) -> u64 {
        self.into() >> 1
    }

    #[inline(always)]
    fn mark(self) -> u64 {
        1 << (self.into() & 1)
    }
}

#[inline(always)]
pub(super) fn new(offset: u64, side: Side) -> u64 {
    offset << 1 | side as u64
}

impl Entry for u32 {}
impl Entry for u64 {}
