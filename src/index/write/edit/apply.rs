//! Applies one batch of changes to an index.
//!
//! The new values are first built into a small index of their own, which is then combined with the
//! old one. Old rows keep their numbers, so every set that no change reaches is copied as bytes.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::index::eval::{Mask, Node};
use crate::index::layout::{IdChanges, IdMap, IdsWriter, IndexWriter, NewLog, Overview, memory};
use crate::index::sets::Set;
use crate::index::write::combine::{
    self, ChangeRows, Moves, Overwritten, Part, Role, TagChanges, Target,
};
use crate::index::write::encode::all_rows;
use crate::index::write::log::{LogPart, RepeatRules, combine_logs, find_repeats};
use crate::index::write::stage::{IdList, Staged, threads_for_cells, zone_or_utc};
use crate::index::{EventProblem, IndexError, Repeats, TagIndex};
use crate::sys::threads;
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
#[derive(Clone, Default)]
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

/// Folded names.
pub(super) type Names = HashSet<String>;

/// All that an edit does to one index, beyond giving values and dropping attributes.
#[derive(Clone, Default)]
pub(super) struct Plan {
    pub(super) placement: Placement,
    pub(super) cleared: ClearedRows,
    pub(super) tags: TagChanges,
    /// The events that go, although their profiles stay.
    pub(super) expired: Vec<Arc<Mask>>,
}

/// A batch, built into an index of its own.
pub(super) struct Changes {
    pub(super) index: TagIndex,
    /// The rows of `index` whose cells replace the old values.
    pub(super) replaced: ClearedRows,
    /// Each event's record in the input.
    pub(super) records: Vec<u32>,
    /// The events that lose to one in another part.
    pub(super) lost_events: Option<Mask>,
    /// The zone and the options of the result, if it gets new ones.
    pub(super) zone: Option<TimeZone>,
    pub(super) input_options: Option<Vec<u8>>,
    pub(super) repeats: Repeats,
    pub(super) last_wins: bool,
}

impl Changes {
    /// Other rows, under the same rules.
    pub(super) fn with_index(&self, index: TagIndex) -> Self {
        Self {
            index,
            replaced: ClearedRows::default(),
            records: Vec::new(),
            lost_events: None,
            zone: self.zone.clone(),
            input_options: self.input_options.clone(),
            repeats: self.repeats,
            last_wins: self.last_wins,
        }
    }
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

    /// The plan of an edit that only gives values to the profiles with these ids.
    pub(super) fn plan_for(&self, ids: &IdList) -> Result<Plan, IndexError> {
        Ok(Plan { placement: self.place(ids, Vec::new())?, ..Plan::default() })
    }

    /// Builds `batch` as changes to an index of this form, which loses the `dropped` attributes.
    pub(super) fn encode_changes(
        &self,
        mut batch: Staged,
        lists: Lists,
        dropped: &Names,
    ) -> Result<Changes, IndexError> {
        if self.has_fixed_schema() {
            self.hold_to_schema(&mut batch, dropped)?;
        }
        let attributes = if batch.events.is_some() { &[] } else { &batch.columns[..] };
        let mut replaced = ClearedRows::default();
        for column in attributes.iter().filter(|c| c.shape == Shape::One || lists != Lists::Append)
        {
            let rows = column.cells.records.iter().map(|it| batch.profiles.rows.get(it as usize));
            replaced.insert(fold(&column.name).into_owned(), rows.collect());
        }
        let zone = self.file.lasting_zone()?.or(batch.time_zone.take());
        let input_options = batch.input_options.take_if(|_| batch.events.is_none());
        let (repeats, last_wins, lost_events) = (batch.repeats, batch.last_wins, None);
        let (index, records) = Self::with_every_record(batch)?;
        Ok(Changes {
            index,
            replaced,
            records,
            lost_events,
            zone,
            input_options,
            repeats,
            last_wins,
        })
    }

    /// Makes the edited index, and tells what was overwritten in each of the `counted` attributes.
    pub(super) fn apply(
        &self,
        mut changes: Changes,
        plan: Plan,
        dropped: &Names,
        counted: &[String],
    ) -> Result<(Self, Vec<Overwritten>), IndexError> {
        memory::require(&[&self.file], 0)?;
        let Plan { placement, mut cleared, tags, expired } = plan;
        for (key, mut rows) in changes.replaced.drain() {
            rows.retain_mut(|row| {
                *row = placement.rows[*row as usize];
                *row < self.file.rows()
            });
            rows.extend(cleared.remove(&key).unwrap_or_default());
            cleared.insert(key, rows);
        }
        let log = self.edited_log(&changes, &placement, expired)?;
        let Changes { index: changes, zone, input_options, .. } = changes;
        let (writer, rows) = self.start_edit(&placement, zone.clone(), input_options, log)?;
        let change_rows =
            (!counted.is_empty()).then(|| ChangeRows::new(&placement.rows, self.file.rows()));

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
        let counts = change_rows.map(|rows| count_overwritten(&targets, counted, &cleared, &rows));
        let counts = counts.transpose()?.unwrap_or_default();
        let edited = combine::finish(writer, rows, targets, &tags, |Target { key, pieces }| {
            if let Some(old) = pieces.first_mut().filter(|piece| piece.part.role == Role::Edited) {
                let cleared = Set::of_rows(cleared.get(key).cloned().unwrap_or_default());
                old.lose([cleared, Set::Rows((&placement.deleted).into())]);
            }
            Ok(())
        })?;
        // Dead rows cost every query a little, so they go once they are the majority.
        let is_mostly_dead = edited.len() < u64::from(rows / 2);
        let edited = if is_mostly_dead { Self::merge([&edited])? } else { edited };
        let drops = !dropped.is_empty();
        Ok((if drops { edited.without_options_of_dropped(self)? } else { edited }, counts))
    }

    /// The log with the events of `changes`, and without the `expired` ones and those of deleted profiles.
    fn edited_log(
        &self,
        changes: &Changes,
        placement: &Placement,
        expired: Vec<Arc<Mask>>,
    ) -> Result<Option<NewLog>, IndexError> {
        let Changes { ref records, ref zone, repeats, last_wins, .. } = *changes;
        let (rules, zone) = (RepeatRules { repeats, last_wins, records }, zone.as_ref());
        let (old, new) = (self.file.log(), changes.index.file.log());
        let expired = old.filter(|_| !expired.is_empty()).map(|log| {
            let rows = log.table().rows();
            Mask::of(&Node::or(expired.into_iter().map(|events| Node::known(events, rows))), rows)
        });
        let expired = expired.as_ref();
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
            expired: changes.lost_events.as_ref(),
            role: Role::Changes,
        });
        let rows = self.file.rows() + placement.new_ids.len() as u32;
        let parts = Vec::from_iter(old.into_iter().chain(new));
        let repeats = find_repeats(&parts, zone, rules)?;
        combine_logs(&LogPart::without(&parts, &repeats), rows, zone, None)
    }

    /// Brings each column of `batch` to the kind, scale and shape of the attribute that it changes.
    fn hold_to_schema(&self, batch: &mut Staged, dropped: &Names) -> Result<(), IndexError> {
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

/// What each of the `counted` attributes loses in its `cleared` rows.
fn count_overwritten(
    targets: &[Target<'_>],
    counted: &[String],
    cleared: &ClearedRows,
    change_rows: &ChangeRows,
) -> Result<Vec<Overwritten>, FileError> {
    let by_key: HashMap<_, _> = targets.iter().map(|it| (&it.key, it)).collect();
    let rows_of = |key| cleared.get(key).map_or(&[][..], Vec::as_slice);
    let most = threads_for_cells(counted.iter().map(|key| rows_of(key).len()));
    let count = |key| by_key[key].overwritten(rows_of(key), change_rows);
    threads::map(most, counted.iter(), count).into_iter().collect()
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
