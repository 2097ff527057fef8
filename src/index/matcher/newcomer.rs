//! A record as an index would hold it.

use foldhash::{HashMap, HashSet};

use super::Record;
use super::key::Key;
use super::reader::Reader;
use crate::index::layout::{Catalogue, Column, IndexFile, Storage};
use crate::index::plan::{Subject, unknown_name};
use crate::index::write::named;
use crate::index::write::stage::{Draft, Profiles, Values, zone_or_utc};
use crate::index::{Builder, IndexError, TagIndex};
use crate::value::Shape;
use crate::value::text::fold;
use crate::{Id, Kind, Value};

/// All names are folded.
pub(super) struct Newcomer<'a> {
    file: &'a IndexFile,
    catalogue: Catalogue<'a>,
    /// It has the one id.
    profiles: Profiles,
    tags: HashSet<String>,
    /// By attribute: its value or its items, none of them missing.
    values: HashMap<String, Vec<Value>>,
    /// The names that would mean something else once it is added: new tags, and the attributes that
    /// it widens or gives their first value.
    changed: HashSet<String>,
}

impl<'a> Newcomer<'a> {
    fn new(index: &'a TagIndex, id: &Id) -> Result<Self, IndexError> {
        let mut profiles = Profiles::new(index.id_matching());
        profiles.push(id)?;
        let (file, (tags, values, changed)) = (&*index.file, Default::default());
        Ok(Self { file, catalogue: file.catalogue()?, profiles, tags, values, changed })
    }

    pub(super) fn of_record(index: &'a TagIndex, record: &Record) -> Result<Self, IndexError> {
        let mut newcomer = Self::new(index, &record.id)?;
        for tag in &record.tags {
            newcomer.tag(tag)?;
        }
        for (name, shape, value) in &record.values {
            newcomer.give(name, *shape, value.as_ref())?;
        }
        Ok(newcomer)
    }

    /// The one row of `batch`.
    #[cfg(feature = "serde")]
    pub(super) fn of_row(
        index: &'a TagIndex,
        batch: &crate::Batch,
        id_column: &str,
    ) -> Result<Self, IndexError> {
        let (id_position, ids) = batch.ids(id_column)?;
        let mut newcomer = Self::new(index, &ids.get(0))?;
        for (_, column) in crate::index::write::attributes_of(batch, id_position)? {
            newcomer.give_field(column)?;
        }
        Ok(newcomer)
    }

    #[cfg(feature = "serde")]
    fn give_field(&mut self, field: &crate::batch::Column) -> Result<(), IndexError> {
        let (name, key) = (field.name(), fold(field.name()));
        if let Some(column) = self.catalogue.find(&key)? {
            let zone = zone_or_utc(self.file.overview().time_zone.as_ref());
            let checked = self.draft(&column)?.check(field, zone)?;
            let mut values = field.positions(0).filter_map(|position| checked.value(position));
            return values.try_for_each(|value| self.give(name, checked.shape(), Some(&value)));
        }
        let mut values = field.positions(0).filter_map(|position| field.values().get(position));
        let kind = field.values().kind();
        if key == "tags" && (kind.is_none() || field.list_ends().is_some()) {
            return values.try_for_each(|tag| self.tag(&tag.to_string()));
        }
        // A nested struct that is `None` looks like any other field that is.
        if kind.is_none() {
            let attributes = self.file.schema()?.attributes;
            if crate::batch::Parents::of(attributes.iter().map(|it| &*it.name)).contains(name) {
                return Ok(());
            }
        }
        let shape = if field.list_ends().is_some() { Shape::List } else { Shape::One };
        self.give(name, shape, values.next().as_ref())
    }

    fn tag(&mut self, name: &str) -> Result<(), IndexError> {
        let key = fold(named(name)?);
        if self.is_flag(&key)? {
            return self.give(name, Shape::One, Some(&true.into()));
        }
        if !self.is_known_tag(&key)? {
            self.changed.insert(key.to_string());
        }
        self.tags.insert(key.into_owned());
        Ok(())
    }

    fn give(&mut self, name: &str, shape: Shape, value: Option<&Value>) -> Result<(), IndexError> {
        let key = fold(named(name)?).into_owned();
        let column = self.catalogue.find(&key)?;
        let may_be_tag = shape == Shape::One
            && matches!(value, Some(Value::Flag(_)) | None)
            && (value.is_some() || column.is_none());
        if may_be_tag && (self.tags.contains(&key) || self.is_known_tag(&key)?) {
            match value {
                Some(Value::Flag(true)) => self.tags.insert(key),
                _ => self.tags.remove(&key),
            };
            return Ok(());
        }
        let Some(column) = column else { return Err(unknown_name(self.file, name)?.into()) };

        let value = self.fit(&column, shape, value)?;
        let is_change = match &value {
            Some(value) => column.present()?.len() == 0 || widens(&column, value),
            None => false,
        };
        if shape == Shape::One {
            self.values.remove(&key);
        }
        if is_change {
            self.changed.insert(key.clone());
        }
        if let (Shape::Tags, Some(Value::Text(tag))) = (column.shape, &value) {
            if self.is_flag(&fold(tag))? {
                return Err(IndexError::NameTaken { name: tag.clone() });
            }
            self.tag(tag)?;
        }
        self.values.entry(key).or_default().extend(value);
        Ok(())
    }

    /// The value as an edit would store it, unless it is missing.
    fn fit(
        &self,
        column: &Column<'_>,
        shape: Shape,
        value: Option<&Value>,
    ) -> Result<Option<Value>, IndexError> {
        let value = value.filter(|value| match value {
            Value::Float(float) => !float.is_nan(),
            Value::Text(text) => !text.trim().is_empty(),
            _ => true,
        });
        let Some(value) = value else { return Ok(None) };
        let (mut draft, zone) = (self.draft(column)?, self.file.overview().time_zone.as_ref());
        draft.give(0, Some(value), shape, zone_or_utc(zone), &self.profiles)?;
        let staged = draft.finish();
        Ok(match staged.values {
            Values::Numbers(numbers) => numbers.value(staged.cells.codes.get(0)),
            Values::Texts { .. } => Some(value.clone()),
        })
    }

    fn draft(&self, column: &Column<'_>) -> Result<Draft, IndexError> {
        Draft::new(column.name, column.kind, column.shape, column.typing(self.file)?)
    }

    fn is_flag(&self, key: &str) -> Result<bool, IndexError> {
        Ok(self.catalogue.find(key)?.is_some_and(|column| column.kind == Kind::Flag))
    }

    fn is_known_tag(&self, key: &str) -> Result<bool, IndexError> {
        Ok(self.catalogue.tag(key).next().transpose()?.is_some())
    }

    pub(super) fn id(&self) -> Id {
        self.profiles.id_of(0)
    }

    /// Its value of a one-valued attribute.
    pub(super) fn value(&self, name: &str) -> Option<&Value> {
        self.values.get(name)?.first()
    }

    pub(super) fn changes_any(&self) -> bool {
        !self.changed.is_empty()
    }

    /// Whether the conditions on `name` have to be read anew.
    pub(super) fn changes(&self, name: &str) -> bool {
        self.changed.contains(name)
    }

    /// Its key, for a reader of something that it does not [change](Self::changes).
    pub(super) fn key(&self, reader: &Reader<'_>) -> Key {
        match &reader.subject {
            Subject::Tag(name) => Some(self.tags.contains(name).into()),
            Subject::Attribute(name) => reader.key_of(self.value(name)?),
        }
    }

    /// An index whose row 0 is this record, with no attribute or tag but the one of this name. Names
    /// and values are read in it as they would be in the whole index with the record added.
    pub(super) fn index_of(&self, name: &str) -> Result<TagIndex, IndexError> {
        let overview = self.file.overview();
        let mut builder = Builder::with_id_matching(overview.id_matching);
        if let Some(id_name) = &overview.id_name {
            builder.id_name(id_name)?;
        }
        if let Some(zone) = &overview.time_zone {
            builder.time_zone(zone.clone());
        }
        let record = builder.add_record(&self.id())?;
        // The empty name is that of the column of loose tags, which no query can name.
        if let Some(column) = self.catalogue.find(name)?.filter(|_| !name.is_empty()) {
            builder.start(column.name, column.kind, column.shape, column.typing(self.file)?)?;
            if column.has_offsets {
                builder.note_offsets(column.name);
            }
            for value in self.values.get(name).into_iter().flatten().cloned() {
                match column.shape {
                    Shape::One => builder.record(record).set(column.name, value).map(drop),
                    _ => builder.record(record).push(column.name, value).map(drop),
                }?;
            }
        }
        if self.tags.contains(name) {
            builder.record(record).tag(name)?;
        } else if self.is_known_tag(name)? {
            // A tag is known only while someone has it.
            let other = if self.id() == Id::from(0) { 1 } else { 0 };
            builder.add(other, [name])?;
        }
        builder.build()
    }
}

/// Whether a column that takes `value` needs a wider kind or more decimal places for it.
fn widens(column: &Column<'_>, value: &Value) -> bool {
    match column.storage {
        Storage::Slices(slices) => {
            value.kind() != column.kind || slices.domain.key(value).is_none()
        }
        Storage::Dictionary(_) | Storage::Texts(_) => false,
    }
}
