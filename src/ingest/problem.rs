//! What can be wrong with the input.

use std::io;

use super::{Location, OtherFormat, PartProblem, TableProblem};
use crate::value::Shape;
use crate::{ErrorCategory, Id, IndexError, Kind, Value};

/// The cause of an [`IngestError`](super::IngestError).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The source could not be read.
    Io(#[from] io::Error),
    /// The index refused the data.
    #[error(transparent)]
    Index(#[from] IndexError),
    /// The rows and cells of a table cannot be told apart.
    #[error(transparent)]
    Table(#[from] TableProblem),
    /// The input cannot be built in parts with the memory or the disk that it has.
    #[error(transparent)]
    Parts(#[from] PartProblem),
    /// The source holds no row, not even a header.
    Empty,
    /// Some bytes are not text in the source's encoding.
    #[non_exhaustive]
    Undecodable {
        /// The encoding's name.
        encoding: &'static str,
    },
    /// The source is a known kind of file, but not one that can be read as data.
    NotData(OtherFormat),
    /// A record is not valid JSON.
    #[non_exhaustive]
    BadJson {
        /// What the parser says.
        cause: String,
        /// The line on which it stopped. The error's location is where the record starts.
        line: u64,
        /// The byte in that line, counted from 1.
        byte: u64,
        /// The text around that byte.
        near: String,
    },
    /// Something other than a JSON object stands where a record should.
    #[non_exhaustive]
    NotAnObject {
        /// How it starts.
        value: String,
    },
    /// The source ends inside its array of records.
    UnclosedArray,
    /// A JSON string escapes half of a surrogate pair.
    #[non_exhaustive]
    HalfCharacter {
        /// The column's name.
        column: String,
        /// The string as written.
        value: String,
    },
    /// A record has two fields of one name.
    #[non_exhaustive]
    RepeatedKey {
        /// The later of the names.
        column: String,
    },
    /// A record has over [`MAX_NESTING`](super::MAX_NESTING) levels.
    #[non_exhaustive]
    TooDeep {
        /// The path to the level that is one too many.
        column: String,
    },
    /// The source is Parquet, and the feature `parquet` is off.
    NoParquet,
    /// A record is over [`MAX_RECORD_BYTES`](super::MAX_RECORD_BYTES).
    RecordTooLong,
    /// There are over [`MAX_COLUMNS`](super::MAX_COLUMNS) columns.
    TooManyColumns,
    /// An option names a column that is not there.
    #[non_exhaustive]
    UnknownColumn {
        /// The name as given.
        name: String,
        /// The names that it may be a slip for, nearest first.
        nearest: Vec<String>,
        /// The first few columns, which show how the header was read.
        first: Vec<String>,
    },
    /// Headers differ only in letter case, and no exact spelling shows which column each is.
    #[non_exhaustive]
    TwinHeaders {
        /// The two spellings.
        headers: [String; 2],
    },
    /// A tag has the name of a flag.
    #[non_exhaustive]
    TagIsFlag {
        /// The name of the column of tags.
        column: String,
        /// The tag.
        tag: String,
    },
    /// The options of an update take ids from a column that the index holds as an attribute.
    #[non_exhaustive]
    IdIsAttribute {
        /// The column's name.
        column: String,
    },
    /// The options give a column more than one of the roles id, list and tags.
    #[non_exhaustive]
    TwoRoles {
        /// The column's name.
        column: String,
    },
    /// The options give a list or tags column a kind that it cannot hold.
    #[non_exhaustive]
    ItemKind {
        /// The column's name.
        column: String,
        /// The kind that it was given.
        kind: Kind,
    },
    /// A row has no id.
    #[non_exhaustive]
    MissingId {
        /// The id column's name.
        column: String,
    },
    /// A cell is not of the kind that the options give its column.
    #[non_exhaustive]
    WrongKind {
        /// The column's name.
        column: String,
        /// Its kind.
        kind: Kind,
        /// The cell.
        value: String,
    },
    /// A cell of an update is neither of the kind that its attribute has, nor of a wider one.
    #[non_exhaustive]
    Unfit {
        /// The column's name.
        column: String,
        /// Its kind in the index.
        kind: Kind,
        /// The shape that it was read in.
        shape: Shape,
        /// The cell.
        value: String,
    },
    /// The index to update was not built from data files, and the options name no id column.
    NoIdColumn,
    /// A cell has two meanings, and nothing in its column shows which is meant.
    #[non_exhaustive]
    Ambiguous {
        /// The column's name.
        column: String,
        /// The first such cell.
        value: String,
        /// What is left open.
        ambiguity: Ambiguity,
        /// Whether the column has the events' times, and so cannot stay text.
        is_event_time: bool,
    },
    /// A list is in brackets, but is not an array of plain values.
    #[non_exhaustive]
    BadList {
        /// The column's name.
        column: String,
        /// The cell.
        value: String,
    },
    /// A comma in a list may be a separator, or part of an item.
    #[non_exhaustive]
    DoubtfulComma {
        /// The column's name.
        column: String,
        /// The cell.
        value: String,
    },
    /// Rows of one id pair the items of several lists, which the index would forget.
    #[non_exhaustive]
    PairedLists {
        /// The lists, of which there are at least two.
        columns: Vec<String>,
        /// The profile.
        id: Id,
    },
    /// The items of a list are times, which a list cannot hold.
    #[non_exhaustive]
    ListOfTimes {
        /// The column's name.
        column: String,
        /// The cell.
        value: String,
    },
    /// Times with offsets are to become days, and no zone says where days begin.
    #[non_exhaustive]
    NoTimeZone {
        /// The column's name.
        column: String,
        /// The cell.
        value: String,
    },
    /// No exact kind holds all the numbers of a column, and a float would round this one.
    #[non_exhaustive]
    Rounded {
        /// The column's name.
        column: String,
        /// The cell.
        value: String,
    },
    /// An id went through a float that could not hold all its digits.
    #[non_exhaustive]
    RoundedId {
        /// The column's name.
        column: String,
        /// The id as written.
        id: String,
    },
    /// The last row is labelled as a total, but does not hold the sums.
    #[non_exhaustive]
    DoubtfulTotal {
        /// Its first cell that is filled.
        label: String,
    },
    /// An update would remove items from a list of dates, which is usually a history.
    #[non_exhaustive]
    LosesDates {
        /// The column's name.
        column: String,
        /// The items that would go.
        count: u64,
        /// A profile that would lose some.
        id: Id,
    },
    /// An update has columns besides the id, and the options leave out every one.
    #[non_exhaustive]
    NothingToStore {
        /// The columns, of which there is at least one.
        skipped: Vec<String>,
    },
    /// The options of an update ask for exact ids, and the index does not match its ids so.
    IdMatchingIsFixed,
    /// A row holds the sums of those above it, and is not the last or is read under a schema.
    #[non_exhaustive]
    TotalAmongRows {
        /// Its label.
        label: String,
    },
    /// Among ids that are numbers stands a word for a missing one.
    #[non_exhaustive]
    PlaceholderId {
        /// The column's name.
        column: String,
        /// The word.
        id: String,
    },
    /// A source has the id columns of several parts of a merged index.
    #[non_exhaustive]
    SeveralIds {
        /// The first two.
        columns: [String; 2],
    },
    /// A source has a column that the schema lacks.
    #[non_exhaustive]
    NotInSchema {
        /// The column's name.
        column: String,
        /// The names that it may be a typo for, nearest first.
        nearest: Vec<String>,
    },
    /// A cell is not of the kind or the scale that the schema gives its column.
    #[non_exhaustive]
    OutsideSchema {
        /// The column's name.
        column: String,
        /// Its kind.
        kind: Kind,
        /// A decimal's places.
        scale: u8,
        /// The cell.
        value: String,
    },
    /// The options give a column another role or kind than the schema does.
    #[non_exhaustive]
    AgainstSchema {
        /// The column's name.
        column: String,
    },
    /// A value of a typed source does not fit its column.
    #[non_exhaustive]
    Cell {
        /// The column's name.
        column: String,
        /// What is wrong.
        problem: crate::batch::CellProblem,
    },
    /// The schema is not valid.
    #[error(transparent)]
    Schema(#[from] crate::batch::SchemaError),
    /// An update is given a schema other than that of the index.
    OtherSchema,
    /// The rows are events, and the options name no id column.
    EventsWithoutIds,
    /// The options say how to treat events, but not that the rows are events.
    NotEvents,
    /// The options give the column of the events' times or ids another role too.
    #[non_exhaustive]
    EventRole {
        /// The column's name.
        column: String,
    },
    /// The rows are events, and the schema has no log.
    NoEventsInSchema,
    /// A source that is read as profiles has only the columns of the log.
    #[non_exhaustive]
    LooksLikeEvents {
        /// The name of the log's time column.
        time: String,
    },
    /// An event has no time.
    #[non_exhaustive]
    MissingTime {
        /// The column's name.
        column: String,
    },
    /// An event's time is not written as a date or a time.
    #[non_exhaustive]
    NotATime {
        /// The column's name.
        column: String,
        /// The cell.
        value: String,
    },
    /// An event has no id of its own, in a log that has such ids.
    #[non_exhaustive]
    MissingEventId {
        /// The column's name.
        column: String,
    },
    /// A row of an update equals a stored event.
    #[non_exhaustive]
    RepeatedEvent {
        /// How many rows do.
        count: u64,
    },
    /// A row of an update equals a stored event, except in columns that the log lacks.
    #[non_exhaustive]
    RepeatedButFor {
        /// The names of those columns.
        columns: Vec<String>,
    },
    /// Two different events have one id.
    #[non_exhaustive]
    SameEventId {
        /// The column's name.
        column: String,
        /// The id.
        id: String,
        /// Where the earlier is, unless it is stored. The error's location is that of the later.
        earlier: Option<Location>,
    },
    /// A Parquet file is damaged, or has a value that no kind holds.
    #[cfg(feature = "parquet")]
    #[error(transparent)]
    Columnar(#[from] crate::arrow::ColumnarError),
    /// Two rows give one profile different values for a one-valued attribute.
    #[non_exhaustive]
    Conflict {
        /// The column's name.
        column: String,
        /// The profile.
        id: Id,
        /// The earlier value and the later.
        values: Box<[Value; 2]>,
        /// Where the earlier is. The error's location is that of the later.
        earlier: Location,
    },
}

/// What a column leaves open, in a [`Problem::Ambiguous`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ambiguity {
    /// Whether the mark in `1,234` is for decimals or thousands.
    DecimalMark,
    /// Whether `01/02/2026` starts with the day or the month.
    DateOrder,
    /// Which part of `01/02/26` is the year, and in which century.
    Century,
}

impl Problem {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self {
            Self::Io(error) => ErrorCategory::of_io(error),
            Self::Index(error) => error.category(),
            Self::Table(error) => error.category(),
            Self::Parts(error) => error.category(),
            Self::Schema(error) => error.category(),
            #[cfg(feature = "parquet")]
            Self::Columnar(error) => error.category(),
            Self::TooDeep { .. } | Self::RecordTooLong | Self::TooManyColumns => {
                ErrorCategory::Limit
            }
            Self::UnknownColumn { .. }
            | Self::IdIsAttribute { .. }
            | Self::TwoRoles { .. }
            | Self::ItemKind { .. }
            | Self::NoIdColumn
            | Self::NothingToStore { .. }
            | Self::IdMatchingIsFixed
            | Self::AgainstSchema { .. }
            | Self::EventsWithoutIds
            | Self::NotEvents
            | Self::EventRole { .. }
            | Self::NoEventsInSchema
            | Self::OtherSchema => ErrorCategory::BadQuery,
            Self::Empty
            | Self::Undecodable { .. }
            | Self::NotData(_)
            | Self::BadJson { .. }
            | Self::NotAnObject { .. }
            | Self::UnclosedArray
            | Self::HalfCharacter { .. }
            | Self::RepeatedKey { .. }
            | Self::NoParquet
            | Self::TwinHeaders { .. }
            | Self::TagIsFlag { .. }
            | Self::MissingId { .. }
            | Self::WrongKind { .. }
            | Self::Unfit { .. }
            | Self::Ambiguous { .. }
            | Self::BadList { .. }
            | Self::DoubtfulComma { .. }
            | Self::PairedLists { .. }
            | Self::ListOfTimes { .. }
            | Self::NoTimeZone { .. }
            | Self::Rounded { .. }
            | Self::RoundedId { .. }
            | Self::DoubtfulTotal { .. }
            | Self::LosesDates { .. }
            | Self::TotalAmongRows { .. }
            | Self::PlaceholderId { .. }
            | Self::SeveralIds { .. }
            | Self::NotInSchema { .. }
            | Self::OutsideSchema { .. }
            | Self::Cell { .. }
            | Self::LooksLikeEvents { .. }
            | Self::MissingTime { .. }
            | Self::NotATime { .. }
            | Self::MissingEventId { .. }
            | Self::RepeatedEvent { .. }
            | Self::RepeatedButFor { .. }
            | Self::SameEventId { .. }
            | Self::Conflict { .. } => ErrorCategory::BadData,
        }
    }
}
