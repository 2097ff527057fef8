//! Tells whether a list has few distinct items, where no dictionary shows that.

use std::hash::{BuildHasher, Hash};

use foldhash::HashSet;
use foldhash::fast::FixedState;

use super::plan::cost;

/// The distinct items of typed lists and of arrays, for as long as they are few.
#[derive(Default)]
pub(super) struct FewItems {
    hashes: HashSet<u64>,
    /// What a part needs if it has them all.
    pub(super) cost: u64,
    /// Whether there are others, so that any later item may be a new one.
    pub(super) is_overgrown: bool,
}

impl FewItems {
    /// Takes in `items`, each with its length, until a part would need more than `room` for them.
    pub(super) fn add(&mut self, items: impl Iterator<Item = (impl Hash, usize)>, room: u64) {
        for (item, len) in items {
            self.is_overgrown |= self.cost > room;
            if self.is_overgrown {
                return;
            }
            if self.hashes.insert(FixedState::default().hash_one(item)) {
                self.cost += cost::of_term(len);
            }
        }
    }

    /// Roughly its memory.
    pub(super) fn bytes(&self) -> usize {
        self.hashes.capacity() * (size_of::<u64>() + 1)
    }
}

/// The items of an array, without parsing it. One that has commas comes as several.
pub(super) fn rough_items(array: &str) -> impl Iterator<Item = &str> {
    array.trim_matches(['[', ']']).split(',')
}
