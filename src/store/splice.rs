//! Writes an array again with a few changes, copying the stretches between them.

use std::ops::Range;

use super::{Damage, FileError, Packed, RecordWriter, Region, Strings, make_room};

/// Replaces the integers at `places`, which may be none, by `values`.
pub(crate) struct Splice {
    pub(crate) places: Range<u64>,
    pub(crate) values: Vec<u64>,
}

impl Splice {
    /// Empties the places that lie beyond `len`, so that the values are appended there.
    pub(crate) fn within(len: u64, places: Range<u64>, values: Vec<u64>) -> Self {
        Self { places: places.start.min(len)..places.end.min(len), values }
    }
}

/// Places that stay, and the values that follow them.
type Stretch<'s> = (Range<usize>, &'s [u64]);

impl Packed<'_> {
    /// The integers after `splices`, which ascend and do not overlap.
    pub(crate) fn spliced(
        self,
        splices: &[Splice],
    ) -> Result<impl Iterator<Item = u64> + Clone, FileError> {
        let all = self.slice(0..self.len)?;
        Ok(self.stretches(splices)?.into_iter().flat_map(move |(kept, values)| {
            kept.map(move |place| all.get(place)).chain(values.iter().copied())
        }))
    }

    /// Writes the bytes that [`write`](Self::write) would for the [`spliced`](Self::spliced) integers.
    pub(crate) fn write_spliced(
        self,
        record: &mut RecordWriter,
        splices: &[Splice],
    ) -> Result<(), FileError> {
        // The base is itself one of the integers, so it must go when that one does.
        let (len, base, width) = Self::measure(self.spliced(splices)?);
        if (base, width as u64) != (self.base, self.width) {
            Self::write(record, self.spliced(splices)?);
            return Ok(());
        }
        let (bytes, stretches) = (self.data.bytes()?, self.stretches(splices)?);
        record.number(base);
        record.number(self.width);
        record.part(|out| {
            make_room(out, len * width);
            for (kept, values) in stretches {
                out.extend_from_slice(&bytes[kept.start * width..kept.end * width]);
                for value in values {
                    out.extend_from_slice(&(value - base).to_le_bytes()[..width]);
                }
            }
        });
        Ok(())
    }

    fn stretches(self, splices: &[Splice]) -> Result<Vec<Stretch<'_>>, FileError> {
        let (mut stretches, mut start) = (Vec::new(), 0);
        for Splice { places, values } in splices {
            let is_in_order = [start, places.start, places.end, self.len].is_sorted();
            self.data.require(is_in_order, Damage::Order)?;
            stretches.push((start as usize..places.start as usize, &values[..]));
            start = places.end;
        }
        stretches.push((start as usize..self.len as usize, &[]));
        Ok(stretches)
    }

    /// For an array of items' ends: writes it with new sizes for the items at some ascending places.
    /// Those past the last place are appended, and must follow it without a gap.
    pub(crate) fn write_resized(
        self,
        record: &mut RecordWriter,
        sizes: impl IntoIterator<Item = (u64, u64)>,
    ) -> Result<(), FileError> {
        // Places that keep their sizes, how far their ends move, and the end that follows them.
        let mut stretches = Vec::new();
        let (mut next, mut shift) = (0, 0_u64);
        for (place, size) in sizes {
            let (start, end) = self.span_or_end(place)?;
            let new_end = start.wrapping_add(shift).wrapping_add(size);
            stretches.push((next..place.min(self.len), shift, Some(new_end)));
            (next, shift) = (place + 1, new_end.wrapping_sub(end));
        }
        stretches.push((next..self.len, shift, None));
        let all = self.slice(0..self.len)?;
        let ends = stretches.into_iter().flat_map(|(kept, shift, end)| {
            kept.map(move |place| all.get(place as usize).wrapping_add(shift)).chain(end)
        });
        Self::write(record, ends);
        Ok(())
    }

    /// For the ends of items in `data`: writes that with other items at some places, which are as
    /// for [`write_resized`](Self::write_resized).
    pub(crate) fn write_items(
        self,
        record: &mut RecordWriter,
        data: Region<'_>,
        items: &[(u64, &[u8])],
    ) -> Result<(), FileError> {
        let (mut pieces, mut next) = (Vec::new(), 0);
        for &(place, item) in items {
            let (start, end) = self.span_or_end(place)?;
            data.require(next <= start && start <= end, Damage::Order)?;
            pieces.extend([data.between(next, start)?.bytes()?, item]);
            next = end;
        }
        pieces.push(data.between(next, data.len())?.bytes()?);
        record.part(|out| {
            make_room(out, pieces.iter().map(|piece| piece.len()).sum());
            pieces.iter().for_each(|piece| out.extend_from_slice(piece));
        });
        Ok(())
    }

    /// As [`span`](Self::span), where the items past the last are empty.
    fn span_or_end(self, place: u64) -> Result<(u64, u64), FileError> {
        if place < self.len {
            return self.span(place);
        }
        let end = self.len.checked_sub(1).map_or(Ok(0), |last| self.get(last))?;
        Ok((end, end))
    }
}

impl Strings<'_> {
    /// Writes them with other strings at some places, which are as for [`Packed::write_resized`].
    pub(crate) fn write_replaced(
        self,
        record: &mut RecordWriter,
        strings: &[(u64, &[u8])],
    ) -> Result<(), FileError> {
        let sizes = strings.iter().map(|&(place, string)| (place, string.len() as u64));
        self.ends.write_resized(record, sizes)?;
        self.ends.write_items(record, self.data, strings)
    }
}
