//! What can be wrong with a question to an index.

use std::fmt;

use super::limits::MAX_FACET_ATTRIBUTES;
use super::{Cancelled, IndexError};
use crate::query::measure::MAX_STEPS;
use crate::query::{PatternProblem, Place};
use crate::value::text::{DidYouMean, Quoted, is_control};
use crate::value::{Shape, Step};
use crate::{ErrorCategory, Id, Kind, Setting, Vocabulary};

/// A name or value that does not suit the index, and where the query's text has it.
#[derive(Debug, thiserror::Error)]
pub struct QueryError(Box<(QueryProblem, Option<Place>)>);

impl QueryError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self.problem() {
            QueryProblem::Cancelled(cause) => cause.category(),
            QueryProblem::BadPattern(PatternProblem::EndsInEscape) => ErrorCategory::BadQuery,
            QueryProblem::BadPattern(_) => ErrorCategory::Limit,
            QueryProblem::TooManyCombinations => ErrorCategory::Limit,
            QueryProblem::SumTooLarge { .. } | QueryProblem::MeasureSteps { steps: 1.. } => {
                ErrorCategory::Limit
            }
            QueryProblem::TooManyPeriods { .. } | QueryProblem::RetentionSize => {
                ErrorCategory::Limit
            }
            _ => ErrorCategory::BadQuery,
        }
    }

    /// The message, with settings named in `words`.
    pub fn message_in(&self, words: Vocabulary) -> String {
        let problem = self.problem();
        let aside = words.aside(match problem {
            QueryProblem::Unordered { is_id: true, .. } => &[],
            QueryProblem::Unordered { shape: Shape::One, .. }
            | QueryProblem::NotANumber { shape: Shape::One, .. } => &[Setting::Kind],
            QueryProblem::Unordered { .. } | QueryProblem::NotText { shape: Shape::List, .. } => {
                &[Setting::Kind, Setting::List]
            }
            QueryProblem::NotText { .. } | QueryProblem::NotADate { .. } => &[Setting::Kind],
            QueryProblem::NoTimeZone { .. } => &[Setting::TimeZone],
            QueryProblem::NoEvents => &[Setting::Events],
            QueryProblem::SumTooLarge { .. } => &[Setting::Kind],
            _ => &[],
        });
        match self.place() {
            Some(place) => format!("{problem}{aside}\n{place}"),
            None => format!("{problem}{aside}"),
        }
    }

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
        f.write_str(&self.message_in(Vocabulary::RUST))
    }
}

impl From<QueryProblem> for IndexError {
    fn from(problem: QueryProblem) -> Self {
        QueryError::new(problem, None).into()
    }
}

impl From<Cancelled> for IndexError {
    fn from(cause: Cancelled) -> Self {
        QueryProblem::Cancelled(cause).into()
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
        /// The names that it may be a typo for, nearest first.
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
        "{} is the id, not a tag or attribute; it can only be compared with =, IN or LIKE",
        Quoted(name)
    )]
    #[non_exhaustive]
    BareId {
        /// The id column's name.
        name: String,
    },
    /// An index without events is asked about them.
    #[error(
        "the index has no events; ask about its attributes, or read rows as events by naming their \
         time column"
    )]
    NoEvents,
    /// An attribute, a tag or the id of profiles stands where names are the events' columns.
    #[error(
        "{} belongs to profiles, not to events; test it outside the condition on events, as in \
         `{} … AND DID(…)`",
        Quoted(name),
        if name.starts_with('@') { name.clone() } else { spelled(name) }
    )]
    #[non_exhaustive]
    NotOfEvents {
        /// The name as given.
        name: String,
    },
    /// A column of events stands outside a measure.
    #[error(
        "{} belongs to events, not to profiles; put it in a measure, such as `DID({1} = …)`, \
         `DISTINCT({1})` or `MAX({1})`",
        Quoted(name),
        spelled(name)
    )]
    #[non_exhaustive]
    OnlyOfEvents {
        /// The name as given.
        name: String,
    },
    /// A measure stands in a condition on events.
    #[error(
        "a measure is about a profile, so it cannot stand in a condition on events; move it to \
         the query that chooses the profiles"
    )]
    MeasureAmongEvents,
    /// A `FUNNEL` has no step, or more than [`MAX_STEPS`].
    #[error("FUNNEL takes 1 to {MAX_STEPS} steps, not {steps}")]
    #[non_exhaustive]
    MeasureSteps {
        /// How many it has.
        steps: usize,
    },
    /// A profile's sum is past what its kind holds, so it cannot stand for an attribute.
    #[error(
        "a profile's {} is too large for its kind; leave that profile out by comparing the sum \
         in the query, or build with the column as floats",
        Quoted(measure)
    )]
    #[non_exhaustive]
    SumTooLarge {
        /// The measure, as given.
        measure: String,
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
        "{} is text or an id, and has no order, so it takes only =, !=, IN, LIKE and IS NULL; {}",
        Quoted(name),
        match shape {
            _ if *is_id => "to compare ids by size, copy them into another column",
            Shape::One => "if it holds numbers or dates, build with that kind",
            _ => "if its items are integers or dates, build it as a list of that kind",
        }
    )]
    #[non_exhaustive]
    Unordered {
        /// The attribute's name, or the id's.
        name: String,
        /// Whether it is the id.
        is_id: bool,
        /// Its shape.
        shape: Shape,
    },
    /// Something other than text is tested with `LIKE`.
    #[error(
        "{} is of kind {kind}, and LIKE takes text; use a range, or build with a kind of text",
        Quoted(name)
    )]
    #[non_exhaustive]
    NotText {
        /// The attribute's name.
        name: String,
        /// Its kind.
        kind: Kind,
        /// Its shape.
        shape: Shape,
    },
    /// Something other than dates or times is tested with `IN LAST`.
    #[error(
        "IN LAST takes dates or times, and {} has neither; if it should, build with that kind",
        Quoted(name)
    )]
    #[non_exhaustive]
    NotADate {
        /// The attribute's name, or the id's.
        name: String,
    },
    /// A `LIKE` pattern is malformed, or past a limit.
    #[error(transparent)]
    BadPattern(PatternProblem),
    /// The query of an edit has a `LIKE` pattern that no profile matches.
    #[error("no {holder} has {} LIKE {}; check the pattern", Quoted(attribute), Quoted(pattern))]
    #[non_exhaustive]
    UnmatchedPattern {
        /// What was searched: `profile` or `event`.
        holder: &'static str,
        /// The attribute's name, or the id's.
        attribute: String,
        /// The pattern as given.
        pattern: String,
    },
    /// Text or a list is to be summarized or ordered by.
    #[error(
        "{} holds {shape} of kind {kind}, not a number to sort by or summarize; count its values \
         with a facet, or {}",
        Quoted(name),
        match shape {
            Shape::One => "build with another kind",
            _ => "load each as an event of its own",
        }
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
    /// Both infinities are to be added up.
    #[error(
        "{} holds both inf and -inf, so it has no sum; leave one out with the query",
        Quoted(name)
    )]
    #[non_exhaustive]
    UndefinedSum {
        /// The attribute's name.
        name: String,
    },
    /// A step suits none of a facet's attributes.
    #[error(
        "the step {step} suits none of the attributes; numbers take a size above 0, \
         dates take whole days, day, week, month, quarter or year, and times also take hour"
    )]
    #[non_exhaustive]
    UnsuitableStep {
        /// The step.
        step: Step,
    },
    /// Two of a facet's steps are for the same attributes.
    #[error(
        "the steps {first} and {second} are for the same attributes; keep one, or name the \
        attribute that each is for"
    )]
    #[non_exhaustive]
    TwoSteps {
        /// The one that was given first.
        first: Step,
        /// The other.
        second: Step,
    },
    /// A step is for an attribute that the facet does not count by.
    #[error("{} has a step, but is not among the facet's attributes", Quoted(name))]
    #[non_exhaustive]
    StrayStep {
        /// The name, as given.
        name: String,
    },
    /// A facet is to be sorted by a sum or a mean, and has none.
    #[error("the facet has no {figure} to sort by; ask for the {figure} of an attribute")]
    #[non_exhaustive]
    NothingToSortBy {
        /// `sum` or `mean`.
        figure: &'static str,
    },
    /// A facet's base is of another index, which stores an attribute in another way.
    #[error(
        "the audience's index and the base's differ in the kind, scale or shape of {}; \
         build them with one schema",
        Quoted(name)
    )]
    #[non_exhaustive]
    BaseDisagrees {
        /// The attribute's name.
        name: String,
    },
    /// A facet is past [`Facet::MAX_ATTRIBUTES_WITH_MISSING`](super::Facet::MAX_ATTRIBUTES_WITH_MISSING).
    #[error(
        "a facet that counts missing values takes at most {} attributes, not {attributes}",
        super::limits::MAX_FACET_ATTRIBUTES_WITH_MISSING
    )]
    #[non_exhaustive]
    FacetWidthWithMissing {
        /// How many it has.
        attributes: usize,
    },
    /// A facet has no attribute, or more than [`Facet::MAX_ATTRIBUTES`](super::Facet::MAX_ATTRIBUTES).
    #[error("a facet takes 1 to {} attributes, not {attributes}", MAX_FACET_ATTRIBUTES)]
    #[non_exhaustive]
    FacetWidth {
        /// How many it has.
        attributes: usize,
    },
    /// A cross-tab of lists is past [`Facet::MAX_EXTRA_COMBINATIONS`](super::Facet::MAX_EXTRA_COMBINATIONS).
    #[error("the lists have too many combinations to count; narrow the audience, or cross fewer")]
    TooManyCombinations,
    /// A funnel has no step, or more than [`Funnel::MAX_STEPS`](super::Funnel::MAX_STEPS).
    #[error("a funnel takes 1 to {} steps, not {steps}", u32::BITS)]
    #[non_exhaustive]
    FunnelLength {
        /// How many it has.
        steps: usize,
    },
    /// The step of a trend or a retention does not suit the events' times.
    #[error(
        "the step {step} does not suit these events; dates take whole days, day, week, month, \
         quarter or year, and times also take hour"
    )]
    #[non_exhaustive]
    UnsuitablePeriod {
        /// The step.
        step: Step,
    },
    /// The events of a report span more than [`Trend::MAX_PERIODS`](super::Trend::MAX_PERIODS).
    #[error(
        "with the step {step}, these events span more than {} periods; take a longer step, or \
         limit their time in the condition",
        super::limits::MAX_PERIODS
    )]
    #[non_exhaustive]
    TooManyPeriods {
        /// The step.
        step: Step,
    },
    /// A retention is past [`Retention::MAX_CELLS`](super::Retention::MAX_CELLS), or has too many periods.
    #[error(
        "a retention table has at most {} periods and {} cells; ask for fewer periods, or take a \
         longer step",
        super::limits::MAX_PERIODS,
        super::limits::MAX_RETENTION_CELLS
    )]
    RetentionSize,
    /// The query of an edit has a value that no profile has.
    #[error(transparent)]
    UnknownValue(UnknownValue),
    /// The query of an edit has a `BETWEEN` whose first end is above its second.
    #[error(
        "the range of {} from {} to {} is reversed, so it holds nothing; put the smaller end first",
        Quoted(attribute),
        Quoted(low),
        Quoted(high)
    )]
    #[non_exhaustive]
    ReversedRange {
        /// The attribute's name.
        attribute: String,
        /// The first end, as given.
        low: String,
        /// The second end, as given.
        high: String,
    },
    /// A day or a time without an offset is asked of times whose zone is not known.
    #[error(
        "the times of {} were written with offsets from UTC, so its days and clock times depend on \
         the zone; name one, such as America/New_York or UTC",
        Quoted(attribute)
    )]
    #[non_exhaustive]
    NoTimeZone {
        /// The attribute's name.
        attribute: String,
    },
    /// A cursor is not the id of any profile.
    #[error("no profile has the id {}; continue after another, or from an offset", Quoted(&id.to_string()))]
    #[non_exhaustive]
    UnknownId {
        /// The id.
        id: Id,
    },
    /// Selections of two snapshots are to be combined.
    #[error(
        "the selections come from different snapshots; select both from one index, or combine by \
         the ids of one"
    )]
    DifferentSnapshots,
    /// The base that lifts compare with has no member.
    #[error("the base matches nobody, so there is nothing to compare with; widen its query")]
    EmptyBase,
    /// A [`Cancellation`](super::Cancellation) stopped the job.
    #[error(transparent)]
    Cancelled(Cancelled),
}

/// A name as a query spells it, safe to show on a terminal.
fn spelled(name: &str) -> String {
    crate::tag(name.replace(is_control, " ")).to_string()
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

/// A value or an id in a query that no profile has. It matches nobody, which may be a typo.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no {holder} has {} = {}{}", Quoted(attribute), Quoted(value), DidYouMean(nearest))]
#[non_exhaustive]
pub struct UnknownValue {
    /// `profile` or `event`.
    pub(super) holder: &'static str,
    /// The attribute's name, or the id column's.
    pub attribute: String,
    /// The value as given.
    pub value: String,
    /// The attribute's values that it may be a typo for, nearest first.
    pub nearest: Vec<String>,
}

impl UnknownValue {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        ErrorCategory::BadQuery
    }
}

impl Cancelled {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        ErrorCategory::Cancelled
    }
}
