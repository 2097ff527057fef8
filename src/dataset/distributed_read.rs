//! One version, read by many processes: a driver checks the question, and executors list parts.

use serde::{Deserialize, Serialize};

use super::manifest::{Entry, Manifest};
use super::version::Stamp;
use super::{Dataset, DatasetProblem, Location, PartSink};
use crate::index::{
    EventListing, IdType, PartForm, RowOptions, Rows, SelectOptions, Selection, Surroundings,
};
use crate::{Batch, Date, FileError, IndexError, Query, TimeZone};

/// An audience's rows or events, listed by many processes or machines, as in Spark.
///
/// The driver begins it, which checks the question against the whole dataset and fixes the version
/// and the day of `IN LAST`. An executor then lists a part, and opens no other. With serde it is
/// JSON of about the manifest's size, without the location or a credential.
///
/// ```
/// use ewah::dataset::{DistributedRead, Location};
/// use ewah::index::SelectOptions;
/// use ewah::{Dataset, TagIndex};
/// # let folder = tempfile::tempdir()?;
/// # let location = Location::from(folder.path());
/// # let mut builder = TagIndex::builder();
/// # builder.add(1001, ["vip"])?;
/// # Dataset::from(builder.build()?).with_parts(4.try_into()?)?.save(&location)?;
///
/// // On the driver:
/// let (dataset, options) = (Dataset::open(&location)?, SelectOptions::default());
/// let (read, _) = DistributedRead::of_rows(&dataset, &"vip".parse()?, None, &options)?;
///
/// // On the executors:
/// let mut members = 0;
/// for part in 0..read.part_count() {
///     for batch in read.list(&location, part)? {
///         members += batch?.len();
///     }
/// }
/// assert_eq!(members, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DistributedRead {
    pinned: Pinned,
    surroundings: Surroundings,
    question: Question,
}

/// What was open when the read began.
#[derive(Clone, Debug, Serialize, Deserialize)]
enum Pinned {
    File { checksum: u64 },
    Version { stamp: Stamp, parts: Vec<Entry> },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Question {
    query: Query,
    /// The condition on the members' events, if those are listed.
    events: Option<Query>,
    columns: Option<Vec<String>>,
    time_zone: Option<TimeZone>,
    as_of: Date,
    unknown_tags_match_nobody: bool,
}

impl DistributedRead {
    /// Begins to list the [rows](Selection::rows) that match `query`, with these `columns` or all.
    /// It also gives a batch without rows, which has their names and types.
    ///
    /// It opens only as many parts as it takes to find the tags that are named.
    ///
    /// # Errors
    ///
    /// As for [`Dataset::select`] and [`Selection::rows`], or if `dataset` has unsaved parts.
    pub fn of_rows(
        dataset: &Dataset,
        query: &Query,
        columns: Option<Vec<String>>,
        options: &SelectOptions,
    ) -> Result<(Self, Batch), IndexError> {
        Self::begin(dataset, Question::new(dataset, query, columns, options))
    }

    /// As [`of_rows`](Self::of_rows), for the members' [events](Selection::events) that match
    /// `condition`.
    ///
    /// # Errors
    ///
    /// As for [`of_rows`](Self::of_rows) and [`Selection::events`].
    pub fn of_events(
        dataset: &Dataset,
        query: &Query,
        condition: &Query,
        columns: Option<Vec<String>>,
        options: &SelectOptions,
    ) -> Result<(Self, Batch), IndexError> {
        let question = Question::new(dataset, query, columns, options);
        Self::begin(dataset, Question { events: Some(condition.clone()), ..question })
    }

    fn begin(dataset: &Dataset, question: Question) -> Result<(Self, Batch), IndexError> {
        let pinned = Pinned::of(dataset)?;
        let (parts, options) = (dataset.as_parts(), question.options());
        let (surroundings, header) =
            Surroundings::explore(parts, &question.query, &options, |nobody| {
                question.list(nobody)?.next().expect("there is at least one batch")
            })?;
        Ok((Self { pinned, surroundings, question }, header))
    }

    /// The number of parts. An index file has one.
    pub fn part_count(&self) -> usize {
        match &self.pinned {
            Pinned::File { .. } => 1,
            Pinned::Version { parts, .. } => parts.len(),
        }
    }

    /// The rows or events in the part with this number, from 0.
    ///
    /// # Errors
    ///
    /// If there is no such part, or it is damaged or [superseded](DatasetProblem::Superseded).
    pub fn list(&self, location: impl Into<Location>, part: usize) -> Result<Rows, IndexError> {
        let (parts, question) = (self.open(&location.into(), part)?.as_parts(), &self.question);
        question.list(&self.surroundings.select(
            parts,
            part,
            &question.query,
            &question.options(),
        )?)
    }

    /// The [type](crate::TagIndex::id_type) of the ids in the part with this number.
    ///
    /// # Errors
    ///
    /// As for [`list`](Self::list).
    pub fn id_type(
        &self,
        location: impl Into<Location>,
        part: usize,
    ) -> Result<IdType, IndexError> {
        self.open(&location.into(), part)?.parts()[part].open()?.id_type()
    }

    /// A type for all ids, from the [`id_type`](Self::id_type) of each part in turn.
    pub fn common_id_type(&self, types: &[IdType]) -> IdType {
        let may_be_negative = |part: usize| match &self.pinned {
            Pinned::File { .. } => false,
            Pinned::Version { parts, .. } => parts.get(part).is_some_and(|it| it.has_text_ids),
        };
        let mut signed = (0..types.len()).filter(|&part| types[part] == IdType::Signed);
        match (types.contains(&IdType::Text), types.contains(&IdType::Unsigned)) {
            (false, false) => IdType::Signed,
            (false, true) if !signed.any(may_be_negative) => IdType::Unsigned,
            _ => IdType::Text,
        }
    }

    /// What the read began on, which has this `part`. No manifest is read.
    fn open(&self, location: &Location, part: usize) -> Result<Dataset, FileError> {
        let error = |problem| FileError::new(Some(location.to_string().as_ref()), problem);
        if part >= self.part_count() {
            let reason = format!("there is no part {part} among {}, from 0", self.part_count());
            return Err(error(DatasetProblem::BadParts(reason)));
        }
        match &self.pinned {
            Pinned::File { checksum } => match location.open_file()? {
                index if index.checksum() == *checksum => Ok(index.into()),
                _ => Err(error(DatasetProblem::Superseded)),
            },
            Pinned::Version { stamp, parts } => {
                let (template, parts) = (self.surroundings.blank.clone(), parts.clone());
                let checked = parts[part].check(part, &PartForm::of(&template)?);
                checked.map_err(|reason| error(DatasetProblem::BadParts(reason)))?;
                let (version, writers) = (stamp.version, Vec::from_iter(stamp.writer));
                let manifest = Manifest { version, last_vacuum: 0, writers, template, parts };
                Dataset::following(None, &location.storage()?, &manifest, PartSink::default())
            }
        }
    }
}

impl Pinned {
    fn of(dataset: &Dataset) -> Result<Self, FileError> {
        match (dataset.visit(), dataset.parts()) {
            (Some(visit), parts) => {
                let entries = parts.iter().map(|part| part.stored().map(|it| it.entry.clone()));
                let parts = entries.map(|entry| entry.unwrap_or(Entry::BLANK)).collect();
                Ok(Self::Version { stamp: visit.stamp, parts })
            }
            (None, [only]) if only.stored().is_none() => {
                Ok(Self::File { checksum: only.open()?.checksum() })
            }
            (None, _) => {
                let reason = "executors read a saved version; save the dataset, and open it";
                Err(FileError::new(None, DatasetProblem::BadParts(reason.into())))
            }
        }
    }
}

impl Question {
    fn new(
        dataset: &Dataset,
        query: &Query,
        columns: Option<Vec<String>>,
        options: &SelectOptions,
    ) -> Self {
        let SelectOptions { time_zone, as_of, unknown_tags_match_nobody, .. } = options.clone();
        let zone = time_zone.as_ref().or(dataset.time_zone());
        let as_of = as_of.unwrap_or_else(|| zone.unwrap_or(&TimeZone::UTC).today());
        let query = query.clone();
        Self { query, events: None, columns, time_zone, as_of, unknown_tags_match_nobody }
    }

    fn options(&self) -> SelectOptions {
        let options = SelectOptions::default()
            .as_of(self.as_of)
            .unknown_tags_match_nobody(self.unknown_tags_match_nobody);
        self.time_zone.iter().cloned().fold(options, SelectOptions::time_zone)
    }

    fn list(&self, members: &Selection) -> Result<Rows, IndexError> {
        let columns = self.columns.iter();
        match &self.events {
            Some(condition) => {
                members.events(condition, &columns.fold(EventListing::new(), EventListing::columns))
            }
            None => members.rows(&columns.fold(RowOptions::new(), RowOptions::columns)),
        }
    }
}
