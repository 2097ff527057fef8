//! Removes what killed writers left.

use super::abandon::Step;
use super::commit::{Commit, Outcome, Purpose, unreferenced};
use super::manifest::Manifest;
use super::retries::Retries;
use super::version::Head;
use super::{Dataset, Location};
use crate::FileError;
use crate::store::Replacement;
use crate::store::dataset_names::{Name, Token};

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
            let Manifest { template, parts, .. } = manifest;
            let step = Step::begin();
            match (Commit { storage, base, writer, purpose, template, parts }).run(&step)? {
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
