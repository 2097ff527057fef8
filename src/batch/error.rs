//! What can be wrong with a batch, or with one of its cells.

use crate::value::text::{DidYouMean, Quoted};
use crate::{ErrorCategory, Kind, Setting, Vocabulary};

/// Why a [`Batch`](super::Batch) could not be made or read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BatchError {
    /// A column has more or fewer rows than the first.
    #[error("column {} has {rows} rows, where the first has {expected}", Quoted(column))]
    #[non_exhaustive]
    Length {
        /// The column's name.
        column: String,
        /// Its rows.
        rows: usize,
        /// The first column's rows.
        expected: usize,
    },
    /// The ends of a column's lists fall, or the last is not the number of items.
    #[error("the ends of the lists in column {} do not match its items", Quoted(column))]
    #[non_exhaustive]
    ListEnds {
        /// The column's name.
        column: String,
    },
    /// No column has the name that was given for the ids.
    #[error("there is no column {} for the ids{}", Quoted(column), DidYouMean(suggestions))]
    #[non_exhaustive]
    NoIdColumn {
        /// The name.
        column: String,
        /// The columns that it may be a typo for.
        suggestions: Vec<String>,
    },
    /// A cell does not fit its column.
    #[error(transparent)]
    Cell(#[from] CellError),
    /// A row does not suit the Rust type that it comes from or goes to.
    #[error("row {}: {message}", row + 1)]
    #[non_exhaustive]
    Row {
        /// Its position, from 0.
        row: usize,
        /// What serde, or the type, says is wrong.
        message: String,
    },
}

impl BatchError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self {
            Self::NoIdColumn { .. } => ErrorCategory::BadQuery,
            Self::Length { .. } | Self::ListEnds { .. } | Self::Cell(_) | Self::Row { .. } => {
                ErrorCategory::BadData
            }
        }
    }

    /// The message, with settings named in `words`.
    pub fn message_in(&self, words: Vocabulary) -> String {
        match self {
            Self::Cell(error) => format!("{error}{}", error.problem.advice_in(words)),
            _ => self.to_string(),
        }
    }
}

/// A cell that does not fit its column. The message counts rows from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("row {}, column {}: {problem}", row + 1, Quoted(column))]
#[non_exhaustive]
pub struct CellError {
    /// The row's position, from 0.
    pub row: usize,
    /// The column's name.
    pub column: String,
    /// What is wrong.
    pub problem: CellProblem,
}

impl CellError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        self.problem.category()
    }
}

/// What is wrong with a cell. Values are given as they print.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CellProblem {
    /// It is not of its column's kind.
    #[error("expected a value of kind {expected}, but found the {given} {}", Quoted(value))]
    #[non_exhaustive]
    Kind {
        /// The column's kind.
        expected: Kind,
        /// The value's kind.
        given: Kind,
        /// The value.
        value: String,
    },
    /// It is not a decimal that fits the scale of a schema.
    #[error(
        "expected a decimal of at most 18 digits, {scale} of them after the point, but found {}",
        Quoted(value)
    )]
    #[non_exhaustive]
    Scale {
        /// The schema's decimal places.
        scale: u8,
        /// The value.
        value: String,
    },
    /// No one scale holds all of the column's decimals in 64 bits.
    #[error(
        "with the decimal places that the column needs, its value {} has more than 18 digits; to \
         round it, declare the column a float",
        Quoted(value)
    )]
    #[non_exhaustive]
    Digits {
        /// This cell's value, or an earlier one that it pushes out.
        value: String,
    },
    /// The column needs floats, which would round a value.
    #[error(
        "only floats hold all of the column's values, and they would round {}; to allow that, \
         declare the column a float",
        Quoted(value)
    )]
    #[non_exhaustive]
    Rounded {
        /// This cell's value, or an earlier one.
        value: String,
    },
    /// It is an integer past a signed 64-bit one, or a time outside the years 0 to 9999.
    #[error(
        "{} is out of range, since integers have 64 bits with the sign and times lie in the years \
         0 to 9999; give it as text",
        Quoted(value)
    )]
    #[non_exhaustive]
    Range {
        /// The value.
        value: String,
    },
    /// It is a list, and the column holds one value.
    #[error("expected one value, but found a list")]
    List,
    /// It is a list of something other than text, integers or dates.
    #[error(
        "lists hold text, integers or dates, but this one holds {kind} values; give them as text"
    )]
    #[non_exhaustive]
    ItemKind {
        /// The kind of its items.
        kind: Kind,
    },
    /// It should be an id, and is missing or blank.
    #[error("the id is missing; every profile needs one")]
    MissingId,
    /// It should be an id, and is neither an integer nor text.
    #[error("expected an integer or text for the id, but found the {given} {}", Quoted(value))]
    #[non_exhaustive]
    IdKind {
        /// The value's kind.
        given: Kind,
        /// The value.
        value: String,
    },
    /// It does not suit the Rust type that it comes from or goes to, for this reason.
    #[error("{0}")]
    Type(String),
}

impl CellProblem {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        ErrorCategory::BadData
    }

    /// What the caller's settings add to the message.
    pub(crate) fn advice_in(&self, words: Vocabulary) -> String {
        match self {
            Self::Digits { .. } | Self::Rounded { .. } => {
                words.aside_set(Setting::Kind, Kind::Float)
            }
            Self::Kind { .. } | Self::Scale { .. } | Self::Range { .. } | Self::ItemKind { .. } => {
                let name = words.own_name(Setting::Kind);
                name.map(|name| format!("; {name} sets a column's kind")).unwrap_or_default()
            }
            Self::List => words.aside(&[Setting::List, Setting::Tags]),
            Self::MissingId | Self::IdKind { .. } | Self::Type(_) => String::new(),
        }
    }

    pub(crate) fn at(self, row: usize, column: &str) -> CellError {
        CellError { row, column: column.to_owned(), problem: self }
    }
}
