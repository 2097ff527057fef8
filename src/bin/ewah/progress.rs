//! Reads data files, with a progress bar if standard error is a terminal.

use std::time::Duration;

use ewah::ingest::{IngestError, Options, Progress, Reader, Stage};
use indicatif::{ProgressBar, ProgressStyle};

use crate::failure::Result;
use crate::output::counted;

/// Gives `read` a reader that shows its progress.
pub fn reading<T>(
    options: &Options,
    read: impl FnOnce(Reader) -> std::result::Result<T, IngestError>,
) -> Result<T> {
    let bar = ProgressBar::no_length();
    let mut shown = None;
    let show = |progress: Progress| {
        if shown.replace(progress.stage) != Some(progress.stage) {
            bar.set_style(style(progress));
            bar.set_length(progress.total_bytes.unwrap_or(0));
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        bar.set_position(progress.bytes);
        bar.set_message(counted(progress.rows, "row"));
    };
    let outcome = read(Reader::new(options).on_progress(show));
    bar.finish_and_clear();
    Ok(outcome?)
}

fn style(progress: Progress) -> ProgressStyle {
    let template = match (progress.stage, progress.total_bytes) {
        (Stage::Reading, Some(_)) => "reading {wide_bar} {bytes}/{total_bytes}, {msg}, {eta} left",
        (Stage::Reading, None) => "reading {spinner} {bytes}, {msg}",
        _ => "indexing {spinner} {msg}",
    };
    ProgressStyle::with_template(template).expect("the templates are valid")
}
