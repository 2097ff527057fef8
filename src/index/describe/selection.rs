//! The profiles that match a query.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use self_cell::self_cell;

use crate::index::eval::{Mask, Node, Tile};
use crate::index::layout::{IdMap, IndexFile};
use crate::index::plan::{Doubts, Named, Planner, SelectOptions, log_of};
use crate::index::sets::{TILE_WORDS, tiles};
use crate::index::{Cancellation, Cancelled, IndexError, UnknownValue};
use crate::sys::simd::Cpu;
use crate::{FileError, Id, Query, TimeZone};

/// An audience: the profiles of a [`TagIndex`](crate::TagIndex) that match a query.
///
/// It owns its snapshot of the index, so it can be kept or sent to another thread, and cloning it
/// only bumps reference counts.
///
/// A count, a test of one id and the first listing work from the query, and keep nothing. Any other
/// job evaluates the query once, at a bit for each profile, and from then on every job on the
/// selection or its clones reads those bits.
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
    /// If it can stop a job, the mask is there already, so `count` and `ids` need not fail.
    cancellation: Cancellation,
}

/// What the clones of a selection have in common.
struct Shared {
    snapshot: PlannedSnapshot,
    doubts: Doubts,
    /// What its queries name.
    named: Named,
    /// Those of its query, with the day that `IN LAST` ended on.
    options: SelectOptions,
    /// The members, once a job has needed them all.
    mask: OnceLock<Arc<Mask>>,
    was_listed: AtomicBool,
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
        Self::of_table(file, None, query, options)
    }

    /// The events of the index `file` that match `query`, as members of the log's table.
    pub(in crate::index) fn of_events(
        file: &IndexFile,
        query: &Query,
        options: &SelectOptions,
    ) -> Result<Self, IndexError> {
        Self::of_table(log_of(file)?.table(), Some(file), query, options)
    }

    fn of_table(
        file: &Arc<IndexFile>,
        host: Option<&IndexFile>,
        query: &Query,
        options: &SelectOptions,
    ) -> Result<Self, IndexError> {
        let (mut doubts, mut named) = (Doubts::default(), Named::default());
        let mut kept = options.clone().cancellation(&Cancellation::NEVER);
        let snapshot = PlannedSnapshot::try_new(Arc::clone(file), |file| {
            let mut planner = Planner::new(file, query, options)?.inside(host);
            let members = planner.profiles(query.expr()?)?;
            kept.as_of = planner.as_of;
            (doubts, named) = (planner.doubts, planner.named);
            Ok::<_, IndexError>(Plan { members, ids: file.ids()? })
        })?;
        Ok(Self::planned(snapshot, doubts, named, kept).stoppable_by(&options.cancellation)?)
    }

    /// A selection of the same snapshot and with the same options, whose members match `node`.
    pub(super) fn derive(
        &self,
        node: &Node<'_>,
        doubts: Doubts,
        named: Named,
    ) -> Result<Self, IndexError> {
        let mask = Arc::new(Mask::try_of(node, self.file().rows(), &self.cancellation)?);
        let snapshot = PlannedSnapshot::try_new(Arc::clone(self.file()), |file| {
            let members = Node::known(Arc::clone(&mask), file.rows());
            Ok::<_, FileError>(Plan { members, ids: file.ids()? })
        })?;
        let derived = Self::planned(snapshot, doubts, named, self.shared.options.clone());
        derived.shared.mask.get_or_init(|| mask);
        Ok(derived.stoppable_by(&self.cancellation)?)
    }

    /// As [`derive`](Self::derive), with the rows in some words, each of which has its number.
    pub(in crate::index) fn of_words(
        &self,
        words: impl Iterator<Item = (u32, u64)>,
    ) -> Result<Self, IndexError> {
        let rows = self.file().rows();
        let mut members = vec![vec![0; TILE_WORDS]; tiles(rows).len()];
        for (number, word) in words {
            members[number as usize / TILE_WORDS][number as usize % TILE_WORDS] |= word;
        }
        let members = Node::known(Mask::of_words(members), rows);
        self.derive(&members, Doubts::default(), Named::default())
    }

    fn planned(
        snapshot: PlannedSnapshot,
        doubts: Doubts,
        named: Named,
        options: SelectOptions,
    ) -> Self {
        let (mask, was_listed) = (OnceLock::new(), AtomicBool::new(false));
        let shared = Shared { snapshot, doubts, named, options, mask, was_listed };
        Self { shared: Arc::new(shared), cancellation: Cancellation::NEVER }
    }

    /// The same members, with jobs that `cancellation` can stop instead of any earlier token. So
    /// one selection can serve many requests, each with its own deadline.
    ///
    /// This evaluates the query, if nothing has yet.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// use ewah::index::Cancellation;
    /// # let index = ewah::TagIndex::builder().build()?;
    ///
    /// let kept = index.select("*")?;
    /// let timeout = Cancellation::after(Duration::from_secs(60));
    /// assert_eq!(kept.with_cancellation(&timeout)?.count(), index.len());
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `cancellation` stops it. This selection then works as before.
    pub fn with_cancellation(&self, cancellation: &Cancellation) -> Result<Self, IndexError> {
        Ok(self.clone().stoppable_by(cancellation)?)
    }

    fn stoppable_by(mut self, cancellation: &Cancellation) -> Result<Self, Cancelled> {
        if cancellation.can_stop() {
            self.evaluate(cancellation)?;
            self.cancellation = cancellation.clone();
        }
        Ok(self)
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

    /// For each of `ids` in turn, whether it is a member. A few are tested as by
    /// [`contains`](Self::contains). For many, the query is evaluated once, and each takes one bit.
    ///
    /// ```
    /// # let mut builder = ewah::TagIndex::builder();
    /// # builder.add(1001, ["programmer"])?;
    /// # builder.add(1002, ["designer"])?;
    /// # let index = builder.build()?;
    /// let audience = index.select("programmer")?;
    /// assert_eq!(audience.contains_each([1001, 1002, 7])?, [true, false, false]);
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the id map is damaged, or the job is cancelled.
    pub fn contains_each(
        &self,
        ids: impl IntoIterator<Item = impl Into<Id>>,
    ) -> Result<Vec<bool>, IndexError> {
        /// Testing one row takes about as long as evaluating this many together.
        const ROWS_PER_TEST: usize = 2048;
        let many = self.file().rows() as usize / ROWS_PER_TEST;
        let mut answers = Vec::new();
        for id in ids {
            self.cancellation.check_at(answers.len())?;
            if answers.len() == many {
                self.mask();
            }
            answers.push(self.contains(id)?);
        }
        Ok(answers)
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
        self.shared.options.zone_for(self.file())
    }

    /// The options for a further question about the members.
    pub(in crate::index) fn options(&self) -> SelectOptions {
        self.shared.options.clone().cancellation(&self.cancellation)
    }

    pub(in crate::index) fn cancellation(&self) -> &Cancellation {
        &self.cancellation
    }

    pub(super) fn named(&self) -> &Named {
        &self.shared.named
    }

    pub(super) fn doubts(&self) -> &Doubts {
        &self.shared.doubts
    }

    #[inline]
    fn plan(&self) -> &Node<'_> {
        &self.shared.snapshot.borrow_dependent().members
    }

    /// The members as an operand: the mask if it is there, or else the plan.
    pub(super) fn node(&self) -> Node<'_> {
        match self.shared.mask.get() {
            Some(mask) => Node::known(Arc::clone(mask), self.file().rows()),
            None => self.plan().clone(),
        }
    }

    /// The members, which are evaluated the first time.
    pub(in crate::index) fn mask(&self) -> &Arc<Mask> {
        Cancellation::never(|never| self.evaluate(never))
    }

    fn evaluate(&self, cancellation: &Cancellation) -> Result<&Arc<Mask>, Cancelled> {
        cancellation.check()?;
        if let Some(mask) = self.shared.mask.get() {
            return Ok(mask);
        }
        // Outside the lock: a pool's thread that waits may take up another job on this selection.
        let mask = Mask::try_of(self.plan(), self.file().rows(), cancellation)?;
        Ok(self.shared.mask.get_or_init(|| Arc::new(mask)))
    }

    /// The first listing streams, since it may want only one page. Later ones share one evaluation,
    /// unless the query is a stored set, which is as quick to read.
    pub(super) fn start_listing(&self) {
        if self.shared.was_listed.swap(true, Ordering::Relaxed) && self.plan().as_set().is_none() {
            self.mask();
        }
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
    Cancellation::never(|never| members.count_all(rows, never))
}

impl fmt::Debug for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Selection").finish_non_exhaustive()
    }
}
