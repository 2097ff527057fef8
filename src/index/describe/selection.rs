//! The profiles that match a query.

use std::fmt;

use crate::index::eval::{Mask, Node, stretches, threads_for};
use crate::index::layout::{IdMap, IndexFile};
use crate::index::plan::{Doubts, Planner, SelectOptions};
use crate::index::sets::tiles;
use crate::index::{IndexError, UnknownValue};
use crate::sys::simd::Cpu;
use crate::sys::threads;
use crate::{FileError, Id, Query, TimeZone};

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
    pub(in crate::index) file: &'a IndexFile,
    pub(in crate::index) members: Node<'a>,
    pub(in crate::index) ids: IdMap<'a>,
    pub(in crate::index) time_zone: Option<TimeZone>,
    doubts: Doubts<'a>,
}

impl<'a> Selection<'a> {
    pub(in crate::index) fn new(
        file: &'a IndexFile,
        query: &Query,
        options: &SelectOptions,
    ) -> Result<Self, IndexError> {
        let mut planner = Planner::new(file, query, options)?;
        let members = planner.profiles(query.expr()?)?;
        let time_zone = options.zone_for(file).cloned();
        Ok(Self { file, members, ids: file.ids()?, time_zone, doubts: planner.doubts })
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

    /// The values and ids in the query that no profile has. Each value is compared with up to a few
    /// thousand known ones as the iterator reaches it, so take only as many as will be shown.
    pub fn unknown_values(&self) -> impl ExactSizeIterator<Item = Result<UnknownValue, FileError>> {
        self.doubts.unknown_values(self.file)
    }

    /// Refuses a query that looks like a typo, before an edit acts on its members.
    pub(in crate::index) fn check_for_edit(&self) -> Result<(), IndexError> {
        self.doubts.check(self.file, self.time_zone.as_ref().unwrap_or(&TimeZone::UTC))
    }

    pub(in crate::index) fn mask(&self) -> Mask {
        Mask::of(&self.members, self.file.rows())
    }
}

pub(in crate::index) fn count(members: &Node<'_>, rows: u32) -> u64 {
    let cpu = Cpu::best();
    if let Some(set) = members.as_set() {
        return set.len().into();
    }
    let counts =
        threads::share(threads_for(members.bytes()), stretches(tiles(rows)), |stretches| {
            stretches.flatten().map(|tile| u64::from(members.count(tile, cpu))).sum::<u64>()
        });
    counts.into_iter().sum()
}

impl fmt::Debug for Selection<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Selection").finish_non_exhaustive()
    }
}
