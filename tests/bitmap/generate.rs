//! Random sets that aim at the edges of words, tiles and markers.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use ewah::Bitmap;
use quickcheck::{Arbitrary, Gen, QuickCheck, Testable};

pub const WORD: u64 = 64;
pub const TILE: u64 = 1024 * WORD;
/// The positions in the longest run that one marker holds.
pub const MARKER: u64 = (u32::MAX as u64) * WORD;

pub fn check(tests: u64, property: impl Testable) {
    QuickCheck::new().rng(Gen::from_size_and_seed(60, 1)).tests(tests).quickcheck(property);
}

fn pick(random: &mut Gen, choices: &[u64]) -> u64 {
    *random.choose(choices).unwrap()
}

fn below(random: &mut Gen, bound: u64) -> u64 {
    u64::arbitrary(random) % bound
}

/// A position at or near an edge. There are few such positions, so that sets meet there.
#[derive(Clone, Copy, Debug)]
pub struct Position(pub u64);

impl Arbitrary for Position {
    fn arbitrary(random: &mut Gen) -> Self {
        let region = pick(random, &[0, 0, 0, 0, 1 << 32, MARKER, 2 * MARKER, 1 << 40]);
        let edge = region + pick(random, &[WORD, 8 * WORD, 64 * WORD, TILE]) * below(random, 12);
        let spread = pick(random, &[1, 2, WORD, 10 * WORD]);
        Self((edge + below(random, 2 * spread)).saturating_sub(spread))
    }
}

/// A range that is short enough for an oracle to hold member by member.
#[derive(Clone, Debug)]
pub struct Short(pub Range<u64>);

impl Arbitrary for Short {
    fn arbitrary(random: &mut Gen) -> Self {
        let start = Position::arbitrary(random).0;
        Self(start..start + pick(random, &[0, 1, 1, 1, 1, 2, 63, 64, 65, 511, 512, 513, 700]))
    }
}

/// A range between any two positions, which can take several markers.
#[derive(Clone, Debug)]
pub struct Long(pub Range<u64>);

impl Arbitrary for Long {
    fn arbitrary(random: &mut Gen) -> Self {
        let (Position(start), Position(end)) = Arbitrary::arbitrary(random);
        if below(random, 8) == 0 { Self(start..end) } else { Self(Short::arbitrary(random).0) }
    }
}

pub fn from_ranges(ranges: impl IntoIterator<Item = Range<u64>>) -> Bitmap {
    let mut bitmap = Bitmap::new();
    for range in ranges {
        bitmap.insert_range(range);
    }
    bitmap
}

pub fn members(ranges: &[Short]) -> impl Iterator<Item = u64> {
    ranges.iter().flat_map(|range| range.0.clone())
}

pub fn hash(bitmap: &Bitmap) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(bitmap)
}
