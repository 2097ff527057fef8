//! One try at writing a version: its new parts, which are removed unless they are committed.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::abandon::{Step, Uncommitted};
use super::commit::{Commit, Outcome, Purpose, finish_clean_up};
use super::manifest::{Entry, Manifest, is_blank};
use super::storage::Storage;
use super::version::{Head, Visit};
use super::{Dataset, DatasetProblem, Part, PartSink};
use crate::index::{PartForm, across};
use crate::store::dataset_names::{Name, PartName, Token};
use crate::{FileError, TagIndex};

pub(super) struct Transaction {
    visit: Arc<Visit>,
    base: Head,
    writer: Token,
    uncommitted: Arc<Uncommitted>,
    may_be_committed: AtomicBool,
    /// That of the first part that it put. The others share it, since it can outweigh a small part.
    form: OnceLock<Arc<PartForm>>,
}

impl Transaction {
    pub(super) fn begin(storage: &Arc<dyn Storage>, base: Head) -> Arc<Self> {
        let (visit, writer) = (Visit::new(storage, base.stamp()), Token::random());
        let (uncommitted, may_be_committed) = (Uncommitted::new(&visit), AtomicBool::new(false));
        Arc::new(Self { visit, base, writer, uncommitted, may_be_committed, form: OnceLock::new() })
    }

    /// After a failure: whether another commit had taken one of its parts or of its `sources`.
    pub(super) fn is_worth_repeating(&self, sources: &[Arc<Visit>]) -> bool {
        !self.may_be_committed.load(Relaxed)
            && sources.iter().chain([&self.visit]).any(|visit| visit.is_overtaken())
    }

    /// Stores `index` as the part with this number, unless it is blank.
    pub(super) fn put(&self, number: usize, index: TagIndex) -> Result<Part, FileError> {
        let (entry, form) = (self.store(number, &index)?, Arc::new(PartForm::of(&index)?));
        let first = self.form.get_or_init(|| Arc::clone(&form));
        let form = if *first == form { Arc::clone(first) } else { form };
        Ok(match entry.file {
            Some(_) => Part::in_storage(Arc::clone(&self.visit), form, entry, None),
            None => Part::in_memory(index),
        })
    }

    fn store(&self, number: usize, index: &TagIndex) -> Result<Entry, FileError> {
        let file = PartName::new(number, self.visit.stamp.version, self.writer);
        let entry = checked_entry(index, file)?;
        let _step = Step::begin();
        // Noted first, since a put that fails may yet have left the file.
        self.uncommitted.files().push(file);
        if entry.file.is_some() {
            self.visit.storage.put_part(file, index, self.base.model_for(number))?;
        }
        Ok(entry)
    }

    /// Commits `dataset`, and gives it as a saved version. `None` if another writer came first.
    pub(super) fn commit(
        &self,
        dataset: &Dataset,
        mut purpose: Purpose,
    ) -> Result<Option<Dataset>, FileError> {
        let (storage, template) = (&self.visit.storage, dataset.template().blank()?);
        let (form, numbered) = (PartForm::of(&template)?, dataset.parts().iter().enumerate());
        let parts = across(numbered, |(number, part)| self.entry(number, part, &form))?;
        let saved = |manifest: &Manifest| {
            let known = |number: usize, _: &Entry| dataset.parts()[number].opened().cloned();
            Dataset::of_manifest(storage, manifest, PartSink::default(), known).map(Some)
        };

        let step = Step::begin();
        if self.uncommitted.is_abandoned() {
            return Err(FileError::io(storage.name())(io::Error::other("the save was abandoned")));
        }
        // Any other commit may remove the parts that are taken over from the base.
        if parts.iter().filter_map(|entry| entry.file).any(|file| file.writer != self.writer) {
            purpose = Purpose::Edit;
        }
        if let Some(base) = self.base.manifest().filter(|_| purpose == Purpose::Edit)
            && base.parts == parts
            && base.template.as_bytes() == template.as_bytes()
        {
            // This may be the repeat of an erasure whose writer was killed before it cleaned up.
            finish_clean_up(&**storage, base)?;
            return saved(base);
        }

        let (base, writer) = (self.visit.stamp, self.writer);
        let commit = Commit { storage: &**storage, base, writer, purpose, template, parts };
        // Taken out, so that not even a panic can remove parts that may be committed.
        let mut uncommitted = std::mem::take(&mut *self.uncommitted.files());
        let outcome = commit.run(&step);
        let may_be_committed = matches!(outcome, Ok(Outcome::Won(..) | Outcome::Unknown(_)));
        self.may_be_committed.store(may_be_committed, Relaxed);
        let result = match outcome {
            Ok(Outcome::Won(manifest, cleaned)) => {
                uncommitted.retain(|&file| !manifest.has(file));
                let saved = saved(&manifest);
                cleaned.and(saved)
            }
            Ok(Outcome::Unknown(error)) => return Err(error),
            Ok(Outcome::Lost) => Ok(None),
            Err(error) => Err(error),
        };
        self.uncommitted.files().append(&mut uncommitted);
        result
    }

    /// The manifest's entry for `part`, which is stored now unless its file is here already.
    fn entry(&self, number: usize, part: &Part, form: &PartForm) -> Result<Entry, FileError> {
        let storage = &*self.visit.storage;
        if let Some(stored) = part.stored()
            && let Some(file) = stored.entry.file
            && file.number == number
            && stored.visit.is_to(storage)
            && (file.writer == self.writer || self.base.manifest().is_some_and(|it| it.has(file)))
        {
            check_form(storage, number, form, &stored.form)?;
            return Ok(stored.entry.clone());
        }
        let index = part.open_once()?;
        if is_blank(&index)? {
            return Ok(Entry::BLANK);
        }
        check_form(storage, number, form, &PartForm::of(&index)?)?;
        self.store(number, &index)
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        let _step = Step::begin();
        self.uncommitted.discard();
    }
}

impl Head {
    /// The file whose permissions a new part with this number gets.
    pub(super) fn model_for(&self, number: usize) -> Name {
        let part = self.manifest().and_then(|manifest| {
            let replaced = manifest.parts.get(number).and_then(|entry| entry.file);
            replaced.or_else(|| manifest.files().next())
        });
        part.map_or(Name::Manifest(self.stamp().version), Name::Part)
    }
}

/// The entry that `index` gets as `file`. It names no file if `index` is blank.
pub(super) fn checked_entry(index: &TagIndex, file: PartName) -> Result<Entry, FileError> {
    // A damaged copy must not take the place of a good part.
    index.check_blocks()?;
    Entry::of(index, file)
}

/// Fails unless the part with this number has the `expected` form.
pub(super) fn check_form(
    storage: &dyn Storage,
    number: usize,
    expected: &PartForm,
    found: &PartForm,
) -> Result<(), FileError> {
    expected.difference(found).map_or(Ok(()), |difference| {
        Err(storage.error(DatasetProblem::WrongForm(format!("in part {number}, {difference}"))))
    })
}
