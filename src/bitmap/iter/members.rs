//! The members under any cursor, from the front only.

use super::bits::Bits;
use crate::bitmap::cursor::{Cursor, END};
use crate::sys::bits::Decoder;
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
                let mut decoder = Decoder::default();
                while cursor.start() < limit {
                    let (start, end) = (cursor.start(), cursor.end().min(limit));
                    match cursor.literals().map(|literals| &literals[..(end - start) as usize]) {
                        None => folded = (start * 64..end * 64).fold(folded, &mut f),
                        Some(&[bits]) => folded = Bits::of(start, bits).fold(folded, &mut f),
                        Some(literals) => {
                            let mut first = start * 64;
                            for words in literals.chunks(Decoder::WORDS) {
                                for &offset in decoder.decode(cpu, words) {
                                    folded = f(folded, first + u64::from(offset));
                                }
                                first += Decoder::WORDS as u64 * 64;
                            }
                        }
                    }
                    cursor.seek(end);
                }
                folded
            },
        )
    }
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
