//! Applies one batch of changes to an index.
//!
//! The new values are first built into a small index of their own, which is then combined with the
//! old one. Old rows keep their numbers, so every set that no change reaches is copied as bytes.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::index::eval::Mask;
use crate::index::layout::{IdChanges, IdMap, IdsWriter, IndexWriter, NewLog, Overview, memory};
use crate::index::sets::Set;
use crate::index::write::combine::{self, Moves, Part, Role, TagChanges, Target};
use crate::index::write::encode::all_rows;
use crate::index::write::log::{LogPart, RepeatRules, combine_logs, find_repeats};
use crate::index::write::stage::{IdList, Staged, zone_or_utc};
use crate::index::{EventProblem, IndexError, TagIndex};
use crate::value::Shape;
use crate::value::text::fold;
use crate::{FileError, Id, TimeZone};

/// What a batch's items do to the lists and tags that a profile has.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Lists {
    /// A cell replaces them, and an empty one clears them.
    Replace,
    /// They stay.
    #[default]
    Append,
}

/// Where the profiles of a batch stand in the edited index.
pub(super) struct Placement {
    /// By the batch's row.
    pub(super) rows: Vec<u32>,
    /// Of those that are new, in order.
    new_ids: Vec<Id>,
    /// Ascending. These rows held profiles, and no longer do.
    pub(super) deleted: Vec<u32>,
}

/// By folded name: the rows whose old values go.
pub(super) type ClearedRows = HashMap<String, Vec<u32>>;

/// All that an edit does beyond giving values.
#[derive(Default)]
pub(super) struct Removals {
    pub(super) lists: Lists,
    pub(super) cleared: ClearedRows,
    /// The folded names of the attributes that go.
    pub(super) dropped: HashSet<String>,
    pub(super) tags: TagChanges,
    /// The events that go, although their profiles stay.
    pub(super) expired: Option<Arc<Mask>>,
}

impl TagIndex {
    /// Finds each of `ids`, or gives it a row at the end. The id of a deleted profile is new again.
    pub(super) fn place(&self, ids: &IdList, deleted: Vec<u32>) -> Result<Placement, IndexError> {
        let file = &*self.file;
        let live = file.live()?.load(file)?;
        let mut placement = Placement { rows: Vec::new(), new_ids: Vec::new(), deleted };
        for (position, found) in (0..).zip(look_up_all(&file.ids()?, ids)?) {
            let stays =
                |row: &u32| live.contains(*row) && placement.deleted.binary_search(row).is_err();
            let row = found.filter(stays).unwrap_or_else(|| {
                placement.new_ids.push(ids.get(position));
                file.rows().saturating_add(placement.new_ids.len() as u32 - 1)
            });
            if u64::from(row) == Self::MAX_PROFILES {
                return Err(IndexError::TooManyProfiles);
            }
            placement.rows.push(row);
        }
        Ok(placement)
    }

    /// Makes the edited index. `inspect` first sees its columns, and the rows whose old values go.
    pub(super) fn apply<T>(
        &self,
        mut batch: Staged,
        placement: Placement,
        removals: Removals,
        inspect: impl FnOnce(&[Target<'_>], &ClearedRows) -> Result<T, FileError>,
    ) -> Result<(Self, T), IndexError> {
        memory::require(&[&self.file], 0)?;
        let Removals { lists, mut cleared, dropped, tags, expired } = removals;
        if self.has_fixed_schema() {
            self.hold_to_schema(&mut batch, &dropped)?;
        }
        let attributes = if batch.events.is_some() { &[] } else { &batch.columns[..] };
        for column in attributes.iter().filter(|c| c.shape == Shape::One || lists != Lists::Append)
        {
            let rows = cleared.entry(fold(&column.name).into_owned()).or_default();
            let row = |record| placement.rows[batch.profiles.rows.get(record as usize) as usize];
            rows.extend(column.cells.records.iter().map(row).filter(|&row| row < self.file.rows()));
        }
        let zone = self.file.lasting_zone()?.or(batch.time_zone.take());
        let input_options = batch.input_options.take_if(|_| batch.events.is_none());
        let (repeats, last_wins) = (batch.repeats, batch.last_wins);
        let (changes, records) = Self::with_every_record(batch)?;
        let rules = RepeatRules { repeats, last_wins, records: &records };
        let log =
            self.edited_log(&changes, &placement, expired.as_deref(), zone.as_ref(), rules)?;
        let (writer, rows) = self.start_edit(&placement, zone.clone(), input_options, log)?;

        let parts = [
            Part { file: &self.file, moves: Moves::Stay, role: Role::Edited },
            Part { file: &changes.file, moves: Moves::To(placement.rows), role: Role::Changes },
        ];
        let is_kept = |part: &Part, key: &str| part.role == Role::Changes || !dropped.contains(key);
        let mut targets = combine::targets(&parts, zone.as_ref(), is_kept)?;
        let names_a_tag = tags.by_key.values().any(|tag| tag.spelling.is_some());
        if names_a_tag && !targets.iter().any(|target| target.key.is_empty()) {
            targets.push(Target { key: String::new(), pieces: Vec::new() });
        }
        let findings = inspect(&targets, &cleared)?;
        let edited = combine::finish(writer, rows, targets, &tags, |Target { key, pieces }| {
            if let Some(old) = pieces.first_mut().filter(|piece| piece.part.role == Role::Edited) {
                let cleared = Set::of_rows(cleared.get(key).cloned().unwrap_or_default());
                old.lose([cleared, Set::Rows((&placement.deleted).into())]);
            }
            Ok(())
        })?;
        // Dead rows cost every query a little, so they go once they are the majority.
        let is_mostly_dead = edited.len() < u64::from(rows / 2);
        Ok((if is_mostly_dead { Self::merge([&edited])? } else { edited }, findings))
    }

    /// The log with the events of `changes`, and without the `expired` ones and those of deleted profiles.
    fn edited_log(
        &self,
        changes: &Self,
        placement: &Placement,
        expired: Option<&Mask>,
        zone: Option<&TimeZone>,
        rules: RepeatRules<'_>,
    ) -> Result<Option<NewLog>, IndexError> {
        let (old, new) = (self.file.log(), changes.file.log());
        let mut moves = Moves::Stay;
        if let Some(old) = old {
            let owners = old.owners()?;
            if placement.deleted.iter().any(|&row| !owners.events_of(row..row + 1).is_empty()) {
                let mut rows = Vec::from_iter(0..self.file.rows());
                for &row in &placement.deleted {
                    rows[row as usize] = Moves::NOWHERE;
                }
                moves = Moves::To(rows);
            } else if new.is_none() && expired.is_none() {
                return Ok(Some(old.kept()?));
            }
        }
        let placed = new.map(|log| (log, Moves::To(placement.rows.clone())));
        let old = old.map(|log| LogPart { log, profiles: &moves, expired, role: Role::Edited });
        let new = (placed.as_ref()).map(|(log, profiles)| LogPart {
            log,
            profiles,
            expired: None,
            role: Role::Changes,
        });
        let rows = self.file.rows() + placement.new_ids.len() as u32;
        let parts = Vec::from_iter(old.into_iter().chain(new));
        let repeats = find_repeats(&parts, zone, rules)?;
        combine_logs(&LogPart::without(&parts, &repeats), rows, zone, None)
    }

    /// Brings each column of `batch` to the kind, scale and shape of the attribute that it changes.
    fn hold_to_schema(
        &self,
        batch: &mut Staged,
        dropped: &HashSet<String>,
    ) -> Result<(), IndexError> {
        let zone = zone_or_utc(self.time_zone().or(batch.time_zone.as_ref()));
        let table = match batch.events {
            Some(_) => self.file.log().ok_or(EventProblem::NotInSchema)?.table(),
            None => &self.file,
        };
        let catalogue = table.catalogue()?;
        for column in batch.columns.iter_mut().filter(|column| !column.name.is_empty()) {
            let key = fold(&column.name);
            match catalogue.find(&key)?.filter(|_| !dropped.contains(&*key)) {
                Some(held) => column.conform(&held.schema(), zone, &batch.profiles)?,
                None => return Err(table.not_in_schema(&column.name)),
            }
        }
        Ok(())
    }

    /// Writes all but the columns, and tells how many rows there are.
    fn start_edit(
        &self,
        placement: &Placement,
        time_zone: Option<TimeZone>,
        input_options: Option<Vec<u8>>,
        log: Option<NewLog>,
    ) -> Result<(IndexWriter, u32), FileError> {
        let (file, Placement { new_ids, deleted, .. }) = (&*self.file, placement);
        let rows = file.rows() + new_ids.len() as u32;
        let mut live = all_rows(rows);
        let mut remove = |row: u32| live[row as usize / 64] &= !(1 << (row % 64));
        file.dead_rows()?
            .rows_after(0)
            .take_while(|&row| row < file.rows())
            .chain(deleted.iter().copied())
            .for_each(&mut remove);

        let old = file.overview();
        let highest = |highest| new_ids.iter().filter_map(Id::as_u64).fold(highest, u64::max);
        let numbered_to = old.numbered_to.map(highest);
        let overview = Overview { rows, numbered_to, time_zone, ..old.clone() };
        let mut writer = IndexWriter::new(
            &overview,
            &live,
            input_options.as_deref().or(file.input_option_bytes()?),
            log,
        )?;
        // A little to spare, for what the edit adds.
        let old_size = file.container().bytes().len();
        writer.reserve(old_size + old_size / 64);
        if new_ids.is_empty() && deleted.is_empty() {
            writer.copy_ids(file)?;
        } else if !writer.patch_ids(file, IdChanges { added: new_ids, deleted, live: &live })? {
            let mut ids = IdsWriter::default();
            let mut deleted = deleted.iter().peekable();
            for (row, id) in (0..).zip(file.ids_by_row()?) {
                ids.push(id?.as_ref().filter(|_| deleted.next_if_eq(&&row).is_none()));
            }
            new_ids.iter().for_each(|id| ids.push(Some(id)));
            writer.ids_from(ids);
        }
        Ok((writer, rows))
    }
}

/// The row that each of `ids` has or had.
fn look_up_all(map: &IdMap<'_>, ids: &IdList) -> Result<Vec<Option<u32>>, FileError> {
    let mut positions = Vec::from_iter(0..ids.len());
    // In ascending order, each binary search finds most of its path in the cache.
    if let IdList::Numbers(numbers) = ids {
        positions.sort_unstable_by_key(|&position| numbers.ids[position as usize]);
    }
    let mut rows = vec![None; positions.len()];
    for position in positions {
        rows[position as usize] = map.row(&ids.get(position))?;
    }
    Ok(rows)
}
