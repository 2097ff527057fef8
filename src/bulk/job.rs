//! A job's settings, and the questions that it can answer.

use std::num::NonZeroUsize;
use std::ops::RangeBounds;
use std::path::PathBuf;
use std::sync::Mutex;
use std::{env, fmt, io};

use memmap2::MmapMut;

use super::progress::{Meter, Report};
use super::question::{Question, Side};
use super::spill::Disk;
use super::top::Ranking;
use super::{ApproximateIntersection, BulkError, Frequent, Progress, Summary, ints, lock, text};
use crate::Source;
use crate::sys::pages::{self, PageSize};

/// Answers one question about sources of any size, within a budget of memory.
///
/// The exact jobs read each source once, on up to 16 [`Threads`](crate::Threads), and take time in
/// proportion to the input. An error from `output` stops a job at once.
///
/// ```no_run
/// use std::io::Write;
///
/// let mut common = std::io::BufWriter::new(std::fs::File::create("common.txt")?);
/// let job = ewah::bulk::Job::new().memory(1 << 30).temp_dir("/var/tmp");
/// job.intersect("monday.txt.gz", "tuesday.txt.gz", |query| {
///     common.write_all(query)?;
///     common.write_all(b"\n")
/// })?;
/// common.flush()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
pub struct Job<'a> {
    memory: u64,
    temp_dir: PathBuf,
    report: Report<'a>,
}

/// A job under way.
pub(super) struct Work<'a> {
    /// The bytes for tables, counters or a filter.
    pub(super) memory: usize,
    /// Whether part of the budget went to something else.
    is_shared: bool,
    pub(super) disk: Disk,
    pub(super) meter: Meter<'a>,
}

impl Work<'_> {
    /// A budget that leaves this job `memory` bytes.
    pub(super) fn budget_for(&self, memory: usize) -> u64 {
        memory as u64 * if self.is_shared { 2 } else { 1 }
    }

    /// The job's memory, and `extra` bytes after it.
    pub(super) fn allocate(&self, extra: usize, size: PageSize) -> Result<MmapMut, BulkError> {
        let pages = pages::zeroed(self.memory.saturating_add(extra), size);
        pages.ok_or(BulkError::BudgetTooLarge { memory: self.memory as u64 })
    }
}

impl<'a> Job<'a> {
    /// The smallest budget: 64 KiB.
    pub const MIN_MEMORY: u64 = 64 << 10;

    /// A job with a budget of 1 GiB, which spills to the system's temporary folder.
    pub fn new() -> Self {
        Self { memory: 1 << 30, temp_dir: env::temp_dir(), report: Box::new(|_| ()) }
    }

    /// Sets the budget. A job takes up to 32 MB beside it, and a small input touches only what it
    /// needs. A line of text must fit in it four times.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.memory = bytes;
        self
    }

    /// Sets the folder for temporary files. It is not used unless the job spills.
    pub fn temp_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.temp_dir = folder.into();
        self
    }

    /// Calls `report` after each block of input, and when the stage changes.
    pub fn on_progress(mut self, report: impl FnMut(Progress) + Send + 'a) -> Self {
        self.report = Box::new(report);
        self
    }

    /// The `k` most frequent lines: largest count first, and ties in the order of their bytes.
    ///
    /// # Errors
    ///
    /// If a source cannot be read, the disk is full, or a line or the answer is over the budget.
    pub fn top<'s>(
        self,
        sources: impl IntoIterator<Item = impl Into<Source<'s>>>,
        k: usize,
    ) -> Result<(Vec<Frequent>, Summary), BulkError> {
        self.rank(first_side(sources), None, k)
    }

    /// As [`top`](Self::top), for one field of each line. Spaces and tabs separate the fields, which
    /// count from 1. Lines with too few are skipped, and counted in the summary.
    ///
    /// # Errors
    ///
    /// As for [`top`](Self::top).
    pub fn top_fields<'s>(
        self,
        sources: impl IntoIterator<Item = impl Into<Source<'s>>>,
        field: NonZeroUsize,
        k: usize,
    ) -> Result<(Vec<Frequent>, Summary), BulkError> {
        self.rank(first_side(sources), Some(field), k)
    }

    /// Gives `output` each distinct line whose count is within `times`, in no particular order.
    ///
    /// # Errors
    ///
    /// If a source cannot be read, the disk is full, a line is over the budget, or `output` fails.
    pub fn occurs<'s>(
        self,
        sources: impl IntoIterator<Item = impl Into<Source<'s>>>,
        times: impl RangeBounds<u64>,
        output: impl FnMut(&[u8]) -> io::Result<()> + Send,
    ) -> Result<Summary, BulkError> {
        self.select_lines(first_side(sources), Question::occurs(times), output)
    }

    /// As [`occurs`](Self::occurs), for lines that are signed or unsigned 64-bit integers, which
    /// `output` gets in ascending order. Blank lines are skipped.
    ///
    /// Counts up to 2 take two bits for each integer from 0 to 2^32, so 1 GiB holds them all.
    ///
    /// # Errors
    ///
    /// If a source cannot be read, a line is no such integer, the disk is full, or `output` fails.
    pub fn occurs_ints<'s>(
        self,
        sources: impl IntoIterator<Item = impl Into<Source<'s>>>,
        times: impl RangeBounds<u64>,
        mut output: impl FnMut(i128) -> io::Result<()>,
    ) -> Result<Summary, BulkError> {
        ints::select(&self.start()?, first_side(sources), Question::occurs(times), &mut output)
    }

    /// Gives `output` each distinct line that both sources have, in no particular order.
    ///
    /// Nothing is spilled if the distinct lines of `first` fit, so give the smaller source first.
    ///
    /// # Errors
    ///
    /// As for [`occurs`](Self::occurs).
    pub fn intersect<'s>(
        self,
        first: impl Into<Source<'s>>,
        second: impl Into<Source<'s>>,
        output: impl FnMut(&[u8]) -> io::Result<()> + Send,
    ) -> Result<Summary, BulkError> {
        self.select_lines(both_sides(first, second), Question::InBoth, output)
    }

    /// As [`intersect`](Self::intersect), for integers as [`occurs_ints`](Self::occurs_ints) takes
    /// and gives them.
    ///
    /// # Errors
    ///
    /// As for [`occurs_ints`](Self::occurs_ints).
    pub fn intersect_ints<'s>(
        self,
        first: impl Into<Source<'s>>,
        second: impl Into<Source<'s>>,
        mut output: impl FnMut(i128) -> io::Result<()>,
    ) -> Result<Summary, BulkError> {
        ints::select(&self.start()?, both_sides(first, second), Question::InBoth, &mut output)
    }

    /// Prepares to find the lines of `second` that may be in `first`, through a Bloom filter and
    /// without temporary files. Of the lines that are not, about `rate` are let through.
    ///
    /// This reads `first`, to learn how many passes the budget needs. If `first` is a stream, its
    /// filter cannot be sized beforehand, and takes the whole budget.
    ///
    /// # Errors
    ///
    /// If the rate is not between 0 and 1, a source cannot be read, or there must be several passes
    /// and a source is not a regular file.
    pub fn intersect_approximately(
        self,
        first: impl Into<Source<'a>>,
        second: impl Into<Source<'a>>,
        rate: f64,
    ) -> Result<ApproximateIntersection<'a>, BulkError> {
        ApproximateIntersection::prepare(self.start()?, first.into(), second.into(), rate)
    }

    fn start(self) -> Result<Work<'a>, BulkError> {
        let Self { memory, temp_dir, report } = self;
        if memory < Self::MIN_MEMORY {
            return Err(BulkError::BudgetTooSmall { memory });
        }
        let memory = usize::try_from(memory).map_err(|_| BulkError::BudgetTooLarge { memory })?;
        Ok(Work { memory, is_shared: false, disk: Disk::new(temp_dir), meter: Meter::new(report) })
    }

    fn rank(
        self,
        sources: Vec<(Side, Source<'_>)>,
        field: Option<NonZeroUsize>,
        k: usize,
    ) -> Result<(Vec<Frequent>, Summary), BulkError> {
        let work = self.start()?;
        let share = Ranking::share(k, work.memory);
        let work = Work { memory: work.memory - share, is_shared: true, ..work };
        let ranking = Ranking::new(k, share);
        let summary = text::tally(&work, sources, field, Question::occurs(..), &|table| {
            ranking.offer_all(table)
        })?;
        Ok((ranking.into_answer(), summary))
    }

    fn select_lines(
        self,
        sources: Vec<(Side, Source<'_>)>,
        question: Question,
        output: impl FnMut(&[u8]) -> io::Result<()> + Send,
    ) -> Result<Summary, BulkError> {
        let output = Mutex::new(Some(output));
        text::tally(&self.start()?, sources, None, question, &|table| {
            let mut open = lock(&output);
            // Another thread may have found the output failing.
            let Some(output) = open.as_mut() else { return Ok(()) };
            for (tally, line) in table.iter() {
                if question.accepts(tally)
                    && let Err(error) = output(line)
                {
                    *open = None;
                    return Err(BulkError::Output(error));
                }
            }
            Ok(())
        })
    }
}

impl Default for Job<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Job<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { memory, temp_dir, .. } = self;
        f.debug_struct("Job")
            .field("memory", memory)
            .field("temp_dir", temp_dir)
            .finish_non_exhaustive()
    }
}

fn first_side<'s>(
    sources: impl IntoIterator<Item = impl Into<Source<'s>>>,
) -> Vec<(Side, Source<'s>)> {
    sources.into_iter().map(|source| (Side::First, source.into())).collect()
}

fn both_sides<'s>(
    first: impl Into<Source<'s>>,
    second: impl Into<Source<'s>>,
) -> Vec<(Side, Source<'s>)> {
    vec![(Side::First, first.into()), (Side::Second, second.into())]
}
