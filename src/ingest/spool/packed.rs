//! Lists of numbers and of texts in a store, of which any stretch can be read.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use super::store::{Extent, Store};
use crate::io::spill::SpillError;

/// A number is moved as a whole word, so this many bytes follow the last.
const WORD: usize = size_of::<u64>();

/// Numbers in as few bytes each as their bounds allow, which is none if they are all equal.
pub(super) struct Packed {
    extent: Extent,
    least: u64,
    width: u8,
}

/// A stretch of a [`Packed`].
pub(super) struct PackedView<'a> {
    bytes: Cow<'a, [u8]>,
    least: u64,
    width: usize,
    mask: u64,
}

/// The least and the greatest of `values`.
pub(super) fn bounds(values: impl Iterator<Item = u64>) -> RangeInclusive<u64> {
    let (least, most) = values.fold((u64::MAX, 0), |(a, b), value| (a.min(value), b.max(value)));
    least.min(most)..=most
}

impl Packed {
    pub(super) fn write(
        store: &Store,
        bounds: RangeInclusive<u64>,
        mut values: impl ExactSizeIterator<Item = u64>,
    ) -> Result<Self, SpillError> {
        const AT_ONCE: usize = 1024;
        let (least, span) = (*bounds.start(), bounds.end() - bounds.start());
        let width = (u64::BITS - span.leading_zeros()).div_ceil(u8::BITS) as usize;
        if width == 0 {
            return Ok(Self { extent: Extent::Memory([0; WORD].into()), least, width: 0 });
        }
        let mut writer = store.writer((values.len() * width + WORD) as u64);
        let mut chunk = [0; AT_ONCE * WORD];
        while values.len() > 0 {
            let mut end = 0;
            for value in values.by_ref().take(AT_ONCE) {
                chunk[end..end + WORD].copy_from_slice(&(value - least).to_le_bytes());
                end += width;
            }
            writer.push(&chunk[..end])?;
        }
        writer.push(&[0; WORD])?;
        Ok(Self { extent: writer.finish()?, least, width: width as u8 })
    }

    pub(super) fn read(
        &self,
        store: &Store,
        range: Range<usize>,
    ) -> Result<PackedView<'_>, SpillError> {
        let width = usize::from(self.width);
        let bytes = (range.start * width) as u64..(range.end * width + WORD) as u64;
        let mask = u64::MAX.unbounded_shr(u8::BITS * (WORD - width) as u32);
        Ok(PackedView { bytes: store.read(&self.extent, bytes)?, least: self.least, width, mask })
    }

    /// Whether no number can be other than 0.
    pub(super) fn is_zero(&self) -> bool {
        (self.least, self.width) == (0, 0)
    }
}

impl PackedView<'_> {
    /// The number at `offset` from the start of the stretch.
    #[inline]
    pub(super) fn get(&self, offset: u32) -> u64 {
        let word = self.bytes[offset as usize * self.width..].first_chunk();
        (u64::from_le_bytes(*word.expect("a word follows the last number")) & self.mask)
            + self.least
    }
}

pub(super) struct PackedTexts {
    /// Where each starts, and where the last ends.
    starts: Packed,
    bytes: Extent,
}

/// A stretch of [`PackedTexts`].
pub(super) struct TextsView<'a> {
    starts: PackedView<'a>,
    first: u64,
    all: Cow<'a, str>,
}

impl PackedTexts {
    pub(super) fn write(store: &Store, texts: &[&str]) -> Result<Self, SpillError> {
        let len = texts.iter().map(|text| text.len() as u64).sum();
        let mut end = 0;
        let starts = (0..texts.len() + 1).map(|position| {
            let start = end;
            end += texts.get(position).map_or(0, |text| text.len() as u64);
            start
        });
        let starts = Packed::write(store, 0..=len, starts)?;
        let mut writer = store.writer(len);
        for text in texts {
            writer.push(text.as_bytes())?;
        }
        Ok(Self { starts, bytes: writer.finish()? })
    }

    pub(super) fn read(
        &self,
        store: &Store,
        range: Range<usize>,
    ) -> Result<TextsView<'_>, SpillError> {
        let starts = self.starts.read(store, range.start..range.end + 1)?;
        let (first, end) = (starts.get(0), starts.get(range.len() as u32));
        let all = match store.read(&self.bytes, first..end)? {
            Cow::Borrowed(bytes) => str::from_utf8(bytes).ok().map(Cow::Borrowed),
            Cow::Owned(bytes) => String::from_utf8(bytes).ok().map(Cow::Owned),
        };
        Ok(TextsView { starts, first, all: all.ok_or_else(|| store.damaged())? })
    }
}

impl TextsView<'_> {
    /// The text at `offset` from the start of the stretch.
    #[inline]
    pub(super) fn get(&self, offset: u32) -> &str {
        let [start, end] =
            [offset, offset + 1].map(|it| (self.starts.get(it) - self.first) as usize);
        &self.all[start..end]
    }
}
