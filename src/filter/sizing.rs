//! How large a Bloom filter must be for a capacity and a rate.

use super::probes::{BLOCK_BITS, Probes, WORDS};
use super::{BloomFilter, FilterError};

/// Past this many keys in a block nearly every bit is set.
const MOST_LOAD: f64 = 600.0;

/// Checks a rate, given the lowest that the filter can keep.
pub(super) fn check_rate(rate: f64, lowest: f64) -> Result<(), FilterError> {
    if !(rate > 0.0 && rate < 1.0) {
        Err(FilterError::Rate { rate })
    } else if rate < lowest {
        // Rounded up, so that the advice works.
        Err(FilterError::RateTooLow { rate, lowest: 10_f64.powf(lowest.log10().ceil()).min(0.5) })
    } else {
        Ok(())
    }
}

/// Keys with equal hashes cannot be told apart, so that must be a small part of the rate. The cap
/// lets an absurd capacity be refused for its size.
pub(super) fn lowest_rate(capacity: u64) -> f64 {
    (50.0 * capacity.max(1) as f64 / u64::MAX as f64).min(1e-6)
}

/// `capacity`, and room for the luck of one set of keys, which matters only to a small filter.
pub(super) fn with_margin(capacity: u64) -> f64 {
    capacity as f64 + 4.0 * (capacity as f64).sqrt()
}

impl Probes {
    pub(super) fn for_rate(capacity: u64, rate: f64) -> Result<Self, FilterError> {
        check_rate(rate, lowest_rate(capacity))?;
        // Room for equal hashes, and for the model taking a block's words to be independent.
        let target = 0.96 * rate;
        let textbook = (-target.log2()).ceil() as u32;
        let candidates = (textbook * 2 / 3).max(1)..=(textbook + 1).min(BloomFilter::MAX_HASHES);
        let sized = candidates.map(|hashes| (hashes, keys_a_block(hashes, target)));
        // A second cache miss for each key must save more than a few percent of the bits.
        let worth = |&(hashes, keys): &(u32, f64)| {
            keys * 0.96_f64.powi(hashes.div_ceil(WORDS as u32) as i32)
        };
        let (hashes, keys) =
            sized.max_by(|a, b| worth(a).total_cmp(&worth(b))).expect("there are candidates");
        Ok(Self::new(((with_margin(capacity) / keys).ceil() as u64).max(1), hashes))
    }

    /// The capacity at which half the bits are set, and the rate there.
    pub(super) fn best_use(self) -> (u64, f64) {
        let keys = BLOCK_BITS as f64 * std::f64::consts::LN_2 / f64::from(self.hashes);
        ((keys * self.blocks as f64) as u64, expected_rate(self.hashes, keys))
    }
}

/// The most keys for each block of the filter at which `rate` holds.
fn keys_a_block(hashes: u32, rate: f64) -> f64 {
    let (mut low, mut high) = (1e-3, MOST_LOAD / Probes::shares(hashes).len() as f64);
    while high / low > 1.0005 {
        let middle = (low * high).sqrt();
        if expected_rate(hashes, middle) <= rate { low = middle } else { high = middle }
    }
    low
}

/// The number of keys that visit one block follows a Poisson distribution.
fn expected_rate(hashes: u32, keys_a_block: f64) -> f64 {
    let visits = Probes::shares(hashes).len() as f64;
    let (mean, spared) =
        (keys_a_block * visits, 1.0 - f64::from(hashes) / visits / BLOCK_BITS as f64);
    let passes = |share: u32| {
        let (mut chance, mut unset, mut total) = ((-mean).exp(), 1.0_f64, 0.0);
        for load in 1..(mean + 10.0 * mean.sqrt()) as u32 + 30 {
            (chance, unset) = (chance * mean / f64::from(load), unset * spared);
            total += chance * (1.0 - unset).powi(share as i32);
        }
        total
    };
    Probes::shares(hashes).map(passes).product()
}
