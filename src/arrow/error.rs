//! What can go wrong between batches and Arrow or Parquet.

use std::error::Error;
use std::io;

use crate::value::text::{Quoted, relayed};
use crate::{ErrorCategory, Setting, Vocabulary};

/// Why Arrow or Parquet data could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ColumnarError {
    /// A column is of a type that a batch cannot hold, such as an interval.
    #[error(
        "column {} is of type {}, which is not supported; convert it or leave it out",
        Quoted(column),
        relayed(data_type)
    )]
    #[non_exhaustive]
    Unsupported {
        /// The column's name.
        column: String,
        /// Its type.
        data_type: String,
    },
    /// A value is out of range, or is bytes that are not text.
    #[error(
        "row {row}: {} in column {} is not {expected}; correct it or leave the column out",
        Quoted(value),
        Quoted(column)
    )]
    #[non_exhaustive]
    Value {
        /// The column's name.
        column: String,
        /// The row's number in its file or batch, from 1.
        row: u64,
        /// The value as it is stored. Bytes are in hexadecimal.
        value: String,
        /// What it would have to be.
        expected: &'static str,
    },
    /// One batch of a column has more than 2 GiB of text, or more than 2³¹ list items.
    #[error(
        "column {} is too large for one batch; use fewer rows at a time or leave it out",
        Quoted(column)
    )]
    #[non_exhaustive]
    TooLarge {
        /// The column's name.
        column: String,
    },
    /// A batch differs from the first of its file or stream in a column's name, position or type.
    #[error("column {} is not as in the first batch, which set the columns", Quoted(column))]
    #[non_exhaustive]
    SchemaChanged {
        /// The column's name.
        column: String,
    },
    /// A Parquet file is cut short or inconsistent, or uses a feature such as encryption.
    #[error("the Parquet data cannot be read ({}); copy or export it again", relayed(_0))]
    Damaged(#[source] Box<dyn Error + Send + Sync>),
    /// Reading or writing failed.
    #[error("{0}")]
    Io(#[from] io::Error),
}

impl ColumnarError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self {
            Self::Io(error) => ErrorCategory::of_io(error),
            Self::Damaged(_) => ErrorCategory::DamagedFile,
            Self::TooLarge { .. } => ErrorCategory::Limit,
            Self::Unsupported { .. } | Self::Value { .. } | Self::SchemaChanged { .. } => {
                ErrorCategory::BadData
            }
        }
    }

    /// The message, with settings named in `words`.
    pub fn message_in(&self, words: Vocabulary) -> String {
        match self {
            Self::Unsupported { .. } | Self::Value { .. } | Self::TooLarge { .. } => {
                format!("{self}{}", words.aside(&[Setting::Exclude]))
            }
            _ => self.to_string(),
        }
    }

    /// The column at fault, if there is one.
    pub fn column(&self) -> Option<&str> {
        match self {
            Self::Unsupported { column, .. }
            | Self::Value { column, .. }
            | Self::TooLarge { column }
            | Self::SchemaChanged { column } => Some(column),
            Self::Damaged(_) | Self::Io(_) => None,
        }
    }

    /// The number of the row at fault, from 1, if there is one.
    pub fn row(&self) -> Option<u64> {
        match self {
            Self::Value { row, .. } => Some(*row),
            _ => None,
        }
    }

    /// Counts the row from the start of a file that has `earlier_rows` before the batch.
    #[cfg(feature = "parquet")]
    pub(super) fn after_rows(mut self, earlier_rows: u64) -> Self {
        if let Self::Value { row, .. } = &mut self {
            *row += earlier_rows;
        }
        self
    }
}

/// The number, from 1, of the row that holds the value or list item at `position`.
pub(super) fn row_number(position: usize, list_ends: Option<&[usize]>) -> u64 {
    let row = list_ends.map_or(position, |ends| ends.partition_point(|&end| end <= position));
    row as u64 + 1
}
