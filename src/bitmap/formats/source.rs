//! A reader that knows its offset, and takes no byte that it was not asked for.

use std::io::{self, Read};

use super::{Fault, FormatProblem, Location};

pub(super) struct Source<'a> {
    reader: &'a mut dyn Read,
    offset: u64,
    /// A terminal reports its end only once.
    ended: bool,
    /// Whether the last read failed, which tells the reader's errors from those of a parser on top.
    pub(super) failed: bool,
}

impl<'a> Source<'a> {
    pub(super) fn new(reader: &'a mut dyn Read) -> Self {
        Self { reader, offset: 0, ended: false, failed: false }
    }

    pub(super) fn offset(&self) -> u64 {
        self.offset
    }

    pub(super) fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let mut bytes = [0; N];
        match self.read_exact(&mut bytes) {
            Ok(()) => Ok(bytes),
            Err(error) if self.failed => Err(error.into()),
            Err(_) => Err(self.truncated()),
        }
    }

    /// Appends `count` bytes to `bytes`, which grows only as they arrive.
    pub(super) fn append(&mut self, count: u64, bytes: &mut Vec<u8>) -> Result<(), Fault> {
        let read = self.by_ref().take(count).read_to_end(bytes)?;
        if read as u64 == count { Ok(()) } else { Err(self.truncated()) }
    }

    /// Fails unless the input ends here.
    pub(super) fn end(&mut self) -> Result<(), Fault> {
        let here = Location::Byte(self.offset);
        match io::copy(&mut self.by_ref().take(1), &mut io::sink())? {
            0 => Ok(()),
            _ => Err(FormatProblem::TrailingBytes.at(here)),
        }
    }

    pub(super) fn truncated(&self) -> Fault {
        FormatProblem::Truncated.at(Location::Byte(self.offset))
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ended || buffer.is_empty() {
            return Ok(0);
        }
        let outcome = self.reader.read(buffer);
        self.failed = outcome.is_err();
        let read = outcome?;
        self.ended = read == 0;
        self.offset += read as u64;
        Ok(read)
    }
}
