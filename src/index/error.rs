//! What can go wrong in building or asking an index.

use std::fmt;
use std::path::{Path, PathBuf};

use super::limits::{MAX_ATTRIBUTES, MAX_PROFILES};
use super::value_error::kind_for_both;
use super::{Conflict, EventProblem, Misfit, QueryError};
use crate::batch::{BatchError, CellError, CellProblem, SchemaError};
use crate::query::SyntaxError;
use crate::store::{Container, Refusal};
use crate::value::Shape;
use crate::value::text::{DidYouMean, Quoted, nearest};
use crate::{
    AttributeSchema, ErrorCategory, FileError, Id, IdMatching, Kind, Setting, TimeZone, Value,
    Vocabulary,
};

/// Why an index could not be built, read or asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum IndexError {
    /// The index file could not be read or written, or is damaged.
    #[error(transparent)]
    File(#[from] FileError),
    /// The query does not parse.
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    /// A name or a value does not suit this index.
    #[error(transparent)]
    Query(#[from] QueryError),
    /// A batch, or one of its cells, does not fit.
    #[error(transparent)]
    Batch(#[from] BatchError),
    /// No index can have the schema.
    #[error(transparent)]
    Schema(#[from] SchemaError),
    /// Events cannot be stored.
    #[error(transparent)]
    Events(#[from] EventProblem),
    /// A value is one that no attribute can hold.
    #[error("the value for {}: {problem}", Quoted(attribute))]
    #[non_exhaustive]
    Value {
        /// The attribute's name.
        attribute: String,
        /// What is wrong.
        problem: CellProblem,
    },
    /// An index whose schema is fixed would gain an attribute.
    #[error(
        "the schema is fixed, and has no attribute {}; leave it out, or build again with a schema \
         that has it{}",
        Quoted(name),
        DidYouMean(suggestions)
    )]
    #[non_exhaustive]
    NotInSchema {
        /// The attribute's name.
        name: String,
        /// The attributes that it may be a typo for.
        suggestions: Vec<String>,
    },
    /// A part of a merge has an attribute that does not fit the fixed schema of another.
    #[error(
        "it holds {} as {}, where a fixed schema has {}; build all parts with one schema",
        Quoted(&given.name),
        Form(given),
        Form(held)
    )]
    #[non_exhaustive]
    OutsideSchema {
        /// The attribute in the fixed schema.
        held: Box<AttributeSchema>,
        /// The attribute in this part.
        given: Box<AttributeSchema>,
    },
    /// A profile was given two values for a one-valued attribute.
    #[error(transparent)]
    Conflict(Box<Conflict>),
    /// An id is empty.
    #[error("the id is missing; every profile needs one")]
    MissingId,
    /// A change that is [only for a profile that exists](super::Editor::existing_only) found none.
    #[error("no profile has the id {}, and this change may not add one", Quoted(&id.to_string()))]
    #[non_exhaustive]
    UnknownId {
        /// The id that the change has.
        id: Id,
    },
    /// A [`SharedIndex`](super::SharedIndex) kept its old snapshot.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// A tag's or an attribute's name is empty.
    #[error("a tag or attribute needs a name that is not blank")]
    BlankName,
    /// There would be more than [`TagIndex::MAX_PROFILES`](crate::TagIndex::MAX_PROFILES) profiles, or records in one batch.
    #[error("an index holds at most {} profiles; split them over several", MAX_PROFILES)]
    TooManyProfiles,
    /// There would be more than [`TagIndex::MAX_ATTRIBUTES`](crate::TagIndex::MAX_ATTRIBUTES) attributes.
    #[error("an index holds at most {} attributes; make the yes-or-no ones tags", MAX_ATTRIBUTES)]
    TooManyAttributes,
    /// A dataset would have more parts than it can.
    #[error("a dataset has at most {most} parts; ask for fewer")]
    #[non_exhaustive]
    TooManyParts {
        /// The limit.
        most: usize,
    },
    /// The system would not grant the memory that a job over all profiles may need.
    #[error(
        "this may need {} MiB of memory, which is not available; use a larger machine, or split \
         the profiles over several indexes",
        bytes.div_ceil(1 << 20)
    )]
    #[non_exhaustive]
    OutOfMemory {
        /// What was asked for.
        bytes: u64,
    },
    /// A tag has the name of a flag, or an attribute that of the id.
    #[error(
        "the name {} is taken twice; an attribute cannot share its name with the id or another \
         attribute, nor a flag with a tag, so choose another, or drop the old one first",
        Quoted(name)
    )]
    #[non_exhaustive]
    NameTaken {
        /// The shared name.
        name: String,
    },
    /// Something is to be renamed to a name that the index has.
    #[error(
        "the index already has the name {}; choose another, or first drop or rename what has it",
        Quoted(name)
    )]
    #[non_exhaustive]
    NameInUse {
        /// The new name.
        name: String,
    },
    /// The id column is to be dropped or renamed.
    #[error(
        "{} is the id, and only attributes and tags can be dropped or renamed; build again to \
         change it",
        Quoted(name)
    )]
    #[non_exhaustive]
    NamesTheId {
        /// The id column's name.
        name: String,
    },
    /// An attribute was given values that no one kind holds without loss.
    #[error(
        "{} holds {held} values, and {given} values do not fit beside them without loss; \
         declare one kind for all, such as {}",
        Quoted(attribute),
        kind_for_both(*held, *given)
    )]
    #[non_exhaustive]
    MixedKinds {
        /// The attribute's name.
        attribute: String,
        /// Its shape.
        shape: Shape,
        /// Its kind so far.
        held: Kind,
        /// The kind that it was given.
        given: Kind,
    },
    /// A profile's value would be lost or rounded in its attribute.
    #[error(transparent)]
    Misfit(Box<Misfit>),
    /// An attribute whose kind was declared was given a column of another kind.
    #[error(
        "{} is declared {declared}, but was given {given} values; declare the same kind for \
         every input",
        Quoted(attribute)
    )]
    #[non_exhaustive]
    DeclaredKind {
        /// The attribute's name.
        attribute: String,
        /// Its kind.
        declared: Kind,
        /// The kind that it was given.
        given: Kind,
    },
    /// An attribute was used both as one value and as a list.
    #[error(
        "{} holds {held}, but was given {given}; give it the same shape in every input",
        Quoted(attribute)
    )]
    #[non_exhaustive]
    MixedShapes {
        /// The attribute's name.
        attribute: String,
        /// Its shape so far.
        held: Shape,
        /// The shape that it was given.
        given: Shape,
    },
    /// A list was given an item that is not text, an integer or a date.
    #[error(
        "the list {} was given a {kind}; lists hold text, integers or dates",
        Quoted(attribute)
    )]
    #[non_exhaustive]
    ListKind {
        /// The attribute's name.
        attribute: String,
        /// The item's kind.
        kind: Kind,
    },
    /// Only some of the parts of a merge have ids.
    #[error(
        "its ids are {}, and the earlier ones {}; build all with an id column, or none",
        IdSource(given),
        IdSource(held)
    )]
    #[non_exhaustive]
    MixedIds {
        /// The earlier parts' id column.
        held: Option<String>,
        /// This part's.
        given: Option<String>,
    },
    /// E-mail addresses are ids in any letter case on one side of a merge or an update, and as
    /// spelled on the other.
    #[error(
        "its ids match e-mail addresses {}; build again with the usual matching those that have \
         exact ids or are of format version 1, or build all with exact ids",
        match given {
            IdMatching::Usual => "in any letter case, and the others only as spelled",
            IdMatching::Exact => "only as spelled, and the others in any letter case",
        }
    )]
    #[non_exhaustive]
    MixedIdMatching {
        /// The rule of this part or update.
        given: IdMatching,
    },
    /// The parts of a merge have different time zones.
    #[error(
        "its time zone is {given}, and the earlier ones' is {held}; build all with the same \
         time zone"
    )]
    #[non_exhaustive]
    MixedTimeZones {
        /// The earlier parts' zone.
        held: TimeZone,
        /// This part's.
        given: TimeZone,
    },
    /// An edit would remove every profile, by a query other than `*`.
    #[error(
        "the query matches every profile ({profiles}); to delete them all, use the query `*`, or \
         give their ids"
    )]
    #[non_exhaustive]
    DeletesEveryone {
        /// How many there are.
        profiles: u64,
    },
    /// One part of a merge does not go with the others.
    #[error("{}: {cause}", part_name(*part, path.as_deref()))]
    #[non_exhaustive]
    InPart {
        /// Its place among the parts, from 0.
        part: usize,
        /// Its file, if it came from one.
        path: Option<PathBuf>,
        /// What is wrong.
        #[source]
        cause: Box<IndexError>,
    },
}

impl From<CellError> for IndexError {
    fn from(error: CellError) -> Self {
        Self::Batch(error.into())
    }
}

impl IndexError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self {
            Self::File(error) => error.category(),
            Self::Syntax(error) => error.category(),
            Self::Query(error) => error.category(),
            Self::Batch(error) => error.category(),
            Self::Schema(error) => error.category(),
            Self::Events(problem) => problem.category(),
            Self::Refused(refusal) => refusal.category(),
            Self::InPart { cause, .. } => cause.category(),
            Self::TooManyProfiles
            | Self::TooManyAttributes
            | Self::TooManyParts { .. }
            | Self::OutOfMemory { .. } => ErrorCategory::Limit,
            Self::DeletesEveryone { .. } | Self::NamesTheId { .. } => ErrorCategory::BadQuery,
            Self::Value { .. }
            | Self::NotInSchema { .. }
            | Self::OutsideSchema { .. }
            | Self::Conflict(_)
            | Self::MissingId
            | Self::UnknownId { .. }
            | Self::BlankName
            | Self::NameTaken { .. }
            | Self::NameInUse { .. }
            | Self::MixedKinds { .. }
            | Self::Misfit(_)
            | Self::DeclaredKind { .. }
            | Self::MixedShapes { .. }
            | Self::ListKind { .. }
            | Self::MixedIds { .. }
            | Self::MixedIdMatching { .. }
            | Self::MixedTimeZones { .. } => ErrorCategory::BadData,
        }
    }

    /// The message, with settings named in `words`.
    pub fn message_in(&self, words: Vocabulary) -> String {
        let advice = match self {
            Self::Query(error) => return error.message_in(words),
            Self::Batch(error) => return error.message_in(words),
            Self::InPart { part, path, cause } => {
                return format!(
                    "{}: {}",
                    part_name(*part, path.as_deref()),
                    cause.message_in(words)
                );
            }
            Self::Value { problem, .. } => problem.advice_in(words),
            Self::MixedKinds { shape: Shape::List, held, given, .. } => {
                words.aside_list_of(kind_for_both(*held, *given))
            }
            Self::MixedKinds { held, given, .. } => {
                words.aside_set(Setting::Kind, kind_for_both(*held, *given))
            }
            Self::Misfit(misfit) => words.aside_set(Setting::Kind, misfit.better_kind()),
            Self::DeclaredKind { declared, .. } => words.aside_set(Setting::Kind, declared),
            Self::MixedShapes { .. } => words.aside(&[Setting::List, Setting::Tags]),
            Self::MixedIds { .. } => words.aside(&[Setting::Id]),
            Self::MixedIdMatching { .. } => words.aside_set(Setting::Kind, Kind::Exact),
            Self::MixedTimeZones { .. } => words.aside(&[Setting::TimeZone]),
            Self::Events(EventProblem::Repeated { .. }) => {
                words.aside_set(Setting::Repeats, "keep|skip")
            }
            Self::Conflict(_) | Self::Events(EventProblem::SameEventId { .. }) => {
                words.aside(&[Setting::LastWins])
            }
            _ => String::new(),
        };
        format!("{self}{advice}")
    }

    pub(super) fn not_in_schema(
        name: &str,
        known: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        let mut suggestions = nearest(name, known);
        suggestions.retain(|known| !known.is_empty() && known != name);
        Self::NotInSchema { name: name.to_owned(), suggestions }
    }

    pub(super) fn misfit(attribute: &str, kind: Kind, id: Id, value: Value) -> Self {
        Self::Misfit(Box::new(Misfit { attribute: attribute.to_owned(), kind, id, value }))
    }

    /// For an error from a log's table, whose ids only number the events and are no profile's.
    pub(super) fn among_events(self) -> Self {
        match self {
            Self::Misfit(misfit) => {
                let Misfit { attribute: column, kind, value, .. } = *misfit;
                EventProblem::Misfit { column, kind, value: value.to_string() }.into()
            }
            Self::Conflict(conflict) => {
                let values = conflict.values.each_ref().map(Value::to_string);
                EventProblem::TwoValues { column: conflict.attribute, values }.into()
            }
            Self::InPart { part, path, cause } => {
                Self::InPart { part, path, cause: Box::new(cause.among_events()) }
            }
            other => other,
        }
    }

    pub(super) fn in_part(self, part: usize, container: &Container) -> Self {
        let path = container.path().map(Path::to_owned);
        Self::InPart { part, path, cause: Box::new(self) }
    }
}

fn part_name(part: usize, path: Option<&Path>) -> String {
    path.map_or_else(|| format!("part {}", part + 1), |path| path.display().to_string())
}

/// An attribute's kind, scale and shape.
struct Form<'a>(&'a AttributeSchema);

impl fmt::Display for Form<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self.0 {
            AttributeSchema { kind: Kind::Decimal, scale, .. } => {
                write!(f, "decimal (scale {scale})")
            }
            AttributeSchema { kind, shape: Shape::One, .. } => kind.fmt(f),
            AttributeSchema { kind, shape, .. } => write!(f, "{kind} ({shape})"),
        }
    }
}

struct IdSource<'a>(&'a Option<String>);

impl fmt::Display for IdSource<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(column) => write!(f, "from the column {}", Quoted(column)),
            None => f.write_str("from no column"),
        }
    }
}
