//! Counts the combinations of several axes' bins that an audience has. Empty ones are never visited.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::axis::{Axis, Key};
use super::costs::is_decoding_quicker;
use super::decoded::Coders;
use super::total::Total;
use crate::FileError;
use crate::index::eval::{Mask, Node};
use crate::index::layout::memory;
use crate::index::plan::Numbers;
use crate::index::{Cancellation, Facet, IndexError, QueryProblem};

/// Up to this many combinations of all axes but the finest, each gets a pass over that axis's sets.
/// Past it, going through the members one by one is faster. Decoding, where it can be done, is
/// weighed against either.
const MOST_PASSES: u64 = 64;

/// Combinations with their counts, in no order.
pub(super) struct CrossTab {
    width: usize,
    /// A key for each axis, combination after combination.
    keys: Vec<Key>,
    pub(super) counts: Vec<u32>,
}

impl CrossTab {
    /// Given `top`, combinations that cannot be among that many largest may be left out.
    pub(super) fn of(
        axes: &[Axis<'_>],
        members: &Mask,
        top: Option<usize>,
        cancellation: &Cancellation,
    ) -> Result<Self, IndexError> {
        cancellation.check()?;
        let (mut table, order) = (Self::empty(axes.len()), coarsest_first(axes));
        if members.len() == 0 {
            return Ok(table);
        }
        let Some((&finest, coarse)) = order.split_last() else {
            table.push(&[], members.len());
            return Ok(table);
        };
        let passes = coarse.iter().map(|(_, axis)| axis.most_bins()).fold(1, u64::saturating_mul);
        let by_sets = Some(passes).filter(|&passes| passes <= MOST_PASSES);
        if !(coarse.is_empty() && finest.1.has_counts_of(members))
            && is_decoding_quicker(&order, by_sets, members, top)?
            && let Some(coders) = Coders::new(axes, members, cancellation)?
        {
            coders.count(members, cancellation, |keys, count| table.push(keys, count))?;
        } else if by_sets.is_none() {
            table.fill_by_rows(&order, members, false, cancellation)?;
        } else if passes > 0 {
            let coarse = coarse.iter().map(|&(position, axis)| Ok((position, axis.bins()?)));
            let coarse = coarse.collect::<Result<Vec<_>, FileError>>()?;
            table.fill_by_sets(
                &coarse,
                finest,
                members,
                top,
                cancellation,
                &mut vec![0; axes.len()],
            )?;
        }
        Ok(table)
    }

    /// Calls `visit` with the keys and the total of `numbers` for each combination that has a member
    /// with a value. It may give a total in several pieces.
    pub(super) fn add_up(
        axes: &[Axis<'_>],
        members: &Mask,
        numbers: &Numbers<'_>,
        cancellation: &Cancellation,
        mut visit: impl FnMut(&[Key], &Total),
    ) -> Result<(), IndexError> {
        let valued = numbers.valued(members, cancellation)?;
        let (members, order) = (valued.as_ref().unwrap_or(members), coarsest_first(axes));
        if members.len() == 0 {
            return Ok(());
        }
        if axes.is_empty() {
            visit(&[], &Total::of(numbers, members, cancellation)?);
        } else if is_decoding_quicker(&order, None, members, None)?
            && let Some(coders) = Coders::new(axes, members, cancellation)?
        {
            coders.add_up(members, numbers, cancellation, visit)?;
        } else {
            let mut table = Self::empty(axes.len());
            let memberships = table.fill_by_rows(&order, members, true, cancellation)?;
            let mut totals = vec![Total::default(); table.counts.len()];
            numbers.try_for_each(members, cancellation, |row, stored| {
                for combination in memberships.of(row) {
                    totals[combination as usize].add(numbers, stored);
                }
            })?;
            for (combination, total) in totals.iter().enumerate() {
                visit(table.keys(combination), total);
            }
        }
        Ok(())
    }

    fn empty(width: usize) -> Self {
        Self { width, keys: Vec::new(), counts: Vec::new() }
    }

    /// Keeps the `top` largest combinations, ties by their keys.
    pub(super) fn keep_largest(&mut self, top: usize) {
        if top < self.counts.len() {
            let mut order = Vec::from_iter(0..self.counts.len());
            order.select_nth_unstable_by_key(top, |&it| (Reverse(self.counts[it]), self.keys(it)));
            let mut kept = Self::empty(self.width);
            for &combination in &order[..top] {
                kept.push(self.keys(combination), self.counts[combination]);
            }
            *self = kept;
        }
    }

    pub(super) fn keys(&self, combination: usize) -> &[Key] {
        &self.keys[combination * self.width..][..self.width]
    }

    fn push(&mut self, keys: &[Key], count: u32) {
        self.keys.extend_from_slice(keys);
        self.counts.push(count);
    }

    fn fill_by_sets(
        &mut self,
        coarse: &[(usize, Vec<(Key, Node<'_>)>)],
        finest: (usize, &Axis<'_>),
        members: &Mask,
        top: Option<usize>,
        cancellation: &Cancellation,
        keys: &mut [Key],
    ) -> Result<(), IndexError> {
        let Some(((position, bins), rest)) = coarse.split_first() else {
            for (key, count) in finest.1.counts(members, top, cancellation)? {
                keys[finest.0] = key;
                self.push(keys, count);
            }
            return Ok(());
        };
        for (key, rows) in bins {
            let members = members.try_narrow(rows, cancellation)?;
            if members.len() > 0 {
                keys[*position] = *key;
                self.fill_by_sets(rest, finest, &members, top, cancellation, keys)?;
            }
        }
        Ok(())
    }

    /// Splits the members' groups by one axis after another. If it `keeps_rows`, the result has
    /// each member's combinations.
    fn fill_by_rows(
        &mut self,
        axes: &[(usize, &Axis<'_>)],
        members: &Mask,
        keeps_rows: bool,
        cancellation: &Cancellation,
    ) -> Result<Memberships, IndexError> {
        memory::require(&[axes[0].1.file], 0)?;
        let rows = members.rows_after(members.len() - 1).map(|last| last as usize + 1).sum();
        let (mut levels, mut earlier) = (Vec::new(), Memberships::new(rows));
        for (step, row) in members.rows_after(0).enumerate() {
            cancellation.check_at(step)?;
            earlier.add(row, 0);
        }
        for (level, (_, axis)) in axes.iter().enumerate() {
            let (mut groups, mut numbers) = (Vec::<Group>::new(), HashMap::default());
            let is_needed = keeps_rows || level + 1 < axes.len();
            let mut later = Memberships::new(if is_needed { rows } else { 0 });
            let (mut allowance, mut refusal) = (Allowance::new(members.len(), axes.len()), None);
            axis.try_for_each(members, cancellation, |row, key| {
                for parent in earlier.of(row) {
                    if refusal.is_some() {
                        return;
                    } else if let Err(error) = allowance.check(groups.len(), later.links.len()) {
                        refusal = Some(error);
                        return;
                    }
                    let number = *numbers.entry((parent, key)).or_insert_with(|| {
                        groups.push(Group { parent, key, members: 0 });
                        groups.len() as u32 - 1
                    });
                    groups[number as usize].members += 1;
                    later.add(row, number);
                }
            })?;
            refusal.map_or(Ok(()), Err)?;
            levels.push(groups);
            earlier = later;
        }
        let mut keys = vec![0; axes.len()];
        for (number, group) in levels[axes.len() - 1].iter().enumerate() {
            cancellation.check_at(number)?;
            let mut ancestor = number;
            for (groups, &(position, _)) in levels.iter().zip(axes).rev() {
                keys[position] = groups[ancestor].key;
                ancestor = groups[ancestor].parent as usize;
            }
            self.push(&keys, group.members);
        }
        Ok(earlier)
    }
}

/// The axes with their positions, by their number of bins.
fn coarsest_first<'a, 'f>(axes: &'a [Axis<'f>]) -> Vec<(usize, &'a Axis<'f>)> {
    let mut order = Vec::from_iter(axes.iter().enumerate());
    order.sort_by_key(|(_, axis)| axis.most_bins());
    order
}

/// How far a level may grow. Lists multiply, so one member can be in very many groups.
struct Allowance {
    width: usize,
    most: usize,
    /// There is memory for up to this many groups and links.
    granted: usize,
}

impl Allowance {
    fn new(members: u32, width: usize) -> Self {
        let extra = Facet::MAX_EXTRA_COMBINATIONS / width as u64;
        let most = (u64::from(members) + extra).min(u32::MAX.into()) as usize;
        Self { width, most, granted: 1 << 16 }
    }

    /// Fails unless there may be one more than so many `groups` and `links`.
    #[inline]
    fn check(&mut self, groups: usize, links: usize) -> Result<(), IndexError> {
        let held = groups.max(links);
        if held >= self.most {
            return Err(QueryProblem::TooManyCombinations.into());
        }
        if held >= self.granted {
            self.granted = held.saturating_mul(2);
            // What doubling them takes, and then making a facet's rows of the groups.
            let (bytes_a_group, bytes_a_link) = (128 + 32 * self.width as u64, 16);
            memory::require_bytes(groups as u64 * bytes_a_group + links as u64 * bytes_a_link)?;
        }
        Ok(())
    }
}

/// The members of a group of the previous level that are in one bin of this level's axis.
struct Group {
    parent: u32,
    key: Key,
    members: u32,
}

/// The groups that each row is in, as a linked list.
struct Memberships {
    /// By row: the position of its first link, counted from 1.
    firsts: Vec<u32>,
    /// A group, and the position of the next link.
    links: Vec<(u32, u32)>,
}

impl Memberships {
    /// With no rows, it keeps nothing.
    fn new(rows: usize) -> Self {
        Self { firsts: vec![0; rows], links: Vec::new() }
    }

    fn add(&mut self, row: u32, group: u32) {
        if let Some(first) = self.firsts.get_mut(row as usize) {
            self.links.push((group, *first));
            *first = self.links.len() as u32;
        }
    }

    fn of(&self, row: u32) -> impl Iterator<Item = u32> {
        let link = |position: u32| Some(self.links[position.checked_sub(1)? as usize]);
        let links =
            std::iter::successors(link(self.firsts[row as usize]), move |&(_, next)| link(next));
        links.map(|(group, _)| group)
    }
}
