//! Tells which ids a dataset has, and opens only the parts that it is asked about.

use std::cell::OnceCell;

use crate::index::Selection;
use crate::{Dataset, Id, IndexError, Query};

pub(super) struct Roster<'a> {
    pub(super) dataset: &'a Dataset,
    /// Everyone in each part, once it has been needed.
    parts: Vec<OnceCell<Selection>>,
}

impl<'a> Roster<'a> {
    pub(super) fn of(dataset: &'a Dataset) -> Self {
        Self { dataset, parts: vec![OnceCell::new(); dataset.part_count()] }
    }

    pub(super) fn contains(&self, id: impl Into<Id>) -> Result<bool, IndexError> {
        let (id, count) = (id.into(), self.parts.len());
        let number = if count == 1 { 0 } else { id.part(count) };
        let everyone = match self.parts[number].get() {
            Some(everyone) => everyone,
            None => {
                let everyone = self.dataset.parts()[number].open()?.select(Query::everyone())?;
                self.parts[number].get_or_init(|| everyone)
            }
        };
        Ok(everyone.contains(id)?)
    }
}
