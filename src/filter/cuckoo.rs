//! The cuckoo filter.

use super::buckets::{Buckets, FREE, SLOTS};
use super::common::{Settings, one_table};
use super::hash::{DEFAULT_SEED, KeyHash, below, mix};
use super::sizing::{check_rate, lowest_rate, with_margin};
use super::table::FilterTable;
use super::{Filter, FilterError};

/// The share of the slots that are in use at the capacity. Inserts start to fail near 97%.
const LOAD: f64 = 0.95;

/// Fewer different fingerprints would lead to too few different buckets to reach that load.
const LEAST_BITS: u32 = 7;

const MOST_KICKS: usize = 2000;

/// A filter that can remove keys, in about the space of a Bloom filter.
///
/// It keeps a short fingerprint of each key in one of two buckets. It fills up a little past its
/// capacity, and holds one key at most 8 times. Repeated keys fill it sooner. A key that it
/// refuses changes nothing.
///
/// ```
/// use ewah::filter::{CuckooFilter, Filter};
///
/// let mut taken = CuckooFilter::new(1000, 0.001)?;
/// taken.insert_all(["张三", "李四"])?;
/// assert!(taken.remove("张三"));
/// assert!(!taken.contains("张三") && taken.contains("李四"));
/// # Ok::<(), ewah::filter::FilterError>(())
/// ```
#[derive(Clone)]
pub struct CuckooFilter {
    settings: Settings,
    table: FilterTable<Buckets>,
}

impl CuckooFilter {
    /// An empty filter with room for `capacity` different keys, which keeps to `rate` even when full.
    ///
    /// # Errors
    ///
    /// If the rate is not between 0 and 1 or is too low to keep, or the memory cannot be had.
    pub fn new(capacity: u64, rate: f64) -> Result<Self, FilterError> {
        Self::with_seed(capacity, rate, DEFAULT_SEED)
    }

    /// As [`new`](Self::new), with a seed for the hash function.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn with_seed(capacity: u64, rate: f64, seed: u64) -> Result<Self, FilterError> {
        // A lookup compares its fingerprint with those in two buckets.
        let rate_with = |bits| (2 * SLOTS) as f64 / ((1_u64 << bits) - 1) as f64;
        check_rate(rate, rate_with(Buckets::MOST_BITS).max(lowest_rate(capacity)))?;
        let pairs = ((with_margin(capacity) / LOAD / (2 * SLOTS) as f64) as u64) + 3;
        let mut widths = (LEAST_BITS..=Buckets::MOST_BITS).filter(|&bits| rate_with(bits) <= rate);
        let buckets = widths.find_map(|bits| Buckets::new(2 * pairs, bits));
        let table = FilterTable::new(buckets.expect("the widest keeps the rate"), capacity)?;
        Ok(Self { settings: Settings { seed, rate }, table })
    }

    /// Takes back one insert of a key, and tells whether the key was found.
    ///
    /// Remove only keys that were inserted. Another may be a false positive, and removing that
    /// loses the key that it was mistaken for.
    pub fn remove(&mut self, key: impl AsRef<[u8]>) -> bool {
        let hash = KeyHash::of(key.as_ref(), self.seed());
        let FilterTable { layout, ref mut cells, ref mut len, .. } = self.table;
        let (fingerprint, buckets) = layout.locate(hash);
        let [first, second] = buckets.map(|bucket| layout.find(cells, bucket, fingerprint));
        let Some(slot) = first.or(second) else { return false };
        layout.swap(cells, slot, FREE);
        *len = len.saturating_sub(1);
        true
    }

    /// The share of its slots that are in use.
    pub fn load_factor(&self) -> f64 {
        self.table.len as f64 / (self.table.layout.count * SLOTS) as f64
    }

    #[inline(always)]
    fn add(&mut self, hash: KeyHash) -> Result<bool, FilterError> {
        let is_new = !self.table.contains(hash);
        let FilterTable { layout, ref mut cells, .. } = self.table;
        let (fingerprint, buckets) = layout.locate(hash);
        match layout.vacancy(cells, buckets) {
            Some(slot) => _ = layout.swap(cells, slot, fingerprint),
            None => self.make_room(fingerprint, buckets, hash.0)?,
        }
        self.table.len += 1;
        Ok(is_new)
    }

    /// Stores a fingerprint whose buckets are full, by kicking others to their second buckets. If
    /// that finds no end, every kick is undone.
    #[inline(never)]
    fn make_room(
        &mut self,
        mut homeless: u64,
        buckets: [u64; 2],
        hash: u64,
    ) -> Result<(), FilterError> {
        let FilterTable { layout, ref mut cells, len, capacity } = self.table;
        let slots_of = |bucket| [0, 1, 2, 3].map(|index| layout.slot(bucket, index));
        if buckets.into_iter().flat_map(slots_of).all(|slot| layout.get(cells, slot) == homeless) {
            return Err(FilterError::TooManyCopies);
        }
        let random = |kick: usize, bound| below(mix(mix(hash.wrapping_add(kick as u64))), bound);
        let (mut bucket, mut kicked) = (buckets[random(MOST_KICKS, 2) as usize], Vec::new());
        while kicked.len() < MOST_KICKS {
            // Looking at all four second buckets takes no longer than one cache miss.
            let vacancy = |slot| {
                let other = layout.other(bucket, layout.get(cells, slot));
                layout.find(cells, other, FREE).map(|free| (slot, free))
            };
            if let Some((slot, free)) = slots_of(bucket).map(vacancy).into_iter().flatten().next() {
                let moved = layout.swap(cells, slot, homeless);
                layout.swap(cells, free, moved);
                return Ok(());
            }
            let slot = layout.slot(bucket, random(kicked.len(), SLOTS));
            homeless = layout.swap(cells, slot, homeless);
            bucket = layout.other(bucket, homeless);
            kicked.push(slot);
        }
        kicked.into_iter().rfold(homeless, |homeless, slot| layout.swap(cells, slot, homeless));
        Err(FilterError::Full { len, capacity })
    }
}

one_table!(CuckooFilter: Cuckoo);

impl Filter for CuckooFilter {
    fn current_rate(&self) -> f64 {
        let compared = (2 * SLOTS) as f64 * self.load_factor();
        -(-compared / self.table.layout.fingerprints as f64).exp_m1()
    }
}
