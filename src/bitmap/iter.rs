//! Iteration over members.

use std::iter::FusedIterator;

use super::Bitmap;
use super::cursor::{Cursor, END};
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
    fn fold<B, F: FnMut(B, u64) -> B>(self, init: B, mut f: F) -> B {
        let Self { word, mut cursor } = self;
        Cpu::best().run(
            #[inline(always)]
            move || {
                let mut folded = word.fold(init, &mut f);
                while cursor.start() != END {
                    let (start, end) = (cursor.start(), cursor.end());
                    match cursor.literals() {
                        Some(literals) => {
                            for (word, &bits) in (start..).zip(literals) {
                                for member in Bits::of(word, bits) {
                                    folded = f(folded, member);
                                }
                            }
                        }
                        None => folded = (start * 64..end * 64).fold(folded, &mut f),
                    }
                    cursor.seek(end);
                }
                folded
            },
        )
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
