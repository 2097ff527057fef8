//! Reads a stream as the runs and literals that it is made of.

use std::iter::FusedIterator;
use std::mem;

use super::kernels::count_ones;
use super::marker::Marker;

/// A stretch of a bitmap, measured in 64-bit words. Position `p` is bit `p % 64` of word `p / 64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Run<'a> {
    /// This many words without a member.
    Zeros(u64),
    /// This many words in which every position is a member.
    Ones(u64),
    /// Words that are stored verbatim. Some of them may be all zeros or all ones.
    Literals(&'a [u64]),
}

impl Run<'_> {
    /// How many uncompressed words this stands for.
    #[inline(always)]
    pub fn words(self) -> u64 {
        match self {
            Self::Zeros(words) | Self::Ones(words) => words,
            Self::Literals(words) => words.len() as u64,
        }
    }

    #[inline(always)]
    pub(super) fn members(self) -> u64 {
        match self {
            Self::Zeros(_) => 0,
            Self::Ones(words) => words * 64,
            Self::Literals(words) => count_ones(words),
        }
    }

    /// How many members lie before `offset`, which is inside the run.
    #[inline(always)]
    pub(super) fn members_below(self, offset: u64) -> u64 {
        match self {
            Self::Zeros(_) => 0,
            Self::Ones(_) => offset,
            Self::Literals(words) => {
                let index = (offset / 64) as usize;
                count_ones(&words[..index])
                    + count_ones(&[words[index] & !(u64::MAX << (offset % 64))])
            }
        }
    }

    /// The member that has `n` members before it, counted from the start of the run.
    #[inline(always)]
    pub(super) fn select(self, mut n: u64) -> Option<u64> {
        match self {
            Self::Zeros(_) => None,
            Self::Ones(words) => (n < words * 64).then_some(n),
            Self::Literals(words) => {
                for (index, &word) in words.iter().enumerate() {
                    match n.checked_sub(word.count_ones().into()) {
                        Some(left) => n = left,
                        None => {
                            let word = (0..n).fold(word, |word, _| word & (word - 1));
                            return Some(index as u64 * 64 + u64::from(word.trailing_zeros()));
                        }
                    }
                }
                None
            }
        }
    }

    /// The highest member, counted from the start of the run.
    pub(super) fn max(self) -> Option<u64> {
        match self {
            Self::Zeros(_) => None,
            Self::Ones(words) => Some(words * 64 - 1),
            Self::Literals(words) => {
                let index = words.iter().rposition(|&word| word != 0)?;
                Some(index as u64 * 64 + u64::from(words[index].ilog2()))
            }
        }
    }
}

/// The runs of a bitmap in order, none of them empty. See [`Bitmap::runs`](super::Bitmap::runs).
#[derive(Clone, Debug)]
pub struct Runs<'a> {
    /// What is left of the current group.
    fill: bool,
    run: u64,
    literals: &'a [u64],
    /// The groups after it.
    rest: &'a [u64],
}

impl<'a> Runs<'a> {
    #[inline(always)]
    pub(super) fn new(groups: &'a [u64]) -> Self {
        Self { fill: false, run: 0, literals: &[], rest: groups }
    }

    /// Starts `skipped` uncompressed words into the first group.
    #[inline]
    pub(super) fn within(groups: &'a [u64], skipped: u64) -> Self {
        let mut runs = Self::new(groups);
        runs.enter_group();
        runs.literals = &runs.literals[skipped.saturating_sub(runs.run) as usize..];
        runs.run = runs.run.saturating_sub(skipped);
        runs
    }

    #[inline(always)]
    fn enter_group(&mut self) -> Option<()> {
        let (&marker, rest) = self.rest.split_first()?;
        let marker = Marker(marker);
        (self.fill, self.run) = (marker.fill(), marker.run());
        (self.literals, self.rest) = rest.split_at(marker.literals() as usize);
        Some(())
    }
}

impl<'a> Iterator for Runs<'a> {
    type Item = Run<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Run<'a>> {
        loop {
            if self.run > 0 {
                let words = mem::take(&mut self.run);
                return Some(if self.fill { Run::Ones(words) } else { Run::Zeros(words) });
            }
            if !self.literals.is_empty() {
                return Some(Run::Literals(mem::take(&mut self.literals)));
            }
            self.enter_group()?;
        }
    }
}

impl FusedIterator for Runs<'_> {}
