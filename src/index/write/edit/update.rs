//! Applies a batch that was read from data files.

use std::sync::Arc;

use super::apply::{Lists, Names, Plan};
use super::by_part::Edit;
use super::editable::Revisable;
use super::whole::Whole;
use crate::Kind;
use crate::index::eval::Mask;
use crate::index::write::combine::{Moves, Overwritten, Role};
use crate::index::write::log::{LogPart, RepeatRules, find_repeats, mask_of};
use crate::index::write::stage::{Column, Numbers, Profiles, Staged, Values};
use crate::index::{IndexError, TagIndex};
use crate::value::text::fold;

impl Whole {
    /// Adds or changes the profiles of `batch` in `target`, which this shows, and tells what each of
    /// its columns overwrote.
    ///
    /// Each cell of a one-valued attribute replaces the old value, even with a missing one. The
    /// batch's input options, if it has any, replace the index's. Its zone is stored if the index
    /// has none.
    pub(crate) fn updated<T: Revisable>(
        &self,
        target: &T,
        mut batch: Staged,
        lists: Lists,
    ) -> Result<(T, Vec<Overwritten>), IndexError> {
        self.form.check_id_matching(&batch.profiles)?;
        let (catalogue, mut counted) = (self.form.file.catalogue()?, Vec::new());
        for column in &mut batch.columns {
            let key = fold(&column.name).into_owned();
            if let Some(held) = catalogue.find(&key)?
                && held.is_declared
                && !column.is_declared
            {
                conform(column, held.kind, &batch.profiles)?;
            }
            counted.push(key);
        }
        Edit { batch, lists, counted, ..Edit::default() }.apply(target, self)
    }

    /// Adds the events of `batch` to `target`, and a profile for each id that is new.
    pub(crate) fn with_events<T: Revisable>(
        &self,
        target: &T,
        batch: Staged,
    ) -> Result<T, IndexError> {
        self.form.check_id_matching(&batch.profiles)?;
        Ok(Edit { batch, ..Edit::default() }.apply(target, self)?.0)
    }
}

impl TagIndex {
    /// A new index, with one event of each event id.
    pub(in crate::index::write) fn without_repeats(
        self,
        rules: RepeatRules<'_>,
    ) -> Result<Self, IndexError> {
        let Some(log) = self.file.log() else { return Ok(self) };
        let all = LogPart { log, profiles: &Moves::Stay, expired: None, role: Role::Changes };
        match find_repeats(&[all], self.time_zone(), rules)?.pop().flatten() {
            Some(repeats) => self.without_events_in(repeats),
            None => Ok(self),
        }
    }

    /// The same profiles, without these rows of the log.
    pub(crate) fn without_events(self, events: &[u32]) -> Result<Self, IndexError> {
        match self.file.log().filter(|_| !events.is_empty()) {
            Some(log) => self.without_events_in(mask_of(log, events.iter().copied())),
            None => Ok(self),
        }
    }

    fn without_events_in(&self, events: Mask) -> Result<Self, IndexError> {
        let dropped = Names::default();
        let changes = self.encode_changes(Staged::default(), Lists::Append, &dropped)?;
        let plan = Plan { expired: vec![Arc::new(events)], ..Plan::default() };
        Ok(self.apply(changes, plan, &dropped, &[])?.0)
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
