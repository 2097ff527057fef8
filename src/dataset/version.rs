//! Finds the newest version of a dataset, and makes a snapshot of it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::manifest::{Entry, Manifest, in_template};
use super::retries::Retries;
use super::storage::Storage;
use super::{Dataset, DatasetProblem, Part, PartSink, Snapshot};
use crate::index::PartForm;
use crate::store::Bytes;
use crate::store::dataset_names::{Name, PartName, Token};
use crate::{FileError, FileProblem, TagIndex};

/// Tells one version from any other, also of a dataset that was deleted and built again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(super) struct Stamp {
    /// 0 before the first commit.
    pub(super) version: u64,
    /// `None` without a readable manifest.
    pub(super) writer: Option<Token>,
}

impl Manifest {
    pub(super) fn stamp(&self) -> Stamp {
        Stamp { version: self.version, writer: self.writers.first().copied() }
    }
}

/// The newest manifest at one moment.
pub(super) enum Head {
    Absent,
    Damaged { version: u64, error: FileError },
    Whole(Manifest),
}

impl Head {
    /// An older manifest never stands in for a damaged one.
    pub(super) fn read(storage: &dyn Storage) -> Result<Self, FileError> {
        let (mut version, mut retries) = (storage.newest()?, Retries::new(storage.name()));
        while version > 0 {
            let bytes = storage.read_manifest(version)?.unwrap_or_default();
            let path = storage.path_of(Name::Manifest(version));
            let error = match Manifest::parse(&bytes, version, &path) {
                Ok(manifest) => return Ok(Self::Whole(manifest)),
                Err(error) => error,
            };
            // A commit may have emptied it since it was listed.
            let newest = storage.newest()?;
            if newest == version {
                return match error.problem() {
                    FileProblem::Dataset(DatasetProblem::BadManifest(_)) => {
                        Ok(Self::Damaged { version, error })
                    }
                    _ => Err(error),
                };
            }
            version = newest;
            retries.count()?;
        }
        Ok(Self::Absent)
    }

    /// The newest manifest, which must be there and whole.
    pub(super) fn require(storage: &dyn Storage) -> Result<Manifest, FileError> {
        match Self::read(storage)? {
            Self::Whole(manifest) => Ok(manifest),
            Self::Damaged { error, .. } => Err(error),
            Self::Absent if storage.list()?.ours.is_empty() => {
                storage.forget_all_but(&[]);
                Err(storage.error(DatasetProblem::NoDataset))
            }
            Self::Absent => Err(storage.error(DatasetProblem::NoManifest)),
        }
    }

    pub(super) fn manifest(&self) -> Option<&Manifest> {
        match self {
            Self::Whole(manifest) => Some(manifest),
            Self::Absent | Self::Damaged { .. } => None,
        }
    }

    pub(super) fn stamp(&self) -> Stamp {
        match *self {
            Self::Absent => Stamp { version: 0, writer: None },
            Self::Damaged { version, .. } => Stamp { version, writer: None },
            Self::Whole(ref manifest) => manifest.stamp(),
        }
    }
}

/// One use of one version, which learns when a later commit has taken a part from it.
pub(super) struct Visit {
    pub(super) storage: Arc<dyn Storage>,
    pub(super) stamp: Stamp,
    is_overtaken: AtomicBool,
}

impl Visit {
    pub(super) fn new(storage: &Arc<dyn Storage>, stamp: Stamp) -> Arc<Self> {
        let (storage, is_overtaken) = (Arc::clone(storage), AtomicBool::new(false));
        Arc::new(Self { storage, stamp, is_overtaken })
    }

    /// Whether a part was found gone, so that a job which failed may succeed on a newer version.
    pub(super) fn is_overtaken(&self) -> bool {
        self.is_overtaken.load(Relaxed)
    }

    pub(super) fn is_to(&self, storage: &dyn Storage) -> bool {
        self.storage.identity() == storage.identity()
    }

    /// The error for damage in the template, which has no file of its own to name.
    pub(super) fn bad_template(&self, damage: &FileError) -> FileError {
        let manifest = self.storage.path_of(Name::Manifest(self.stamp.version));
        FileError::new(Some(&manifest), DatasetProblem::BadManifest(in_template(damage)))
    }

    /// The error for a part that is not there.
    pub(super) fn explain_absence(&self, file: PartName) -> FileError {
        let is_missing = !self.is_overtaken()
            && match Head::read(&*self.storage) {
                Ok(Head::Whole(newest)) => newest.has(file) || newest.stamp() == self.stamp,
                Ok(head) => head.stamp() == self.stamp,
                Err(error) => return error,
            };
        self.is_overtaken.fetch_or(!is_missing, Relaxed);
        let problem =
            if is_missing { DatasetProblem::MissingPart } else { DatasetProblem::Superseded };
        FileError::new(Some(&self.storage.path_of(Name::Part(file))), problem)
    }
}

impl Dataset {
    /// The version that `manifest` describes. Its parts start open where they are `known`.
    pub(super) fn of_manifest(
        storage: &Arc<dyn Storage>,
        manifest: &Manifest,
        sink: PartSink,
        known: impl Fn(usize, &Entry) -> Option<TagIndex>,
    ) -> Result<Self, FileError> {
        storage.forget_all_but(&manifest.parts);
        let visit = Visit::new(storage, manifest.stamp());
        // With a name, so that errors about the form say whose it is.
        let template = Bytes::from_vec(manifest.template.as_bytes().to_vec());
        let template = TagIndex::named(template, storage.name())?;
        let (form, blank) =
            (Arc::new(PartForm::of(&template)?), Arc::new(Part::blank(template.clone())));
        let mut parts = Vec::new();
        for (number, entry) in manifest.parts.iter().enumerate() {
            parts.push(if entry.file.is_some() {
                let (visit, form, known) = (visit.clone(), form.clone(), known(number, entry));
                Arc::new(Part::in_storage(visit, form, entry.clone(), known))
            } else {
                Arc::clone(&blank)
            });
        }
        Ok(Self { snapshot: Arc::new(Snapshot { parts, template, sink, visit: Some(visit) }) })
    }

    /// As [`of_manifest`](Self::of_manifest), with the parts that an `earlier` snapshot has open.
    pub(super) fn following(
        earlier: Option<&Self>,
        storage: &Arc<dyn Storage>,
        manifest: &Manifest,
        sink: PartSink,
    ) -> Result<Self, FileError> {
        let form = PartForm::of(&manifest.template)?;
        Self::of_manifest(storage, manifest, sink, |number, entry| {
            let part = earlier?.parts().get(number)?;
            part.stored().filter(|stored| stored.entry == *entry && *stored.form == form)?;
            part.opened().cloned()
        })
    }

    /// The newest version, with the parts that an `earlier` snapshot has open.
    pub(super) fn newest(
        storage: &Arc<dyn Storage>,
        earlier: Option<&Self>,
    ) -> Result<Self, FileError> {
        Self::following(earlier, storage, &Head::require(&**storage)?, PartSink::default())
    }

    pub(super) fn visit(&self) -> Option<&Arc<Visit>> {
        self.snapshot.visit.as_ref()
    }

    pub(super) fn is_overtaken(&self) -> bool {
        self.visit().is_some_and(|visit| visit.is_overtaken())
    }

    /// The number of the version that this was opened as or committed as, from 1. `None` for an
    /// index file, and for a dataset that is not saved yet.
    pub fn version(&self) -> Option<u64> {
        self.visit().map(|visit| visit.stamp.version)
    }
}
