//! Progress bars, which show only if standard error is a terminal.

use std::fmt::Display;
use std::time::Duration;

use ewah::bulk;
use ewah::ingest::{IngestError, Options, Progress, Reader, Stage};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::cli::failure::Result;
use crate::cli::output::{self, counted};

/// Gives `read` a reader that shows its progress.
pub fn reading<T>(
    options: &Options,
    read: impl FnOnce(Reader) -> std::result::Result<T, IngestError>,
) -> Result<T> {
    let bar = ProgressBar::no_length();
    let mut shown = None;
    let show = |progress: Progress| {
        if shown.replace(progress.stage) != Some(progress.stage) {
            start_stage(&bar, template(progress), progress.total_bytes);
        }
        bar.set_position(progress.bytes);
        bar.set_message(counted(progress.rows, "row"));
    };
    let outcome = read(Reader::new(options).on_progress(show));
    bar.finish_and_clear();
    Ok(outcome?)
}

/// Shows a spinner while `build` runs.
pub fn indexing<T>(build: impl FnOnce() -> T) -> T {
    let bar = ProgressBar::no_length();
    start_stage(&bar, "indexing {spinner} {elapsed}", None);
    let outcome = build();
    bar.finish_and_clear();
    outcome
}

fn template(progress: Progress) -> &'static str {
    match (progress.stage, progress.total_bytes) {
        (Stage::Reading, Some(_)) => "reading {wide_bar} {bytes}/{total_bytes}, {msg}, {eta} left",
        (Stage::Reading, None) => "reading {spinner} {bytes}, {msg}",
        _ => "indexing {spinner} {msg}",
    }
}

/// The bar of a bulk job. It is cleared when dropped.
pub struct JobBar(ProgressBar);

impl JobBar {
    pub fn new() -> Self {
        Self(ProgressBar::no_length())
    }

    pub fn report(&self) -> impl FnMut(bulk::Progress) + Send + use<> {
        let (bar, mut shown) = (self.0.clone(), None);
        move |progress| {
            if shown.replace(progress.stage) != Some(progress.stage) {
                bar.set_message(match progress.stage {
                    bulk::Stage::Sizing => "sizing",
                    bulk::Stage::Reading => "reading",
                    _ => "counting",
                });
                let template = match progress.total_bytes {
                    Some(_) => {
                        "{msg} {wide_bar} {bytes}/{total_bytes}, {bytes_per_sec}, {eta} left"
                    }
                    None => "{msg} {spinner} {bytes}, {bytes_per_sec}",
                };
                start_stage(&bar, template, progress.total_bytes);
            }
            bar.set_position(progress.bytes);
        }
    }

    pub fn note(&self, text: impl Display) {
        self.0.suspend(|| output::note(text));
    }

    pub fn hide(&self) {
        if !self.0.is_hidden() {
            self.0.finish_and_clear();
            self.0.set_draw_target(ProgressDrawTarget::hidden());
        }
    }
}

impl Drop for JobBar {
    fn drop(&mut self) {
        self.hide();
    }
}

fn start_stage(bar: &ProgressBar, template: &str, total_bytes: Option<u64>) {
    bar.set_style(ProgressStyle::with_template(template).expect("the templates are valid"));
    bar.set_length(total_bytes.unwrap_or(0));
    bar.reset();
    bar.enable_steady_tick(Duration::from_millis(100));
}
