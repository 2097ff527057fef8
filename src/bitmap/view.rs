//! The borrowed form of a bitmap, which owned and memory-mapped words share.

use std::hint::select_unpredictable;

use super::Bitmap;
use super::directory::{Directory, STRIDE};
use super::marker::{GroupStart, Marker};
use super::runs::{Run, Runs};

/// A stream in any valid encoding, with its directory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View<'a> {
    pub(super) words: &'a [u64],
    pub(super) directory: &'a Directory,
}

/// How one uncompressed word is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slot {
    /// In a run with this fill, or past the end.
    Clean(bool),
    /// Verbatim, at this offset.
    Literal(usize),
}

impl<'a> View<'a> {
    /// `directory` must have been derived from `words`.
    #[inline]
    pub(crate) fn new(words: &'a [u64], directory: &'a Directory) -> Self {
        Self { words, directory }
    }

    /// A copy, for a view that was taken of a bitmap: a foreign stream need not keep its rules.
    pub(super) fn to_bitmap(self) -> Bitmap {
        Bitmap { words: self.words.to_vec(), directory: self.directory.clone() }
    }

    /// Whether the last uncompressed word has no member, given that no marker is empty.
    #[inline]
    pub(super) fn ends_in_zeros(self) -> bool {
        match self.words.get(self.directory.last_marker).copied().map(Marker) {
            None => false,
            Some(last) if last.literals() == 0 => !last.fill(),
            Some(_) => self.words.last() == Some(&0),
        }
    }

    pub(crate) fn max(self) -> Option<u64> {
        // A foreign stream can end in any amount of zeros, so go back entry by entry.
        let mut end = self.words.len();
        self.directory.entries.iter().rev().chain([&GroupStart::default()]).find_map(|entry| {
            let block = &self.words[entry.offset..end];
            end = entry.offset;
            let (mut word, mut max) = (entry.word, None);
            for run in Runs::new(block) {
                max = run.max().map(|highest| word * 64 + highest).or(max);
                word += run.words();
            }
            max
        })
    }

    #[inline]
    pub(crate) fn contains(self, position: u64) -> bool {
        let word = position / 64;
        if word >= self.directory.coverage {
            return false;
        }
        // How far the walk goes is unpredictable, so it takes every step it could need, standing
        // still once it has arrived.
        let step = |group: GroupStart, _| {
            group.or_later(group.after(Marker(self.words[group.offset])), word)
        };
        let group = match self.directory.entries.is_empty() {
            true => (1..self.directory.tail_groups).fold(GroupStart::default(), step),
            false => (1..STRIDE).fold(self.directory.group_before(word), step),
        };
        let marker = Marker(self.words[group.offset]);
        // Inside the run this reads the marker itself, whose lowest bit is the fill.
        let literal = (word + 1 - group.word).saturating_sub(marker.run());
        let bit = select_unpredictable(literal == 0, 0, position % 64);
        self.words[group.offset + literal as usize] >> bit & 1 == 1
    }

    #[inline]
    pub(crate) fn runs(self) -> Runs<'a> {
        Runs::new(self.words)
    }

    /// The runs from exactly uncompressed `word` on, after a logarithmic seek.
    #[inline]
    pub(crate) fn runs_from(self, word: u64) -> impl Iterator<Item = Run<'a>> + use<'a> {
        match self.group_of(word) {
            Some((group, _)) => Runs::within(&self.words[group.offset..], word - group.word),
            None => Runs::new(&[]),
        }
    }

    /// The bits of uncompressed `word`.
    pub(super) fn word(self, word: u64) -> u64 {
        match self.slot(word) {
            Slot::Clean(false) => 0,
            Slot::Clean(true) => u64::MAX,
            Slot::Literal(offset) => self.words[offset],
        }
    }

    #[inline(always)]
    pub(super) fn slot(self, word: u64) -> Slot {
        let Some((group, marker)) = self.group_of(word) else { return Slot::Clean(false) };
        match (word - group.word).checked_sub(marker.run()) {
            Some(index) => Slot::Literal(group.offset + 1 + index as usize),
            None => Slot::Clean(marker.fill()),
        }
    }

    /// The group that stands for uncompressed `word`.
    #[inline(always)]
    pub(super) fn group_of(self, word: u64) -> Option<(GroupStart, Marker)> {
        if word >= self.directory.coverage {
            return None;
        }
        let mut group = self.directory.group_before(word);
        loop {
            let marker = Marker(self.words[group.offset]);
            match group.after(marker) {
                next if next.word <= word => group = next,
                _ => return Some((group, marker)),
            }
        }
    }
}
