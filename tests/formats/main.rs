//! Bitmaps in every format: other programs' files, round trips, bad input and serde.

mod bad_input;
mod java;
mod round_trips;
mod serde;
mod stored;
mod vectors;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use ewah::Bitmap;
use ewah::bitmap::{Encoded, Format, FormatError};

fn here(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats").join(path)
}

/// Parses `1,5-9` without the code under test.
fn ranges(text: &str) -> impl Iterator<Item = RangeInclusive<u64>> {
    text.split_terminator(',').map(|item| {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        first.parse().unwrap()..=last.parse().unwrap()
    })
}

fn bitmap(text: &str) -> Bitmap {
    let mut bitmap = Bitmap::new();
    for range in ranges(text) {
        bitmap.insert_range(range);
    }
    bitmap
}

/// Ranges whose lengths and gaps fall on and around the edges of words and containers.
fn random_ranges(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let count = random.u8(..12);
    let mut step = |from: u64| match random.u8(..8) {
        0..3 => from + random.u64(..3),
        3..5 => from.next_multiple_of(64) + 63 + random.u64(..2),
        5 if seed.is_multiple_of(8) => from.next_multiple_of(1 << 16) + random.u64(..2),
        _ => from + random.u64(..900),
    };
    let mut next = 0;
    let items = (0..count).map(|_| {
        let first = step(next);
        let last = step(first);
        next = last + 2;
        if first == last { first.to_string() } else { format!("{first}-{last}") }
    });
    items.collect::<Vec<_>>().join(",")
}

fn convert(bytes: impl AsRef<[u8]>, from: Format, to: Format) -> Result<Vec<u8>, FormatError> {
    let encoded = Encoded::convert(bytes.as_ref(), from, to, None)?;
    let bytes = encoded.to_vec();
    assert_eq!(encoded.size_in_bytes(), bytes.len() as u64, "{to}");
    Ok(bytes)
}
