//! The profiles that an edit changes, adds and deletes.

use foldhash::{HashMap, HashSet};

use crate::index::layout::IdMap;
use crate::index::sets::Set;
use crate::index::write::edit::apply::Placement;
use crate::index::{Builder, IndexError, TagIndex};
use crate::{FileError, Id};

/// A profile of the edit. An id that is deleted and used again gets a new slot.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Slot(usize);

struct Member {
    id: Id,
    /// The row that has its id in the old index.
    old_row: Option<u32>,
}

pub(super) struct Roster<'a> {
    index: &'a TagIndex,
    map: IdMap<'a>,
    live: Set<'a>,
    /// By slot, in order of first mention. `None` once deleted.
    members: Vec<Option<Member>>,
    /// Each id's latest slot, under the key that its spellings share.
    slots: HashMap<Id, Slot>,
    deleted_by_id: HashSet<u32>,
    /// Each ascends.
    deleted_by_query: Vec<Vec<u32>>,
}

impl<'a> Roster<'a> {
    pub(super) fn new(index: &'a TagIndex) -> Result<Self, FileError> {
        Ok(Self {
            index,
            map: index.file.ids()?,
            live: index.file.live()?.load(&index.file)?,
            members: Vec::new(),
            slots: HashMap::default(),
            deleted_by_id: HashSet::default(),
            deleted_by_query: Vec::new(),
        })
    }

    /// Whether a profile has this id by now.
    pub(super) fn contains(&self, id: &Id) -> Result<bool, IndexError> {
        if id.as_str() == Some("") {
            return Err(IndexError::MissingId);
        }
        let is_deleted = |row| {
            self.deleted_by_id.contains(&row)
                || self.deleted_by_query.iter().any(|rows| rows.binary_search(&row).is_ok())
        };
        Ok(self.find(&self.key(id)).is_some()
            || self.old_row(id)?.is_some_and(|row| !is_deleted(row)))
    }

    /// The profile with this id, which is added if there is none.
    pub(super) fn slot(&mut self, id: Id) -> Result<Slot, FileError> {
        let key = self.key(&id);
        if let Some(slot) = self.find(&key) {
            return Ok(slot);
        }
        let slot = Slot(self.members.len());
        self.members.push(Some(Member { old_row: self.old_row(&id)?, id }));
        self.slots.insert(key, slot);
        Ok(slot)
    }

    pub(super) fn delete(&mut self, id: &Id) -> Result<(), FileError> {
        if let Some(slot) = self.find(&self.key(id)) {
            self.members[slot.0] = None;
        }
        self.deleted_by_id.extend(self.old_row(id)?);
        Ok(())
    }

    /// Takes ascending rows of the old index.
    pub(super) fn delete_rows(&mut self, rows: Vec<u32>) {
        for member in &mut self.members {
            member.take_if(|it| it.old_row.is_some_and(|row| rows.binary_search(&row).is_ok()));
        }
        self.deleted_by_query.push(rows);
    }

    /// Adds the profiles that are left to an empty builder, and finds their rows.
    pub(super) fn finish(
        self,
        builder: &mut Builder,
    ) -> Result<(Placement, Positions), IndexError> {
        let mut deleted = self.deleted_by_query.concat();
        deleted.extend(self.deleted_by_id);
        deleted.sort_unstable();
        deleted.dedup();
        let mut records = Vec::new();
        for member in self.members {
            records.push(member.map(|member| builder.add_record(&member.id)).transpose()?);
        }
        let placement = self.index.place(builder.ids(), deleted)?;
        // No two members share an id, so the builder's records are its rows.
        let position = |record| Position { record, row: placement.rows[record as usize] };
        let positions = records.into_iter().map(|record| record.map(position)).collect();
        Ok((placement, Positions(positions)))
    }

    fn key(&self, id: &Id) -> Id {
        match id.as_str() {
            Some(text) => Id::from(&*self.index.id_matching().key(text)),
            None => id.clone(),
        }
    }

    fn find(&self, key: &Id) -> Option<Slot> {
        self.slots.get(key).copied().filter(|slot| self.members[slot.0].is_some())
    }

    fn old_row(&self, id: &Id) -> Result<Option<u32>, FileError> {
        Ok(self.map.row(id)?.filter(|&row| self.live.contains(row)))
    }
}

/// Where a profile ends up.
#[derive(Clone, Copy)]
pub(super) struct Position {
    /// In the builder of the changes.
    pub(super) record: u32,
    /// In the edited index.
    pub(super) row: u32,
}

pub(super) struct Positions(Vec<Option<Position>>);

impl Positions {
    /// `None` if the profile was deleted.
    pub(super) fn get(&self, slot: Slot) -> Option<Position> {
        self.0[slot.0]
    }

    /// The rows of those that were not deleted.
    pub(super) fn rows(&self, slots: impl IntoIterator<Item = Slot>) -> Vec<u32> {
        slots.into_iter().filter_map(|slot| Some(self.get(slot)?.row)).collect()
    }
}
