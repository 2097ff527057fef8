//! Drops and renames columns of the event log. No event moves, so their sets are copied as bytes.

use super::rename::{Rewritten, renamed};
use crate::index::layout::{EventRoles, NewLog};
use crate::index::write::builder::named;
use crate::index::{EventProblem, IndexError, TagIndex};
use crate::value::text::fold;

impl TagIndex {
    /// The log must have the column `name`.
    pub(super) fn without_event_column(&self, name: &str) -> Result<Self, IndexError> {
        let key = fold(name);
        self.with_event_columns(|table, roles| {
            if roles.names_mut().any(|role| fold(role) == key) {
                return Err(EventProblem::NeededColumn { name: name.to_owned() }.into());
            }
            table.rewritten(table.input_options_after(&[(name, None)])?, None, |column| {
                Ok(if fold(column.name) == key { Rewritten::Dropped } else { Rewritten::Kept })
            })
        })
    }

    /// The log must have the column `old`.
    pub(super) fn with_event_column_renamed(
        &self,
        old: &str,
        new: &str,
    ) -> Result<Self, IndexError> {
        if self.file.is_id(&fold(named(new)?)) {
            return Err(IndexError::NameInUse { name: new.to_owned() });
        }
        self.with_event_columns(|table, roles| {
            for role in roles.names_mut().filter(|role| fold(role) == fold(old)) {
                new.clone_into(role);
            }
            renamed(table, old, new)
        })
    }

    /// A copy whose log has the table that `change` makes of its own.
    fn with_event_columns(
        &self,
        change: impl FnOnce(&Self, &mut EventRoles) -> Result<Self, IndexError>,
    ) -> Result<Self, IndexError> {
        let Some(log) = self.file.log() else { return Ok(self.clone()) };
        let NewLog { table, mut roles, owners } = log.kept()?;
        let table = change(&Self { file: table }, &mut roles)?.file;
        let options = self.file.input_option_bytes()?.map(<[u8]>::to_vec);
        self.rewritten(options, Some(NewLog { table, roles, owners }), |_| Ok(Rewritten::Kept))
    }
}
