//! The plain Bloom filter.

use super::common::{Settings, one_table};
use super::hash::{DEFAULT_SEED, KeyHash};
use super::probes::{BLOCK_BITS, Block, Probes};
use super::table::FilterTable;
use super::{Filter, FilterError};

/// The fastest filter, for keys that are never removed.
///
/// It takes about 10 bits a key at a rate of 1%, and 5 more for each further factor of ten. Past
/// its capacity it keeps working, at a rising rate.
///
/// ```
/// use ewah::filter::{BloomFilter, Filter};
///
/// let mut blocked = BloomFilter::new(1000, 0.01)?;
/// blocked.insert("https://example.com/spam")?;
///
/// let urls = ["https://example.com/", "https://example.com/spam"];
/// assert!(blocked.contains_each(urls).eq([false, true]));
/// # Ok::<(), ewah::filter::FilterError>(())
/// ```
#[derive(Clone)]
pub struct BloomFilter {
    pub(super) settings: Settings,
    pub(super) table: FilterTable<Probes>,
}

impl BloomFilter {
    /// The most bits that one key can set.
    pub const MAX_HASHES: u32 = 64;

    /// An empty filter that keeps to `rate` for up to `capacity` keys.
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
        let table = FilterTable::new(Probes::for_rate(capacity, rate)?, capacity)?;
        Ok(Self { settings: Settings { seed, rate }, table })
    }

    /// An empty filter of `bits` bits, rounded up to a multiple of 512, of which each key sets
    /// `hashes`. Its capacity and rate are those at which half the bits are set. The other
    /// constructors use the seed 0.
    ///
    /// # Errors
    ///
    /// If `hashes` is 0 or too large, or the memory cannot be had.
    pub fn with_bits(bits: u64, hashes: u32, seed: u64) -> Result<Self, FilterError> {
        if !(1..=Self::MAX_HASHES).contains(&hashes) {
            return Err(FilterError::Hashes { hashes });
        }
        let probes = Probes::new(bits.div_ceil(BLOCK_BITS as u64).max(1), hashes);
        let (capacity, rate) = probes.best_use();
        Ok(Self { settings: Settings { seed, rate }, table: FilterTable::new(probes, capacity)? })
    }

    /// The memory that [`new`](Self::new) would take.
    #[cfg(feature = "bulk")]
    pub(crate) fn bytes_for(capacity: u64, rate: f64) -> Result<u64, FilterError> {
        Ok(Probes::for_rate(capacity, rate)?.blocks.saturating_mul(BLOCK_BITS as u64 / 8))
    }

    /// The number of bits.
    pub fn bits(&self) -> u64 {
        self.table.layout.blocks * BLOCK_BITS as u64
    }

    /// How many bits each key sets.
    pub fn hashes(&self) -> u32 {
        self.table.layout.hashes
    }

    /// The number of different keys, estimated from the bits that are set. It reads them all.
    pub fn estimated_len(&self) -> u64 {
        let bits = self.bits() as f64;
        // A full filter says only that there are very many.
        let set = (self.table.filled().map(u64::from).sum::<u64>() as f64).min(bits - 0.5);
        (-bits / f64::from(self.hashes()) * (-set / bits).ln_1p()).round() as u64
    }

    /// Adds every key of `other`, in one pass. [`len`](Filter::len) becomes the estimate.
    ///
    /// # Errors
    ///
    /// If the two differ in their bits, hashes or seed.
    pub fn union_with(&mut self, other: &Self) -> Result<(), FilterError> {
        if (self.table.layout, self.seed()) != (other.table.layout, other.seed()) {
            return Err(FilterError::Mismatch);
        }
        for (byte, other) in self.table.cells.iter_mut().zip(&*other.table.cells) {
            *byte |= other;
        }
        self.table.len = self.estimated_len();
        Ok(())
    }

    #[inline(always)]
    fn add(&mut self, hash: KeyHash) -> Result<bool, FilterError> {
        Ok(self.table.insert(hash))
    }
}

one_table!(BloomFilter: Bloom);

impl Filter for BloomFilter {
    fn current_rate(&self) -> f64 {
        self.table.rate()
    }
}

impl FilterTable<Probes> {
    #[inline(always)]
    pub(super) fn insert(&mut self, hash: KeyHash) -> bool {
        let is_new = self.layout.insert(&mut self.cells, hash);
        self.len += u64::from(is_new);
        is_new
    }

    pub(super) fn blocks(&self) -> &[Block] {
        bytemuck::cast_slice(&self.cells)
    }

    pub(super) fn rate(&self) -> f64 {
        self.layout.rate(self.filled())
    }

    /// How many bits each block has set.
    fn filled(&self) -> impl Iterator<Item = u32> {
        self.blocks().iter().map(|block| block.iter().map(|word| word.count_ones()).sum())
    }
}
