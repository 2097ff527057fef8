//! What can stop a build in parts, beyond what is wrong with its input.

use std::path::PathBuf;
use std::{fmt, io};

use super::PartOptions;
use crate::ingest::error::Count;
use crate::ingest::{IngestError, Problem};
use crate::io::spill::SpillError;
use crate::value::text::Quoted;
use crate::{ErrorCategory, Kind, Setting, Vocabulary};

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
    /// The rows of one profile, which cannot be divided, are too many for the budget.
    #[non_exhaustive]
    ProfileTooLarge {
        /// The budget, in bytes.
        memory: u64,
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
            | Self::ProfileTooLarge { .. }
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
                "{memory} bytes are too few to build in; give {budget} at least {}M",
                PartOptions::MIN_MEMORY >> 20
            ),
            Self::TooFewParts { parts, memory } => format!(
                "this input cannot be built as {} within {} MiB; give a larger {budget}, or leave \
                 out {} to have enough parts chosen",
                Count(*parts as u64, "part"),
                memory >> 20,
                name(Setting::Parts)
            ),
            Self::ProfileTooLarge { memory } => format!(
                "the rows of one id go into one part, and one id has too many for {} MiB; give a \
                 larger {budget}, or if that id stands for nobody, name it with {} and add {}",
                memory >> 20,
                words.name(Setting::Null),
                words.name(Setting::SkipMissingIds)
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
                "cannot use temporary files in {}: {cause}; give {} a folder with more room",
                folder.display(),
                name(Setting::TempDir)
            ),
        }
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
