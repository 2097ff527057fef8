//! A set on its way between formats, in the form that it came in.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use super::Fault;
use crate::Bitmap;
use crate::bitmap::PositionTooLarge;

/// Any set of `u64`, which a [`Bitmap`] alone could not hold.
pub(in crate::bitmap) enum Set<'a> {
    Bitmap(Cow<'a, Bitmap>),
    /// Ascending, with a gap between any two.
    Ranges(Vec<RangeInclusive<u64>>),
    #[cfg(feature = "roaring")]
    Roaring(super::roaring::Buckets),
}

impl<'a> Set<'a> {
    /// The union of `ranges`, which may come in any order and overlap.
    pub(super) fn of_ranges(mut ranges: Vec<RangeInclusive<u64>>) -> Self {
        ranges.retain(|range| !range.is_empty());
        ranges.sort_unstable_by_key(|range| *range.start());
        ranges.dedup_by(|next, kept| absorb(kept, next));
        Self::Ranges(ranges)
    }

    /// The members as ascending ranges, none of them empty.
    pub(super) fn ranges(&self) -> Box<dyn Iterator<Item = RangeInclusive<u64>> + '_> {
        match self {
            Self::Bitmap(bitmap) => Box::new(bitmap.ranges()),
            Self::Ranges(ranges) => Box::new(ranges.iter().cloned()),
            #[cfg(feature = "roaring")]
            Self::Roaring(buckets) => Box::new(buckets.ranges()),
        }
    }

    pub(super) fn max(&self) -> Option<u64> {
        match self {
            Self::Bitmap(bitmap) => Bitmap::max(bitmap),
            Self::Ranges(ranges) => ranges.last().map(|range| *range.end()),
            #[cfg(feature = "roaring")]
            Self::Roaring(buckets) => buckets.max(),
        }
    }

    pub(in crate::bitmap) fn into_bitmap(self) -> Result<Cow<'a, Bitmap>, Fault> {
        if let Self::Bitmap(bitmap) = self {
            return Ok(bitmap);
        }
        self.max().map(PositionTooLarge::check).transpose()?;
        let mut bitmap = Bitmap::new();
        for range in self.ranges() {
            // Appending one member is much cheaper than merging a range.
            if range.end() - range.start() < 16 {
                bitmap.extend(range);
            } else {
                bitmap.insert_range(range);
            }
        }
        Ok(Cow::Owned(bitmap))
    }
}

impl<'a> From<&'a Bitmap> for Set<'a> {
    fn from(bitmap: &'a Bitmap) -> Self {
        Self::Bitmap(Cow::Borrowed(bitmap))
    }
}

impl From<Bitmap> for Set<'_> {
    fn from(bitmap: Bitmap) -> Self {
        Self::Bitmap(Cow::Owned(bitmap))
    }
}

/// Extends `kept` over `next` if that starts within it or just after it.
pub(super) fn absorb(kept: &mut RangeInclusive<u64>, next: &RangeInclusive<u64>) -> bool {
    let touches = (*kept.start()..=kept.end().saturating_add(1)).contains(next.start());
    if touches {
        *kept = *kept.start()..=*kept.end().max(next.end());
    }
    touches
}
