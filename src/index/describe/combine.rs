//! Combines a selection with another, or with a set or list of ids.

use std::sync::Arc;

use super::PartSelection;
use crate::index::eval::Node;
use crate::index::{IndexError, QueryProblem, SelectOptions, Selection};
use crate::{Bitmap, Id, query};

/// What a [`Selection`] combines with. It is made from a `&Selection` of the same snapshot, or from
/// a `&Bitmap` of ids.
#[derive(Clone, Copy, Debug)]
pub struct Operand<'a>(Source<'a>);

#[derive(Clone, Copy, Debug)]
enum Source<'a> {
    Selection(&'a Selection),
    Ids(&'a Bitmap),
}

impl<'a> From<&'a Selection> for Operand<'a> {
    fn from(selection: &'a Selection) -> Self {
        Self(Source::Selection(selection))
    }
}

impl<'a> From<&'a Bitmap> for Operand<'a> {
    fn from(ids: &'a Bitmap) -> Self {
        Self(Source::Ids(ids))
    }
}

impl Selection {
    /// The members that `other` has too.
    ///
    /// Both sides are evaluated, if they have not been yet. The result takes a bit for each profile,
    /// and has this selection's time zone, cancellation and
    /// [`unknown_values`](Self::unknown_values). An id that the index lacks joins those.
    ///
    /// ```
    /// use ewah::{Bitmap, TagIndex};
    ///
    /// let mut builder = TagIndex::builder();
    /// builder.add(1, ["programmer", "glasses"])?;
    /// builder.add(2, ["programmer"])?;
    /// builder.add(3, ["glasses"])?;
    /// let index = builder.build()?;
    /// let (programmers, glasses) = (index.select("programmer")?, index.select("glasses")?);
    ///
    /// assert_eq!(programmers.and(&glasses)?.count(), 1);
    /// assert_eq!(programmers.or(&glasses)?.and_not(&Bitmap::from([3, 99]))?.count(), 2);
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `other` is a selection of another snapshot, the file is damaged, or the job is cancelled.
    /// Clones of a [`TagIndex`](crate::TagIndex) or of a dataset are one snapshot.
    pub fn and<'a>(&self, other: impl Into<Operand<'a>>) -> Result<Self, IndexError> {
        self.combine(other.into(), |ours, theirs| Node::and([ours, theirs]))
    }

    /// The profiles in this selection or in `other`, at the cost of [`and`](Self::and).
    ///
    /// # Errors
    ///
    /// As for [`and`](Self::and).
    pub fn or<'a>(&self, other: impl Into<Operand<'a>>) -> Result<Self, IndexError> {
        self.combine(other.into(), |ours, theirs| Node::or([ours, theirs]))
    }

    /// The profiles in just one of this selection and `other`, at the cost of [`and`](Self::and).
    ///
    /// # Errors
    ///
    /// As for [`and`](Self::and).
    pub fn xor<'a>(&self, other: impl Into<Operand<'a>>) -> Result<Self, IndexError> {
        self.combine(other.into(), |ours, theirs| Node::xor(vec![ours, theirs]))
    }

    /// The members that `other` lacks, at the cost of [`and`](Self::and).
    ///
    /// # Errors
    ///
    /// As for [`and`](Self::and).
    pub fn and_not<'a>(&self, other: impl Into<Operand<'a>>) -> Result<Self, IndexError> {
        self.combine(other.into(), |ours, theirs| Node::and([ours, !theirs]))
    }

    /// The profiles of the index that are not members, at the cost of [`and`](Self::and).
    ///
    /// # Errors
    ///
    /// If the file is damaged, or the job is cancelled.
    pub fn not(&self) -> Result<Self, IndexError> {
        let (doubts, named) = (self.doubts().clone(), self.named().clone());
        self.derive(0..self.whole().parts.count(), doubts, named, |number, table| {
            self.mask_of(&Node::and([table.everyone()?, !self.known_in(number)]), table)
        })
    }

    /// The members whose ids are listed. The ids may be numbers or text, in any order, and those
    /// that the index lacks are among the result's [`unknown_values`](Self::unknown_values).
    ///
    /// The query is evaluated only where the list has a profile, so a short list is quick.
    ///
    /// ```
    /// # let mut builder = ewah::TagIndex::builder();
    /// # builder.add("ann", ["programmer"])?;
    /// # builder.add("bob", ["programmer"])?;
    /// # let index = builder.build()?;
    /// let invited = index.select("programmer")?.within(["ann", "nobody"])?;
    /// assert_eq!((invited.count(), invited.unknown_values().len()), (1, 1));
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the file is damaged, or the job is cancelled.
    pub fn within(&self, ids: impl IntoIterator<Item = impl Into<Id>>) -> Result<Self, IndexError> {
        let listed = self.select_ids(ids)?;
        let doubts = self.doubts().unknown_in_either(listed.doubts());
        self.derive(listed.part_numbers(), doubts, self.named().clone(), |number, table| {
            self.mask_of(&Node::and([self.node_in(number), listed.node_in(number)]), table)
        })
    }

    fn combine(
        &self,
        other: Operand<'_>,
        join: fn(Node<'static>, Node<'static>) -> Node<'static>,
    ) -> Result<Self, IndexError> {
        let (other, doubts) = match other.0 {
            Source::Ids(ids) => {
                let listed = self.select_ids(ids)?;
                let doubts = self.doubts().unknown_in_either(listed.doubts());
                (listed, doubts)
            }
            Source::Selection(other) if self.has_snapshot_of(other) => {
                (other.with_cancellation(self.cancellation())?, self.doubts().clone())
            }
            Source::Selection(_) => return Err(QueryProblem::DifferentSnapshots.into()),
        };
        let mut named = self.named().clone();
        named.extend(other.named());
        self.derive(self.part_numbers_with(other.part_numbers()), doubts, named, |number, table| {
            self.mask_of(&join(self.known_in(number), other.known_in(number)), table)
        })
    }

    /// The members in the part with this number, evaluated.
    fn known_in(&self, number: usize) -> Node<'static> {
        self.part(number).map_or(Node::constant(false), PartSelection::known)
    }

    /// The members in the part with this number, whether or not they are evaluated.
    pub(super) fn node_in(&self, number: usize) -> Node<'_> {
        self.part(number).map_or(Node::constant(false), PartSelection::node)
    }

    fn select_ids(&self, ids: impl IntoIterator<Item = impl Into<Id>>) -> Result<Self, IndexError> {
        let options = SelectOptions::default().cancellation(self.cancellation());
        Self::new(Arc::clone(&self.whole().parts), &query::ids(ids), &options)
    }
}
