//! Removes what killed writers left.

use std::io::{self, ErrorKind};

use super::abandon::Step;
use super::commit::{Commit, Outcome, Purpose, unreferenced};
use super::manifest::Manifest;
use super::retries::Retries;
use super::storage::Storage;
use super::version::Head;
use super::{Dataset, Location};
use crate::store::Replacement;
use crate::store::dataset_names::{Name, Token};
use crate::{FileError, FileProblem};

/// What [`Dataset::vacuum`] removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Vacuumed {
    /// How many files.
    pub files: u64,
    /// Their size.
    pub bytes: u64,
}

impl Vacuumed {
    pub(super) fn of(files: &[(Name, u64)]) -> Self {
        Self { files: files.len() as u64, bytes: files.iter().map(|(_, bytes)| bytes).sum() }
    }
}

impl Dataset {
    /// Removes the parts and drafts that killed writers left, and no file of anyone else's.
    ///
    /// It commits a version first, so a writer that is still at work loses its race and writes its
    /// parts again. A [dry run](Location::dry_run) only counts. Of an index file, it removes the
    /// draft without counting it.
    ///
    /// # Errors
    ///
    /// If the location cannot be written, or has no whole manifest to tell which parts are live.
    pub fn vacuum(location: impl Into<Location>) -> Result<Vacuumed, FileError> {
        let location = location.into();
        if let Some(path) = location.file_to_read() {
            location.open_file()?;
            if !location.is_dry_run {
                Replacement::begin(path)?;
            }
            return Ok(Vacuumed::default());
        }
        let storage = &*location.storage()?;
        let mut retries = Retries::new(storage.name());
        loop {
            let manifest = Head::require(storage)?;
            if location.is_dry_run {
                return Ok(Vacuumed::of(&unreferenced(storage.list()?.ours, &manifest)));
            }
            storage.check_writable(manifest.version)?;
            let (base, writer, purpose) = (manifest.stamp(), Token::random(), Purpose::Vacuum);
            let (template, parts) = (manifest.template.clone(), manifest.parts.clone());
            let step = Step::begin();
            let outcome = Commit { storage, base, writer, purpose, template, parts }.run(&step);
            match outcome.map_err(|error| explain_lack_of_room(error, storage, &manifest))? {
                Outcome::Won(manifest, removed) => {
                    storage.forget_all_but(&manifest.parts);
                    return removed;
                }
                Outcome::Lost => drop(step),
                Outcome::Unknown(error) => return Err(error),
            }
            retries.pause()?;
        }
    }
}

/// Adds the way out of a full disk. Nothing can be removed before the commit, since a file that
/// looks left over may be a running writer's.
fn explain_lack_of_room(error: FileError, storage: &dyn Storage, manifest: &Manifest) -> FileError {
    use ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    let FileProblem::Io(cause) = error.problem() else { return error };
    if !matches!(cause.kind(), StorageFull | QuotaExceeded | FileTooLarge) {
        return error;
    }
    let Ok(bytes) = manifest.to_bytes(storage.name()) else { return error };
    let mut message = format!(
        "{cause}; a vacuum commits a manifest before it removes anything, so free about {} KiB \
         and vacuum again",
        bytes.len().next_multiple_of(4096) / 1024
    );
    let leftovers = unreferenced(storage.list().unwrap_or_default().ours, manifest);
    // A newer version may have been committed with any of them.
    if let Some((file, _)) = leftovers.into_iter().max_by_key(|&(_, bytes)| bytes)
        && storage.newest().is_ok_and(|newest| newest == manifest.version)
    {
        message += &format!(
            ". Unless a writer is running or has committed since, you may delete {}",
            storage.path_of(file).display()
        );
    }
    FileError::io(storage.name())(io::Error::new(cause.kind(), message))
}
