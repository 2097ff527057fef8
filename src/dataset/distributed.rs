//! One version, written by many processes: a driver begins and commits, and executors write parts.

use std::num::NonZeroUsize;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::abandon::Step;
use super::commit::{Commit, Outcome, Purpose, check_present, unreferenced};
use super::manifest::{Entry, Manifest};
use super::save::begin_replacement;
use super::storage::Storage;
use super::transaction::{check_form, checked_entry};
use super::version::{Head, Stamp};
use super::{Dataset, DatasetProblem, Location, PartSink};
use crate::batch::BatchError;
use crate::index::PartForm;
use crate::store::dataset_names::{Name, PartName, Token};
use crate::value::text::Quoted;
use crate::{Batch, FileError, TagIndex};

/// A write that is shared among processes or machines, as in Spark.
///
/// The driver begins it and sends it to the executors. Each of those writes some parts and sends
/// back a [`WrittenPart`] for each, and the driver commits them. Readers see nothing until then.
/// With serde, both are JSON: a few kilobytes for a usual schema. Neither has the location
/// or a credential, so each process gives its own.
///
/// ```
/// use ewah::dataset::DistributedWrite;
/// use ewah::index::Builder;
/// use ewah::{Id, Kind, Schema};
/// # let folder = tempfile::tempdir()?;
/// # let location = folder.path();
///
/// // On the driver:
/// let schema = Schema::new("user").attribute("age", Kind::Int);
/// let template = Builder::with_schema(&schema)?.build()?;
/// let write = DistributedWrite::overwrite(location, &template, 4.try_into()?)?;
/// let sent = serde_json::to_string(&write)?;
///
/// // On an executor, with the rows of one part:
/// let task: DistributedWrite = serde_json::from_str(&sent)?;
/// let mut builder = Builder::with_schema(&schema)?;
/// builder.profile(1001)?.set("age", 31)?;
/// let number = Id::from(1001).part(task.part_count());
/// let written = task.write_part(location, number, &builder.build()?)?;
///
/// // On the driver again:
/// assert_eq!(write.commit(location, [written])?.len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DistributedWrite {
    base: Stamp,
    writer: Token,
    is_update: bool,
    parts: NonZeroUsize,
    template: TagIndex,
}

/// An executor's word that one part of a [`DistributedWrite`] is in storage.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenPart {
    writer: Token,
    number: usize,
    numbered_to: u64,
    entry: Entry,
}

impl WrittenPart {
    /// Which part it is, from 0.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The profiles in it.
    pub fn profiles(&self) -> u64 {
        self.entry.profiles
    }
}

impl Batch {
    /// For each row, [which of so many `parts`](crate::Id::part) holds the id in `id_column`. The
    /// ids are read as a build reads them.
    ///
    /// # Errors
    ///
    /// If there is no such column, it holds neither integers nor text, or an id is missing.
    pub fn parts(&self, id_column: &str, parts: NonZeroUsize) -> Result<Vec<usize>, BatchError> {
        let (_, ids) = self.ids(id_column)?;
        Ok((0..ids.len()).map(|row| ids.get(row).part(parts.get())).collect())
    }
}

impl DistributedWrite {
    /// Begins to replace whatever dataset is at `location` with so many `parts`. They will have the
    /// id, attributes and log of `template`, whose profiles do not count.
    ///
    /// # Errors
    ///
    /// If the location cannot be written, holds anything but a dataset or lies within another, or
    /// there would be more than [`Dataset::MAX_PARTS`].
    pub fn overwrite(
        location: impl Into<Location>,
        template: &TagIndex,
        parts: NonZeroUsize,
    ) -> Result<Self, FileError> {
        let location = location.into();
        let storage = storage_at(&location)?;
        check_count(&*storage, parts)?;
        if let Some(outer) = storage.enclosing_dataset()? {
            let outer = outer.display();
            return Err(location.refused(format!("it is in the dataset {outer}; write outside it")));
        }
        let (base, template) = (begin_replacement(&*storage, false)?.stamp(), template.blank()?);
        Ok(Self { base, writer: Token::random(), is_update: false, parts, template })
    }

    /// Begins to replace some parts of the newest version.
    ///
    /// # Errors
    ///
    /// If there is no dataset, or it cannot be written.
    pub fn update(location: impl Into<Location>) -> Result<Self, FileError> {
        let storage = storage_at(location)?;
        let manifest = Head::require(&*storage)?;
        storage.check_writable(manifest.version)?;
        let parts = manifest.parts.len().try_into().expect("a manifest has parts");
        let (base, template) = (manifest.stamp(), manifest.template);
        Ok(Self { base, writer: Token::random(), is_update: true, parts, template })
    }

    /// A write from the same version whose parts have the form of `template`, as when an update adds
    /// an attribute. If the form differs, every part with profiles must be written.
    ///
    /// # Errors
    ///
    /// If `template` is damaged.
    pub fn with_template(mut self, template: &TagIndex) -> Result<Self, FileError> {
        self.set_template(template)?;
        Ok(Self { writer: Token::random(), ..self })
    }

    /// The parts that were written stay this write's, so the caller must see to their form.
    pub(crate) fn set_template(&mut self, template: &TagIndex) -> Result<(), FileError> {
        self.template = template.blank_numbered_to(self.template.numbered_to().unwrap_or(0))?;
        Ok(())
    }

    /// The number of parts.
    pub fn part_count(&self) -> usize {
        self.parts.get()
    }

    /// An index without profiles, with the form that each part must have.
    pub fn template(&self) -> &TagIndex {
        &self.template
    }

    /// The part with this number before the write, for an executor to edit. No other is opened.
    /// For an overwrite, it is the [template](Self::template).
    ///
    /// # Errors
    ///
    /// If there is no such part, it is damaged, or another writer has committed.
    pub fn old_part(
        &self,
        location: impl Into<Location>,
        number: usize,
    ) -> Result<TagIndex, FileError> {
        self.old_part_with_base(&location.into(), number).map(|(part, _)| part)
    }

    /// As [`old_part`](Self::old_part), with the version that it is a part of.
    pub(crate) fn old_part_with_base(
        &self,
        location: &Location,
        number: usize,
    ) -> Result<(TagIndex, Dataset), FileError> {
        self.check_number(&*storage_at(location)?, number)?;
        let base = self.base(location)?;
        let part = match base.parts().get(number) {
            Some(part) => part.open_once()?.standing_alone(base.template())?,
            None => self.template.clone(),
        };
        Ok((part, base))
    }

    /// The version that an update changes, with no part open. For an overwrite, it is the template.
    pub(crate) fn base(&self, location: &Location) -> Result<Dataset, FileError> {
        let storage = storage_at(location)?;
        match self.head(&*storage)?.manifest().filter(|_| self.is_update) {
            Some(base) => Dataset::following(None, &storage, base, PartSink::default()),
            None => Ok(self.template.clone().into()),
        }
    }

    /// A part that this write has stored.
    #[cfg(feature = "parquet")]
    pub(crate) fn open_written(
        &self,
        location: &Location,
        written: &WrittenPart,
    ) -> Result<TagIndex, FileError> {
        let (storage, entry) = (&*storage_at(location)?, &written.entry);
        let Some(file) = entry.file else { return Ok(self.template.clone()) };
        match storage.open_part(file, entry)? {
            Some(index) => Ok(index),
            None => self.head(storage).and(Err(storage.error(DatasetProblem::MissingPart))),
        }
    }

    /// Stores `index` as the part with this number. A task that is run again writes another file,
    /// and the commit removes whichever is not used. It takes a pass over the ids.
    ///
    /// # Errors
    ///
    /// If `index` lacks the template's form or has an id of another part, the location cannot be
    /// written, or the write can no longer be committed.
    pub fn write_part(
        &self,
        location: impl Into<Location>,
        number: usize,
        index: &TagIndex,
    ) -> Result<WrittenPart, FileError> {
        let storage = &*storage_at(location)?;
        self.check_number(storage, number)?;
        check_form(storage, number, &PartForm::of(&self.template)?, &PartForm::of(index)?)?;
        self.store_part(storage, number, index)
    }

    /// As [`write_part`](Self::write_part), before the form of all parts is known.
    #[cfg(feature = "parquet")]
    pub(crate) fn write_any_form(
        &self,
        location: &Location,
        number: usize,
        index: &TagIndex,
    ) -> Result<WrittenPart, FileError> {
        let storage = &*storage_at(location)?;
        self.check_number(storage, number)?;
        self.store_part(storage, number, index)
    }

    fn store_part(
        &self,
        storage: &dyn Storage,
        number: usize,
        index: &TagIndex,
    ) -> Result<WrittenPart, FileError> {
        let parts = self.part_count();
        if let Some(id) = index.id_outside(number, parts)? {
            let (home, id) = (id.part(parts), id.to_string());
            let id = Quoted(&id);
            return Err(bad(storage, format!("the id {id} belongs in part {home}, not {number}")));
        }
        let like = self.head(storage)?.model_for(number);
        let file = PartName::new(number, self.base.version, self.writer);
        let entry = checked_entry(index, file)?;
        if entry.file.is_some() {
            storage.put_part(file, index, like)?;
        }
        // A slow copy of a task may end after the commit has cleaned up.
        if let Err(error) = self.head(storage) {
            storage.remove(&[Name::Part(file)])?;
            return Err(error);
        }
        let numbered_to = index.numbered_to().unwrap_or(0);
        Ok(WrittenPart { writer: self.writer, number, numbered_to, entry })
    }

    /// Makes the `written` parts a new version, and removes the write's other files. A part that is
    /// not listed is empty after an overwrite, and unchanged after an update.
    ///
    /// If the write is committed already, it gives the newest version. So call it again after
    /// [`Uncertain`](DatasetProblem::Uncertain).
    ///
    /// # Errors
    ///
    /// If a part is listed twice, is gone or is another write's, or if this is
    /// [`Overtaken`](DatasetProblem::Overtaken): an update by any commit, and an overwrite by a
    /// vacuum. The dataset then stays as it was, and [`abort`](Self::abort) removes the parts.
    pub fn commit(
        &self,
        location: impl Into<Location>,
        written: impl IntoIterator<Item = WrittenPart>,
    ) -> Result<Dataset, FileError> {
        let storage = storage_at(location)?;
        let manifest = match Head::read(&*storage)? {
            Head::Whole(newest) if newest.writers.contains(&self.writer) => newest,
            head => self.commit_after(&*storage, &head, written.into_iter().collect())?,
        };
        self.remove_unused(&*storage).map_err(|error| {
            let (version, cause) = (manifest.version, error.to_string());
            storage.error(DatasetProblem::NotCleaned { version, cause })
        })?;
        Dataset::following(None, &storage, &manifest, PartSink::default())
    }

    fn commit_after(
        &self,
        storage: &dyn Storage,
        head: &Head,
        written: Vec<WrittenPart>,
    ) -> Result<Manifest, FileError> {
        self.check_head(storage, head)?;
        let highest = written.iter().map(|part| part.numbered_to).max().unwrap_or(0);
        let template = self.template.blank_numbered_to(highest)?;
        let parts = self.entries(storage, head.manifest().filter(|_| self.is_update), written)?;
        if self.is_update {
            let present = check_present(storage, &parts, &storage.list()?.ours);
            present.or_else(|gone| self.head(storage).and(Err(gone)))?;
        }
        let (base, writer, purpose) = (self.base, self.writer, self.purpose());
        match (Commit { storage, base, writer, purpose, template, parts }).run(&Step::begin())? {
            Outcome::Won(manifest, cleaned) => cleaned.map(|_| manifest),
            Outcome::Lost => Err(storage.error(DatasetProblem::Overtaken(base.version))),
            Outcome::Unknown(error) => Err(error),
        }
    }

    /// The entry of each part, where those that are not `written` come from `base`.
    fn entries(
        &self,
        storage: &dyn Storage,
        base: Option<&Manifest>,
        written: Vec<WrittenPart>,
    ) -> Result<Vec<Entry>, FileError> {
        check_count(storage, self.parts)?;
        let mut entries = vec![None; self.part_count()];
        for WrittenPart { writer, number, entry, .. } in written {
            self.check_number(storage, number)?;
            if writer != self.writer || entry.file.is_some_and(|file| file.writer != writer) {
                return Err(bad(storage, format!("part {number} is from another write")));
            } else if entries[number].replace(entry).is_some() {
                let reason = format!("part {number} is listed twice; list one result of each task");
                return Err(bad(storage, reason));
            }
        }
        if let Some(base) = base {
            let (form, old_form) = (PartForm::of(&self.template)?, PartForm::of(&base.template)?);
            for (number, (entry, old)) in entries.iter_mut().zip(&base.parts).enumerate() {
                if entry.is_none() && old.file.is_some() {
                    check_form(storage, number, &form, &old_form)?;
                    *entry = Some(old.clone());
                }
            }
        }
        Ok(entries.into_iter().map(|entry| entry.unwrap_or(Entry::BLANK)).collect())
    }

    /// Removes the parts that were written, unless they are committed. No commit of this write may
    /// be under way, nor have ended as [`Uncertain`](DatasetProblem::Uncertain).
    ///
    /// # Errors
    ///
    /// If the location cannot be read or written.
    pub fn abort(&self, location: impl Into<Location>) -> Result<(), FileError> {
        let storage = storage_at(location)?;
        self.remove_unused(&*storage)?;
        if self.base.version == 0 {
            storage.remove_empty_folders();
        }
        Ok(())
    }

    fn remove_unused(&self, storage: &dyn Storage) -> Result<(), FileError> {
        let files = storage.list()?.ours;
        let unused = match Head::read(storage)? {
            Head::Whole(newest) => unreferenced(files, &newest),
            Head::Damaged { version, error } if version != self.base.version => return Err(error),
            Head::Absent | Head::Damaged { .. } => files,
        };
        let is_ours = |file: &Name| matches!(file, Name::Part(part) if part.writer == self.writer);
        storage.remove(&Vec::from_iter(unused.into_iter().map(|(file, _)| file).filter(is_ours)))
    }

    fn purpose(&self) -> Purpose {
        if self.is_update { Purpose::Edit } else { Purpose::Replacement }
    }

    /// The newest version, if this can still follow it.
    fn head(&self, storage: &dyn Storage) -> Result<Head, FileError> {
        let head = Head::read(storage)?;
        self.check_head(storage, &head).map(|()| head)
    }

    fn check_head(&self, storage: &dyn Storage, head: &Head) -> Result<(), FileError> {
        let manifest = head.manifest();
        if manifest.is_some_and(|newest| newest.writers.contains(&self.writer)) {
            Err(bad(storage, "the write is committed already".into()))
        } else if !self.purpose().can_follow(self.base, head) {
            Err(storage.error(DatasetProblem::Overtaken(self.base.version)))
        } else if self.is_update && manifest.is_none_or(|it| it.parts.len() != self.part_count()) {
            Err(bad(storage, "the write was begun on another dataset".into()))
        } else {
            Ok(())
        }
    }

    fn check_number(&self, storage: &dyn Storage, number: usize) -> Result<(), FileError> {
        if number < self.part_count() {
            return Ok(());
        }
        Err(bad(storage, format!("there is no part {number} among {}, from 0", self.parts)))
    }
}

fn storage_at(location: impl Into<Location>) -> Result<Arc<dyn Storage>, FileError> {
    let location = location.into();
    if location.is_dry_run {
        return Err(location.refused("a distributed write has no dry run"));
    }
    location.storage()
}

fn check_count(storage: &dyn Storage, parts: NonZeroUsize) -> Result<(), FileError> {
    if parts.get() <= Dataset::MAX_PARTS {
        return Ok(());
    }
    Err(bad(storage, format!("a dataset has at most {} parts", Dataset::MAX_PARTS)))
}

fn bad(storage: &dyn Storage, reason: String) -> FileError {
    storage.error(DatasetProblem::BadParts(reason))
}
