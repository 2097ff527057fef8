//! What can go wrong in building or asking an index.

use std::fmt;
use std::path::{Path, PathBuf};

use super::layout::IndexFile;
use super::{Facet, Shape, Step, TagIndex};
use crate::query::{Place, SyntaxError};
use crate::value::text::{DidYouMean, Quoted};
use crate::{FileError, Id, Kind, Value};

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
    /// A profile was given two values for a one-valued attribute.
    #[error(transparent)]
    Conflict(Box<Conflict>),
    /// An id is empty.
    #[error("the id is missing; every profile needs one")]
    MissingId,
    /// A tag's or an attribute's name is empty.
    #[error("a tag or attribute needs a name that is not blank")]
    BlankName,
    /// There would be more than [`TagIndex::MAX_PROFILES`] profiles, or records in one batch.
    #[error("an index holds at most {} profiles; split them over several", TagIndex::MAX_PROFILES)]
    TooManyProfiles,
    /// There would be more than [`TagIndex::MAX_ATTRIBUTES`] attributes.
    #[error(
        "an index holds at most {} attributes; make the yes-or-no ones tags",
        TagIndex::MAX_ATTRIBUTES
    )]
    TooManyAttributes,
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
    /// A tag has the name of an attribute, or an attribute that of the id.
    #[error(
        "the name {} is taken twice; an attribute cannot share its name with a tag, the id or \
         another attribute, so choose another, or drop the old one first",
        Quoted(name)
    )]
    #[non_exhaustive]
    NameTaken {
        /// The shared name.
        name: String,
    },
    /// An attribute was given values that no one kind holds without loss.
    #[error(
        "{} holds {held} values, and {given} values do not fit beside them without loss; \
         build with one kind for all, as in --type NAME={}",
        Quoted(attribute),
        kind_for_both(*held, *given)
    )]
    #[non_exhaustive]
    MixedKinds {
        /// The attribute's name.
        attribute: String,
        /// Its kind so far.
        held: Kind,
        /// The kind that it was given.
        given: Kind,
    },
    /// An attribute was used both as one value and as a list.
    #[error(
        "{} holds {held}, but was given {given}; build with the same --list and --tags",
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
    /// A list was given an item that is neither text nor a date.
    #[error("the list {} was given a {kind}; lists hold text or dates", Quoted(attribute))]
    #[non_exhaustive]
    ListKind {
        /// The attribute's name.
        attribute: String,
        /// The item's kind.
        kind: Kind,
    },
    /// The parts of a merge take their ids from different columns, or only some have any.
    #[error(
        "its ids are {}, and the earlier ones {}; build all with the same --id",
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
    /// One part of a merge does not go with the others.
    #[error("{}: {cause}", path.as_ref().map_or_else(|| format!("part {}", part + 1), |path| path.display().to_string()))]
    #[non_exhaustive]
    InPart {
        /// Its place among the parts, from 0.
        part: usize,
        /// Its file, if it came from one.
        path: Option<PathBuf>,
        /// What is wrong.
        cause: Box<IndexError>,
    },
}

impl IndexError {
    pub(super) fn in_part(self, part: usize, file: &IndexFile) -> Self {
        let path = file.container().path().map(Path::to_owned);
        Self::InPart { part, path, cause: Box::new(self) }
    }
}

/// The `--type` that reads the cells of both kinds, if need be by rounding.
fn kind_for_both(held: Kind, given: Kind) -> Kind {
    match held.widen(given) {
        Some(Kind::Decimal | Kind::Float) => Kind::Float,
        _ if [held, given].contains(&Kind::Exact) => Kind::Exact,
        _ => Kind::Category,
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

/// Two different values for one profile's one-valued attribute.
#[derive(Debug, thiserror::Error)]
#[error("profile {} has two values for {}: {} and {}; make it a list, or let the last win (--last-wins)",
    Quoted(&id.to_string()), Quoted(attribute), Quoted(&values[0].to_string()), Quoted(&values[1].to_string()))]
#[non_exhaustive]
pub struct Conflict {
    /// The attribute's name.
    pub attribute: String,
    /// The profile.
    pub id: Id,
    /// The earlier value and the later.
    pub values: [Value; 2],
    /// The records that gave them, counted from 0.
    pub(crate) records: [u32; 2],
}

/// A name or value that does not suit the index, and where the query's text has it.
#[derive(Debug, thiserror::Error)]
pub struct QueryError(Box<(QueryProblem, Option<Place>)>);

impl QueryError {
    pub(crate) fn new(problem: QueryProblem, place: Option<Place>) -> Self {
        Self(Box::new((problem, place)))
    }

    /// What is wrong.
    pub fn problem(&self) -> &QueryProblem {
        &self.0.0
    }

    /// Where, if the query was parsed from text.
    pub fn place(&self) -> Option<&Place> {
        self.0.1.as_ref()
    }
}

impl fmt::Display for QueryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.problem().fmt(f)?;
        self.place().map_or(Ok(()), |place| write!(f, "\n{place}"))
    }
}

impl From<QueryProblem> for IndexError {
    fn from(problem: QueryProblem) -> Self {
        QueryError::new(problem, None).into()
    }
}

/// The cause of a [`QueryError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum QueryProblem {
    /// No tag or attribute has this name.
    #[error("no tag or attribute is named {}{}", Quoted(name), DidYouMean(nearest))]
    #[non_exhaustive]
    UnknownName {
        /// The name as given.
        name: String,
        /// The names that it may be a slip for, nearest first.
        nearest: Vec<String>,
    },
    /// An attribute that is not a flag stands alone, as if it were a tag.
    #[error(
        "{} is an attribute of kind {kind}, not a tag; in a query, compare it with a value, or add IS NOT NULL",
        Quoted(name)
    )]
    #[non_exhaustive]
    NotATag {
        /// The attribute's name.
        name: String,
        /// Its kind.
        kind: Kind,
    },
    /// The id column is used as a tag or an attribute.
    #[error(
        "{} is the id, not a tag or attribute; it can only be compared with = or IN",
        Quoted(name)
    )]
    #[non_exhaustive]
    BareId {
        /// The id column's name.
        name: String,
    },
    /// A value is not of its attribute's kind.
    #[error("{} is of kind {kind}, and {} is not {}", Quoted(attribute), Quoted(value), example(*kind))]
    #[non_exhaustive]
    WrongKind {
        /// The attribute's name.
        attribute: String,
        /// Its kind.
        kind: Kind,
        /// The value as given.
        value: String,
    },
    /// Text or the id is compared by order.
    #[error(
        "{} is text or an id, and has no order, so it takes only =, !=, IN and IS NULL; \
        --type sets a column's kind",
        Quoted(name)
    )]
    #[non_exhaustive]
    Unordered {
        /// The attribute's name, or the id's.
        name: String,
    },
    /// Text or a list is to be summarized or ordered by.
    #[error(
        "{} holds {shape} of kind {kind}, not a number; a facet counts its values, and --type sets a kind",
        Quoted(name)
    )]
    #[non_exhaustive]
    NotANumber {
        /// The attribute's name.
        name: String,
        /// Its kind.
        kind: Kind,
        /// Its shape.
        shape: Shape,
    },
    /// Dates or times are to be added up.
    #[error("{} is of kind {kind}, which has no sum; its stats have a mean", Quoted(name))]
    #[non_exhaustive]
    NoSum {
        /// The attribute's name.
        name: String,
        /// Its kind.
        kind: Kind,
    },
    /// A step suits none of a facet's attributes.
    #[error(
        "the step {step} suits none of the attributes; numbers take a size above 0, \
         and dates and times take whole days, month or year"
    )]
    #[non_exhaustive]
    UnsuitableStep {
        /// The step.
        step: Step,
    },
    /// A facet has no attribute, or more than [`Facet::MAX_ATTRIBUTES`].
    #[error("a facet takes 1 to {} attributes, not {attributes}", Facet::MAX_ATTRIBUTES)]
    #[non_exhaustive]
    FacetWidth {
        /// How many it has.
        attributes: usize,
    },
    /// A cross-tab of lists is past [`Facet::MAX_EXTRA_COMBINATIONS`].
    #[error("the lists have too many combinations to count; narrow the audience, or cross fewer")]
    TooManyCombinations,
    /// The query of an edit has a value that no profile has.
    #[error(transparent)]
    UnknownValue(UnknownValue),
    /// A cursor is not the id of any profile.
    #[error("no profile has the id {}; continue after another, or from an offset", Quoted(&id.to_string()))]
    #[non_exhaustive]
    UnknownId {
        /// The id.
        id: Id,
    },
}

fn example(kind: Kind) -> &'static str {
    match kind {
        Kind::Flag => "true or false",
        Kind::Int | Kind::Decimal | Kind::Float => "a number such as 42 or 99.5",
        Kind::Date | Kind::Time => {
            "a date such as 2026-03-01 or a time such as 2026-03-01T09:30:00Z"
        }
        Kind::Category | Kind::Exact => "text",
    }
}

/// A value or an id in a query that no profile has. It matches nobody, which may be a slip.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no profile has {} = {}{}", Quoted(attribute), Quoted(value), DidYouMean(nearest))]
#[non_exhaustive]
pub struct UnknownValue {
    /// The attribute's name, or the id column's.
    pub attribute: String,
    /// The value as given.
    pub value: String,
    /// The attribute's values that it may be a slip for, nearest first.
    pub nearest: Vec<String>,
}
