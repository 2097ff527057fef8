//! The set operators, and the comparisons and counts that need no result built.

use std::hash::{Hash, Hasher};
use std::ops::{
    BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, RangeBounds, Sub, SubAssign,
};

use super::lazy::{Binary, Expression, Lazy};
use super::operator::{And, AndNot, Or, Xor};
use super::span::Span;
use super::{Bitmap, PositionTooLarge, Run, Storage, View};

/// Implements an operator for lazy expressions, and for bitmaps in every owned and borrowed pairing.
macro_rules! operator {
    ($operator:ident: $Op:ident::$op:ident, $Assign:ident::$assign:ident, $len:ident, $doc:literal) => {
        impl<L: Expression, R: Expression> $Op<R> for Lazy<L> {
            type Output = Lazy<Binary<$operator, L, R>>;

            fn $op(self, other: R) -> Self::Output {
                Lazy(Binary($operator, self.0, other))
            }
        }

        // The merges are compiled here, once for all pairings.
        impl $Op for View<'_> {
            type Output = Bitmap;

            fn $op(self, other: Self) -> Bitmap {
                Lazy(self).$op(other).to_bitmap()
            }
        }

        impl View<'_> {
            fn $len(self, other: Self) -> u64 {
                Lazy(self).$op(other).len()
            }
        }

        operator!(@pairs $Op::$op, $doc:
            (&Bitmap<S>, &Bitmap<T>),
            (&Bitmap<S>, Bitmap<T>),
            (Bitmap<S>, &Bitmap<T>),
            (Bitmap<S>, Bitmap<T>)
        );
        operator!(@assign $Assign::$assign, $op: Bitmap<T>, &Bitmap<T>);

        impl<S: Storage> Bitmap<S> {
            #[doc = concat!("How many positions are in ", $doc, ". Builds nothing.")]
            pub fn $len(&self, other: &Bitmap<impl Storage>) -> u64 {
                self.view().$len(other.view())
            }
        }
    };
    (@pairs $Op:ident::$op:ident, $doc:literal: $(($Left:ty, $Right:ty)),*) => {$(
        impl<S: Storage, T: Storage> $Op<$Right> for $Left {
            type Output = Bitmap;

            #[doc = concat!("The positions in ", $doc, ".")]
            fn $op(self, other: $Right) -> Bitmap {
                self.view().$op(other.view())
            }
        }
    )*};
    (@assign $Assign:ident::$assign:ident, $op:ident: $($Right:ty),*) => {$(
        impl<T: Storage> $Assign<$Right> for Bitmap {
            fn $assign(&mut self, other: $Right) {
                *self = self.view().$op(other.view());
            }
        }
    )*};
}

operator!(And: BitAnd::bitand, BitAndAssign::bitand_assign, intersection_len, "both sets");
operator!(Or: BitOr::bitor, BitOrAssign::bitor_assign, union_len, "either set");
operator!(Xor: BitXor::bitxor, BitXorAssign::bitxor_assign, symmetric_difference_len, "exactly one of the sets");
operator!(AndNot: Sub::sub, SubAssign::sub_assign, difference_len, "this set but not in the other");

impl<S: Storage> Bitmap<S> {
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
    pub fn complement(&self, universe: u64) -> Bitmap {
        Lazy(self.view()).complement(universe).to_bitmap()
    }

    /// As [`complement`](Self::complement), for a `universe` that may be too large.
    pub fn try_complement(&self, universe: u64) -> Result<Bitmap, PositionTooLarge> {
        Lazy(self.view()).try_complement(universe).map(Lazy::to_bitmap)
    }

    /// Whether every position in `range` is a member. An open end stands for the limit. Seeks in
    /// logarithmic time, and stops at the first gap.
    pub fn contains_range(&self, range: impl RangeBounds<u64>) -> bool {
        Span::checked(range).is_ok_and(|range| (Lazy(range) - self.view()).is_empty())
    }

    /// Whether the sets share no member. Stops at the first that they share.
    pub fn is_disjoint(&self, other: &Bitmap<impl Storage>) -> bool {
        self.view().is_disjoint(other.view())
    }

    /// Whether `other` has every member of this set. Stops at the first that it lacks.
    pub fn is_subset(&self, other: &Bitmap<impl Storage>) -> bool {
        self.view().is_subset(other.view())
    }

    /// Whether this set has every member of `other`. Stops at the first that it lacks.
    pub fn is_superset(&self, other: &Bitmap<impl Storage>) -> bool {
        other.is_subset(self)
    }
}

impl View<'_> {
    fn is_disjoint(self, other: Self) -> bool {
        (Lazy(self) & other).is_empty()
    }

    fn is_subset(self, other: Self) -> bool {
        (Lazy(self) - other).is_empty()
    }

    /// Neither may end in zeros.
    fn equals(self, other: Self) -> bool {
        self.directory.coverage == other.directory.coverage
            && (self.words == other.words || (Lazy(self) ^ other).is_empty())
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
impl<S: Storage, T: Storage> PartialEq<Bitmap<T>> for Bitmap<S> {
    fn eq(&self, other: &Bitmap<T>) -> bool {
        self.view().equals(other.view())
    }
}

impl<S: Storage> Eq for Bitmap<S> {}

/// Depends on the members alone, as equality does. Linear in the compressed size.
impl<S: Storage> Hash for Bitmap<S> {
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
