//! The event log, and the questions that it answers.

mod edits;
#[cfg(feature = "ingest")]
mod measures;
mod report_cases;
mod reports;
