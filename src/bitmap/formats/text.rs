//! The text formats: an integer a line, and one line of ranges.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::RangeInclusive;

use super::set::absorb;
use super::{Fault, FormatProblem, Location, Set};
use crate::io::lines::{BYTE_ORDER_MARK, Lines, MAX_LINE_BYTES, excerpt, parse};

/// A line of ranges can be of any length, so its items are bounded instead.
const MAX_ITEM_BYTES: usize = 4 << 10;

pub(super) fn read_list(reader: impl Read) -> Result<Set<'static>, Fault> {
    let mut lines = Lines::new(reader, MAX_LINE_BYTES);
    let mut ranges = Vec::new();
    while let Some(batch) = lines.next_batch()? {
        for (number, line) in batch.numbered().filter(|(_, line)| !line.trim_ascii().is_empty()) {
            let member = integer(line).map_err(|problem| problem.at(Location::Line(number)))?;
            push(&mut ranges, member..=member);
        }
    }
    Ok(Set::of_ranges(ranges))
}

pub(in crate::bitmap) fn read_ranges(reader: impl Read) -> Result<Set<'static>, Fault> {
    let mut reader = BufReader::new(reader);
    let (mut ranges, mut bytes, mut offset) = (Vec::new(), Vec::new(), 0);
    loop {
        bytes.clear();
        reader.by_ref().take(MAX_ITEM_BYTES as u64).read_until(b',', &mut bytes)?;
        let here = Location::Byte(offset);
        let is_first = offset == 0;
        offset += bytes.len() as u64;

        let text = bytes.strip_prefix(BYTE_ORDER_MARK).filter(|_| is_first).unwrap_or(&bytes);
        let end = text.iter().position(|byte| b",\n".contains(byte)).unwrap_or(text.len());
        let (item, after) = text.split_at(end);
        let is_last = after != b",";
        let is_cut = is_last && bytes.len() == MAX_ITEM_BYTES;
        if is_cut && after.is_empty() {
            return Err(not_an_integer(item).at(here));
        }
        if !(is_first && is_last && item.trim_ascii().is_empty()) {
            push(&mut ranges, range(item).map_err(|problem| problem.at(here))?);
        }
        if is_last {
            let surplus = after.trim_ascii_start().len() as u64;
            if surplus > 0 || is_cut {
                return Err(FormatProblem::TrailingBytes.at(Location::Byte(offset - surplus)));
            }
            return Ok(Set::of_ranges(ranges));
        }
    }
}

/// Joins neighbours as they come, so that sorted input takes memory by the range.
fn push(ranges: &mut Vec<RangeInclusive<u64>>, range: RangeInclusive<u64>) {
    if !ranges.last_mut().is_some_and(|last| absorb(last, &range)) {
        ranges.push(range);
    }
}

fn range(text: &[u8]) -> Result<RangeInclusive<u64>, FormatProblem> {
    let Some(dash) = text.iter().position(|&byte| byte == b'-') else {
        return integer(text).map(|member| member..=member);
    };
    match (integer(&text[..dash]), integer(&text[dash + 1..])) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        (Ok(first), Ok(last)) => Err(FormatProblem::ReversedRange { first, last }),
        _ => Err(not_an_integer(text)),
    }
}

fn integer(text: &[u8]) -> Result<u64, FormatProblem> {
    parse(text).ok_or_else(|| not_an_integer(text))
}

#[cold]
fn not_an_integer(text: &[u8]) -> FormatProblem {
    FormatProblem::NotAnInteger { found: excerpt(text) }
}

pub(super) fn write_list(set: &Set<'_>, writer: &mut dyn Write) -> io::Result<()> {
    for range in set.ranges() {
        for member in range {
            writeln!(writer, "{member}")?;
        }
    }
    Ok(())
}

/// Counted a power of ten at a time, so that a long run is measured without being listed.
pub(super) fn list_bytes(set: &Set<'_>) -> u64 {
    let mut bytes = 0_u64;
    for (mut first, last) in set.ranges().map(RangeInclusive::into_inner) {
        for width in digits(first)..=digits(last) {
            let end = 10_u64.checked_pow(width).map_or(last, |next| last.min(next - 1));
            bytes = bytes.saturating_add((end - first + 1).saturating_mul(u64::from(width) + 1));
            first = end.saturating_add(1);
        }
    }
    bytes
}

pub(super) fn write_ranges(set: &Set<'_>, writer: &mut dyn Write) -> io::Result<()> {
    writeln!(writer, "{set}")
}

pub(super) fn ranges_bytes(set: &Set<'_>) -> u64 {
    // Each number is followed by a dash, a comma or the line end.
    let item = |range: RangeInclusive<u64>| match range.into_inner() {
        (first, last) if first == last => digits(first) + 1,
        (first, last) => digits(first) + digits(last) + 2,
    };
    set.ranges().map(item).map(u64::from).sum::<u64>().max(1)
}

fn digits(number: u64) -> u32 {
    number.checked_ilog10().unwrap_or(0) + 1
}

/// The line of ranges, without its end.
impl fmt::Display for Set<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, range) in self.ranges().enumerate() {
            let comma = if index == 0 { "" } else { "," };
            match range.into_inner() {
                (first, last) if first == last => write!(f, "{comma}{first}")?,
                (first, last) => write!(f, "{comma}{first}-{last}")?,
            }
        }
        Ok(())
    }
}
