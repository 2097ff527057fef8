//! What an edit does to one tag.

use foldhash::{HashMap, HashSet};

use super::roster::{Positions, Slot};
use crate::index::write::combine::TagChange;

/// When a change was given. Later ones are greater.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Moment(u64);

impl Moment {
    pub(super) fn advance(&mut self) {
        self.0 += 1;
    }
}

/// Who has the tag, before the changes to single profiles.
enum Members {
    /// Those of the old index.
    Stored,
    /// Nobody, since it was dropped.
    Dropped,
    /// These ascending rows, which a query matched at that moment.
    Matched(Vec<u32>, Moment),
}

pub(super) struct TagEdit {
    exists: bool,
    members: Members,
    last_dropped: Option<Moment>,
    /// These two have the changes since `members` was last set.
    added: HashSet<Slot>,
    /// A removal also reaches the columns of tags, so adding the tag again does not undo it.
    removed: HashMap<Slot, Moment>,
}

impl TagEdit {
    pub(super) fn new(is_stored: bool) -> Self {
        Self {
            exists: is_stored,
            members: Members::Stored,
            last_dropped: None,
            added: HashSet::default(),
            removed: HashMap::default(),
        }
    }

    /// Whether the name is a tag's by now.
    pub(super) fn exists(&self) -> bool {
        self.exists
    }

    /// Notes that a column of tags was given it as an item.
    pub(super) fn note_in_column(&mut self) {
        self.exists = true;
    }

    pub(super) fn add(&mut self, slot: Slot) {
        self.exists = true;
        self.added.insert(slot);
    }

    pub(super) fn remove(&mut self, slot: Slot, now: Moment) {
        self.added.remove(&slot);
        self.removed.insert(slot, now);
    }

    /// Gives it exactly these ascending rows.
    pub(super) fn reset(&mut self, rows: Vec<u32>, now: Moment) {
        let (members, last_dropped) = (Members::Matched(rows, now), self.last_dropped);
        *self = Self { members, last_dropped, ..Self::new(true) };
    }

    /// Drops it, name and all.
    pub(super) fn remove_whole(&mut self, now: Moment) {
        *self = Self { members: Members::Dropped, last_dropped: Some(now), ..Self::new(false) };
    }

    /// Whether a profile that got the tag as an item of a column loses it by a later step.
    pub(super) fn is_lost(&self, slot: Slot, row: u32, given_at: Moment) -> bool {
        let left_out = match &self.members {
            Members::Matched(rows, then) if rows.binary_search(&row).is_err() => Some(*then),
            _ => None,
        };
        [left_out, self.last_dropped, self.removed.get(&slot).copied()]
            .into_iter()
            .any(|lost_at| lost_at > Some(given_at))
    }

    /// What happens to the tag's sets, if anything. `deleted` has ascending rows.
    pub(super) fn finish(
        self,
        spelling: &str,
        positions: &Positions,
        deleted: &[u32],
    ) -> Option<TagChange> {
        let added = positions.rows(self.added);
        let is_named = !added.is_empty() || matches!(self.members, Members::Matched(..));
        let members = match self.members {
            Members::Stored => None,
            Members::Dropped => Some(Vec::new()),
            Members::Matched(mut rows, _) => {
                rows.retain(|row| deleted.binary_search(row).is_err());
                Some(rows)
            }
        };
        let mut change = TagChange {
            drops: self.last_dropped.is_some(),
            members,
            removed: positions.rows(self.removed.into_keys()),
            added,
            spelling: is_named.then(|| spelling.to_owned()),
        };
        change.settle();
        (is_named || change.takes_away()).then_some(change)
    }
}
