//! Finishes a facet: sorts and cuts the merged rows, and works out their figures.

use std::cmp::Reverse;
use std::fmt;
use std::iter::FusedIterator;

use super::partial::{GroupKey, Partial};
use super::plan::Plan;
use super::{Facet, FacetOrder};
use crate::index::describe::Bin;
use crate::index::describe::bins::Bins;
use crate::index::{Cancellation, IndexError};
use crate::value::domain::Domain;
use crate::{FileError, Value};

/// One value, or combination of values, and the members that have it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct FacetRow {
    /// One for each attribute of the facet.
    pub bins: Vec<Bin>,
    /// The number of members.
    pub count: u64,
    /// Their fraction of the whole audience, which includes the members without a value.
    pub share: f64,
    /// That share, over the share of the base that has these values. There is none if it was not
    /// asked for, or if nobody in the base has them.
    pub lift: Option<f64>,
    /// One for each [`Facet::sum`], as [`Stats::sum`](crate::index::Stats::sum) has it.
    pub sums: Vec<Option<Value>>,
    /// One for each [`Facet::mean`], over the members that have a value, as
    /// [`Stats::mean`](crate::index::Stats::mean) has it.
    pub means: Vec<Option<Value>>,
}

/// The rows of a facet, in its order. They hold nothing of the index.
pub struct Facets {
    attributes: Vec<String>,
    /// For each attribute, its ranges if it has a step.
    ranges: Vec<Option<Bins>>,
    figures: Figures,
    order: std::vec::IntoIter<usize>,
    /// Whether rows with members may have been left out.
    is_cut: bool,
}

/// What rows are made from.
struct Figures {
    audience: Partial,
    /// The size of the base, and each row's count in it.
    base: Option<(u64, Vec<u64>)>,
    /// The measure of each sum and each mean, with its domain.
    sums: Vec<(usize, Domain)>,
    means: Vec<(usize, Domain)>,
}

impl Facets {
    pub(super) fn finish(
        facet: &Facet,
        plan: Plan,
        audience: Partial,
        base: Option<&Partial>,
        cancellation: &Cancellation,
    ) -> Result<Self, IndexError> {
        let base = match base {
            Some(base) => Some((base.members, audience.counts_in(base, cancellation)?)),
            None => None,
        };
        let with_domain = |&measure: &usize| (measure, plan.measures[measure].1);
        let sums = plan.sums.iter().map(with_domain).collect();
        let means = plan.means.iter().map(with_domain).collect();
        let figures = Figures { audience, base, sums, means };

        let Partial { counts, .. } = &figures.audience;
        let rows = (0..counts.len()).filter(|&row| counts[row] >= facet.min_count);
        let order = match facet.order {
            FacetOrder::Count => figures.sort(rows, facet.top, |row| counts[row]),
            FacetOrder::Value => figures.sort(rows, facet.top, |_| ()),
            FacetOrder::Lift => {
                figures.sort(rows, facet.top, |row| figures.lift(row).map(Value::Float))
            }
            FacetOrder::Sum => figures.sort(rows, facet.top, |row| figures.sum(0, row)),
            FacetOrder::Mean => figures.sort(rows, facet.top, |row| figures.mean(0, row)),
        };
        cancellation.check()?;
        Ok(Self {
            ranges: (0..plan.axes.len()).map(|axis| plan.ranges(axis)).collect(),
            attributes: plan.axes.into_iter().map(|(source, _)| source.name).collect(),
            figures,
            order: order.into_iter(),
            is_cut: facet.top.is_some() || facet.min_count > 1,
        })
    }

    /// The attributes' names, as the index spells them.
    pub fn attributes(&self) -> Vec<String> {
        self.attributes.clone()
    }

    /// Every bin of the attribute at this position, in order of value: the axis of a histogram or
    /// a grid. With a step, that includes the empty ranges between the others.
    ///
    /// There is none if it would have more than `most` bins, which takes about that many steps to
    /// find out, or if [`top`](Facet::top) or [`min_count`](Facet::min_count) may have left out
    /// rows, which would pass for empty.
    pub fn axis(&self, attribute: usize, most: usize) -> Option<Vec<Bin>> {
        let groups = self.figures.audience.groups.get(attribute).filter(|_| !self.is_cut)?;
        let (mut bins, mut previous) = (Vec::new(), None);
        for group in groups {
            if let (Some(ranges), &GroupKey::Number(key)) = (&self.ranges[attribute], &group.key)
                && let Some(previous) = previous.replace(key)
            {
                let empty = ranges.between(previous, key).take(most);
                bins.extend(empty.filter_map(|key| ranges.label(key)));
            }
            bins.push(group.label.clone());
            if bins.len() > most {
                return None;
            }
        }
        Some(bins)
    }
}

impl Figures {
    /// The first `top` of `rows`, by descending `figure` and then by value.
    fn sort<Figure: Ord>(
        &self,
        rows: impl Iterator<Item = usize>,
        top: Option<usize>,
        figure: impl Fn(usize) -> Figure,
    ) -> Vec<usize> {
        let rank = |row| (Reverse(figure(row)), self.audience.positions(row), row);
        let mut ranked = Vec::from_iter(rows.map(rank));
        if let Some(top) = top.filter(|&top| top < ranked.len()) {
            ranked.select_nth_unstable(top);
            ranked.truncate(top);
        }
        ranked.sort_unstable();
        ranked.into_iter().map(|(.., row)| row).collect()
    }

    fn lift(&self, row: usize) -> Option<f64> {
        let (size, counts) = self.base.as_ref().filter(|(_, counts)| counts[row] > 0)?;
        let product = |a: u64, b: u64| a as f64 * b as f64;
        Some(
            product(self.audience.counts[row], *size) / product(counts[row], self.audience.members),
        )
    }

    fn sum(&self, number: usize, row: usize) -> Option<Value> {
        let (measure, domain) = self.sums[number];
        self.audience.totals[measure][row].sum(domain)
    }

    fn mean(&self, number: usize, row: usize) -> Option<Value> {
        let (measure, domain) = self.means[number];
        self.audience.totals[measure][row].mean(domain)
    }

    fn row(&self, row: usize) -> FacetRow {
        let positions = self.audience.positions(row).iter().zip(&self.audience.groups);
        let count = self.audience.counts[row];
        FacetRow {
            bins: positions.map(|(&position, groups)| groups[position].label.clone()).collect(),
            count,
            share: count as f64 / self.audience.members as f64,
            lift: self.lift(row),
            sums: (0..self.sums.len()).map(|number| self.sum(number, row)).collect(),
            means: (0..self.means.len()).map(|number| self.mean(number, row)).collect(),
        }
    }
}

impl Iterator for Facets {
    type Item = Result<FacetRow, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(Ok(self.figures.row(self.order.next()?)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.order.size_hint()
    }
}

impl ExactSizeIterator for Facets {}

impl FusedIterator for Facets {}

impl fmt::Debug for Facets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("Facets");
        summary.field("attributes", &self.attributes).field("rows", &self.len()).finish()
    }
}
