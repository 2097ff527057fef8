//! What can stop a build in parts, beyond what is wrong with its input.

use std::path::PathBuf;
use std::{fmt, io};

use super::PartOptions;
use crate::ingest::error::Count;
use crate::ingest::{IngestError, Problem};
use crate::io::spill::SpillError;
use crate::value::text::Quoted;
use crate::{ErrorCategory, Id, Kind, Setting, Vocabulary};

/// Why input cannot be built in parts as the [`PartOptions`] ask.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PartProblem {
    /// The budget is below [`PartOptions::MIN_MEMORY`].
    #[non_exhaustive]
    BudgetTooSmall {
        /// The budget, in bytes.
        memory: u64,
    },
    /// The parts that were asked for are too large for the budget.
    #[non_exhaustive]
    TooFewParts {
        /// How many were asked for.
        parts: usize,
        /// The budget, in bytes.
        memory: u64,
    },
    /// The parts that were asked for are too many to keep track of within the budget.
    #[non_exhaustive]
    TooManyParts {
        /// How many were asked for.
        parts: usize,
        /// The budget, in bytes.
        memory: u64,
        /// A budget that has room for so many.
        needed: u64,
    },
    /// The rows of one profile, which cannot be divided, are too many for the budget.
    #[non_exhaustive]
    ProfileTooLarge {
        /// Its id, if the number of its rows gives that away.
        id: Option<Id>,
        /// The budget, in bytes.
        memory: u64,
        /// A budget that has room for those that were read.
        needed: u64,
        /// How many rows of the input were read, unless that is known to be all.
        rows_read: Option<u64>,
    },
    /// The pages of a Parquet file, which are decompressed whole, are too large for the budget.
    #[non_exhaustive]
    PagesTooLarge {
        /// The name of the source.
        file: String,
        /// The budget, in bytes.
        memory: u64,
        /// A budget that has room for them.
        needed: u64,
    },
    /// The input is too large for the budget, in any number of parts.
    #[non_exhaustive]
    InputTooLarge {
        /// The budget, in bytes.
        memory: u64,
    },
    /// The cells of one part do not read as the whole column does.
    #[non_exhaustive]
    Unsettled {
        /// The column's name.
        column: String,
    },
    /// A distributed load has no column of ids, by which its rows would find their parts.
    NoIds,
    /// A distributed load has an id such as `17850.0`.
    #[non_exhaustive]
    FloatId {
        /// The column's name.
        column: String,
        /// The id.
        id: String,
    },
    /// The parts of a distributed load write one column's numbers or dates in different ways.
    #[non_exhaustive]
    MixedConventions {
        /// The column's name.
        column: String,
    },
    /// Two parts of a distributed load have one event id.
    #[non_exhaustive]
    SharedEventId {
        /// The column's name.
        column: String,
        /// The id.
        id: String,
    },
    /// The temporary file could not be made, written or read back, most often as the disk is full.
    #[non_exhaustive]
    Spill {
        /// The folder for temporary files.
        folder: PathBuf,
        /// What went wrong.
        #[source]
        cause: io::Error,
    },
}

impl PartProblem {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self {
            Self::BudgetTooSmall { .. } | Self::NoIds => ErrorCategory::BadQuery,
            Self::TooFewParts { .. }
            | Self::TooManyParts { .. }
            | Self::ProfileTooLarge { .. }
            | Self::PagesTooLarge { .. }
            | Self::InputTooLarge { .. } => ErrorCategory::Limit,
            Self::Unsettled { .. }
            | Self::FloatId { .. }
            | Self::MixedConventions { .. }
            | Self::SharedEventId { .. } => ErrorCategory::BadData,
            Self::Spill { .. } => ErrorCategory::Io,
        }
    }

    /// The message, with settings named in `words`.
    pub fn message_in(&self, words: Vocabulary) -> String {
        let name = |setting: Setting| {
            words.own_name(setting).unwrap_or_else(|| format!("`PartOptions::{}`", setting.name()))
        };
        let budget = name(Setting::Memory);
        match self {
            Self::BudgetTooSmall { memory } => format!(
                "{} is too little to build in; give {budget} at least {}M",
                size(*memory),
                PartOptions::MIN_MEMORY >> 20
            ),
            Self::TooFewParts { parts, memory } => format!(
                "this input cannot be built as {} within {} MiB; give a larger {budget}, or leave \
                 out {} to have enough parts chosen",
                Count(*parts as u64, "part"),
                memory >> 20,
                name(Setting::Parts)
            ),
            Self::TooManyParts { parts, memory, needed } => format!(
                "{} of this input are too many for {} MiB; give {budget} {}M, or give fewer with {}",
                Count(*parts as u64, "part"),
                memory >> 20,
                needed >> 20,
                name(Setting::Parts)
            ),
            Self::ProfileTooLarge { id, memory, needed, rows_read } => format!(
                "the rows of one id go into one part, and {} has too many for {} MiB; give {budget} \
                 {}M{}, or if that id stands for nobody, name it with {} and add {}",
                id.as_ref()
                    .map_or("one id".into(), |id| format!("the id {}", Quoted(&id.to_string()))),
                memory >> 20,
                needed >> 20,
                rows_read.map_or(String::new(), |rows| {
                    format!(" for the first {} and more for the rest", Count(rows, "row"))
                }),
                words.name(Setting::Null),
                words.name(Setting::SkipMissingIds)
            ),
            Self::PagesTooLarge { file, memory, needed } => format!(
                "{file}: its pages are too large to read within {} MiB; give {budget} {}M, or write \
                 the file with smaller row groups and shorter lists",
                memory >> 20,
                needed >> 20
            ),
            Self::InputTooLarge { memory } => format!(
                "no number of parts fits this input into {} MiB; give a larger {budget}",
                memory >> 20
            ),
            Self::Unsettled { column } => format!(
                "the parts do not agree on the kind of column {}; give it with {}",
                Quoted(column),
                words.name(Setting::Kind)
            ),
            Self::NoIds => format!(
                "rows that lie on many machines cannot be numbered; name their ids with {}",
                words.name(Setting::Id)
            ),
            Self::FloatId { column, id } => format!(
                "the id {} in column {} looks like a float; cast the column to integers, or add \
                 {} if the ids are meant so",
                Quoted(id),
                Quoted(column),
                words.set(Setting::Kind, Kind::Exact)
            ),
            Self::MixedConventions { column } => format!(
                "the text in column {} reads one way in some parts and another way in others; \
                 convert the column, or say how it is written with {}, {} or {}",
                Quoted(column),
                words.name(Setting::DateFormat),
                words.name(Setting::DecimalComma),
                words.name(Setting::DecimalPoint)
            ),
            Self::SharedEventId { column, id } => format!(
                "the event id {} in column {} is that of events of two profiles; correct one, or \
                 delete the stored one first",
                Quoted(id),
                Quoted(column)
            ),
            Self::Spill { folder, cause } => format!(
                "cannot use temporary files in {}: {cause}; give {} a folder {}",
                folder.display(),
                name(Setting::TempDir),
                match cause.kind() {
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => "that exists",
                    io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem =>
                        "that you can write to",
                    _ => "with more room",
                }
            ),
        }
    }
}

/// In the largest unit that it has a whole one of, rounded down.
fn size(bytes: u64) -> String {
    match bytes {
        0x10_0000.. => format!("{} MiB", bytes >> 20),
        0x400.. => format!("{} KiB", bytes >> 10),
        _ => format!("{bytes} B"),
    }
}

impl fmt::Display for PartProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message_in(Vocabulary::RUST))
    }
}

impl From<SpillError> for Problem {
    fn from(SpillError { folder, cause }: SpillError) -> Self {
        PartProblem::Spill { folder, cause }.into()
    }
}

impl From<SpillError> for IngestError {
    fn from(error: SpillError) -> Self {
        Problem::from(error).into()
    }
}
