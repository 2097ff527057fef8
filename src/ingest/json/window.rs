//! The part of a stream that is in memory, and where in the stream it lies.

use std::io::{self, Read};

const BLOCK_BYTES: usize = 128 << 10;

pub(super) struct Window<R> {
    input: R,
    buffer: Vec<u8>,
    /// The bytes of `buffer` that are done with.
    used: usize,
    /// The line and the byte in it at which the window starts, both from 1.
    start: (u64, u64),
}

impl<R: Read> Window<R> {
    pub(super) fn new(input: R) -> Self {
        Self { input, buffer: Vec::new(), used: 0, start: (1, 1) }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.buffer[self.used..]
    }

    pub(super) fn line(&self) -> u64 {
        self.start.0
    }

    /// The first byte, unless the stream has ended.
    pub(super) fn next_byte(&mut self) -> io::Result<Option<u8>> {
        if self.bytes().is_empty() {
            self.grow()?;
        }
        Ok(self.bytes().first().copied())
    }

    /// Reads more, or returns false if there is no more.
    pub(super) fn grow(&mut self) -> io::Result<bool> {
        self.buffer.drain(..self.used);
        self.used = 0;
        // A record that outgrows the window is parsed anew; doubling keeps that linear.
        let wanted = self.buffer.len().max(BLOCK_BYTES);
        Ok(self.input.by_ref().take(wanted as u64).read_to_end(&mut self.buffer)? > 0)
    }

    pub(super) fn advance(&mut self, count: usize) {
        self.start = self.position(count);
        self.used += count;
    }

    /// The line of the byte at `offset`, and its place in that line.
    pub(super) fn position(&self, offset: usize) -> (u64, u64) {
        let (line, byte) = self.start;
        let line_ends = memchr::memchr_iter(b'\n', &self.bytes()[..offset]);
        line_ends
            .fold((line, byte + offset as u64), |(line, _), end| (line + 1, (offset - end) as u64))
    }

    /// The text around `offset`, within its line.
    pub(super) fn excerpt(&self, offset: usize) -> String {
        const REACH: usize = 30;
        let (before, after) = self.bytes().split_at(offset);
        let in_line = |byte: &&u8| **byte != b'\n';
        let start = offset - before.iter().rev().take(REACH).take_while(in_line).count();
        let end = offset + after.iter().take(REACH).take_while(in_line).count();
        let text = String::from_utf8_lossy(&self.bytes()[start..end]);
        text.trim_matches(char::REPLACEMENT_CHARACTER).trim().to_owned()
    }
}
