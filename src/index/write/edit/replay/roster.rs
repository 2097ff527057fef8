//! The profiles that an edit changes, adds and deletes.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::index::layout::IdMap;
use crate::index::sets::Set;
use crate::index::write::edit::apply::Plan;
use crate::index::write::edit::script::RowsByPart;
use crate::index::write::edit::whole::Whole;
use crate::index::write::stage::Profiles;
use crate::index::{Builder, IndexError};
use crate::{FileError, Id};

/// A profile of the edit. An id that is deleted and used again gets a new slot.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Slot(usize);

struct Member {
    id: Id,
    part: usize,
    /// The row that has its id in the old part.
    old_row: Option<u32>,
}

/// A part's ids, and the rows that hold a profile.
type Directory<'a> = (IdMap<'a>, Set<'a>);

pub(super) struct Roster<'a> {
    whole: &'a Whole,
    /// By part, once an id has led to it.
    directories: Vec<OnceCell<Box<Directory<'a>>>>,
    /// By slot, in order of first mention. `None` once deleted.
    members: Vec<Option<Member>>,
    /// Each id's latest slot, under the key that its spellings share.
    slots: HashMap<Id, Slot>,
    /// Parts and rows.
    deleted_by_id: HashSet<(usize, u32)>,
    deleted_by_query: Vec<RowsByPart>,
}

impl<'a> Roster<'a> {
    pub(super) fn new(whole: &'a Whole) -> Self {
        Self {
            whole,
            directories: (0..whole.count()).map(|_| OnceCell::new()).collect(),
            members: Vec::new(),
            slots: HashMap::default(),
            deleted_by_id: HashSet::default(),
            deleted_by_query: Vec::new(),
        }
    }

    /// Whether a profile has this id by now.
    pub(super) fn contains(&self, id: &Id) -> Result<bool, IndexError> {
        if id.as_str() == Some("") {
            return Err(IndexError::MissingId);
        }
        let part = self.whole.part_of(id);
        let is_deleted = |row| {
            self.deleted_by_id.contains(&(part, row))
                || self.deleted_by_query.iter().any(|rows| rows[part].binary_search(&row).is_ok())
        };
        Ok(self.find(&self.key(id)).is_some()
            || self.old_row(part, id)?.is_some_and(|row| !is_deleted(row)))
    }

    /// The profile with this id, which is added if there is none.
    pub(super) fn slot(&mut self, id: Id) -> Result<Slot, FileError> {
        let key = self.key(&id);
        if let Some(slot) = self.find(&key) {
            return Ok(slot);
        }
        let (slot, part) = (Slot(self.members.len()), self.whole.part_of(&id));
        self.members.push(Some(Member { old_row: self.old_row(part, &id)?, id, part }));
        self.slots.insert(key, slot);
        Ok(slot)
    }

    pub(super) fn delete(&mut self, id: &Id) -> Result<(), FileError> {
        if let Some(slot) = self.find(&self.key(id)) {
            self.members[slot.0] = None;
        }
        let part = self.whole.part_of(id);
        self.deleted_by_id.extend(self.old_row(part, id)?.map(|row| (part, row)));
        Ok(())
    }

    pub(super) fn delete_rows(&mut self, rows: RowsByPart) {
        for member in &mut self.members {
            member.take_if(|Member { part, old_row, .. }| {
                old_row.is_some_and(|row| rows[*part].binary_search(&row).is_ok())
            });
        }
        self.deleted_by_query.push(rows);
    }

    /// Adds the profiles that are left to an empty builder, and finds their rows. Each part that
    /// has one of them, or loses a profile, gets a plan.
    pub(super) fn finish(
        mut self,
        builder: &mut Builder,
    ) -> Result<(BTreeMap<usize, Plan>, Positions), IndexError> {
        let (whole, mut deleted) = (self.whole, self.take_deleted());
        let (mut shares, mut positions) = (BTreeMap::new(), Vec::new());
        for member in &self.members {
            let Some(Member { id, part, .. }) = member else {
                positions.push(None);
                continue;
            };
            // No two members share an id, so their records are their rows in the batch.
            let record = builder.add_record(id)?;
            let share =
                shares.entry(*part).or_insert_with(|| Profiles::new(whole.form.id_matching()));
            let row = if whole.count() == 1 { record } else { share.push(id)? };
            positions.push(Some(Position { record, part: *part, row, is_new: false }));
        }
        let mut plans = BTreeMap::<usize, Plan>::new();
        for (part, share) in shares {
            let ids = if whole.count() == 1 { builder.ids() } else { &share.ids };
            let deleted = deleted.remove(&part).unwrap_or_default();
            plans.entry(part).or_default().placement =
                whole.parts.open(part)?.place(ids, deleted)?;
        }
        for (part, rows) in deleted {
            plans.entry(part).or_default().placement.deleted = rows;
        }
        for position in positions.iter_mut().flatten() {
            position.row = plans[&position.part].placement.rows[position.row as usize];
            position.is_new = position.row >= whole.parts.open(position.part)?.file.rows();
        }
        Ok((plans, Positions(positions)))
    }

    /// The ascending rows of each part that loses any.
    fn take_deleted(&mut self) -> BTreeMap<usize, Vec<u32>> {
        let mut deleted = BTreeMap::<usize, Vec<u32>>::new();
        let by_query =
            self.deleted_by_query.drain(..).flat_map(|rows| rows.into_iter().enumerate());
        for (part, rows) in by_query.filter(|(_, rows)| !rows.is_empty()) {
            deleted.entry(part).or_default().extend(rows);
        }
        for (part, row) in self.deleted_by_id.drain() {
            deleted.entry(part).or_default().push(row);
        }
        for rows in deleted.values_mut() {
            rows.sort_unstable();
            rows.dedup();
        }
        deleted
    }

    fn key(&self, id: &Id) -> Id {
        match id.as_str() {
            Some(text) => Id::from(&*self.whole.form.id_matching().key(text)),
            None => id.clone(),
        }
    }

    fn find(&self, key: &Id) -> Option<Slot> {
        self.slots.get(key).copied().filter(|slot| self.members[slot.0].is_some())
    }

    fn old_row(&self, part: usize, id: &Id) -> Result<Option<u32>, FileError> {
        let (map, live) = match self.directories[part].get() {
            Some(directory) => &**directory,
            None => {
                let file = &self.whole.parts.open(part)?.file;
                let directory = Box::new((file.ids()?, file.live()?.load(file)?));
                &**self.directories[part].get_or_init(|| directory)
            }
        };
        Ok(map.row(id)?.filter(|&row| live.contains(row)))
    }
}

/// Where a profile ends up.
#[derive(Clone, Copy)]
pub(super) struct Position {
    /// In the builder of the changes.
    pub(super) record: u32,
    pub(super) part: usize,
    /// In the edited part.
    pub(super) row: u32,
    /// Whether the edit adds that row.
    pub(super) is_new: bool,
}

pub(super) struct Positions(Vec<Option<Position>>);

impl Positions {
    /// `None` if the profile was deleted.
    pub(super) fn get(&self, slot: Slot) -> Option<Position> {
        self.0[slot.0]
    }

    /// By part, the rows of those that were not deleted.
    pub(super) fn rows(&self, slots: impl IntoIterator<Item = Slot>) -> BTreeMap<usize, Vec<u32>> {
        rows_by_part(slots.into_iter().filter_map(|slot| self.get(slot)))
    }
}

pub(super) fn rows_by_part(positions: impl Iterator<Item = Position>) -> BTreeMap<usize, Vec<u32>> {
    let mut rows = BTreeMap::<usize, Vec<u32>>::new();
    for position in positions {
        rows.entry(position.part).or_default().push(position.row);
    }
    rows
}
