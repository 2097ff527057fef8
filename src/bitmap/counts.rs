//! Counting members: `len`, `rank` and `select`.

use std::ops::{Range, RangeBounds};
use std::sync::OnceLock;

use super::runs::Run;
use super::span::Span;
use super::{Bitmap, Storage, View};
use crate::sys::simd::Cpu;

/// The most runs and literal words between two checkpoints, which then add about 6% to a bitmap.
const SPACING: usize = 32;

/// What is counted on first use, so that operations never pay for it.
#[derive(Clone, Debug, Default)]
pub(super) struct Counts {
    pub(super) len: OnceLock<u64>,
    /// Ascending. The one at word 0 is implied, so that a small bitmap allocates nothing here.
    pub(super) checkpoints: OnceLock<Box<[Checkpoint]>>,
}

impl Counts {
    /// Notes an edit that changed the number of members by `change`.
    #[inline]
    pub(super) fn adjust(&mut self, change: i64) {
        self.checkpoints.take();
        if let Some(len) = self.len.get_mut() {
            *len = len.strict_add_signed(change);
        }
    }
}

/// How many members lie before an uncompressed word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Checkpoint {
    word: u64,
    members: u64,
}

impl Checkpoint {
    #[inline(always)]
    fn pass(&mut self, run: Run<'_>) {
        self.word += run.words();
        self.members += run.members();
    }
}

impl<S: Storage> Bitmap<S> {
    /// The number of members. The first call reads the compressed words, and later ones are free.
    pub fn len(&self) -> u64 {
        self.view().len()
    }

    /// How many members are at or below `position`.
    ///
    /// Logarithmic. The first `rank` or [`select`](Self::select) after an edit reads the compressed
    /// words once, and keeps counts that take about 6% of their size.
    ///
    /// ```
    /// # use ewah::Bitmap;
    /// let bitmap = Bitmap::from([10, 20, 30]);
    /// assert_eq!((bitmap.rank(19), bitmap.rank(20)), (1, 2));
    /// assert_eq!((bitmap.select(1), bitmap.select(3)), (Some(20), None));
    /// ```
    pub fn rank(&self, position: u64) -> u64 {
        self.view().rank(position)
    }

    /// The member that has `n` members below it. Logarithmic, as [`rank`](Self::rank) is.
    pub fn select(&self, n: u64) -> Option<u64> {
        self.view().select(n)
    }

    /// How many members are in `range`. Logarithmic, as [`rank`](Self::rank) is.
    pub fn range_cardinality(&self, range: impl RangeBounds<u64>) -> u64 {
        self.view().members_in(Span::clamped(range).positions())
    }
}

impl<'a> View<'a> {
    /// The number of members: one pass over the words, then remembered.
    pub(crate) fn len(self) -> u64 {
        *self.directory.counts.len.get_or_init(|| {
            Cpu::best().run(
                #[inline(always)]
                || {
                    let mut len = 0;
                    for run in self.runs() {
                        len += run.members();
                    }
                    len
                },
            )
        })
    }

    pub(super) fn members_in(self, positions: Range<u64>) -> u64 {
        if positions.is_empty() {
            return 0;
        }
        self.members_below(positions.end) - self.members_below(positions.start)
    }

    pub(super) fn rank(self, position: u64) -> u64 {
        self.members_below(position.saturating_add(1))
    }

    fn members_below(self, position: u64) -> u64 {
        let word = position / 64;
        if word >= self.directory.coverage {
            return self.len();
        }
        // Near the start, counting is cheaper than making the checkpoints.
        let mut passed = match word < SPACING as u64 {
            true => Checkpoint::default(),
            false => self.last_checkpoint(|checkpoint| checkpoint.word <= word),
        };
        Cpu::best().run(
            #[inline(always)]
            || {
                for run in self.runs_from(passed.word) {
                    if word < passed.word + run.words() {
                        return passed.members + run.members_below(position - passed.word * 64);
                    }
                    passed.pass(run);
                }
                passed.members
            },
        )
    }

    pub(super) fn select(self, n: u64) -> Option<u64> {
        let mut passed = self.last_checkpoint(|checkpoint| checkpoint.members <= n);
        Cpu::best().run(
            #[inline(always)]
            || {
                for run in self.runs_from(passed.word) {
                    if let Some(offset) = run.select(n - passed.members) {
                        return Some(passed.word * 64 + offset);
                    }
                    passed.pass(run);
                }
                None
            },
        )
    }

    fn last_checkpoint(self, is_passed: impl FnMut(&Checkpoint) -> bool) -> Checkpoint {
        let checkpoints = self.checkpoints();
        checkpoints[..checkpoints.partition_point(is_passed)].last().copied().unwrap_or_default()
    }

    pub(super) fn checkpoints(self) -> &'a [Checkpoint] {
        self.directory.counts.checkpoints.get_or_init(|| {
            let mut checkpoints = Vec::with_capacity(self.words.len() / SPACING);
            let (mut passed, mut room) = (Checkpoint::default(), SPACING);
            Cpu::best().run(
                #[inline(always)]
                || {
                    for mut run in self.runs() {
                        while let Run::Literals(words) = run
                            && let Some((head, rest)) = words.split_at_checked(room)
                        {
                            passed.pass(Run::Literals(head));
                            checkpoints.push(passed);
                            (run, room) = (Run::Literals(rest), SPACING);
                        }
                        if room == 0 {
                            checkpoints.push(passed);
                            room = SPACING;
                        }
                        passed.pass(run);
                        room -= if let Run::Literals(words) = run { words.len() } else { 1 };
                    }
                },
            );
            checkpoints.into()
        })
    }
}
