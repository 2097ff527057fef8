//! The cursor over a stored stream.

use std::hint::cold_path;
use std::mem;
use std::ops::Range;

use super::Bitmap;
use super::cursor::{Cursor, END};
use super::directory::{Directory, STRIDE};
use super::kernels::BLOCK;
use super::marker::{GroupStart, Marker};
use super::view::View;
use super::window::WINDOW;

/// How many directory entries a jump passes one by one before it searches.
const SHORT_JUMP: usize = 24;

/// How many groups a copy passes one by one before it turns to the directory. Most are short.
const SHORT_COPY: usize = 8;

#[derive(Clone, Debug)]
pub struct Reader<'a> {
    words: &'a [u64],
    /// The directory, less some of the entries that were passed.
    ahead: &'a [GroupStart],
    coverage: u64,
    start: u64,
    /// Where the current group's literals start. If `start` is before that, it is in a run of ones.
    run_end: u64,
    /// The group after the current one.
    next: GroupStart,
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
            next: GroupStart::default(),
        };
        reader.walk_to(0);
        reader
    }

    /// Gives `add` each stretch before the end of `window`: its start, a slice that begins with its
    /// words, and their number. Returns a word in `window` that no stretch went past. The reader is
    /// not before `window`, which is at most [`WINDOW`] words long.
    #[inline(always)]
    pub(super) fn spread(
        &mut self,
        window: Range<u64>,
        mut add: impl FnMut(u64, &[u64], usize),
    ) -> u64 {
        static ONES: [u64; WINDOW as usize] = [u64::MAX; _];
        let mut reached = window.start;
        while self.start < window.end {
            reached = self.end().min(window.end);
            let words = if self.start < self.run_end { &ONES } else { self.words_onward() };
            add(self.start, words, (reached - self.start) as usize);
            if reached == self.next.word {
                // Whole groups need none of a cursor's state.
                let (words, mut group) = (self.words, self.next);
                while let Some(marker) = words.get(group.offset).copied().map(Marker)
                    && group.after(marker).word <= window.end
                {
                    if marker.fill() {
                        add(group.word, &ONES, marker.run() as usize);
                    }
                    let literals = &words[group.offset + 1..];
                    add(group.word + marker.run(), literals, marker.literals() as usize);
                    group = group.after(marker);
                }
                (self.next, reached) = (group, group.word);
            }
            self.step_to(reached);
        }
        reached
    }

    /// Reads markers until a group has a stretch at or after `word`, which is not before the next.
    #[inline(always)]
    fn walk_to(&mut self, mut word: u64) {
        while let Some(marker) = self.words.get(self.next.offset).copied().map(Marker) {
            self.run_end = self.next.word + marker.run();
            self.next = self.next.after(marker);
            if word < self.next.word {
                self.start = if marker.fill() { word } else { word.max(self.run_end) };
                if self.start < self.next.word {
                    return;
                }
                word = self.next.word;
            }
        }
        self.exhaust();
    }

    #[inline(always)]
    fn exhaust(&mut self) {
        cold_path();
        self.start = END;
        self.next = GroupStart { word: END, offset: self.words.len() };
    }

    /// Drops and returns the directory entries at or before `word`, in time logarithmic in their
    /// number.
    #[inline(always)]
    fn gallop(&mut self, word: u64) -> &'a [GroupStart] {
        let is_passed = |entry: &GroupStart| entry.word <= word;
        // Most jumps are short, and those need no search.
        let mut count = 0;
        while count < SHORT_JUMP && self.ahead.get(count).is_some_and(is_passed) {
            count += 1;
        }
        if count == SHORT_JUMP {
            cold_path();
            let mut bound = 4 * SHORT_JUMP;
            while self.ahead.get(bound).is_some_and(is_passed) {
                (count, bound) = (bound, bound * 8);
            }
            count += self.ahead[count..bound.min(self.ahead.len())].partition_point(is_passed);
        }
        let passed;
        (passed, self.ahead) = self.ahead.split_at(count);
        passed
    }

    /// Passes the groups that end by `limit`, and enters them in the directory of a copy, where
    /// they lie `shift` words further on, modulo the size of `usize`.
    #[inline(always)]
    fn pass_groups(&mut self, limit: u64, shift: usize, copy: &mut Directory) {
        let moved =
            |group: GroupStart| GroupStart { offset: group.offset.wrapping_add(shift), ..group };
        let pass = |group: &mut GroupStart, words: &[u64], copy: &mut Directory| {
            let Some(&marker) = words.get(group.offset) else { return false };
            let after = group.after(Marker(marker));
            if after.word > limit {
                return false;
            }
            copy.add_group(moved(mem::replace(group, after)));
            true
        };
        for _ in 0..SHORT_COPY {
            if !pass(&mut self.next, self.words, copy) {
                return;
            }
        }
        self.gallop(self.next.word);
        // The last block is walked even if it is whole, to find the last marker.
        if let [whole @ .., last, _] = self.gallop(limit)
            && let Some(head) = whole.first()
        {
            while pass(&mut self.next, &self.words[..head.offset], copy) {}
            copy.entries.extend(whole.iter().copied().map(moved));
            copy.tail_groups = STRIDE;
            self.next = *last;
        }
        while pass(&mut self.next, self.words, copy) {}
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
    fn words_onward(&self) -> &[u64] {
        if self.start < self.run_end {
            return &[u64::MAX; BLOCK];
        }
        &self.words[self.next.offset - (self.next.word - self.start) as usize..]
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
        // Most seeks are short, and pass no entry that the reader has not passed already.
        if self.ahead.first().is_some_and(|entry| entry.word <= word)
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

    /// Only the stretch that the reader is on is encoded anew. The whole groups after it go verbatim,
    /// in one copy with its literals.
    #[inline(always)]
    fn copy_to_bitmap(&mut self, limit: u64, bitmap: &mut Bitmap) {
        while self.start < limit {
            let end = self.end().min(limit);
            let from = self.next.offset - (self.next.word - self.start.max(self.run_end)) as usize;
            let mut len = 0;
            if self.start < self.run_end {
                bitmap.append_ones(self.start, end);
            } else {
                len = (end - self.start) as usize;
                bitmap.announce_literals(self.start, len as u64);
            }
            if end < self.next.word {
                self.start = end;
            } else {
                let shift = bitmap.words.len().wrapping_sub(from);
                self.pass_groups(limit, shift, &mut bitmap.directory);
                bitmap.directory.coverage = self.next.word;
                len = self.next.offset - from;
                self.walk_to(self.next.word);
            }
            bitmap.push_first_of(&self.words[from..], len);
        }
    }
}
