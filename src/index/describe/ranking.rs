//! Orders an audience by a number, without reading the numbers of those who are not asked for.

use std::sync::Arc;

use crate::index::eval::Mask;
use crate::index::plan::Numbers;
use crate::index::{Cancellation, Cancelled};

/// Up to here, reading the rows' numbers is cheaper than another pass over a slice.
const FEW: u32 = 64;

/// Which way values run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::index) enum Direction {
    Ascending,
    #[default]
    Descending,
}

impl Numbers<'_> {
    /// Rows with their stored numbers, in `direction` and ties by row: at most `limit` of them,
    /// after the first `skipped`. All of `rows` must have a value.
    ///
    /// Each slice, from the highest, splits the rows in two. A half that lies before or after the
    /// page is passed by its count.
    pub(super) fn ranked(
        &self,
        rows: &Arc<Mask>,
        direction: Direction,
        mut skipped: u32,
        limit: u32,
        cancellation: &Cancellation,
    ) -> Result<Vec<(u32, u64)>, Cancelled> {
        let (mut page, descends) = (Vec::new(), direction == Direction::Descending);
        let mut pending = vec![(Arc::clone(rows), &self.bits[..])];
        while let Some((rows, bits)) = pending.pop().filter(|_| page.len() < limit as usize) {
            let wanted = limit - page.len() as u32;
            let is_all_wanted = skipped == 0 && wanted >= rows.len();
            match bits.split_last() {
                _ if skipped >= rows.len() => {}
                Some((bit, lower)) if rows.len() > FEW && !is_all_wanted => {
                    let goes_first = if descends { bit.clone() } else { !bit.clone() };
                    let first = rows.try_narrow(&goes_first, cancellation)?;
                    if skipped.saturating_add(wanted) > first.len() {
                        pending.push((rows.try_narrow(&!goes_first, cancellation)?.into(), lower));
                    }
                    pending.push((first.into(), lower));
                    continue;
                }
                Some(_) => {
                    let mut all = Vec::with_capacity(rows.len() as usize);
                    self.try_for_each(&rows, cancellation, |row, stored| all.push((row, stored)))?;
                    all.sort_unstable_by_key(|&(row, stored)| {
                        (if descends { !stored } else { stored }, row)
                    });
                    page.extend(all.into_iter().skip(skipped as usize).take(wanted as usize));
                }
                None => {
                    let mut shared = None;
                    let tied = rows.rows_after(skipped).take(wanted as usize);
                    page.extend(
                        tied.map(|row| (row, *shared.get_or_insert_with(|| self.slices.get(row)))),
                    );
                }
            }
            skipped = skipped.saturating_sub(rows.len());
        }
        Ok(page)
    }

    /// A page of `members` in `direction`, then those without a value. It starts `offset` members
    /// after where the row `after` stands, or would stand if it were a member.
    pub(in crate::index) fn page(
        &self,
        members: &Arc<Mask>,
        direction: Direction,
        after: Option<u32>,
        offset: u32,
        limit: u32,
        cancellation: &Cancellation,
    ) -> Result<Vec<u32>, Cancelled> {
        let valued = self.valued(members, cancellation)?;
        let valued = valued.map_or_else(|| Arc::clone(members), Arc::new);
        // Those without a value come last, so most pages never reach them.
        let missing = || members.try_narrow(&!self.present.clone(), cancellation);
        let passed = match after {
            None => 0,
            Some(row) if self.present.contains(row) => {
                let stored = self.slices.get(row);
                let up_to = valued.try_narrow(&self.between(0, stored), cancellation)?;
                let tied = up_to.try_narrow(&self.between(stored, stored), cancellation)?;
                let before_ties = match direction {
                    Direction::Ascending => up_to.len() - tied.len(),
                    Direction::Descending => valued.len() - up_to.len(),
                };
                before_ties + tied.rank(row)
            }
            Some(row) => valued.len() + missing()?.rank(row),
        };
        let skipped = offset.saturating_add(passed);
        let ranked = self.ranked(&valued, direction, skipped, limit, cancellation)?;
        let mut page = Vec::from_iter(ranked.into_iter().map(|(row, _)| row));
        let wanted = limit as usize - page.len();
        if wanted > 0 && valued.len() < members.len() {
            page.extend(missing()?.rows_after(skipped.saturating_sub(valued.len())).take(wanted));
        }
        Ok(page)
    }
}
