//! Applies a batch that was read from data files.

use foldhash::HashMap;

use super::apply::{Lists, Removals};
use crate::index::write::combine::{ChangeRows, Moves, Overwritten, Role};
use crate::index::write::log::{LogPart, RepeatRules, find_repeats};
use crate::index::write::stage::{
    Column, IdList, Numbers, Profiles, Staged, Values, threads_for_cells,
};
use crate::index::{IndexError, TagIndex};
use crate::sys::threads;
use crate::value::text::fold;
use crate::{FileError, Kind};

impl TagIndex {
    /// Adds or changes the profiles of `batch`, and tells what each of its columns overwrote.
    ///
    /// Each cell of a one-valued attribute replaces the old value, even with a missing one. The
    /// batch's input options, if it has any, replace the index's. Its zone is stored if the index
    /// has none.
    pub(crate) fn updated(
        &self,
        mut batch: Staged,
        lists: Lists,
    ) -> Result<(Self, Vec<Overwritten>), IndexError> {
        self.check_id_matching(&batch.profiles)?;
        let (catalogue, mut keys) = (self.file.catalogue()?, Vec::new());
        for column in &mut batch.columns {
            let key = fold(&column.name).into_owned();
            if let Some(held) = catalogue.find(&key)?
                && held.is_declared
                && !column.is_declared
            {
                conform(column, held.kind, &batch.profiles)?;
            }
            keys.push(key);
        }
        let placement = self.place(&batch.profiles.ids, Vec::new())?;
        let change_rows = ChangeRows::new(&placement.rows, self.file.rows());
        let most = threads_for_cells(batch.columns.iter().map(|column| column.cells.len()));
        let removals = Removals { lists, ..Removals::default() };
        self.apply(batch, placement, removals, |targets, cleared| {
            let by_key: HashMap<_, _> = targets.iter().map(|it| (&it.key, it)).collect();
            let counts = threads::map(most, keys.iter(), |key| {
                by_key[key].overwritten(cleared.get(key).map_or(&[], Vec::as_slice), &change_rows)
            });
            counts.into_iter().collect()
        })
    }

    /// Adds the events of `batch`, and a profile for each id that is new.
    pub(crate) fn with_events(&self, batch: Staged) -> Result<Self, IndexError> {
        self.check_id_matching(&batch.profiles)?;
        let placement = self.place(&batch.profiles.ids, Vec::new())?;
        Ok(self.apply(batch, placement, Removals::default(), |_, _| Ok(()))?.0)
    }

    /// A new index, with one event of each event id.
    pub(in crate::index::write) fn without_repeats(
        self,
        rules: RepeatRules<'_>,
    ) -> Result<Self, IndexError> {
        let Some(log) = self.file.log() else { return Ok(self) };
        let all = LogPart { log, profiles: &Moves::Stay, expired: None, role: Role::Changes };
        let Some(repeats) = find_repeats(&[all], self.time_zone(), rules)?.pop().flatten() else {
            return Ok(self);
        };
        let placement = self.place(&IdList::default(), Vec::new())?;
        let removals = Removals { expired: Some(repeats.into()), ..Removals::default() };
        Ok(self.apply(Staged::default(), placement, removals, |_, _| Ok(()))?.0)
    }

    /// The largest number that is an id or, if ewah numbers the profiles, ever was. 0 if none.
    pub(crate) fn highest_id(&self) -> Result<u64, FileError> {
        if let Some(highest) = self.file.overview().numbered_to {
            return Ok(highest);
        }
        let mut ids = self.file.ids_by_row()?;
        ids.try_fold(0, |highest, id| Ok(id?.and_then(|id| id.as_u64()).unwrap_or(0).max(highest)))
    }

    /// Addresses that were told apart by another rule could be one profile twice, or two as one.
    fn check_id_matching(&self, profiles: &Profiles) -> Result<(), IndexError> {
        let Profiles { ids, matching, .. } = profiles;
        if *matching != self.id_matching()
            && (0..ids.len()).any(|row| ids.get(row).is_email_address())
        {
            return Err(IndexError::MixedIdMatching { given: *matching });
        }
        Ok(())
    }
}

/// Brings a column of numbers to the kind that its attribute was declared with.
fn conform(column: &mut Column, kind: Kind, profiles: &Profiles) -> Result<(), IndexError> {
    let (Values::Numbers(given), Some(mut numbers)) = (&column.values, Numbers::new(kind)) else {
        return Ok(());
    };
    if given.kind().widen(kind) == Some(kind) && kind != Kind::Float {
        return Ok(());
    }
    for code in 0..given.keys.len() as u32 {
        match given.value(code) {
            Some(value) if numbers.push_declared(&value) => {}
            Some(value) if let Some(record) = column.cells.first_record_with(code) => {
                return Err(IndexError::misfit(&column.name, kind, profiles.id_of(record), value));
            }
            _ => numbers.push_missing(),
        }
    }
    column.values = Values::Numbers(numbers);
    Ok(())
}
