//! Iteration over ranges of consecutive members.

use std::iter::FusedIterator;
use std::ops::RangeInclusive;

use super::Iter;
use crate::bitmap::{Bitmap, Run, Storage};

/// The ranges of consecutive members in ascending order. See [`Bitmap::ranges`].
#[derive(Clone, Debug)]
#[must_use = "iterators are lazy"]
pub struct Ranges<'a>(Iter<'a>);

impl<S: Storage> Bitmap<S> {
    /// The ranges of consecutive members, each as long as it can be. A run is crossed in one step.
    ///
    /// ```
    /// # use ewah::Bitmap;
    /// assert!(Bitmap::from([1, 2, 3, 7]).ranges().eq([1..=3, 7..=7]));
    /// ```
    pub fn ranges(&self) -> Ranges<'_> {
        Ranges(self.iter())
    }
}

impl Ranges<'_> {
    /// Skips the members below `position`, which can cut a range short. Logarithmic.
    pub fn advance_to(&mut self, position: u64) {
        self.0.advance_to(position);
    }

    /// Skips the members above `position`, which can cut a range short. Logarithmic.
    pub fn advance_back_to(&mut self, position: u64) {
        self.0.advance_back_to(position);
    }
}

impl Iter<'_> {
    /// Takes the next member and all that follow it without a gap.
    pub fn next_range(&mut self) -> Option<RangeInclusive<u64>> {
        let first = self.peek()?;
        let mut end = first;
        while self.peek() == Some(end) {
            end += self.front.pop_lowest_range();
            if end == self.unread.words.start * 64
                && let Some(Run::Ones(words)) = self.unread.first_run(self.bitmap.view())
            {
                self.unread.words.start += words;
                end += words * 64;
            }
        }
        Some(first..=end - 1)
    }

    /// Takes the last member and all that come before it without a gap.
    pub fn next_range_back(&mut self) -> Option<RangeInclusive<u64>> {
        let last = self.peek_back()?;
        let mut first = last + 1;
        while self.peek_back().is_some_and(|member| member + 1 == first) {
            first -= self.back.pop_highest_range();
            if first == self.unread.words.end * 64
                && let Some(Run::Ones(words)) = self.unread.last_run(self.bitmap.view())
            {
                self.unread.words.end -= words;
                first -= words * 64;
            }
        }
        Some(first..=last)
    }
}

impl Iterator for Ranges<'_> {
    type Item = RangeInclusive<u64>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next_range()
    }

    fn last(mut self) -> Option<Self::Item> {
        self.next_back()
    }
}

impl DoubleEndedIterator for Ranges<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.0.next_range_back()
    }
}

impl FusedIterator for Ranges<'_> {}
