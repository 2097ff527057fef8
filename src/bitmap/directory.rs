//! The skip directory, which lets a reader jump into the middle of a stream.

use std::hint::select_unpredictable;
use std::mem;

use super::Bitmap;
use super::counts::Counts;
use super::marker::{GroupStart, Marker};

/// The most markers that a reader walks over after a jump. Against 8, this makes `contains` about
/// 15% faster and the real data sets 3% larger.
pub(super) const STRIDE: usize = 4;

/// Why some words are not an EWAH stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Malformed {
    #[error("the marker at word {offset} announces {announced} literals, but {present} follow")]
    MissingLiterals { offset: usize, announced: u64, present: usize },
    #[error("the marker at word {offset} reaches past the limit of {limit} uncompressed words")]
    TooLong { offset: usize, limit: u64 },
}

/// Everything that is derived from a stream's words.
#[derive(Clone, Debug, Default)]
pub(crate) struct Directory {
    /// The starts of some groups, ascending and at most [`STRIDE`] groups apart. The first group
    /// is implied, so that a small bitmap allocates nothing here.
    pub(super) entries: Vec<GroupStart>,
    /// How many groups there are from the last entry on.
    pub(super) tail_groups: usize,
    /// The offset of the last marker, if there is one.
    pub(super) last_marker: usize,
    /// How many uncompressed words the stream stands for.
    pub(super) coverage: u64,
    /// Whoever changes the members in place must adjust or reset these.
    pub(super) counts: Counts,
}

impl Directory {
    /// Checks that untrusted `words` are a stream of at most `word_limit` uncompressed words, in
    /// any valid encoding, and derives its directory. Reads the markers only.
    pub(crate) fn of(words: &[u64], word_limit: u64) -> Result<Self, Malformed> {
        Self::inspecting(words, word_limit, |_| {})
    }

    /// As [`of`](Self::of), and shows each marker to `inspect`.
    #[inline]
    pub(super) fn inspecting(
        words: &[u64],
        word_limit: u64,
        mut inspect: impl FnMut(Marker),
    ) -> Result<Self, Malformed> {
        let limit = word_limit.min(Bitmap::LIMIT / 64);
        let mut directory = Self::default();
        let mut group = GroupStart::default();
        while let Some(marker) = words.get(group.offset).copied().map(Marker) {
            let offset = group.offset;
            let (announced, present) = (marker.literals(), words.len() - offset - 1);
            if announced > present as u64 {
                return Err(Malformed::MissingLiterals { offset, announced, present });
            }
            inspect(marker);
            directory.add_group(group);
            group = group.after(marker);
            if group.word > limit {
                return Err(Malformed::TooLong { offset, limit });
            }
        }
        directory.coverage = group.word;
        Ok(directory)
    }

    /// Becomes a clone of `source`, in the memory that it has.
    pub(super) fn copy_from(&mut self, source: &Self) {
        let mut entries = mem::take(&mut self.entries);
        entries.clone_from(&source.entries);
        *self = Self { entries, counts: source.counts.clone(), ..*source };
    }

    /// Notes a new last group.
    #[inline(always)]
    pub(super) fn add_group(&mut self, group: GroupStart) {
        if self.tail_groups == STRIDE {
            self.entries.push(group);
            self.tail_groups = 0;
        }
        self.tail_groups += 1;
        self.last_marker = group.offset;
    }

    /// The last known group that starts at or before uncompressed `word`.
    #[inline]
    pub(super) fn group_before(&self, word: u64) -> GroupStart {
        // Unlike `partition_point`, this ends on the entry itself, and has no branch on the data.
        let mut entries = self.entries.as_slice();
        while entries.len() > 1 {
            let upper = &entries[entries.len() / 2..];
            entries = select_unpredictable(upper[0].word <= word, upper, &entries[..upper.len()]);
        }
        entries
            .first()
            .map_or_else(GroupStart::default, |&entry| GroupStart::default().or_later(entry, word))
    }

    pub(crate) fn size_in_bytes(&self) -> usize {
        size_of_val(self.entries.as_slice())
    }
}
