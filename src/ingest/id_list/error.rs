//! Why a list of ids could not be used.

use std::{fmt, io};

use crate::bitmap::FormatError;
use crate::ingest::{IngestError, MAX_RECORD_BYTES};
use crate::value::text::{Quoted, quoted_list};
use crate::{ErrorCategory, FileError, Id, IndexError, Setting, Vocabulary};

/// An [`IdList`](super::IdList) could not be read or looked up.
#[derive(Debug)]
pub struct IdListError(Box<(String, IdListProblem)>);

impl IdListError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        self.problem().category()
    }

    /// The message, with settings named in `words`.
    pub fn message_in(&self, words: Vocabulary) -> String {
        use IdListProblem::*;
        let (name, problem) = &*self.0;
        let message = problem.message_in(words);
        match problem {
            // These name their own file.
            Table(_) | Unclear(_) | Index(_) => message,
            NotUtf8 { line }
            | Ambiguous { line, .. }
            | OpenQuote { line }
            | Rounded { line, .. } => format!("{name}, line {line}: {message}"),
            _ => format!("{name}: {message}"),
        }
    }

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
        f.write_str(&self.message_in(Vocabulary::RUST))
    }
}

impl std::error::Error for IdListError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.problem().source()
    }
}

/// The cause of an [`IdListError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum IdListProblem {
    /// The file could not be read.
    Io(#[from] io::Error),
    /// The file is a damaged set.
    #[error(transparent)]
    Set(#[from] FormatError),
    /// The file is a malformed table, or lacks the column that was named.
    #[error(transparent)]
    Table(#[from] IngestError),
    /// The file could not be read far enough to choose a column.
    Unclear(#[source] IngestError),
    /// The index is damaged.
    #[error(transparent)]
    Index(#[from] IndexError),
    /// The file has several columns, and none is named as the index's id.
    #[non_exhaustive]
    WhichColumn {
        /// The file's columns.
        columns: Vec<String>,
    },
    /// A line is longer than any id.
    LineTooLong,
    /// The text is in another encoding.
    #[non_exhaustive]
    NotUtf8 {
        /// The first such line, from 1.
        line: u64,
    },
    /// A line stands for one profile as it is, and for another without its escapes, quotes or `.0`.
    #[non_exhaustive]
    Ambiguous {
        /// The line, from 1.
        line: u64,
        /// Two of the ids.
        ids: [Id; 2],
    },
    /// A quoted id does not end on its line.
    #[non_exhaustive]
    OpenQuote {
        /// The line, from 1.
        line: u64,
    },
    /// A spreadsheet has rounded an id, so its profile cannot be found.
    #[non_exhaustive]
    Rounded {
        /// The line, from 1.
        line: u64,
        /// The id as written.
        id: String,
    },
}

impl IdListProblem {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self {
            Self::Io(error) => ErrorCategory::of_io(error),
            Self::Set(error) => error.category(),
            Self::Table(error) => error.category(),
            Self::Unclear(error) => error.category(),
            Self::Index(error) => error.category(),
            Self::LineTooLong => ErrorCategory::Limit,
            Self::WhichColumn { .. }
            | Self::NotUtf8 { .. }
            | Self::Ambiguous { .. }
            | Self::OpenQuote { .. }
            | Self::Rounded { .. } => ErrorCategory::BadData,
        }
    }

    /// The message, with settings named in `words`.
    pub fn message_in(&self, words: Vocabulary) -> String {
        match self {
            Self::Io(error) => error.to_string(),
            Self::Set(error) => error.to_string(),
            Self::Table(error) => error.message_in(words),
            Self::Unclear(error) => format!(
                "{}\nnote: if this is a table, {}",
                error.message_in(words),
                name_the_column(words)
            ),
            Self::Index(error) => error.message_in(words),
            Self::WhichColumn { columns } => format!(
                "no column is named as the index's id, among {}; {}",
                quoted_list(columns),
                name_the_column(words)
            ),
            Self::LineTooLong => format!(
                "a line is over the limit of {} MiB; check that the file is text",
                MAX_RECORD_BYTES >> 20
            ),
            Self::NotUtf8 { .. } => "the text is not valid UTF-8; save it as UTF-8".to_owned(),
            Self::Ambiguous { ids, .. } => format!(
                "this could mean the id {} or {}; give the list as JSON{}",
                Quoted(&ids[0].to_string()),
                Quoted(&ids[1].to_string()),
                match words.own_name(Setting::JsonIds) {
                    Some(printer) => format!(", as {printer} prints it"),
                    None => String::new(),
                }
            ),
            Self::OpenQuote { .. } => format!(
                "a quote is not closed on this line; if an id spans lines, {}",
                name_the_column(words)
            ),
            Self::Rounded { id, .. } => format!(
                "the id {} was rounded by a spreadsheet; save the list again with the ids as \
                 text",
                Quoted(id)
            ),
        }
    }
}

impl fmt::Display for IdListProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message_in(Vocabulary::RUST))
    }
}

fn name_the_column(words: Vocabulary) -> String {
    let setting = words.name(Setting::IdsColumn);
    format!("name the column of ids with {setting}, as in `column_1` if there is no header")
}

impl From<FileError> for IdListProblem {
    fn from(error: FileError) -> Self {
        Self::Index(error.into())
    }
}
