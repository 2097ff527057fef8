//! Finds the positions that at least so many sets have.

use std::ops::DerefMut;

/// The words that are carried through all the digits together, while they are in the cache.
const CHUNK: usize = 64;

/// A bit for each position, in any storage. Its length is a multiple of 64 words.
pub(crate) trait Plane: DerefMut<Target: AsMut<[u64]>> {
    #[inline(always)]
    fn words(&mut self) -> &mut [u64] {
        (**self).as_mut()
    }
}

impl<P: DerefMut<Target: AsMut<[u64]>>> Plane for P {}

/// A binary counter for each position, stored digit by digit so that one addition serves a word.
///
/// The methods are kernels: call them inside [`Cpu::run`](super::simd::Cpu::run).
pub(crate) struct Counters<P> {
    threshold: usize,
    /// The lowest digit first, and enough of them for any count below the threshold.
    digits: Vec<P>,
    /// The positions that are known to have reached the threshold: their counter ran over.
    reached: P,
}

impl<P: Plane> Counters<P> {
    /// Counters at zero. `zeros` makes a plane without a set bit.
    pub(crate) fn new(threshold: usize, zeros: impl Fn() -> P) -> Self {
        let digits = (0..threshold.next_power_of_two().ilog2()).map(|_| zeros()).collect();
        Self { threshold, digits, reached: zeros() }
    }

    pub(crate) fn threshold(&self) -> usize {
        self.threshold
    }

    /// Adds 1 at each set bit of `words`, which start at word `offset`.
    #[inline(always)]
    pub(crate) fn add(&mut self, offset: usize, words: &[u64]) {
        let (chunks, rest) = words.as_chunks::<CHUNK>();
        for (index, chunk) in chunks.iter().enumerate() {
            let mut carries = *chunk;
            self.carry(offset + index * CHUNK, &mut carries);
        }
        if !rest.is_empty() {
            let carries = &mut [0; CHUNK][..rest.len()];
            carries.copy_from_slice(rest);
            self.carry(offset + chunks.len() * CHUNK, carries);
        }
    }

    #[inline(always)]
    fn carry(&mut self, offset: usize, carries: &mut [u64]) {
        let range = offset..offset + carries.len();
        for digit in &mut self.digits {
            let mut any = 0;
            for (word, carry) in digit.words()[range.clone()].iter_mut().zip(&mut *carries) {
                (*word, *carry) = (*word ^ *carry, *word & *carry);
                any |= *carry;
            }
            if any == 0 {
                return;
            }
        }
        for (word, carry) in self.reached.words()[range].iter_mut().zip(carries) {
            *word |= *carry;
        }
    }

    /// The positions whose count plus `extra` reaches the threshold. Only the first `len` words may
    /// have been added to. Once the caller has zeroed the result, all counters are back at zero.
    #[inline(always)]
    pub(crate) fn settle(&mut self, len: usize, extra: usize) -> &mut [u64] {
        let needed = self.threshold.saturating_sub(extra);
        let fits_the_digits = needed >> self.digits.len() == 0;
        for (index, reached) in self.reached.words()[..len].chunks_mut(CHUNK).enumerate() {
            // Whether the digits so far, read as a number, are at least those of `needed`.
            let mut enough = [u64::MAX; CHUNK];
            for (bit, digit) in self.digits.iter_mut().enumerate() {
                let is_needed = needed >> bit & 1 == 1;
                let words = &mut digit.words()[index * CHUNK..][..CHUNK];
                for (enough, word) in enough.iter_mut().zip(words) {
                    *enough = if is_needed { *enough & *word } else { *enough | *word };
                    *word = 0;
                }
            }
            if fits_the_digits {
                for (reached, enough) in reached.iter_mut().zip(&enough) {
                    *reached |= enough;
                }
            }
        }
        self.reached.words()
    }

    /// The positions that reached the threshold.
    #[inline(always)]
    pub(crate) fn finish(mut self) -> P {
        // At a power of two, reaching the threshold and running over are the same.
        if !self.threshold.is_power_of_two() {
            let len = self.reached.words().len();
            self.settle(len, 0);
        }
        self.reached
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    const WORDS: usize = 3 * CHUNK;

    /// Adds random stretches within `len` words, and returns the plain count of each position.
    fn add_random(counters: &mut Counters<Vec<u64>>, len: usize, rng: &mut Rng) -> Vec<usize> {
        let mut counts = vec![0; len * 64];
        for _ in 0..rng.usize(..40) {
            let offset = rng.usize(..len);
            let words = Vec::from_iter((0..rng.usize(..=len - offset)).map(|_| rng.u64(..)));
            counters.add(offset, &words);
            for bit in crate::sys::bits::ones(&words) {
                counts[offset * 64 + bit as usize] += 1;
            }
        }
        counts
    }

    fn words_where(counts: &[usize], is_set: impl Fn(usize) -> bool) -> Vec<u64> {
        let mut words = vec![0; WORDS];
        for (bit, &count) in counts.iter().enumerate() {
            words[bit / 64] |= u64::from(is_set(count)) << (bit % 64);
        }
        words
    }

    #[test]
    fn every_threshold_agrees_with_plain_counts_window_after_window() {
        let rng = &mut Rng::with_seed(1);
        for threshold in 0..=17 {
            let mut counters = Counters::new(threshold, || vec![0; WORDS]);
            for extra in [0, 1, 3, threshold, 0] {
                let len = rng.usize(1..=WORDS);
                let counts = add_random(&mut counters, len, rng);
                let reached = counters.settle(len, extra);
                assert_eq!(reached, words_where(&counts, |count| count + extra >= threshold));
                reached.fill(0);
            }
            let counts = add_random(&mut counters, WORDS, rng);
            assert_eq!(counters.finish(), words_where(&counts, |count| count >= threshold));
        }
    }
}
