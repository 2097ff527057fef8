//! What must hold for every [`Bitmap`], checked by the tests and the fuzzer.

use super::directory::STRIDE;
use super::marker::{GroupStart, Marker};
use super::{Bitmap, Directory, Run, Storage, View};

impl<S: Storage> Bitmap<S> {
    /// Panics if the words, the directory or the remembered counts are inconsistent. Not part of the
    /// promised interface.
    #[doc(hidden)]
    pub fn assert_invariants(&self) {
        let directory = &self.directory;
        let derived = Directory::of(&self.words, u64::MAX).expect("a valid stream");
        assert_eq!(directory.coverage, derived.coverage, "coverage");
        assert_eq!(directory.last_marker, derived.last_marker, "last marker");
        let recounted = View::new(&self.words, &derived);
        if let Some(&len) = directory.counts.len.get() {
            assert_eq!(len, recounted.len(), "remembered count");
        }
        if let Some(checkpoints) = directory.counts.checkpoints.get() {
            assert_eq!(**checkpoints, *recounted.checkpoints(), "remembered checkpoints");
        }

        let mut entries = directory.entries.iter().peekable();
        let (mut group, mut groups) = (GroupStart::default(), 0);
        while let Some(&marker) = self.words.get(group.offset) {
            groups = if entries.next_if_eq(&&group).is_some() { 1 } else { groups + 1 };
            assert!(groups <= STRIDE, "directory entries are too far apart");
            let next = group.after(Marker(marker));
            assert!(next.word > group.word, "empty marker at {group:?}");
            group = next;
        }
        assert_eq!(entries.next(), None, "an entry is not the start of a group");
        assert_eq!(directory.tail_groups, groups, "groups after the last entry");

        let last = self.runs().last();
        assert!(!matches!(last, Some(Run::Zeros(_) | Run::Literals([.., 0]))), "trailing zeros");
    }
}
