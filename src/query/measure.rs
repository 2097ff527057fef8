//! Measures: values of a profile that are worked out from its events.
//!
//! Inside a measure, names are the columns of events, and [`Query::everyone`] is every event. A
//! measure takes the tests of an attribute, and prints as the name that facets, stats and rows take.
//! One inside another is refused when the query is used.
//!
//! ```
//! use ewah::attr;
//! use ewah::query::measure::{did, sum};
//!
//! let spend = sum("amount", attr("event").eq("purchase"));
//! assert_eq!(spend.to_string(), "SUM(amount WHERE event = purchase)");
//!
//! let query = spend.gt(500) & !did(attr("event").eq("refund"));
//! assert!(query.to_string().ends_with("> 500 AND NOT DID(event = refund)"));
//! ```

use std::time::Duration;

use super::node::MeasureNode;
use super::tree::{Aggregate, Measure, Word};
use super::{Attr, Query};

/// The most steps that a [`funnel`] can have.
pub const MAX_STEPS: usize = 32;

/// `DID(events)`: the profiles that have such an event.
pub fn did(events: Query) -> Query {
    Query::built(over(events, Measure::Did).map(|measure| measure.tested(None)))
}

/// `COUNT(events)`: how many such events a profile has.
pub fn count(events: Query) -> Attr {
    Attr::of_measure(over(events, Measure::Count))
}

/// `DAYS(events)`: on how many local dates a profile has such an event.
pub fn days(events: Query) -> Attr {
    Attr::of_measure(over(events, Measure::Days))
}

/// `DISTINCT(column WHERE events)`: how many different values such events have.
pub fn distinct(column: impl Into<String>, events: Query) -> Attr {
    aggregate(Aggregate::Distinct, Word::built(column), events)
}

/// `SUM(column WHERE events)`: the exact sum, which is 0 without a value.
pub fn sum(column: impl Into<String>, events: Query) -> Attr {
    aggregate(Aggregate::Sum, Word::built(column), events)
}

/// `MIN(column WHERE events)`: the smallest number or the earliest time, if there is any.
pub fn min(column: impl Into<String>, events: Query) -> Attr {
    aggregate(Aggregate::Min, Word::built(column), events)
}

/// `MAX(column WHERE events)`: the largest number or the latest time, if there is any.
pub fn max(column: impl Into<String>, events: Query) -> Attr {
    aggregate(Aggregate::Max, Word::built(column), events)
}

/// `AVG(column WHERE events)`: the mean of the numbers or times, if there are any.
pub fn avg(column: impl Into<String>, events: Query) -> Attr {
    aggregate(Aggregate::Avg, Word::built(column), events)
}

/// `FUNNEL(steps WITHIN window)`: how many of the steps a profile took in turn, within the whole
/// seconds of `window`. A query that is used must have 1 to [`MAX_STEPS`] of them.
pub fn funnel(steps: impl IntoIterator<Item = Query>, window: Duration) -> Attr {
    let steps: Option<Vec<_>> = steps.into_iter().map(|step| step.root).collect();
    Attr::of_measure(steps.map(|steps| MeasureNode::funnel(steps, window.as_secs())))
}

fn aggregate(aggregate: Aggregate, column: Word, events: Query) -> Attr {
    Attr::of_measure(over(events, |events| Measure::Of(aggregate, column, events)))
}

fn over(events: Query, measure: impl FnOnce(super::Expr) -> Measure) -> Option<MeasureNode> {
    events.root.map(|events| MeasureNode::over(events, measure))
}
