//! Typed columns: the way into an index and out of it.

mod column;

pub use column::{Column, TextValues, Values, Zoning};

use crate::value::text::Quoted;

/// Rows held by column. The ids are a column like any other.
///
/// ```
/// use ewah::batch::{Batch, Column, Values};
///
/// let batch = Batch::new(vec![
///     Column::new("user", Values::Unsigned(vec![Some(1001), Some(1002)])),
///     Column::new("age", Values::Ints(vec![Some(31), None])),
/// ])?;
/// assert_eq!(batch.len(), 2);
/// # Ok::<(), ewah::batch::BatchError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Batch {
    columns: Vec<Column>,
}

impl Batch {
    /// A batch of these columns.
    ///
    /// # Errors
    ///
    /// If they differ in their number of rows.
    pub fn new(columns: Vec<Column>) -> Result<Self, BatchError> {
        let batch = Self { columns };
        match batch.columns.iter().find(|column| column.len() != batch.len()) {
            Some(column) => Err(BatchError::Length {
                column: column.name().to_owned(),
                rows: column.len(),
                expected: batch.len(),
            }),
            None => Ok(batch),
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.columns.first().map_or(0, Column::len)
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Takes the columns out.
    pub fn into_columns(self) -> Vec<Column> {
        self.columns
    }
}

/// Why a [`Batch`] could not be made or read.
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
}
