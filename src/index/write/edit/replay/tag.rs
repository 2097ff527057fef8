//! What an edit does to one tag.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::roster::{Position, Positions, Slot};
use crate::FileError;
use crate::index::write::combine::TagChange;
use crate::index::write::edit::apply::Plan;
use crate::index::write::edit::script::RowsByPart;
use crate::index::write::edit::whole::Whole;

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
    /// These rows, which a query matched at that moment.
    Matched(RowsByPart, Moment),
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

    /// Gives it exactly these rows.
    pub(super) fn reset(&mut self, rows: RowsByPart, now: Moment) {
        let (members, last_dropped) = (Members::Matched(rows, now), self.last_dropped);
        *self = Self { members, last_dropped, ..Self::new(true) };
    }

    /// Drops it, name and all.
    pub(super) fn remove_whole(&mut self, now: Moment) {
        *self = Self { members: Members::Dropped, last_dropped: Some(now), ..Self::new(false) };
    }

    /// Whether a profile that got the tag as an item of a column loses it by a later step.
    pub(super) fn is_lost(&self, slot: Slot, at: Position, given_at: Moment) -> bool {
        let left_out = match &self.members {
            Members::Matched(rows, then) if rows[at.part].binary_search(&at.row).is_err() => {
                Some(*then)
            }
            _ => None,
        };
        [left_out, self.last_dropped, self.removed.get(&slot).copied()]
            .into_iter()
            .any(|lost_at| lost_at > Some(given_at))
    }

    /// Adds what happens to the tag's sets to the `plans` of the parts in which anything does.
    pub(super) fn finish(
        self,
        key: &str,
        spelling: &str,
        positions: &Positions,
        whole: &Whole,
        plans: &mut BTreeMap<usize, Plan>,
    ) -> Result<(), FileError> {
        let mut changes = BTreeMap::<usize, TagChange>::new();
        for (part, rows) in positions.rows(self.added) {
            changes.entry(part).or_default().added = rows;
        }
        for (part, rows) in positions.rows(self.removed.into_keys()) {
            changes.entry(part).or_default().removed = rows;
        }
        let is_matched = matches!(self.members, Members::Matched(..));
        let members = match self.members {
            Members::Stored => Vec::new(),
            Members::Dropped => vec![Vec::new(); whole.count()],
            Members::Matched(rows, _) => rows,
        };
        for (part, mut rows) in members.into_iter().enumerate() {
            if let Some(plan) = plans.get(&part) {
                rows.retain(|row| plan.placement.deleted.binary_search(row).is_err());
            }
            if !rows.is_empty() || whole.parts.open_once(part)?.has_tag(key)? {
                let change = changes.entry(part).or_default();
                (change.members, change.drops) = (Some(rows), self.last_dropped.is_some());
            }
        }
        for change in changes.values_mut() {
            change.settle();
            change.spelling = (!change.added.is_empty()).then(|| spelling.to_owned());
        }
        // A saved audience without members still has a name, which the first part keeps.
        if is_matched && changes.values().all(|change| change.spelling.is_none()) {
            changes.entry(0).or_default().spelling = Some(spelling.to_owned());
        }
        for (part, change) in changes {
            plans.entry(part).or_default().tags.by_key.insert(key.to_owned(), change);
        }
        Ok(())
    }
}
