//! Compares two audiences.

use crate::index::eval::Node;
use crate::index::{IndexError, SelectOptions, Selection, TagIndex};
use crate::query::IntoQuery;

/// How two audiences overlap. Made by [`TagIndex::overlap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Overlap {
    /// The profiles in both.
    pub both: u64,
    /// The profiles in the first alone.
    pub only_first: u64,
    /// The profiles in the second alone.
    pub only_second: u64,
}

impl Overlap {
    /// Takes selections of one snapshot.
    pub(crate) fn of(first: &Selection, second: &Selection) -> Result<Self, IndexError> {
        let (in_first, in_second) = (first.count(), second.count());
        let mut in_both = Vec::new();
        for part in first.parts() {
            in_both.push((
                Node::and([part.node(), second.node_in(part.number())]),
                part.file().rows(),
            ));
        }
        let in_both = in_both.iter().map(|(node, rows)| (node, *rows));
        let both = Node::count_each(in_both, first.cancellation())?;
        Ok(Self { both, only_first: in_first - both, only_second: in_second - both })
    }

    /// The profiles in both, as a share of those in either. It is 0 if both are empty.
    pub fn jaccard(&self) -> f64 {
        self.both as f64 / (self.both + self.only_first + self.only_second).max(1) as f64
    }
}

impl TagIndex {
    /// How the audiences of two queries overlap. It takes three counts.
    ///
    /// # Errors
    ///
    /// As for [`select`](Self::select).
    pub fn overlap<'q>(
        &self,
        first: impl IntoQuery<'q>,
        second: impl IntoQuery<'q>,
    ) -> Result<Overlap, IndexError> {
        self.overlap_with(first, second, &SelectOptions::default())
    }

    /// As [`overlap`](Self::overlap), with options for both queries.
    ///
    /// # Errors
    ///
    /// As for [`select`](Self::select).
    pub fn overlap_with<'q>(
        &self,
        first: impl IntoQuery<'q>,
        second: impl IntoQuery<'q>,
        options: &SelectOptions,
    ) -> Result<Overlap, IndexError> {
        Overlap::of(&self.select_with(first, options)?, &self.select_with(second, options)?)
    }
}
