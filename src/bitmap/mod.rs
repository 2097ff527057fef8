//! The EWAH compressed [`Bitmap`] and its supporting types.
//!
//! A bitmap is a stream of 64-bit words. A *marker* holds a fill bit, the length of a run of words
//! with that fill (32 bits) and the number of verbatim *literal* words that follow (31 bits). This is
//! the layout that JavaEWAH and git use. A small skip directory beside the words lets lookups and
//! intersections jump.

// Storage.
mod append;
mod counts;
mod directory;
mod marker;
mod runs;
mod view;
mod writer;

// Operations: cursors go through a merge into a sink.
mod cursor;
mod kernels;
mod merge;
mod operator;
mod reader;
mod sink;
mod span;
mod sweep;
mod tally;
mod window;

// The public interface.
mod bitset;
mod borrowed;
mod build;
mod edit;
mod error;
mod iter;
mod lazy;
mod many;
mod narrow;
mod ops;
mod shift;

// Exchange with other programs.
mod formats;
#[cfg(feature = "serde")]
mod serde;
mod stored;

mod invariants;
#[cfg(test)]
mod tests;

use std::fmt;

pub use bitset::{BitSet, BitSetError};
pub use borrowed::{BitmapView, Storage};
pub(crate) use directory::Directory;
pub use error::{AppendError, PositionTooLarge};
pub use formats::{Encoded, Format, FormatError, FormatProblem, Location, ParseFormatError};
pub use iter::{IntoIter, Iter, Ranges};
pub use lazy::{Expression, Lazy};
pub use narrow::MemberTooLarge;
pub use runs::{Run, Runs};
pub use stored::ViewError;
pub(crate) use view::View;
pub(crate) use writer::Writer;

/// A compressed set of `u64` positions below 2^53.
///
/// `&`, `|`, `^` and `-` work on the compressed words and never expand a run, so their cost follows
/// the operands' size in bytes and not their number of members.
///
/// ```
/// use ewah::Bitmap;
///
/// let mut active = Bitmap::new();
/// active.insert_range(0..1 << 40);
/// let churned: Bitmap = [7, 3, 1 << 35].into_iter().collect();
///
/// let remaining = &active - &churned;
/// assert_eq!(remaining.len(), (1 << 40) - 3);
/// assert!(remaining.contains(4) && !remaining.contains(7));
/// assert!(remaining.size_in_bytes() < 100);
/// ```
///
/// `Bitmap` alone is the set that owns its words. A [`BitmapView`] borrows them from stored bytes.
pub struct Bitmap<S = Vec<u64>> {
    /// No marker is empty, and the last uncompressed word has a member. Any other word may be
    /// stored either as a literal or in a run.
    words: S,
    directory: Directory,
}

impl Bitmap {
    /// Every position is below this: 2^53.
    pub const LIMIT: u64 = 1 << 53;

    /// The empty set. It does not allocate.
    pub fn new() -> Self {
        Self::default()
    }

    /// Every position below [`Bitmap::LIMIT`], in 384 KiB.
    pub fn full() -> Self {
        Self::new().complement(Self::LIMIT)
    }

    #[inline]
    fn with_room_for(words: usize) -> Self {
        let spare = if words == 0 { 0 } else { append::OVERSHOOT };
        Self { words: Vec::with_capacity(words + spare), ..Self::default() }
    }

    /// Ends a series of appends.
    #[inline]
    fn finished(mut self) -> Self {
        self.trim();
        // A small result of large operands must not hold on to what was reserved for it.
        if self.words.capacity() > 2 * self.words.len() + kernels::BLOCK {
            self.words.shrink_to_fit();
        }
        self
    }
}

/// Reading, which a [`BitmapView`] shares.
impl<S: Storage> Bitmap<S> {
    /// Whether `position` is a member. Logarithmic in the compressed size.
    #[inline]
    pub fn contains(&self, position: u64) -> bool {
        self.view().contains(position)
    }

    /// Whether there is no member. Constant time.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Whether every position below [`Bitmap::LIMIT`] is a member.
    pub fn is_full(&self) -> bool {
        self.directory.coverage == Bitmap::LIMIT / 64 && self.len() == Bitmap::LIMIT
    }

    /// The smallest member. It reads the compressed words up to that one.
    pub fn min(&self) -> Option<u64> {
        self.iter().next()
    }

    /// The largest member. Constant time.
    pub fn max(&self) -> Option<u64> {
        self.view().max()
    }

    /// The runs and literals as they are stored, from position 0 to the word of the largest member.
    ///
    /// How a set is divided into runs is not promised: equal sets can differ here.
    ///
    /// ```
    /// use ewah::{Bitmap, bitmap::Run};
    ///
    /// let bitmap = Bitmap::from([6400, 6402]);
    /// assert!(bitmap.runs().eq([Run::Zeros(100), Run::Literals(&[0b101])]));
    /// ```
    pub fn runs(&self) -> Runs<'_> {
        self.view().runs()
    }

    /// The bytes in the words and the skip directory, without spare capacity or the counts that
    /// [`rank`](Self::rank) keeps.
    pub fn size_in_bytes(&self) -> usize {
        size_of_val(self.words()) + self.directory.size_in_bytes()
    }

    /// The standard EWAH words.
    pub(crate) fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline]
    pub(crate) fn view(&self) -> View<'_> {
        View::new(&self.words, &self.directory)
    }
}

impl Default for Bitmap {
    #[inline]
    fn default() -> Self {
        Self { words: Vec::new(), directory: Directory::default() }
    }
}

impl<S: Storage> Clone for Bitmap<S> {
    fn clone(&self) -> Self {
        Self { words: self.words.clone(), directory: self.directory.clone() }
    }

    /// Reuses this bitmap's memory.
    fn clone_from(&mut self, source: &Self) {
        self.words.clone_from(&source.words);
        self.directory.copy_from(&source.directory);
    }
}

/// Lists the members of a small set, and sums up a large one.
impl<S: Storage> fmt::Debug for Bitmap<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LISTED: u64 = 16;
        match (self.len(), self.min().zip(self.max())) {
            (len, Some((min, max))) if len > LISTED => {
                write!(f, "{{{len} members from {min} to {max}}}")
            }
            _ => f.debug_set().entries(self).finish(),
        }
    }
}
