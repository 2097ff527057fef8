//! The frames that JavaEWAH, git and EWAHBoolArray put around their words.

use super::words::{self, Canonical};
use super::{Fault, Source};
use crate::Bitmap;

/// The fields are unsigned, as git has them.
pub(super) fn read_java(source: &mut Source<'_>) -> Result<(Bitmap, u64), Fault> {
    let size_in_bits = u32::from_be_bytes(source.array()?);
    let count = u32::from_be_bytes(source.array()?);
    let bitmap = read_words(source, count.into(), u64::from_be_bytes)?;
    // JavaEWAH 1.1.7 itself writes a wrong one after a shift.
    let _last_marker = source.array::<4>()?;
    Ok((bitmap, size_in_bits.into()))
}

pub(super) fn read_cpp(source: &mut Source<'_>) -> Result<(Bitmap, u64), Fault> {
    let size_in_bits = u64::from_le_bytes(source.array()?);
    let count = u64::from_le_bytes(source.array()?);
    Ok((read_words(source, count, u64::from_le_bytes)?, size_in_bits))
}

fn read_words(
    source: &mut Source<'_>,
    count: u64,
    word: impl Fn([u8; 8]) -> u64,
) -> Result<Bitmap, Fault> {
    const BATCH: u64 = 8 << 10;
    let start = source.offset();
    let (mut words, mut bytes) = (Vec::new(), Vec::new());
    while let missing @ 1.. = count - words.len() as u64 {
        bytes.clear();
        source.append(8 * missing.min(BATCH), &mut bytes)?;
        words.extend(bytes.as_chunks().0.iter().copied().map(&word));
    }
    words::decode(&words, start)
}

pub(super) fn java_bytes(stream: Canonical) -> Vec<u8> {
    let field = |value: u64| i32::try_from(value).expect("the size was checked").to_be_bytes();
    let mut bytes = Vec::with_capacity(12 + 8 * stream.words.len());
    bytes.extend(field(stream.size_in_bits));
    bytes.extend(field(stream.words.len() as u64));
    bytes.extend(stream.words.iter().flat_map(|word| word.to_be_bytes()));
    bytes.extend(field(stream.last_marker as u64));
    bytes
}

pub(super) fn cpp_bytes(stream: Canonical) -> Vec<u8> {
    let header = [stream.size_in_bits, stream.words.len() as u64];
    header.iter().chain(&stream.words).flat_map(|word| word.to_le_bytes()).collect()
}
