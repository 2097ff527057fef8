//! Counts each attribute in every part, and merges the counts by folded value or by range.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::AddAssign;

use super::conditions::Conditions;
use super::ordered::Ordered;
use super::part::Part;
use super::ranges;
use crate::index::describe::frequent::{TextValues, keyed_value, share_of};
use crate::index::describe::source::domain_of;
use crate::index::layout::{Column, Storage};
use crate::index::plan::Named;
use crate::index::{IndexError, across};
use crate::store::Damage;
use crate::value::Shape;
use crate::value::domain::Domain;
use crate::value::text::fold;
use crate::{Kind, Query, attr, tag};

/// How many profiles of each side meet a condition. The counts of parts add up.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub(super) audience: u64,
    pub(super) base: u64,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.audience += other.audience;
        self.base += other.base;
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        let mut total = Self::default();
        for counts in counts {
            total += counts;
        }
        total
    }
}

/// One attribute, in each part where someone has a value of it.
type Columns<'a> = Vec<(&'a Part<'a>, Column<'a>)>;

pub(super) struct Tallies<'a> {
    parts: &'a [Part<'a>],
    total: Counts,
    min_count: u64,
    left_out: Named,
    /// By folded name.
    attributes: BTreeMap<String, Columns<'a>>,
}

impl<'a> Tallies<'a> {
    pub(super) fn new(parts: &'a [Part<'a>], min_count: u64) -> Result<Self, IndexError> {
        let is_within_base = parts.iter().all(Part::is_within_base);
        let (mut left_out, mut attributes) = (Named::default(), BTreeMap::<_, Columns>::new());
        for part in parts {
            left_out.extend(part.named_by_audience);
            if let Some(named) = part.named_by_base.filter(|_| !is_within_base) {
                left_out.extend(named);
            }
            for column in part.file.catalogue()?.columns() {
                let column = column?;
                if column.present()?.len() > 0 {
                    attributes.entry(fold(column.name).into()).or_default().push((part, column));
                }
            }
        }
        let total = parts.iter().map(Part::counts).sum();
        Ok(Self { parts, total, min_count, left_out, attributes })
    }

    /// Calls `visit` with every condition that reaches the minimum count, and perhaps with others.
    pub(super) fn try_for_each(
        &self,
        mut visit: impl FnMut(Query, Counts),
    ) -> Result<(), IndexError> {
        let mut named_groups = Vec::new();
        for (key, columns) in &self.attributes {
            let (_, first) = &columns[0];
            if self.left_out.has_attribute(key, first.kind) {
                named_groups.extend(columns.iter().filter(|(_, it)| it.shape == Shape::Tags));
                continue;
            }
            // The integers of a list mostly name things, and a range of names says nothing.
            let are_names = (first.shape, first.kind) == (Shape::List, Kind::Int);
            match domain_of(first).filter(|_| !are_names) {
                Some(domain) => self.count_ranges(columns, domain, &mut visit)?,
                None if first.shape == Shape::Tags => {}
                None => self.count_each_value(columns, &mut visit)?,
            }
            // The tags that belong to no column have no name to be missing under.
            if !key.is_empty() {
                visit(attr(first.name).is_null(), self.count_missing(columns)?);
            }
        }
        self.count_tags(&named_groups, &mut visit)
    }

    fn count_missing(&self, columns: &Columns<'_>) -> Result<Counts, IndexError> {
        let mut missing = self.total;
        for (part, column) in columns {
            part.cancellation.check()?;
            let present = part.counts_in(&column.present()?.load(part.file)?);
            missing.audience = missing.audience.saturating_sub(present.audience);
            missing.base = missing.base.saturating_sub(present.base);
        }
        Ok(missing)
    }

    fn count_ranges(
        &self,
        columns: &Columns<'_>,
        domain: Domain,
        visit: &mut impl FnMut(Query, Counts),
    ) -> Result<(), IndexError> {
        let has_offsets = columns.iter().any(|(_, column)| column.has_offsets);
        let (part, column) = &columns[0];
        let conditions = Conditions::new(column.name, domain, part.zone, has_offsets);
        let parts = across(columns, |(part, column)| Ordered::new(part, column))?;

        let ranges = ranges::choose(&parts, domain, conditions.zone())?;
        let mut totals = vec![Counts::default(); ranges.len()];
        for own in across(&parts, |part| part.count(&ranges))? {
            for (total, counts) in totals.iter_mut().zip(own) {
                *total += counts;
            }
        }
        for (range, counts) in ranges.iter().zip(totals) {
            let out_of_range = || column.region.damaged(Damage::Range);
            visit(conditions.of(range).ok_or_else(out_of_range)?, counts);
        }
        Ok(())
    }

    fn count_each_value(
        &self,
        columns: &Columns<'_>,
        visit: &mut impl FnMut(Query, Counts),
    ) -> Result<(), IndexError> {
        let mut parts = Vec::new();
        for (part, column) in columns {
            parts.extend(TextValues::of(part.file, column)?.map(|values| (*part, values)));
        }
        let Column { name, kind, .. } = columns[0].1;
        for (key, (spelling, counts)) in self.count_values(&mut parts)? {
            visit(attr(name).eq(keyed_value(kind, &key, spelling)), counts);
        }
        Ok(())
    }

    /// A tag is one condition, however many columns have it. Naming a column names all its tags.
    fn count_tags(
        &self,
        named_groups: &[&(&Part<'_>, Column<'_>)],
        visit: &mut impl FnMut(Query, Counts),
    ) -> Result<(), IndexError> {
        let mut parts = Vec::new();
        for part in self.parts {
            parts.push((part, TextValues::tags(part.file)?));
        }
        for (key, (spelling, counts)) in self.count_values(&mut parts)? {
            let mut is_named = self.left_out.has_tag(&key);
            for (_, column) in named_groups {
                if let Storage::Dictionary(tags) = column.storage {
                    is_named |= tags.find(&key)?.is_some();
                }
            }
            if !is_named {
                visit(tag(spelling), counts);
            }
        }
        Ok(())
    }

    /// By folded key, a spelling and the counts of each value that may reach the minimum count.
    ///
    /// A value that reaches it has, in some part, at least that part's share of it. So each part
    /// names those values, and then every part counts all that were named.
    fn count_values(
        &self,
        parts: &mut [(&Part<'_>, TextValues<'_>)],
    ) -> Result<BTreeMap<String, (String, Counts)>, IndexError> {
        let named = across(&mut *parts, |(part, values)| {
            match share_of(self.min_count, part.audience.len(), self.total.audience) {
                Some(least) => values.frequent(part.audience, least, part.cancellation),
                None => Ok(Vec::new()),
            }
        })?;
        let mut merged = BTreeMap::new();
        for (key, spelling) in named.into_iter().flatten() {
            merged.entry(key).or_insert((spelling, Counts::default()));
        }
        let by_part = across(parts, |(part, values)| {
            let mut counts = Vec::new();
            for key in merged.keys() {
                part.cancellation.check()?;
                counts.push(part.counts_in(&values.rows(key)?));
            }
            Ok::<_, IndexError>(counts)
        })?;
        for own in by_part {
            for ((_, total), counts) in merged.values_mut().zip(own) {
                *total += counts;
            }
        }
        Ok(merged)
    }
}
