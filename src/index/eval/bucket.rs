//! Tests rows by the buckets of their ids. Nothing is stored for it, so it hashes each row that it is
//! asked about, and no other.

use super::block::Block;
use super::tile::Tile;
use crate::index::layout::IdMap;
use crate::index::sets::first_row;
use crate::query::tree::Buckets;
use crate::sys::bits::ones;
use crate::sys::simd::Cpu;
use crate::{FileError, Id};

pub(in crate::index) struct BucketTest<'a> {
    ids: IdMap<'a>,
    rows: u32,
    salt: String,
    buckets: Buckets,
}

impl<'a> BucketTest<'a> {
    /// Checks the bytes of `ids`, so that no damage turns up while counting.
    pub(in crate::index) fn new(
        ids: IdMap<'a>,
        rows: u32,
        salt: String,
        buckets: Buckets,
    ) -> Result<Self, FileError> {
        ids.check_bytes()?;
        Ok(Self { ids, rows, salt, buckets })
    }

    pub(super) fn share(&self) -> f64 {
        f64::from(self.buckets.len()) / f64::from(Id::BUCKETS)
    }

    /// The bytes of sets that could be read in the time that hashing every id takes.
    pub(super) fn cost_in_bytes(&self) -> usize {
        (self.rows as usize).saturating_mul(1024)
    }

    pub(super) fn contains(&self, row: u32) -> bool {
        row < self.rows
            && self.ids.id(row).is_ok_and(|id| self.buckets.contains(id.bucket(&self.salt)))
    }

    /// The `candidates` that pass, or those that fail if `inverted`.
    pub(super) fn keep(
        &self,
        candidates: Tile<'_>,
        tile: u32,
        inverted: bool,
        cpu: Cpu,
    ) -> Tile<'static> {
        let mut kept = Block::filled(0);
        for offset in ones(&candidates.into_dense(cpu)[..]) {
            let is_kept = self.contains(first_row(tile) + offset) != inverted;
            kept[offset as usize / 64] |= u64::from(is_kept) << (offset % 64);
        }
        kept.into()
    }
}
