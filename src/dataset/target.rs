//! What a save makes of a location that a user gave, and whether it may.

use std::num::NonZeroUsize;

use super::save::begin_replacement;
use super::version::Head;
use super::{Dataset, Location};
use crate::store::{check_outside_datasets, folder_of};
use crate::{FileError, TargetError};

impl Location {
    /// Whether saving here makes a dataset even of one part, rather than an index file: this is a
    /// folder, ends with a slash, is on S3, or was given [`in_parts`](Self::in_parts).
    pub fn saves_parts(&self) -> bool {
        self.file_to_write().is_none()
    }

    /// Checks that a dataset may be saved here, so that a refusal comes before any work. It is for
    /// datasets what [`Target`](crate::Target) is for files, but nothing forces it.
    ///
    /// # Errors
    ///
    /// If this is a file, holds anything but a dataset, lies within another, or cannot be written.
    pub fn check_for_parts(&self) -> Result<(), TargetError> {
        let storage = self.storage();
        // A part of another dataset is a file too, but the advice to remove it would do harm.
        if let (Some(path), Err(_)) = (self.local_path(), &storage) {
            check_outside_datasets(folder_of(path))?;
        }
        let storage = &*storage?;
        if let Some(dataset) = storage.enclosing_dataset()? {
            return Err(TargetError::InDataset { dataset });
        }
        begin_replacement(storage, self.is_dry_run)?;
        Ok(())
    }

    /// The number of parts for a merge of `sources` into this location, if the user gave none.
    ///
    /// A file has one, and a dataset keeps its number. A new dataset gets as many as any source
    /// has, and at least one for each 5 million profiles.
    ///
    /// # Errors
    ///
    /// If the location cannot be read.
    pub fn parts_for(&self, sources: &[Dataset]) -> Result<NonZeroUsize, FileError> {
        if !self.saves_parts() {
            return Ok(NonZeroUsize::MIN);
        }
        let parts = match Head::read(&*self.storage()?)?.manifest() {
            Some(manifest) => manifest.parts.len(),
            None => {
                let profiles: u64 = sources.iter().map(Dataset::len).sum();
                let needed =
                    profiles.div_ceil(Dataset::PROFILES_PER_PART).min(Dataset::MAX_PARTS as u64);
                sources.iter().map(Dataset::part_count).fold(needed as usize, usize::max)
            }
        };
        Ok(NonZeroUsize::new(parts).unwrap_or(NonZeroUsize::MIN))
    }
}
