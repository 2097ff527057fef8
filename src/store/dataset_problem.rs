//! What can go wrong with a dataset's manifests, parts and commits.

use crate::ErrorCategory;
use crate::value::text::Quoted;

const RESTORE: &str = "restore it from a copy, or build the dataset again";

/// Why a dataset could not be read or written. Its [`FileError`](crate::FileError) names the
/// dataset, the manifest or the part.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DatasetProblem {
    /// The location or its settings cannot be used, for this reason.
    #[error("{0}")]
    BadLocation(String),
    /// The folder or prefix has neither a manifest nor a part.
    #[error("there is no dataset here; `ewah build` makes one from data")]
    NoDataset,
    /// There are parts, but no manifest.
    #[error(
        "the dataset has no manifest: its first build has not finished, or its manifests were \
         deleted; build it again, which also removes what is left"
    )]
    NoManifest,
    /// The newest manifest breaks a rule, which the text gives.
    #[error("the manifest is damaged: {0}; {RESTORE}")]
    BadManifest(String),
    /// The manifest has a partition function that this release lacks.
    #[error("the partition function {} is unknown to this release; upgrade ewah", Quoted(.0))]
    UnknownPartition(String),
    /// The newest version names a part that is not there.
    #[error("this part of the dataset is missing; {RESTORE}")]
    MissingPart,
    /// The file is an index, but not the one that the manifest describes.
    #[error("this is not the part that the manifest names: its {0} differs; {RESTORE}")]
    WrongPart(&'static str),
    /// A part differs from the dataset's template in the way that the text gives.
    #[error("the part does not have the dataset's form: {0}")]
    WrongForm(String),
    /// A symbolic link leads out of the dataset's folder.
    #[error("this is a link that leads out of the dataset; put the file itself here")]
    LinkOutside,
    /// A later commit removed a part before it was opened.
    #[error("a newer version of the dataset has replaced this part; open the dataset again")]
    Superseded,
    /// The folder or prefix to write has an entry of this name, which is not part of a dataset.
    #[error(
        "it holds {}, which is not part of a dataset; write to a new or empty folder",
        Quoted(.0)
    )]
    Foreign(String),
    /// The store cannot refuse a second writer of one name.
    #[error(
        "the store does not honour conditional puts (If-None-Match), so two writers could undo \
         each other's commits; nothing was written. Use a store that does, and leave \
         aws_conditional_put unset"
    )]
    NoConditionalPut,
    /// Other writers came first this many times in a row.
    #[error("other writers committed first {0} times in a row; try again when fewer are at work")]
    Contended(u32),
    /// A distributed write cannot follow what was committed since it began.
    #[error(
        "another writer has committed since this write began on version {0}, and that work stays \
         as it is; begin the write again"
    )]
    Overtaken(u64),
    /// The parts that a distributed write was given do not fit it, for this reason.
    #[error("{0}")]
    BadParts(String),
    /// The store did not say whether it took the manifest, so the new parts were kept.
    #[error(
        "it is unknown whether the change was committed ({0}); look at the dataset before you \
         repeat it, and vacuum it"
    )]
    Uncertain(String),
    /// The commit succeeded, but what it replaced is still there.
    #[error(
        "the change is committed as version {version}, but the files that it replaces remain \
         ({cause}); do not repeat it, but vacuum the dataset"
    )]
    #[non_exhaustive]
    NotCleaned {
        /// The new version.
        version: u64,
        /// Why they could not be removed.
        cause: String,
    },
}

impl DatasetProblem {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self {
            Self::BadLocation(_) | Self::Foreign(_) => ErrorCategory::BadQuery,
            Self::WrongForm(_) | Self::BadParts(_) => ErrorCategory::BadData,
            Self::NoManifest
            | Self::BadManifest(_)
            | Self::UnknownPartition(_)
            | Self::MissingPart
            | Self::WrongPart(_)
            | Self::LinkOutside => ErrorCategory::DamagedFile,
            Self::NoDataset
            | Self::Superseded
            | Self::NoConditionalPut
            | Self::Contended(_)
            | Self::Overtaken(_)
            | Self::Uncertain(_)
            | Self::NotCleaned { .. } => ErrorCategory::Io,
        }
    }
}
