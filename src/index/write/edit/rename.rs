//! Gives an attribute or a tag another name. No row moves, so its sets are copied as bytes.

use std::borrow::Cow;

use super::editable::Revisable;
use super::whole::Whole;
use crate::FileError;
use crate::index::layout::{
    Column, Dictionary, DictionaryWriter, EventLog, IndexFile, IndexWriter, NewLog, Storage, memory,
};
use crate::index::write::builder::named;
use crate::index::{IndexError, TagIndex};
use crate::value::Shape;
use crate::value::text::fold;

/// What a name means to `drop` and `rename`. An attribute goes before a tag of the same name,
/// and both before a column of the events.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Named {
    Attribute,
    Tag,
    EventColumn,
}

/// What becomes of a column in a copy of its table.
pub(super) enum Rewritten<'a> {
    Kept,
    Dropped,
    Renamed(&'a str),
    /// It keeps its name, and gets this record.
    Replaced(Vec<u8>),
}

impl Named {
    pub(super) fn find(whole: &Whole, name: &str) -> Result<Self, IndexError> {
        let (file, key) = (&whole.form.file, fold(name));
        match Self::by_key(whole, named(&key)?)? {
            Some(found) => Ok(found),
            None if file.is_id(&key) => Err(IndexError::NamesTheId { name: name.to_owned() }),
            None if let Some(log) = file.log()
                && log.table().catalogue()?.find(&key)?.is_some() =>
            {
                Ok(Self::EventColumn)
            }
            None => Err(whole.unknown_name(name)?.into()),
        }
    }

    fn by_key(whole: &Whole, key: &str) -> Result<Option<Self>, FileError> {
        if whole.form.file.catalogue()?.find(key)?.is_some() {
            return Ok(Some(Self::Attribute));
        }
        Ok(whole.has_tag(key)?.then_some(Self::Tag))
    }
}

/// `target` must be of the current format version, as any edit leaves it.
pub(super) fn renamed<T: Revisable>(target: &T, old: &str, new: &str) -> Result<T, IndexError> {
    let (whole, new) = (Whole::of(target.as_parts())?, new.trim());
    let (subject, old_key, new_key) = (Named::find(&whole, old)?, fold(old), fold(new));
    if subject == Named::EventColumn {
        return target.with_each_part(|part| part.with_event_column_renamed(old, new).map(Some));
    }
    let is_id = new_key == "@id" || whole.form.file.is_id(&new_key);
    if new_key != old_key && (is_id || Named::by_key(&whole, named(&new_key)?)?.is_some()) {
        return Err(IndexError::NameInUse { name: new.to_owned() });
    }
    target.with_each_part(|part| match subject {
        Named::Tag if !part.has_tag(&old_key)? => Ok(None),
        _ => part.with_name(subject, old, new).map(Some),
    })
}

impl TagIndex {
    fn with_name(&self, subject: Named, old: &str, new: &str) -> Result<Self, IndexError> {
        let (file, old_key) = (&*self.file, fold(old));
        let changes = Vec::from_iter((subject == Named::Attribute).then_some((old, Some(new))));
        self.rewritten(self.input_options_after(&changes)?, self.kept_log()?, |column| {
            match (subject, column.storage) {
                (Named::Attribute, _) if fold(column.name) == old_key => {
                    Ok(Rewritten::Renamed(new))
                }
                (Named::Tag, Storage::Dictionary(tags))
                    if column.shape == Shape::Tags
                        && let Some(position) = tags.find(&old_key)? =>
                {
                    with_tag_renamed(file, column, &tags, position, new).map(Rewritten::Replaced)
                }
                _ => Ok(Rewritten::Kept),
            }
        })
    }

    /// Clears the input options of the attributes that `old` had and this index lacks.
    pub(super) fn without_options_of_dropped(self, old: &Self) -> Result<Self, IndexError> {
        let (catalogue, mut dropped) = (self.file.catalogue()?, Vec::new());
        for column in old.file.catalogue()?.columns() {
            let name = column?.name;
            if catalogue.find(&fold(name))?.is_none() {
                dropped.push((name, None));
            }
        }
        let options = self.input_options_after(&dropped)?;
        if options.as_deref() == self.file.input_option_bytes()? {
            return Ok(self);
        }
        self.rewritten(options, self.kept_log()?, |_| Ok(Rewritten::Kept))
    }

    fn kept_log(&self) -> Result<Option<NewLog>, FileError> {
        self.file.log().map(EventLog::kept).transpose()
    }

    /// Only `ingest` can read the input options. Without it, they are kept as they are.
    #[cfg(not(feature = "ingest"))]
    pub(super) fn input_options_after(
        &self,
        _: &[(&str, Option<&str>)],
    ) -> Result<Option<Vec<u8>>, FileError> {
        Ok(self.file.input_option_bytes()?.map(<[u8]>::to_vec))
    }

    /// A copy with other input options and this `log`. `change` tells what becomes of each column.
    pub(super) fn rewritten<'a>(
        &'a self,
        input_options: Option<Vec<u8>>,
        log: Option<NewLog>,
        change: impl Fn(&Column<'a>) -> Result<Rewritten<'a>, FileError>,
    ) -> Result<Self, IndexError> {
        let file = &*self.file;
        memory::require(&[file], 0)?;
        let live = file.live()?.load(file)?.to_words(file.rows());
        let mut writer = IndexWriter::new(file.overview(), &live, input_options.as_deref(), log)?;
        writer.copy_ids(file)?;
        let mut columns = Vec::new();
        for column in file.catalogue()?.columns() {
            let column = column?;
            let (name, record) = match change(&column)? {
                Rewritten::Kept => (column.name, Cow::Borrowed(column.region.bytes()?)),
                Rewritten::Dropped => continue,
                Rewritten::Renamed(name) => (name, column.region.bytes()?.into()),
                Rewritten::Replaced(record) => (column.name, record.into()),
            };
            columns.push((name, column.shape, record));
        }
        Self::from_columns(writer, columns)
    }
}

/// The record of a column of tags, in which the one at `renamed` is called `name`.
fn with_tag_renamed(
    file: &IndexFile,
    column: &Column<'_>,
    tags: &Dictionary<'_>,
    renamed: u64,
    name: &str,
) -> Result<Vec<u8>, FileError> {
    let mut writer = DictionaryWriter::new(&column.present()?.load(file)?.to_words(file.rows()));
    let key = fold(name);
    let new_position = tags.lower_bound(&key)?;
    for position in 0..=tags.len() {
        if position == new_position {
            writer.push(&key, name).copy(&tags.members(renamed)?)?;
        }
        if position != renamed && position < tags.len() {
            writer.copy(tags, position)?;
        }
    }
    Ok(writer.finish(column.kind, column.shape, column.provenance()))
}
