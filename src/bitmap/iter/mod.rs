//! Iteration over members.

mod batch;
mod bits;
mod members;
mod ranges;
mod unread;

use std::iter::FusedIterator;
use std::mem;
use std::ops::RangeBounds;

pub(super) use bits::Bits;
pub(super) use members::Members;
pub use ranges::Ranges;
use unread::Unread;

use super::cursor::Cursor;
use super::reader::Reader;
use super::span::Span;
use super::{Bitmap, BitmapView, Run, Storage, View};
use crate::sys::bits::Decoder;
use crate::sys::simd::Cpu;

/// `nth` steps over fewer members than this, and finds any other by rank.
const NEAR: usize = 32;

/// The members of a bitmap in ascending order. See [`Bitmap::iter`].
///
/// `nth`, `nth_back`, `count` and `len` are logarithmic, as [`Bitmap::rank`] is.
///
/// ```
/// # use ewah::Bitmap;
/// let bitmap: Bitmap = (0..1000).step_by(10).collect();
/// let mut members = bitmap.iter();
/// members.advance_to(495);
/// assert_eq!((members.next(), members.next_back()), (Some(500), Some(990)));
/// assert_eq!(members.count(), 48);
/// ```
#[derive(Clone, Debug)]
#[must_use = "iterators are lazy"]
pub struct Iter<'a> {
    bitmap: Source<'a>,
    /// What is left is `front`, then `unread`, then `back`.
    front: Bits,
    unread: Unread,
    back: Bits,
}

#[derive(Clone, Debug)]
enum Source<'a> {
    Borrowed(View<'a>),
    Owned(BitmapView<'a>),
}

impl Source<'_> {
    #[inline(always)]
    fn view(&self) -> View<'_> {
        match self {
            Self::Borrowed(view) => *view,
            Self::Owned(bitmap) => bitmap.view(),
        }
    }
}

/// An [`Iter`] that owns its bitmap.
pub type IntoIter = Iter<'static>;

impl<S: Storage> Bitmap<S> {
    /// The members in ascending order. `for_each`, `sum` and other folds are faster than `next`.
    #[inline]
    pub fn iter(&self) -> Iter<'_> {
        Iter::new(Source::Borrowed(self.view()))
    }

    /// The members in `range`, after a logarithmic seek.
    pub fn range(&self, range: impl RangeBounds<u64>) -> Iter<'_> {
        self.iter().within(range)
    }
}

impl Bitmap {
    /// As [`range`](Self::range), for an iterator that owns the bitmap.
    pub fn into_range(self, range: impl RangeBounds<u64>) -> IntoIter {
        self.into_iter().within(range)
    }
}

impl<'a, S: Storage> IntoIterator for &'a Bitmap<S> {
    type Item = u64;
    type IntoIter = Iter<'a>;

    fn into_iter(self) -> Iter<'a> {
        self.iter()
    }
}

impl IntoIterator for Bitmap {
    type Item = u64;
    type IntoIter = IntoIter;

    fn into_iter(self) -> IntoIter {
        BitmapView { words: self.words.into(), directory: self.directory }.into_iter()
    }
}

impl<'a> IntoIterator for BitmapView<'a> {
    type Item = u64;
    type IntoIter = Iter<'a>;

    fn into_iter(self) -> Iter<'a> {
        Iter::new(Source::Owned(self))
    }
}

impl<'a> Iter<'a> {
    #[inline]
    fn new(bitmap: Source<'a>) -> Self {
        let unread = Unread::all(bitmap.view());
        Self { bitmap, front: Bits::default(), unread, back: Bits::default() }
    }

    /// Skips the members below `position`. It never goes back. Logarithmic.
    pub fn advance_to(&mut self, position: u64) {
        self.unread.start_at(self.bitmap.view(), position / 64);
        self.front.start_at(position);
        self.back.start_at(position);
        // The word of `position` itself may still be unread.
        self.peek();
        self.front.start_at(position);
    }

    /// Skips the members above `position`. It never goes back. Logarithmic.
    pub fn advance_back_to(&mut self, position: u64) {
        self.end_at(position.saturating_add(1));
    }

    /// The members that are left, at the cost of the compressed words.
    pub(crate) fn to_bitmap(&self) -> Bitmap {
        let mut rest = self.clone();
        let Some(first) = rest.peek() else { return Bitmap::new() };
        let last = rest.peek_back().unwrap_or(first);
        let mut members = self.bitmap.view().to_bitmap();
        members.remove_range(last + 1..);
        members.remove_range(..first);
        members
    }

    fn end_at(&mut self, position: u64) {
        self.unread.end_at(self.bitmap.view(), position.div_ceil(64));
        self.front.end_at(position);
        self.back.end_at(position);
        self.peek_back();
        self.back.end_at(position);
    }

    fn within(mut self, range: impl RangeBounds<u64>) -> Self {
        let positions = Span::clamped(range).positions();
        self.advance_to(positions.start);
        self.end_at(positions.end);
        self
    }

    /// The next member, which is then in `front`.
    #[inline]
    fn peek(&mut self) -> Option<u64> {
        if self.front.is_empty() {
            let word = self.unread.pop_first(self.bitmap.view());
            self.front = word.unwrap_or_else(|| mem::take(&mut self.back));
        }
        self.front.lowest()
    }

    /// The last member, which is then in `back`.
    #[inline]
    fn peek_back(&mut self) -> Option<u64> {
        if self.back.is_empty() {
            let word = self.unread.pop_last(self.bitmap.view());
            self.back = word.unwrap_or_else(|| mem::take(&mut self.front));
        }
        self.back.highest()
    }

    fn remaining(&self) -> u64 {
        let words = &self.unread.words;
        let unread = self.bitmap.view().members_in(words.start * 64..words.end * 64);
        self.front.len() + unread + self.back.len()
    }

    #[inline]
    pub(super) fn fold_on<B>(self, cpu: Cpu, init: B, mut f: impl FnMut(B, u64) -> B) -> B {
        let mut reader = Reader::new(self.bitmap.view());
        if reader.start() < self.unread.words.start {
            reader.seek(self.unread.words.start);
        }
        let folded = self.front.fold(init, &mut f);
        let folded = Members::new(reader).fold_until(cpu, self.unread.words.end, folded, &mut f);
        self.back.fold(folded, f)
    }

    #[inline]
    pub(super) fn rfold_on<B>(self, cpu: Cpu, init: B, mut f: impl FnMut(B, u64) -> B) -> B {
        let Self { bitmap, front, mut unread, back } = self;
        let view = bitmap.view();
        cpu.specialize(
            #[inline(always)]
            move |cpu| {
                let mut folded = back.rfold(init, &mut f);
                let mut decoder = Decoder::default();
                while let Some(run) = unread.last_run(view) {
                    let (start, mut end) = (unread.words.end - run.words(), unread.words.end);
                    match run {
                        Run::Zeros(_) => {}
                        Run::Ones(_) => folded = (start * 64..end * 64).rfold(folded, &mut f),
                        Run::Literals(&[bits]) => {
                            folded = Bits::of(start, bits).rfold(folded, &mut f)
                        }
                        Run::Literals(literals) => {
                            for words in literals.rchunks(Decoder::WORDS) {
                                end -= words.len() as u64;
                                for &offset in decoder.decode(cpu, words).iter().rev() {
                                    folded = f(folded, end * 64 + u64::from(offset));
                                }
                            }
                        }
                    }
                    unread.words.end = start;
                }
                front.rfold(folded, f)
            },
        )
    }
}

impl Iterator for Iter<'_> {
    type Item = u64;

    #[inline]
    fn next(&mut self) -> Option<u64> {
        self.peek()?;
        self.front.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let exact = usize::try_from(self.remaining()).ok();
        (exact.unwrap_or(usize::MAX), exact)
    }

    fn count(self) -> usize {
        usize::try_from(self.remaining()).expect("the number of members fits a usize")
    }

    fn nth(&mut self, n: usize) -> Option<u64> {
        if n < NEAR {
            for _ in 0..n {
                self.next()?;
            }
        } else {
            let next = self.peek()?;
            let wanted = (self.bitmap.view().rank(next) - 1).saturating_add(n as u64);
            self.advance_to(self.bitmap.view().select(wanted).unwrap_or(Bitmap::LIMIT));
        }
        self.next()
    }

    fn min(mut self) -> Option<u64> {
        self.next()
    }

    fn max(self) -> Option<u64> {
        self.last()
    }

    fn last(mut self) -> Option<u64> {
        self.next_back()
    }

    #[inline]
    fn fold<B, F: FnMut(B, u64) -> B>(self, init: B, f: F) -> B {
        self.fold_on(Cpu::best(), init, f)
    }
}

impl DoubleEndedIterator for Iter<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<u64> {
        self.peek_back()?;
        self.back.next_back()
    }

    fn nth_back(&mut self, n: usize) -> Option<u64> {
        if n < NEAR {
            for _ in 0..n {
                self.next_back()?;
            }
        } else {
            let last = self.peek_back()?;
            let wanted = (self.bitmap.view().rank(last) - 1).checked_sub(n as u64);
            self.end_at(
                wanted.and_then(|n| self.bitmap.view().select(n)).map_or(0, |member| member + 1),
            );
        }
        self.next_back()
    }

    #[inline]
    fn rfold<B, F: FnMut(B, u64) -> B>(self, init: B, f: F) -> B {
        self.rfold_on(Cpu::best(), init, f)
    }
}

/// A narrower `usize` cannot count every set.
#[cfg(target_pointer_width = "64")]
impl ExactSizeIterator for Iter<'_> {}

impl FusedIterator for Iter<'_> {}
