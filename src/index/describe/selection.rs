//! The profiles that match a query.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::PartSelection;
use crate::index::eval::{Mask, Node};
use crate::index::layout::IndexFile;
use crate::index::plan::{Doubts, Named, Scope, SelectOptions, Whole};
use crate::index::{Cancellation, Cancelled, IndexError, UnknownValue, across};
use crate::{FileError, Id, TimeZone};

/// An audience: the profiles of a [`TagIndex`](crate::TagIndex) or a dataset that match a query.
///
/// It owns its snapshot of the index, so it can be kept or sent to another thread, and cloning it
/// only bumps reference counts.
///
/// A count, a test of one id and the first listing work from the query, and keep nothing. Any other
/// job evaluates the query once, at a bit for each profile, and from then on every job on the
/// selection or its clones reads those bits.
///
/// A dataset answers as one index of the same profiles would. *The index's order* is then by part,
/// and within each by row.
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
    /// If it can stop a job, the masks are there already, so `count` and `ids` need not fail.
    cancellation: Cancellation,
}

/// What the clones of a selection have in common.
struct Shared {
    whole: Arc<Whole>,
    /// The parts that can have members, ascending. There is at least one.
    parts: Vec<PartSelection>,
    doubts: Doubts,
    /// What its queries name.
    named: Named,
    /// Those of its query, with the day that `IN LAST` ended on.
    options: SelectOptions,
    was_listed: AtomicBool,
}

impl Selection {
    pub(super) fn of_parts(
        whole: Arc<Whole>,
        parts: Vec<PartSelection>,
        doubts: Doubts,
        named: Named,
        mut options: SelectOptions,
    ) -> Result<Self, Cancelled> {
        let mut cancellation = std::mem::replace(&mut options.cancellation, Cancellation::NEVER);
        if std::mem::take(&mut options.is_lazy) {
            cancellation = Cancellation::NEVER;
        }
        let was_listed = AtomicBool::new(false);
        let shared = Arc::new(Shared { whole, parts, doubts, named, options, was_listed });
        Self { shared, cancellation: Cancellation::NEVER }.stoppable_by(&cancellation)
    }

    /// A selection of the same snapshot and with the same options. For each of the parts `numbers`,
    /// which ascend, `members` is given the number and the table.
    pub(super) fn derive(
        &self,
        numbers: impl IntoIterator<Item = usize>,
        doubts: Doubts,
        named: Named,
        members: impl Fn(usize, &IndexFile) -> Result<Arc<Mask>, IndexError> + Sync,
    ) -> Result<Self, IndexError> {
        let (whole, is_log) = (&self.shared.whole, self.scope().is_log());
        let parts = across(Vec::from_iter(numbers), |number| {
            let index = whole.open(number)?;
            PartSelection::evaluated(number, index, is_log, |table| members(number, table))
        })?;
        Ok(Self::of_parts(Arc::clone(whole), parts, doubts, named, self.options())?)
    }

    /// A selection in the same parts, with a mask for each of them.
    pub(in crate::index) fn with_masks(&self, masks: Vec<Arc<Mask>>) -> Result<Self, IndexError> {
        self.derive(self.part_numbers(), Doubts::default(), Named::default(), |number, _| {
            Ok(Arc::clone(&masks[self.position_of(number).expect("it is one of the parts")]))
        })
    }

    /// The same members, in their own parts and those of `numbers`, for a job that reads those too.
    pub(in crate::index) fn widened(
        &self,
        numbers: impl IntoIterator<Item = usize>,
    ) -> Result<Self, IndexError> {
        let numbers = self.part_numbers_with(numbers);
        if numbers.len() == self.parts().len() {
            return Ok(self.clone());
        }
        self.derive(numbers, Doubts::default(), self.named().clone(), |number, table| {
            match self.part(number) {
                Some(part) => Ok(Arc::clone(part.mask())),
                None => self.mask_of(&Node::constant(false), table),
            }
        })
    }

    /// The same members, in every part.
    pub(in crate::index) fn in_every_part(&self) -> Result<Self, IndexError> {
        self.widened(0..self.whole().parts.count())
    }

    pub(super) fn mask_of(
        &self,
        node: &Node<'_>,
        table: &IndexFile,
    ) -> Result<Arc<Mask>, IndexError> {
        Ok(Arc::new(Mask::try_of(node, table.rows(), &self.cancellation)?))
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
        Cancellation::never(|never| self.try_count(never))
    }

    /// As [`count`](Self::count), and at its cost, but `cancellation` can stop it.
    ///
    /// # Errors
    ///
    /// If it does. This selection then works as before.
    pub fn try_count(&self, cancellation: &Cancellation) -> Result<u64, Cancelled> {
        let plans = self.parts().iter().map(|part| (part.plan(), part.file().rows()));
        // Parts are evaluated all together, so some are missing only while that goes on.
        let known = self.parts().iter().map(|part| part.known_count().map(u64::from));
        let known: Option<u64> = known.sum();
        known.map_or_else(|| Node::count_each(plans, cancellation), Ok)
    }

    /// Whether there is no member. It stops at the first one.
    pub fn is_empty(&self) -> bool {
        self.parts().iter().all(PartSelection::is_empty)
    }

    /// Whether the profile with this id is a member. It looks at that profile alone, in time
    /// logarithmic in the size of each operand. An id that the index lacks is not a member.
    ///
    /// # Errors
    ///
    /// If the id map is damaged.
    #[inline]
    pub fn contains(&self, id: impl Into<Id>) -> Result<bool, FileError> {
        let id = id.into();
        let part = match self.parts() {
            [only] => Some(only),
            _ => self.part(id.part(self.whole().parts.count())),
        };
        part.map_or(Ok(false), |part| part.contains(&id))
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
        let rows: usize = self.parts().iter().map(|part| part.file().rows() as usize).sum();
        let many = rows / ROWS_PER_TEST;
        let mut answers = Vec::new();
        for id in ids {
            self.cancellation.check_at(answers.len())?;
            if answers.len() == many {
                self.evaluate(&self.cancellation)?;
            }
            answers.push(self.contains(id)?);
        }
        Ok(answers)
    }

    /// The values and ids in the query that no profile has. Each value is compared with up to a few
    /// thousand known ones as the iterator reaches it, so take only as many as will be shown.
    pub fn unknown_values(&self) -> impl ExactSizeIterator<Item = Result<UnknownValue, FileError>> {
        self.shared.doubts.unknown_values(self.scope())
    }

    /// Refuses a query that looks like a typo, before an edit acts on its members.
    pub(in crate::index) fn check_for_edit(&self) -> Result<(), IndexError> {
        self.shared.doubts.check(self.scope(), self.time_zone().unwrap_or(&TimeZone::UTC))
    }

    /// The parts that can have members, ascending. There is at least one.
    #[inline]
    pub(in crate::index) fn parts(&self) -> &[PartSelection] {
        &self.shared.parts
    }

    /// The members in the part with this number, unless it can have none.
    pub(in crate::index) fn part(&self, number: usize) -> Option<&PartSelection> {
        self.position_of(number).map(|position| &self.parts()[position])
    }

    /// Where the part with this number stands among [`parts`](Self::parts).
    pub(super) fn position_of(&self, number: usize) -> Option<usize> {
        self.parts().binary_search_by_key(&number, PartSelection::number).ok()
    }

    pub(super) fn part_numbers(&self) -> impl Iterator<Item = usize> {
        self.parts().iter().map(PartSelection::number)
    }

    pub(super) fn part_numbers_with(
        &self,
        others: impl IntoIterator<Item = usize>,
    ) -> BTreeSet<usize> {
        self.part_numbers().chain(others).collect()
    }

    pub(in crate::index) fn whole(&self) -> &Whole {
        &self.shared.whole
    }

    /// The members' table, in all parts.
    pub(in crate::index) fn scope(&self) -> Scope<'_> {
        let profiles = self.whole().scope();
        profiles.events().filter(|_| self.parts()[0].host().is_some()).unwrap_or(profiles)
    }

    /// Clones of an index are one snapshot, also as a dataset.
    pub(super) fn has_snapshot_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.whole().parts, &other.whole().parts);
        Arc::ptr_eq(ours, theirs)
            || (ours.count() == 1
                && theirs.count() == 1
                && Arc::ptr_eq(self.parts()[0].file(), other.parts()[0].file()))
    }

    pub(in crate::index) fn time_zone(&self) -> Option<&TimeZone> {
        self.shared.options.zone_for(self.parts()[0].file())
    }

    /// The options for a further question about the members.
    pub(in crate::index) fn options(&self) -> SelectOptions {
        self.shared.options.clone().cancellation(&self.cancellation)
    }

    /// As [`options`](Self::options), with one day for every `IN LAST` of the job.
    pub(in crate::index) fn dated_options(&self) -> SelectOptions {
        self.options().with_fixed_day(self.parts()[0].file())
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

    /// Gives every part its mask, unless it has one.
    pub(in crate::index) fn evaluate(&self, cancellation: &Cancellation) -> Result<(), Cancelled> {
        cancellation.check()?;
        let pending = self.parts().iter().filter(|part| part.known_count().is_none());
        across(Vec::from_iter(pending), |part| part.evaluate(cancellation).map(drop)).map(drop)
    }

    /// The first listing streams, since it may want only one page. Later ones share one evaluation,
    /// unless the query is a stored set, which is as quick to read.
    pub(super) fn start_listing(&self) {
        if self.shared.was_listed.swap(true, Ordering::Relaxed)
            && self.parts().iter().any(|part| part.plan().as_set().is_none())
        {
            Cancellation::never(|never| self.evaluate(never));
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
