//! Expressions over bitmaps that are evaluated only when a result is asked for.
#![expect(private_interfaces, reason = "`Evaluate` seals `Expression`: no other crate can name it")]

use std::ops::Range;

use super::cursor::{Cursor, END};
use super::iter::Members;
use super::marker::Marker;
use super::merge::{Merged, merge};
use super::operator::{AndNot, Keeps, WordOperator};
use super::reader::Reader;
use super::sink::{Count, Sink};
use super::span::Span;
use super::view::Slot;
use super::{Bitmap, Storage, View};
use crate::sys::simd::Cpu;

/// A set operation that has not been carried out yet. [`Bitmap::lazy`] starts one, and `&`, `|`,
/// `^`, `-` and [`complement`](Self::complement) extend it.
///
/// The whole expression runs in one pass over the compressed operands, with no bitmap in between.
/// Runs are never expanded, and whatever an AND rules out is skipped in the other operands.
///
/// ```
/// use ewah::Bitmap;
///
/// let programmers = Bitmap::from([1, 2, 3, 5]);
/// let (glasses, lenses) = (Bitmap::from([2, 8]), Bitmap::from([3, 5]));
///
/// let audience = programmers.lazy() & (glasses.lazy() | &lenses);
/// assert_eq!(audience.len(), 3);
/// assert!(audience.complement(6).iter().eq([0, 1, 4]));
/// assert_eq!(audience.to_bitmap(), Bitmap::from([2, 3, 5]));
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "a lazy expression does nothing until it is built, counted or iterated"]
pub struct Lazy<E>(pub(super) E);

/// An operand of a [`Lazy`] expression: a `&Bitmap`, a `&BitmapView` or another expression. It
/// cannot be implemented outside this crate. A function that returns an expression says
/// `Lazy<impl Expression>`.
pub trait Expression: Evaluate {}

impl<E: Evaluate> Expression for E {}

impl<E: Expression> Lazy<E> {
    /// The positions in `0..universe` that are not in this set.
    ///
    /// # Panics
    /// If `universe` is above [`Bitmap::LIMIT`].
    #[track_caller]
    pub fn complement(self, universe: u64) -> Lazy<impl Expression + use<E>> {
        Lazy(Binary(AndNot, Span::of(..universe), self.0))
    }

    /// Builds the result.
    #[inline]
    pub fn to_bitmap(self) -> Bitmap {
        if self.0.extent().is_empty() { Bitmap::new() } else { self.to_bitmap_on(Cpu::best()) }
    }

    /// Counts the members without building the result or allocating.
    #[inline]
    pub fn len(self) -> u64 {
        if self.0.extent().is_empty() {
            return 0;
        }
        match self.0.lone_word() {
            // The commonest answer is spared a count that the baseline has no instruction for.
            Some(0) => 0,
            Some(word) => word.count_ones().into(),
            None => self.len_on(Cpu::best()),
        }
    }

    /// Whether there is no member. Stops at the first one.
    pub fn is_empty(self) -> bool {
        self.iter().next().is_none()
    }

    /// The members in ascending order, computed as they are asked for.
    pub fn iter(self) -> impl Iterator<Item = u64> + use<E> {
        Members::new(self.0.cursor(Cpu::best()))
    }

    #[inline]
    pub(super) fn to_bitmap_on(self, cpu: Cpu) -> Bitmap {
        let mut bitmap = Bitmap::with_room_for(self.0.expected_words());
        if let entries @ 1.. = self.0.expected_entries() {
            // Each turn from one operand to the other can add an entry.
            bitmap.directory.entries = Vec::with_capacity(entries + entries / 8 + 2);
        }
        cpu.specialize(
            #[inline(always)]
            |cpu| self.0.drain(cpu, &mut bitmap),
        );
        let entries = &mut bitmap.directory.entries;
        if entries.capacity() > 2 * entries.len() + 16 {
            entries.shrink_to_fit();
        }
        bitmap.finished()
    }

    #[inline]
    pub(super) fn len_on(self, cpu: Cpu) -> u64 {
        cpu.specialize(
            #[inline(always)]
            |cpu| {
                let mut count = Count { cpu, members: 0 };
                self.0.drain(cpu, &mut count);
                count.members
            },
        )
    }
}

/// The private side of [`Expression`].
pub trait Evaluate: Copy {
    #[doc(hidden)]
    type Cursor: Cursor;

    #[doc(hidden)]
    fn cursor(self, cpu: Cpu) -> Self::Cursor;

    /// The bitmap that this is, if it is just one.
    #[doc(hidden)]
    #[inline(always)]
    fn stored(&self) -> Option<View<'_>> {
        None
    }

    /// The only word that can have members, if a lookup finds it for less than starting a merge.
    #[doc(hidden)]
    #[inline(always)]
    fn lone_word(self) -> Option<u64> {
        None
    }

    /// How many words to reserve for the result.
    #[doc(hidden)]
    fn expected_words(self) -> usize;

    /// How many directory entries to reserve for the result.
    #[doc(hidden)]
    #[inline(always)]
    fn expected_entries(self) -> usize {
        0
    }

    /// Uncompressed words outside of which there is no member, found without reading far.
    #[doc(hidden)]
    #[inline(always)]
    fn extent(self) -> Range<u64> {
        0..END
    }

    #[doc(hidden)]
    #[inline(always)]
    fn drain(self, cpu: Cpu, sink: &mut impl Sink) {
        sink.copy(&mut self.cursor(cpu), END);
    }
}

impl<'a> Evaluate for View<'a> {
    type Cursor = Reader<'a>;

    #[inline(always)]
    fn cursor(self, _: Cpu) -> Reader<'a> {
        Reader::new(self)
    }

    #[inline(always)]
    fn stored(&self) -> Option<View<'_>> {
        Some(*self)
    }

    #[inline]
    fn expected_words(self) -> usize {
        self.words.len()
    }

    #[inline(always)]
    fn expected_entries(self) -> usize {
        self.directory.entries.len()
    }

    #[inline(always)]
    fn extent(self) -> Range<u64> {
        let first = Marker(self.words.first().copied().unwrap_or(0));
        (if first.fill() { 0 } else { first.run() })..self.directory.coverage
    }
}

impl<'a, S: Storage> Evaluate for &'a Bitmap<S> {
    type Cursor = Reader<'a>;

    #[inline(always)]
    fn cursor(self, cpu: Cpu) -> Reader<'a> {
        self.view().cursor(cpu)
    }

    #[inline(always)]
    fn stored(&self) -> Option<View<'_>> {
        Some(self.view())
    }

    #[inline]
    fn expected_words(self) -> usize {
        self.view().expected_words()
    }

    #[inline(always)]
    fn expected_entries(self) -> usize {
        self.view().expected_entries()
    }

    #[inline(always)]
    fn extent(self) -> Range<u64> {
        self.view().extent()
    }
}

impl<E: Evaluate> Evaluate for Lazy<E> {
    type Cursor = E::Cursor;

    #[inline(always)]
    fn cursor(self, cpu: Cpu) -> E::Cursor {
        self.0.cursor(cpu)
    }

    fn expected_words(self) -> usize {
        self.0.expected_words()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Binary<O, L, R>(pub(super) O, pub(super) L, pub(super) R);

impl<O: WordOperator, L: Evaluate, R: Evaluate> Evaluate for Binary<O, L, R> {
    type Cursor = Merged<O, L::Cursor, R::Cursor>;

    fn cursor(self, cpu: Cpu) -> Self::Cursor {
        Merged::new(cpu, self.0, self.1.cursor(cpu), self.2.cursor(cpu))
    }

    /// An intersection is often empty, so it reserves nothing.
    fn expected_words(self) -> usize {
        Keeps::of(self.0).unshared(self.1.expected_words(), self.2.expected_words())
    }

    #[inline(always)]
    fn expected_entries(self) -> usize {
        Keeps::of(self.0).unshared(self.1.expected_entries(), self.2.expected_entries())
    }

    #[inline(always)]
    fn extent(self) -> Range<u64> {
        let (keeps, left, right) = (Keeps::of(self.0), self.1.extent(), self.2.extent());
        match (keeps.only_left, keeps.only_right) {
            (false, false) => left.start.max(right.start)..left.end.min(right.end),
            (true, false) => left,
            _ => left.start.min(right.start)..left.end.max(right.end),
        }
    }

    /// Rare values are the commonest, so one side of an intersection is often a single word.
    #[inline(always)]
    fn lone_word(self) -> Option<u64> {
        let (left, right) = self.1.stored().zip(self.2.stored())?;
        let (small, large) =
            if left.words.len() <= right.words.len() { (left, right) } else { (right, left) };
        let &[marker, literal] = small.words else { return None };
        let marker = Marker(marker);
        if !Keeps::of(self.0).is_and() || marker.fill() || marker.literals() != 1 {
            return None;
        }
        Some(match large.slot(marker.run()) {
            Slot::Literal(offset) => literal & large.words[offset],
            Slot::Clean(true) => literal,
            Slot::Clean(false) => 0,
        })
    }

    /// The outermost merge writes straight to the sink.
    #[inline(always)]
    fn drain(self, cpu: Cpu, sink: &mut impl Sink) {
        merge(cpu, self.0, &mut self.1.cursor(cpu), &mut self.2.cursor(cpu), sink);
    }
}

impl Evaluate for Span {
    type Cursor = Self;

    fn cursor(self, _: Cpu) -> Self {
        self
    }

    fn expected_words(self) -> usize {
        0
    }
}
