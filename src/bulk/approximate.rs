//! Intersects through a Bloom filter of the first source, a range of hashes at a time.

use std::path::PathBuf;
use std::{fmt, io};

use super::distinct::Distinct;
use super::job::Work;
use super::{BulkError, Stage, feed};
use crate::filter::{BloomFilter, Filter, FilterError};
use crate::{LineBatch, Source};

/// An approximate intersection that is ready to run, from
/// [`Job::intersect_approximately`](super::Job::intersect_approximately).
///
/// ```
/// use ewah::{Source, bulk::Job};
///
/// let blocked = Source::reader("blocked", &b"spam.example\n"[..]);
/// let visits = Source::reader("visits", &b"spam.example\nnews.example\nspam.example\n"[..]);
/// let intersection = Job::new().memory(1 << 20).intersect_approximately(blocked, visits, 0.001)?;
/// assert_eq!(intersection.passes(), 1);
///
/// let mut hits = 0;
/// intersection.run(|lines| Ok(hits += lines.len()))?;
/// assert_eq!(hits, 2);
/// # Ok::<(), ewah::bulk::BulkError>(())
/// ```
#[must_use]
pub struct ApproximateIntersection<'a> {
    work: Work<'a>,
    plan: Plan<'a>,
}

enum Plan<'a> {
    /// The first source was a stream, so its filter was filled as it was sized.
    Filled { filter: BloomFilter, second: Source<'a> },
    /// Each pass reads both sources. There is one unless `second` is a regular file too.
    Passes { first: PathBuf, second: Source<'a>, passes: u64, capacity: u64, rate: f64 },
}

impl<'a> ApproximateIntersection<'a> {
    pub(super) fn prepare(
        work: Work<'a>,
        first: Source<'a>,
        second: Source<'a>,
        rate: f64,
    ) -> Result<Self, BulkError> {
        let most_keys = most_keys(work.memory, rate)?;
        feed::total_bytes([&second])?;
        feed::start(&work.meter, Stage::Sizing, [&first])?;
        let (name, path) = (first.name.clone(), first.regular_file().map(PathBuf::from));
        let mut filter = BloomFilter::new(if path.is_some() { 0 } else { most_keys }, rate)?;
        let mut distinct = Distinct::default();
        feed::in_order(first, &work.meter, |batch| {
            let keys = Pass::ONLY.keys(batch).map(|(key, _)| key);
            let keys = keys.inspect(|&key| distinct.insert(u64::from_le_bytes(key)));
            match path {
                Some(_) => keys.for_each(drop),
                None => filter.insert_all(keys).map_err(FilterError::from)?,
            }
            Ok(())
        })?;

        let keys = distinct.upper_bound();
        let (needed, passes) =
            (BloomFilter::bytes_for(keys, rate)?, keys.div_ceil(most_keys).max(1));
        let plan = match path {
            None if passes > 1 => return Err(BulkError::NeedsPasses { file: name, needed }),
            None => Plan::Filled { filter, second },
            Some(_) if passes > 1 && second.regular_file().is_none() => {
                return Err(BulkError::NeedsPasses { file: second.name, needed });
            }
            Some(first) => {
                Plan::Passes { first, second, passes, capacity: keys.div_ceil(passes), rate }
            }
        };
        Ok(Self { work, plan })
    }

    /// How many times both sources will be read. It is above 1 if one filter of the first source
    /// would be over the budget.
    pub fn passes(&self) -> u64 {
        match self.plan {
            Plan::Filled { .. } => 1,
            Plan::Passes { passes, .. } => passes,
        }
    }

    /// Gives `output` the matches of each block of the second source as soon as it is read.
    ///
    /// No common line is missed, and a line that repeats in the second source is given each time.
    /// Within a pass, lines keep their order. It runs on one thread.
    ///
    /// # Errors
    ///
    /// If a source cannot be read, the memory cannot be had, or `output` fails.
    pub fn run(self, mut output: impl FnMut(&[&[u8]]) -> io::Result<()>) -> Result<(), BulkError> {
        let meter = &self.work.meter;
        let mut probe = |filter: &BloomFilter, second, pass: Pass| {
            feed::in_order(second, meter, |batch| {
                let (keys, mut lines): (Vec<_>, Vec<_>) = pass.keys(batch).unzip();
                let mut found = filter.contains_each(keys);
                lines.retain(|_| found.next() == Some(true));
                output(&lines).map_err(BulkError::Output)
            })
        };
        match self.plan {
            Plan::Filled { filter, second } => {
                feed::start(meter, Stage::Reading, [&second])?;
                probe(&filter, second, Pass::ONLY)
            }
            Plan::Passes { first, second, passes, capacity, rate } => {
                let bytes = feed::total_bytes([&Source::path(&first), &second])?;
                meter.start(Stage::Reading, bytes.map(|bytes| bytes.saturating_mul(passes)));
                let again = second.regular_file().map(PathBuf::from);
                let seconds =
                    std::iter::successors(Some(second), |_| again.as_ref().map(Source::path));
                for (index, second) in (0..passes).zip(seconds) {
                    let pass = Pass { index, passes };
                    let mut filter = BloomFilter::new(capacity, rate)?;
                    feed::in_order(Source::path(&first), meter, |batch| {
                        let keys = pass.keys(batch).map(|(key, _)| key);
                        Ok(filter.insert_all(keys).map_err(FilterError::from)?)
                    })?;
                    probe(&filter, second, pass)?;
                }
                Ok(())
            }
        }
    }
}

impl fmt::Debug for ApproximateIntersection<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ApproximateIntersection")
            .field("passes", &self.passes())
            .finish_non_exhaustive()
    }
}

/// One of `passes` equal ranges of hashes.
#[derive(Clone, Copy)]
struct Pass {
    index: u64,
    passes: u64,
}

impl Pass {
    const ONLY: Self = Self { index: 0, passes: 1 };

    /// The lines in this range, each after its hash. The filter takes that as its key, so a long
    /// line is hashed once.
    fn keys<'b>(self, batch: LineBatch<'b>) -> impl Iterator<Item = ([u8; 8], &'b [u8])> {
        batch.iter().filter_map(move |line| {
            let hash = xxhash_rust::xxh3::xxh3_64(line);
            let index = (u128::from(hash) * u128::from(self.passes)) >> 64;
            (index as u64 == self.index).then_some((hash.to_le_bytes(), line))
        })
    }
}

/// The most keys for which a filter of `memory` bytes keeps to `rate`.
fn most_keys(memory: usize, rate: f64) -> Result<u64, FilterError> {
    BloomFilter::bytes_for(1, rate)?;
    let (mut fits, mut too_many) = (1, (memory as u64).saturating_mul(64));
    while too_many - fits > 1 {
        let keys = fits.midpoint(too_many);
        match BloomFilter::bytes_for(keys, rate) {
            Ok(bytes) if bytes <= memory as u64 => fits = keys,
            _ => too_many = keys,
        }
    }
    Ok(fits)
}
