//! The members under any cursor, from the front only.

use super::batch::Batch;
use super::bits::Bits;
use crate::bitmap::cursor::{Cursor, END};
use crate::bitmap::kernels::LANES;
use crate::sys::bits::Decoder;
use crate::sys::prefetch::{Cache, prefetch};
use crate::sys::simd::Cpu;

#[derive(Clone, Debug)]
pub(in crate::bitmap) struct Members<C> {
    /// What is left of the word before the cursor.
    word: Bits,
    cursor: C,
}

impl<C: Cursor> Members<C> {
    #[inline]
    pub(in crate::bitmap) fn new(cursor: C) -> Self {
        Self { word: Bits::default(), cursor }
    }

    /// Folds the members before uncompressed word `limit`.
    #[inline]
    pub(super) fn fold_until<B>(
        self,
        cpu: Cpu,
        limit: u64,
        init: B,
        mut f: impl FnMut(B, u64) -> B,
    ) -> B {
        let Self { word, mut cursor } = self;
        cpu.specialize(
            #[inline(always)]
            move |cpu| {
                let mut folded = word.fold(init, &mut f);
                let (mut decoder, mut batch) = (Decoder::default(), Batch::default());
                loop {
                    // Scattered members get a loop of their own, which makes no call.
                    while batch.is_empty()
                        && cursor.start() < limit
                        && let Some(&[bits]) = cursor.literals()
                    {
                        folded = Bits::of(cursor.start(), bits).fold(folded, &mut f);
                        cursor.step_to(cursor.end());
                    }
                    if cursor.start() >= limit {
                        return batch.drain(cpu, &mut decoder, folded, f);
                    }
                    let (start, end) = (cursor.start(), cursor.end().min(limit));
                    let literals = cursor.literals().map(|all| &all[..(end - start) as usize]);
                    match literals {
                        Some(short) if batch.is_empty() && is_scattered(short) => {
                            for (word, &bits) in (start..).zip(short) {
                                folded = Bits::of(word, bits).fold(folded, &mut f);
                            }
                        }
                        Some(short) if short.len() <= Batch::STRETCH => {
                            batch.push(start, cursor.words_onward(), short.len());
                            if batch.is_full() {
                                folded = batch.drain(cpu, &mut decoder, folded, &mut f);
                            }
                        }
                        _ => {
                            folded = batch.drain(cpu, &mut decoder, folded, &mut f);
                            folded = match literals {
                                Some(long) => {
                                    fold_literals(cpu, &mut decoder, start, long, folded, &mut f)
                                }
                                None => (start * 64..end * 64).fold(folded, &mut f),
                            };
                        }
                    }
                    cursor.step_to(end);
                }
            },
        )
    }
}

/// Whether a stretch seems to have too few members to start a batch for. A wrong guess only costs time.
#[inline(always)]
fn is_scattered(literals: &[u64]) -> bool {
    literals.len() <= LANES && literals[0].count_ones() < 4
}

/// Folds the members of `literals`, which start at uncompressed word `start`.
#[inline(always)]
fn fold_literals<B>(
    cpu: Cpu,
    decoder: &mut Decoder,
    start: u64,
    literals: &[u64],
    mut folded: B,
    mut f: impl FnMut(B, u64) -> B,
) -> B {
    let mut first = start * 64;
    for words in literals.chunks(Decoder::WORDS) {
        // The next words arrive while these are listed.
        for offset in (0..Decoder::WORDS).step_by(LANES) {
            prefetch(Cache::L1, words, Decoder::WORDS + offset);
        }
        let visit = |folded, offset| f(folded, first + u64::from(offset));
        folded = decoder.fold(cpu, words, folded, visit);
        first += Decoder::WORDS as u64 * 64;
    }
    folded
}

impl<C: Cursor> Iterator for Members<C> {
    type Item = u64;

    #[inline]
    fn next(&mut self) -> Option<u64> {
        while self.word.is_empty() {
            let start = self.cursor.start();
            if start == END {
                return None;
            }
            self.word = Bits::of(start, self.cursor.words()[0]);
            self.cursor.seek(start + 1);
        }
        self.word.next()
    }

    #[inline]
    fn fold<B, F: FnMut(B, u64) -> B>(self, init: B, f: F) -> B {
        self.fold_until(Cpu::best(), END, init, f)
    }
}
