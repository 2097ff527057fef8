//! Splits a stream into lines of bytes.

use std::fmt;
use std::io::{self, Read};
use std::ops::Range;
use std::str::FromStr;

use memchr::{memchr, memchr_iter, memrchr};

use crate::ErrorCategory;
use crate::sys::marks::Marks;

/// The longest line of a list of integers or keys, or of the input of a bulk job.
pub(crate) const MAX_LINE_BYTES: usize = 16 << 20;

pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The buffer starts at this size, and grows only for a line that is longer.
const BUFFER_BYTES: usize = 256 << 10;

/// Reads lines as every part of ewah does: bytes in any encoding, without the line end.
///
/// A line ends in LF or CRLF, and the last needs neither. A UTF-8 byte-order mark at the start of
/// the stream is dropped. The reader needs no buffer of its own.
///
/// ```
/// let mut lines = ewah::Lines::new(&b"first\r\nlast"[..], 1024);
/// assert_eq!(lines.next_line()?, Some(&b"first"[..]));
/// assert_eq!(lines.next_line()?, Some(&b"last"[..]));
/// assert_eq!(lines.next_line()?, None);
/// # Ok::<(), ewah::LineError>(())
/// ```
pub struct Lines<R> {
    reader: R,
    limit: usize,
    buffer: Vec<u8>,
    /// The part of the buffer that was read and not yet handed out.
    pending: Range<usize>,
    /// How many lines were handed out.
    number: u64,
    /// A terminal reports its end only once.
    ended: bool,
}

/// A line could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LineError {
    /// The reader failed.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// A line is longer than allowed.
    #[error("line {line} is over the limit of {limit} bytes; check that the file is text")]
    #[non_exhaustive]
    TooLong {
        /// The line's number, from 1.
        line: u64,
        /// The most bytes that a line may have.
        limit: usize,
    },
}

impl LineError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self {
            Self::Io(error) => ErrorCategory::of_io(error),
            Self::TooLong { .. } => ErrorCategory::Limit,
        }
    }
}

impl<R: Read> Lines<R> {
    /// Reads lines of at most `limit` bytes, not counting the line end.
    pub fn new(reader: R, limit: usize) -> Self {
        let buffer = vec![0; BUFFER_BYTES];
        Self { reader, limit, buffer, pending: 0..0, number: 0, ended: false }
    }

    /// The next line, as soon as it is whole.
    ///
    /// # Errors
    ///
    /// If the reader fails, or the line is over the limit. No later line can then be reached.
    pub fn next_line(&mut self) -> Result<Option<&[u8]>, LineError> {
        let length = self.find_line()?;
        Ok((length > 0).then(|| without_end(self.hand_out(length, 1))))
    }

    /// Whether [`next_line`](Self::next_line) may have to wait for the reader. A program that
    /// answers each line should flush its answers then.
    pub fn may_wait(&self) -> bool {
        !self.ended && memchr(b'\n', self.pending()).is_none()
    }

    /// As many whole lines as one read brings, and at least one. This is faster than one at a time.
    ///
    /// # Errors
    ///
    /// As for [`next_line`](Self::next_line).
    pub fn next_batch(&mut self) -> Result<Option<LineBatch<'_>>, LineError> {
        let first = self.find_line()?;
        if first == 0 {
            return Ok(None);
        }
        // No line within so few bytes can be over the limit, and a buffer that grew for one long
        // line does not make later batches large.
        let rest = &self.pending()[first..];
        let rest = &rest[..rest.len().min(self.limit).min(BUFFER_BYTES)];
        let rest = &rest[..memrchr(b'\n', rest).map_or(0, |last| last + 1)];
        let (length, lines) = (first + rest.len(), 1 + memchr_iter(b'\n', rest).count() as u64);
        Ok(Some(LineBatch { first_line: self.number + 1, bytes: self.hand_out(length, lines) }))
    }

    /// Reads until a whole line is pending, and gives its length with its end: 0 if none is left.
    fn find_line(&mut self) -> Result<usize, LineError> {
        let longest = self.limit.saturating_add(BYTE_ORDER_MARK.len() + "\r".len());
        let mut searched = 0;
        let length = loop {
            if let Some(end) = memchr(b'\n', &self.pending()[searched..]) {
                break searched + end + 1;
            }
            searched = self.pending.len();
            if self.ended || searched > longest {
                break searched;
            }
            self.refill()?;
        };
        let has_mark = self.number == 0 && self.pending().starts_with(BYTE_ORDER_MARK);
        let skipped = if has_mark { BYTE_ORDER_MARK.len() } else { 0 };
        if without_end(&self.pending()[skipped..length]).len() > self.limit {
            return Err(LineError::TooLong { line: self.number + 1, limit: self.limit });
        }
        self.pending.start += skipped;
        Ok(length - skipped)
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        if self.pending.start > 0 {
            self.buffer.copy_within(self.pending.clone(), 0);
            self.pending = 0..self.pending.len();
        }
        if self.pending.end == self.buffer.len() {
            self.buffer.resize(self.buffer.len() + BUFFER_BYTES, 0);
        }
        match self.reader.read(&mut self.buffer[self.pending.end..]) {
            Ok(0) => self.ended = true,
            Ok(read) => self.pending.end += read,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn pending(&self) -> &[u8] {
        &self.buffer[self.pending.clone()]
    }

    fn hand_out(&mut self, length: usize, lines: u64) -> &[u8] {
        self.number += lines;
        self.pending.start += length;
        &self.buffer[self.pending.start - length..self.pending.start]
    }
}

impl<R> fmt::Debug for Lines<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lines").field("number", &self.number).finish_non_exhaustive()
    }
}

/// Lines that follow each other, from [`Lines::next_batch`].
#[derive(Clone, Copy, Debug)]
pub struct LineBatch<'a> {
    pub(crate) first_line: u64,
    /// With their line ends. Only the last line of a stream may lack one.
    pub(crate) bytes: &'a [u8],
}

impl<'a> LineBatch<'a> {
    /// The number of its first line in the stream, from 1.
    pub fn first_line(self) -> u64 {
        self.first_line
    }

    /// Each line, without its line end.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = &'a [u8]> {
        let (mut ends, mut start) = (Marks::new(self.bytes, [b'\n']), 0);
        std::iter::from_fn(move || {
            (start < self.bytes.len()).then(|| {
                let end = ends.next().unwrap_or(self.bytes.len());
                let line = &self.bytes[start..end];
                start = end + 1;
                line.strip_suffix(b"\r").unwrap_or(line)
            })
        })
    }

    /// Each line with its number.
    pub(crate) fn numbered(self) -> impl Iterator<Item = (u64, &'a [u8])> {
        (self.first_line..).zip(self.iter())
    }
}

/// The number that a line spells, with any blanks around it.
#[inline]
pub(crate) fn parse<T: FromStr>(line: &[u8]) -> Option<T> {
    str::from_utf8(line.trim_ascii()).ok()?.parse().ok()
}

/// As much of a line as a message should show.
pub(crate) fn excerpt(line: &[u8]) -> String {
    String::from_utf8_lossy(&line[..line.len().min(48)]).into_owned()
}

#[inline]
fn without_end(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives at most so many bytes a call.
    struct Trickle<'a>(&'a [u8], u64);

    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.by_ref().take(self.1).read(buffer)
        }
    }

    /// The lines up to the first that is too long, and that one's number.
    fn read(text: &str, step: u64, limit: usize, batched: bool) -> (Vec<Vec<u8>>, Option<u64>) {
        let mut lines = Lines::new(Trickle(text.as_bytes(), step), limit);
        let mut found = Vec::new();
        let mut read_all = || {
            while batched && let Some(batch) = lines.next_batch()? {
                for (number, line) in batch.numbered() {
                    found.push(line.to_vec());
                    assert_eq!(number, found.len() as u64);
                }
            }
            while let Some(line) = lines.next_line()? {
                found.push(line.to_vec());
            }
            Ok(())
        };
        match read_all() {
            Ok(()) => (found, None),
            Err(LineError::TooLong { line, .. }) => (found, Some(line)),
            Err(error) => panic!("{error}"),
        }
    }

    fn check(text: &str, step: u64, limit: usize) {
        let all = text.strip_prefix('\u{feff}').unwrap_or(text).split_terminator('\n');
        let all: Vec<Vec<u8>> =
            all.map(|line| line.strip_suffix('\r').unwrap_or(line).into()).collect();
        let kept = all.iter().take_while(|line| line.len() <= limit).count();
        let expected = (all[..kept].to_vec(), (kept < all.len()).then_some(kept as u64 + 1));
        for batched in [false, true] {
            assert_eq!(read(text, step, limit, batched), expected, "{text:?}, limit {limit}");
        }
    }

    #[test]
    fn lines_and_batches_agree_with_splitting_the_whole_text() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let parts = ["a", "bc", "\n", "\n", "\r\n", "\r", "\u{feff}"];
            let text: String = (0..random.u8(..14)).map(|_| parts[random.usize(..7)]).collect();
            check(&text, random.u64(1..20), random.usize(..9));
        }
    }

    #[test]
    fn a_line_may_be_longer_than_the_buffer() {
        let long = 2 * BUFFER_BYTES + 1;
        let text = format!("a\n{}\r\nb", "x".repeat(long));
        for limit in [long - 1, long, usize::MAX] {
            check(&text, u64::MAX, limit);
        }
    }

    #[test]
    fn an_endless_line_is_refused() {
        let mut lines = Lines::new(io::repeat(0), 1 << 20);
        assert!(matches!(lines.next_line(), Err(LineError::TooLong { line: 1, .. })));
    }
}
