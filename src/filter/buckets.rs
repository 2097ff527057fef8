//! A cuckoo filter's table: buckets of four fingerprints, packed without gaps.
//!
//! A bucket is read as one 64-bit *window*, or as two if fingerprints have over 16 bits. All the
//! slots of a window are compared at once.

use super::hash::{KeyHash, below, mix};
use super::table::{Layout, Memory};

pub(super) const SLOTS: u64 = 4;

/// Marks a free slot, so no key has this fingerprint.
pub(super) const FREE: u64 = 0;

#[derive(Clone, Copy)]
pub struct Buckets {
    /// Even.
    pub(super) count: u64,
    pub(super) fingerprint_bits: u32,
    /// The lowest bit of each slot of a window.
    lowest_bits: u64,
}

impl Buckets {
    pub(super) const MOST_BITS: u32 = 32;

    /// `None` unless `count` is even and above 0, and two fingerprints always fit a window.
    pub(super) fn new(count: u64, fingerprint_bits: u32) -> Option<Self> {
        let fits = matches!(fingerprint_bits, 2..=30 | Self::MOST_BITS);
        (fits && count > 0 && count.is_multiple_of(2)).then(|| {
            let slots = if fingerprint_bits > 16 { 0..2 } else { 0..4 };
            let lowest_bits = slots.map(|slot| 1 << (slot * fingerprint_bits)).sum();
            Self { count, fingerprint_bits, lowest_bits }
        })
    }

    /// How many different fingerprints there are, which is also the largest.
    #[inline(always)]
    pub(super) fn fingerprints(self) -> u64 {
        (1 << self.fingerprint_bits) - 1
    }

    /// A key's fingerprint, from the low half of its hash, and its buckets, from the high end.
    #[inline(always)]
    pub(super) fn locate(self, KeyHash(hash): KeyHash) -> (u64, [u64; 2]) {
        let fingerprint = 1 + ((u64::from(hash as u32) * self.fingerprints()) >> 32);
        let first = below(hash, self.count);
        (fingerprint, [first, self.other(first, fingerprint)])
    }

    /// The two buckets of a fingerprint sum to an odd number, modulo an even count. So each leads to
    /// the other, they are never the same, and the count need not be a power of two.
    #[inline(always)]
    pub(super) fn other(self, bucket: u64, fingerprint: u64) -> u64 {
        let sum = below(mix(mix(fingerprint)), self.count) | 1;
        let difference = sum.wrapping_sub(bucket);
        difference.min(difference.wrapping_add(self.count))
    }

    /// The first slot of `bucket` that holds `fingerprint`.
    #[inline(always)]
    pub(super) fn find(self, cells: &[u8], bucket: u64, fingerprint: u64) -> Option<u64> {
        let Ok([low, high]) = self.matches(cells, bucket, fingerprint);
        let slot = |matches: u64| u64::from(matches.trailing_zeros() / self.fingerprint_bits);
        let within = if low != 0 { slot(low) } else { 2 + slot(high) };
        (low | high != 0).then_some(bucket * SLOTS + within)
    }

    #[inline(always)]
    pub(super) fn get(self, cells: &[u8], slot: u64) -> u64 {
        let Ok(window) = self.window(cells, slot);
        window & self.fingerprints()
    }

    /// Puts `fingerprint` in `slot`, and returns what was there.
    #[inline(always)]
    pub(super) fn swap(self, cells: &mut [u8], slot: u64, fingerprint: u64) -> u64 {
        let (old, (offset, shift)) = (self.get(cells, slot), self.start(slot));
        let bytes = cells[offset..].first_chunk_mut().expect("the table is padded");
        *bytes = (u64::from_le_bytes(*bytes) ^ (old ^ fingerprint) << shift).to_le_bytes();
        old
    }

    /// For each window, a number whose lowest set bit is in the first slot with `fingerprint`.
    #[inline(always)]
    fn matches<M: Memory + ?Sized>(
        self,
        memory: &M,
        bucket: u64,
        fingerprint: u64,
    ) -> Result<[u64; 2], M::Error> {
        let zero_slots = |window: u64| {
            let differences = window ^ (fingerprint * self.lowest_bits);
            let highest_bits = self.lowest_bits << (self.fingerprint_bits - 1);
            differences.wrapping_sub(self.lowest_bits) & !differences & highest_bits
        };
        let low = zero_slots(self.window(memory, bucket * SLOTS)?);
        let is_wide = self.fingerprint_bits > 16;
        Ok([low, if is_wide { zero_slots(self.window(memory, bucket * SLOTS + 2)?) } else { 0 }])
    }

    #[inline(always)]
    fn window<M: Memory + ?Sized>(self, memory: &M, slot: u64) -> Result<u64, M::Error> {
        let (offset, shift) = self.start(slot);
        Ok(u64::from_le_bytes(*memory.read(offset)?) >> shift)
    }

    /// The byte in which a slot starts, and the bit.
    #[inline(always)]
    fn start(self, slot: u64) -> (usize, u64) {
        let bit = slot * u64::from(self.fingerprint_bits);
        ((bit / 8) as usize, bit % 8)
    }
}

impl Layout for Buckets {
    /// Padded, so that the last slot's window lies inside.
    fn bytes(self) -> u128 {
        let bits = u128::from(self.count) * u128::from(SLOTS) * u128::from(self.fingerprint_bits);
        (bits / 8 + 8).next_multiple_of(64)
    }

    #[inline(always)]
    fn places(self, hash: KeyHash, mut visit: impl FnMut(usize)) {
        self.locate(hash).1.into_iter().for_each(|bucket| visit(self.start(bucket * SLOTS).0));
    }

    /// Reads both buckets without a branch between them, so that their cache misses overlap.
    #[inline(always)]
    fn contains<M: Memory + ?Sized>(self, memory: &M, hash: KeyHash) -> Result<bool, M::Error> {
        let (fingerprint, [first, second]) = self.locate(hash);
        let ([a, b], [c, d]) =
            (self.matches(memory, first, fingerprint)?, self.matches(memory, second, fingerprint)?);
        Ok(a | b | c | d != 0)
    }
}
