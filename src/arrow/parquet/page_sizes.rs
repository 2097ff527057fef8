//! Finds from the headers of a file's pages how much memory its decoder will hold.
//!
//! The `parquet` crate tells the size of a page only once it has decompressed it.

use std::io::{BufReader, Read, Seek, SeekFrom};

use parquet::basic::Type;
use parquet::file::metadata::ColumnChunkMetaData;

use super::pages::CheckedFile;

/// The most bytes of pages that are in memory at once while these `leaves` are decoded.
pub(super) fn bytes_held(file: &CheckedFile, leaves: &[usize]) -> u64 {
    /// Enough for most headers.
    const READ_BYTES: usize = 512;
    let mut reader = BufReader::with_capacity(READ_BYTES, &*file.file);
    // Columns are decoded in turn, so only one is ever between two pages.
    let (mut held, mut in_passing) = (0, 0);
    for &leaf in leaves {
        let (mut dictionary, mut data, mut previous) = (0, 0, 0);
        for chunk in file.metadata.row_groups().iter().map(|group| group.column(leaf)) {
            let is_text = chunk.column_type() == Type::BYTE_ARRAY;
            for Header { is_dictionary, bytes, stored_bytes } in headers(&mut reader, chunk) {
                if is_dictionary {
                    dictionary = dictionary.max(bytes);
                }
                if is_text {
                    // Texts point into their page, which so outlasts the reading of the next.
                    data = data.max(previous + bytes);
                } else if !is_dictionary {
                    data = data.max(bytes);
                }
                in_passing = in_passing.max(stored_bytes + if is_text { 0 } else { previous });
                previous = bytes;
            }
        }
        held += dictionary + data;
    }
    held + in_passing
}

struct Header {
    is_dictionary: bool,
    bytes: u64,
    /// In the file, where it may be compressed.
    stored_bytes: u64,
}

/// They end at any damage, which is for the decoder to report.
fn headers(
    reader: &mut (impl Read + Seek),
    chunk: &ColumnChunkMetaData,
) -> impl Iterator<Item = Header> {
    const DICTIONARY_PAGE: u64 = 2;
    let mut next =
        chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset()).unsigned_abs();
    let end = next.saturating_add(chunk.compressed_size().unsigned_abs());
    std::iter::from_fn(move || {
        reader.seek(SeekFrom::Start(Some(next).filter(|&next| next < end)?)).ok()?;
        let mut rest = reader.by_ref().take(end - next);
        let [sort, bytes, stored_bytes] = first_numbers(&mut rest, 0)?.map(u64::from);
        next = end - rest.limit().checked_sub(stored_bytes)?;
        Some(Header { is_dictionary: sort == DICTIONARY_PAGE, bytes, stored_bytes })
    })
}

/// Reads a struct in Thrift's compact protocol, and returns its fields 1 to 3 where they are
/// numbers of 32 bits. It knows only the types that page headers have.
fn first_numbers(input: &mut impl Read, depth: u8) -> Option<[u32; 3]> {
    const MOST_DEPTH: u8 = 8;
    let (mut numbers, mut field) = ([0; 3], 0_u64);
    loop {
        let start = byte(input)?;
        field = match start >> 4 {
            0 if start == 0 => return Some(numbers),
            0 => varint(input)? / 2,
            step => field + u64::from(step),
        };
        match start & 0xf {
            // A flag, whose type is its value.
            1 | 2 => {}
            // A number, with its sign in the lowest bit.
            5 if (1..=3).contains(&field) => {
                numbers[field as usize - 1] = (varint(input)? / 2).try_into().ok()?;
            }
            4..=6 => _ = varint(input)?,
            // Bytes, after their length.
            8 => {
                let len = varint(input)?;
                std::io::copy(&mut input.by_ref().take(len), &mut std::io::sink()).ok()?;
            }
            12 if depth < MOST_DEPTH => _ = first_numbers(input, depth + 1)?,
            _ => return None,
        }
    }
}

pub(super) fn varint(input: &mut impl Read) -> Option<u64> {
    let mut number = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = byte(input)?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

fn byte(input: &mut impl Read) -> Option<u8> {
    let mut byte = [0];
    input.read_exact(&mut byte).ok().map(|()| byte[0])
}
