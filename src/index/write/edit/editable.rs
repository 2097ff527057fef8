//! What an edit can start from: an index, or a dataset.

use std::sync::Arc;

use crate::FileError;
use crate::index::write::rounds::make_parts;
use crate::index::{IndexError, Parts, TagIndex};

/// A [`TagIndex`] or a `Dataset`. A change to either gives a new one of the same type.
///
/// No other type can implement it.
#[allow(private_bounds, reason = "that seals it")]
pub trait Editable: Revisable {}

/// Parts that can be swapped for others.
pub(crate) trait Revisable: Clone + Sync {
    /// A new part, where it is kept.
    type Kept: Send;

    fn as_parts(&self) -> Arc<dyn Parts>;

    /// Keeps `index` for the place of a part. It may then take no more memory.
    fn keep(&self, part: usize, index: TagIndex) -> Result<Self::Kept, FileError>;

    /// A snapshot with this template, in which the `kept` parts replace those with their numbers.
    fn revised(&self, template: TagIndex, kept: Vec<(usize, Self::Kept)>) -> Self;

    /// For one part: a snapshot of `index` in its place.
    fn replaced_by(&self, index: TagIndex) -> Result<Self, FileError> {
        let kept = self.keep(0, index.clone())?;
        Ok(self.revised(index, vec![(0, kept)]))
    }

    /// What `change` makes of the template and of each part. Where it gives `None`, they stay.
    fn with_each_part(
        &self,
        change: impl Fn(&TagIndex) -> Result<Option<TagIndex>, IndexError> + Sync,
    ) -> Result<Self, IndexError> {
        let parts = self.as_parts();
        if parts.count() == 1 {
            return Ok(change(parts.open(0)?)?.map_or(Ok(self.clone()), |it| self.replaced_by(it))?);
        }
        let template = change(parts.template())?.unwrap_or_else(|| parts.template().clone());
        let make = |part, ()| match change(&parts.open_once(part)?)? {
            Some(index) => Ok(Some((part, self.keep(part, index)?))),
            None => Ok(None),
        };
        let kept = make_parts(&Vec::from_iter(0..parts.count()), |_| Ok(()), make)?;
        Ok(self.revised(template, kept.into_iter().flatten().collect()))
    }
}

impl Editable for TagIndex {}

impl Revisable for TagIndex {
    type Kept = ();

    fn as_parts(&self) -> Arc<dyn Parts> {
        Arc::new(self.clone())
    }

    fn keep(&self, _: usize, _: Self) -> Result<(), FileError> {
        Ok(())
    }

    /// An index is its own template.
    fn revised(&self, template: Self, _: Vec<(usize, ())>) -> Self {
        template
    }
}
