//! Rows as Rust structs and maps, through serde.
//!
//! On the way in, each row becomes a [`tree`], whose leaves are gathered into [`columns`]. On the way
//! out, [`read`] walks the columns' names as that tree.

mod columns;
mod read;
mod tree;

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) use columns::Serialized;

use super::{Batch, BatchError, CellProblem};

impl Batch {
    /// A batch with a row for each struct or map, and a column for each field.
    ///
    /// A nested struct gives columns such as `address.city`, a sequence a list, and a unit variant
    /// its name as text. `SystemTime`, [`Date`](crate::Date), [`Time`](crate::Time) and
    /// [`Decimal`](crate::Decimal) keep their kinds. `None` and a skipped field are missing.
    ///
    /// ```
    /// use ewah::batch::Batch;
    ///
    /// #[derive(serde::Serialize, serde::Deserialize, Debug, PartialEq)]
    /// struct User {
    ///     id: u32,
    ///     age: Option<u8>,
    /// }
    ///
    /// let users = [User { id: 1, age: Some(31) }, User { id: 2, age: None }];
    /// assert_eq!(Batch::from_rows(&users)?.deserialize::<User>()?, users);
    /// # Ok::<(), ewah::batch::BatchError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a row is not a struct or a map, a field holds bytes or a list of structs or lists, or no
    /// one kind holds a field's values in all rows.
    pub fn from_rows(rows: impl IntoIterator<Item = impl Serialize>) -> Result<Self, BatchError> {
        Serialized::of(rows).map(Serialized::into_batch)
    }

    /// The rows as structs or maps: the inverse of [`from_rows`](Self::from_rows).
    ///
    /// A struct's fields match columns in any letter case, and other columns are left out. A field
    /// that may be missing needs to be an `Option`, a sequence or `#[serde(default)]`.
    ///
    /// # Errors
    ///
    /// If a row does not suit `T`. The error names the row and the column.
    pub fn deserialize<'a, T: Deserialize<'a>>(&'a self) -> Result<Vec<T>, BatchError> {
        let root = read::Field::root(self);
        let read = |row| T::deserialize(root.in_row(row)).map_err(|error| error.in_row(row));
        (0..self.len()).map(read).collect()
    }
}

/// The name under which serde writes and reads a `SystemTime`.
const SYSTEM_TIME: &str = "SystemTime";

/// What went wrong within one row.
#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
struct Error {
    /// The field that it concerns, with those around it, as in `address.city`.
    path: Option<String>,
    problem: CellProblem,
}

impl Error {
    fn new(message: impl fmt::Display) -> Self {
        CellProblem::Type(message.to_string()).into()
    }

    fn in_field(self, name: &str) -> Self {
        let path = self.path.map_or_else(|| name.to_owned(), |inner| format!("{name}.{inner}"));
        Self { path: Some(path), ..self }
    }

    fn in_row(self, row: usize) -> BatchError {
        match self.path {
            Some(column) => self.problem.at(row, &column).into(),
            None => BatchError::Row { row, message: self.problem.to_string() },
        }
    }
}

impl From<CellProblem> for Error {
    fn from(problem: CellProblem) -> Self {
        Self { path: None, problem }
    }
}

impl serde::ser::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message)
    }
}

impl serde::de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message)
    }

    fn missing_field(name: &'static str) -> Self {
        Self::new("the value is missing; make the field an `Option`, or give it a default")
            .in_field(name)
    }
}
