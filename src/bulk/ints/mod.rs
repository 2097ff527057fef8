//! Tallies integers within a budget, and gives the answers in ascending order.
//!
//! Integers are dealt into ranges by value. A range lists its entries, and spills them if the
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
use pages::{Pool, UNGRANTED_BYTES};
use range::{RANGES, Range};

use super::deal::Dealer;
use super::job::Work;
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
    let mut memory = work.allocate(UNGRANTED_BYTES, PageSize::Huge)?;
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

/// Deals a source's integers into `ranges`, and gives the number of its blank lines.
fn read(
    work: &Work<'_>,
    source: Source<'_>,
    side: Side,
    question: Question,
    ranges: &[Mutex<Range<'_>>],
) -> Result<u64, BulkError> {
    let (file, blank, converting) = (source.name.clone(), AtomicU64::new(0), Mutex::new(()));
    feed::in_parallel(source, &work.meter, |batch| {
        let mut dealer =
            Dealer::new(ranges, |range, entries| range.add_all(entries, question, &converting));
        for (line, text) in batch.numbered() {
            if let Some((range, offset)) = integer(text).and_then(range::locate) {
                dealer.push(range, entry::new(offset, side))?;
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
        dealer.flush()
    })?;
    Ok(blank.into_inner())
}

/// Nearly every line is just a few digits, which need no check for UTF-8 or for overflow.
#[inline(always)]
fn integer(line: &[u8]) -> Option<i128> {
    let append = |number: u64, byte: &u8| {
        byte.is_ascii_digit().then(|| number * 10 + u64::from(byte - b'0'))
    };
    let is_short = (1..=u64::MAX.ilog10() as usize).contains(&line.len());
    let plain = is_short.then(|| line.iter().try_fold(0, append)).flatten();
    plain.map(i128::from).or_else(|| parse(line))
}
