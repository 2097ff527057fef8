//! What a job tells of its work, during it and after.

use std::sync::Mutex;

use super::lock;
use crate::sys::progress::{Progress, Stage};

/// What a finished [`Job`](super::Job) did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The lines that had too few fields, or were blank where integers were read.
    pub skipped_lines: u64,
    /// The bytes written to temporary files.
    pub spilled_bytes: u64,
    /// The most times that any line was spilled: 0 if all fitted in memory, and more than 1 if a
    /// partition had to be split again.
    pub spill_levels: u32,
}

pub(super) type Report<'a> = Box<dyn FnMut(Progress) + Send + 'a>;

/// Passes the progress of several threads on to one report.
pub(super) struct Meter<'a>(Mutex<(Progress, Report<'a>)>);

impl<'a> Meter<'a> {
    pub(super) fn new(report: Report<'a>) -> Self {
        Self(Mutex::new((Progress::default(), report)))
    }

    pub(super) fn start(&self, stage: Stage, total_bytes: Option<u64>) {
        lock(&self.0).0 = Progress { stage, total_bytes, ..Progress::default() };
        self.advance(0);
    }

    pub(super) fn advance(&self, bytes: u64) {
        let (progress, report) = &mut *lock(&self.0);
        progress.bytes += bytes;
        report(*progress);
    }
}
