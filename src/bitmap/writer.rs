//! Builds a bitmap from its words, in order.

use super::Bitmap;
use super::kernels::{BLOCK, CleanWords};
use crate::sys::simd::Cpu;

/// Compresses words as they come. Pushing any but zeros past [`Bitmap::LIMIT`] panics.
#[derive(Debug, Default)]
pub(crate) struct Writer {
    bitmap: Bitmap,
    /// How many words were pushed. Zeros reach the bitmap only once a member follows them.
    pushed: u64,
}

impl Writer {
    pub(crate) fn push_zeros(&mut self, words: u64) {
        self.pushed = self.pushed.saturating_add(words);
    }

    pub(crate) fn push_ones(&mut self, words: u64) {
        if words > 0 {
            let start = self.claim(words);
            self.bitmap.append_ones(start, self.pushed);
        }
    }

    /// Pushes uncompressed words, and finds the clean runs among them that are worth a marker.
    pub(crate) fn push_words(&mut self, words: &[u64]) {
        self.push_words_on(Cpu::best(), words);
    }

    pub(super) fn push_words_on(&mut self, cpu: Cpu, words: &[u64]) {
        let mut start = self.claim(words.len() as u64);
        cpu.run(
            #[inline(always)]
            || {
                for block in words.chunks(BLOCK) {
                    self.bitmap.append_block(start, block, CleanWords::of(block));
                    start += BLOCK as u64;
                }
            },
        );
    }

    pub(crate) fn finish(self) -> Bitmap {
        self.bitmap.finished()
    }

    /// Moves past the next `words` words, and returns the first of them.
    fn claim(&mut self, words: u64) -> u64 {
        let start = self.pushed;
        self.push_zeros(words);
        assert!(self.pushed <= Bitmap::LIMIT / 64, "a bitmap holds positions below 2^53");
        start
    }
}
