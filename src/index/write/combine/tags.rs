//! Changes to single tags, which reach into whichever columns hold them.

use std::collections::BTreeMap;

use super::Target;
use crate::FileError;
use crate::index::layout::Storage;
use crate::index::sets::Set;

#[derive(Clone, Default)]
pub(in crate::index) struct TagChanges {
    /// By folded name.
    pub(in crate::index) by_key: BTreeMap<String, TagChange>,
    pub(in crate::index) unused: UnusedTags,
}

/// What becomes of the tags that have no members in the result.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::index) enum UnusedTags {
    /// A tag stays when its last member goes, where any other value leaves no trace.
    #[default]
    Keep,
    /// Only those stay that had none before.
    KeepEarlier,
    Drop,
}

/// What happens to one tag, in this order: it is dropped, it is given exactly some members, rows are
/// removed, and rows are added. The rows are those of the result.
#[derive(Clone, Default)]
pub(in crate::index) struct TagChange {
    pub(in crate::index) drops: bool,
    pub(in crate::index) members: Option<Vec<u32>>,
    pub(in crate::index) removed: Vec<u32>,
    pub(in crate::index) added: Vec<u32>,
    /// The name, if the tag is to be in the column without one, which takes all new members.
    pub(in crate::index) spelling: Option<String>,
}

/// A [`TagChange`] as one column sees it.
pub(super) struct Applied<'a> {
    pub(super) key: &'a str,
    pub(super) change: &'a TagChange,
    /// Set only for the column that takes the added rows.
    pub(super) spelling: Option<&'a str>,
}

impl TagChanges {
    /// The changes that concern a column of tags, sorted by key.
    pub(super) fn within(&self, target: &Target<'_>) -> Result<Vec<Applied<'_>>, FileError> {
        let mut applied = Vec::new();
        for (key, change) in &self.by_key {
            let spelling = change.spelling.as_deref().filter(|_| target.key.is_empty());
            let mut applies = spelling.is_some();
            for piece in target.pieces.iter().filter(|_| change.takes_away()) {
                if let Storage::Dictionary(tags) = piece.column.storage {
                    applies |= tags.find(key)?.is_some();
                }
            }
            applied.extend(applies.then_some(Applied { key, change, spelling }));
        }
        Ok(applied)
    }
}

impl TagChange {
    /// Readies the lists for use, once all rows are in. `members` must already ascend.
    pub(in crate::index) fn settle(&mut self) {
        self.removed.sort_unstable();
        if let Some(members) = &mut self.members {
            members.retain(|row| self.removed.binary_search(row).is_err());
            self.added.extend_from_slice(members);
        }
    }

    pub(in crate::index) fn takes_away(&self) -> bool {
        self.drops || self.members.is_some() || !self.removed.is_empty()
    }

    /// What stays of the tag's members in one column.
    pub(super) fn kept<'a>(&self, members: Set<'a>) -> Set<'a> {
        if !self.takes_away() {
            return members;
        }
        let stays = |row: &u32| match &self.members {
            Some(only) => only.binary_search(row).is_ok(),
            None => self.removed.binary_search(row).is_err(),
        };
        let mut rows = Vec::new();
        members.for_each(|row| rows.extend(Some(row).filter(stays)));
        Set::Rows(rows.into())
    }
}
