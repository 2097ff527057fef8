//! Reads levels and dictionary indices, which Parquet stores in runs or packed in groups of 8.

use std::ops::Range;

use super::page_sizes::varint;

/// So many of one number.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    pub(super) value: u32,
    pub(super) count: u64,
}

/// The numbers of one stream. A run costs the same, however long it is.
pub(super) struct Runs<'a> {
    rest: &'a [u8],
    bits: usize,
    /// What is left of the current run.
    run: Run,
    /// The current packed numbers, and the positions of those that are still to come.
    packed: &'a [u8],
    unread: Range<usize>,
}

impl<'a> Runs<'a> {
    /// Each number has so many `bits`, up to 32.
    pub(super) fn new(bytes: &'a [u8], bits: u32) -> Self {
        let rest = if bits <= u32::BITS { bytes } else { &[] };
        Self { rest, bits: bits as usize, run: Run::default(), packed: &[], unread: 0..0 }
    }

    /// The next number and some of its repeats, or `None` where the bytes end or make no sense.
    pub(super) fn peek(&mut self) -> Option<Run> {
        while self.run.count == 0 {
            match self.unread.next() {
                Some(position) => self.run = Run { value: self.unpack(position), count: 1 },
                None => self.read_header()?,
            }
        }
        Some(self.run)
    }

    /// Passes over at most as many numbers as [`peek`](Self::peek) gave.
    pub(super) fn skip(&mut self, count: u64) {
        self.run.count -= count;
    }

    fn read_header(&mut self) -> Option<()> {
        let header = u32::try_from(varint(&mut self.rest)?).ok().filter(|&header| header > 0)?;
        let (is_packed, length) = (header & 1 == 1, u64::from(header / 2));
        if !is_packed {
            let value = little_endian(self.rest.split_off(..self.bits.div_ceil(8))?);
            self.run = Run { value: value as u32, count: length };
        } else if self.bits == 0 {
            self.run = Run { value: 0, count: 8 * length };
        } else {
            // Some writers cut the last group short.
            let bytes = (length as usize).saturating_mul(self.bits).min(self.rest.len());
            self.packed = self.rest.split_off(..bytes)?;
            self.unread = 0..bytes * 8 / self.bits;
        }
        Some(())
    }

    fn unpack(&self, position: usize) -> u32 {
        let first = position * self.bits;
        let bytes = &self.packed[first / 8..(first + self.bits).div_ceil(8)];
        (little_endian(bytes) >> (first % 8) & ((1 << self.bits) - 1)) as u32
    }
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
}
