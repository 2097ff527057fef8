//! Estimates how many distinct hashes there are, in a mebibyte.

use foldhash::HashSet;

const MOST_KEPT: usize = 50_000;

/// Keeps the hashes that start with `zeros` zero bits, and asks for one more when they get too many.
#[derive(Default)]
pub(super) struct Distinct {
    kept: HashSet<u64>,
    zeros: u32,
}

impl Distinct {
    #[inline]
    pub(super) fn insert(&mut self, hash: u64) {
        if hash.leading_zeros() >= self.zeros
            && self.kept.insert(hash)
            && self.kept.len() > MOST_KEPT
        {
            self.zeros += 1;
            self.kept.retain(|hash| hash.leading_zeros() >= self.zeros);
        }
    }

    /// The exact number while all were kept. After that, the estimate plus four standard errors,
    /// which is about 2%.
    pub(super) fn upper_bound(&self) -> u64 {
        let kept = self.kept.len() as u64;
        if self.zeros == 0 { kept } else { (kept + 4 * kept.isqrt()) << self.zeros }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_is_just_above_the_number_whatever_the_repeats() {
        for count in [0, 1, 50_000, 50_001, 1_000_000] {
            let mut distinct = Distinct::default();
            for _ in 0..2 {
                let mut random = fastrand::Rng::with_seed(count);
                for _ in 0..count {
                    distinct.insert(random.u64(..));
                }
            }
            assert!((count..=count + count / 20).contains(&distinct.upper_bound()), "{count}");
        }
    }
}
