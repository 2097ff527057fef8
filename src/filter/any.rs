//! A filter whose kind is known only at run time.

use std::fmt;

use super::common::{Core, Settings};
use super::file::Contents;
use super::hash::{DEFAULT_SEED, KeyHash};
use super::{
    BloomFilter, CounterWidth, CountingBloomFilter, CuckooFilter, Filter, FilterError, FilterFile,
    ScalableBloomFilter,
};

/// The kinds of filter. They print as the command spells them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FilterKind {
    /// A [`BloomFilter`].
    #[default]
    Bloom,
    /// A [`ScalableBloomFilter`].
    Scalable,
    /// A [`CountingBloomFilter`].
    Counting,
    /// A [`CuckooFilter`].
    Cuckoo,
}

impl FilterKind {
    /// Every kind.
    pub const ALL: &[Self] = &[Self::Bloom, Self::Scalable, Self::Counting, Self::Cuckoo];

    /// Whether filters of this kind can remove keys.
    pub fn can_remove(self) -> bool {
        matches!(self, Self::Counting | Self::Cuckoo)
    }

    /// As the command spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bloom => "bloom",
            Self::Scalable => "scalable",
            Self::Counting => "counting",
            Self::Cuckoo => "cuckoo",
        }
    }
}

impl fmt::Display for FilterKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A filter of any kind, such as a file may hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum AnyFilter {
    /// Of kind [`FilterKind::Bloom`].
    Bloom(BloomFilter),
    /// Of kind [`FilterKind::Scalable`].
    Scalable(ScalableBloomFilter),
    /// Of kind [`FilterKind::Counting`].
    Counting(CountingBloomFilter),
    /// Of kind [`FilterKind::Cuckoo`].
    Cuckoo(CuckooFilter),
}

macro_rules! whichever {
    ($any:expr, $filter:ident => $result:expr) => {
        match $any {
            AnyFilter::Bloom($filter) => $result,
            AnyFilter::Scalable($filter) => $result,
            AnyFilter::Counting($filter) => $result,
            AnyFilter::Cuckoo($filter) => $result,
        }
    };
}

impl AnyFilter {
    /// An empty filter, as the `new` of its kind makes it. Counters have four bits.
    ///
    /// # Errors
    ///
    /// If the rate is not between 0 and 1 or is too low to keep, or the memory cannot be had.
    pub fn new(kind: FilterKind, capacity: u64, rate: f64) -> Result<Self, FilterError> {
        Self::with_seed(kind, capacity, rate, DEFAULT_SEED)
    }

    /// As [`new`](Self::new), with a seed for the hash function.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn with_seed(
        kind: FilterKind,
        capacity: u64,
        rate: f64,
        seed: u64,
    ) -> Result<Self, FilterError> {
        match kind {
            FilterKind::Bloom => BloomFilter::with_seed(capacity, rate, seed).map(Self::Bloom),
            FilterKind::Scalable => {
                ScalableBloomFilter::with_seed(capacity, rate, seed).map(Self::Scalable)
            }
            FilterKind::Counting => {
                CountingBloomFilter::with_seed(capacity, rate, CounterWidth::Four, seed)
                    .map(Self::Counting)
            }
            FilterKind::Cuckoo => CuckooFilter::with_seed(capacity, rate, seed).map(Self::Cuckoo),
        }
    }

    /// Takes back one insert of a key, and tells whether the key was found. Remove only keys that
    /// were inserted, or another may be lost.
    ///
    /// # Errors
    ///
    /// Unless its kind [can remove](FilterKind::can_remove) keys.
    pub fn remove(&mut self, key: impl AsRef<[u8]>) -> Result<bool, FilterError> {
        match self {
            Self::Counting(filter) => Ok(filter.remove(key)),
            Self::Cuckoo(filter) => Ok(filter.remove(key)),
            Self::Bloom(_) | Self::Scalable(_) => {
                Err(FilterError::CannotRemove { kind: self.kind() })
            }
        }
    }
}

#[expect(private_interfaces, reason = "`Core` is sealed")]
impl Core for AnyFilter {
    fn contents(&self) -> Contents<&[u8]> {
        whichever!(self, filter => filter.contents())
    }

    #[inline]
    fn settings(&self) -> Settings {
        whichever!(self, filter => filter.settings())
    }

    fn read(file: &FilterFile) -> Result<Self, FilterError> {
        match file.kind() {
            FilterKind::Bloom => Core::read(file).map(Self::Bloom),
            FilterKind::Scalable => Core::read(file).map(Self::Scalable),
            FilterKind::Counting => Core::read(file).map(Self::Counting),
            FilterKind::Cuckoo => Core::read(file).map(Self::Cuckoo),
        }
    }

    #[inline(always)]
    fn prefetch(&self, hash: KeyHash) {
        whichever!(self, filter => filter.prefetch(hash));
    }

    #[inline(always)]
    fn contains_hash(&self, hash: KeyHash) -> bool {
        whichever!(self, filter => filter.contains_hash(hash))
    }

    #[inline(always)]
    fn insert_hash(&mut self, hash: KeyHash) -> Result<bool, FilterError> {
        whichever!(self, filter => filter.insert_hash(hash))
    }
}

impl Filter for AnyFilter {
    fn current_rate(&self) -> f64 {
        whichever!(self, filter => filter.current_rate())
    }
}
