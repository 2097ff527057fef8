//! FSST: a table of symbols of up to 8 bytes, each of which a text names by a code of one byte.
//!
//! The `fsst` crate trains and compresses. Its decoder trusts its input, so this one is ours.

use std::ops::ControlFlow;

use fsst::{Compressor, ESCAPE_CODE};

use crate::FileError;
use crate::store::{Damage, Record, RecordWriter, Region};

const SYMBOL_BYTES: usize = 8;

/// The texts that symbols are trained on: the first by hash, which are a fair sample.
///
/// It has no more than the trainer looks at, so that an edit seldom touches it.
#[derive(Default)]
pub(super) struct Sample {
    lines: Vec<Vec<u8>>,
    bytes: usize,
}

impl Sample {
    const MOST_BYTES: usize = 16_000;
    /// A few long texts must not fill it.
    const LINE_BYTES: usize = 512;

    /// Adds a text, unless the sample is full.
    pub(super) fn add(&mut self, text: &str) -> ControlFlow<()> {
        let line = &text.as_bytes()[..text.len().min(Self::LINE_BYTES)];
        self.bytes += line.len().max(1);
        if self.bytes > Self::MOST_BYTES {
            return ControlFlow::Break(());
        }
        self.lines.push(line.to_vec());
        ControlFlow::Continue(())
    }

    pub(super) fn train(&self) -> Compressor {
        Compressor::train(&self.lines.iter().map(Vec::as_slice).collect())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Symbols<'a> {
    padded: Region<'a>,
    lens: Region<'a>,
}

impl<'a> Symbols<'a> {
    pub(super) fn write(record: &mut RecordWriter, compressor: &Compressor) {
        record.part(|out| out.extend(padded_symbols(compressor)));
        record.bytes(compressor.symbol_lengths());
    }

    pub(super) fn read(record: &mut Record<'a>) -> Result<Self, FileError> {
        Ok(Self { padded: record.part()?, lens: record.part()? })
    }

    pub(super) fn are_those_of(&self, compressor: &Compressor) -> Result<bool, FileError> {
        Ok(self.lens.bytes()? == compressor.symbol_lengths()
            && self.padded.bytes()?.iter().copied().eq(padded_symbols(compressor)))
    }

    pub(super) fn decoder(&self) -> Result<Decoder<'a>, FileError> {
        let (symbols, lens) = (self.padded.cast()?, self.lens.bytes()?);
        let is_valid = symbols.len() == lens.len()
            && lens.len() <= ESCAPE_CODE.into()
            && lens.iter().all(|&len| (1..=SYMBOL_BYTES).contains(&len.into()));
        self.lens.require(is_valid, Damage::Range)?;
        Ok(Decoder { symbols, lens, buffer: Vec::new() })
    }
}

fn padded_symbols(compressor: &Compressor) -> impl Iterator<Item = u8> {
    compressor.symbol_table().iter().flat_map(|symbol| symbol.to_u64().to_le_bytes())
}

pub(super) struct Decoder<'a> {
    symbols: &'a [[u8; SYMBOL_BYTES]],
    lens: &'a [u8],
    buffer: Vec<u8>,
}

impl Decoder<'_> {
    #[inline]
    pub(super) fn decode(&mut self, codes: &[u8]) -> Result<&str, Damage> {
        if self.buffer.len() < SYMBOL_BYTES * codes.len() {
            self.buffer.resize(SYMBOL_BYTES * codes.len(), 0);
        }
        let (buffer, mut codes, mut end) = (&mut self.buffer[..], codes.iter(), 0);
        while let Some(&code) = codes.next() {
            if let Some(symbol) = self.symbols.get(usize::from(code)) {
                // Copying the padding too avoids a copy of variable length.
                buffer[end..end + SYMBOL_BYTES].copy_from_slice(symbol);
                end += usize::from(self.lens[usize::from(code)]);
            } else {
                buffer[end] = *codes.next().filter(|_| code == ESCAPE_CODE).ok_or(Damage::Range)?;
                end += 1;
            }
        }
        str::from_utf8(&buffer[..end]).map_err(|_| Damage::Text)
    }
}
