//! Tallies integers within a budget, and gives the answers in ascending order.
//!
//! Integers are partitioned into ranges by value. A range lists its entries, and spills them if the
//! budget runs out. A busy range below 2^32 changes to counters, and then takes any number of
//! entries in fixed memory. When the input ends, the ranges are answered in order.

mod answer;
mod counters;
mod entry;
mod list;
mod pages;
mod range;

use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use answer::Answers;
use pages::{Pool, RESERVE_BYTES};
use range::{RANGES, Range};

use super::job::Work;
use super::partitioner::Partitioner;
use super::question::{Question, Side};
use super::{BulkError, Stage, Summary, feed, unlocked};
use crate::Source;
use crate::io::lines::{excerpt, parse};
use crate::sys::pages::PageSize;

/// The most that answering takes outside the budget: enough for a narrow range's two-bit counters.
const WORK_BYTES: usize = 4 << 20;

pub(super) fn select(
    work: &Work<'_>,
    sources: Vec<(Side, Source<'_>)>,
    question: Question,
    output: &mut dyn FnMut(i128) -> io::Result<()>,
) -> Result<Summary, BulkError> {
    feed::start(&work.meter, Stage::Reading, sources.iter().map(|(_, source)| source))?;
    let mut memory = work.allocate(RESERVE_BYTES, PageSize::Huge)?;
    let pool = Pool::new(&mut memory);
    let ranges = work.disk.chains(RANGES).enumerate();
    let ranges = Vec::from_iter(
        ranges.map(|(range, chain)| Range::new(range, &pool, chain, question).into()),
    );
    let mut skipped = 0;
    for (side, source) in sources {
        skipped += read(work, source, side, question, &ranges)?;
    }

    let ranges = Vec::from_iter(ranges.into_iter().map(unlocked));
    let answers = Answers { pool: &pool, question, work_bytes: WORK_BYTES.min(work.memory) as u64 };
    work.meter.start(Stage::Counting, Some(ranges.iter().map(Range::listed_bytes).sum()));
    for (index, range) in ranges.into_iter().enumerate() {
        let (base, bytes) = (range::base(index), range.listed_bytes());
        range.answer(&answers, |offset| {
            output(base + i128::from(offset)).map_err(BulkError::Output)
        })?;
        work.meter.advance(bytes);
    }
    Ok(work.disk.summary(skipped))
}

/// Adds a source's integers to `ranges`, and gives the number of its blank lines.
fn read(
    work: &Work<'_>,
    source: Source<'_>,
    side: Side,
    question: Question,
    ranges: &[Mutex<Range<'_>>],
) -> Result<u64, BulkError> {
    let (file, blank, converting) = (source.name.clone(), AtomicU64::new(0), Mutex::new(()));
    feed::in_parallel(source, &work.meter, |batch| {
        let mut partitioner = Partitioner::new(ranges, |range, entries| {
            range.add_all(entries, question, &converting)
        });
        for (line, text) in batch.numbered() {
            if let Some((range, offset)) = integer(text).and_then(range::locate) {
                partitioner.push(range, entry::new(offset, side))?;
            } else if text.trim_ascii().is_empty() {
                blank.fetch_add(1, Relaxed);
            } else {
                return Err(BulkError::NotAnInteger {
                    file: file.clone(),
                    line,
                    found: excerpt(text),
                });
            }
        }
        partitioner.flush()
    })?;
    Ok(blank.into_inner())
}

/// Nearly every line is just a few digits, which need no check for UTF-8 or for overflow.
#[inline(always)]
fn integer(line: &[u8]) -> Option<i128> {
    match short_number(line) {
        Some(number) => Some(number.into()),
        None => parse(line),
    }
}

/// The value of a line of 1 to 19 digits, which always fits.
#[inline(always)]
fn short_number(line: &[u8]) -> Option<u64> {
    if line.is_empty() || line.len() > u64::MAX.ilog10() as usize {
        return None;
    }
    let mut number = 0;
    for byte in line {
        if !byte.is_ascii_digit() {
            return None;
        }
        number = number * 10 + u64::from(byte - b'0');
    }
    Some(number)
}
