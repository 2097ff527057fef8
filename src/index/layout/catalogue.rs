//! The attributes: their columns, and their names to find them by.

use super::{Column, Dictionary, Storage};
use crate::FileError;
use crate::store::{Damage, Packed, Record, RecordWriter, Region, Strings, make_room};
use crate::value::Shape;
use crate::value::text::fold;

#[derive(Clone, Copy)]
pub(in crate::index) struct Catalogue<'a> {
    columns: Region<'a>,
    ends: Packed<'a>,
    names: Strings<'a>,
    /// The folded names, sorted, and the attribute that each belongs to.
    keys: Strings<'a>,
    owners: Packed<'a>,
    /// The attributes whose values are tags.
    tag_groups: Packed<'a>,
}

impl<'a> Catalogue<'a> {
    pub(super) fn read(record: &mut Record<'a>) -> Result<Self, FileError> {
        Ok(Self {
            columns: record.part()?,
            ends: Packed::read(record)?,
            names: Strings::read(record)?,
            keys: Strings::read(record)?,
            owners: Packed::read(record)?,
            tag_groups: Packed::read(record)?,
        })
    }

    /// The number of attributes.
    pub(super) fn len(&self) -> u64 {
        self.ends.len()
    }

    /// The attribute whose name folds to `key`.
    pub(in crate::index) fn find(&self, key: &str) -> Result<Option<Column<'a>>, FileError> {
        let place = self.keys.find(key.as_bytes())?;
        place.map(|place| self.column(self.owners.get(place)?)).transpose()
    }

    pub(in crate::index) fn columns(self) -> impl Iterator<Item = Result<Column<'a>, FileError>> {
        (0..self.ends.len()).map(move |number| self.column(number))
    }

    /// The columns' names, without reading any column.
    pub(in crate::index) fn names(self) -> impl Iterator<Item = Result<&'a str, FileError>> {
        (0..self.ends.len()).map(move |number| self.names.text(number))
    }

    pub(in crate::index) fn tag_groups(
        self,
    ) -> impl Iterator<Item = Result<Dictionary<'a>, FileError>> {
        (0..self.tag_groups.len()).map(move |place| {
            match self.column(self.tag_groups.get(place)?)? {
                Column { shape: Shape::Tags, storage: Storage::Dictionary(tags), .. } => Ok(tags),
                column => Err(column.region.damaged(Damage::Disagreement)),
            }
        })
    }

    /// Each column of tags that has the tag whose name folds to `key`, and its place there.
    pub(in crate::index) fn tag(
        self,
        key: &str,
    ) -> impl Iterator<Item = Result<(Dictionary<'a>, u64), FileError>> {
        let find = |group: Dictionary<'a>| Ok(group.find(key)?.map(|place| (group, place)));
        self.tag_groups().filter_map(move |group| group.and_then(find).transpose())
    }

    /// Checks that each name has its key, in order, and that every column of tags is listed.
    pub(in crate::index) fn verify_names(self) -> Result<(), FileError> {
        let require = |holds| self.columns.require(holds, Damage::Disagreement);
        let mut owners: Vec<u64> = self.owners.iter()?.collect();
        owners.sort_unstable();
        require(owners.into_iter().eq(0..self.ends.len()) && self.keys.len() == self.ends.len())?;
        let keys = (0..self.keys.len()).map(|place| self.keys.text(place));
        require(keys.collect::<Result<Vec<_>, _>>()?.is_sorted_by(|a, b| a < b))?;
        for (owner, place) in self.owners.iter()?.zip(0..) {
            require(fold(self.names.text(owner)?) == self.keys.text(place)?)?;
        }
        let mut listed = self.tag_groups.iter()?;
        for (column, number) in self.columns().zip(0..) {
            require(column?.shape != Shape::Tags || listed.next() == Some(number))?;
        }
        require(listed.next().is_none())
    }

    pub(in crate::index) fn column(&self, number: u64) -> Result<Column<'a>, FileError> {
        let (start, end) = self.ends.span(number)?;
        Column::read(self.names.text(number)?, number, self.columns.between(start, end)?)
    }
}

pub(in crate::index) struct CatalogueWriter<'a> {
    out: &'a mut Vec<u8>,
    start: usize,
    entries: Vec<Entry>,
}

struct Entry {
    name: String,
    shape: Shape,
    end: u64,
}

impl CatalogueWriter<'_> {
    pub(super) fn write(record: &mut RecordWriter, columns: impl FnOnce(&mut CatalogueWriter)) {
        let entries = record.part(|out| {
            let mut writer = CatalogueWriter { start: out.len(), out, entries: Vec::new() };
            columns(&mut writer);
            writer.entries
        });
        Packed::write(record, entries.iter().map(|entry| entry.end));
        Strings::write(record, entries.iter().map(|entry| &entry.name));
        let mut keys: Vec<_> = entries.iter().map(|entry| fold(&entry.name)).zip(0..).collect();
        keys.sort_unstable();
        Strings::write(record, keys.iter().map(|(key, _)| key.as_bytes()));
        Packed::write(record, keys.iter().map(|&(_, owner)| owner));
        let groups = entries.iter().zip(0..).filter(|(entry, _)| entry.shape == Shape::Tags);
        Packed::write(record, groups.map(|(_, number)| number));
    }

    /// Makes room for columns of this size in all.
    pub(in crate::index) fn reserve(&mut self, bytes: usize) {
        make_room(self.out, bytes);
    }

    /// Adds an attribute, given its column's record.
    pub(in crate::index) fn push(&mut self, name: &str, shape: Shape, column: &[u8]) {
        self.out.extend_from_slice(column);
        self.entries.push(Entry {
            name: name.to_owned(),
            shape,
            end: (self.out.len() - self.start) as u64,
        });
    }
}
