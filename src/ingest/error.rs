//! What can be wrong with the input.

use std::{fmt, io};

use super::{Location, MAX_COLUMNS, MAX_NESTING, MAX_RECORD_BYTES, OtherFormat, TableProblem};
use crate::value::text::{DidYouMean, Quoted};
use crate::{Id, IndexError, Kind, Value};

/// Why the input could not be indexed, and where.
#[derive(Debug)]
pub struct IngestError(Box<(Option<Location>, Problem)>);

impl IngestError {
    /// Where the problem is, unless it lies in the options or in the input as a whole.
    pub fn location(&self) -> Option<&Location> {
        self.0.0.as_ref()
    }

    /// What is wrong.
    pub fn problem(&self) -> &Problem {
        &self.0.1
    }
}

impl From<Problem> for IngestError {
    fn from(problem: Problem) -> Self {
        Self(Box::new((None, problem)))
    }
}

impl fmt::Display for IngestError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = self.location() {
            write!(f, "{location}: ")?;
        }
        self.problem().fmt(f)
    }
}

impl std::error::Error for IngestError {}

/// The cause of an [`IngestError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The source could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The index refused the data.
    #[error(transparent)]
    Index(#[from] IndexError),
    /// The rows and cells of a table cannot be told apart.
    #[error(transparent)]
    Table(#[from] TableProblem),
    /// The source holds no row, not even a header.
    #[error("there is no data: expected a header and rows")]
    Empty,
    /// Some bytes are not text in the source's encoding.
    #[error(
        "the text is not valid {encoding}; name its encoding with --encoding, such as gbk or windows-1252"
    )]
    #[non_exhaustive]
    Undecodable {
        /// The encoding's name.
        encoding: &'static str,
    },
    /// The source is a known kind of file, but not one that can be read as data.
    #[error("this is {0}")]
    NotData(OtherFormat),
    /// A record is not valid JSON.
    #[error(
        "this record is not valid JSON: {cause}, at byte {byte} of line {line}, near {}",
        Quoted(near)
    )]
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
    #[error("expected a JSON object, such as {{\"id\": 1}}, but found {}", Quoted(value))]
    #[non_exhaustive]
    NotAnObject {
        /// How it starts.
        value: String,
    },
    /// The source ends inside its array of records.
    #[error("the JSON array that opens here is not closed; the file may be cut short")]
    UnclosedArray,
    /// A JSON string escapes half of a surrogate pair.
    #[error(
        "{} in column {} has a \\u escape for half a character; correct it, or --exclude the column",
        Quoted(value),
        Quoted(column)
    )]
    #[non_exhaustive]
    HalfCharacter {
        /// The column's name.
        column: String,
        /// The string as written.
        value: String,
    },
    /// A record has two fields of one name.
    #[error("the key {} comes twice in one record; rename one, or --exclude both", Quoted(column))]
    #[non_exhaustive]
    RepeatedKey {
        /// The later of the names.
        column: String,
    },
    /// A record has over [`MAX_NESTING`] levels.
    #[error(
        "{} is nested more than {MAX_NESTING} levels deep; --exclude its outermost key",
        Quoted(column)
    )]
    #[non_exhaustive]
    TooDeep {
        /// The path to the level that is one too many.
        column: String,
    },
    /// The source is Parquet, and the feature `parquet` is off.
    #[error("this is a Parquet file, and ewah was built without its feature `parquet`")]
    NoParquet,
    /// A record is over [`MAX_RECORD_BYTES`].
    #[error("this record is over the limit of {} MiB; check that the file has line ends", MAX_RECORD_BYTES >> 20)]
    RecordTooLong,
    /// There are over [`MAX_COLUMNS`] columns.
    #[error(
        "there are more than {MAX_COLUMNS} columns; put the yes-or-no ones in one --tags column"
    )]
    TooManyColumns,
    /// An option names a column that is not there.
    #[error("no column is named {}{}", Quoted(name),
        if nearest.is_empty() { FirstColumns(first).to_string() } else { DidYouMean(nearest).to_string() })]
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
    #[error(
        "{} and {} differ only in letter case, and earlier input does not show which column each \
        is; spell them as that input does, or start with a file or record that has both",
        Quoted(&headers[0]),
        Quoted(&headers[1])
    )]
    #[non_exhaustive]
    TwinHeaders {
        /// The two spellings.
        headers: [String; 2],
    },
    /// A tag has the name of a flag.
    #[error(
        "the tag {} in column {} has the name of a flag; rename one of them, or read the column with --list",
        Quoted(tag),
        Quoted(column)
    )]
    #[non_exhaustive]
    TagIsFlag {
        /// The name of the column of tags.
        column: String,
        /// The tag.
        tag: String,
    },
    /// The options of an update take ids from a column that the index holds as an attribute.
    #[error(
        "{} is an attribute of this index, not its id, so its cells would address the wrong profiles; \
        leave out --id, or build the index again with it",
        Quoted(column)
    )]
    #[non_exhaustive]
    IdIsAttribute {
        /// The column's name.
        column: String,
    },
    /// The options give a column more than one of the roles id, list and tags.
    #[error("{} can be only one of --id, --list and --tags", Quoted(column))]
    #[non_exhaustive]
    TwoRoles {
        /// The column's name.
        column: String,
    },
    /// The options give a list or tags column a kind that it cannot hold.
    #[error(
        "the items of {} cannot be of kind {kind}; --list takes category, exact or date, and --tags category",
        Quoted(column)
    )]
    #[non_exhaustive]
    ItemKind {
        /// The column's name.
        column: String,
        /// The kind that it was given.
        kind: Kind,
    },
    /// A row has no id.
    #[error(
        "the id in column {} is missing; give every row one, or leave such rows out with --skip-missing-ids",
        Quoted(column)
    )]
    #[non_exhaustive]
    MissingId {
        /// The id column's name.
        column: String,
    },
    /// A cell is not of the kind that the options give its column.
    #[error(
        "{} in column {} is not of kind {kind}; correct it, mark it missing with --null, {}or change --type",
        Quoted(value),
        Quoted(column),
        if matches!(kind, Kind::Date | Kind::Time) { "give its --date-format, " } else { "" }
    )]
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
    #[error(
        "{} does not fit column {}, which is of kind {kind}; correct it, mark it missing with --null, \
        {}or build again with --type NAME=category",
        Quoted(value),
        Quoted(column),
        if matches!(kind, Kind::Date | Kind::Time) { "give its --date-format, " } else { "" }
    )]
    #[non_exhaustive]
    Unfit {
        /// The column's name.
        column: String,
        /// Its kind in the index.
        kind: Kind,
        /// The cell.
        value: String,
    },
    /// The index to update was not built from data files, and the options name no id column.
    #[error("the index was not built from data files, so name the column of ids with --id")]
    NoIdColumn,
    /// A cell has two meanings, and nothing in its column shows which is meant.
    #[error(
        "{} in column {} is ambiguous: {ambiguity}, or keep it as text with --type NAME=category",
        Quoted(value),
        Quoted(column)
    )]
    #[non_exhaustive]
    Ambiguous {
        /// The column's name.
        column: String,
        /// The first such cell.
        value: String,
        /// What is left open.
        ambiguity: Ambiguity,
    },
    /// A list is in brackets, but is not an array of plain values.
    #[error(
        "{} in column {} is not a flat array; correct it, or split it as text with --list-separator",
        Quoted(value),
        Quoted(column)
    )]
    #[non_exhaustive]
    BadList {
        /// The column's name.
        column: String,
        /// The cell.
        value: String,
    },
    /// A comma in a list may be a separator, or part of an item.
    #[error(
        "the comma in {} in column {} may be part of an item, since it stands in brackets or the \
        column also lists items in another way; give the one separator with --list-separator, or '' for none",
        Quoted(value),
        Quoted(column)
    )]
    #[non_exhaustive]
    DoubtfulComma {
        /// The column's name.
        column: String,
        /// The cell.
        value: String,
    },
    /// Rows of one id pair the items of several lists, which the index would forget.
    #[error(
        "id {} has differing rows that fill the lists {} and {}, and the index would not keep which \
        items shared a row; if that does not matter, add --unpaired",
        Quoted(&id.to_string()),
        Quoted(&columns[0]),
        Quoted(&columns[1])
    )]
    #[non_exhaustive]
    PairedLists {
        /// The lists, of which there are at least two.
        columns: Vec<String>,
        /// The profile.
        id: Id,
    },
    /// The items of a list are times, which a list cannot hold.
    #[error(
        "{} in column {} is a time, and a list holds no times; index their days with \
        --type NAME=date, or keep them as text with --type NAME=category",
        Quoted(value),
        Quoted(column)
    )]
    #[non_exhaustive]
    ListOfTimes {
        /// The column's name.
        column: String,
        /// The cell.
        value: String,
    },
    /// Times with offsets are to become days, and no zone says where days begin.
    #[error(
        "{} in column {} has an offset, so its day depends on where days begin; \
        name that zone with --time-zone, such as America/New_York or UTC",
        Quoted(value),
        Quoted(column)
    )]
    #[non_exhaustive]
    NoTimeZone {
        /// The column's name.
        column: String,
        /// The cell.
        value: String,
    },
    /// No exact kind holds all the numbers of a column, and a float would round this one.
    #[error(
        "{} in column {} would be rounded, since no exact kind holds it beside the other numbers; \
        accept that with --type NAME=float, or keep them as text with --type NAME=category",
        Quoted(value),
        Quoted(column)
    )]
    #[non_exhaustive]
    Rounded {
        /// The column's name.
        column: String,
        /// The cell.
        value: String,
    },
    /// An id went through a float that could not hold all its digits.
    #[error(
        "the id {} in column {} was rounded by a spreadsheet or data frame; export the ids again \
        as text, or add --type NAME=exact if they are meant so",
        Quoted(id),
        Quoted(column)
    )]
    #[non_exhaustive]
    RoundedId {
        /// The column's name.
        column: String,
        /// The id as written.
        id: String,
    },
    /// The last row is labelled as a total, but does not hold the sums.
    #[error(
        "the last row is labelled {}, but does not hold the sums of its columns; \
        say whether it is a profile with --last-row keep or --last-row skip",
        Quoted(label)
    )]
    #[non_exhaustive]
    DoubtfulTotal {
        /// Its first cell that is filled.
        label: String,
    },
    /// An update would remove items from a list of dates, which is usually a history.
    #[error(
        "this would remove {} from the list {}, starting with id {}; \
        add to the list with --append, or rewrite it with --replace",
        Count(*count, "date"),
        Quoted(column),
        Quoted(&id.to_string())
    )]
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
    #[error(
        "the options leave out every column of this update, starting with {}; \
        name those to store with --columns",
        Quoted(&skipped[0])
    )]
    #[non_exhaustive]
    NothingToStore {
        /// The columns, of which there is at least one.
        skipped: Vec<String>,
    },
    /// The options of an update ask for exact ids, and the index does not match its ids so.
    #[error(
        "an index keeps its rule for matching ids; for exact ids, build it again with that --type"
    )]
    IdMatchingIsFixed,
    /// A row that is not the last holds the sums of those above it.
    #[error(
        "this row, {}, holds the sums of the rows above it; remove it, give joined files one by \
        one, or keep it as a profile with --last-row keep",
        Quoted(label)
    )]
    #[non_exhaustive]
    TotalAmongRows {
        /// Its label.
        label: String,
    },
    /// Among ids that are numbers stands a word for a missing one.
    #[error(
        "the id {} in column {} looks like a missing number; leave such rows out with --null and \
        --skip-missing-ids, or keep it with --type NAME=exact",
        Quoted(id),
        Quoted(column)
    )]
    #[non_exhaustive]
    PlaceholderId {
        /// The column's name.
        column: String,
        /// The word.
        id: String,
    },
    /// A source has the id columns of several parts of a merged index.
    #[error(
        "both {} and {} have been the id column of this index; say which it is here with --id",
        Quoted(&columns[0]),
        Quoted(&columns[1])
    )]
    #[non_exhaustive]
    SeveralIds {
        /// The first two.
        columns: [String; 2],
    },
    /// A source has a column that the schema lacks.
    #[error(
        "the schema has no column {}; add it there, or leave it out with --exclude{}",
        Quoted(column),
        DidYouMean(nearest)
    )]
    #[non_exhaustive]
    NotInSchema {
        /// The column's name.
        column: String,
        /// The names that it may be a typo for, nearest first.
        nearest: Vec<String>,
    },
    /// A cell is not of the kind or the scale that the schema gives its column.
    #[error(
        "{} in column {} is not of kind {kind}{}, as the schema has it; correct it, mark it missing \
        with --null, {}or build with another schema",
        Quoted(value),
        Quoted(column),
        if *kind == Kind::Decimal { format!(" with {}", Count((*scale).into(), "place")) } else { String::new() },
        if matches!(kind, Kind::Date | Kind::Time) { "give its --date-format, " } else { "" }
    )]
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
    #[error(
        "the options and the schema disagree about {}; leave out its --id, --type, --list or --tags",
        Quoted(column)
    )]
    #[non_exhaustive]
    AgainstSchema {
        /// The column's name.
        column: String,
    },
    /// A value of a typed source does not fit its column.
    #[error("column {}: {problem}", Quoted(column))]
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
    #[error("an update cannot change the schema; leave out --schema, or build the index again")]
    OtherSchema,
    /// A Parquet file is damaged, or has a value that no kind holds.
    #[cfg(feature = "parquet")]
    #[error(transparent)]
    Columnar(#[from] crate::arrow::ColumnarError),
    /// Two rows give one profile different values for a one-valued attribute.
    #[error("id {} has {} in column {}, but {} at {earlier}; keep both with --list or --tags, or the later with --last-wins",
        Quoted(&id.to_string()), Quoted(&values[1].to_string()), Quoted(column), Quoted(&values[0].to_string()))]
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

impl fmt::Display for Ambiguity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DecimalMark => {
                "no cell shows whether its mark is for decimals or thousands; \
                 add --decimal-point (1,234.5) or --decimal-comma (1.234,5)"
            }
            Self::DateOrder => {
                "no cell shows whether the day or the month comes first; \
                 add --date-format %d/%m/%Y or --date-format %m/%d/%Y"
            }
            Self::Century => {
                "it looks like a date whose year has two digits; for years from 1969 to 2068 \
                 add --date-format with %d/%m/%y, %m/%d/%y or %y/%m/%d"
            }
        })
    }
}

impl Problem {
    pub(super) fn at(self, location: Location) -> IngestError {
        IngestError(Box::new((Some(location), self)))
    }

    pub(super) fn on_line(self, line: u64) -> Fault {
        Fault(Box::new((Some(line), self)))
    }
}

/// A problem and its line, from code that does not know which source it is reading.
pub(super) struct Fault(Box<(Option<u64>, Problem)>);

impl Fault {
    pub(super) fn in_source(self, source: &str) -> IngestError {
        let (line, problem) = *self.0;
        problem.at(Location { source: source.to_owned(), line })
    }
}

impl<P: Into<Problem>> From<P> for Fault {
    fn from(problem: P) -> Self {
        Self(Box::new((None, problem.into())))
    }
}

/// Ends a message with the names of the first columns, if there are any.
struct FirstColumns<'a>(&'a [String]);

impl fmt::Display for FirstColumns<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [] => Ok(()),
            [only] => write!(f, "; the only column is {}", Quoted(only)),
            [first, rest @ ..] => {
                write!(f, "; the columns start with {}", Quoted(first))?;
                rest.iter().try_for_each(|name| write!(f, ", {}", Quoted(name)))
            }
        }
    }
}

/// A number and its noun, as in `1 cell` and `2 cells`.
pub(super) struct Count(pub(super) u64, pub(super) &'static str);

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}{}", self.0, self.1, if self.0 == 1 { "" } else { "s" })
    }
}
