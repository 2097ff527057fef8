//! The set operators, and the comparisons and counts that need no result built.

use std::hash::{Hash, Hasher};
use std::ops::{
    BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, RangeBounds, Sub, SubAssign,
};

use super::lazy::{Binary, Expression, Lazy};
use super::operator::{And, AndNot, Or, Xor};
use super::span::Span;
use super::{Bitmap, PositionTooLarge, Run};

/// Implements an operator for lazy expressions, and for bitmaps in every owned and borrowed pairing.
macro_rules! operator {
    ($operator:ident: $Op:ident::$op:ident, $Assign:ident::$assign:ident, $len:ident, $doc:literal) => {
        impl<L: Expression, R: Expression> $Op<R> for Lazy<L> {
            type Output = Lazy<Binary<$operator, L, R>>;

            fn $op(self, other: R) -> Self::Output {
                Lazy(Binary($operator, self.0, other))
            }
        }

        impl $Op<&Bitmap> for &Bitmap {
            type Output = Bitmap;

            #[doc = concat!("The positions in ", $doc, ".")]
            fn $op(self, other: &Bitmap) -> Bitmap {
                self.lazy().$op(other).to_bitmap()
            }
        }

        operator!(@owned $Op::$op: (Bitmap, Bitmap), (Bitmap, &Bitmap), (&Bitmap, Bitmap));
        operator!(@assign $Assign::$assign, $op: Bitmap, &Bitmap);

        impl Bitmap {
            #[doc = concat!("How many positions are in ", $doc, ". Builds nothing.")]
            pub fn $len(&self, other: &Self) -> u64 {
                self.lazy().$op(other).len()
            }
        }
    };
    (@owned $Op:ident::$op:ident: $(($Left:ty, $Right:ty)),*) => {$(
        impl $Op<$Right> for $Left {
            type Output = Bitmap;

            fn $op(self, other: $Right) -> Bitmap {
                <&Bitmap as $Op<&Bitmap>>::$op(&self, &other)
            }
        }
    )*};
    (@assign $Assign:ident::$assign:ident, $op:ident: $($Right:ty),*) => {$(
        impl $Assign<$Right> for Bitmap {
            fn $assign(&mut self, other: $Right) {
                *self = (&*self).$op(other);
            }
        }
    )*};
}

operator!(And: BitAnd::bitand, BitAndAssign::bitand_assign, intersection_len, "both sets");
operator!(Or: BitOr::bitor, BitOrAssign::bitor_assign, union_len, "either set");
operator!(Xor: BitXor::bitxor, BitXorAssign::bitxor_assign, symmetric_difference_len, "exactly one of the sets");
operator!(AndNot: Sub::sub, SubAssign::sub_assign, difference_len, "this set but not in the other");

impl Bitmap {
    /// Starts an expression that is evaluated in one pass, with no bitmap in between. See [`Lazy`].
    pub fn lazy(&self) -> Lazy<&Self> {
        Lazy(self)
    }

    /// NOT: the positions in `0..universe` that are not members. Linear in the compressed size.
    ///
    /// ```
    /// # use ewah::Bitmap;
    /// assert_eq!(Bitmap::from([0, 2, 7]).complement(5), Bitmap::from([1, 3, 4]));
    /// ```
    ///
    /// # Panics
    /// If `universe` is above [`Bitmap::LIMIT`]. [`try_complement`](Self::try_complement) does not.
    #[must_use]
    #[track_caller]
    pub fn complement(&self, universe: u64) -> Self {
        self.lazy().complement(universe).to_bitmap()
    }

    /// As [`complement`](Self::complement), for a `universe` that may be too large.
    pub fn try_complement(&self, universe: u64) -> Result<Self, PositionTooLarge> {
        self.lazy().try_complement(universe).map(Lazy::to_bitmap)
    }

    /// Whether every position in `range` is a member. An open end stands for the limit. Seeks in
    /// logarithmic time, and stops at the first gap.
    pub fn contains_range(&self, range: impl RangeBounds<u64>) -> bool {
        Span::checked(range).is_ok_and(|range| (Lazy(range) - self).is_empty())
    }

    /// Whether the sets share no member. Stops at the first that they share.
    pub fn is_disjoint(&self, other: &Self) -> bool {
        (self.lazy() & other).is_empty()
    }

    /// Whether `other` has every member of this set. Stops at the first that it lacks.
    pub fn is_subset(&self, other: &Self) -> bool {
        (self.lazy() - other).is_empty()
    }

    /// Whether this set has every member of `other`. Stops at the first that it lacks.
    pub fn is_superset(&self, other: &Self) -> bool {
        other.is_subset(self)
    }
}

impl<E: Expression> Lazy<E> {
    /// As [`complement`](Self::complement), for a `universe` that may be too large.
    pub fn try_complement(
        self,
        universe: u64,
    ) -> Result<Lazy<impl Expression + use<E>>, PositionTooLarge> {
        Span::checked(..universe).map(|_| self.complement(universe))
    }
}

/// Sets are equal if their members are, however they are encoded.
impl PartialEq for Bitmap {
    fn eq(&self, other: &Self) -> bool {
        self.directory.coverage == other.directory.coverage
            && (self.words == other.words || (self.lazy() ^ other).is_empty())
    }
}

impl Eq for Bitmap {}

/// Depends on the members alone, as equality does. Linear in the compressed size.
impl Hash for Bitmap {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // The uncompressed words that differ from the one before are the same in every encoding.
        let (mut index, mut previous) = (0, 0);
        let mut repeat = |word: u64, times: u64| {
            if word != previous {
                (index, word).hash(state);
            }
            (index, previous) = (index + times, word);
        };
        for run in self.runs() {
            match run {
                Run::Zeros(words) => repeat(0, words),
                Run::Ones(words) => repeat(u64::MAX, words),
                Run::Literals(words) => {
                    for &word in words {
                        repeat(word, 1);
                    }
                }
            }
        }
        repeat(0, 1);
        // No index is this large, so one set's input is never the start of another's.
        state.write_u64(u64::MAX);
    }
}
