//! A hash table whose lookups can be prepared many at a time.
//!
//! With millions of keys each lookup misses the cache two or three times in a row. A general table
//! does not say where it will look, so those misses cannot be made to overlap.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::RandomState;

use crate::sys::pages::prefer_huge_pages;
use crate::sys::prefetch::{Cache, prefetch};

/// The keys to warm at once: many misses overlap, and what they load stays in the cache.
pub(crate) const WARM_KEYS: usize = 256;

/// Finds the code of a key that is kept elsewhere, by linear probing. Codes count from 0.
#[derive(Default)]
pub(crate) struct CodeTable {
    /// At most three quarters full.
    slots: Vec<Slot>,
    len: usize,
    hasher: RandomState,
}

/// The hash is kept so that growing reads no key.
#[derive(Clone, Copy, Default)]
struct Slot {
    hash: u32,
    /// One more than the code, or 0 if the slot is vacant.
    number: u32,
}

impl CodeTable {
    #[inline]
    pub(crate) fn find(&self, key: &impl Hash, is_key: impl Fn(u32) -> bool) -> Option<u32> {
        let hash = self.hash(key);
        let mut place = self.home(hash);
        loop {
            let slot = self.slots.get(place)?;
            let code = slot.number.checked_sub(1)?;
            if slot.hash == hash && is_key(code) {
                return Some(code);
            }
            place = self.after(place);
        }
    }

    /// Adds a key that is not there yet.
    #[inline]
    pub(crate) fn insert(&mut self, key: &impl Hash, code: u32) {
        self.len += 1;
        if self.len > self.slots.len() / 4 * 3 {
            self.grow();
        }
        self.put(Slot { hash: self.hash(key), number: code + 1 });
    }

    #[cold]
    fn grow(&mut self) {
        let len = (2 * self.slots.len()).max(8);
        let mut old = std::mem::replace(&mut self.slots, Vec::with_capacity(len));
        prefer_huge_pages(&self.slots);
        self.slots.resize(len, Slot::default());
        // Closing the gaps first spares a branch on each slot that cannot be predicted.
        let mut filled = 0;
        for place in 0..old.len() {
            let slot = old[place];
            old[filled] = slot;
            filled += usize::from(slot.number != 0);
        }
        for &slot in &old[..filled] {
            self.put(slot);
        }
    }

    /// Loads the slots of up to [`WARM_KEYS`] keys, then calls `load` with the codes that they
    /// likely have. No step waits for the one before, so the misses overlap.
    pub(crate) fn warm<T>(&self, keys: impl Iterator<Item = impl Hash>, load: impl Fn(usize) -> T) {
        /// A smaller table stays in the cache.
        const FEWEST_KEYS: usize = 1 << 14;
        /// Most keys are within this many slots of their home.
        const NEAR_SLOTS: usize = 4;
        if self.len < FEWEST_KEYS {
            return;
        }
        let mut hashes = Vec::with_capacity(WARM_KEYS);
        for key in keys {
            let hash = self.hash(&key);
            // A probe often runs on into the next cache line.
            prefetch(Cache::L2, &self.slots, self.home(hash));
            prefetch(Cache::L2, &self.slots, self.home(hash) + NEAR_SLOTS);
            hashes.push(hash);
        }
        let likely = |&hash: &u32| {
            let near = self.slots[self.home(hash)..].iter().take(NEAR_SLOTS);
            near.fold(1, |number, slot| number.max(u32::from(slot.hash == hash) * slot.number))
        };
        for number in hashes.iter().map(likely).collect::<Vec<_>>() {
            std::hint::black_box(load(number as usize - 1));
        }
    }

    #[inline]
    fn put(&mut self, slot: Slot) {
        let mut place = self.home(slot.hash);
        while self.slots[place].number != 0 {
            place = self.after(place);
        }
        self.slots[place] = slot;
    }

    #[inline]
    fn hash(&self, key: &impl Hash) -> u32 {
        self.hasher.hash_one(key) as u32
    }

    /// Homes are in the order of the hashes, so growing writes the new slots from first to last.
    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u128::from(hash) * self.slots.len() as u128) >> u32::BITS) as usize
    }

    #[inline]
    fn after(&self, place: usize) -> usize {
        (place + 1) & (self.slots.len() - 1)
    }
}
