//! Why a command stopped, and the exit status that says so.

use std::io;

use ewah::bitmap::FormatError;
use ewah::bulk::BulkError;
use ewah::filter::{FilterError, FilterKind};
use ewah::index::{ExportError, WriteRowsError};
use ewah::ingest::IngestError;
use ewah::query::SyntaxError;
use ewah::{FileError, FileKind, FileProblem, Id, IdListError, IndexError, LineError, TargetError};

use crate::cli::flags::FLAGS;
use crate::cli::output;

pub type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Usage(#[from] Usage),
    #[error("{}", .0.message_in(FLAGS))]
    Ingest(#[from] IngestError),
    #[error("{}", .0.message_in(FLAGS))]
    Index(#[from] IndexError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error(transparent)]
    Filter(#[from] FilterError),
    #[error("{}", .0.message_in(FLAGS))]
    IdList(#[from] IdListError),
    #[error(transparent)]
    Lines(LineError),
    #[error(transparent)]
    FilterCommand(#[from] FilterFailure),
    #[error(transparent)]
    Export(ExportError),
    #[error("{}", .0.message_in(FLAGS))]
    Rows(WriteRowsError),
    #[error("{}", .0.message_in(FLAGS))]
    Bulk(BulkError),
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error("cannot write the output: {0}")]
    Write(io::Error),
    #[error("the text is not valid UTF-8; save it as UTF-8")]
    NotUtf8,
    #[error("the text is over the limit of {} MiB", limit >> 20)]
    TooLong { limit: usize },
    #[error("no profile has the id `{0}`; `ewah ids` lists those that exist")]
    UnknownId(Id),
    #[error(
        "the ids here are row numbers, not the values of column `{column}`; read the data with \
         --id to make that column the id, or add --row-numbers if row numbers are meant"
    )]
    OverlookedIds { column: String },
    #[error(
        "{}, so the tag would have no member; to empty a tag, use --where 'NOT *'",
        if *unknown == 0 { "the list is empty" } else { "the index has none of these ids" }
    )]
    NoKnownId { unknown: u64 },
    #[error(
        "this is a dataset, where a file is wanted; `ewah rows` and `ewah ids` write its profiles \
         to one, and `ewah merge` joins it to other indexes"
    )]
    DatasetAsFile,
    #[error("a file cannot be read from a URL; download it first, or pipe it to `-`")]
    RemoteFile,
    #[error("cannot start the threads: {0}; give --threads a smaller number")]
    Threads(io::Error),
    #[error("{cause}\nnote: the index also applies the options that it was built with: {stored}")]
    UnderStoredOptions { cause: Box<Self>, stored: String },
    #[error("{}\nnote: here, only --where and --ids choose profiles", .0.message_in(FLAGS))]
    ProfilesAmongEvents(IndexError),
    #[error("{place}: {cause}")]
    At { place: String, cause: Box<Self> },
}

/// A file that `ewah filter` cannot use as asked.
#[derive(Debug, thiserror::Error)]
pub enum FilterFailure {
    #[error("not a filter; give the filter before the keys, or make one with `ewah filter build`")]
    NotAFilter,
    #[error("a {0} filter cannot remove keys; build one with --kind counting or --kind cuckoo")]
    CannotRemove(FilterKind),
    #[error(
        "these keys take the filter past its capacity of {}, to a false-positive rate of {reached:.2e} \
         where {asked:e} was asked; build it with a larger --capacity or with --kind scalable, or \
         add --overfill to accept that rate",
        output::counted(*capacity, "key")
    )]
    Overfull { capacity: u64, asked: f64, reached: f64 },
    #[error(
        "this key is not in the filter, and removing keys that were never added can lose others; \
         list only keys that were added, or add --skip-absent to take that risk"
    )]
    Absent,
}

/// Arguments that do not go together, in ways that show only once files are opened.
#[derive(Debug, thiserror::Error)]
pub enum Usage {
    #[error("standard input can be read only once; give `-` for one argument at most")]
    StdinTwice,
    #[error("{0} is already an index, so input options do not apply; give them to `ewah build`")]
    OptionsForIndex(String),
    #[error("{0} is {1:#}, so input options do not apply; leave them out")]
    OptionsForOther(String, FileKind),
    #[error("only a counting filter has counters; add --kind counting")]
    NoCounters,
    #[error("{}", .0.message_in(FLAGS))]
    Target(TargetError),
    #[error("this is written to a file; give a path in place of `-`, or /dev/stdout")]
    OutputIsStream,
    #[error("a dataset is written to a folder or to S3; give -o one in place of `{0}`")]
    PartsToStream(String),
    #[error(
        "one index file is built in memory; add --memory or --parts to build a dataset, \
         or leave out --temp-dir"
    )]
    TempDirForFile,
    #[error("`{0}` is a stream, which cannot be changed in place; give a path to the file")]
    EditsStream(String),
    #[error("the {0} format is not text; give -o a path, or redirect the output")]
    BinaryToTerminal(&'static str),
    #[error("this output has a format of its own; leave out {0}")]
    OwnFormat(&'static str),
    #[error("the options ask for two formats; give one of --to, --csv and --json")]
    TwoRowFormats,
    #[error("the name {0} does not say which format to write; add --to csv, jsonl or parquet")]
    UnknownRowFormat(String),
    #[error(
        "overlap takes two queries, as arguments or with --where or --query-file, but was given {0}"
    )]
    NotTwoQueries(usize),
    #[error("no count is at least {min} and at most {max}; lower --min or raise --max")]
    MinOverMax { min: u64, max: u64 },
}

impl From<LineError> for Failure {
    fn from(error: LineError) -> Self {
        match error {
            LineError::TooLong { limit, .. } => Self::TooLong { limit },
            error => Self::Read(io::Error::other(error)),
        }
    }
}

impl From<TargetError> for Failure {
    fn from(error: TargetError) -> Self {
        match error {
            TargetError::File(error) => Self::File(error),
            error => Usage::Target(error).into(),
        }
    }
}

impl From<ExportError> for Failure {
    fn from(error: ExportError) -> Self {
        match error {
            ExportError::Write(error) => Self::Write(error),
            ExportError::File(error) => Self::File(error),
            error => Self::Export(error),
        }
    }
}

impl From<WriteRowsError> for Failure {
    fn from(error: WriteRowsError) -> Self {
        match error {
            WriteRowsError::Write(error) => Self::Write(error),
            WriteRowsError::File(error) => Self::File(error),
            WriteRowsError::Index(error) => Self::Index(error),
            error => Self::Rows(error),
        }
    }
}

impl From<BulkError> for Failure {
    fn from(error: BulkError) -> Self {
        match error {
            BulkError::Output(error) => Self::Write(error),
            error => Self::Bulk(error),
        }
    }
}

impl Failure {
    /// Names the file, or the line, that `cause` is about.
    pub fn at(place: impl ToString, cause: impl Into<Self>) -> Self {
        Self::At { place: place.to_string(), cause: Box::new(cause.into()) }
    }

    fn is_closed_pipe(&self) -> bool {
        let error = match self {
            Self::Write(error) => error,
            Self::File(file) if let FileProblem::Io(error) = file.problem() => error,
            _ => return false,
        };
        error.kind() == io::ErrorKind::BrokenPipe
    }

    pub fn report(self) -> u8 {
        if self.is_closed_pipe() {
            return 0;
        }
        output::note(format_args!("error: {self}"));
        if matches!(self, Self::Usage(_)) { 2 } else { 1 }
    }
}
