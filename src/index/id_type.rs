//! The narrowest type of column that holds all ids of an index.

use super::{IndexError, Listing, TagIndex};
use crate::batch::{Column, Values};
use crate::{Batch, Id, Query};

/// The type of column that a data frame would hold an index's ids in.
///
/// An index keeps a negative id as text, and its [rows](super::Selection::rows) have unsigned or
/// text ids. This gives a frame its signed integers back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IdType {
    /// Every id is an `i64`.
    Signed,
    /// Every id is a `u64`, and some are no `i64`.
    Unsigned,
    /// Neither.
    Text,
}

impl IdType {
    /// A batch of rows or events, with the ids in its first column as this type. It takes one pass
    /// over the ids. One that does not fit becomes missing, which cannot happen with the type that
    /// the batch's own index gave.
    pub fn convert(self, batch: Batch) -> Batch {
        let mut columns = batch.into_columns();
        if let Some(ids) = columns.first_mut().filter(|ids| ids.list_ends().is_none()) {
            let converted = match (self, ids.values()) {
                (Self::Signed, Values::Unsigned(ids)) => {
                    Some(Values::Ints(ids.iter().map(|&id| id?.try_into().ok()).collect()))
                }
                (Self::Signed, Values::Texts(ids)) => {
                    Some(Values::Ints(ids.iter().map(|id| Id::parse_signed(id?)).collect()))
                }
                (Self::Unsigned, Values::Texts(ids)) => {
                    Some(Values::Unsigned(ids.iter().map(|id| Id::parse_number(id?)).collect()))
                }
                _ => None,
            };
            if let Some(converted) = converted {
                *ids = Column::new(ids.name(), converted);
            }
        }
        Batch::new(columns).expect("the columns keep their lengths")
    }

    /// For the ids of all `parts`.
    pub(crate) fn of<'a>(
        parts: impl IntoIterator<Item = &'a TagIndex>,
    ) -> Result<Self, IndexError> {
        let (mut are_signed, mut are_unsigned) = (true, true);
        for part in parts {
            let Some(texts) = part.file.ids()?.texts() else {
                let past_signed = Listing::new().by("@id").after(i64::MAX).limit(1);
                are_signed &= part.select(Query::everyone())?.list(&past_signed)?.next().is_none();
                continue;
            };
            for row in 0..texts.len() {
                // A deleted profile's id is empty.
                let id = Some(texts.text(row)?).filter(|id| !id.is_empty());
                are_signed = are_signed && id.is_none_or(|id| Id::parse_signed(id).is_some());
                are_unsigned = are_unsigned && id.is_none_or(|id| Id::parse_number(id).is_some());
                if !are_signed && !are_unsigned {
                    return Ok(Self::Text);
                }
            }
        }
        Ok(match (are_signed, are_unsigned) {
            (true, _) => Self::Signed,
            (_, true) => Self::Unsigned,
            _ => Self::Text,
        })
    }
}

impl TagIndex {
    /// The narrowest type that holds all its ids. If some are negative, it reads them all.
    ///
    /// ```
    /// let mut builder = ewah::TagIndex::builder();
    /// builder.profile(-5)?;
    /// assert_eq!(builder.build()?.id_type()?, ewah::index::IdType::Signed);
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the file is damaged.
    pub fn id_type(&self) -> Result<IdType, IndexError> {
        IdType::of([self])
    }
}
