//! The profiles that match a query.

use std::fmt;
use std::sync::{Arc, OnceLock};

use self_cell::self_cell;

use crate::index::eval::{Mask, Node, Tile, stretches, threads_for};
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
pub struct Selection {
    shared: Arc<Shared>,
}

/// What the clones of a selection have in common.
struct Shared {
    snapshot: PlannedSnapshot,
    doubts: Doubts,
    time_zone: Option<TimeZone>,
    /// The members, once a job has needed them all.
    mask: OnceLock<Arc<Mask>>,
}

self_cell!(
    struct PlannedSnapshot {
        owner: Arc<IndexFile>,
        #[covariant]
        dependent: Plan,
    }
);

struct Plan<'a> {
    members: Node<'a>,
    ids: IdMap<'a>,
}

impl Selection {
    pub(in crate::index) fn new(
        file: &Arc<IndexFile>,
        query: &Query,
        options: &SelectOptions,
    ) -> Result<Self, IndexError> {
        let mut doubts = Doubts::default();
        let snapshot = PlannedSnapshot::try_new(Arc::clone(file), |file| {
            let mut planner = Planner::new(file, query, options)?;
            let members = planner.profiles(query.expr()?)?;
            doubts = planner.doubts;
            Ok::<_, IndexError>(Plan { members, ids: file.ids()? })
        })?;
        let time_zone = options.zone_for(file).cloned();
        let shared = Shared { snapshot, doubts, time_zone, mask: OnceLock::new() };
        Ok(Self { shared: Arc::new(shared) })
    }

    /// The number of members. It reads each operand at most once, and builds no result.
    pub fn count(&self) -> u64 {
        match self.shared.mask.get() {
            Some(mask) => mask.len().into(),
            None => count(self.plan(), self.file().rows()),
        }
    }

    /// Whether there is no member. It stops at the first one.
    pub fn is_empty(&self) -> bool {
        let cpu = Cpu::best();
        match self.shared.mask.get() {
            Some(mask) => mask.len() == 0,
            None => tiles(self.file().rows()).all(|tile| self.plan().count(tile, cpu) == 0),
        }
    }

    /// Whether the profile with this id is a member. It looks at that profile alone, in time
    /// logarithmic in the size of each operand. An id that the index lacks is not a member.
    ///
    /// # Errors
    ///
    /// If the id map is damaged.
    #[inline]
    pub fn contains(&self, id: impl Into<Id>) -> Result<bool, FileError> {
        let Some(row) = self.id_map().row(&id.into())? else { return Ok(false) };
        Ok(match self.shared.mask.get() {
            Some(mask) => mask.contains(row),
            None => self.plan().contains(row),
        })
    }

    /// The values and ids in the query that no profile has. Each value is compared with up to a few
    /// thousand known ones as the iterator reaches it, so take only as many as will be shown.
    pub fn unknown_values(&self) -> impl ExactSizeIterator<Item = Result<UnknownValue, FileError>> {
        self.shared.doubts.unknown_values(self.file())
    }

    /// Refuses a query that looks like a typo, before an edit acts on its members.
    pub(in crate::index) fn check_for_edit(&self) -> Result<(), IndexError> {
        self.shared.doubts.check(self.file(), self.time_zone().unwrap_or(&TimeZone::UTC))
    }

    #[inline]
    pub(in crate::index) fn file(&self) -> &Arc<IndexFile> {
        self.shared.snapshot.borrow_owner()
    }

    #[inline]
    pub(in crate::index) fn id_map(&self) -> &IdMap<'_> {
        &self.shared.snapshot.borrow_dependent().ids
    }

    pub(in crate::index) fn time_zone(&self) -> Option<&TimeZone> {
        self.shared.time_zone.as_ref()
    }

    #[inline]
    pub(super) fn plan(&self) -> &Node<'_> {
        &self.shared.snapshot.borrow_dependent().members
    }

    /// The members, which are evaluated the first time.
    pub(in crate::index) fn mask(&self) -> &Arc<Mask> {
        if let Some(mask) = self.shared.mask.get() {
            return mask;
        }
        // Outside the lock: a pool's thread that waits may take up another job on this selection.
        let mask = Mask::of(self.plan(), self.file().rows());
        self.shared.mask.get_or_init(|| Arc::new(mask))
    }

    /// The members within one tile.
    pub(super) fn tile(&self, tile: u32, cpu: Cpu) -> Tile<'_> {
        match self.shared.mask.get() {
            Some(mask) => mask.tile(tile),
            None => self.plan().tile(tile, cpu),
        }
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

impl fmt::Debug for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Selection").finish_non_exhaustive()
    }
}
