//! Gives a builder many profiles at a time: batches, and structs.

use foldhash::HashSet;

use super::{Builder, named};
use crate::Kind;
use crate::batch::{self, Batch};
use crate::index::write::stage::{Draft, Typing, zone_or_utc};
use crate::index::{IndexError, TagIndex};
use crate::value::Shape;
use crate::value::text::fold;

impl Builder {
    /// Adds a profile for each row of `batch`, whose ids are in the column `id_column`. Unless the
    /// ids have a name yet, they get that one.
    ///
    /// Each other column is an attribute, and keeps its type: integers that are all 0 or 1 stay
    /// ints, and text that looks like a number stays text. Decimals keep their scale if all fit 64
    /// bits at it, and otherwise get the smallest that is exact. It takes one pass over the batch.
    ///
    /// ```
    /// use ewah::TagIndex;
    /// use ewah::batch::{Batch, Column, Values};
    ///
    /// let batch = Batch::new(vec![
    ///     Column::new("user", Values::Ints(vec![Some(1001), Some(1002)])),
    ///     Column::new("age", Values::Ints(vec![Some(31), None])),
    /// ])?;
    /// let mut builder = TagIndex::builder();
    /// builder.append(&batch, "user")?;
    /// assert_eq!(builder.build()?.select("age IS NULL")?.count(), 1);
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`IndexError::Batch`] if there is no such column, or an id or a value does not fit. Others if
    /// a name is blank, used twice or not in the schema, or the index is full. Then nothing is added.
    pub fn append(&mut self, batch: &Batch, id_column: &str) -> Result<&mut Self, IndexError> {
        self.append_columns(batch, id_column, |_| true)?;
        Ok(self)
    }

    /// Adds the columns that are `wanted`.
    fn append_columns(
        &mut self,
        batch: &Batch,
        id_column: &str,
        wanted: impl Fn(&batch::Column) -> bool,
    ) -> Result<(), IndexError> {
        if batch.columns().is_empty() {
            return Ok(());
        }
        let (id_position, ids) = batch.ids(id_column)?;
        let id_name = match &self.id_name {
            Some(name) => name.clone(),
            None => self.free_name(batch.columns()[id_position].name())?.to_owned(),
        };
        let zone = zone_or_utc(self.time_zone.as_ref());
        let (mut checked, mut new_columns) = (Vec::new(), Vec::new());
        for (_, column) in attributes_of(batch, id_position)?.filter(|(_, it)| wanted(it)) {
            let (position, draft) = match self.names.look_up(column.name()) {
                Some(name) => (name.position(), &self.columns[name.position()]),
                None => {
                    let name = column.name().trim();
                    self.check_new(name)?;
                    let position = self.columns.len() + new_columns.len();
                    let draft = Draft::new(name, Kind::Category, Shape::One, Typing::Inferred)?;
                    (position, &new_columns.push_mut((name, draft)).1)
                }
            };
            checked.push((position, draft.check(column, zone)?));
        }
        if self.columns.len() + new_columns.len() > TagIndex::MAX_ATTRIBUTES {
            return Err(IndexError::TooManyAttributes);
        }
        let first_record = self.profiles.append(ids)?;

        for (name, draft) in new_columns {
            self.names.intern(name);
            self.columns.push(draft);
        }
        for (position, column) in checked {
            self.columns[position].commit(column, first_record);
        }
        self.id_name = Some(id_name);
        Ok(())
    }
}

#[cfg(feature = "serde")]
impl Builder {
    /// Adds one struct or map, as [`extend`](Self::extend) does. That is several times faster for many.
    ///
    /// # Errors
    ///
    /// As for [`extend`](Self::extend).
    pub fn insert(
        &mut self,
        row: impl serde::Serialize,
        id_field: &str,
    ) -> Result<&mut Self, IndexError> {
        self.extend([row], id_field)
    }

    /// Adds a profile for each struct or map, whose id is the field `id_field`.
    ///
    /// The rows are first gathered as by [`Batch::from_rows`], at about 60 bytes a field, and then
    /// [appended](Self::append). To bound that memory, give some thousands at a time.
    ///
    /// # Errors
    ///
    /// As for those two. Then nothing is added.
    pub fn extend(
        &mut self,
        rows: impl IntoIterator<Item = impl serde::Serialize>,
        id_field: &str,
    ) -> Result<&mut Self, IndexError> {
        let batch = batch::Serialized::of(rows)?.into_batch();
        let (parents, known) = (batch::Parents::of(self.names.spellings()), self.columns.len());
        let is_untyped = |column: &batch::Column| column.values().kind().is_none();
        self.append_columns(&batch, id_field, |it| {
            !is_untyped(it) || !parents.contains(it.name())
        })?;
        for column in batch.columns().iter().filter(|column| is_untyped(column)) {
            let position = self.names.find(column.name()).map(|name| name.position());
            self.possible_structs.extend(position.filter(|&position| position >= known));
        }
        Ok(self)
    }
}

/// The columns other than the ids', with their positions, if all names are fit for attributes.
pub(in crate::index) fn attributes_of(
    batch: &Batch,
    id_position: usize,
) -> Result<impl Iterator<Item = (usize, &batch::Column)>, IndexError> {
    let mut keys = HashSet::default();
    for column in batch.columns() {
        if !keys.insert(fold(named(column.name())?)) {
            return Err(IndexError::NameTaken { name: column.name().to_owned() });
        }
    }
    Ok(batch.columns().iter().enumerate().filter(move |&(position, _)| position != id_position))
}
