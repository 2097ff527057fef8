//! Saves a dataset or an index file, and tries again when another writer comes first.

use std::path::Path;
use std::sync::Arc;

use super::commit::Purpose;
use super::open::noting_opens;
use super::retries::Retries;
use super::storage::Storage;
use super::transaction::Transaction;
use super::version::Head;
use super::{Dataset, DatasetProblem, Destination, Location, PartSink};
use crate::store::Replacement;
use crate::{FileError, TagIndex};

impl Dataset {
    /// Replaces whatever index or dataset is at `location`, whole or not at all.
    ///
    /// One part becomes an index file, unless [`Location::in_parts`] says otherwise. Parts that the
    /// newest version there has already are not written again. To change what is there without
    /// losing another writer's work, use [`change`](Self::change).
    ///
    /// # Errors
    ///
    /// As for [`save_with`](Self::save_with), or if one of its parts cannot be read.
    pub fn save(&self, location: impl Into<Location>) -> Result<(), FileError> {
        let mut location = location.into();
        if self.part_count() > 1 {
            location = location.in_parts(true);
        }
        Self::save_with(location, |_| Ok(self.clone())).map(drop)
    }

    /// Replaces whatever index or dataset is at `location` with what `make` returns, and gives that
    /// as it was saved. Builds and merges put their parts in the [`Destination`] as they go.
    ///
    /// `make` should open its sources itself, with [`open`](Self::open) or [`read`](Self::read) on
    /// the calling thread. No other writer's work is then lost, since `make` runs again if
    ///
    /// - it opened `location`, and another writer committed there meanwhile,
    /// - it failed because a commit took a part from any dataset that it opened, or
    /// - a vacuum took the parts that it wrote.
    ///
    /// For an index file, other writers wait instead, as for [`TagIndex::save_with`].
    ///
    /// # Errors
    ///
    /// If `make` fails, the location cannot be written, or it is a folder that holds anything but
    /// a dataset. All then stays as it was, unless the error is
    /// [`Uncertain`](DatasetProblem::Uncertain) or [`NotCleaned`](DatasetProblem::NotCleaned).
    pub fn save_with<E: From<FileError>>(
        location: impl Into<Location>,
        make: impl FnMut(&Destination) -> Result<Self, E>,
    ) -> Result<Self, E> {
        let location = location.into();
        match location.file_to_write() {
            Some(path) => save_file(&location, path, make),
            None => save_parts(&location, make),
        }
    }

    /// Commits what `change` makes of the newest version, and gives that as it was saved.
    ///
    /// Only the parts that changed are written, and if none did there is no new version. If another
    /// writer commits first, `change` runs again on that version, so it should have no other
    /// effect. For an index file, other writers wait instead.
    ///
    /// # Errors
    ///
    /// If there is no index or dataset, `change` fails, or the location cannot be written. All then
    /// stays as it was, unless the error is [`Uncertain`](DatasetProblem::Uncertain) or
    /// [`NotCleaned`](DatasetProblem::NotCleaned).
    pub fn change<E: From<FileError>>(
        location: impl Into<Location>,
        mut change: impl FnMut(&Self) -> Result<Self, E>,
    ) -> Result<Self, E> {
        let location = location.into();
        if let Some(path) = location.file_to_read() {
            return save_file(&location, path, |_| change(&location.open_file()?.into()));
        }
        let storage = location.storage()?;
        let (mut retries, mut earlier) = (Retries::new(storage.name()), None);
        loop {
            let manifest = Head::require(&*storage)?;
            if !location.is_dry_run {
                storage.check_writable(manifest.version)?;
            }
            let transaction = Transaction::begin(&storage, Head::Whole(manifest.clone()));
            let sink = sink_for(&location, &transaction);
            let base = Self::following(earlier.take().as_ref(), &storage, &manifest, sink)?;
            let (made, mut sources) = noting_opens(|| change(&base));
            sources.extend(base.visit().cloned());
            match finish(&location, &transaction, made, Purpose::Edit) {
                Ok(Some(saved)) => return Ok(saved),
                Ok(None) => {}
                Err(_) if transaction.is_worth_repeating(&sources) => {}
                Err(error) => return Err(error),
            }
            drop(transaction);
            earlier = Some(base);
            retries.pause()?;
        }
    }

    /// Its one part, as an index file holds it.
    fn only_part(&self) -> Result<TagIndex, FileError> {
        let part = self.parts()[0].open()?.clone();
        if self.parts()[0].stored().is_some() {
            // A damaged copy must not take the place of a good file.
            part.check_blocks()?;
        }
        part.standing_alone(self.template())
    }
}

/// The version that a replacement starts from, once it is known that it may be written.
pub(super) fn begin_replacement(
    storage: &dyn Storage,
    is_dry_run: bool,
) -> Result<Head, FileError> {
    if let Some(name) = storage.list()?.foreign.into_iter().min() {
        return Err(storage.error(DatasetProblem::Foreign(name)));
    }
    let head = Head::read(storage)?;
    if matches!(head, Head::Absent) {
        storage.check_name_is_free()?;
    }
    if !is_dry_run {
        storage.check_writable(head.stamp().version)?;
    }
    Ok(head)
}

fn sink_for(location: &Location, transaction: &Arc<Transaction>) -> PartSink {
    if location.is_dry_run { PartSink::scratch() } else { PartSink::of(transaction) }
}

/// Commits what was `made`. `None` if another writer came first.
fn finish<E: From<FileError>>(
    location: &Location,
    transaction: &Transaction,
    made: Result<Dataset, E>,
    purpose: Purpose,
) -> Result<Option<Dataset>, E> {
    let made = made?;
    if location.is_dry_run { Ok(Some(made)) } else { Ok(transaction.commit(&made, purpose)?) }
}

fn save_parts<E: From<FileError>>(
    location: &Location,
    mut make: impl FnMut(&Destination) -> Result<Dataset, E>,
) -> Result<Dataset, E> {
    let storage = location.storage()?;
    let mut retries = Retries::new(storage.name());
    loop {
        let base = begin_replacement(&*storage, location.is_dry_run)?;
        let transaction = Transaction::begin(&storage, base);
        let destination = Destination { sink: sink_for(location, &transaction) };
        let (made, sources) = noting_opens(|| make(&destination));
        let reads_target = sources.iter().any(|source| source.is_to(&*storage));
        let purpose = if reads_target { Purpose::Edit } else { Purpose::Replacement };
        match finish(location, &transaction, made, purpose) {
            Ok(Some(saved)) => return Ok(saved),
            Ok(None) => {}
            Err(_) if transaction.is_worth_repeating(&sources) => {}
            Err(error) => return Err(error),
        }
        drop(transaction);
        retries.pause()?;
    }
}

/// Saves one part as an index file, under that file's lock, and more parts as a new folder.
fn save_file<E: From<FileError>>(
    location: &Location,
    path: &Path,
    mut make: impl FnMut(&Destination) -> Result<Dataset, E>,
) -> Result<Dataset, E> {
    let replacement = (!location.is_dry_run).then(|| Replacement::begin(path)).transpose()?;
    let mut retries = Retries::new(path);
    loop {
        let (made, sources) = noting_opens(|| -> Result<Dataset, E> {
            let made = make(&Destination::memory())?;
            made.load()?;
            Ok(if made.part_count() == 1 { made.only_part()?.into() } else { made })
        });
        match made {
            Err(_) if sources.iter().any(|source| source.is_overtaken()) => retries.count()?,
            Err(error) => return Err(error),
            Ok(made) if made.part_count() > 1 => {
                drop(replacement);
                return save_parts(location, |_| Ok(made.clone()));
            }
            Ok(made) => {
                if let Some(replacement) = replacement {
                    replacement.commit(made.template().as_bytes())?;
                }
                return Ok(made);
            }
        }
    }
}
