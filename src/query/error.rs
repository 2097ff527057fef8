//! Why a text is not a query.

use std::fmt;
use std::ops::Range;

use super::{Place, Query};
use crate::ErrorCategory;
use crate::value::text::Quoted;

/// A text that is not a query, or a query past a limit.
///
/// It prints as one line, followed by an excerpt that points at the place.
///
/// ```
/// let error = ewah::Query::parse("city = NULL").unwrap_err();
/// assert_eq!(error.problem(), &ewah::query::Problem::ComparedWithNull);
/// assert_eq!(error.place().unwrap().to_string(), "city = NULL\n       ^^^^");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct SyntaxError(Box<(Problem, Option<Place>)>);

impl SyntaxError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self.problem() {
            Problem::TooLong(_) | Problem::TooDeep => ErrorCategory::Limit,
            _ => ErrorCategory::BadQuery,
        }
    }

    pub(super) fn new(problem: Problem, place: Option<Place>) -> Self {
        Self(Box::new((problem, place)))
    }

    #[cold]
    pub(super) fn at(problem: Problem, text: &str, span: Range<usize>) -> Self {
        Self::new(problem, Some(Place::new(text, span)))
    }

    /// What is wrong.
    pub fn problem(&self) -> &Problem {
        &self.0.0
    }

    /// Where it is wrong, unless the query as a whole is: empty, too long, or built too deep.
    pub fn place(&self) -> Option<&Place> {
        self.0.1.as_ref()
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let problem = self.problem();
        match self.place() {
            Some(place) => {
                let (line, column) = (place.line(), place.column());
                write!(f, "line {line}, column {column} of the query: {problem}\n{place}")
            }
            None => problem.fmt(f),
        }
    }
}

/// What is wrong with a query. Each message says how to put it right.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// There is nothing but white space.
    #[error("the query is empty; write `*` for everyone")]
    Empty,
    /// The text has this many bytes, which is over [`Query::MAX_TEXT_BYTES`].
    #[error("the query has {0} bytes, and the limit is {limit} MiB", limit = Query::MAX_TEXT_BYTES >> 20)]
    TooLong(usize),
    /// The nesting is over [`Query::MAX_DEPTH`].
    #[error("the query has more than {} levels of parentheses and NOTs", Query::MAX_DEPTH)]
    TooDeep,
    /// This character has no meaning outside quotes.
    #[error(
        "unexpected {} (U+{:04X}); a name that holds it takes \"double quotes\", and a value \
         either kind",
        Quoted(&.0.to_string()),
        u32::from(*.0)
    )]
    StrayCharacter(char),
    /// A symbol of another language or keyboard, such as `&&` or a curly quote.
    #[error("{} is not query syntax; write `{instead}`", Quoted(.found))]
    Lookalike {
        /// What was written.
        found: String,
        /// The symbol that it resembles.
        instead: &'static str,
    },
    /// A quote is opened and never closed.
    #[error("this quote is never closed; a quote inside quotes is doubled, as in 'O''Brien'")]
    UnclosedQuote,
    /// A parenthesis is opened and never closed.
    #[error("this `(` is never closed")]
    UnclosedParenthesis,
    /// A parenthesis is closed and was never opened.
    #[error("this `)` closes nothing")]
    UnopenedParenthesis,
    /// Two conditions, or two words of one name, stand side by side.
    #[error(
        "an operator such as AND, OR or `=` is missing here; a name with spaces takes \
         \"double quotes\""
    )]
    MissingOperator,
    /// A bare value is followed by another word.
    #[error(
        "a value with spaces takes quotes, as in 'New York'; otherwise AND, OR or a comma is \
         missing between these words"
    )]
    UnquotedSpace,
    /// `NULL` stands where a value belongs.
    #[error("nothing compares with NULL; write IS NULL or IS NOT NULL, or 'NULL' for the text")]
    ComparedWithNull,
    /// This keyword stands where a name belongs.
    #[error("expected a condition, found the keyword `{0}`; as a name it is written \"{0}\"")]
    KeywordAsName(String),
    /// This keyword stands where a value belongs.
    #[error("expected a value, found the keyword `{0}`; as a value it is written '{0}'")]
    KeywordAsValue(String),
    /// Text in single quotes stands where a name belongs.
    #[error("single quotes make a value; a name takes \"double quotes\"")]
    SingleQuotedName,
    /// A measure stands inside another.
    #[error(
        "a measure cannot stand inside another, where conditions are about one event; join the \
         two with AND"
    )]
    NestedMeasure,
    /// There are more placeholders than parameters.
    #[error("no value was given for this `?`; give one for each, or write '?' for the text")]
    NoParameter,
    /// This many parameters have no placeholder.
    #[error("the query has no `?` for {0} of the values; a `?` inside quotes is only text")]
    UnusedParameters(usize),
    /// A placeholder for one value was given a list, or one for values a bitmap.
    #[error("this `?` takes one value; a list goes after IN, and a bitmap in `@id IN ?`")]
    ListForValue,
    /// Something else stands where the grammar has few choices.
    #[error("expected {expected}, found {}", Quoted(.found))]
    Unexpected {
        /// What may stand there.
        expected: Expected,
        /// What does.
        found: String,
    },
    /// The text ends too early.
    #[error("expected {0}, but the query ends")]
    UnexpectedEnd(Expected),
}

/// What the grammar allows at some place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Expected {
    /// A tag, a comparison or a group.
    Condition,
    /// A value.
    Value,
    /// AND, OR or XOR.
    Operator,
    /// The `(` that starts a list.
    List,
    /// A list's next comma, or its end.
    CommaOrClose,
    /// The AND of a BETWEEN.
    And,
    /// IN, BETWEEN or LIKE, after a name and NOT.
    InOrBetween,
    /// The NULL that ends IS NULL or IS NOT NULL.
    Null,
    /// The number after AT LEAST.
    Count,
    /// The OF of an AT LEAST.
    Of,
    /// A test that ids allow.
    IdTest,
    /// The one character after ESCAPE.
    EscapeCharacter,
    /// The number after IN LAST.
    DayCount,
    /// The DAYS of an IN LAST.
    Days,
    /// The salt of `@bucket`, in its parentheses.
    Salt,
    /// A comparison that a bucket allows.
    BucketTest,
    /// What a bucket is compared with.
    BucketNumber,
    /// The column of events that a measure is of.
    Column,
    /// WHERE or `)`, after that column.
    Where,
    /// The window that ends a funnel.
    Window,
    /// The `)` that ends a measure.
    MeasureEnd,
    /// The comparison after a measure that is not true or false.
    MeasureTest,
    /// Nothing more, after a measure that stands as a name.
    MeasureAlone,
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Condition => "a tag or a comparison",
            Self::Value => "a value",
            Self::Operator => "AND, OR or XOR",
            Self::List => "a list in parentheses",
            Self::CommaOrClose => "`,` or `)`",
            Self::And => "AND between the two ends of the range",
            Self::InOrBetween => "IN, BETWEEN or LIKE after this NOT, or AND before it",
            Self::Null => "IS NULL or IS NOT NULL (other values take `=` or `!=`)",
            Self::Count => "a whole number after AT LEAST",
            Self::Of => "OF, as in AT LEAST 2 OF (a, b, c)",
            Self::IdTest => "`=`, `!=`, IN, NOT IN, LIKE or NOT LIKE after @id",
            Self::EscapeCharacter => "one character after ESCAPE, as in ESCAPE '!'",
            Self::DayCount => "a whole number of days, as in IN LAST 30 DAYS",
            Self::Days => "DAYS, as in IN LAST 30 DAYS",
            Self::Salt => "a salt in parentheses, as in @bucket('spring') < 10",
            Self::BucketTest => "a comparison, BETWEEN or IN, as in @bucket('spring') < 10",
            Self::BucketNumber => "a whole number, since the buckets are 0, 1, … 99",
            Self::Column => "a column of events, as in SUM(amount)",
            Self::Where => "WHERE or `)`, as in SUM(amount WHERE event = purchase)",
            Self::Window => {
                "WITHIN and a whole number of SECONDS, MINUTES, HOURS or DAYS, as in \
                 FUNNEL(a, b WITHIN 7 DAYS)"
            }
            Self::MeasureEnd => "the `)` that ends the measure",
            Self::MeasureTest => "a comparison after the measure, as in COUNT(*) >= 3",
            Self::MeasureAlone => "a measure without a comparison, as in COUNT(*)",
        })
    }
}
