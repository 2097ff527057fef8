//! FSST: a table of symbols of up to 8 bytes, each of which a text names by a code of one byte.
//!
//! The `fsst` crate trains and compresses. Its decoder trusts its input, so this one is ours.

use fsst::{Compressor, ESCAPE_CODE};

use crate::FileError;
use crate::store::{Damage, Record, RecordWriter, Region};

const SYMBOL_BYTES: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Symbols<'a> {
    padded: Region<'a>,
    lens: Region<'a>,
}

impl<'a> Symbols<'a> {
    pub(super) fn write(record: &mut RecordWriter, compressor: &Compressor) {
        let symbols = compressor.symbol_table().iter();
        record.part(|out| out.extend(symbols.flat_map(|symbol| symbol.to_u64().to_le_bytes())));
        record.bytes(compressor.symbol_lengths());
    }

    pub(super) fn read(record: &mut Record<'a>) -> Result<Self, FileError> {
        Ok(Self { padded: record.part()?, lens: record.part()? })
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
