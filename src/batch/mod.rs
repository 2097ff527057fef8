//! Typed columns: the way into an index and out of it.
//!
//! A [`Batch`] is some [`Column`]s, each with [`Values`] of one type.
//! [`Builder::append`](crate::index::Builder::append) and
//! [`Editor::append`](crate::index::Editor::append) take batches, and
//! [`Selection::rows`](crate::index::Selection::rows) gives them.

mod column;
mod convert;
mod error;
mod gather;
mod ids;
mod parents;
mod schema;
#[cfg(feature = "serde")]
mod structs;

pub use column::{Column, TextValues, Values, Zoning};
pub use convert::IntoValue;
pub use error::{BatchError, CellError, CellProblem};
pub(crate) use ids::Ids;
pub(crate) use parents::Parents;
pub use schema::SchemaError;
pub(crate) use schema::can_hold;
#[cfg(feature = "serde")]
pub(crate) use structs::Serialized;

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
