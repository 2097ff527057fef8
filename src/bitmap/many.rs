//! Operations on any number of bitmaps.

use std::borrow::Borrow;

use super::operator::{Or, Xor};
use super::sweep::sweep;
use super::tally::{Folded, counters};
use super::{Bitmap, Storage, View};
use crate::sys::simd::Cpu;

/// Operations on many sets. They take bitmaps or [views](super::BitmapView), by value or by
/// reference, and hold all of them at once. To mix the two, use [`as_view`](Self::as_view).
impl Bitmap {
    /// The positions in any of the sets.
    ///
    /// Each set is read once and no run is expanded: O(n log m) for m sets of n compressed words in
    /// all, where a chain of `|` takes O(n m).
    ///
    /// ```
    /// # use ewah::Bitmap;
    /// let days = [Bitmap::from([1, 2]), Bitmap::from([2, 3]), Bitmap::from([9])];
    /// assert_eq!(Bitmap::union_all(&days), Bitmap::from([1, 2, 3, 9]));
    /// ```
    pub fn union_all<S: Storage>(sets: impl IntoIterator<Item: Borrow<Bitmap<S>>>) -> Self {
        union(&views(&Vec::from_iter(sets)))
    }

    /// The positions in every one of the sets, or the empty set if none is given.
    ///
    /// It starts with the smallest sets, and stops once nothing is left. At worst it costs as much
    /// as [`union_all`](Self::union_all).
    ///
    /// ```
    /// # use ewah::Bitmap;
    /// let days = [Bitmap::from([1, 2]), Bitmap::from([2, 3]), Bitmap::from([2, 9])];
    /// assert_eq!(Bitmap::intersection_all(&days), Bitmap::from([2]));
    /// ```
    pub fn intersection_all<S: Storage>(sets: impl IntoIterator<Item: Borrow<Bitmap<S>>>) -> Self {
        intersection(views(&Vec::from_iter(sets)))
    }

    /// The positions in an odd number of the sets: their XOR. It costs as much as
    /// [`union_all`](Self::union_all).
    ///
    /// ```
    /// # use ewah::Bitmap;
    /// let toggles = [Bitmap::from([1, 2]), Bitmap::from([1, 2, 3]), Bitmap::from([2])];
    /// assert_eq!(Bitmap::symmetric_difference_all(&toggles), Bitmap::from([2, 3]));
    /// ```
    pub fn symmetric_difference_all<S: Storage>(
        sets: impl IntoIterator<Item: Borrow<Bitmap<S>>>,
    ) -> Self {
        symmetric_difference(&views(&Vec::from_iter(sets)))
    }

    /// The positions in the first set and in none of the others, or the empty set if none is given.
    /// At worst it costs as much as [`union_all`](Self::union_all).
    ///
    /// ```
    /// # use ewah::Bitmap;
    /// let (all, left, banned) = (Bitmap::from([1, 2, 3]), Bitmap::from([1]), Bitmap::from([3, 4]));
    /// assert_eq!(Bitmap::difference_all([&all, &left, &banned]), Bitmap::from([2]));
    /// ```
    pub fn difference_all<S: Storage>(sets: impl IntoIterator<Item: Borrow<Bitmap<S>>>) -> Self {
        difference(&views(&Vec::from_iter(sets)))
    }

    /// The positions in at least `threshold` of the sets. A set that is given twice counts twice.
    /// A position in no set is never returned, so a threshold of 0 gives the union, as 1 does.
    ///
    /// It costs as much as [`union_all`](Self::union_all), times log `threshold`.
    ///
    /// ```
    /// # use ewah::Bitmap;
    /// let days = [Bitmap::from([1, 2]), Bitmap::from([2, 3]), Bitmap::from([2, 3, 9])];
    /// assert_eq!(Bitmap::at_least(2, &days), Bitmap::from([2, 3]));
    /// ```
    pub fn at_least<S: Storage>(
        threshold: usize,
        sets: impl IntoIterator<Item: Borrow<Bitmap<S>>>,
    ) -> Self {
        at_least(threshold, views(&Vec::from_iter(sets)))
    }
}

fn views<'a, S: Storage + 'a>(sets: &'a [impl Borrow<Bitmap<S>>]) -> Vec<View<'a>> {
    sets.iter().map(|set| set.borrow().view()).collect()
}

fn union(sets: &[View<'_>]) -> Bitmap {
    match *sets {
        [set] => set.to_bitmap(),
        [left, right] => left | right,
        _ => sweep(Cpu::best(), sets, |words| Folded::new(Or, words)),
    }
}

fn symmetric_difference(sets: &[View<'_>]) -> Bitmap {
    match *sets {
        [set] => set.to_bitmap(),
        [left, right] => left ^ right,
        _ => sweep(Cpu::best(), sets, |words| Folded::new(Xor, words)),
    }
}

fn difference(sets: &[View<'_>]) -> Bitmap {
    let Some((first, others)) = sets.split_first() else { return Bitmap::new() };
    let mut result = first.to_bitmap();
    // Each subtraction rewrites the result, which only a set of its size pays for.
    let mut smaller = Vec::new();
    for &set in others {
        if result.is_empty() {
            return result;
        } else if set.words.len() < result.words.len() {
            smaller.push(set);
        } else {
            result = result.view() - set;
        }
    }
    if smaller.is_empty() { result } else { result - union(&smaller) }
}

fn at_least(threshold: usize, sets: Vec<View<'_>>) -> Bitmap {
    match threshold {
        0 | 1 => union(&sets),
        _ if threshold > sets.len() => Bitmap::new(),
        _ if threshold == sets.len() => intersection(sets),
        _ => sweep(Cpu::best(), &sets, |words| counters(threshold, words)),
    }
}

fn intersection(mut sets: Vec<View<'_>>) -> Bitmap {
    sets.sort_by_key(|set| set.words.len());
    // An intersection can outgrow its operands, by collecting their holes. A result that has done so
    // waits here for another of its size, since rewriting it for each small set would be quadratic.
    let mut waiting: Vec<Bitmap> = Vec::new();
    for set in sets {
        let mut take_peer_of =
            |set: View<'_>| waiting.pop_if(|last| last.words.len() <= 2 * set.words.len());
        let mut result =
            take_peer_of(set).map_or_else(|| set.to_bitmap(), |peer| peer.view() & set);
        while let Some(peer) = take_peer_of(result.view()) {
            result &= peer;
        }
        if result.is_empty() {
            return result;
        }
        waiting.push(result);
    }
    waiting.into_iter().rev().reduce(|left, right| left & right).unwrap_or_default()
}
