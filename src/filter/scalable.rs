//! A Bloom filter that grows.

use super::common::{Core, Settings, summarize};
use super::file::{Contents, MOST_TABLES};
use super::hash::{DEFAULT_SEED, KeyHash};
use super::probes::Probes;
use super::sizing::check_rate;
use super::table::FilterTable;
use super::{Filter, FilterError, FilterFile, FilterKind};

/// Each stage holds this many times the keys of the one before.
const GROWTH: u64 = 2;

/// Each stage has this share of the rate of the one before, so that all the rates sum to the one asked.
const TIGHTENING: f64 = 0.85;

/// Smaller stages would only slow every lookup.
const LEAST_CAPACITY: u64 = 1024;

/// A filter for an unknown number of keys, which keeps its rate as it grows.
///
/// It is a series of Bloom filters, each twice as large as the one before and with a lower rate. A
/// lookup asks them all, so a good guess at the capacity makes it both smaller and faster.
///
/// ```
/// use ewah::filter::{Filter, ScalableBloomFilter};
///
/// let mut seen = ScalableBloomFilter::new(1000, 0.01)?;
/// seen.insert_all((0..20_000_u32).map(u32::to_le_bytes))?;
/// assert!(seen.capacity() >= 20_000 && seen.current_rate() < 0.01);
/// # Ok::<(), ewah::filter::FilterError>(())
/// ```
#[derive(Clone)]
pub struct ScalableBloomFilter {
    settings: Settings,
    /// Never empty. Only the last takes keys.
    stages: Vec<FilterTable<Probes>>,
}

impl ScalableBloomFilter {
    /// An empty filter that keeps to `rate`, and first grows after `capacity` keys, or 1,024.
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
        check_rate(rate, 0.0)?;
        let mut filter = Self { settings: Settings { seed, rate }, stages: Vec::new() };
        filter.grow(capacity)?;
        Ok(filter)
    }

    #[cold]
    fn grow(&mut self, capacity: u64) -> Result<(), FilterError> {
        if self.stages.len() as u64 == MOST_TABLES {
            return Err(FilterError::CannotGrow { len: self.len() });
        }
        let share = (1.0 - TIGHTENING) * TIGHTENING.powi(self.stages.len() as i32);
        let (capacity, rate) = (capacity.max(LEAST_CAPACITY), self.settings.rate);
        let probes = Probes::for_rate(capacity, (rate * share).max(f64::MIN_POSITIVE));
        let probes = probes.map_err(|error| match error {
            FilterError::RateTooLow { .. } if !self.stages.is_empty() => {
                FilterError::CannotGrow { len: self.len() }
            }
            FilterError::RateTooLow { lowest, .. } => {
                FilterError::RateTooLow { rate, lowest: 2.0 * lowest / share }
            }
            other => other,
        })?;
        self.stages.push(FilterTable::new(probes, capacity)?);
        Ok(())
    }
}

#[expect(private_interfaces, reason = "`Core` is sealed")]
impl Core for ScalableBloomFilter {
    fn contents(&self) -> Contents<&[u8]> {
        let tables = self.stages.iter().map(FilterTable::stored).collect();
        Contents { kind: FilterKind::Scalable, settings: self.settings, tables }
    }

    #[inline]
    fn settings(&self) -> Settings {
        self.settings
    }

    fn read(file: &FilterFile) -> Result<Self, FilterError> {
        file.tables(FilterKind::Scalable).map(|(settings, stages)| Self { settings, stages })
    }

    #[inline(always)]
    fn prefetch(&self, hash: KeyHash) {
        for stage in &self.stages {
            stage.prefetch(hash);
        }
    }

    #[inline(always)]
    fn contains_hash(&self, hash: KeyHash) -> bool {
        for stage in self.stages.iter().rev() {
            if stage.contains(hash) {
                return true;
            }
        }
        false
    }

    #[inline(always)]
    fn insert_hash(&mut self, hash: KeyHash) -> Result<bool, FilterError> {
        // A key that is given again must not fill another stage.
        if self.contains_hash(hash) {
            return Ok(false);
        }
        if let Some(full) = self.stages.last().filter(|last| last.len >= last.capacity) {
            self.grow(full.capacity.saturating_mul(GROWTH))?;
        }
        Ok(self.stages.last_mut().expect("there is a stage").insert(hash))
    }
}

impl Filter for ScalableBloomFilter {
    fn current_rate(&self) -> f64 {
        self.stages.iter().map(FilterTable::rate).fold(0.0, |any, rate| any + rate - any * rate)
    }
}

summarize!(ScalableBloomFilter);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_grows_no_further_than_its_file_can_hold() {
        let mut filter = ScalableBloomFilter::new(0, 0.5).unwrap();
        filter.stages[0].len = filter.capacity();
        filter.stages = vec![filter.stages[0].clone(); MOST_TABLES as usize];
        assert!(matches!(filter.insert("key"), Err(FilterError::CannotGrow { .. })));
        FilterFile::from_bytes(filter.to_bytes()).unwrap();
    }
}
