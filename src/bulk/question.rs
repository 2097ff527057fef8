//! What a job wants to know of each distinct line.

use std::ops::{Bound, RangeBounds};

/// Each line has a *tally*, to which every occurrence adds the *mark* of its side.
#[derive(Clone, Copy)]
pub(super) enum Question {
    /// The tally is a count.
    Occurs { min: u64, max: u64 },
    /// The tally has a bit for each side.
    InBoth,
}

/// Which file of an intersection a line is from. Other jobs have only the first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    First = 0,
    Second = 1,
}

const BOTH: u64 = Side::First.mark() | Side::Second.mark();

impl Side {
    pub(super) const fn mark(self) -> u64 {
        1 << self as u64
    }
}

impl Question {
    pub(super) fn occurs(times: impl RangeBounds<u64>) -> Self {
        let min = match times.start_bound() {
            Bound::Included(&min) => min.max(1),
            Bound::Excluded(&below) => below.saturating_add(1),
            Bound::Unbounded => 1,
        };
        let max = match times.end_bound() {
            Bound::Included(&max) => max,
            Bound::Excluded(&above) => above.saturating_sub(1),
            Bound::Unbounded => u64::MAX,
        };
        Self::Occurs { min, max }
    }

    #[inline(always)]
    pub(super) fn add(self, tally: u64, more: u64) -> u64 {
        match self {
            Self::Occurs { .. } => tally + more,
            Self::InBoth => tally | more,
        }
    }

    #[inline(always)]
    pub(super) fn accepts(self, tally: u64) -> bool {
        match self {
            Self::Occurs { min, max } => (min..=max).contains(&tally),
            Self::InBoth => tally == BOTH,
        }
    }

    /// The tally at which counting may stop, since all higher ones get the same answer.
    pub(super) fn ceiling(self) -> u64 {
        match self {
            Self::Occurs { min, max } => max.checked_add(1).unwrap_or(min),
            Self::InBoth => BOTH,
        }
    }
}
