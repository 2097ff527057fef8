//! Gives an editor many profiles at a time: batches, and structs.

use super::script::{Change, Step};
use super::{Editable, Editor};
use crate::Kind;
use crate::batch::{self, Batch, Values, Zoning};
use crate::index::IndexError;
use crate::index::write::builder::attributes_of;
use crate::index::write::stage::{Checked, Draft, Name, Typing, zone_or_utc};
use crate::value::Shape;
use crate::value::text::fold;

impl<T: Editable> Editor<T> {
    /// Adds or changes a profile for each row of `batch`, whose ids are in the column `id_column`.
    ///
    /// Each cell replaces the profile's value or list, and a missing one clears it. Attributes
    /// that the batch has no column for stay as they are. Types are kept, as by
    /// [`Builder::append`](crate::index::Builder::append).
    ///
    /// # Errors
    ///
    /// [`IndexError::Batch`] if there is no such column, or an id or a value does not fit. Others if
    /// a name is blank, used twice or not in the schema. Then the edit stays as it was. A value that
    /// clashes only with other profiles' values is an error of [`apply`](Self::apply).
    pub fn append(&mut self, batch: &Batch, id_column: &str) -> Result<&mut Self, IndexError> {
        self.append_cells(batch, id_column, None)?;
        Ok(self)
    }

    /// Adds or changes one struct or map, as [`extend`](Self::extend) does.
    ///
    /// # Errors
    ///
    /// As for [`extend`](Self::extend).
    #[cfg(feature = "serde")]
    pub fn insert(
        &mut self,
        row: impl serde::Serialize,
        id_field: &str,
    ) -> Result<&mut Self, IndexError> {
        self.extend([row], id_field)
    }

    /// Adds or changes a profile for each struct or map, whose id is the field `id_field`.
    ///
    /// Fields are read as by [`Batch::from_rows`]. One that is `None` clears its attribute, or those
    /// of its nested struct. One that is skipped leaves it as it is.
    ///
    /// # Errors
    ///
    /// As for [`Batch::from_rows`] and [`append`](Self::append). Then the edit stays as it was.
    #[cfg(feature = "serde")]
    pub fn extend(
        &mut self,
        rows: impl IntoIterator<Item = impl serde::Serialize>,
        id_field: &str,
    ) -> Result<&mut Self, IndexError> {
        let batch::Serialized { batch, are_given } = batch::Serialized::of(rows)?;
        self.append_cells(&batch, id_field, Some(&are_given))?;
        Ok(self)
    }

    /// For structs, `are_given` tells by column and row which fields were not skipped.
    fn append_cells(
        &mut self,
        batch: &Batch,
        id_column: &str,
        are_given: Option<&[Vec<bool>]>,
    ) -> Result<(), IndexError> {
        if batch.columns().is_empty() {
            return Ok(());
        }
        let (id_position, ids) = batch.ids(id_column)?;
        let whole = self.whole()?;
        let zone = zone_or_utc(whole.form.time_zone());
        let mut columns = Vec::new();
        for (position, column) in attributes_of(batch, id_position)? {
            let may_be_struct = are_given.is_some() && column.values().kind().is_none();
            let nested = if may_be_struct { self.nested_in(column, batch)? } else { Vec::new() };
            let checked = self.draft_for(column, !nested.is_empty())?.check(column, zone)?;
            columns.push((position, column, checked, nested));
        }

        let mut changes: Vec<Vec<_>> = (0..batch.len()).map(|_| Vec::new()).collect();
        for (position, column, checked, nested) in columns {
            let name = self.script.names.intern(column.name());
            let nested: Vec<Name> = nested.iter().map(|it| self.script.names.intern(it)).collect();
            for (row, changes) in changes.iter_mut().enumerate() {
                if are_given.is_none_or(|are_given| are_given[position][row]) {
                    changes.extend(nested.iter().map(|&name| (name, Change::Empty)));
                    replace(changes, name, column, &checked, row);
                }
            }
        }
        let steps = changes.into_iter().enumerate();
        self.script.steps.extend(steps.map(|(row, changes)| Step::Profile(ids.get(row), changes)));
        Ok(())
    }

    /// The attributes, of the index or of this edit, whose names start with the column's and a dot.
    fn nested_in(&self, column: &batch::Column, batch: &Batch) -> Result<Vec<String>, IndexError> {
        let (prefix, stored) = (format!("{}.", fold(column.name())), self.whole()?.form.schema()?);
        let stored = stored.attributes.iter().map(|attribute| attribute.name.as_str());
        let given = batch.columns().iter().map(batch::Column::name);
        let names = stored.chain(self.script.names.spellings()).chain(given);
        Ok(names.filter(|name| fold(name).starts_with(&prefix)).map(str::to_owned).collect())
    }

    /// An empty draft of the column's attribute, as that is after the steps so far.
    fn draft_for(&self, column: &batch::Column, is_struct: bool) -> Result<Draft, IndexError> {
        let whole = self.whole()?;
        let (name, file) = (column.name().trim(), &whole.form.file);
        let (key, catalogue) = (fold(name), file.catalogue()?);
        let is_fixed = whole.form.has_fixed_schema();
        let redefined = self.script.names.find(name).and_then(|name| self.redefined.get(&name));
        match (redefined, catalogue.find(&key)?) {
            (Some(&Some((kind, shape))), _) => Draft::new(name, kind, shape, Typing::Declared),
            (None, Some(stored)) => {
                Draft::new(name, stored.kind, stored.shape, stored.typing(file)?)
            }
            // A column of flags may give and take a tag, and that adds no attribute.
            _ if is_fixed && !is_struct && !whole.has_tag(&key)? => Err(file.not_in_schema(name)),
            _ => Draft::new(name, Kind::Category, Shape::One, Typing::Inferred),
        }
    }
}

/// Adds the changes that replace a value or a list by the one in `row`.
pub(super) fn replace(
    changes: &mut Vec<(Name, Change)>,
    name: Name,
    column: &batch::Column,
    checked: &Checked<'_>,
    row: usize,
) {
    let mut values = column.positions(row).filter_map(|position| checked.value(position));
    if checked.shape() != Shape::One {
        changes.push((name, Change::Empty));
        changes.extend(values.map(|item| (name, Change::Push(item))));
        return;
    }
    let may_be_tag = column.values().kind().is_none_or(|kind| kind == Kind::Flag);
    let missing = if may_be_tag { Change::Unset } else { Change::Empty };
    let Some(value) = values.next() else { return changes.push((name, missing)) };
    changes.push((name, Change::Set(value)));
    if matches!(column.values(), Values::Times(_, Zoning::Offset)) {
        changes.push((name, Change::NoteOffset));
    }
}
