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
        self.adjust_len(1);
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
                self.adjust_len(-1);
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
    #[track_caller]
    pub fn insert_range(&mut self, range: impl RangeBounds<u64>) -> u64 {
        let mut range = Span::of(range);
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
        self.adjust_len(added as i64);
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

    /// Keeps a remembered member count right.
    fn adjust_len(&mut self, change: i64) {
        if let Some(len) = self.directory.len.get_mut() {
            *len = len.strict_add_signed(change);
        }
    }

    /// Appends positions until one goes back to an earlier word, and returns that one.
    #[inline]
    fn append_ascending(&mut self, positions: &mut impl Iterator<Item = u64>) -> Option<u64> {
        let mut first = positions.next()?;
        while first / 64 + 1 == self.directory.coverage {
            self.insert(first);
            first = positions.next()?;
        }
        let (mut word, mut bits) = (first / 64, 1 << (first % 64));
        if word < self.directory.coverage {
            return Some(first);
        }
        self.directory.len.take();
        loop {
            let next = positions.find(|position| {
                let elsewhere = position / 64 != word;
                if !elsewhere {
                    bits |= 1 << (position % 64);
                }
                elsewhere
            });
            PositionTooLarge::assert(word * 64 + u64::from(u64::trailing_zeros(bits)));
            self.append_word(word, bits);
            match next {
                Some(position) if position / 64 > word => {
                    (word, bits) = (position / 64, 1 << (position % 64));
                }
                _ => return next,
            }
        }
    }
}

/// Takes positions in any order: ascending ones in linear time, others in the time of sorting them
/// plus one rewrite of the bitmap. Panics on a position that is not below [`Bitmap::LIMIT`].
impl Extend<u64> for Bitmap {
    fn extend<I: IntoIterator<Item = u64>>(&mut self, positions: I) {
        let mut positions = positions.into_iter();
        let Some(stray) = self.append_ascending(&mut positions) else { return };
        let mut rest: Vec<u64> = positions.chain([stray]).collect();
        rest.sort_unstable();
        let mut sorted = Self::new();
        sorted.append_ascending(&mut rest.into_iter());
        *self |= sorted;
    }
}

impl<'a> Extend<&'a u64> for Bitmap {
    fn extend<I: IntoIterator<Item = &'a u64>>(&mut self, positions: I) {
        self.extend(positions.into_iter().copied());
    }
}

/// Takes positions in any order, as `extend` does.
impl<T> FromIterator<T> for Bitmap
where
    Self: Extend<T>,
{
    fn from_iter<I: IntoIterator<Item = T>>(positions: I) -> Self {
        let mut bitmap = Self::new();
        bitmap.extend(positions);
        bitmap
    }
}

impl<const N: usize> From<[u64; N]> for Bitmap {
    fn from(positions: [u64; N]) -> Self {
        positions.into_iter().collect()
    }
}
