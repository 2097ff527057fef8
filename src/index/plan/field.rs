//! An attribute or a tag, found by name and ready to be read.

use std::collections::BTreeSet;

use super::between;
use crate::index::eval::{Mask, Node, SliceSets};
use crate::index::layout::{Column, Dictionary, IndexFile, Storage, TextColumn};
use crate::index::sets::{Scale, Set, first_row};
use crate::index::{Cancellation, Cancelled, IndexError, QueryProblem};
use crate::store::{Damage, Region};
use crate::sys::simd::Cpu;
use crate::value::Shape;
use crate::value::domain::Domain;
use crate::{FileError, Kind, TimeZone, Value};

pub(in crate::index) struct Field<'a> {
    /// As first spelled.
    pub(in crate::index) name: &'a str,
    pub(in crate::index) kind: Kind,
    pub(in crate::index) shape: Shape,
    /// Whether its days are in doubt without a zone.
    pub(in crate::index) has_offsets: bool,
    pub(in crate::index) content: Content<'a>,
}

#[allow(clippy::large_enum_variant, reason = "a job holds only a few")]
pub(in crate::index) enum Content<'a> {
    Numbers(Numbers<'a>),
    Values(Dictionary<'a>),
    Texts(TextColumn<'a>),
}

/// A column of bit slices. A tag is one too: a flag that is never missing.
pub(in crate::index) struct Numbers<'a> {
    pub(in crate::index) domain: Domain,
    pub(in crate::index) scale: Scale,
    pub(in crate::index) present: Node<'a>,
    /// Whether every profile is known to have a value.
    pub(in crate::index) is_complete: bool,
    pub(in crate::index) slices: SliceSets<'a>,
    /// The slices as operands, lowest bit first.
    pub(in crate::index) bits: Vec<Node<'a>>,
    pub(in crate::index) region: Region<'a>,
}

impl<'a> Field<'a> {
    /// The values in one part of an attribute or tag that some part has, by its folded name.
    pub(in crate::index) fn in_part(file: &'a IndexFile, key: &str) -> Result<Self, FileError> {
        Ok(match Self::find(file, key)? {
            Some(field) => field,
            // Of the attributes, a part can lack only the nameless one.
            None => Self::never_true(file, Node::constant(!key.is_empty())),
        })
    }

    /// The attribute, or else the tag, with this folded name.
    pub(in crate::index) fn find(
        file: &'a IndexFile,
        key: &str,
    ) -> Result<Option<Self>, FileError> {
        match file.catalogue()?.find(key)? {
            Some(column) => Self::of(file, &column).map(Some),
            None => Self::tag(file, key),
        }
    }

    /// Stands in for what only other indexes have: a flag that is false in the rows of `present`.
    pub(in crate::index) fn never_true(file: &'a IndexFile, present: Node<'a>) -> Self {
        let flag = (Domain::Flag, Scale { base: 0, step: 1 });
        let (slices, region) = (SliceSets::new(Vec::new()), file.container().whole());
        let content = Content::Numbers(Numbers::new(file, flag, present, slices, region));
        Self { name: "", kind: Kind::Flag, shape: Shape::One, has_offsets: false, content }
    }

    pub(in crate::index) fn of(
        file: &'a IndexFile,
        column: &Column<'a>,
    ) -> Result<Self, FileError> {
        let content = match column.storage {
            Storage::Dictionary(values) => Content::Values(values),
            Storage::Texts(texts) => Content::Texts(texts),
            Storage::Slices(slices) => Content::Numbers(Numbers::new(
                file,
                (slices.domain, slices.scale),
                Node::set(column.present()?.load(file)?, file.rows()),
                slices.load(file)?,
                column.region,
            )),
        };
        let Column { name, kind, shape, has_offsets, .. } = *column;
        Ok(Self { name, kind, shape, has_offsets, content })
    }

    pub(in crate::index) fn tag(file: &'a IndexFile, key: &str) -> Result<Option<Self>, FileError> {
        let found = file.catalogue()?.tag(key).collect::<Result<Vec<_>, _>>()?;
        let Some(&(group, position)) = found.first() else { return Ok(None) };
        let sets = found.iter().map(|(group, position)| group.members(*position)?.load(file));
        let members = Set::union(sets.collect::<Result<_, _>>()?);
        let numbers = Numbers::new(
            file,
            (Domain::Flag, Scale { base: 0, step: 1 }),
            Node::constant(true),
            SliceSets::new(vec![members]),
            file.container().whole(),
        );
        let (name, content) = (group.spelling(position)?, Content::Numbers(numbers));
        Ok(Some(Self { name, kind: Kind::Flag, shape: Shape::One, has_offsets: false, content }))
    }

    pub(in crate::index) fn into_numbers(self) -> Result<Numbers<'a>, IndexError> {
        match self.content {
            Content::Numbers(numbers) => Ok(numbers),
            Content::Values(_) | Content::Texts(_) => Err(self.not_a_number()),
        }
    }

    pub(in crate::index) fn not_a_number(&self) -> IndexError {
        let Self { name, kind, shape, .. } = *self;
        QueryProblem::NotANumber { name: name.to_owned(), kind, shape }.into()
    }
}

impl<'a> Numbers<'a> {
    pub(super) fn new(
        file: &IndexFile,
        (domain, scale): (Domain, Scale),
        present: Node<'a>,
        slices: SliceSets<'a>,
        region: Region<'a>,
    ) -> Self {
        let bits = slices.bits().iter().map(|bit| Node::set(bit.clone(), file.rows())).collect();
        let is_complete = present.as_set().is_some_and(|set| set.len() == file.profiles());
        Self { domain, scale, present, is_complete, slices, bits, region }
    }

    /// The `members` that have a value, or `None` if every profile has one.
    pub(in crate::index) fn valued(
        &self,
        members: &Mask,
        cancellation: &Cancellation,
    ) -> Result<Option<Mask>, Cancelled> {
        cancellation.check()?;
        (!self.is_complete).then(|| members.try_narrow(&self.present, cancellation)).transpose()
    }

    pub(in crate::index) fn value(&self, key: i64) -> Result<Value, FileError> {
        self.domain.value(key).ok_or_else(|| self.out_of_range())
    }

    pub(in crate::index) fn out_of_range(&self) -> FileError {
        self.region.damaged(Damage::Range)
    }

    /// The rows whose stored number is from `low` to `high`. A missing one passes for 0.
    pub(in crate::index) fn between(&self, low: u64, high: u64) -> Node<'a> {
        between(&self.bits, low, high)
    }

    /// The first and last stored number that equal a value from a query, if any can.
    pub(in crate::index) fn stored(&self, text: &str, zone: &TimeZone) -> Option<(u64, u64)> {
        let keys = self.domain.equal(text, zone)?;
        self.scale.stored(keys.first, keys.last, self.bits.len())
    }

    /// Stored numbers that `profiles` have: at least one in each of `spans` that has any. It takes one
    /// pass over the slices, however many spans there are.
    pub(in crate::index) fn held(&self, spans: Vec<(u64, u64)>, profiles: &Mask) -> BTreeSet<u64> {
        // No span starts or ends between two neighbouring edges, so one number there speaks for all.
        let mut edges = Vec::new();
        for (low, high) in spans {
            edges.push(low);
            edges.extend(high.checked_add(1));
        }
        edges.sort_unstable();
        let mut witnesses = vec![None; edges.len() + 1];
        for (tile, words) in profiles.narrow(&self.present).filled_tiles() {
            self.slices.tile(tile, Cpu::best()).tally(words, |stored, _| {
                witnesses[edges.partition_point(|&edge| edge <= stored)] = Some(stored);
            });
        }
        witnesses.into_iter().flatten().collect()
    }

    /// The smallest and the largest key of `rows`, which all have a value.
    pub(in crate::index) fn extremes(
        &self,
        rows: &Mask,
        cancellation: &Cancellation,
    ) -> Result<Option<(i64, i64)>, Cancelled> {
        let (mut min, mut max) = (u64::MAX, None);
        for (tile, words) in rows.filled_tiles() {
            cancellation.check()?;
            let slices = self.slices.tile(tile, Cpu::best());
            min = min.min(slices.smallest(words).unwrap_or(min));
            max = max.max(slices.largest(words));
        }
        Ok(max.map(|max| (self.scale.key(min), self.scale.key(max))))
    }

    /// Calls `visit` with each of `rows`, which all have a value, and its stored number.
    pub(in crate::index) fn try_for_each(
        &self,
        rows: &Mask,
        cancellation: &Cancellation,
        mut visit: impl FnMut(u32, u64),
    ) -> Result<(), Cancelled> {
        for (tile, words) in rows.filled_tiles() {
            cancellation.check()?;
            let slices = self.slices.tile(tile, Cpu::best());
            slices.for_each(words, |offset, stored| visit(first_row(tile) + offset, stored));
        }
        Ok(())
    }
}
