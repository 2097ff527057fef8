//! What can go wrong with one of our files.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use super::FileKind;
use crate::ErrorCategory;

/// A file could not be read or written, or is not whole.
#[derive(Debug)]
pub struct FileError(Box<(Option<PathBuf>, FileProblem)>);

impl FileError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        self.problem().category()
    }

    pub(crate) fn new(path: Option<&Path>, problem: impl Into<FileProblem>) -> Self {
        Self(Box::new((path.map(Path::to_owned), problem.into())))
    }

    /// For `map_err`: names `path` in an I/O error.
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::new(Some(path), error)
    }

    /// The file, unless its bytes came from memory.
    pub fn path(&self) -> Option<&Path> {
        self.0.0.as_deref()
    }

    /// What is wrong with it.
    pub fn problem(&self) -> &FileProblem {
        &self.0.1
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = self.path() {
            write!(f, "{}: ", path.display())?;
        }
        self.problem().fmt(f)
    }
}

impl std::error::Error for FileError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.problem().source()
    }
}

const RESTORE: &str = "copy or build the file again";

/// The cause of a [`FileError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileProblem {
    /// The operating system refused.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// The file does not start as ours do.
    #[error(
        "not a file written by ewah, or damaged at its start; `ewah build` makes an index from data"
    )]
    NotOurs,
    /// The file is one of ours, but holds something else.
    #[error("this is {found:#}, not {expected:#}")]
    #[non_exhaustive]
    WrongKind {
        /// What the caller asked for.
        expected: FileKind,
        /// What the file holds.
        found: FileKind,
    },
    /// The file's format version is later than this release.
    #[error("format version {found} is newer than this release reads ({supported}); upgrade ewah")]
    #[non_exhaustive]
    NewerVersion {
        /// The file's version.
        found: u32,
        /// The latest version that this release reads.
        supported: u32,
    },
    /// The file needs a kind of content or an encoding that a later release added.
    #[error("the part at byte {offset} was written by a newer release; upgrade ewah")]
    #[non_exhaustive]
    NewerEncoding {
        /// Where the part starts.
        offset: u64,
    },
    /// The file was cut short or added to.
    #[error("{}: it has {found} bytes where {expected} are expected; {RESTORE}",
        if *found == 0 { "the file is empty" }
        else if found < expected { "the file is truncated" } else { "the file is too long" })]
    #[non_exhaustive]
    WrongLength {
        /// The length that the header gives, or that a header needs.
        expected: u64,
        /// The file's length.
        found: u64,
    },
    /// A block's bytes are not the ones that were written.
    #[error("the file is damaged: the checksum fails for the block at byte {offset}; {RESTORE}")]
    #[non_exhaustive]
    Checksum {
        /// Where the block starts.
        offset: u64,
    },
    /// The checksums hold, but the contents break a rule of the format.
    #[error("the file is damaged: {damage}, near byte {offset}; {RESTORE}")]
    #[non_exhaustive]
    Inconsistent {
        /// Where the part that breaks the rule starts.
        offset: u64,
        /// The rule that it breaks.
        damage: Damage,
    },
    /// Nothing is wrong with the file's bytes, but a handle that follows it did not switch or save.
    #[error("{0}")]
    Refused(#[from] Refusal),
    /// Something is wrong with a dataset, or with a commit to it.
    #[cfg(feature = "dataset")]
    #[error(transparent)]
    Dataset(#[from] super::DatasetProblem),
}

impl FileProblem {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self {
            Self::Io(error) => ErrorCategory::of_io(error),
            Self::Refused(refusal) => refusal.category(),
            #[cfg(feature = "dataset")]
            Self::Dataset(problem) => problem.category(),
            Self::NotOurs
            | Self::WrongKind { .. }
            | Self::NewerVersion { .. }
            | Self::NewerEncoding { .. }
            | Self::WrongLength { .. }
            | Self::Checksum { .. }
            | Self::Inconsistent { .. } => ErrorCategory::DamagedFile,
        }
    }
}

/// Why a [`SharedIndex`](crate::index::SharedIndex) left things as they were.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The new index has no profiles, and the old one has some.
    #[error("the new index has no profiles, so the old one stays; `allow_empty` lets it through")]
    Empty,
    /// The caller's check gave this reason.
    #[error("the check refused the new index: {0}")]
    Check(String),
    /// Both the file and the snapshot have changed since they were last the same.
    #[error(
        "the file was replaced, and the index in memory has unsaved changes; `reload` to keep the \
         file, or save a snapshot over it to keep the changes"
    )]
    Diverged,
    /// The handle was made from an index, and has no file to read or write.
    #[error("the handle follows no file; `publish` an index, or save a snapshot to a path")]
    NoFile,
}

impl Refusal {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self {
            Self::Empty | Self::Check(_) | Self::Diverged => ErrorCategory::BadData,
            Self::NoFile => ErrorCategory::BadQuery,
        }
    }
}

/// A rule of the file format that some bytes break.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Damage {
    /// An offset or a length reaches outside its part of the file.
    #[error("an offset or length is out of bounds")]
    Bounds,
    /// A section or a field is absent.
    #[error("a part is missing")]
    Missing,
    /// A number is not one that its field can hold.
    #[error("a number is out of range")]
    Range,
    /// Text is not UTF-8.
    #[error("text is not UTF-8")]
    Text,
    /// Items that must ascend do not.
    #[error("items are out of order")]
    Order,
    /// Two parts contradict each other.
    #[error("two parts disagree")]
    Disagreement,
}
