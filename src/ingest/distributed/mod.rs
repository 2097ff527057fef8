//! A build or an update whose rows lie on many machines.
//!
//! Each part is read by itself, and stored in whatever form its rows give it. The driver then works
//! out the form of all, and the few parts that have another are brought to it from their files. So
//! the rows are read once.

mod event_ids;
mod part;
mod settle;

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

pub use part::LoadedPart;

use super::respelled_ids::whole_part;
use super::typed_column::print;
use super::update::Mode;
use super::{IngestError, Options, PartProblem, Problem, Summary};
use crate::batch::Column;
use crate::dataset::{DatasetProblem, DistributedWrite, Location, WrittenPart};
use crate::value::text::trim;
use crate::{Dataset, FileError, FileProblem, Id, IdMatching, Source, TagIndex};

/// What a [`Reader`](super::Reader) makes of typed rows, made by many processes, as in Spark.
///
/// 1. The driver begins the load, and sends it to the executors.
/// 2. They send each row to its [part](Self::parts_of), and [load](Self::load_part) each part that
///    has rows.
/// 3. The driver [settles](Self::settle) the results. For as long as that leaves
///    [unfit parts](Self::unfit_parts), executors [conform](Self::conform_part) them, and the driver
///    settles those results too.
/// 4. If the load [has event ids](Self::has_event_ids), no two parts may list the same.
/// 5. The driver [commits](Self::commit), or after a failure [aborts](Self::abort).
///
/// A task may run any number of times. With serde, the load and its results are JSON. They have
/// neither the location nor the options, so each process gives its own.
///
/// ```
/// use ewah::arrow::RecordBatch;
/// use ewah::batch::{Column, Values};
/// use ewah::ingest::{DistributedLoad, Options};
/// use ewah::{Batch, Source};
/// # let folder = tempfile::tempdir()?;
/// # let location = folder.path();
///
/// let ids = Column::new("user", Values::Ints(vec![Some(1001)]));
/// let records = RecordBatch::try_from(&Batch::new(vec![ids.clone()])?)?;
/// let rows = |len| Source::arrow("users", [Ok::<_, std::io::Error>(records.slice(0, len))]);
/// let options = Options::new().id("user");
///
/// let (mut load, _) = DistributedLoad::overwrite(location, 4.try_into()?, &options, rows(0))?;
/// let (loaded, _) = load.load_part(location, load.parts_of(&ids)?[0], &options, rows(1))?;
/// load.settle(vec![loaded])?;
/// assert_eq!(load.commit(location)?.len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DistributedLoad {
    write: DistributedWrite,
    /// `None` for an overwrite.
    mode: Option<Mode>,
    id_column: String,
    are_events: bool,
    event_id_column: Option<String>,
    /// The form of the result if there are no rows, until the first results are settled.
    form_without_rows: Option<TagIndex>,
    /// The parts that have a file in the version that is updated.
    stored: BTreeSet<usize>,
    /// The latest file of each part that has changed.
    written: BTreeMap<usize, WrittenPart>,
    /// The parts whose latest file lacks the form of the write's template.
    unfit: BTreeSet<usize>,
    /// The folded names of the columns of decimals that had no values before.
    new_decimals: BTreeSet<String>,
    /// Whether there is anything to commit.
    is_changed: bool,
}

impl DistributedLoad {
    /// The number of parts that suits so many rows.
    pub fn parts_for(rows: u64) -> NonZeroUsize {
        let parts = rows.div_ceil(Dataset::PROFILES_PER_PART).min(Dataset::MAX_PARTS as u64);
        NonZeroUsize::new(parts as usize).unwrap_or(NonZeroUsize::MIN)
    }

    /// Begins to replace whatever dataset is at `location` with so many `parts`, as
    /// [`Reader::read`](super::Reader::read) would make them.
    ///
    /// `header` has the columns of the rows, but no rows. Reading it checks the `options`, and the
    /// summary tells which columns they leave out.
    ///
    /// # Errors
    ///
    /// If the options name no id or do not suit the columns, and as for
    /// [`DistributedWrite::overwrite`].
    pub fn overwrite(
        location: impl Into<Location>,
        parts: NonZeroUsize,
        options: &Options,
        header: Source,
    ) -> Result<(Self, Summary), IngestError> {
        let empty = part::build(options, header)?;
        let id_column = empty.id_column.ok_or(Problem::from(PartProblem::NoIds))?;
        let write = DistributedWrite::overwrite(location, &empty.index, parts)?;
        let load = Self::new(write, None, id_column, &empty.index, &empty.summary)?;
        Ok((load, empty.summary))
    }

    /// Begins to change the newest version at `location`, as
    /// [`Reader::update`](super::Reader::update) would.
    ///
    /// # Errors
    ///
    /// As for [`overwrite`](Self::overwrite), and if there is no dataset.
    pub fn update(
        location: impl Into<Location>,
        options: &Options,
        header: Source,
    ) -> Result<(Self, Summary), IngestError> {
        Self::change(&location.into(), options, header, Mode::Update)
    }

    /// As [`update`](Self::update), for [`Reader::append`](super::Reader::append).
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update).
    pub fn append(
        location: impl Into<Location>,
        options: &Options,
        header: Source,
    ) -> Result<(Self, Summary), IngestError> {
        Self::change(&location.into(), options, header, Mode::Append)
    }

    /// As [`update`](Self::update), for [`Reader::replace`](super::Reader::replace).
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update).
    pub fn replace(
        location: impl Into<Location>,
        options: &Options,
        header: Source,
    ) -> Result<(Self, Summary), IngestError> {
        Self::change(&location.into(), options, header, Mode::Replace)
    }

    fn change(
        location: &Location,
        options: &Options,
        header: Source,
        mode: Mode,
    ) -> Result<(Self, Summary), IngestError> {
        let write = DistributedWrite::update(location)?;
        let base = write.base(location)?;
        let empty = part::update(&base.as_parts().outline()?, options, header, mode)?;
        let id_column = empty.id_column.ok_or(Problem::from(PartProblem::NoIds))?;
        let mut load = Self::new(write, Some(mode), id_column, &empty.index, &empty.summary)?;
        load.stored.extend((0..base.part_count()).filter(|&it| base.parts()[it].facts().bytes > 0));
        Ok((load, empty.summary))
    }

    fn new(
        write: DistributedWrite,
        mode: Option<Mode>,
        id_column: String,
        empty: &TagIndex,
        summary: &Summary,
    ) -> Result<Self, FileError> {
        let log = empty.schema()?.events.filter(|_| summary.events.is_some());
        Ok(Self {
            write,
            mode,
            id_column,
            are_events: log.is_some(),
            event_id_column: log.and_then(|log| log.event_id),
            form_without_rows: Some(empty.blank()?),
            stored: BTreeSet::new(),
            written: BTreeMap::new(),
            unfit: BTreeSet::new(),
            new_decimals: BTreeSet::new(),
            is_changed: mode.is_none(),
        })
    }

    /// The number of parts.
    pub fn part_count(&self) -> usize {
        self.write.part_count()
    }

    /// The name of the column that has the profiles' ids.
    pub fn id_column(&self) -> &str {
        &self.id_column
    }

    /// The part of each row that has these `ids`. Rows without an id are spread over all parts,
    /// which refuse them or leave them out.
    ///
    /// # Errors
    ///
    /// If an id is like `17850.0`. Only all ids together could tell whether that means `17850`.
    pub fn parts_of(&self, ids: &Column) -> Result<Vec<usize>, IngestError> {
        let is_exact = self.write.template().id_matching() == IdMatching::Exact;
        let (cells, _) = print(ids, &vec![0; ids.len()]);
        let mut parts = Vec::with_capacity(ids.len());
        for (row, id) in cells.column(0).map(trim).enumerate() {
            if !is_exact && whole_part(id).is_some() {
                let (column, id) = (self.id_column.clone(), id.to_owned());
                return Err(Problem::from(PartProblem::FloatId { column, id }).into());
            }
            let count = self.part_count();
            parts.push(if id.is_empty() { row % count } else { Id::from(id).part(count) });
        }
        Ok(parts)
    }

    /// Makes the parts a new version, unless an update has changed nothing. Either way it removes
    /// the load's other files. If it fails with the dataset as it was, it removes them all.
    ///
    /// # Errors
    ///
    /// If the parts are not settled, and as for [`DistributedWrite::commit`].
    pub fn commit(&self, location: impl Into<Location>) -> Result<Dataset, FileError> {
        let location = location.into();
        if self.form_without_rows.is_some() || !self.unfit.is_empty() {
            return Err(misused("the parts do not have one form yet; conform and settle them"));
        }
        if !self.is_changed {
            return self.abort(&location).and_then(|()| Dataset::open(&location));
        }
        self.write.commit(&location, self.written.values().cloned()).inspect_err(|error| {
            if !matches!(error.problem(), FileProblem::Dataset(DatasetProblem::Uncertain(_))) {
                // The first error says more, and a vacuum removes what is left.
                let _ = self.abort(&location);
            }
        })
    }

    /// Removes the parts that were written. It is for a failure before the commit.
    ///
    /// # Errors
    ///
    /// If the location cannot be read or written.
    pub fn abort(&self, location: impl Into<Location>) -> Result<(), FileError> {
        self.write.abort(location)
    }

    /// A part as the load has left it so far.
    fn open_part(&self, location: &Location, number: usize) -> Result<TagIndex, FileError> {
        match self.written.get(&number) {
            Some(written) => self.write.open_written(location, written),
            None => self.write.old_part(location, number),
        }
    }
}

fn misused(reason: &str) -> FileError {
    FileError::new(None, DatasetProblem::BadParts(reason.into()))
}
