//! A range of positions as an operand.

use std::ops::{Bound, Range, RangeBounds, RangeInclusive};

use super::cursor::{Cursor, END};
use super::{Bitmap, PositionTooLarge};

/// A cursor over at most three stretches: a partial word, a run of ones and another partial word.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    /// The positions that are left are `from..to`.
    from: u64,
    to: u64,
    first_word: [u64; 1],
}

impl Span {
    /// An open end stands for the limit.
    pub(super) fn checked(range: impl RangeBounds<u64>) -> Result<Self, PositionTooLarge> {
        if let Some(positions) = inclusive(&range) {
            PositionTooLarge::check(*positions.end())?;
        }
        Ok(Self::clamped(range))
    }

    /// As [`checked`](Self::checked), but panics.
    #[track_caller]
    pub(super) fn of(range: impl RangeBounds<u64>) -> Self {
        PositionTooLarge::or_panic(Self::checked(range))
    }

    /// The part of `range` that is below the limit.
    pub(super) fn clamped(range: impl RangeBounds<u64>) -> Self {
        match inclusive(&range).map(RangeInclusive::into_inner) {
            Some((first, last)) => Self::new(first, last.min(Bitmap::LIMIT - 1) + 1),
            None => Self::new(0, 0),
        }
    }

    pub(super) fn positions(self) -> Range<u64> {
        self.from..self.to
    }

    pub(super) fn len(self) -> u64 {
        self.to - self.from
    }

    #[inline]
    fn new(from: u64, to: u64) -> Self {
        let from = from.min(to);
        let low_bits = !u64::MAX.unbounded_shl((to - from).min(64) as u32);
        Self { from, to, first_word: [low_bits << (from % 64)] }
    }
}

/// The first and last position of `range`, unless it is empty.
fn inclusive(range: &impl RangeBounds<u64>) -> Option<RangeInclusive<u64>> {
    let first = match range.start_bound() {
        Bound::Included(&first) => first,
        Bound::Excluded(before) => before.checked_add(1)?,
        Bound::Unbounded => 0,
    };
    let last = match range.end_bound() {
        Bound::Included(&last) => last,
        Bound::Excluded(after) => after.checked_sub(1)?,
        Bound::Unbounded => first.max(Bitmap::LIMIT - 1),
    };
    (first <= last).then_some(first..=last)
}

impl Cursor for Span {
    #[inline]
    fn start(&self) -> u64 {
        if self.from < self.to { self.from / 64 } else { END }
    }

    #[inline]
    fn end(&self) -> u64 {
        if self.literals().is_some() { self.from / 64 + 1 } else { self.to / 64 }
    }

    #[inline]
    fn literals(&self) -> Option<&[u64]> {
        (self.first_word != [u64::MAX]).then_some(&self.first_word)
    }

    #[inline]
    fn seek(&mut self, word: u64) {
        *self = Self::new(self.from.max(word.saturating_mul(64)), self.to);
    }
}
