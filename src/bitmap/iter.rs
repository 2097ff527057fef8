//! Iteration over members.

use std::iter::FusedIterator;

use super::Bitmap;
use super::cursor::{Cursor, END};
use super::kernels::Decoder;
use super::reader::Reader;
use crate::simd::Cpu;

/// The members of a bitmap in ascending order. See [`Bitmap::iter`].
#[derive(Clone, Debug)]
pub struct Iter<'a>(Members<Reader<'a>>);

impl Bitmap {
    /// The members in ascending order. `for_each`, `sum` and other folds are faster than `next`.
    pub fn iter(&self) -> Iter<'_> {
        Iter(Members::new(Reader::new(self.view())))
    }
}

impl<'a> IntoIterator for &'a Bitmap {
    type Item = u64;
    type IntoIter = Iter<'a>;

    fn into_iter(self) -> Iter<'a> {
        self.iter()
    }
}

impl Iterator for Iter<'_> {
    type Item = u64;

    #[inline]
    fn next(&mut self) -> Option<u64> {
        self.0.next()
    }

    #[inline]
    fn fold<B, F: FnMut(B, u64) -> B>(self, init: B, f: F) -> B {
        self.0.fold(init, f)
    }
}

impl FusedIterator for Iter<'_> {}

/// The members under any cursor.
#[derive(Clone, Debug)]
pub(super) struct Members<C> {
    /// What is left of the word before the cursor.
    word: Bits,
    cursor: C,
}

impl<C: Cursor> Members<C> {
    #[inline]
    pub(super) fn new(cursor: C) -> Self {
        Self { word: Bits::of(0, 0), cursor }
    }

    #[inline]
    pub(super) fn fold_on<B>(self, cpu: Cpu, init: B, mut f: impl FnMut(B, u64) -> B) -> B {
        let Self { word, mut cursor } = self;
        cpu.specialize(
            #[inline(always)]
            move |cpu| {
                let mut folded = word.fold(init, &mut f);
                let mut decoder = None;
                while cursor.start() != END {
                    let (start, end) = (cursor.start(), cursor.end());
                    match cursor.literals() {
                        None => folded = (start * 64..end * 64).fold(folded, &mut f),
                        Some(&[bits]) => folded = Bits::of(start, bits).fold(folded, &mut f),
                        Some(literals) => {
                            let decoder = decoder.get_or_insert_with(Decoder::new);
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
        while self.word.bits == 0 {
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
        self.fold_on(Cpu::best(), init, f)
    }
}

/// The members in one word.
#[derive(Clone, Debug)]
struct Bits {
    first_position: u64,
    bits: u64,
}

impl Bits {
    #[inline(always)]
    fn of(word: u64, bits: u64) -> Self {
        Self { first_position: word * 64, bits }
    }
}

impl Iterator for Bits {
    type Item = u64;

    #[inline(always)]
    fn next(&mut self) -> Option<u64> {
        if self.bits == 0 {
            return None;
        }
        let member = self.first_position + u64::from(self.bits.trailing_zeros());
        self.bits &= self.bits - 1;
        Some(member)
    }
}
