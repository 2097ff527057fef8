//! The tag index: profiles in, audiences out.
//!
//! A *profile* has an id, tags, values of attributes, and perhaps events. A [`TagIndex`] holds
//! profiles and never changes. A [query](crate::query) picks an *audience* of them: a [`Selection`].
//!
//! | To | Start at |
//! |---|---|
//! | Make an index | [`TagIndex::builder`], [`TagIndex::merge`] |
//! | Store and load it | [`TagIndex::save`], [`TagIndex::open`], [`TagIndex::map`] |
//! | Pick an audience, and count it | [`TagIndex::select`], [`Selection::count`] |
//! | List its members | [`Selection::ids`], [`Selection::list`], [`Selection::rows`], [`Selection::export`] |
//! | Describe it | [`Selection::facet`], [`Selection::stats`], [`Selection::portrait`] |
//! | Report on its events | [`Selection::funnel`], [`Selection::retention`], [`Selection::trend`] |
//! | Change profiles | [`TagIndex::edit`] |
//! | Serve an index while it changes | [`SharedIndex`] |
//! | Tell which of many queries one profile matches | [`Matcher`] |
//! | Stop a job, or give it a deadline | [`Cancellation`] |

mod across;
#[cfg_attr(not(feature = "dataset"), allow(dead_code, reason = "some serves only storage"))]
mod as_part;
mod attribute;
mod cancellation;
mod describe;
mod error;
mod eval;
mod event_error;
mod events;
mod id_type;
mod layout;
mod limits;
mod log_summary;
mod matcher;
mod parts;
mod plan;
mod query_error;
mod rows;
mod schema;
#[cfg(feature = "serde")]
mod serde;
mod sets;
mod shared;
mod tabulate;
mod value_error;
mod verify;
#[cfg_attr(
    not(feature = "parquet"),
    allow(dead_code, unused_imports, reason = "some serves only data files")
)]
pub(crate) mod write;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

pub use crate::store::Refusal;
pub use crate::value::{Repeats, Shape, Step};
pub(crate) use across::{across, across_if_slow};
pub(crate) use as_part::PartForm;
pub use attribute::Attribute;
#[cfg(feature = "dataset")]
pub(crate) use attribute::tags_of;
pub use cancellation::{Cancellation, Cancelled};
#[cfg(feature = "dataset")]
pub(crate) use describe::Surroundings;
pub use describe::{
    Bin, Explanation, ExportError, Facet, FacetOrder, FacetRow, Facets, Ids, Listing, Operand,
    Overlap, Portrait, PortraitLine, Profile, ProfileEntry, Selection, Stats, Summary,
};
pub use error::IndexError;
pub use event_error::EventProblem;
pub use events::{Cohort, Cohorts, EventListing, Funnel, FunnelRow, Retention, Trend, TrendRow};
pub use id_type::IdType;
pub(crate) use layout::EventRoles;
use layout::IndexFile;
pub use log_summary::LogSummary;
pub use matcher::{Matcher, Matches, QuerySet, Record, SharedMatcher};
use parts::KnownTags;
pub(crate) use parts::Parts;
pub use plan::SelectOptions;
pub use query_error::{QueryError, QueryProblem, UnknownValue};
#[cfg(feature = "serde")]
pub use rows::RowsAs;
pub use rows::{CsvWriter, JsonLinesWriter, RowFormat, RowOptions, Rows, WriteRowsError};
pub use shared::{Applied, Generation, SharedIndex};
#[cfg(feature = "dataset")]
pub(crate) use shared::{Rules, Watchers};
pub use value_error::{Conflict, Misfit};
pub use write::{
    Builder, Editable, Editor, EventBuilder, EventEditor, EventOptions, MergeOptions,
    ProfileBuilder, ProfileEditor, Rejected,
};

use crate::query::IntoQuery;
use crate::store::{Bytes, Replacement};
use crate::{FileError, IdMatching, TimeZone};

/// Profiles, indexed by their tags and attributes.
///
/// An index is an immutable snapshot, held in the same bytes as its file. It is `Send` and `Sync`,
/// and cloning it only bumps a reference count.
///
/// ```
/// use ewah::TagIndex;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("profiles.ewi");
///
/// let mut builder = TagIndex::builder();
/// builder.add(1001, ["programmer", "glasses"])?;
/// builder.add(1002, ["programmer"])?;
/// builder.build()?.save(&path)?;
///
/// let index = TagIndex::open(&path)?;
/// assert_eq!(index.select("programmer AND NOT glasses")?.count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct TagIndex {
    file: Arc<IndexFile>,
}

impl TagIndex {
    /// The most profiles that an index holds: 2^32 - 1.
    pub const MAX_PROFILES: u64 = limits::MAX_PROFILES;

    /// The most attributes that an index holds. Tags have no limit.
    pub const MAX_ATTRIBUTES: usize = limits::MAX_ATTRIBUTES;

    /// Starts an index to add profiles to.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Reads an index file into memory. Each block's checksum is checked when it is first used.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is not an index, is truncated, or is from a newer release.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        IndexFile::open(Bytes::read(path)?, Some(path)).map(Self::new)
    }

    /// Maps an index file, in microseconds whatever its size. Only the blocks that queries touch
    /// are read, and processes that map the same file share them.
    ///
    /// # Safety
    ///
    /// Nothing may write to the file or truncate it while the index or a clone of it lives.
    /// Replacing it by a rename is fine, and is what [`save`](Self::save) and the `ewah` command
    /// do; `cp` onto it and the shell's `>` are not.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open).
    #[allow(unsafe_code)]
    pub unsafe fn map(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        // SAFETY: the caller makes the same promise that `Bytes::map` asks for.
        IndexFile::open(unsafe { Bytes::map(path) }?, Some(path)).map(Self::new)
    }

    /// Takes the contents of an index file.
    ///
    /// # Errors
    ///
    /// If the bytes are not an index, are truncated, or are from a newer release.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, FileError> {
        IndexFile::open(Bytes::from_vec(bytes.into()), None).map(Self::new)
    }

    /// Takes anything that holds the contents of an index file, such as a buffer from another
    /// library or an `Arc<[u8]>`, and keeps it while the index lives.
    ///
    /// The bytes are used where they are if their address is a multiple of 8, and are copied if not.
    ///
    /// ```
    /// use std::sync::Arc;
    ///
    /// use ewah::TagIndex;
    ///
    /// let bytes: Arc<[u8]> = TagIndex::builder().build()?.as_bytes().into();
    /// assert!(TagIndex::from_owner(Arc::clone(&bytes))?.is_empty());
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes).
    pub fn from_owner(owner: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, FileError> {
        IndexFile::open(Bytes::from_owner(owner), None).map(Self::new)
    }

    fn new(file: IndexFile) -> Self {
        Self { file: Arc::new(file) }
    }

    /// The contents of the index's file. The same input always gives the same bytes.
    pub fn as_bytes(&self) -> &[u8] {
        self.file.container().bytes()
    }

    /// Writes the index to `path`, which holds either what it did before or the whole index,
    /// whatever fails. A symbolic link to a file stays, and that file is replaced.
    /// It waits for any other writer of the file, and keeps its permissions, ACL and extended
    /// attributes. A device or a pipe is written as a stream.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, lacks write permission, or is a folder.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        Replacement::begin(path.as_ref())?.commit(self.as_bytes())
    }

    /// Saves the index that `make` returns, and keeps other writers of `path` waiting from before
    /// it is called. So if it reads the file, no change that another writer makes is lost. Readers
    /// never wait. If `make` saves to `path` itself, that is an error.
    ///
    /// ```
    /// use ewah::TagIndex;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("profiles.ewi");
    /// # TagIndex::builder().build()?.save(&path)?;
    ///
    /// TagIndex::save_with(&path, || {
    ///     let mut edit = TagIndex::open(&path)?.edit();
    ///     edit.profile(1001).tag("paying");
    ///     edit.apply()
    /// })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `make` fails or the file cannot be written. The file then stays as it was.
    pub fn save_with<E: From<FileError>>(
        path: impl AsRef<Path>,
        make: impl FnOnce() -> Result<Self, E>,
    ) -> Result<Self, E> {
        let replacement = Replacement::begin(path.as_ref())?;
        let index = make()?;
        replacement.commit(index.as_bytes())?;
        Ok(index)
    }

    /// The profiles that match a query, given as text or as a [`Query`](crate::Query).
    ///
    /// This looks up the query's names and checks the sets they stand for, each once in the life
    /// of the index. The work of matching is left to the [`Selection`].
    ///
    /// # Errors
    ///
    /// If the query does not parse, uses a name that the index lacks or a value of the wrong kind,
    /// or needs a damaged part of the file.
    pub fn select<'q>(&self, query: impl IntoQuery<'q>) -> Result<Selection, IndexError> {
        self.select_with(query, &SelectOptions::default())
    }

    /// As [`select`](Self::select), with options.
    ///
    /// # Errors
    ///
    /// As for [`select`](Self::select), or if the options' [`Cancellation`] stops it.
    pub fn select_with<'q>(
        &self,
        query: impl IntoQuery<'q>,
        options: &SelectOptions,
    ) -> Result<Selection, IndexError> {
        Selection::new(Arc::new(self.clone()), &*query.into_query()?, options)
    }

    /// The number of profiles.
    pub fn len(&self) -> u64 {
        self.file.profiles().into()
    }

    /// The number of events, which is 0 without a log.
    pub fn event_count(&self) -> u64 {
        self.file.log().map_or(0, |log| log.table().rows().into())
    }

    /// Whether there are no profiles.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The version of the file format that the index is in.
    pub fn format_version(&self) -> u32 {
        self.file.container().version()
    }

    /// The name of the column that the ids came from, which queries can use as well as `@id`.
    pub fn id_name(&self) -> Option<&str> {
        self.file.id_name()
    }

    /// When two texts are one id.
    pub fn id_matching(&self) -> IdMatching {
        self.file.overview().id_matching
    }

    /// Whether the input had no ids, so that the profiles were numbered from 1.
    pub fn is_numbered(&self) -> bool {
        self.file.overview().numbered_to.is_some()
    }

    /// The zone in which days begin, if the index was built with one.
    pub fn time_zone(&self) -> Option<&TimeZone> {
        self.file.overview().time_zone.as_ref()
    }

    /// The bytes that tie rows to ids: almost none when the ids are consecutive numbers.
    pub fn id_map_size(&self) -> u64 {
        self.file.id_map_size()
    }

    #[cfg(feature = "ingest")]
    pub(crate) fn input_options(&self) -> Result<Option<crate::store::Record<'_>>, FileError> {
        self.file.input_options()?.map(crate::store::Region::record).transpose()
    }
}

impl fmt::Debug for TagIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("TagIndex");
        summary.field("profiles", &self.len()).field("bytes", &self.as_bytes().len()).finish()
    }
}
