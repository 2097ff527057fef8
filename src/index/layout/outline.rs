//! An index without rows that stands for others, so that their form can be settled unopened.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Column, IndexFile, MAIN, log};
use crate::FileError;
use crate::value::text::fold;

impl IndexFile {
    /// The same bytes. The functions tell by folded name which attributes and which columns of the
    /// events are to count as having values.
    pub(in crate::index) fn standing_for(
        &self,
        has_values: impl Fn(&str) -> Result<bool, FileError>,
        has_event_values: impl Fn(&str) -> Result<bool, FileError>,
    ) -> Result<Self, FileError> {
        let mut index = Self::read_table(Arc::clone(&self.container), MAIN)?;
        index.filled_elsewhere = self.names_where(has_values)?;
        if let Some(held) = self.log() {
            let mut table = Self::read_table(Arc::clone(&self.container), log::TABLE)?;
            table.overview = held.table().overview.clone();
            table.filled_elsewhere = table.names_where(has_event_values)?;
            index.log = Some(held.with_table(table));
        }
        Ok(index)
    }

    /// Whether any row has a value in one of its columns, here or in what it stands for.
    pub(in crate::index) fn has_values(&self, column: &Column<'_>) -> Result<bool, FileError> {
        Ok(self.has_values_elsewhere(column) || column.present()?.len() > 0)
    }

    pub(in crate::index) fn has_values_elsewhere(&self, column: &Column<'_>) -> bool {
        self.filled_elsewhere.contains(column.name)
    }

    fn names_where(
        &self,
        test: impl Fn(&str) -> Result<bool, FileError>,
    ) -> Result<BTreeSet<String>, FileError> {
        let mut names = BTreeSet::new();
        for column in self.catalogue()?.columns() {
            let name = column?.name;
            if !name.is_empty() && test(&fold(name))? {
                names.insert(name.to_owned());
            }
        }
        Ok(names)
    }
}
