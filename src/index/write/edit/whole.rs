//! Shows an edit all the parts of a dataset as the one index that they stand for.

use std::sync::Arc;

use crate::index::eval::Mask;
use crate::index::layout::memory;
use crate::index::plan;
use crate::index::write::rounds::any;
use crate::index::{IndexError, Parts, QueryProblem, SelectOptions, Selection, TagIndex};
use crate::{FileError, Id, Query};

/// The profiles that an edit starts from.
pub(crate) struct Whole {
    pub(super) parts: Arc<dyn Parts>,
    /// Their form, and which columns have values: the only part, or else an outline of all.
    pub(crate) form: TagIndex,
}

impl Whole {
    /// Of several parts, it opens none.
    pub(crate) fn of(parts: Arc<dyn Parts>) -> Result<Self, FileError> {
        let form = if parts.count() == 1 { parts.open(0)?.clone() } else { parts.outline()? };
        Ok(Self { parts, form })
    }

    pub(super) fn count(&self) -> usize {
        self.parts.count()
    }

    pub(super) fn profiles(&self) -> u64 {
        (0..self.count()).map(|part| self.parts.profiles_in(part)).sum()
    }

    pub(super) fn part_of(&self, id: &Id) -> usize {
        if self.count() == 1 { 0 } else { id.part(self.count()) }
    }

    /// Whether any part has a tag with this folded name. It opens parts until one has.
    pub(super) fn has_tag(&self, key: &str) -> Result<bool, FileError> {
        any(0..self.count(), |part| self.parts.open_once(part)?.has_tag(key))
    }

    /// For each part, the rows that match a query which passes the checks for an edit.
    pub(super) fn matching_profiles(
        &self,
        query: &Query,
        options: &SelectOptions,
    ) -> Result<Vec<Arc<Mask>>, IndexError> {
        let selection = Selection::new(Arc::clone(&self.parts), query, options)?;
        for part in selection.parts() {
            memory::require(&[part.file()], 0)?;
        }
        self.checked_masks(&selection)
    }

    /// The same for a condition on the events, with the number of all events.
    pub(super) fn matching_events(
        &self,
        condition: &Query,
        options: &SelectOptions,
    ) -> Result<(Vec<Arc<Mask>>, u64), IndexError> {
        self.form.file.log().map(|log| log.owners()).transpose()?;
        let matches = Selection::of_events(Arc::clone(&self.parts), condition, options)?;
        let events = matches.parts().iter().map(|part| u64::from(part.file().rows())).sum();
        Ok((self.checked_masks(&matches)?, events))
    }

    /// A part that can have no members gets an empty mask.
    fn checked_masks(&self, matches: &Selection) -> Result<Vec<Arc<Mask>>, IndexError> {
        matches.check_for_edit()?;
        matches.evaluate(matches.cancellation())?;
        let mask = |number| matches.part(number).map(|part| Arc::clone(part.mask()));
        Ok((0..self.count()).map(|number| mask(number).unwrap_or_default()).collect())
    }

    /// The error for a name that no part has.
    pub(super) fn unknown_name(&self, name: &str) -> Result<QueryProblem, FileError> {
        plan::Whole::new(Arc::clone(&self.parts), Vec::new()).scope().unknown_name(name)
    }

    /// The largest number that is an id or, if ewah numbers the profiles, ever was. 0 if none.
    pub(crate) fn highest_id(&self) -> Result<u64, IndexError> {
        if let Some(highest) = self.form.numbered_to() {
            return Ok(highest);
        }
        let mut highest = 0;
        for part in 0..self.count() {
            for id in self.parts.open_once(part)?.file.ids_by_row()? {
                highest = highest.max(id?.and_then(|id| id.as_u64()).unwrap_or(0));
            }
        }
        Ok(highest)
    }
}

impl TagIndex {
    /// Whether a tag has this folded name.
    pub(super) fn has_tag(&self, key: &str) -> Result<bool, FileError> {
        Ok(self.file.catalogue()?.tag(key).next().transpose()?.is_some())
    }
}
