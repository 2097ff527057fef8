//! What a job tells of its work, during it and after.

use std::sync::Mutex;

use super::lock;

/// How far a [`Job`](super::Job) has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What it is doing.
    pub stage: Stage,
    /// The bytes that this stage has read so far. Compressed sources count as they are stored.
    pub bytes: u64,
    /// The bytes that this stage will read, unless some come from a stream.
    pub total_bytes: Option<u64>,
}

/// A part of a [`Job`](super::Job)'s work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Reading the first source of an approximate intersection, to size its filter.
    Sizing,
    /// Reading the sources.
    #[default]
    Reading,
    /// Counting what was set aside.
    Counting,
}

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
        lock(&self.0).0 = Progress { stage, bytes: 0, total_bytes };
        self.advance(0);
    }

    pub(super) fn advance(&self, bytes: u64) {
        let (progress, report) = &mut *lock(&self.0);
        progress.bytes += bytes;
        report(*progress);
    }
}
