//! Reads profiles back out of the sets.

use crate::index::TagIndex;
use crate::index::layout::{Column, Dictionary, IndexFile, Storage, StoredSet};
use crate::value::Shape;
use crate::{FileError, Id, Value};

/// All that an index holds on one profile. Made by [`TagIndex::profile`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// Its id.
    pub id: Id,
    /// The attributes that it has a value for, in the order of the input.
    pub entries: Vec<ProfileEntry>,
}

/// One attribute of a [`Profile`]. A tag that belongs to no column is shown as a true flag.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProfileEntry {
    /// The attribute's name.
    pub name: String,
    /// Whether it holds one value or any number.
    pub shape: Shape,
    /// At least one, ascending. Text is as this profile spelled it.
    pub values: Vec<Value>,
}

impl TagIndex {
    /// The profile with this id, if there is one.
    ///
    /// It probes each bit of a number, and the sets of a category until one has the profile. Text
    /// that is nearly unique is read directly. For several, [`profiles`](Self::profiles) is faster.
    ///
    /// ```
    /// # let mut builder = ewah::TagIndex::builder();
    /// builder.profile(1001)?.set("hair", "long")?;
    /// let profile = builder.build()?.profile(1001)?.unwrap();
    ///
    /// assert_eq!(profile.entries[0].name, "hair");
    /// assert_eq!(profile.entries[0].values, ["long".into()]);
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the file is damaged.
    pub fn profile(&self, id: impl Into<Id>) -> Result<Option<Profile>, FileError> {
        Ok(self.profiles([id])?.pop().flatten())
    }

    /// For each of `ids` in turn, its profile if there is one.
    ///
    /// # Errors
    ///
    /// If the file is damaged.
    pub fn profiles(
        &self,
        ids: impl IntoIterator<Item = impl Into<Id>>,
    ) -> Result<Vec<Option<Profile>>, FileError> {
        let file = &*self.file;
        let (map, live) = (file.ids()?, file.live()?.load(file)?);
        let locate = |id: Id| match map.row(&id)?.filter(|&row| live.contains(row)) {
            Some(row) => Ok((Some(row), map.id(row)?)),
            None => Ok((None, id)),
        };
        let located = ids.into_iter().map(|id| locate(id.into()));
        let located = located.collect::<Result<Vec<_>, FileError>>()?;
        let mut rows = Vec::from_iter(located.iter().filter_map(|&(row, _)| row));
        rows.sort_unstable();
        rows.dedup();

        let mut entries = vec![Vec::<ProfileEntry>::new(); rows.len()];
        for column in file.catalogue()?.columns() {
            let column = column?;
            Probe { file, rows: &rows }.for_each_value(&column, |slot, value| {
                let (name, shape, value) = match column.name {
                    "" => (value.to_string(), Shape::One, true.into()),
                    name => (name.to_owned(), column.shape, value),
                };
                let entries = &mut entries[slot];
                match entries.last_mut().filter(|last| last.name == name && last.shape == shape) {
                    Some(list) => list.values.push(value),
                    None => entries.push(ProfileEntry { name, shape, values: vec![value] }),
                }
            })?;
        }
        let profile = |(row, id): (Option<u32>, Id)| {
            Some(Profile { id, entries: entries[rows.binary_search(&row?).ok()?].clone() })
        };
        Ok(located.into_iter().map(profile).collect())
    }
}

impl IndexFile {
    /// The row of the profile with this id, unless there is none or it was deleted.
    pub(super) fn live_row(&self, id: &Id) -> Result<Option<u32>, FileError> {
        let Some(row) = self.ids()?.row(id)? else { return Ok(None) };
        Ok(self.live()?.load(self)?.contains(row).then_some(row))
    }
}

/// Looks some rows up in sets. A row's *slot* is its position among them.
struct Probe<'a> {
    file: &'a IndexFile,
    /// Strictly ascending.
    rows: &'a [u32],
}

impl Probe<'_> {
    /// Calls `visit` with a slot and each of its values, ascending.
    fn for_each_value(
        &self,
        column: &Column<'_>,
        mut visit: impl FnMut(usize, Value),
    ) -> Result<(), FileError> {
        let valued = self.slots_in(column.present()?)?;
        match &column.storage {
            _ if valued.is_empty() => {}
            Storage::Slices(slices) => {
                let bits = slices.load(self.file)?;
                for slot in valued {
                    visit(slot, slices.value(bits.get(self.rows[slot]))?);
                }
            }
            Storage::Texts(texts) => {
                let mut reader = texts.reader()?;
                for slot in valued {
                    visit(slot, reader.text(self.rows[slot])?.into());
                }
            }
            Storage::Dictionary(values) => {
                let most = if column.shape == Shape::One { valued.len() } else { usize::MAX };
                self.for_each_member(values, most, visit)?;
            }
        }
        Ok(())
    }

    /// Goes through the values until it has found `most`.
    fn for_each_member(
        &self,
        values: &Dictionary<'_>,
        most: usize,
        mut visit: impl FnMut(usize, Value),
    ) -> Result<(), FileError> {
        let mut found = 0;
        for position in 0..values.len() {
            let slots = self.slots_in(values.members(position)?)?;
            if slots.is_empty() {
                continue;
            }
            let mut spelled = vec![values.value(position)?; slots.len()];
            for variant in values.variants_of(position)? {
                let variant = values.variant(variant)?;
                for slot in self.slots_in(variant.members)? {
                    if let Ok(index) = slots.binary_search(&slot) {
                        spelled[index] = variant.spelling.into();
                    }
                }
            }
            found += slots.len();
            for (slot, value) in slots.into_iter().zip(spelled) {
                visit(slot, value);
            }
            if found >= most {
                break;
            }
        }
        Ok(())
    }

    /// The slots whose rows `set` has, ascending. It goes through the smaller of the two.
    fn slots_in(&self, set: StoredSet<'_>) -> Result<Vec<usize>, FileError> {
        let mut slots = Vec::new();
        if (set.len() as usize) < self.rows.len() {
            set.load(self.file)?.for_each(|row| slots.extend(self.rows.binary_search(&row)));
            return Ok(slots);
        }
        for (slot, &row) in self.rows.iter().enumerate() {
            if set.contains(self.file, row)? {
                slots.push(slot);
            }
        }
        Ok(slots)
    }
}
