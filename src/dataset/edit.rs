//! Edits, merges and changes of the number of parts.
#![allow(unused, missing_docs)]

use std::num::NonZeroUsize;

use super::{Dataset, Destination};
use crate::index::MergeOptions;
use crate::{IndexError, TagIndex};

impl Dataset {
    /// The dataset that one build over the inputs of all `sources` would give, in so many parts.
    pub fn merge_with<'a>(
        sources: impl IntoIterator<Item = &'a Self>,
        parts: NonZeroUsize,
        options: &MergeOptions,
        destination: &Destination,
    ) -> Result<Self, IndexError> {
        todo!()
    }

    /// The same profiles in so many parts, in memory.
    pub fn with_parts(&self, parts: NonZeroUsize) -> Result<Self, IndexError> {
        todo!()
    }

    /// One index of all the parts, in memory.
    pub fn to_index(&self) -> Result<TagIndex, IndexError> {
        todo!()
    }

    pub fn is_clustered(&self) -> bool {
        self.template().is_clustered()
    }
}
