//! A dataset as plain indexes, to be sent to another process.

use std::sync::Arc;

use super::{Dataset, DatasetProblem, Part, PartSink};
use crate::{FileError, TagIndex};

impl Dataset {
    /// The indexes that [`from_pieces`](Self::from_pieces) makes this dataset of again. They hold all
    /// its data, and nothing about where it is stored. It opens every part, and copies nothing.
    ///
    /// ```
    /// use ewah::{Dataset, TagIndex};
    ///
    /// let dataset = Dataset::from(TagIndex::builder().build()?).with_parts(4.try_into()?)?;
    /// assert_eq!(Dataset::from_pieces(dataset.pieces()?)?.part_count(), 4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn pieces(&self) -> Result<Vec<TagIndex>, FileError> {
        let mut pieces = vec![self.load()?.template().clone()];
        for part in self.parts() {
            pieces.push(part.open()?.clone());
        }
        // A lone index is its own template.
        if let [template, only] = &pieces[..]
            && std::ptr::eq(template.as_bytes(), only.as_bytes())
        {
            pieces.pop();
        }
        Ok(pieces)
    }

    /// The dataset, in memory, whose [`pieces`](Self::pieces) these are. Whether each profile is in
    /// its own part is for [`verify`](Self::verify) to tell.
    ///
    /// # Errors
    ///
    /// If there are none or too many, or they differ in form.
    pub fn from_pieces(pieces: Vec<TagIndex>) -> Result<Self, FileError> {
        let refused = || {
            let reason = "these are not the pieces of one dataset; take it apart again";
            FileError::new(None, DatasetProblem::BadParts(reason.into()))
        };
        let mut pieces = pieces.into_iter();
        let template = pieces.next().ok_or_else(refused)?;
        let mut parts = Vec::new();
        for part in pieces {
            if parts.len() == Self::MAX_PARTS || !part.has_form_of(&template)? {
                return Err(refused());
            }
            parts.push(Arc::new(Part::in_memory(part)));
        }
        Ok(if parts.is_empty() {
            template.into()
        } else {
            Self::new(parts, template, PartSink::default())
        })
    }
}
