//! Operations on any number of bitmaps.

use super::Bitmap;
use super::operator::{Or, Xor};
use super::sweep::sweep;
use super::tally::{Folded, counters};
use crate::sys::simd::Cpu;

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
    pub fn union_all<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        union(&Vec::from_iter(sets))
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
    pub fn intersection_all<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        intersection(Vec::from_iter(sets))
    }

    /// The positions in an odd number of the sets: their XOR. It costs as much as
    /// [`union_all`](Self::union_all).
    ///
    /// ```
    /// # use ewah::Bitmap;
    /// let toggles = [Bitmap::from([1, 2]), Bitmap::from([1, 2, 3]), Bitmap::from([2])];
    /// assert_eq!(Bitmap::symmetric_difference_all(&toggles), Bitmap::from([2, 3]));
    /// ```
    pub fn symmetric_difference_all<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        symmetric_difference(&Vec::from_iter(sets))
    }

    /// The positions in the first set and in none of the others, or the empty set if none is given.
    /// At worst it costs as much as [`union_all`](Self::union_all).
    ///
    /// ```
    /// # use ewah::Bitmap;
    /// let (all, left, banned) = (Bitmap::from([1, 2, 3]), Bitmap::from([1]), Bitmap::from([3, 4]));
    /// assert_eq!(Bitmap::difference_all([&all, &left, &banned]), Bitmap::from([2]));
    /// ```
    pub fn difference_all<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sets = sets.into_iter();
        let mut result = sets.next().cloned().unwrap_or_default();
        // Each subtraction rewrites the result, which only a set of its size pays for.
        let mut smaller = Vec::new();
        for set in sets {
            if result.is_empty() {
                return result;
            } else if set.words.len() < result.words.len() {
                smaller.push(set);
            } else {
                result -= set;
            }
        }
        if smaller.is_empty() { result } else { result - union(&smaller) }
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
    pub fn at_least<'a>(threshold: usize, sets: impl IntoIterator<Item = &'a Self>) -> Self {
        at_least(threshold, Vec::from_iter(sets))
    }
}

fn union(sets: &[&Bitmap]) -> Bitmap {
    match *sets {
        [set] => set.clone(),
        [left, right] => left | right,
        _ => sweep(Cpu::best(), sets, |words| Folded::new(Or, words)),
    }
}

fn symmetric_difference(sets: &[&Bitmap]) -> Bitmap {
    match *sets {
        [set] => set.clone(),
        [left, right] => left ^ right,
        _ => sweep(Cpu::best(), sets, |words| Folded::new(Xor, words)),
    }
}

fn at_least(threshold: usize, sets: Vec<&Bitmap>) -> Bitmap {
    match threshold {
        0 | 1 => union(&sets),
        _ if threshold > sets.len() => Bitmap::new(),
        _ if threshold == sets.len() => intersection(sets),
        _ => sweep(Cpu::best(), &sets, |words| counters(threshold, words)),
    }
}

fn intersection(mut sets: Vec<&Bitmap>) -> Bitmap {
    sets.sort_by_key(|set| set.words.len());
    // An intersection can outgrow its operands, by collecting their holes. A result that has done so
    // waits here for another of its size, since rewriting it for each small set would be quadratic.
    let mut waiting: Vec<Bitmap> = Vec::new();
    for set in sets {
        let mut take_peer_of =
            |set: &Bitmap| waiting.pop_if(|last| last.words.len() <= 2 * set.words.len());
        let mut result = take_peer_of(set).map_or_else(|| set.clone(), |peer| peer & set);
        while let Some(peer) = take_peer_of(&result) {
            result &= peer;
        }
        if result.is_empty() {
            return result;
        }
        waiting.push(result);
    }
    waiting.into_iter().rev().reduce(|left, right| left & right).unwrap_or_default()
}
