//! Adding and removing members.

use std::ops::RangeBounds;

use super::cursor::{Cursor, END};
use super::sink::Sink;
use super::span::Span;
use super::view::Slot;
use super::{Bitmap, PositionTooLarge};

impl Bitmap {
    /// Adds a member, and tells whether it is new.
    ///
    /// Appending, or setting a bit in a stored word, takes at most logarithmic time. A
    /// position inside a run of zeros rewrites the bitmap, at about the speed of copying it: for
    /// many positions out of order, use `collect` or `extend`.
    ///
    /// # Panics
    /// If `position` is not below [`Bitmap::LIMIT`]. [`try_insert`](Self::try_insert) does not.
    #[track_caller]
    pub fn insert(&mut self, position: u64) -> bool {
        let (word, bit) = (PositionTooLarge::assert(position) / 64, 1 << (position % 64));
        if word >= self.directory.coverage {
            self.append_word(word, bit);
        } else {
            match self.view().slot(word) {
                Slot::Clean(true) => return false,
                Slot::Clean(false) => return self.insert_range(position..=position) == 1,
                Slot::Literal(offset) if self.words[offset] & bit != 0 => return false,
                Slot::Literal(offset) => self.set_bits(offset, bit),
            }
        }
        self.directory.counts.adjust(1);
        true
    }

    /// As [`insert`](Self::insert), for positions that may be too large.
    pub fn try_insert(&mut self, position: u64) -> Result<bool, PositionTooLarge> {
        PositionTooLarge::check(position).map(|position| self.insert(position))
    }

    /// Removes a member, and tells whether it was one.
    ///
    /// Takes logarithmic time, except inside a run of ones, which rewrites the bitmap.
    pub fn remove(&mut self, position: u64) -> bool {
        let bit = 1 << (position % 64);
        match self.view().slot(position / 64) {
            Slot::Clean(fill) => fill && self.remove_range(position..=position) == 1,
            Slot::Literal(offset) if self.words[offset] & bit == 0 => false,
            Slot::Literal(offset) => {
                self.words[offset] &= !bit;
                self.directory.counts.adjust(-1);
                self.trim();
                true
            }
        }
    }

    /// Adds a range of positions, and returns how many are new. An open end stands for the limit.
    ///
    /// A range past the largest member is appended, and any other rewrites the bitmap. Its length
    /// hardly matters: one marker holds 2^38 positions.
    ///
    /// # Panics
    /// If the range holds a position that is not below [`Bitmap::LIMIT`].
    /// [`try_insert_range`](Self::try_insert_range) does not.
    #[track_caller]
    pub fn insert_range(&mut self, range: impl RangeBounds<u64>) -> u64 {
        self.insert_span(Span::of(range))
    }

    /// As [`insert_range`](Self::insert_range). After an error the bitmap is unchanged.
    pub fn try_insert_range(
        &mut self,
        range: impl RangeBounds<u64>,
    ) -> Result<u64, PositionTooLarge> {
        Span::checked(range).map(|range| self.insert_span(range))
    }

    fn insert_span(&mut self, mut range: Span) -> u64 {
        let added = range.len() - (self.lazy() & range).len();
        if added == 0 {
            return 0;
        }
        if range.start() + 1 < self.directory.coverage {
            *self = (self.lazy() | range).to_bitmap();
            return added;
        }
        if range.start() < self.directory.coverage {
            if let Slot::Literal(offset) = self.view().slot(range.start()) {
                self.set_bits(offset, range.words()[0]);
            }
            range.seek(self.directory.coverage);
        }
        self.copy(&mut range, END);
        self.directory.counts.adjust(added as i64);
        added
    }

    /// Removes a range of positions, and returns how many were members. Rewrites the bitmap if any were.
    pub fn remove_range(&mut self, range: impl RangeBounds<u64>) -> u64 {
        let range = Span::clamped(range);
        let removed = (self.lazy() & range).len();
        if removed > 0 {
            *self = (self.lazy() - range).to_bitmap();
        }
        removed
    }

    /// Removes the `n` smallest members, or all if there are fewer. Rewrites the bitmap.
    pub fn remove_smallest(&mut self, n: u64) {
        match self.select(n) {
            Some(first_kept) => _ = self.remove_range(..first_kept),
            None => self.clear(),
        }
    }

    /// Removes the `n` largest members, or all if there are fewer. Rewrites the bitmap.
    pub fn remove_biggest(&mut self, n: u64) {
        if let Some(first_removed) = self.select(self.len().saturating_sub(n)) {
            self.remove_range(first_removed..);
        }
    }

    /// Removes the members in `range` and adds its other positions. An open end stands for the
    /// limit. Rewrites the bitmap.
    ///
    /// ```
    /// # use ewah::Bitmap;
    /// let mut bitmap = Bitmap::from([1, 3, 9]);
    /// bitmap.flip_range(2..5);
    /// assert_eq!(bitmap, Bitmap::from([1, 2, 4, 9]));
    /// ```
    ///
    /// # Panics
    /// If the range holds a position that is not below [`Bitmap::LIMIT`].
    /// [`try_flip_range`](Self::try_flip_range) does not.
    #[track_caller]
    pub fn flip_range(&mut self, range: impl RangeBounds<u64>) {
        PositionTooLarge::or_panic(self.try_flip_range(range));
    }

    /// As [`flip_range`](Self::flip_range). After an error the bitmap is unchanged.
    pub fn try_flip_range(&mut self, range: impl RangeBounds<u64>) -> Result<(), PositionTooLarge> {
        *self = (self.lazy() ^ Span::checked(range)?).to_bitmap();
        Ok(())
    }

    /// Compresses the words that single edits have emptied or filled, and frees spare capacity.
    /// Linear in the compressed size.
    pub fn optimize(&mut self) {
        // A shift encodes every word anew.
        let encoded = &*self >> 0;
        if encoded.size_in_bytes() < self.size_in_bytes() {
            *self = encoded;
        }
        self.words.shrink_to_fit();
        self.directory.entries.shrink_to_fit();
    }

    /// Removes every member.
    pub fn clear(&mut self) {
        *self = Self::new();
    }

    fn set_bits(&mut self, offset: usize, bits: u64) {
        self.words[offset] |= bits;
        // Ascending inserts fill word after word, which should become a run.
        if self.words[offset] == u64::MAX && offset + 1 == self.words.len() {
            let end = self.directory.coverage;
            self.drop_literals(1);
            self.append_ones(end - 1, end);
        }
    }
}
