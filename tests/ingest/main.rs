//! Data files become the index that their author meant, or get an error that says why not.

mod csv;
mod doubts;
mod equivalence;
mod json;
mod kinds;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod public_data;
mod sources;
mod spellings;
mod tables;
mod threads;
mod update;
mod workbooks;

use ewah::ingest::{IngestError, Options, Reader, Summary};
use ewah::{Source, TagIndex};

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
    let message = try_read(csv, options).map(|(_, summary)| summary).unwrap_err().to_string();
    assert!(message.starts_with(expected), "{message}");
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
    summary.warnings.iter().map(ToString::to_string).collect()
}
