//! One part of a dataset, in memory or in storage.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::DatasetProblem;
use super::manifest::Entry;
use super::version::Visit;
use crate::index::{PartForm, Parts};
use crate::store::dataset_names::{Name, PartName};
use crate::{FileError, TagIndex};

/// One part. Snapshots share the parts that no edit between them touched.
pub(crate) struct Part {
    facts: PartFacts,
    content: Content,
}

enum Content {
    Memory(TagIndex),
    Stored(Stored),
}

/// A part that has a file.
pub(super) struct Stored {
    pub(super) visit: Arc<Visit>,
    pub(super) form: Arc<PartForm>,
    pub(super) entry: Entry,
    index: OnceLock<TagIndex>,
    /// Held while it is opened, so that two threads do not both download it.
    opening: Mutex<()>,
}

/// What is known of a part without opening it.
#[derive(Clone, Debug)]
pub(crate) struct PartFacts {
    pub(crate) profiles: u64,
    pub(crate) events: u64,
    pub(crate) bytes: u64,
}

impl Part {
    pub(crate) fn in_memory(index: TagIndex) -> Self {
        let bytes = index.as_bytes().len() as u64;
        Self {
            facts: PartFacts { profiles: index.len(), events: index.event_count(), bytes },
            content: Content::Memory(index),
        }
    }

    /// A part that needs no file, since it is the `template`.
    pub(super) fn blank(template: TagIndex) -> Self {
        let facts = PartFacts { profiles: 0, events: 0, bytes: 0 };
        Self { facts, content: Content::Memory(template) }
    }

    /// The part in the file of `entry`, whose content may be `known` already.
    pub(super) fn in_storage(
        visit: Arc<Visit>,
        form: Arc<PartForm>,
        entry: Entry,
        known: Option<TagIndex>,
    ) -> Self {
        let Entry { profiles, events, bytes, .. } = entry;
        let index = known.map_or_else(OnceLock::new, OnceLock::from);
        let stored = Stored { visit, form, entry, index, opening: Mutex::new(()) };
        Self { facts: PartFacts { profiles, events, bytes }, content: Content::Stored(stored) }
    }

    pub(crate) fn facts(&self) -> &PartFacts {
        &self.facts
    }

    pub(super) fn stored(&self) -> Option<&Stored> {
        match &self.content {
            Content::Memory(_) => None,
            Content::Stored(stored) => Some(stored),
        }
    }

    /// The index, if it is open.
    pub(super) fn opened(&self) -> Option<&TagIndex> {
        match &self.content {
            Content::Memory(index) => Some(index),
            Content::Stored(stored) => stored.index.get(),
        }
    }

    /// The index, which stays open while the part lives.
    pub(crate) fn open(&self) -> Result<&TagIndex, FileError> {
        match &self.content {
            Content::Memory(index) => Ok(index),
            Content::Stored(stored) => stored.index.get().map_or_else(|| stored.open(), Ok),
        }
    }

    /// The index for one job. Unless it was open already, its memory is freed with the last clone.
    pub(crate) fn open_once(&self) -> Result<TagIndex, FileError> {
        match &self.content {
            Content::Memory(index) => Ok(index.clone()),
            Content::Stored(stored) => {
                stored.index.get().cloned().map_or_else(|| stored.read(), Ok)
            }
        }
    }

    /// The index as storage has it now. An open copy stands in only for a file that a commit took.
    pub(super) fn fetch(&self) -> Result<TagIndex, FileError> {
        let Some(stored) = self.stored() else { return self.open_once() };
        if let Some(index) = stored.visit.storage.fetch_part(stored.file(), &stored.entry)? {
            return Ok(index);
        }
        let absence = stored.visit.explain_absence(stored.file());
        self.opened().filter(|_| stored.visit.is_overtaken()).cloned().ok_or(absence)
    }

    /// Checks all of `index`, which is this part: that it has `form`, and what its entry says.
    pub(super) fn verify(&self, index: &TagIndex, form: &PartForm) -> Result<(), FileError> {
        index.verify()?;
        if let Some(difference) = form.difference(&PartForm::of(index)?) {
            return Err(self.error(index, DatasetProblem::WrongForm(difference)));
        }
        match self.stored() {
            Some(stored) if Entry::of(index, stored.file())? != stored.entry => {
                Err(stored.error(DatasetProblem::WrongPart("summary of columns, tags and ids")))
            }
            _ => Ok(()),
        }
    }

    /// An error that names its file. A stored `index` that was made here does not know that name.
    pub(super) fn error(&self, index: &TagIndex, problem: DatasetProblem) -> FileError {
        match self.stored() {
            Some(stored) => stored.error(problem),
            None => index.error(problem),
        }
    }

    /// Whether any profile has a value of the attribute with this folded name. It opens nothing.
    pub(crate) fn has_values(&self, key: &str) -> Result<bool, FileError> {
        Ok(match &self.content {
            Content::Memory(index) => index.attribute(key)?.is_some_and(|it| it.profiles() > 0),
            Content::Stored(Stored { entry, .. }) if key.is_empty() => entry.has_saved_tags,
            Content::Stored(Stored { form, entry, .. }) => {
                is_filled(key, &form.attributes, &entry.empty_attributes)
            }
        })
    }

    /// Whether it has tags that belong to no column. It opens nothing.
    pub(super) fn has_saved_tags(&self) -> Result<bool, FileError> {
        match &self.content {
            Content::Memory(index) => index.has_saved_tags(0),
            Content::Stored(stored) => Ok(stored.entry.has_saved_tags),
        }
    }

    /// Whether it stores its ids as text. It opens nothing.
    pub(super) fn has_text_ids(&self) -> Result<bool, FileError> {
        match &self.content {
            Content::Memory(index) => index.has_text_ids(0),
            Content::Stored(stored) => Ok(stored.entry.has_text_ids),
        }
    }

    /// As [`has_values`](Self::has_values), for a column of the events.
    pub(crate) fn has_event_values(&self, key: &str) -> Result<bool, FileError> {
        match &self.content {
            Content::Memory(index) => {
                let Some(table) = index.log_table() else { return Ok(false) };
                Ok(table.attribute(key)?.is_some_and(|column| column.profiles() > 0))
            }
            Content::Stored(Stored { form, entry, .. }) => {
                Ok(is_filled(key, &form.event_columns, &entry.empty_event_columns))
            }
        }
    }
}

fn is_filled(key: &str, columns: &[String], empty: &[usize]) -> bool {
    let place = columns.iter().position(|column| column == key);
    place.is_some_and(|place| empty.binary_search(&place).is_err())
}

impl Stored {
    fn open(&self) -> Result<&TagIndex, FileError> {
        let _turn = self.opening.lock().unwrap_or_else(PoisonError::into_inner);
        match self.index.get() {
            Some(index) => Ok(index),
            None => self.read().map(|index| self.index.get_or_init(|| index)),
        }
    }

    fn file(&self) -> PartName {
        self.entry.file.expect("a stored part has a file")
    }

    fn read(&self) -> Result<TagIndex, FileError> {
        let Some(index) = self.visit.storage.open_part(self.file(), &self.entry)? else {
            return Err(self.visit.explain_absence(self.file()));
        };
        // Comparing the kinds would read from every column. The commit did that, and the checksum
        // shows that this is the file it saw.
        match self.form.difference_in_outline(&index)? {
            Some(difference) => Err(self.error(DatasetProblem::WrongForm(difference))),
            None => Ok(index),
        }
    }

    fn error(&self, problem: DatasetProblem) -> FileError {
        FileError::new(Some(&self.visit.storage.path_of(Name::Part(self.file()))), problem)
    }
}
