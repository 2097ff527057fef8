//! Filters against exact sets, and the cuckoo map against the standard one.

mod faults;
mod files;
mod format;
mod map;
mod rates;
mod sequences;

use std::ops::Range;

use ewah::filter::{AnyFilter, Filter, FilterKind};
use quickcheck::{Gen, QuickCheck, Testable};

fn check(tests: u64, property: impl Testable) {
    QuickCheck::new().rng(Gen::from_size_and_seed(400, 1)).tests(tests).quickcheck(property);
}

fn keys(numbers: Range<u64>) -> impl Iterator<Item = [u8; 8]> {
    numbers.map(u64::to_le_bytes)
}

/// A filter that holds the keys below its capacity.
fn filled(kind: FilterKind, capacity: u64, rate: f64, seed: u64) -> AnyFilter {
    let mut filter = AnyFilter::with_seed(kind, capacity, rate, seed).unwrap();
    filter.insert_all(keys(0..capacity)).unwrap();
    filter
}

/// How many of `probes` keys that no test inserts are found.
fn false_positives(filter: &impl Filter, probes: u64) -> u64 {
    filter.contains_each(keys(1 << 40..(1 << 40) + probes)).map(u64::from).sum()
}
