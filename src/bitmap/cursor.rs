//! The interface between operands and operations: a set, read as its stretches in order.

use super::Bitmap;
use super::kernels::BLOCK;
use super::sink::{Sink, copy_stretches};

/// The start of a cursor that has no stretch left.
pub(super) const END: u64 = u64::MAX;

/// Stands on a *stretch*: consecutive words that are either literals or all ones. The words between
/// stretches are zeros, so nobody spends time on them. All positions here count uncompressed words.
pub trait Cursor: Sized {
    /// The first word of the stretch, or [`END`].
    fn start(&self) -> u64;

    /// The word after the stretch, which is never empty.
    fn end(&self) -> u64;

    /// The words of the stretch, or `None` for a run of ones.
    fn literals(&self) -> Option<&[u64]>;

    /// Drops everything before `word`, which is not before the start.
    fn seek(&mut self, word: u64);

    /// As [`seek`](Self::seek), to a word that is not past the end of the stretch.
    #[inline(always)]
    fn step_to(&mut self, word: u64) {
        self.seek(word);
    }

    /// Moves everything before `limit` to the end of `bitmap`.
    #[inline(always)]
    fn copy_to_bitmap(&mut self, limit: u64, bitmap: &mut Bitmap) {
        copy_stretches(self, limit, bitmap);
    }

    /// The first words of the stretch: all its literals, or at most a block of its ones.
    #[inline(always)]
    fn words(&self) -> &[u64] {
        match self.literals() {
            Some(literals) => literals,
            None => &[u64::MAX; BLOCK][..(self.end() - self.start()).min(BLOCK as u64) as usize],
        }
    }

    /// [`words`](Self::words), and any that lie after them in memory. Those let a kernel load a whole
    /// vector for a short stretch.
    #[inline(always)]
    fn words_onward(&self) -> &[u64] {
        self.words()
    }

    /// Gives `sink` the stretch up to word `end`, without moving.
    #[inline(always)]
    fn emit(&self, end: u64, sink: &mut impl Sink) {
        let start = self.start();
        match self.literals() {
            Some(_) => sink.literals(start, self.words_onward(), (end - start) as usize),
            None => sink.ones(start, end),
        }
    }
}
