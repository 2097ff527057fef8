//! Arrays of integers and of strings that are read in place.

use std::cmp::Ordering;
use std::ops::Range;

use super::{Damage, FileError, Record, RecordWriter, Region};

/// Integers, each stored as its distance from the smallest, in as few whole bytes as the largest needs.
#[derive(Clone, Copy)]
pub(crate) struct Packed<'a> {
    pub(super) len: u64,
    pub(super) base: u64,
    pub(super) width: u64,
    pub(super) data: Region<'a>,
}

impl<'a> Packed<'a> {
    /// How many `values` there are, and the base and width that they are stored with.
    pub(super) fn measure(values: impl Iterator<Item = u64>) -> (usize, u64, usize) {
        let (len, low, high) = values.fold((0, u64::MAX, 0), |(len, low, high), value| {
            (len + 1, value.min(low), value.max(high))
        });
        let base = low.min(high);
        // At least a byte each, so that no length can exceed the bytes that are there.
        (len, base, ((high - base).max(1).ilog2() / 8 + 1) as usize)
    }

    pub(crate) fn write(record: &mut RecordWriter, values: impl Iterator<Item = u64> + Clone) {
        let (len, base, width) = Self::measure(values.clone());
        record.number(base);
        record.number(width as u64);
        record.part(|out| {
            let start = out.len();
            // Writing whole words and letting them overlap avoids a copy of variable length.
            out.resize(start + len * width + size_of::<u64>(), 0);
            let room = &mut out[start..];
            // Unlike a `for` loop, this goes through a chain of stretches one stretch at a time.
            values.enumerate().for_each(move |(place, value)| {
                room[place * width..][..8].copy_from_slice(&(value - base).to_le_bytes());
            });
            out.truncate(start + len * width);
        });
    }

    pub(crate) fn read(record: &mut Record<'a>) -> Result<Self, FileError> {
        let (base, width, data) = (record.number()?, record.number()?, record.part()?);
        data.require((1..=8).contains(&width) && data.len().is_multiple_of(width), Damage::Range)?;
        Ok(Self { len: data.len() / width, base, width, data })
    }

    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    pub(crate) fn region(&self) -> Region<'a> {
        self.data
    }

    #[inline]
    pub(crate) fn get(&self, place: u64) -> Result<u64, FileError> {
        Ok(self.slice(place..place.wrapping_add(1))?.get(0))
    }

    /// Some of the integers, whose blocks are checked once for all.
    #[inline]
    pub(crate) fn slice(&self, places: Range<u64>) -> Result<PackedSlice<'a>, FileError> {
        self.data.require(places.start <= places.end && places.end <= self.len, Damage::Bounds)?;
        let data = self.data.between(places.start * self.width, places.end * self.width)?;
        Ok(PackedSlice { base: self.base, width: self.width as usize, bytes: data.padded_bytes()? })
    }

    /// Reads all the integers, which checks all their blocks first.
    pub(crate) fn iter(self) -> Result<impl Iterator<Item = u64> + Clone, FileError> {
        let all = self.slice(0..self.len)?;
        Ok((0..self.len as usize).map(move |place| all.get(place)))
    }

    /// Where item `place` starts and ends, if this array holds the items' ends.
    #[inline]
    pub(crate) fn span(&self, place: u64) -> Result<(u64, u64), FileError> {
        Ok((if place == 0 { 0 } else { self.get(place - 1)? }, self.get(place)?))
    }
}

/// Checked integers of a [`Packed`] array.
#[derive(Clone, Copy)]
pub(crate) struct PackedSlice<'a> {
    base: u64,
    width: usize,
    /// They run on into the record's fields, so a whole word starts at each integer.
    bytes: &'a [u8],
}

impl PackedSlice<'_> {
    /// `place` counts from the slice's start, and must be within it.
    #[inline]
    pub(crate) fn get(&self, place: usize) -> u64 {
        let word = self.bytes[place * self.width..].first_chunk().expect("the place is in bounds");
        self.base.wrapping_add(u64::from_le_bytes(*word) & u64::MAX >> (64 - 8 * self.width))
    }
}

/// Byte strings laid end to end.
#[derive(Clone, Copy)]
pub(crate) struct Strings<'a> {
    pub(super) ends: Packed<'a>,
    pub(super) data: Region<'a>,
}

impl<'a> Strings<'a> {
    pub(crate) fn write<S: AsRef<[u8]>>(
        record: &mut RecordWriter,
        strings: impl Iterator<Item = S> + Clone,
    ) {
        let ends = strings.clone().scan(0, |end, string| {
            *end += string.as_ref().len() as u64;
            Some(*end)
        });
        Packed::write(record, ends);
        record.part(|out| strings.for_each(|string| out.extend_from_slice(string.as_ref())));
    }

    pub(crate) fn read(record: &mut Record<'a>) -> Result<Self, FileError> {
        Ok(Self { ends: Packed::read(record)?, data: record.part()? })
    }

    pub(crate) fn len(&self) -> u64 {
        self.ends.len()
    }

    pub(crate) fn region(&self) -> Region<'a> {
        self.data
    }

    #[inline]
    pub(crate) fn get(&self, place: u64) -> Result<&'a [u8], FileError> {
        self.item(place)?.bytes()
    }

    pub(crate) fn text(&self, place: u64) -> Result<&'a str, FileError> {
        self.item(place)?.text()
    }

    #[inline]
    fn item(&self, place: u64) -> Result<Region<'a>, FileError> {
        let (start, end) = self.ends.span(place)?;
        self.data.between(start, end)
    }

    /// The place of `wanted`, if the strings ascend.
    pub(crate) fn find(&self, wanted: &[u8]) -> Result<Option<u64>, FileError> {
        let place = self.lower_bound(wanted)?;
        Ok((place < self.len() && self.get(place)? == wanted).then_some(place))
    }

    /// The place of the first string that is not below `wanted`, if the strings ascend.
    pub(crate) fn lower_bound(&self, wanted: &[u8]) -> Result<u64, FileError> {
        lower_bound(0..self.len(), |place| Ok(self.get(place)?.cmp(wanted)))
    }
}

/// The first of `places` whose item does not compare as less, among ascending items in a file.
pub(crate) fn lower_bound(
    places: Range<u64>,
    mut compare: impl FnMut(u64) -> Result<Ordering, FileError>,
) -> Result<u64, FileError> {
    let (mut low, mut high) = (places.start, places.end);
    while low < high {
        let middle = low + (high - low) / 2;
        if compare(middle)?.is_lt() { low = middle + 1 } else { high = middle }
    }
    Ok(low)
}
