//! Orders an audience by a number, without reading the numbers of those who are not asked for.

use std::sync::Arc;

use crate::index::eval::{Mask, Node};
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

/// Which of the members that tie with a cursor stand before it, or at it.
#[derive(Clone, Copy)]
pub(super) enum Ties {
    /// They are in a later part.
    None,
    UpTo(u32),
    /// They are in an earlier part.
    All,
}

impl Ties {
    fn among(self, tied: &Mask) -> u32 {
        match self {
            Self::None => 0,
            Self::UpTo(row) => tied.rank(row),
            Self::All => tied.len(),
        }
    }
}

/// Members in order.
pub(super) struct Page {
    /// Rows with their stored numbers.
    pub(super) valued: Vec<(u32, u64)>,
    /// Those without a value come last.
    pub(super) missing: Vec<u32>,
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

    /// The key of one row, if it has a value.
    pub(super) fn key_of(&self, row: u32) -> Option<i64> {
        self.present.contains(row).then(|| self.scale.key(self.slices.get(row)))
    }

    /// How many of `members` stand no later than a cursor that has this key, or no value.
    pub(super) fn passed(
        &self,
        members: &Mask,
        direction: Direction,
        (key, ties): (Option<i64>, Ties),
        cancellation: &Cancellation,
    ) -> Result<u32, Cancelled> {
        let valued = self.valued(members, cancellation)?;
        let valued = valued.as_ref().unwrap_or(members);
        let Some(key) = key.map(i128::from) else {
            let missing = members.try_narrow(&!self.present.clone(), cancellation)?;
            return Ok(valued.len() + ties.among(&missing));
        };
        let with_keys = |first, last| match self.scale.stored(first, last, self.bits.len()) {
            Some((low, high)) => self.between(low, high),
            None => Node::constant(false),
        };
        let up_to = valued.try_narrow(&with_keys(i64::MIN.into(), key), cancellation)?;
        let tied = up_to.try_narrow(&with_keys(key, key), cancellation)?;
        let before_ties = match direction {
            Direction::Ascending => up_to.len() - tied.len(),
            Direction::Descending => valued.len() - up_to.len(),
        };
        Ok(before_ties + ties.among(&tied))
    }

    /// At most `limit` of `members` in `direction`, after the first `skipped`.
    pub(super) fn page(
        &self,
        members: &Arc<Mask>,
        direction: Direction,
        skipped: u32,
        limit: u32,
        cancellation: &Cancellation,
    ) -> Result<Page, Cancelled> {
        let valued = self.valued(members, cancellation)?;
        let valued = valued.map_or_else(|| Arc::clone(members), Arc::new);
        let ranked = self.ranked(&valued, direction, skipped, limit, cancellation)?;
        let (wanted, mut missing) = (limit as usize - ranked.len(), Vec::new());
        // Most pages never reach those without a value.
        if wanted > 0 && valued.len() < members.len() {
            let all = members.try_narrow(&!self.present.clone(), cancellation)?;
            missing.extend(all.rows_after(skipped.saturating_sub(valued.len())).take(wanted));
        }
        Ok(Page { valued: ranked, missing })
    }
}
