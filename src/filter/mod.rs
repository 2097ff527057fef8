//! Approximate sets of byte strings: "is this nickname taken?" in a few bits a key.
//!
//! A filter never misses a key that it was given. It claims one that it was not given at a *rate*
//! that is chosen when it is made. All of them share the trait [`Filter`].
//!
//! ```
//! use ewah::filter::{BloomFilter, Filter, FilterFile};
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("nicknames.ewf");
//!
//! let mut taken = BloomFilter::new(1_000_000, 0.001)?;
//! taken.insert_all(["张三", "李四"])?;
//! assert!(taken.contains("张三"));
//! taken.save(&path)?;
//!
//! let taken = FilterFile::open(&path)?; // in another service
//! assert!(taken.contains("李四")? && !taken.contains("王五")?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Filter | Choose it when |
//! |---|---|
//! | [`BloomFilter`] | The number of keys is known, and none is ever removed |
//! | [`ScalableBloomFilter`] | The number of keys is not known |
//! | [`CuckooFilter`] | Keys are removed |
//! | [`CountingBloomFilter`] | Keys are removed, and one may be added many times |
//!
//! [`CuckooMap`] is an exact map that works as the cuckoo filter does.

mod any;
mod bloom;
mod buckets;
mod common;
mod concurrent;
mod counting;
mod cuckoo;
mod error;
mod file;
mod hash;
mod layouts;
mod map;
mod probes;
mod scalable;
#[cfg(feature = "serde")]
mod serde;
mod sizing;
mod table;
mod windows;

pub use any::{AnyFilter, FilterKind};
pub use bloom::BloomFilter;
pub use common::Filter;
pub use concurrent::ConcurrentBloomFilter;
pub use counting::{CounterWidth, CountingBloomFilter};
pub use cuckoo::CuckooFilter;
pub use error::{FilterError, Refused};
pub use file::FilterFile;
pub use map::{CuckooMap, CuckooMapIter};
pub use scalable::ScalableBloomFilter;
