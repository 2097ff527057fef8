//! One part's share of the audience and of the base.

use std::sync::Arc;

use super::tally::Counts;
use crate::TimeZone;
use crate::index::eval::{Mask, Node};
use crate::index::layout::IndexFile;
use crate::index::plan::Named;
use crate::index::sets::Set;
use crate::index::{Cancellation, IndexError, Selection};

pub(super) struct Part<'a> {
    pub(super) file: &'a IndexFile,
    pub(super) cancellation: &'a Cancellation,
    pub(super) zone: Option<&'a TimeZone>,
    pub(super) audience: &'a Mask,
    pub(super) base: Arc<Mask>,
    /// The profiles in either, whose values the ranges are fitted to. Usually that is the base.
    pub(super) either: Arc<Mask>,
    pub(super) named_by_audience: &'a Named,
    pub(super) named_by_base: Option<&'a Named>,
}

impl<'a> Part<'a> {
    /// Both sides are in every part. Without a base, it compares with everyone.
    pub(super) fn new(
        number: usize,
        audience: &'a Selection,
        base: Option<&'a Selection>,
    ) -> Result<Self, IndexError> {
        let members = &audience.parts()[number];
        let (file, cancellation) = (&**members.file(), audience.cancellation());
        cancellation.check()?;
        let evaluate = |node| Mask::try_of(&node, file.rows(), cancellation).map(Arc::new);
        let (base_mask, either) = match base {
            Some(base) => {
                let base = &base.parts()[number];
                (Arc::clone(base.mask()), evaluate(Node::or([base.known(), members.known()]))?)
            }
            None => {
                let everyone = evaluate(file.everyone()?)?;
                (Arc::clone(&everyone), everyone)
            }
        };
        Ok(Self {
            file,
            cancellation,
            zone: audience.time_zone(),
            audience: members.mask(),
            base: base_mask,
            either,
            named_by_audience: audience.named(),
            named_by_base: base.map(Selection::named),
        })
    }

    pub(super) fn counts(&self) -> Counts {
        Counts { audience: self.audience.len().into(), base: self.base.len().into() }
    }

    pub(super) fn counts_in(&self, set: &Set<'_>) -> Counts {
        let count = |members: &Mask| {
            if members.len() == self.file.profiles() { set.len() } else { members.count_in(set) }
        };
        Counts { audience: count(self.audience).into(), base: count(&self.base).into() }
    }

    pub(super) fn is_within_base(&self) -> bool {
        self.either.len() == self.base.len()
    }
}
