//! The uncompressed set, for universes so dense that there is nothing to compress.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{BitAndAssign, BitOrAssign, BitXorAssign, RangeBounds, SubAssign};

use super::cursor::{Cursor, END};
use super::iter::Bits;
use super::kernels::count_ones;
use super::span::Span;
use super::{Bitmap, Run, Storage, Writer};
use crate::sys::simd::Cpu;

/// A plain set of the positions in `0..universe`, one bit each: all 2^32 integers take 512 MiB.
///
/// Inserts and lookups take constant time in any order, which a [`Bitmap`] cannot offer. The memory
/// is asked for zeroed, so most systems back only the pages that are written.
///
/// ```
/// use ewah::{BitSet, Bitmap};
///
/// let mut seen = BitSet::new(1 << 32)?;
/// assert!(seen.insert(4_000_000_000) && seen.insert(7) && !seen.insert(7));
///
/// let compressed = Bitmap::from(&seen);
/// assert_eq!(compressed, Bitmap::from([7, 4_000_000_000]));
/// # Ok::<(), ewah::bitmap::BitSetError>(())
/// ```
#[derive(Clone, Default)]
pub struct BitSet {
    /// No bit at or past the universe is set.
    words: Vec<u64>,
    universe: u64,
}

/// Why a [`BitSet`] could not be made or added to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BitSetError {
    /// The system refused the memory, or the universe is above [`Bitmap::LIMIT`].
    #[error(
        "cannot allocate {} bytes for a BitSet of {universe} positions; a Bitmap is compressed",
        universe.div_ceil(8)
    )]
    #[non_exhaustive]
    TooLarge {
        /// The universe that was asked for.
        universe: u64,
    },
    /// A position is not below the universe.
    #[error("position {position} is outside the BitSet's 0..{universe}; make its universe larger")]
    #[non_exhaustive]
    Outside {
        /// The position that was refused.
        position: u64,
        /// The set's universe.
        universe: u64,
    },
}

impl BitSet {
    /// An empty set with room for the positions in `0..universe`.
    ///
    /// # Errors
    ///
    /// If the memory cannot be had.
    pub fn new(universe: u64) -> Result<Self, BitSetError> {
        let len = usize::try_from(universe.div_ceil(64)).ok().filter(|_| universe <= Bitmap::LIMIT);
        let words = len.and_then(|len| bytemuck::allocation::try_zeroed_vec(len).ok());
        Ok(Self { words: words.ok_or(BitSetError::TooLarge { universe })?, universe })
    }

    /// The members of `bitmap`, with room for the positions in `0..universe`.
    ///
    /// # Errors
    ///
    /// If a member is not below `universe`, or the memory cannot be had.
    pub fn from_bitmap(bitmap: &Bitmap<impl Storage>, universe: u64) -> Result<Self, BitSetError> {
        if let Some(position) = bitmap.max().filter(|&max| max >= universe) {
            return Err(BitSetError::Outside { position, universe });
        }
        let mut set = Self::new(universe)?;
        let mut rest = &mut set.words[..];
        for run in bitmap.runs() {
            let words;
            (words, rest) = rest.split_at_mut(run.words() as usize);
            match run {
                Run::Zeros(_) => {}
                Run::Ones(_) => words.fill(u64::MAX),
                Run::Literals(literals) => words.copy_from_slice(literals),
            }
        }
        Ok(set)
    }

    /// Every position is below this.
    pub fn universe(&self) -> u64 {
        self.universe
    }

    /// Whether `position` is a member. One outside the universe is not.
    #[inline]
    pub fn contains(&self, position: u64) -> bool {
        position < self.universe && self.words[(position / 64) as usize] >> (position % 64) & 1 == 1
    }

    /// Adds a member, and tells whether it is new.
    ///
    /// # Panics
    ///
    /// If `position` is outside the universe. [`try_insert`](Self::try_insert) does not.
    #[inline]
    #[track_caller]
    pub fn insert(&mut self, position: u64) -> bool {
        match self.try_insert(position) {
            Ok(is_new) => is_new,
            Err(error) => panic!("{error}"),
        }
    }

    /// As [`insert`](Self::insert), for positions that may be outside the universe.
    ///
    /// # Errors
    ///
    /// If `position` is.
    #[inline]
    pub fn try_insert(&mut self, position: u64) -> Result<bool, BitSetError> {
        if position >= self.universe {
            return Err(BitSetError::Outside { position, universe: self.universe });
        }
        let (word, bit) = (&mut self.words[(position / 64) as usize], 1 << (position % 64));
        Ok(std::mem::replace(word, *word | bit) & bit == 0)
    }

    /// Removes a member, and tells whether it was one.
    #[inline]
    pub fn remove(&mut self, position: u64) -> bool {
        let was_member = self.contains(position);
        if was_member {
            self.words[(position / 64) as usize] ^= 1 << (position % 64);
        }
        was_member
    }

    /// Adds the positions of `range` that are in the universe.
    pub fn insert_range(&mut self, range: impl RangeBounds<u64>) {
        self.update_range(range, |word, bits| word | bits);
    }

    /// Removes a range of positions.
    pub fn remove_range(&mut self, range: impl RangeBounds<u64>) {
        self.update_range(range, |word, bits| word & !bits);
    }

    /// Turns members into non-members and back, within `range` and the universe.
    pub fn flip_range(&mut self, range: impl RangeBounds<u64>) {
        self.update_range(range, |word, bits| word ^ bits);
    }

    /// Removes every member.
    pub fn clear(&mut self) {
        self.words.fill(0);
    }

    /// The number of members. It reads every word.
    pub fn len(&self) -> u64 {
        Cpu::best().run(
            #[inline(always)]
            || count_ones(&self.words),
        )
    }

    /// Whether there is no member. It reads up to the first.
    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// The members in ascending order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = u64> + Clone {
        let occupied = self.words.iter().enumerate().filter(|&(_, &word)| word != 0);
        occupied.flat_map(|(index, &word)| Bits::of(index as u64, word))
    }

    /// The bits as they are stored: position `p` is bit `p % 64` of word `p / 64`.
    pub fn as_words(&self) -> &[u64] {
        &self.words
    }

    fn update_range(&mut self, range: impl RangeBounds<u64>, update: impl Fn(u64, u64) -> u64) {
        let range = Span::clamped(range).positions();
        let mut span = Span::clamped(range.start..range.end.min(self.universe));
        while span.start() != END {
            let bits = span.words()[0];
            let words = &mut self.words[span.start() as usize..span.end() as usize];
            for word in words {
                *word = update(*word, bits);
            }
            span.seek(span.end());
        }
    }

    /// The words up to the one with the largest member.
    fn used_words(&self) -> &[u64] {
        &self.words[..self.words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1)]
    }

    fn combine(&mut self, other: &Self, combine: impl Fn(u64, u64) -> u64) {
        self.universe = self.universe.max(other.universe);
        self.words.resize(self.words.len().max(other.words.len()), 0);
        let (shared, rest) = self.words.split_at_mut(other.words.len());
        Cpu::best().run(
            #[inline(always)]
            || {
                for (word, &other) in shared.iter_mut().zip(&other.words) {
                    *word = combine(*word, other);
                }
                for word in rest {
                    *word = combine(*word, 0);
                }
            },
        );
    }
}

macro_rules! assign_operators {
    ($($Assign:ident::$assign:ident: $combine:expr;)*) => {$(
        /// Takes one pass over the words. The universe becomes the larger of the two.
        impl $Assign<&Self> for BitSet {
            fn $assign(&mut self, other: &Self) {
                self.combine(other, $combine);
            }
        }
    )*};
}

assign_operators! {
    BitAndAssign::bitand_assign: |left, right| left & right;
    BitOrAssign::bitor_assign: |left, right| left | right;
    BitXorAssign::bitxor_assign: |left, right| left ^ right;
    SubAssign::sub_assign: |left, right| left & !right;
}

/// Panics on a position outside the universe.
impl Extend<u64> for BitSet {
    fn extend<I: IntoIterator<Item = u64>>(&mut self, positions: I) {
        for position in positions {
            self.insert(position);
        }
    }
}

/// Compresses the set, in one pass over its words.
impl From<&BitSet> for Bitmap {
    fn from(set: &BitSet) -> Self {
        let mut writer = Writer::default();
        writer.push_words(&set.words);
        writer.finish()
    }
}

/// Expands a bitmap into the smallest universe that holds it.
impl<S: Storage> TryFrom<&Bitmap<S>> for BitSet {
    type Error = BitSetError;

    fn try_from(bitmap: &Bitmap<S>) -> Result<Self, BitSetError> {
        Self::from_bitmap(bitmap, bitmap.max().map_or(0, |max| max + 1))
    }
}

/// Sets are equal if their members are, whatever their universes.
impl PartialEq for BitSet {
    fn eq(&self, other: &Self) -> bool {
        self.used_words() == other.used_words()
    }
}

impl Eq for BitSet {}

impl Hash for BitSet {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.used_words().hash(state);
    }
}

impl fmt::Debug for BitSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} within 0..{}", Bitmap::from(self), self.universe)
    }
}
