//! Loops over literal words, written so that the compiler vectorizes them under `Cpu::run`.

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
