//! The index against oracles, and against bad queries and bad files.
//!
//! `table` and `filter` model the data and the queries without using the index; `random` makes both.

mod buckets;
mod cancellation;
mod check;
mod errors;
mod events;
mod explain;
mod extremes;
mod facets;
mod faults;
mod files;
mod filter;
mod fixtures;
mod format;
mod grouping;
mod infinities;
mod large;
mod listing;
mod matcher;
mod matcher_records;
mod patterns;
mod portraits;
mod profiles;
mod random;
mod recent;
mod repair;
mod selections;
mod sqlite;
mod stats;
mod survey;
mod table;
mod threads;
mod typos;
mod values;
mod zones;

use ewah::index::{Builder, Facet, IndexError, QueryProblem, Selection};
use ewah::{TagIndex, Value};

/// The index of the profiles that `fill` adds.
fn index_of(fill: impl FnOnce(&mut Builder) -> Result<(), IndexError>) -> TagIndex {
    let mut builder = TagIndex::builder();
    fill(&mut builder).unwrap();
    builder.build().unwrap()
}

/// Profiles from 1 on, each with one value of `c`.
fn column(values: impl IntoIterator<Item = impl Into<Value>>) -> TagIndex {
    index_of(|builder| {
        (1..).zip(values).try_for_each(|(id, value)| builder.profile(id)?.set("c", value).map(drop))
    })
}

/// Each row of a facet, as in `Oslo 30: 2`.
fn facet_lines(audience: &Selection, facet: Facet) -> Vec<String> {
    let rows = audience.facet(&facet).unwrap().map(Result::unwrap);
    let bins = |bins: &[_]| Vec::from_iter(bins.iter().map(ToString::to_string)).join(" ");
    rows.map(|row| format!("{}: {}", bins(&row.bins), row.count)).collect()
}

/// Whether `result` is an error with a problem that `is_expected`.
fn is_refused<T>(result: Result<T, IndexError>, is_expected: fn(&QueryProblem) -> bool) -> bool {
    matches!(result, Err(IndexError::Query(error)) if is_expected(error.problem()))
}

/// The same profiles in two to seven parts.
fn in_parts(index: &ewah::TagIndex, rng: &mut fastrand::Rng) -> ewah::Dataset {
    ewah::Dataset::from(index).with_parts(rng.usize(2..8).try_into().unwrap()).unwrap()
}
