//! Data files become the index that their author meant, or get an error that says why not.

mod csv;
mod doubts;
mod equivalence;
mod errors;
#[path = "../../src/cli/flags.rs"]
mod flags;
mod headers;
mod ids;
#[cfg(feature = "parquet")]
mod int_lists;
mod json;
mod kinds;
mod lists;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod public_data;
#[cfg(feature = "serde")]
mod schema;
mod sources;
mod spellings;
mod tables;
mod threads;
mod times;
mod totals;
mod update;
mod update_guards;
mod values;
mod workbooks;

use ewah::ingest::{IngestError, Options, Reader, Summary};
use ewah::{Source, TagIndex};
use flags::FLAGS;

fn try_read(csv: impl AsRef<[u8]>, options: &Options) -> Result<(TagIndex, Summary), IngestError> {
    Reader::new(options).read([Source::reader("data.csv", csv.as_ref())])
}

#[track_caller]
fn read(csv: impl AsRef<[u8]>, options: &Options) -> (TagIndex, Summary) {
    try_read(csv, options).unwrap()
}

/// Checks that reading fails with a message that starts with `expected`.
#[track_caller]
fn assert_refused(csv: impl AsRef<[u8]>, options: &Options, expected: &str) {
    let error = try_read(csv, options).map(|(_, summary)| summary).unwrap_err();
    assert!(error.message_in(FLAGS).starts_with(expected), "{error}");
    errors::assert_names_no_flag(&error);
}

/// A sample of what some program writes.
fn case(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/cases/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Checks that reading fails on this line, with a message that names this way out as the
/// command would.
#[track_caller]
fn assert_stops(csv: impl AsRef<[u8]>, options: &Options, line: u64, way_out: &str) {
    let error = try_read(csv, options).map(|(_, summary)| summary).unwrap_err();
    assert_eq!(error.location().and_then(|location| location.line), Some(line), "{error}");
    assert!(error.message_in(FLAGS).contains(way_out), "{error}");
    errors::assert_names_no_flag(&error);
}

fn try_update(
    index: &TagIndex,
    csv: impl AsRef<[u8]>,
    options: &Options,
) -> Result<(TagIndex, Summary), IngestError> {
    Reader::new(options).update(index, [Source::reader("new.csv", csv.as_ref())])
}

fn try_append(
    index: &TagIndex,
    csv: impl AsRef<[u8]>,
    options: &Options,
) -> Result<(TagIndex, Summary), IngestError> {
    Reader::new(options).append(index, [Source::reader("new.csv", csv.as_ref())])
}

/// The values of one profile's attribute, sorted and separated by slashes.
#[track_caller]
fn values(index: &TagIndex, id: impl Into<ewah::Id>, name: &str) -> String {
    let entries = index.profile(id).unwrap().unwrap().entries;
    let values = entries.into_iter().filter(|entry| entry.name == name).flat_map(|it| it.values);
    let mut values = Vec::from_iter(values.map(|value| value.to_string()));
    values.sort();
    values.join("/")
}

/// The ids that match, separated by spaces.
#[track_caller]
fn ids<'q>(index: &TagIndex, query: impl ewah::query::IntoQuery<'q>) -> String {
    let selection = index.select(query).unwrap();
    selection.ids().map(|id| id.unwrap().to_string()).collect::<Vec<_>>().join(" ")
}

fn names(summary: &Summary) -> Vec<&str> {
    summary.columns.iter().map(|column| column.name.as_str()).collect()
}

fn warnings(summary: &Summary) -> Vec<String> {
    for warning in &summary.warnings {
        errors::assert_names_no_flag(warning);
    }
    summary.warnings.iter().map(|warning| warning.message_in(FLAGS)).collect()
}
