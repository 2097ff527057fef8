//! The few things that a folder or a bucket must do to hold a dataset.

mod folder;
#[cfg(feature = "cloud")]
mod s3;

use std::path::{Path, PathBuf};

pub(super) use folder::Folder;
#[cfg(feature = "cloud")]
pub(super) use s3::Bucket;

use super::DatasetProblem;
use super::manifest::Entry;
use crate::store::dataset_names::{Name, PartName};
use crate::{FileError, TagIndex};

/// Where the files of one dataset are. Each file appears once and never changes, except that a
/// superseded manifest is emptied.
pub(super) trait Storage: Send + Sync {
    /// What messages call the dataset.
    fn name(&self) -> &Path;

    /// The same for every way to spell its location.
    fn identity(&self) -> &Path;

    /// The highest version that has a manifest, or 0.
    fn newest(&self) -> Result<u64, FileError>;

    /// A manifest's bytes, of which it reads only enough to tell that they are too many.
    fn read_manifest(&self, version: u64) -> Result<Option<Vec<u8>>, FileError>;

    /// The versions whose manifests are not empty.
    fn full_manifests(&self) -> Result<Vec<u64>, FileError>;

    /// Everything but the manifests.
    fn list(&self) -> Result<Listing, FileError>;

    /// Opens a part and [compares](Entry::check_index) it with its entry. `None` if it is absent.
    fn open_part(&self, file: PartName, entry: &Entry) -> Result<Option<TagIndex>, FileError>;

    /// The same, but never from a local copy.
    fn fetch_part(&self, file: PartName, entry: &Entry) -> Result<Option<TagIndex>, FileError> {
        self.open_part(file, entry)
    }

    /// Fails if a commit after the version `newest` could not be made, or not safely.
    fn check_writable(&self, newest: u64) -> Result<(), FileError>;

    /// Fails if a new dataset would have the name of something else. A file system sees to that.
    fn check_name_is_free(&self) -> Result<(), FileError> {
        Ok(())
    }

    /// The name of a dataset that this lies within.
    fn enclosing_dataset(&self) -> Result<Option<PathBuf>, FileError>;

    /// Stores a part for good, with the permissions of the file that it is `like`.
    fn put_part(&self, file: PartName, index: &TagIndex, like: Name) -> Result<(), FileError>;

    /// Makes the manifest appear whole, unless there is one. An error means that it did not.
    fn create_manifest(&self, version: u64, bytes: &[u8]) -> Result<Creation, FileError>;

    /// Replaces a manifest with an empty one.
    fn empty_manifest(&self, version: u64) -> Result<(), FileError>;

    /// Deletes those of the `files` that exist.
    fn remove(&self, files: &[Name]) -> Result<(), FileError>;

    /// Deletes the folders that a write made, if it has left them empty.
    fn remove_empty_folders(&self) {}

    /// Drops the local copies of all parts but the `live` ones.
    fn forget_all_but(&self, _live: &[Entry]) {}

    /// What messages call one of its files.
    fn path_of(&self, file: Name) -> PathBuf {
        self.name().join(file.to_string())
    }

    /// An error that names the dataset.
    fn error(&self, problem: DatasetProblem) -> FileError {
        FileError::new(Some(self.name()), problem)
    }
}

/// What a dataset's folder holds beside the manifests.
#[derive(Default)]
pub(super) struct Listing {
    /// The parts and drafts, with their sizes.
    pub(super) ours: Vec<(Name, u64)>,
    /// The names of other entries, apart from a system's clutter.
    pub(super) foreign: Vec<String>,
}

/// What came of creating a manifest.
pub(super) enum Creation {
    Created,
    /// There is one, which may stem from an earlier try of the same request.
    Taken,
    /// The store failed, perhaps after taking it.
    Unknown(FileError),
}

impl Entry {
    /// Checks that `index`, which errors call `path`, is the file that this describes.
    pub(super) fn check_index(&self, index: &TagIndex, path: &Path) -> Result<(), FileError> {
        let facts = [
            ("size", self.bytes == index.as_bytes().len() as u64),
            ("checksum", self.checksum.is_some_and(|checksum| checksum.0 == index.checksum())),
            ("number of profiles", self.profiles == index.len()),
            ("number of events", self.events == index.event_count()),
        ];
        match facts.into_iter().find(|(_, agrees)| !agrees) {
            Some((fact, _)) => Err(FileError::new(Some(path), DatasetProblem::WrongPart(fact))),
            None => Ok(()),
        }
    }
}
