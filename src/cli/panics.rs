//! Keeps quiet about panics that are caught.
//!
//! The `parquet` crate meets some damage with a panic, which the library turns into an error. The
//! default hook would have printed it by then, as if ewah had crashed.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::panic::{self, UnwindSafe};
use std::sync::{Mutex, PoisonError};

use crate::cli::output;

static REPORTS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Runs `work`, and prints the reports of its panics only if one of them ends it.
pub fn report_uncaught<T>(work: impl FnOnce() -> T + UnwindSafe) -> T {
    let reports = || REPORTS.lock().unwrap_or_else(PoisonError::into_inner);
    panic::set_hook(Box::new(move |panic| {
        let trace =
            Some(Backtrace::capture()).filter(|it| it.status() == BacktraceStatus::Captured);
        reports().push(format!("{panic}\n{}", trace.map(|it| it.to_string()).unwrap_or_default()));
    }));
    panic::catch_unwind(work).unwrap_or_else(|payload| {
        reports().iter().for_each(output::note);
        panic::resume_unwind(payload)
    })
}
