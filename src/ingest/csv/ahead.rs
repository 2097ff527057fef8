//! Scans several blocks at once.
//!
//! Each block is cut after a line end, and scanned on the guess that a record starts there. The
//! guesses are then checked in order. A block that began inside quotes, or that has a fault, is
//! scanned again, so every error comes from the one scan that knows where it is.

use std::io::{self, Read};

use super::scan::Position;
use super::{BLOCK_BYTES, CsvReader, decodable_start};
use crate::ingest::error::Fault;
use crate::ingest::rows::Rows;
use crate::sys::threads;

/// It is the same for any number of threads, so that of two faults the same one is always met first.
pub(in crate::ingest) const BLOCKS_AT_ONCE: usize = 32;

/// What a scan found, with lines counted from 0 at the block's start.
struct Guess {
    used: usize,
    position: Position,
}

impl<R: Read + Send> CsvReader<R> {
    /// As [`read`](Self::read), for up to `most` blocks of rows, of which any may be empty.
    pub(in crate::ingest) fn read_many(
        &mut self,
        blocks: &mut Vec<Rows>,
        most: usize,
    ) -> Result<bool, Fault> {
        if self.is_finished {
            return Ok(false);
        }
        let mut tail = std::mem::take(&mut self.pending);
        let mut buffers = std::mem::take(&mut self.buffers);
        buffers.resize_with(most, Vec::new);
        blocks.resize_with(most, Rows::default);

        // Whichever thread is free reads the next block, while the others scan.
        let (input, mut has_more) = (&mut self.input, Ok(true));
        let filled = buffers.iter_mut().zip(blocks.iter_mut()).map_while(|(bytes, rows)| {
            matches!(has_more, Ok(true)).then(|| {
                has_more = cut_block(input, &mut tail, bytes);
                (&*bytes, rows)
            })
        });
        let (scanner, encoding, width) = (&self.scanner, self.encoding, self.width);
        let guesses = threads::map(most, filled, |(bytes, rows)| {
            rows.width = width;
            let (text, false) = decodable_start(bytes, encoding, false) else { return None };
            let mut position = Position { line: 0, empty_rows: None };
            let used = scanner.scan(text, false, &mut position, rows).ok()?;
            Some(Guess { used, position })
        });
        let has_more = has_more?;

        blocks.truncate(guesses.len());
        let mut unfinished = 0;
        for (place, guess) in guesses.into_iter().enumerate() {
            self.is_finished = !has_more && place + 1 == blocks.len();
            let (bytes, rows) = (&buffers[place], &mut blocks[place]);
            if let Some(guess) = guess.filter(|_| self.pending.is_empty() && !self.is_finished) {
                rows.lines.iter_mut().for_each(|line| *line += self.position.line);
                self.position.advance(guess.position);
                self.pending.extend_from_slice(&bytes[guess.used..]);
            } else {
                self.pending.extend_from_slice(bytes);
                // A record that outgrows the block is scanned anew; doubling keeps that linear.
                if self.pending.len() < 2 * unfinished && !self.is_finished {
                    rows.clear();
                    continue;
                }
                self.scan_pending(rows)?;
            }
            unfinished = self.pending.len();
        }
        self.pending.append(&mut tail);
        self.buffers = buffers;
        Ok(true)
    }
}

/// Fills `block` with `tail` and more input, and leaves in `tail` what follows the last line feed.
/// Returns false at the end of the input.
fn cut_block(input: &mut impl Read, tail: &mut Vec<u8>, block: &mut Vec<u8>) -> io::Result<bool> {
    block.clear();
    block.reserve(tail.len() + BLOCK_BYTES);
    block.append(tail);
    let has_more = input.take(BLOCK_BYTES as u64).read_to_end(block)? == BLOCK_BYTES;
    if has_more && let Some(end) = memchr::memrchr(b'\n', block) {
        tail.extend(block.drain(end + 1..));
    }
    Ok(has_more)
}
