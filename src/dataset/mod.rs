//! An index in many parts, in a folder or on S3.
//!
//! | To | Use |
//! |---|---|
//! | Ask questions | [`Dataset::read`], or [`Dataset::open`] where nothing writes meanwhile |
//! | Edit, and lose no other writer's work | [`Dataset::change`] |
//! | Write a new one | [`Dataset::save`], or [`Dataset::save_with`] if it does not fit in memory |
//! | Set up S3, map files or make a dry run | [`Location`] |
//! | Follow new versions in a service | [`SharedDataset`] |
//! | Share the work among machines | [`DistributedWrite`] and [`DistributedRead`] |

mod abandon;
mod commit;
mod distributed;
mod distributed_read;
mod edit;
mod location;
mod manifest;
mod merge;
mod open;
mod outlines;
mod part;
mod pieces;
mod queries;
mod retries;
mod save;
mod shared;
mod sink;
mod storage;
mod target;
mod transaction;
mod vacuum;
mod version;

use std::fmt;
use std::sync::Arc;

pub use crate::store::DatasetProblem;
pub use abandon::abandon_saves;
pub use distributed::{DistributedWrite, WrittenPart};
pub use distributed_read::DistributedRead;
pub use location::Location;
pub(crate) use part::Part;
pub use shared::SharedDataset;
pub use sink::Destination;
pub(crate) use sink::PartSink;
pub use vacuum::Vacuumed;

use crate::index::{IdType, IndexError, Parts};
use crate::{FileError, IdMatching, TagIndex, TimeZone};

/// An index in one or more parts, which answers as one index of the same profiles would.
///
/// A dataset is an immutable snapshot. It is `Send` and `Sync`, and cloning it only bumps a
/// reference count. A [`TagIndex`] converts into a dataset of one part at no cost.
///
/// ```
/// use ewah::{Dataset, TagIndex};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path();
///
/// let mut builder = TagIndex::builder();
/// builder.add(1001, ["trial"])?;
/// builder.add(1002, ["paying"])?;
/// Dataset::from(builder.build()?).with_parts(4.try_into()?)?.save(path)?;
///
/// assert_eq!(Dataset::open(path)?.select("trial")?.count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Dataset {
    snapshot: Arc<Snapshot>,
}

struct Snapshot {
    parts: Vec<Arc<Part>>,
    template: TagIndex,
    /// Where the parts that edits of this snapshot make are kept.
    sink: PartSink,
    /// The stored version that it is, if any.
    visit: Option<Arc<version::Visit>>,
}

impl Dataset {
    /// The most parts that a dataset has.
    pub const MAX_PARTS: usize = 10_000;

    /// The size to aim at: an edit rewrites a whole part, and a query pays a little for each.
    pub(crate) const PROFILES_PER_PART: u64 = 5_000_000;

    /// A dataset of `parts`, which all have the form of `template`.
    pub(crate) fn new(parts: Vec<Arc<Part>>, template: TagIndex, sink: PartSink) -> Self {
        Self { snapshot: Arc::new(Snapshot { parts, template, sink, visit: None }) }
    }

    pub(crate) fn parts(&self) -> &[Arc<Part>] {
        &self.snapshot.parts
    }

    pub(crate) fn template(&self) -> &TagIndex {
        &self.snapshot.template
    }

    pub(crate) fn sink(&self) -> &PartSink {
        &self.snapshot.sink
    }

    /// The parts, for queries and edits.
    pub(crate) fn as_parts(&self) -> Arc<dyn Parts> {
        Arc::<Snapshot>::clone(&self.snapshot)
    }

    /// The number of parts.
    pub fn part_count(&self) -> usize {
        self.parts().len()
    }

    /// The part with this number, from 0, or `None` past the last. The first call opens it.
    ///
    /// # Errors
    ///
    /// If the part is missing, damaged or not the one that the manifest names.
    pub fn part(&self, number: usize) -> Result<Option<&TagIndex>, FileError> {
        self.parts().get(number).map(|part| part.open()).transpose()
    }

    /// The number of profiles. It opens no part.
    pub fn len(&self) -> u64 {
        self.parts().iter().map(|part| part.facts().profiles).sum()
    }

    /// Whether there are no profiles.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of events, which is 0 without a log. It opens no part.
    pub fn event_count(&self) -> u64 {
        self.parts().iter().map(|part| part.facts().events).sum()
    }

    /// The size of all the parts' files. It opens none.
    pub fn size_in_bytes(&self) -> u64 {
        self.parts().iter().map(|part| part.facts().bytes).sum()
    }

    /// As [`TagIndex::id_name`].
    pub fn id_name(&self) -> Option<&str> {
        self.template().id_name()
    }

    /// As [`TagIndex::id_matching`].
    pub fn id_matching(&self) -> IdMatching {
        self.template().id_matching()
    }

    /// As [`TagIndex::id_type`]. It opens every part.
    ///
    /// # Errors
    ///
    /// If a part is missing or damaged.
    pub fn id_type(&self) -> Result<IdType, IndexError> {
        IdType::of(self.load()?.parts().iter().filter_map(|part| part.opened()))
    }

    /// As [`TagIndex::is_numbered`].
    pub fn is_numbered(&self) -> bool {
        self.template().is_numbered()
    }

    /// As [`TagIndex::time_zone`].
    pub fn time_zone(&self) -> Option<&TimeZone> {
        self.template().time_zone()
    }

    /// As [`TagIndex::has_fixed_schema`].
    pub fn has_fixed_schema(&self) -> bool {
        self.template().has_fixed_schema()
    }
}

impl From<TagIndex> for Dataset {
    fn from(index: TagIndex) -> Self {
        Self::new(vec![Arc::new(Part::in_memory(index.clone()))], index, PartSink::default())
    }
}

impl From<&TagIndex> for Dataset {
    fn from(index: &TagIndex) -> Self {
        index.clone().into()
    }
}

impl From<&Self> for Dataset {
    fn from(dataset: &Self) -> Self {
        dataset.clone()
    }
}

impl Parts for Snapshot {
    fn count(&self) -> usize {
        self.parts.len()
    }

    fn open(&self, part: usize) -> Result<&TagIndex, FileError> {
        self.parts[part].open()
    }

    fn open_once(&self, part: usize) -> Result<TagIndex, FileError> {
        self.parts[part].open_once()
    }

    fn has_values(&self, part: usize, key: &str) -> Result<bool, FileError> {
        self.parts[part].has_values(key)
    }

    fn has_event_values(&self, part: usize, key: &str) -> Result<bool, FileError> {
        self.parts[part].has_event_values(key)
    }

    fn has_saved_tags(&self, part: usize) -> Result<bool, FileError> {
        self.parts[part].has_saved_tags()
    }

    fn has_text_ids(&self, part: usize) -> Result<bool, FileError> {
        self.parts[part].has_text_ids()
    }

    fn profiles_in(&self, part: usize) -> u64 {
        self.parts[part].facts().profiles
    }

    fn template(&self) -> &TagIndex {
        &self.template
    }
}

impl fmt::Debug for Dataset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("Dataset");
        summary.field("profiles", &self.len()).field("parts", &self.part_count()).finish()
    }
}
