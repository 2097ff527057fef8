//! A cuckoo filter's table: buckets of four fingerprints, packed without gaps.
//!
//! A bucket is read as one 64-bit *window*, or as two if fingerprints have over 16 bits.

use std::hint::select_unpredictable;
use std::num::NonZeroU64;

use super::hash::{KeyHash, SPREAD, below};
use super::table::{Layout, Memory};
use super::windows::Edges;
use crate::sys::simd::Cpu;

pub(super) const SLOTS: u64 = 4;

/// Marks a free slot, so no key has this fingerprint.
pub(super) const FREE: u64 = 0;

/// The bit of the table at which a slot starts.
#[derive(Clone, Copy)]
pub(super) struct Slot(u64);

impl Slot {
    #[inline(always)]
    fn byte(self) -> usize {
        (self.0 / 8) as usize
    }

    #[inline(always)]
    fn window<M: Memory + ?Sized>(self, memory: &M) -> Result<u64, M::Error> {
        Ok(u64::from_le_bytes(*memory.read(self.byte())?) >> (self.0 % 8))
    }
}

#[derive(Clone, Copy)]
pub struct Buckets {
    /// Even.
    pub(super) count: u64,
    pub(super) fingerprint_bits: u32,
    /// How many different fingerprints there are, which is also the largest.
    pub(super) fingerprints: u64,
    /// The size of a bucket, if it is one window that starts on a byte.
    whole_bytes: Option<NonZeroU64>,
    edges: Edges,
}

impl Buckets {
    pub(super) const MOST_BITS: u32 = 32;

    /// `None` unless `count` is even and above 0, and two fingerprints always fit a window.
    pub(super) fn new(count: u64, fingerprint_bits: u32) -> Option<Self> {
        let fits = matches!(fingerprint_bits, 2..=30 | Self::MOST_BITS);
        (fits && count > 0 && count.is_multiple_of(2)).then(|| Self {
            count,
            fingerprint_bits,
            fingerprints: (1 << fingerprint_bits) - 1,
            whole_bytes: NonZeroU64::new(u64::from(fingerprint_bits / 2))
                .filter(|_| fingerprint_bits <= 16 && fingerprint_bits.is_multiple_of(2)),
            edges: Edges::new(if fingerprint_bits > 16 { 2 } else { 4 }, fingerprint_bits),
        })
    }

    /// A key's fingerprint and its buckets. The fingerprint comes from what is left of the hash once
    /// the first bucket is taken from it, so the two are independent at any size.
    #[inline(always)]
    pub(super) fn locate(self, KeyHash(hash): KeyHash) -> (u64, [u64; 2]) {
        let product = u128::from(hash) * u128::from(self.count);
        let (first, rest) = ((product >> 64) as u64, product as u64);
        let fingerprint = 1 + below(rest, self.fingerprints);
        (fingerprint, [first, self.other(first, fingerprint)])
    }

    /// The two buckets of a fingerprint sum to an odd number, modulo an even count. So each leads to
    /// the other, they are never the same, and the count need not be a power of two.
    #[inline(always)]
    pub(super) fn other(self, bucket: u64, fingerprint: u64) -> u64 {
        // With one product the sums would be evenly spaced, and kicks would circle in a few buckets.
        let scattered = fingerprint.wrapping_mul(SPREAD).swap_bytes().wrapping_mul(SPREAD);
        let (difference, wrapped) = (below(scattered, self.count) | 1).overflowing_sub(bucket);
        select_unpredictable(wrapped, difference.wrapping_add(self.count), difference)
    }

    /// The slot at `index` in a bucket.
    #[inline(always)]
    pub(super) fn slot(self, bucket: u64, index: u64) -> Slot {
        Slot((bucket * SLOTS + index) * u64::from(self.fingerprint_bits))
    }

    /// The first slot of `bucket` that holds `fingerprint`.
    #[inline(always)]
    pub(super) fn find(self, cells: &[u8], bucket: u64, fingerprint: u64) -> Option<Slot> {
        self.ending_at(bucket, self.first_end(cells, bucket, fingerprint))
    }

    /// A free slot in the emptier of two buckets. Keeping them level spares most of the kicks.
    #[inline(always)]
    pub(super) fn vacancy(self, cells: &[u8], [first, second]: [u64; 2]) -> Option<Slot> {
        // Buckets fill from their first slot, so the emptier has the earlier free one.
        let (a, b) = (self.first_end(cells, first, FREE), self.first_end(cells, second, FREE));
        self.ending_at(select_unpredictable(b < a, second, first), a.min(b))
    }

    #[inline(always)]
    pub(super) fn get(self, cells: &[u8], slot: Slot) -> u64 {
        let Ok(window) = slot.window(cells);
        window & self.fingerprints
    }

    /// Puts `fingerprint` in `slot`, and returns what was there.
    #[inline(always)]
    pub(super) fn swap(self, cells: &mut [u8], slot: Slot, fingerprint: u64) -> u64 {
        let old = self.get(cells, slot);
        let bytes = cells[slot.byte()..].first_chunk_mut().expect("the table is padded");
        *bytes = (u64::from_le_bytes(*bytes) ^ (old ^ fingerprint) << (slot.0 % 8)).to_le_bytes();
        old
    }

    /// The bit of the bucket before which the first `fingerprint` ends. It is past the bucket if
    /// there is none.
    #[inline(always)]
    fn first_end(self, cells: &[u8], bucket: u64, fingerprint: u64) -> u32 {
        let matches = |index| {
            let Ok(window) = self.slot(bucket, index).window(cells);
            self.edges.matches(window, fingerprint)
        };
        if !self.is_wide() {
            return 1 + matches(0).trailing_zeros();
        }
        let (low, high) = (u128::from(matches(0)), u128::from(matches(2)));
        1 + (high << (2 * self.fingerprint_bits) | low).trailing_zeros()
    }

    #[inline(always)]
    fn ending_at(self, bucket: u64, end: u32) -> Option<Slot> {
        let start = u64::from(end - self.fingerprint_bits);
        (end <= SLOTS as u32 * self.fingerprint_bits).then(|| Slot(self.slot(bucket, 0).0 + start))
    }

    #[inline(always)]
    fn is_wide(self) -> bool {
        self.fingerprint_bits > 16
    }
}

impl Layout for Buckets {
    /// Padded, so that the last slot's window lies inside.
    fn bytes(self) -> u128 {
        let bits = u128::from(self.count) * u128::from(SLOTS) * u128::from(self.fingerprint_bits);
        (bits / 8 + 8).next_multiple_of(64)
    }

    /// Vectors do not help here, and choosing them would cost a call for each key.
    #[inline(always)]
    fn cpu(self) -> Cpu {
        Cpu::PORTABLE
    }

    #[inline(always)]
    fn cache_lines(self, hash: KeyHash, mut visit: impl FnMut(usize)) {
        let last_byte = if self.is_wide() { 15 } else { 7 };
        for bucket in self.locate(hash).1 {
            let start = self.slot(bucket, 0).byte();
            visit(start);
            visit(start + last_byte);
        }
    }

    /// Reads both buckets without a branch between them, so that their cache misses overlap.
    #[inline(always)]
    fn contains<M: Memory + ?Sized>(self, memory: &M, hash: KeyHash) -> Result<bool, M::Error> {
        let (fingerprint, [first, second]) = self.locate(hash);
        // The fewer instructions a lookup has, the more lookups wait for their memory together.
        if let Some(bytes) = self.whole_bytes {
            let read = |bucket: u64| memory.read((bucket * bytes.get()) as usize);
            let windows = [*read(first)?, *read(second)?].map(u64::from_le_bytes);
            return Ok(self.edges.either_holds(windows, fingerprint));
        }
        let window = |bucket, index| self.slot(bucket, index).window(memory);
        let found = self.edges.either_holds([window(first, 0)?, window(second, 0)?], fingerprint);
        if !self.is_wide() {
            return Ok(found);
        }
        Ok(found | self.edges.either_holds([window(first, 2)?, window(second, 2)?], fingerprint))
    }
}
