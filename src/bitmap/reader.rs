//! The cursor over a stored stream.

use std::ops::Range;

use super::Bitmap;
use super::cursor::{Cursor, END};
use super::directory::STRIDE;
use super::kernels::LANES;
use super::marker::{Marker, Place};
use super::view::View;

#[derive(Clone, Debug)]
pub struct Reader<'a> {
    words: &'a [u64],
    /// The directory, less some of the entries that were passed.
    ahead: &'a [Place],
    coverage: u64,
    start: u64,
    /// Where the current group's literals start. If `start` is before that, it is in a run of ones.
    run_end: u64,
    /// The group after the current one.
    next: Place,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub(super) fn new(view: View<'a>) -> Self {
        let mut reader = Self {
            words: view.words,
            ahead: &view.directory.entries,
            coverage: view.directory.coverage,
            start: 0,
            run_end: 0,
            next: Place::default(),
        };
        reader.walk_to(0);
        reader
    }

    /// Hands `add` all words before the end of `window` with their offsets in it, and returns the word
    /// after the last of them. The reader is not before `window`.
    #[inline(always)]
    pub(super) fn spread(&mut self, window: Range<u64>, mut add: impl FnMut(usize, &[u64])) -> u64 {
        // A copy lives in registers.
        let (mut reader, mut reached) = (self.clone(), window.start);
        while reader.start < window.end {
            let words = reader.words();
            let len = (words.len() as u64).min(window.end - reader.start);
            add((reader.start - window.start) as usize, &words[..len as usize]);
            reached = reader.start + len;
            reader.step_to(reached);
        }
        *self = reader;
        reached
    }

    /// Reads markers until a group has a stretch at or after `word`.
    #[inline(always)]
    fn walk_to(&mut self, word: u64) {
        while let Some(marker) = self.words.get(self.next.offset).copied().map(Marker) {
            let group = self.next;
            self.next = group.after(marker);
            if self.next.word <= word {
                continue;
            }
            self.run_end = group.word + marker.run();
            self.start = word.max(if marker.fill() { group.word } else { self.run_end });
            if self.start < self.next.word {
                return;
            }
        }
        self.exhaust();
    }

    #[inline(always)]
    fn exhaust(&mut self) {
        self.start = END;
        self.next = Place { word: END, offset: self.words.len() };
    }

    /// Drops and returns the directory entries at or before `word`, in time logarithmic in their
    /// number.
    #[inline(always)]
    fn gallop(&mut self, word: u64) -> &'a [Place] {
        let is_passed = |entry: &Place| entry.word <= word;
        // Most jumps are short, and those need no search.
        let mut count = self.ahead.iter().take(2).take_while(|entry| is_passed(entry)).count();
        if count == 2 {
            let mut bound = 8;
            while self.ahead.get(bound).is_some_and(is_passed) {
                (count, bound) = (bound, bound * 8);
            }
            count += self.ahead[count..bound.min(self.ahead.len())].partition_point(is_passed);
        }
        let passed;
        (passed, self.ahead) = self.ahead.split_at(count);
        passed
    }

    /// Copies the next groups verbatim, as many as end by `limit`, with their directory entries.
    /// `bitmap` must end where they start.
    #[inline(always)]
    fn copy_groups(&mut self, limit: u64, bitmap: &mut Bitmap) {
        let (first, copied_to) = (self.next, bitmap.words.len());
        let moved =
            |place: Place| Place { offset: place.offset - first.offset + copied_to, ..place };
        let note_groups = |mut place: Place, words: &[u64], bitmap: &mut Bitmap| {
            while let Some(after) = words.get(place.offset).map(|&word| place.after(Marker(word)))
                && after.word <= limit
            {
                bitmap.directory.add_group(moved(place));
                place = after;
            }
            place
        };

        self.next =
            note_groups(first, &self.words[..self.words.len().min(first.offset + 1)], bitmap);
        if self.next == first {
            return;
        }
        self.gallop(self.next.word);
        // The last block is walked even if it is whole, to find the last marker.
        if let [whole @ .., last, _] = self.gallop(limit)
            && let Some(head) = whole.first()
        {
            note_groups(self.next, &self.words[..head.offset], bitmap);
            bitmap.directory.entries.extend(whole.iter().copied().map(moved));
            bitmap.directory.tail_groups = STRIDE;
            self.next = *last;
        }
        self.next = note_groups(self.next, self.words, bitmap);
        bitmap.words.extend_from_slice(&self.words[first.offset..self.next.offset]);
        bitmap.directory.coverage = self.next.word;
    }
}

impl Cursor for Reader<'_> {
    #[inline(always)]
    fn start(&self) -> u64 {
        self.start
    }

    #[inline(always)]
    fn end(&self) -> u64 {
        if self.start < self.run_end { self.run_end } else { self.next.word }
    }

    #[inline(always)]
    fn literals(&self) -> Option<&[u64]> {
        if self.start < self.run_end {
            return None;
        }
        let left = (self.next.word - self.start) as usize;
        Some(&self.words[self.next.offset - left..self.next.offset])
    }

    #[inline(always)]
    fn seek(&mut self, word: u64) {
        if word < self.next.word {
            self.start = word;
            return;
        }
        if word >= self.coverage {
            return self.exhaust();
        }
        if word > self.next.word
            && let Some(&entry) = self.gallop(word).last()
            && entry.offset > self.next.offset
        {
            self.next = entry;
        }
        self.walk_to(word);
    }

    #[inline(always)]
    fn step_to(&mut self, word: u64) {
        if word < self.next.word {
            self.start = word;
        } else {
            self.walk_to(word);
        }
    }

    #[inline(always)]
    fn copy_to_bitmap(&mut self, limit: u64, bitmap: &mut Bitmap) {
        while self.start < limit {
            let end = self.end().min(limit);
            let (len, unread) = ((end - self.start) as usize, self.next.word - self.start);
            if self.start >= self.run_end
                && len <= LANES
                && let Some(vector) =
                    self.words[self.next.offset - unread as usize..].first_chunk::<LANES>()
            {
                bitmap.append_first_of(self.start, vector, len);
            } else {
                self.emit(end, bitmap);
            }
            if end < self.next.word {
                self.start = end;
            } else {
                self.copy_groups(limit, bitmap);
                self.walk_to(end);
            }
        }
    }
}
