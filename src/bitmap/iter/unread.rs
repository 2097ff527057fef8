//! Walks a stream from both ends.

use std::ops::Range;

use super::bits::Bits;
use crate::bitmap::marker::{GroupStart, Marker};
use crate::bitmap::{Run, View};

/// The uncompressed words that neither end has taken. It borrows nothing, so that it can sit beside
/// a bitmap that the iterator owns: each method is given the same view.
#[derive(Clone, Debug)]
pub(super) struct Unread {
    /// It only ever shrinks.
    pub(super) words: Range<u64>,
    /// A group at or before the first word.
    front: GroupStart,
    /// How many directory entries the back has yet to pass.
    entries: usize,
}

impl Unread {
    #[inline]
    pub(super) fn all(view: View<'_>) -> Self {
        Self {
            words: 0..view.directory.coverage,
            front: GroupStart::default(),
            entries: view.directory.entries.len(),
        }
    }

    /// Drops the words before `word`.
    pub(super) fn start_at(&mut self, view: View<'_>, word: u64) {
        if word > self.words.start {
            self.words.start = word.min(self.words.end);
            self.front = view.directory.group_before(self.words.start);
        }
    }

    /// Drops `word` and the words after it.
    pub(super) fn end_at(&mut self, view: View<'_>, word: u64) {
        if word < self.words.end {
            self.words.end = word.max(self.words.start);
            self.entries = view.directory.entries.partition_point(|entry| entry.word < word);
        }
    }

    #[inline(always)]
    pub(super) fn first_run<'a>(&mut self, view: View<'a>) -> Option<Run<'a>> {
        let first = self.words.clone().next()?;
        Some(run_at(view, &mut self.front, first, &self.words))
    }

    #[inline(always)]
    pub(super) fn last_run<'a>(&mut self, view: View<'a>) -> Option<Run<'a>> {
        let last = self.words.clone().next_back()?;
        let mut entries = &view.directory.entries[..self.entries];
        while let [earlier @ .., entry] = entries
            && entry.word > last
        {
            entries = earlier;
        }
        self.entries = entries.len();
        Some(run_at(view, &mut entries.last().copied().unwrap_or_default(), last, &self.words))
    }

    /// Takes the first word that has a member.
    #[inline]
    pub(super) fn pop_first(&mut self, view: View<'_>) -> Option<Bits> {
        loop {
            let (words, bits) = match self.first_run(view)? {
                Run::Zeros(words) => (words, 0),
                Run::Ones(_) => (1, u64::MAX),
                Run::Literals(literals) => (1, literals[0]),
            };
            self.words.start += words;
            if bits != 0 {
                return Some(Bits::of(self.words.start - 1, bits));
            }
        }
    }

    /// Takes the last word that has a member.
    #[inline]
    pub(super) fn pop_last(&mut self, view: View<'_>) -> Option<Bits> {
        loop {
            let (words, bits) = match self.last_run(view)? {
                Run::Zeros(words) => (words, 0),
                Run::Ones(_) => (1, u64::MAX),
                Run::Literals(literals) => (1, literals[literals.len() - 1]),
            };
            self.words.end -= words;
            if bits != 0 {
                return Some(Bits::of(self.words.end, bits));
            }
        }
    }
}

/// Moves `group` on to the one that holds `word`, and returns the run there, cut to `within`.
#[inline(always)]
fn run_at<'a>(view: View<'a>, group: &mut GroupStart, word: u64, within: &Range<u64>) -> Run<'a> {
    let (marker, next) = loop {
        let marker = Marker(view.words[group.offset]);
        match group.after(marker) {
            next if next.word <= word => *group = next,
            next => break (marker, next),
        }
    };
    let run_end = group.word + marker.run();
    if word < run_end {
        let words = run_end.min(within.end) - group.word.max(within.start);
        return if marker.fill() { Run::Ones(words) } else { Run::Zeros(words) };
    }
    let offset = |word: u64| group.offset + 1 + (word - run_end) as usize;
    Run::Literals(&view.words[offset(run_end.max(within.start))..offset(next.word.min(within.end))])
}
