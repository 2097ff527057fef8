//! Tells which of many queries one profile matches.
//!
//! [`compile`] turns a [`QuerySet`] into a [`plan`], in which each distinct condition and
//! subexpression is one of the [`terms`]. A profile's value of an attribute is read once, as a
//! [`key`], and a [`table`] gives the queries that it rules out. What is left of the other queries is
//! then evaluated.

mod bits;
mod compile;
mod key;
mod matches;
mod newcomer;
mod plan;
mod queries;
mod reader;
mod record;
mod shared;
mod table;
mod terms;

use std::fmt;
use std::sync::Arc;

use self_cell::self_cell;

pub use matches::Matches;
use newcomer::Newcomer;
use plan::Plan;
pub use queries::QuerySet;
pub use record::Record;
pub use shared::SharedMatcher;

use crate::index::{IndexError, TagIndex};
use crate::{Date, FileError, Id};

/// A [`QuerySet`] that is planned for one snapshot of an index. It tells which of the queries a
/// profile matches.
///
/// It owns both and never changes. It is `Send` and `Sync`, and cloning it only bumps a reference
/// count. To follow an index that changes, and the date, use a [`SharedMatcher`].
///
/// ```
/// use ewah::index::{Matcher, QuerySet};
/// # let mut builder = ewah::TagIndex::builder();
/// # builder.add(1001, ["vip"])?.set("age", 31)?;
/// # let index = builder.build()?;
///
/// let campaigns = QuerySet::from_iter([("gold", "vip AND age > 30"), ("young", "age < 25")]);
/// let matcher = Matcher::new(&index, campaigns)?;
///
/// let matches = matcher.matching(1001)?.expect("the profile exists");
/// assert!(matches.names().eq(["gold"]));
/// # Ok::<(), ewah::IndexError>(())
/// ```
#[derive(Clone)]
pub struct Matcher(Arc<Planned>);

self_cell!(
    struct Planned {
        owner: Source,
        #[covariant]
        dependent: Plan,
    }
);

/// What a plan is made from, and borrows.
struct Source {
    index: TagIndex,
    queries: QuerySet,
    as_of: Date,
}

impl Matcher {
    /// Plans `queries` for `index`, in time linear in their length. A category of which they name
    /// many values takes a pass over its profiles too.
    ///
    /// A query that [`select`](TagIndex::select) would refuse matches no profile, and is among the
    /// [`invalid`](Self::invalid).
    ///
    /// # Errors
    ///
    /// If the file is damaged.
    pub fn new(index: &TagIndex, queries: QuerySet) -> Result<Self, FileError> {
        Self::plan_for(Source { as_of: queries.as_of(index), index: index.clone(), queries })
    }

    fn plan_for(source: Source) -> Result<Self, FileError> {
        Planned::try_new(source, compile::plan).map(Arc::new).map(Self)
    }

    /// The queries that the profile with this id matches, or `None` if there is no such profile.
    ///
    /// # Errors
    ///
    /// If the file is damaged.
    pub fn matching(&self, id: impl Into<Id>) -> Result<Option<Matches>, FileError> {
        let Some(row) = self.plan().row(&id.into())? else { return Ok(None) };
        Ok(Some(Matches::new(self, self.plan().matching_row(row)?)))
    }

    /// The queries that `record` would match if it were added to the index as a new profile. Only
    /// the record counts, even if a profile has its id.
    ///
    /// # Errors
    ///
    /// If the id or a name is blank, the index has no such attribute, or a value is one that its
    /// attribute would not take.
    pub fn matching_record(&self, record: &Record) -> Result<Matches, IndexError> {
        self.matching_newcomer(&Newcomer::of_record(self.index(), record)?)
    }

    /// As [`matching_record`](Self::matching_record), for a struct or map whose id is the field
    /// `id_field`. Fields are read as by [`Batch::from_rows`](crate::Batch::from_rows). A list named
    /// `tags` gives tags, unless the index has an attribute of that name.
    ///
    /// # Errors
    ///
    /// As for those two.
    #[cfg(feature = "serde")]
    pub fn matching_struct(
        &self,
        row: impl serde::Serialize,
        id_field: &str,
    ) -> Result<Matches, IndexError> {
        let batch = crate::batch::Serialized::of([row])?.into_batch();
        self.matching_newcomer(&Newcomer::of_row(self.index(), &batch, id_field)?)
    }

    fn matching_newcomer(&self, newcomer: &Newcomer<'_>) -> Result<Matches, IndexError> {
        Ok(Matches::new(self, self.plan().matching_newcomer(newcomer)?))
    }

    /// The queries that this snapshot cannot answer, in order of name, each with the error that
    /// [`select`](TagIndex::select) gives.
    pub fn invalid(&self) -> impl ExactSizeIterator<Item = (&str, &IndexError)> {
        self.plan().invalid.iter().map(|(name, error)| (*name, error))
    }

    /// The snapshot that answers.
    pub fn index(&self) -> &TagIndex {
        &self.0.borrow_owner().index
    }

    /// The last day of every `IN LAST`: the one in the options, or else the day that it was planned.
    pub fn as_of(&self) -> Date {
        self.0.borrow_owner().as_of
    }

    /// The queries, valid or not.
    pub fn queries(&self) -> &QuerySet {
        &self.0.borrow_owner().queries
    }

    fn plan(&self) -> &Plan<'_> {
        self.0.borrow_dependent()
    }
}

impl fmt::Debug for Matcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Matcher")
            .field("index", self.index())
            .field("queries", &self.queries().len())
            .field("invalid", &self.invalid().len())
            .finish()
    }
}
