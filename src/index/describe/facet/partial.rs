//! A facet's counts for some of an audience, in a form that owes nothing to any one index.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use crate::index::describe::Bin;
use crate::index::describe::total::Total;
use crate::index::{Cancellation, Cancelled};

/// What makes two bins of one attribute the same, and orders them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum GroupKey {
    /// The key of a value or range, which depends only on the kind, the scale and the step.
    Number(i64),
    /// Text as it matches, or a list's item as its dictionary sorts it.
    Text(Box<str>),
    Missing,
}

/// A bin of one attribute.
pub(super) struct Group {
    pub(super) key: GroupKey,
    pub(super) label: Bin,
}

/// Rows with different combinations of groups, in no order.
#[derive(Default)]
pub(super) struct Partial {
    /// All who were counted, whether or not they are in a row.
    pub(super) members: u64,
    /// For each attribute, its groups by ascending key.
    pub(super) groups: Vec<Vec<Group>>,
    /// A position in `groups` for each attribute, row after row.
    pub(super) positions: Vec<usize>,
    pub(super) counts: Vec<u64>,
    /// For each measure, each row's total.
    pub(super) totals: Vec<Vec<Total>>,
}

impl Partial {
    pub(super) fn len(&self) -> usize {
        self.counts.len()
    }

    /// They sort as the row's values do.
    pub(super) fn positions(&self, row: usize) -> &[usize] {
        &self.positions[row * self.groups.len()..][..self.groups.len()]
    }

    /// Adds up results of one facet, of which there must be some. A group keeps its first label.
    pub(super) fn merge(
        mut parts: Vec<Self>,
        cancellation: &Cancellation,
    ) -> Result<Self, Cancelled> {
        if parts.len() == 1 {
            return Ok(parts.remove(0));
        }
        let mut merged =
            Self { totals: vec![Vec::new(); parts[0].totals.len()], ..Self::default() };
        for axis in 0..parts[0].groups.len() {
            cancellation.check()?;
            merged.groups.push(pool_groups(&mut parts, axis));
        }
        let mut rows = HashMap::default();
        for part in &parts {
            merged.members += part.members;
            for row in 0..part.len() {
                cancellation.check_at(row)?;
                let target = match rows.entry(part.positions(row)) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => *new.insert(merged.push_empty(part.positions(row))),
                };
                merged.counts[target] += part.counts[row];
                for (totals, own) in merged.totals.iter_mut().zip(&part.totals) {
                    totals[target].merge(&own[row]);
                }
            }
        }
        Ok(merged)
    }

    /// For each row, the count of the same values in `other`.
    pub(super) fn counts_in(
        &self,
        other: &Self,
        cancellation: &Cancellation,
    ) -> Result<Vec<u64>, Cancelled> {
        let mut translations = Vec::new();
        for (own, others) in self.groups.iter().zip(&other.groups) {
            let find = |group: &Group| own.binary_search_by(|it| it.key.cmp(&group.key)).ok();
            translations.push(Vec::from_iter(others.iter().map(find)));
        }
        let rows: HashMap<_, _> = (0..self.len()).map(|row| (self.positions(row), row)).collect();
        let (mut counts, mut translated) = (vec![0; self.len()], Vec::new());
        for (row, &count) in other.counts.iter().enumerate() {
            cancellation.check_at(row)?;
            let positions = other.positions(row).iter().zip(&translations);
            // A group that is unknown here leaves too few positions to match any row.
            translated.clear();
            translated.extend(positions.map_while(|(&position, own)| own[position]));
            if let Some(&row) = rows.get(&translated[..]) {
                counts[row] = count;
            }
        }
        Ok(counts)
    }

    /// Gives the new row's number.
    fn push_empty(&mut self, positions: &[usize]) -> usize {
        self.positions.extend_from_slice(positions);
        self.counts.push(0);
        for totals in &mut self.totals {
            totals.push(Total::default());
        }
        self.len() - 1
    }
}

/// Takes all parts' groups of one attribute, and has their rows point into the result instead.
fn pool_groups(parts: &mut [Partial], axis: usize) -> Vec<Group> {
    let mut all = Vec::new();
    for (number, part) in parts.iter_mut().enumerate() {
        all.extend(part.groups[axis].drain(..).map(|group| (group, number)));
    }
    // A stable sort merges the parts' runs, and keeps the first label first.
    all.sort_by(|(a, _), (b, _)| a.key.cmp(&b.key));
    let (mut pooled, mut moves) = (Vec::<Group>::new(), vec![Vec::new(); parts.len()]);
    for (group, number) in all {
        if pooled.last().is_none_or(|last| last.key != group.key) {
            pooled.push(group);
        }
        moves[number].push(pooled.len() - 1);
    }
    for (part, moves) in parts.iter_mut().zip(moves) {
        for row in part.positions.chunks_mut(part.groups.len()) {
            row[axis] = moves[row[axis]];
        }
    }
    pooled
}
