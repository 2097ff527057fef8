//! Roaring's portable formats, through the `roaring` crate. Runs cross as ranges.
//!
//! The 64-bit format is a count and then *buckets*: the high 32 bits of some members, and a 32-bit
//! bitmap of their low bits. That frame is handled here, since the crate's reader lets a repeated
//! bucket replace the first in silence, and its writer needs every bucket in memory at once.

use std::io::{self, Read, Write};
use std::iter;
use std::ops::RangeInclusive;

use roaring::RoaringBitmap;

use super::set::absorb;
use super::{Encoded, Fault, FormatProblem, Location, Set, Source};

/// A container holds the members that share all but their low 16 bits.
const CONTAINER_BITS: u32 = 16;

/// Buckets in ascending order, none of them empty.
pub(in crate::bitmap) struct Buckets(Vec<(u32, RoaringBitmap)>);

impl Buckets {
    pub(super) fn ranges(&self) -> impl Iterator<Item = RangeInclusive<u64>> {
        let ranges = self.0.iter().flat_map(|(high, bitmap)| {
            let mut members = bitmap.iter();
            iter::from_fn(move || members.next_range())
                .map(|range| join(*high, *range.start())..=join(*high, *range.end()))
        });
        let mut ranges = ranges.peekable();
        iter::from_fn(move || {
            let mut range = ranges.next()?;
            while ranges.next_if(|next| absorb(&mut range, next)).is_some() {}
            Some(range)
        })
    }

    pub(super) fn max(&self) -> Option<u64> {
        let (high, bitmap) = self.0.last()?;
        bitmap.max().map(|low| join(*high, low))
    }
}

fn join(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

pub(super) fn read_32(source: &mut Source<'_>) -> Result<Set<'static>, Fault> {
    Ok(set_of(vec![(0, read_bitmap(source)?)]))
}

pub(super) fn read_64(source: &mut Source<'_>) -> Result<Set<'static>, Fault> {
    let mut buckets = Vec::new();
    for _ in 0..u64::from_le_bytes(source.array()?) {
        let start = Location::Byte(source.offset());
        let high = u32::from_le_bytes(source.array()?);
        if buckets.last().is_some_and(|&(previous, _)| previous >= high) {
            return Err(FormatProblem::InvalidRoaring.at(start));
        }
        buckets.push((high, read_bitmap(source)?));
    }
    Ok(set_of(buckets))
}

fn set_of(mut buckets: Vec<(u32, RoaringBitmap)>) -> Set<'static> {
    buckets.retain(|(_, bitmap)| !bitmap.is_empty());
    Set::Roaring(Buckets(buckets))
}

/// The crate allocates at most 256 KiB at a time on the word of a count, and then needs the bytes.
fn read_bitmap(source: &mut Source<'_>) -> Result<RoaringBitmap, Fault> {
    const COOKIE_WITH_RUNS: u32 = 12347;
    let invalid = FormatProblem::InvalidRoaring.at(Location::Byte(source.offset()));

    // The crate does not compare a run container with its stated cardinality, so keep those.
    let cookie = u32::from_le_bytes(source.array()?);
    let containers = if cookie & 0xffff == COOKIE_WITH_RUNS { (cookie >> 16) + 1 } else { 0 };
    let mut header = cookie.to_le_bytes().to_vec();
    source.append((containers.div_ceil(8) + 4 * containers).into(), &mut header)?;
    let stated = header[header.len() - 4 * containers as usize..].as_chunks().0;

    let is_as_stated = |bitmap: &RoaringBitmap| {
        stated.iter().map(|&entry| u32::from_le_bytes(entry)).all(|entry| {
            let (first, len) = (entry << CONTAINER_BITS, (entry >> 16) + 1);
            bitmap.range_cardinality(first..=first | 0xffff) == u64::from(len)
        })
    };
    match RoaringBitmap::deserialize_from(header.as_slice().chain(&mut *source)) {
        Ok(bitmap) if is_as_stated(&bitmap) => Ok(bitmap),
        Err(error) if source.failed => Err(error.into()),
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(source.truncated()),
        _ => Err(invalid),
    }
}

/// The members must fit 32 bits.
pub(super) fn bytes_32(set: &Set<'_>) -> io::Result<Vec<u8>> {
    let (_, bitmap) = buckets(set).next().unwrap_or_default();
    let mut bytes = Vec::with_capacity(bitmap.serialized_size());
    bitmap.serialize_into(&mut bytes)?;
    Ok(bytes)
}

/// The length of the 64-bit format, or a lower bound on it that is over the limit.
pub(super) fn length_64(set: &Set<'_>) -> u64 {
    // A long run is refused by arithmetic, before its containers are made.
    const LEAST_BYTES_OF_A_CONTAINER_OF_RUNS: u64 = 13;
    let filled = set.ranges().map(|range| (range.end() - range.start()) >> CONTAINER_BITS);
    let at_least = filled.sum::<u64>() * LEAST_BYTES_OF_A_CONTAINER_OF_RUNS;
    if at_least > Encoded::MAX_BYTES {
        return at_least;
    }
    8 + buckets(set).map(|(_, bitmap)| 4 + bitmap.serialized_size() as u64).sum::<u64>()
}

pub(super) fn write_64(set: &Set<'_>, writer: &mut dyn Write) -> io::Result<()> {
    let mut previous = None;
    let count =
        ranges_by_bucket(set).filter(|&(high, _)| previous.replace(high) != Some(high)).count();
    writer.write_all(&(count as u64).to_le_bytes())?;
    for (high, bitmap) in buckets(set) {
        writer.write_all(&high.to_le_bytes())?;
        bitmap.serialize_into(&mut *writer)?;
    }
    Ok(())
}

/// The ranges of `set`, cut where a bucket ends.
fn ranges_by_bucket(set: &Set<'_>) -> impl Iterator<Item = (u32, RangeInclusive<u32>)> {
    set.ranges().map(RangeInclusive::into_inner).flat_map(|(first, last)| {
        ((first >> 32) as u32..=(last >> 32) as u32).map(move |high| {
            (high, first.max(join(high, 0)) as u32..=last.min(join(high, u32::MAX)) as u32)
        })
    })
}

/// Makes one bucket at a time.
fn buckets(set: &Set<'_>) -> impl Iterator<Item = (u32, RoaringBitmap)> {
    let mut ranges = ranges_by_bucket(set).peekable();
    iter::from_fn(move || {
        let high = ranges.peek()?.0;
        let mut bucket = RoaringBitmap::new();
        // Each container is shrunk once it is full: as runs, it can take 16 times its final size.
        while let Some((_, first)) = ranges.next_if(|next| next.0 == high) {
            let key = first.start() >> CONTAINER_BITS;
            let mut part = RoaringBitmap::new();
            part.insert_range(first);
            while let Some((_, range)) =
                ranges.next_if(|next| next.0 == high && next.1.start() >> CONTAINER_BITS == key)
            {
                part.insert_range(range);
            }
            part.optimize();
            bucket |= &part;
        }
        bucket.optimize();
        Some((high, bucket))
    })
}
