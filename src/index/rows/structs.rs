//! Rows as the caller's own structs.

use std::fmt;
use std::iter::FusedIterator;

use serde::de::DeserializeOwned;

use super::{RowOptions, Rows};
use crate::batch::{BatchError, CellError};
use crate::index::{IndexError, Selection};

impl Selection {
    /// The [`rows`](Self::rows) as structs or maps, which are filled a batch at a time as
    /// [`Batch::deserialize`](crate::Batch::deserialize) says.
    ///
    /// ```
    /// use ewah::index::RowOptions;
    ///
    /// #[derive(serde::Deserialize)]
    /// struct User {
    ///     id: u64,
    ///     city: Option<String>,
    /// }
    ///
    /// let mut builder = ewah::TagIndex::builder();
    /// builder.profile(1001)?.set("city", "Oslo")?;
    /// for user in builder.build()?.select("*")?.rows_as::<User>(&RowOptions::new())? {
    ///     let user = user?;
    ///     assert_eq!((user.id, user.city.as_deref()), (1001, Some("Oslo")));
    /// }
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`rows`](Self::rows).
    pub fn rows_as<T: DeserializeOwned>(
        &self,
        options: &RowOptions,
    ) -> Result<RowsAs<T>, IndexError> {
        let batches = Some(self.rows(options)?);
        Ok(RowsAs { batches, ready: Vec::new().into_iter(), rows_read: 0 })
    }
}

/// The structs of [`Selection::rows_as`]. An item is an error, and the last, if its batch cannot be
/// read or has a row that does not suit `T`.
pub struct RowsAs<T> {
    /// `None` after an error.
    batches: Option<Rows>,
    ready: std::vec::IntoIter<T>,
    rows_read: usize,
}

impl<T: DeserializeOwned> Iterator for RowsAs<T> {
    type Item = Result<T, IndexError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.len() == 0 {
            let structs = self.batches.as_mut()?.next()?.and_then(|batch| {
                batch.deserialize().map_err(|error| after_rows(error, self.rows_read).into())
            });
            match structs {
                Ok(structs) => self.ready = structs.into_iter(),
                Err(error) => {
                    self.batches = None;
                    return Some(Err(error));
                }
            }
            self.rows_read += self.ready.len();
        }
        self.ready.next().map(Ok)
    }
}

/// Makes an error count rows from the start of the listing.
fn after_rows(mut error: BatchError, earlier: usize) -> BatchError {
    if let BatchError::Row { row, .. } | BatchError::Cell(CellError { row, .. }) = &mut error {
        *row += earlier;
    }
    error
}

impl<T: DeserializeOwned> FusedIterator for RowsAs<T> {}

impl<T> fmt::Debug for RowsAs<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RowsAs").finish_non_exhaustive()
    }
}
