//! What can go wrong with a filter.

use super::FilterKind;
use crate::{ErrorCategory, FileError};

/// Why a filter could not be made, changed, read or written. It is then as it was before.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FilterError {
    /// The file could not be read or written, or is damaged.
    #[error(transparent)]
    File(#[from] FileError),
    /// The rate is not above 0 and below 1.
    #[error("the rate must be above 0 and below 1, such as 0.01 for 1%, and not {rate}")]
    #[non_exhaustive]
    Rate {
        /// The rate that was asked for.
        rate: f64,
    },
    /// The keys' hashes or fingerprints would collide more often than the rate allows.
    #[error("a rate of {rate:e} is too low for this filter to keep; ask for at least {lowest:.0e}")]
    #[non_exhaustive]
    RateTooLow {
        /// The rate that was asked for.
        rate: f64,
        /// About the lowest that can be kept.
        lowest: f64,
    },
    /// The number of hashes is 0, or above [`BloomFilter::MAX_HASHES`](super::BloomFilter::MAX_HASHES).
    #[error("a Bloom filter takes 1 to {} hashes, not {hashes}", super::BloomFilter::MAX_HASHES)]
    #[non_exhaustive]
    Hashes {
        /// The number that was asked for.
        hashes: u32,
    },
    /// The system refused the memory.
    #[error("cannot allocate {bytes} bytes for the filter; lower its capacity or raise its rate")]
    #[non_exhaustive]
    TooLarge {
        /// The size that it would have.
        bytes: u128,
    },
    /// A cuckoo filter has no room for the key.
    #[error(
        "the filter is full at {len} keys; {}",
        if len < capacity {
            "repeated keys fill it early, so remove them or use a counting filter"
        } else {
            "build it again with a larger capacity"
        }
    )]
    #[non_exhaustive]
    Full {
        /// The keys that it holds.
        len: u64,
        /// The keys that it was sized for.
        capacity: u64,
    },
    /// A scalable filter would no longer keep its rate if it grew.
    #[error("the filter cannot keep its rate past {len} keys; build it again with a higher rate")]
    #[non_exhaustive]
    CannotGrow {
        /// The keys that it holds.
        len: u64,
    },
    /// A cuckoo filter has one key as often as it can.
    #[error(
        "a cuckoo filter holds one key at most 8 times; remove repeats, or use a counting filter"
    )]
    TooManyCopies,
    /// Two filters differ in their size, number of hashes or seed.
    #[error("the filters differ in size or seed; make both with the same capacity, rate and seed")]
    Mismatch,
    /// This kind of filter cannot forget a key.
    #[error("a {kind} filter cannot remove keys; build a counting or a cuckoo filter")]
    #[non_exhaustive]
    CannotRemove {
        /// The filter's kind.
        kind: FilterKind,
    },
    /// The file holds another kind of filter.
    #[error("this is a {found} filter, not a {expected} filter; AnyFilter takes every kind")]
    #[non_exhaustive]
    WrongKind {
        /// What the caller asked for.
        expected: FilterKind,
        /// What the file holds.
        found: FilterKind,
    },
}

impl FilterError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self {
            Self::File(error) => error.category(),
            Self::TooLarge { .. }
            | Self::Full { .. }
            | Self::CannotGrow { .. }
            | Self::TooManyCopies => ErrorCategory::Limit,
            Self::WrongKind { .. } => ErrorCategory::DamagedFile,
            Self::Rate { .. }
            | Self::RateTooLow { .. }
            | Self::Hashes { .. }
            | Self::Mismatch
            | Self::CannotRemove { .. } => ErrorCategory::BadQuery,
        }
    }
}

/// One of many keys was refused. Those before it are in the filter, and those after it are not.
#[derive(Debug, thiserror::Error)]
#[error("key {}: {cause}", accepted + 1)]
#[non_exhaustive]
pub struct Refused {
    /// How many keys came before it.
    pub accepted: u64,
    /// Why it was refused.
    #[source]
    pub cause: FilterError,
}

impl Refused {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        self.cause.category()
    }
}

impl From<Refused> for FilterError {
    fn from(refused: Refused) -> Self {
        refused.cause
    }
}
