//! Finds the numbers at several ranks together, from their highest digits down.

use std::sync::{Arc, Mutex, PoisonError};

use crate::index::eval::{Mask, Node, SliceSets, threads_for};
use crate::index::plan::{Numbers, between};
use crate::index::{Cancellation, Cancelled, IndexError, across};
use crate::sys::simd::Cpu;
use crate::sys::threads;

/// Up to here, sorting the rows' numbers is cheaper than another round.
const FEW: u32 = 1 << 14;
/// The bits that one round settles.
const DIGIT_BITS: usize = 16;
/// The most bits that are counted whole in a single round, if there are members enough.
const WHOLE_BITS: usize = 20;

pub(super) struct Ranked {
    /// The stored number at each rank.
    pub(super) stored: Vec<u64>,
    /// The sum of all the rows' stored numbers, if it was seen on the way.
    pub(super) sum: Option<i128>,
}

/// A rank, as far as the rounds have followed it.
struct Target {
    /// The bits of its number that are known.
    prefix: u64,
    /// How many rows with that prefix come before it.
    rank: u32,
}

impl Numbers<'_> {
    /// The stored numbers of `rows` at `ranks`, which ascend and count from 0 for the smallest. All
    /// of `rows` must have a value.
    ///
    /// Each round counts the rows by their next digit, and keeps those that share one with a rank.
    pub(super) fn at_ranks(
        &self,
        rows: &Mask,
        ranks: &[u32],
        cancellation: &Cancellation,
    ) -> Result<Ranked, Cancelled> {
        let mut targets = Vec::from_iter(ranks.iter().map(|&rank| Target { prefix: 0, rank }));
        let (mut unknown, mut narrowed) = (self.bits.len(), None);
        loop {
            let (left, is_first) = (narrowed.as_ref().unwrap_or(rows), narrowed.is_none());
            if left.len() <= FEW {
                let mut all = Vec::with_capacity(left.len() as usize);
                self.try_for_each(left, cancellation, |_, stored| all.push(stored))?;
                all.sort_unstable();
                let find = |target: &Target| {
                    let first = target.prefix.unbounded_shl(unknown as u32);
                    all[all.partition_point(|&stored| stored < first) + target.rank as usize]
                };
                let sum = is_first.then(|| all.iter().map(|&stored| i128::from(stored)).sum());
                return Ok(Ranked { stored: targets.iter().map(find).collect(), sum });
            }

            let is_whole =
                is_first && unknown <= WHOLE_BITS && 1 << unknown <= 4 * u64::from(left.len());
            let width = if is_whole { unknown } else { unknown.min(DIGIT_BITS) };
            unknown -= width;
            let prefixes = distinct_prefixes(&targets);
            let counts = self.count_digits(left, &prefixes, unknown, width, cancellation)?;
            for target in &mut targets {
                let group = prefixes.partition_point(|&prefix| prefix < target.prefix);
                target.descend(&counts[group << width..][..1 << width], width);
            }
            if unknown == 0 {
                let terms = (0_u64..).zip(counts).map(|(stored, count)| stored * u64::from(count));
                let sum = is_first.then(|| terms.sum::<u64>().into());
                return Ok(Ranked { stored: targets.iter().map(|it| it.prefix).collect(), sum });
            }
            let sharing = |prefix| between(&self.bits[unknown..], prefix, prefix);
            let sharing = Node::or(distinct_prefixes(&targets).into_iter().map(sharing));
            narrowed = Some(left.try_narrow(&sharing, cancellation)?);
        }
    }

    /// Counts the `rows` whose keys are from `first` to `last`, by the bits above `shift` of their
    /// distance from the first.
    fn count_keys(
        &self,
        rows: &Mask,
        (first, last): (i64, i64),
        shift: u32,
        counts: &mut [u64],
        cancellation: &Cancellation,
    ) -> Result<(), Cancelled> {
        let Some((low, high)) = self.scale.stored(first.into(), last.into(), self.bits.len())
        else {
            return Ok(());
        };
        for (tile, words) in rows.try_narrow(&self.between(low, high), cancellation)?.filled_tiles()
        {
            cancellation.check()?;
            self.slices.tile(tile, Cpu::best()).tally(words, |stored, count| {
                counts[(self.scale.key(stored).abs_diff(first) >> shift) as usize] +=
                    u64::from(count);
            });
        }
        Ok(())
    }

    /// For each of `prefixes` in turn, how many of `rows` have each digit after it. A digit is
    /// `width` bits above the `lowest`.
    fn count_digits(
        &self,
        rows: &Mask,
        prefixes: &[u64],
        lowest: usize,
        width: usize,
        cancellation: &Cancellation,
    ) -> Result<Vec<u32>, Cancelled> {
        let (cells, digit_mask) = (prefixes.len() << width, (1 << width) - 1);
        // The rows all have one of the prefixes, so a single one need not be read.
        let end = if prefixes.len() == 1 { lowest + width } else { self.bits.len() };
        let slices = SliceSets::new(self.slices.bits()[lowest..end].to_vec());
        // A thread must have more rows to count than cells to clear and add up.
        let most = threads_for(rows.bytes() * (end - lowest)).min(rows.len() as usize / cells);
        let mut by_thread = threads::share(most, rows.filled_tiles(), |tiles| {
            let mut counts = vec![0; cells];
            for (tile, words) in tiles {
                cancellation.check()?;
                let (slices, counts) = (slices.tile(tile, Cpu::best()), counts.as_mut_slice());
                if prefixes.len() == 1 {
                    slices.tally(words, |digit, count| counts[digit as usize] += count);
                } else {
                    slices.tally(words, |bits, count| {
                        let group = prefixes.partition_point(|&prefix| prefix < bits >> width);
                        counts[group << width | (bits & digit_mask) as usize] += count;
                    });
                }
            }
            Ok(counts)
        });
        let mut total = by_thread.pop().expect("the calling thread has a part")?;
        for counts in by_thread {
            for (total, count) in total.iter_mut().zip(counts?) {
                *total += count;
            }
        }
        Ok(total)
    }
}

impl Target {
    /// Adds the digit that holds the rank to the prefix, given how many rows have each.
    fn descend(&mut self, counts: &[u32], width: usize) {
        /// Sums of this many counts are vectorized, so most digits are passed in bulk.
        const STRIDE: usize = 256;
        let mut digit = 0;
        for stride in [STRIDE, 1] {
            for chunk in counts[digit..].chunks(stride) {
                let Some(rank) = self.rank.checked_sub(chunk.iter().sum()) else { break };
                self.rank = rank;
                digit += stride;
            }
        }
        self.prefix = self.prefix << width | digit as u64;
    }
}

fn distinct_prefixes(targets: &[Target]) -> Vec<u64> {
    let mut prefixes = Vec::from_iter(targets.iter().map(|target| target.prefix));
    prefixes.dedup();
    prefixes
}

/// The keys at `ranks`, which ascend, among the rows of several parts. Each stores its numbers in
/// its own way, so the rounds count ranges of keys.
pub(super) fn keys_at_ranks(
    parts: &[(Numbers<'_>, Arc<Mask>)],
    ranks: impl Iterator<Item = u64>,
    cancellation: &Cancellation,
) -> Result<Vec<i64>, IndexError> {
    let (mut lowest, mut highest) = (i64::MAX, i64::MIN);
    for (Numbers { scale, bits, .. }, _) in parts.iter().filter(|(_, rows)| rows.len() > 0) {
        if let Some((_, last)) = scale.stored(scale.base.into(), i64::MAX.into(), bits.len()) {
            (lowest, highest) = (lowest.min(scale.base), highest.max(scale.key(last)));
        }
    }
    // Each rank among the keys of a range that holds it.
    let mut targets = Vec::from_iter(ranks.map(|rank| (lowest, highest, rank)));
    while targets.iter().any(|(first, last, _)| first < last) {
        for sharing in targets.chunk_by_mut(|a, b| a.0 == b.0) {
            let (first, last, _) = sharing[0];
            let bits = u64::BITS - last.abs_diff(first).leading_zeros();
            let shift = bits.saturating_sub(DIGIT_BITS as u32);
            let digits = (last.abs_diff(first) >> shift) as usize + 1;
            let counts = add_up(parts, digits, |(numbers, rows), counts| {
                numbers.count_keys(rows, (first, last), shift, counts, cancellation)
            })?;
            for (start, end, rank) in sharing {
                let mut digit = 0;
                while let Some(rest) = counts.get(digit).and_then(|&count| rank.checked_sub(count))
                {
                    (*rank, digit) = (rest, digit + 1);
                }
                if digit == counts.len() {
                    return Err(parts[0].0.out_of_range().into());
                }
                *start = first.saturating_add_unsigned((digit as u64) << shift);
                *end = last.min(start.saturating_add_unsigned((1 << shift) - 1));
            }
        }
    }
    Ok(targets.into_iter().map(|(key, ..)| key).collect())
}

/// The sums of `len` counters, which `count` fills for each part.
pub(super) fn add_up<Part: Sync>(
    parts: &[Part],
    len: usize,
    count: impl Fn(&Part, &mut [u64]) -> Result<(), Cancelled> + Sync,
) -> Result<Vec<u64>, Cancelled> {
    let totals = Mutex::new(vec![0; len]);
    across(parts, |part| {
        let mut own = vec![0; len];
        count(part, &mut own)?;
        let mut totals = totals.lock().unwrap_or_else(PoisonError::into_inner);
        for (total, own) in totals.iter_mut().zip(own) {
            *total += own;
        }
        Ok(())
    })?;
    Ok(totals.into_inner().unwrap_or_else(PoisonError::into_inner))
}
