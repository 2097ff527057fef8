//! The step that makes a new version: create the next manifest if it is absent, then clean up.
//!
//! `docs/dataset-format.md` says why this is safe among writers that share no lock.

use std::collections::HashSet;

use super::abandon::Step;
use super::manifest::{Entry, Manifest};
use super::retries::Retries;
use super::storage::{Creation, Storage};
use super::version::{Head, Stamp};
use super::{DatasetProblem, Vacuumed};
use crate::store::dataset_names::{Name, Token};
use crate::{FileError, TagIndex};

/// How often a manifest is sent while the store neither takes nor refuses it.
const MOST_SENDS: u32 = 3;

/// A version that is ready to be committed: all its parts are in storage.
pub(super) struct Commit<'a> {
    pub(super) storage: &'a dyn Storage,
    /// The newest version when its writer began.
    pub(super) base: Stamp,
    pub(super) writer: Token,
    pub(super) purpose: Purpose,
    pub(super) template: TagIndex,
    pub(super) parts: Vec<Entry>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// It was made from its base, so it can follow only that.
    Edit,
    /// It owes nothing to its base, so it can follow any version but a vacuum.
    Replacement,
    /// It repeats its base, and removes whatever that does not refer to.
    Vacuum,
}

impl Purpose {
    /// Whether a writer that began on `base` may commit the version after `head`.
    pub(super) fn can_follow(self, base: Stamp, head: &Head) -> bool {
        let has_spared_its_parts = |newest: &Manifest| newest.last_vacuum <= base.version;
        head.stamp() == base
            || self == Self::Replacement && head.manifest().is_some_and(has_spared_its_parts)
    }
}

/// What came of a commit. An error instead means that it is not committed and never will be.
pub(super) enum Outcome {
    /// It is committed, whatever came of cleaning up.
    Won(Manifest, Result<Vacuumed, FileError>),
    /// Another writer came first.
    Lost,
    /// It may be committed, now or later, so its parts must stay.
    Unknown(FileError),
}

impl Commit<'_> {
    pub(super) fn run(&self, step: &Step) -> Result<Outcome, FileError> {
        let mut retries = Retries::new(self.storage.name());
        loop {
            // Listed before the head is read, so no file here is of a writer that began later.
            let files = match self.purpose {
                Purpose::Edit => None,
                Purpose::Replacement | Purpose::Vacuum => Some(self.storage.list()?.ours),
            };
            let head = Head::read(self.storage)?;
            if !self.purpose.can_follow(self.base, &head) {
                return Ok(Outcome::Lost);
            }
            if let Some(files) = files.as_ref().filter(|_| self.purpose == Purpose::Replacement) {
                check_present(self.storage, &self.parts, files)?;
            }
            let mut manifest = self.manifest_after(&head);
            let leftovers = unreferenced(files.unwrap_or_default(), &manifest);
            let sweeps = match head {
                Head::Whole(_) => self.purpose == Purpose::Vacuum,
                // Only a sweep can remove what a damaged manifest or a killed first build had.
                Head::Damaged { .. } => true,
                Head::Absent => !leftovers.is_empty(),
            };
            if sweeps {
                manifest.last_vacuum = manifest.version;
            }
            match self.create(&manifest)? {
                Ok(true) => {
                    step.note_commit();
                    let cleaned = match head.manifest() {
                        Some(old) if !sweeps => self.clean_up(old, &manifest),
                        _ => self.sweep(&leftovers, manifest.version),
                    };
                    let cleaned = cleaned.map_err(|error| {
                        let (version, cause) = (manifest.version, error.to_string());
                        self.storage.error(DatasetProblem::NotCleaned { version, cause })
                    });
                    return Ok(Outcome::Won(manifest, cleaned));
                }
                Ok(false) if self.purpose == Purpose::Replacement => retries.count()?,
                Ok(false) => return Ok(Outcome::Lost),
                Err(cause) => {
                    step.note_commit();
                    let error = self.storage.error(DatasetProblem::Uncertain(cause));
                    return Ok(Outcome::Unknown(error));
                }
            }
        }
    }

    fn manifest_after(&self, head: &Head) -> Manifest {
        let earlier = head.manifest().into_iter().flat_map(|old| old.writers.iter().copied());
        Manifest {
            version: head.stamp().version + 1,
            last_vacuum: head.manifest().map_or(0, |old| old.last_vacuum),
            writers: [self.writer].into_iter().chain(earlier).take(Manifest::MAX_WRITERS).collect(),
            template: self.template.clone(),
            parts: self.parts.clone(),
        }
    }

    /// Whether `manifest` became its version, or else why that is unknown.
    fn create(&self, manifest: &Manifest) -> Result<Result<bool, String>, FileError> {
        let (storage, version) = (self.storage, manifest.version);
        let bytes = manifest.to_bytes(storage.name())?;
        let (mut creation, mut sends) = (storage.create_manifest(version, &bytes)?, 1);
        loop {
            let cause = match creation {
                Creation::Created => return Ok(Ok(true)),
                Creation::Taken => format!("version {version} exists, but not who wrote it"),
                Creation::Unknown(error) => error.to_string(),
            };
            // A request whose reply was lost may have worked, and its repeat is then refused.
            let head = match Head::read(storage) {
                Ok(head) => head,
                Err(error) => return Ok(Err(error.to_string())),
            };
            if let Some(writer) = head.manifest().and_then(|newest| newest.writer_of(version)) {
                return Ok(Ok(writer == self.writer));
            } else if head.stamp().version >= version || sends == MOST_SENDS {
                return Ok(Err(cause));
            }
            creation = storage.create_manifest(version, &bytes).unwrap_or_else(Creation::Unknown);
            sends += 1;
        }
    }

    fn clean_up(&self, old: &Manifest, new: &Manifest) -> Result<Vacuumed, FileError> {
        retire(self.storage, old, new)?;
        finish_clean_up(self.storage, old)?;
        Ok(Vacuumed::default())
    }

    /// Removes the `leftovers`, and empties every manifest before `version`.
    fn sweep(&self, leftovers: &[(Name, u64)], version: u64) -> Result<Vacuumed, FileError> {
        self.storage.remove(&leftovers.iter().map(|&(file, _)| file).collect::<Vec<_>>())?;
        for old in self.storage.full_manifests()? {
            if old < version {
                self.storage.empty_manifest(old)?;
            }
        }
        Ok(Vacuumed::of(leftovers))
    }
}

/// Removes the parts that only `old` has, and then empties its manifest.
fn retire(storage: &dyn Storage, old: &Manifest, new: &Manifest) -> Result<(), FileError> {
    let superseded: Vec<_> = old.files().filter(|&file| !new.has(file)).map(Name::Part).collect();
    storage.remove(&superseded)?;
    storage.empty_manifest(old.version)
}

/// Cleans up for the writer of `manifest`, in case that was killed just after its commit.
pub(super) fn finish_clean_up(storage: &dyn Storage, manifest: &Manifest) -> Result<(), FileError> {
    let version = manifest.version - 1;
    if version > 0
        && let Some(bytes) = storage.read_manifest(version)?
        && let Ok(old) = Manifest::parse(&bytes, version, storage.name())
        && old.writer_of(version) == manifest.writer_of(version)
    {
        retire(storage, &old, manifest)?;
    }
    Ok(())
}

/// Those of the `files` that are not parts of `manifest`.
pub(super) fn unreferenced(mut files: Vec<(Name, u64)>, manifest: &Manifest) -> Vec<(Name, u64)> {
    files.retain(|&(file, _)| !matches!(file, Name::Part(part) if manifest.has(part)));
    files
}

/// Fails unless each of the `parts` is among the `files`, with its size.
pub(super) fn check_present(
    storage: &dyn Storage,
    parts: &[Entry],
    files: &[(Name, u64)],
) -> Result<(), FileError> {
    let files: HashSet<_> = files.iter().collect();
    for entry in parts {
        if let Some(file) = entry.file.map(Name::Part)
            && !files.contains(&(file, entry.bytes))
        {
            let reason = "this part is gone or has changed, so nothing was committed";
            let problem = DatasetProblem::BadParts(reason.into());
            return Err(FileError::new(Some(&storage.path_of(file)), problem));
        }
    }
    Ok(())
}
