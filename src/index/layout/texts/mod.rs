//! Nearly unique text, stored by row. A set for each value would take more room than the text.

mod dictionary;
mod patch;
mod sort;
mod symbols;
mod verify;
mod writer;

use std::borrow::Cow;
use std::ops::Range;

pub(super) use dictionary::DerivedDictionaries;
pub(in crate::index) use patch::NewText;
pub(in crate::index) use sort::sort_by_text;
use symbols::{Decoder, Symbols};
pub(in crate::index) use writer::{suits_text_column, write_text_column};
use xxhash_rust::xxh3::xxh3_64;

use super::{Sets, StoredSet};
use crate::store::{Damage, Packed, PackedSlice, Record, Region, lower_bound};
use crate::value::text::fold;
use crate::{FileError, Kind};

/// Each row's end counts from the start of its group, so that it usually takes two bytes.
const GROUP_ROWS: u32 = 256;

/// The key under which a value of text matches.
#[inline]
pub(in crate::index) fn key_of(kind: Kind, text: &str) -> Cow<'_, str> {
    if kind == Kind::Exact { text.into() } else { fold(text) }
}

#[inline]
fn hash_of(key: &str) -> u32 {
    (xxh3_64(key.as_bytes()) >> u32::BITS) as u32
}

/// Buckets ascend as hashes do.
#[inline]
fn bucket_of(hash: u32, buckets: u32) -> u32 {
    ((u64::from(hash) * u64::from(buckets)) >> u32::BITS) as u32
}

#[derive(Clone, Copy)]
pub(in crate::index) struct TextColumn<'a> {
    /// Its number in the catalogue.
    attribute: u64,
    kind: Kind,
    sets: Sets<'a>,
    distinct: u32,
    symbols: Symbols<'a>,
    codes: Region<'a>,
    group_ends: Packed<'a>,
    row_ends: Packed<'a>,
    /// The rows that have a value, by hash and then key. A value's first has its usual spelling.
    order: Packed<'a>,
    bucket_ends: Packed<'a>,
}

impl<'a> TextColumn<'a> {
    pub(super) fn read(
        record: &mut Record<'a>,
        attribute: u64,
        kind: Kind,
        sets: Sets<'a>,
    ) -> Result<Self, FileError> {
        let column = Self {
            attribute,
            kind,
            sets,
            distinct: record.number()?,
            symbols: Symbols::read(record)?,
            codes: record.part()?,
            group_ends: Packed::read(record)?,
            row_ends: Packed::read(record)?,
            order: Packed::read(record)?,
            bucket_ends: Packed::read(record)?,
        };
        let fits = |array: Packed<'_>| u32::try_from(array.len()).is_ok();
        let is_aligned =
            column.group_ends.len() == column.row_ends.len().div_ceil(GROUP_ROWS.into());
        let is_valid = kind.is_text() && fits(column.row_ends) && fits(column.bucket_ends);
        column.require(is_aligned && is_valid && column.order.len() <= column.row_ends.len())?;
        Ok(column)
    }

    pub(super) fn present(&self) -> Result<StoredSet<'a>, FileError> {
        self.sets.get(0)
    }

    pub(in crate::index) fn kind(&self) -> Kind {
        self.kind
    }

    /// The number of different values.
    pub(in crate::index) fn distinct(&self) -> u64 {
        self.distinct.into()
    }

    /// Whether no two rows have the same value.
    pub(in crate::index) fn is_unique(&self) -> bool {
        self.distinct() == self.order.len()
    }

    /// The rows that it stores. Later ones were added by edits that gave them no value.
    pub(in crate::index) fn rows(&self) -> u32 {
        self.row_ends.len() as u32
    }

    /// The rows that have a value. Those of one value stand together, with its usual spelling first
    /// and the others ascending.
    pub(in crate::index) fn rows_by_value(&self) -> Result<Vec<u32>, FileError> {
        self.order.iter()?.map(|row| self.checked_row(row)).collect()
    }

    pub(in crate::index) fn reader(&self) -> Result<TextReader<'a>, FileError> {
        Ok(TextReader { column: *self, decoder: self.symbols.decoder()?, group: None })
    }

    #[inline]
    fn checked_row(&self, row: u64) -> Result<u32, FileError> {
        self.codes.require(row < self.row_ends.len(), Damage::Range)?;
        Ok(row as u32)
    }

    #[inline]
    fn require(&self, holds: bool) -> Result<(), FileError> {
        self.codes.require(holds, Damage::Disagreement)
    }

    fn group(&self, number: u32) -> Result<Group<'a>, FileError> {
        let (start, end) = self.group_ends.span(number.into())?;
        let first = u64::from(number * GROUP_ROWS);
        let rows = first..self.row_ends.len().min(first + u64::from(GROUP_ROWS));
        let codes = self.codes.between(start, end)?.bytes()?;
        Ok(Group { number, ends: self.row_ends.slice(rows)?, codes })
    }
}

/// Decodes one text at a time, fastest by ascending row.
pub(in crate::index) struct TextReader<'a> {
    column: TextColumn<'a>,
    decoder: Decoder<'a>,
    /// The one that was read last.
    group: Option<Group<'a>>,
}

#[derive(Clone, Copy)]
struct Group<'a> {
    number: u32,
    ends: PackedSlice<'a>,
    codes: &'a [u8],
}

impl TextReader<'_> {
    /// The row's text as it was spelled, or the empty text if it has no value.
    #[inline]
    pub(in crate::index) fn text(&mut self, row: u32) -> Result<&str, FileError> {
        if row >= self.column.rows() {
            return Ok("");
        }
        let (number, offset) = (row / GROUP_ROWS, (row % GROUP_ROWS) as usize);
        let group = match &self.group {
            Some(group) if group.number == number => group,
            _ => self.group.insert(self.column.group(number)?),
        };
        let end = |offset| usize::try_from(group.ends.get(offset)).unwrap_or(usize::MAX);
        let codes = group.codes.get(offset.checked_sub(1).map_or(0, end)..end(offset));
        let text = codes.ok_or(Damage::Bounds).and_then(|codes| self.decoder.decode(codes));
        text.map_err(|damage| self.column.codes.damaged(damage))
    }

    /// The key of the row's text.
    #[inline]
    pub(in crate::index) fn key(&mut self, row: u32) -> Result<Cow<'_, str>, FileError> {
        let kind = self.column.kind;
        Ok(key_of(kind, self.text(row)?))
    }

    /// Appends the rows that have the value with this key, in no order.
    pub(in crate::index) fn find(
        &mut self,
        key: &str,
        out: &mut Vec<u32>,
    ) -> Result<(), FileError> {
        for position in self.positions_from(key)? {
            let row = self.row_at(position)?;
            if self.key(row)? != key {
                break;
            }
            out.push(row);
        }
        Ok(())
    }

    /// The usual spelling of the value with this key, if any row has it.
    pub(in crate::index) fn spelling(&mut self, key: &str) -> Result<Option<&str>, FileError> {
        let Some(position) = self.positions_from(key)?.next() else { return Ok(None) };
        let (kind, row) = (self.column.kind, self.row_at(position)?);
        Ok(Some(self.text(row)?).filter(|text| key_of(kind, text) == key))
    }

    /// The rest of the key's bucket, from where its rows are or would be.
    fn positions_from(&mut self, key: &str) -> Result<Range<u64>, FileError> {
        let (hash, ends) = (hash_of(key), self.column.bucket_ends);
        let (start, end) = ends.span(bucket_of(hash, ends.len() as u32).into())?;
        let first = lower_bound(start..end, |position| {
            let row = self.row_at(position)?;
            let other = self.key(row)?;
            Ok((hash_of(&other), &*other).cmp(&(hash, key)))
        })?;
        Ok(first..end)
    }

    /// One of [`TextColumn::rows_by_value`].
    pub(in crate::index) fn row_at(&self, position: u64) -> Result<u32, FileError> {
        self.column.checked_row(self.column.order.get(position)?)
    }
}
