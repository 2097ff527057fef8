//! A Bloom filter that many threads fill at once.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::common::Settings;
use super::hash::KeyHash;
use super::probes::{Block, Probes, WORDS};
use super::table::{FilterTable, Layout};
use super::{BloomFilter, FilterError};

/// A [`BloomFilter`] that takes keys through a shared reference, without locks.
///
/// A key is found by every lookup that is known to come after its insert, such as one in the same
/// thread, or after a join or a message.
///
/// ```
/// use ewah::filter::{ConcurrentBloomFilter, Filter};
///
/// let seen = ConcurrentBloomFilter::new(1000, 0.01)?;
/// std::thread::scope(|scope| {
///     scope.spawn(|| seen.insert("张三"));
///     scope.spawn(|| seen.insert("李四"));
/// });
/// assert!(seen.contains("张三") && seen.snapshot()?.contains("李四"));
/// # Ok::<(), ewah::filter::FilterError>(())
/// ```
pub struct ConcurrentBloomFilter {
    settings: Settings,
    probes: Probes,
    capacity: u64,
    blocks: Vec<SharedBlock>,
}

#[repr(align(64))]
struct SharedBlock([AtomicU64; WORDS]);

/// Copies the filter with its keys. It fails if the memory cannot be had.
impl TryFrom<&BloomFilter> for ConcurrentBloomFilter {
    type Error = FilterError;

    fn try_from(BloomFilter { settings, table }: &BloomFilter) -> Result<Self, FilterError> {
        let mut blocks = Vec::new();
        let reserved = blocks.try_reserve_exact(table.blocks().len());
        reserved.map_err(|_| FilterError::TooLarge { bytes: table.layout.bytes() })?;
        blocks.extend(table.blocks().iter().map(|block| SharedBlock(block.map(AtomicU64::new))));
        Ok(Self { settings: *settings, probes: table.layout, capacity: table.capacity, blocks })
    }
}

impl ConcurrentBloomFilter {
    /// An empty filter, as [`BloomFilter::new`] makes it. For a seed, or to start with keys, convert
    /// a [`BloomFilter`] with `try_from`.
    ///
    /// # Errors
    ///
    /// As for [`BloomFilter::new`].
    pub fn new(capacity: u64, rate: f64) -> Result<Self, FilterError> {
        Self::try_from(&BloomFilter::new(capacity, rate)?)
    }

    /// Adds a key, and tells whether it is certainly new. Two threads that add one key at the same
    /// moment may both be told so.
    pub fn insert(&self, key: impl AsRef<[u8]>) -> bool {
        let mut is_new = false;
        self.for_each_unset(key.as_ref(), |word, bit| {
            is_new |= word.fetch_or(bit, Relaxed) & bit == 0
        });
        is_new
    }

    /// Whether the key may have been inserted. `false` is certain.
    pub fn contains(&self, key: impl AsRef<[u8]>) -> bool {
        let mut is_found = true;
        self.for_each_unset(key.as_ref(), |_, _| is_found = false);
        is_found
    }

    /// A copy with the keys so far, to save or to ask about its fill. Its `len` is an estimate.
    ///
    /// # Errors
    ///
    /// If the memory cannot be had.
    pub fn snapshot(&self) -> Result<BloomFilter, FilterError> {
        let mut table = FilterTable::new(self.probes, self.capacity)?;
        for (copy, block) in
            bytemuck::cast_slice_mut::<_, Block>(&mut table.cells).iter_mut().zip(&self.blocks)
        {
            *copy = block.0.each_ref().map(|word| word.load(Relaxed));
        }
        let mut filter = BloomFilter { settings: self.settings, table };
        filter.table.len = filter.estimated_len();
        Ok(filter)
    }

    /// Bits are only ever set, so no ordering between them is needed.
    #[inline]
    fn for_each_unset(&self, key: &[u8], mut visit: impl FnMut(&AtomicU64, u64)) {
        self.probes.for_each(KeyHash::of(key, self.settings.seed), |block, bits| {
            for (word, bit) in self.blocks[block].0.iter().zip(bits) {
                if bit & !word.load(Relaxed) != 0 {
                    visit(word, bit);
                }
            }
        });
    }
}

impl fmt::Debug for ConcurrentBloomFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("ConcurrentBloomFilter");
        summary
            .field("capacity", &self.capacity)
            .field("rate", &self.settings.rate)
            .finish_non_exhaustive()
    }
}
