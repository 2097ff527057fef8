//! The running-length word that starts each group of an EWAH stream.

use std::hint::select_unpredictable;

/// One bit of fill, 32 bits of run length and 31 bits of literal count, from the lowest up.
///
/// A marker and its literals are a *group*, which stands for the run and then the literals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Marker(pub(super) u64);

impl Marker {
    pub(super) const MAX_RUN: u64 = (1 << 32) - 1;
    pub(super) const MAX_LITERALS: u64 = (1 << 31) - 1;

    #[inline(always)]
    pub(super) fn new(fill: bool, run: u64, literals: u64) -> Self {
        debug_assert!(run <= Self::MAX_RUN && literals <= Self::MAX_LITERALS);
        Self(u64::from(fill) | run << 1 | literals << 33)
    }

    /// The value of every bit in the run.
    #[inline(always)]
    pub(super) fn fill(self) -> bool {
        self.0 & 1 == 1
    }

    /// The length of the run, in words.
    #[inline(always)]
    pub(super) fn run(self) -> u64 {
        self.0 >> 1 & Self::MAX_RUN
    }

    /// How many verbatim words follow the marker.
    #[inline(always)]
    pub(super) fn literals(self) -> u64 {
        self.0 >> 33
    }

    #[inline(always)]
    pub(super) fn with_literals(self, literals: u64) -> Self {
        Self::new(self.fill(), self.run(), literals)
    }
}

/// Where a group starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct GroupStart {
    /// The first uncompressed word that the group stands for.
    pub(super) word: u64,
    /// The index of its marker in the stream.
    pub(super) offset: usize,
}

impl GroupStart {
    /// `later` if it starts at or before `word`, and otherwise this one. Does not branch.
    #[inline(always)]
    pub(super) fn or_later(self, later: Self, word: u64) -> Self {
        let passed = later.word <= word;
        Self {
            word: select_unpredictable(passed, later.word, self.word),
            offset: select_unpredictable(passed, later.offset, self.offset),
        }
    }

    /// Where the next group starts, given the marker of this one.
    #[inline(always)]
    pub(super) fn after(self, marker: Marker) -> Self {
        Self {
            word: self.word + marker.run() + marker.literals(),
            offset: self.offset + 1 + marker.literals() as usize,
        }
    }
}
