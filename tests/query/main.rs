//! The query language: what text means, how it is refused, and its limits.

mod errors;
mod grammar;
mod limits;
mod parameters;
mod round_trip;

use ewah::Query;

#[track_caller]
fn parse(text: &str) -> Query {
    Query::parse(text).unwrap_or_else(|error| panic!("{error}"))
}
