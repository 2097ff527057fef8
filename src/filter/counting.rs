//! A Bloom filter with a counter instead of each bit.

use super::common::{Settings, one_table};
use super::hash::{DEFAULT_SEED, KeyHash};
use super::probes::{BLOCK_BITS, Probes};
use super::table::{FilterTable, Layout, Memory};
use super::{Filter, FilterError};
use crate::sys::simd::Cpu;

/// The size of a [`CountingBloomFilter`]'s counters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CounterWidth {
    /// Four bits, which count to 15. That is plenty unless keys repeat.
    #[default]
    Four = 4,
    /// Eight bits, which count to 255.
    Eight = 8,
}

/// A Bloom filter that can remove keys, at four or eight times the size.
///
/// A counter that reaches its limit stays there, so a key that was added very often may be found
/// for ever, but no key is lost.
///
/// ```
/// use ewah::filter::{CounterWidth, CountingBloomFilter, Filter};
///
/// let mut online = CountingBloomFilter::new(1000, 0.01, CounterWidth::Four)?;
/// online.insert_all(["张三", "张三"])?;
/// assert!(online.remove("张三") && online.contains("张三"));
/// assert!(online.remove("张三") && !online.contains("张三"));
/// # Ok::<(), ewah::filter::FilterError>(())
/// ```
#[derive(Clone)]
pub struct CountingBloomFilter {
    settings: Settings,
    table: FilterTable<Counters>,
}

impl CountingBloomFilter {
    /// An empty filter that keeps to `rate` for up to `capacity` different keys.
    ///
    /// # Errors
    ///
    /// If the rate is not between 0 and 1 or is too low to keep, or the memory cannot be had.
    pub fn new(capacity: u64, rate: f64, width: CounterWidth) -> Result<Self, FilterError> {
        Self::with_seed(capacity, rate, width, DEFAULT_SEED)
    }

    /// As [`new`](Self::new), with a seed for the hash function.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn with_seed(
        capacity: u64,
        rate: f64,
        width: CounterWidth,
        seed: u64,
    ) -> Result<Self, FilterError> {
        let counters = Counters { probes: Probes::for_rate(capacity, rate)?, width };
        Ok(Self { settings: Settings { seed, rate }, table: FilterTable::new(counters, capacity)? })
    }

    /// Takes back one insert of a key, and tells whether the key was found.
    ///
    /// Remove only keys that were inserted. Another may be a false positive, and removing that can
    /// lose a key that was.
    pub fn remove(&mut self, key: impl AsRef<[u8]>) -> bool {
        let hash = KeyHash::of(key.as_ref(), self.seed());
        let is_found = self.table.contains(hash);
        if is_found {
            self.update(hash, |count| count.saturating_sub(1));
            self.table.len = self.table.len.saturating_sub(1);
        }
        is_found
    }

    #[inline(always)]
    fn add(&mut self, hash: KeyHash) -> Result<bool, FilterError> {
        let mut is_new = false;
        self.update(hash, |count| {
            is_new |= count == 0;
            count + 1
        });
        self.table.len += 1;
        Ok(is_new)
    }

    /// Changes each of the key's counters that is not at its limit.
    #[inline(always)]
    fn update(&mut self, hash: KeyHash, mut change: impl FnMut(u8) -> u8) {
        let FilterTable { layout, cells, .. } = &mut self.table;
        layout.for_each(hash, |offset, shift| {
            let count = cells[offset] >> shift & layout.limit();
            if count < layout.limit() {
                cells[offset] ^= (count ^ change(count)) << shift;
            }
        });
    }
}

one_table!(CountingBloomFilter: Counting);

impl Filter for CountingBloomFilter {
    fn current_rate(&self) -> f64 {
        let FilterTable { layout, cells, .. } = &self.table;
        let in_use = |&byte: &u8| {
            u32::from(byte & layout.limit() != 0) + u32::from(byte & !layout.limit() != 0)
        };
        let blocks = cells.chunks(BLOCK_BITS * layout.width as usize / 8);
        layout.probes.rate(blocks.map(|block| block.iter().map(in_use).sum()))
    }
}

/// Counter `i` stands where a plain filter has bit `i`.
#[derive(Clone, Copy)]
pub struct Counters {
    pub(super) probes: Probes,
    pub(super) width: CounterWidth,
}

impl Counters {
    #[inline(always)]
    fn limit(self) -> u8 {
        u8::MAX >> (8 - self.width as u8)
    }

    /// Calls `visit` with the byte of each of the key's counters, and the bit at which it starts.
    #[inline(always)]
    fn for_each(self, hash: KeyHash, mut visit: impl FnMut(usize, usize)) {
        self.probes.for_each(hash, |block, bits| {
            for (word, bit) in bits.into_iter().enumerate().filter(|&(_, bit)| bit != 0) {
                let counter = block * BLOCK_BITS + word * 64 + bit.trailing_zeros() as usize;
                let start = counter as u64 * self.width as u64;
                visit((start / 8) as usize, (start % 8) as usize);
            }
        });
    }
}

impl Layout for Counters {
    fn bytes(self) -> u128 {
        self.probes.bytes() * self.width as u128
    }

    #[inline(always)]
    fn cpu(self) -> Cpu {
        self.probes.cpu()
    }

    #[inline(always)]
    fn cache_lines(self, hash: KeyHash, mut visit: impl FnMut(usize)) {
        self.for_each(hash, |offset, _| visit(offset));
    }

    #[inline(always)]
    fn contains<M: Memory + ?Sized>(self, memory: &M, hash: KeyHash) -> Result<bool, M::Error> {
        let mut found = Ok(true);
        self.for_each(hash, |offset, shift| {
            if let Ok(so_far) = found {
                found =
                    memory.read(offset).map(|[byte]| so_far & (byte >> shift & self.limit() != 0));
            }
        });
        found
    }
}
