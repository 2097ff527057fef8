//! Why a list of ids could not be used.

use std::{fmt, io};

use crate::bitmap::FormatError;
use crate::ingest::{IngestError, MAX_RECORD_BYTES};
use crate::value::text::Quoted;
use crate::{FileError, Id, IndexError};

/// An [`IdList`](super::IdList) could not be read or looked up.
#[derive(Debug)]
pub struct IdListError(Box<(String, IdListProblem)>);

impl IdListError {
    pub(super) fn new(name: &str, problem: IdListProblem) -> Self {
        Self(Box::new((name.to_owned(), problem)))
    }

    /// What is wrong.
    pub fn problem(&self) -> &IdListProblem {
        &self.0.1
    }
}

impl fmt::Display for IdListError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use IdListProblem::*;
        let (name, problem) = &*self.0;
        match problem {
            // These name their own file.
            Table(_) | Unclear(_) | Index(_) => problem.fmt(f),
            NotUtf8 { line }
            | Ambiguous { line, .. }
            | OpenQuote { line }
            | Rounded { line, .. } => {
                write!(f, "{name}, line {line}: {problem}")
            }
            _ => write!(f, "{name}: {problem}"),
        }
    }
}

impl std::error::Error for IdListError {}

const NAME_IT: &str =
    "name the column of ids with --ids-column, as in `column_1` if there is no header";

/// The cause of an [`IdListError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum IdListProblem {
    /// The file could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file is a damaged set.
    #[error(transparent)]
    Set(#[from] FormatError),
    /// The file is a malformed table, or lacks the column that was named.
    #[error(transparent)]
    Table(#[from] IngestError),
    /// The file could not be read far enough to choose a column.
    #[error("{0}\nnote: if this is a table, {NAME_IT}")]
    Unclear(IngestError),
    /// The index is damaged.
    #[error(transparent)]
    Index(#[from] IndexError),
    /// The file has several columns, and none is named as the index's id.
    #[error(
        "no column is named as the index's id, among {}; {NAME_IT}",
        columns.iter().take(20).map(|name| Quoted(name).to_string()).collect::<Vec<_>>().join(", ")
    )]
    #[non_exhaustive]
    WhichColumn {
        /// The file's columns.
        columns: Vec<String>,
    },
    /// A line is longer than any id.
    #[error("a line is over the limit of {} MiB; check that the file is text", MAX_RECORD_BYTES >> 20)]
    LineTooLong,
    /// The text is in another encoding.
    #[error("the text is not valid UTF-8; save it as UTF-8")]
    #[non_exhaustive]
    NotUtf8 {
        /// The first such line, from 1.
        line: u64,
    },
    /// A line stands for one profile as it is, and for another without its escapes, quotes or `.0`.
    #[error(
        "this could mean the id {} or {}; give the list as JSON, as `ewah ids --json` prints it",
        Quoted(&ids[0].to_string()), Quoted(&ids[1].to_string())
    )]
    #[non_exhaustive]
    Ambiguous {
        /// The line, from 1.
        line: u64,
        /// Two of the ids.
        ids: [Id; 2],
    },
    /// A quoted id does not end on its line.
    #[error("a quote is not closed on this line; if an id spans lines, {NAME_IT}")]
    #[non_exhaustive]
    OpenQuote {
        /// The line, from 1.
        line: u64,
    },
    /// A spreadsheet has rounded an id, so its profile cannot be found.
    #[error(
        "the id {} was rounded by a spreadsheet; save the list again with the ids as text",
        Quoted(id)
    )]
    #[non_exhaustive]
    Rounded {
        /// The line, from 1.
        line: u64,
        /// The id as written.
        id: String,
    },
}

impl From<FileError> for IdListProblem {
    fn from(error: FileError) -> Self {
        Self::Index(error.into())
    }
}
