//! The buckets that a test of `@bucket` accepts.

use super::tree::{Test, Word};
use crate::Id;

/// A set of the numbers that [`Id::bucket`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Buckets(u128);

impl Buckets {
    /// Those that pass `test`, which comes from an [`Expr::Bucket`](super::tree::Expr::Bucket).
    pub(crate) fn passing(test: &Test) -> Self {
        let number = |word: &Word| Self::number(word).expect("a bucket is compared with numbers");
        let within = |low: i128, high: i128| {
            (low.max(0)..=high.min(i128::from(Id::BUCKETS) - 1)).fold(0, |set, it| set | 1 << it)
        };
        let listed = |words: &[Word]| {
            words.iter().map(number).fold(0_u128, |set, bucket| set | within(bucket, bucket))
        };
        let all = within(0, i128::MAX);
        Self(match test {
            Test::In(words) => listed(words),
            Test::NotIn(words) => all & !listed(words),
            Test::Less(high) => within(0, number(high) - 1),
            Test::AtMost(high) => within(0, number(high)),
            Test::Greater(low) => within(number(low) + 1, i128::MAX),
            Test::AtLeast(low) => within(number(low), i128::MAX),
            Test::Between(ends) => within(number(&ends[0]), number(&ends[1])),
            Test::NotBetween(ends) => all & !within(number(&ends[0]), number(&ends[1])),
            _ => unreachable!("a bucket takes only comparisons"),
        })
    }

    /// What a bucket is compared with, if `word` is a whole number.
    pub(crate) fn number(word: &Word) -> Option<i128> {
        word.text().trim().parse::<i64>().ok().map(i128::from)
    }

    pub(crate) fn contains(self, bucket: u8) -> bool {
        self.0 >> bucket & 1 == 1
    }

    pub(crate) fn len(self) -> u8 {
        self.0.count_ones() as u8
    }
}
