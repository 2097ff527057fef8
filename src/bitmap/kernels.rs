//! Loops over literal words, written so that the compiler vectorizes them under `Cpu::run`.

use super::sink::WordOperator;

/// The most words that a mask of one bit per word describes.
pub(super) const BLOCK: usize = 64;

#[inline(always)]
pub(super) fn count_ones(words: &[u64]) -> u64 {
    let mut count = 0;
    for word in words {
        count += u64::from(word.count_ones());
    }
    count
}

/// Fills `out` with `operator` of each pair of words, and tells whether any bit is set.
#[inline(always)]
pub(super) fn combine(
    left: &[u64],
    right: &[u64],
    operator: impl WordOperator,
    out: &mut [u64],
) -> bool {
    let mut any = 0;
    for ((out, &left), &right) in out.iter_mut().zip(left).zip(right) {
        *out = operator.apply(left, right);
        any |= *out;
    }
    any != 0
}

/// Which words of a block are clean, one bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct CleanWords {
    pub(super) zeros: u64,
    pub(super) ones: u64,
}

impl CleanWords {
    #[inline(always)]
    pub(super) fn of(block: &[u64]) -> Self {
        let (mut zeros, mut ones) = (0, 0);
        for (index, &word) in block.iter().enumerate() {
            zeros |= u64::from(word == 0) << index;
            ones |= u64::from(word == u64::MAX) << index;
        }
        Self { zeros, ones }
    }
}
