//! Reads profiles back out of the sets.

use foldhash::HashMap;

use super::Bin;
use super::axis::Axis;
use crate::index::TagIndex;
use crate::index::eval::{Mask, Node};
use crate::index::layout::{Column, IndexFile, Storage};
use crate::index::plan::Field;
use crate::index::sets::Set;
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
    /// An index is arranged by value, so this looks into every set of the attributes that the
    /// profile has. For several profiles, [`profiles`](Self::profiles) does that once.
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
        let rows = Set::of_rows(located.iter().filter_map(|&(row, _)| row).collect());
        let wanted = Mask::of(&Node::set(rows, file.rows()), file.rows());

        let mut entries = HashMap::<u32, Vec<ProfileEntry>>::default();
        for column in file.catalogue()?.columns() {
            let column = column?;
            if wanted.count_in(&column.present()?.load(file)?) == 0 {
                continue;
            }
            let (axis, mut cells) = (Axis::plain(file, Field::of(file, &column)?), Vec::new());
            axis.for_each(&wanted, |row, key| cells.push((row, key)))?;
            let variants = variants_among(&wanted, &column, file)?;
            for (row, key) in cells {
                let Bin::Value(value) = axis.label(key)? else { unreachable!("there is no step") };
                let value = variants.get(&(row, key as u64)).map_or(value, |&text| text.into());
                let (name, shape, value) = match column.name {
                    "" => (value.to_string(), Shape::One, true.into()),
                    name => (name.to_owned(), column.shape, value),
                };
                let entries = entries.entry(row).or_default();
                match entries.last_mut().filter(|last| last.name == name && last.shape == shape) {
                    Some(list) => list.values.push(value),
                    None => entries.push(ProfileEntry { name, shape, values: vec![value] }),
                }
            }
        }
        let profile = |(row, id): (Option<u32>, Id)| {
            Some(Profile { id, entries: entries.get(&row?).cloned().unwrap_or_default() })
        };
        Ok(located.into_iter().map(profile).collect())
    }
}

/// By row and value: the spellings of `wanted` rows that are not their value's usual one.
fn variants_among<'a>(
    wanted: &Mask,
    column: &Column<'a>,
    file: &IndexFile,
) -> Result<HashMap<(u32, u64), &'a str>, FileError> {
    let mut spellings = HashMap::default();
    if let Storage::Dictionary(values) = &column.storage {
        for position in 0..values.variant_count() {
            let variant = values.variant(position)?;
            wanted.for_each_in(&variant.members.load(file)?, |row| {
                spellings.insert((row, variant.value), variant.spelling);
            });
        }
    }
    Ok(spellings)
}
