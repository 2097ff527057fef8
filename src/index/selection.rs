//! The profiles that match a query.

use std::fmt;
use std::iter::FusedIterator;
use std::ops::Range;

use super::eval::{Node, first_row, tiles};
use super::layout::{IdMap, IndexFile};
use super::plan::{Planner, Unmatched};
use super::{IndexError, UnknownValue};
use crate::simd::Cpu;
use crate::{FileError, Id, Query};

/// Options for [`TagIndex::select_with`](crate::TagIndex::select_with).
#[derive(Clone, Debug, Default)]
pub struct SelectOptions {
    pub(super) unknown_tags_match_nobody: bool,
}

impl SelectOptions {
    /// Lets a tag that the index lacks match nobody, instead of being an error. That suits queries
    /// that are stored, and run against indexes in which a tag may not have been used yet.
    #[must_use]
    pub fn unknown_tags_match_nobody(mut self, allowed: bool) -> Self {
        self.unknown_tags_match_nobody = allowed;
        self
    }
}

/// An audience: the profiles of a [`TagIndex`](crate::TagIndex) that match a query.
///
/// It holds the plan, not the members, so it is cheap to make and to keep, and each method does
/// only the work that its answer needs.
///
/// ```
/// # let mut builder = ewah::TagIndex::builder();
/// # builder.add(1001, ["programmer", "glasses"])?;
/// # builder.add(1002, ["programmer"])?;
/// # let index = builder.build()?;
/// let audience = index.select("programmer AND glasses")?;
///
/// assert_eq!(audience.count(), 1);
/// assert!(!audience.contains(1002)?);
/// for id in audience.ids() {
///     assert_eq!(id?.as_u64(), Some(1001));
/// }
/// # Ok::<(), ewah::IndexError>(())
/// ```
#[derive(Clone)]
pub struct Selection<'a> {
    pub(super) file: &'a IndexFile,
    pub(super) members: Node<'a>,
    pub(super) ids: IdMap<'a>,
    unmatched: Vec<Unmatched<'a>>,
}

impl<'a> Selection<'a> {
    pub(super) fn new(
        file: &'a IndexFile,
        query: &Query,
        options: &SelectOptions,
    ) -> Result<Self, IndexError> {
        let mut planner = Planner::new(file, query, options)?;
        let members = planner.profiles(query.expr()?)?;
        Ok(Self { file, members, ids: file.ids()?, unmatched: planner.unmatched })
    }

    /// The number of members. It reads each operand at most once, and builds no result.
    pub fn count(&self) -> u64 {
        count(&self.members, self.file.rows())
    }

    /// Whether there is no member. It stops at the first one.
    pub fn is_empty(&self) -> bool {
        let cpu = Cpu::best();
        tiles(self.file.rows()).all(|tile| self.members.count(tile, cpu) == 0)
    }

    /// Whether the profile with this id is a member. It looks at that profile alone, in time
    /// logarithmic in the size of each operand. An id that the index lacks is not a member.
    ///
    /// # Errors
    ///
    /// If the id map is damaged.
    #[inline]
    pub fn contains(&self, id: impl Into<Id>) -> Result<bool, FileError> {
        Ok(self.ids.row(&id.into())?.is_some_and(|row| self.members.contains(row)))
    }

    /// The members' ids, in the order of the input unless the index is clustered.
    pub fn ids(&self) -> Ids<'_> {
        Ids { selection: self, tiles: tiles(self.file.rows()), rows: Vec::new(), taken: 0 }
    }

    /// The values in the query that no profile has. Each is compared with the known values as the
    /// iterator reaches it, so take only as many as will be shown.
    pub fn unknown_values(&self) -> impl ExactSizeIterator<Item = Result<UnknownValue, FileError>> {
        self.unmatched.iter().map(|unmatched| unmatched.describe(self.file))
    }
}

pub(super) fn count(members: &Node<'_>, rows: u32) -> u64 {
    let cpu = Cpu::best();
    match members.as_set() {
        Some(set) => set.len().into(),
        None => tiles(rows).map(|tile| u64::from(members.count(tile, cpu))).sum(),
    }
}

impl fmt::Debug for Selection<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Selection").finish_non_exhaustive()
    }
}

/// The ids of a [`Selection`]'s members. An item is an error if the id map is damaged there.
///
/// `nth` and `skip` count whole tiles of 65,536 rows instead of stepping through their members.
#[derive(Clone, Debug)]
pub struct Ids<'a> {
    selection: &'a Selection<'a>,
    tiles: Range<u32>,
    /// The members of the current tile, of which `taken` are behind us.
    rows: Vec<u32>,
    taken: usize,
}

impl Ids<'_> {
    /// Moves past `skipped` members, to the tile that has the next one.
    fn advance(&mut self, mut skipped: usize) -> Option<()> {
        let cpu = Cpu::best();
        self.rows.clear();
        self.taken = 0;
        loop {
            let tile = self.tiles.next()?;
            let members = self.selection.members.tile(tile, cpu);
            match skipped.checked_sub(members.len(cpu) as usize) {
                Some(rest) => skipped = rest,
                None => {
                    members.append_rows(first_row(tile), &mut self.rows);
                    self.taken = skipped;
                    return Some(());
                }
            }
        }
    }
}

impl Iterator for Ids<'_> {
    type Item = Result<Id, FileError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.nth(0)
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        match skipped.checked_sub(self.rows.len() - self.taken) {
            Some(beyond) => self.advance(beyond)?,
            None => self.taken += skipped,
        }
        self.taken += 1;
        Some(self.selection.ids.id(self.rows[self.taken - 1]))
    }
}

impl FusedIterator for Ids<'_> {}
