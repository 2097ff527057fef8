//! Exports an audience's ids, as a bitmap or in another program's format.

use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::Path;

use super::{Ids, PartSelection};
use crate::bitmap::{Encoded, Format, FormatError, PositionTooLarge, Writer};
use crate::index::sets::TILE_WORDS;
use crate::index::{Cancelled, Selection, across};
use crate::value::text::Quoted;
use crate::{Bitmap, ErrorCategory, FileError, Id};

/// Why an audience could not be exported.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// A member's id is not a number.
    #[error(
        "the id {} is text, and only whole numbers without a sign or leading zeros can be \
         exported; list the ids instead",
        Quoted(&id.to_string())
    )]
    #[non_exhaustive]
    TextId {
        /// The first such id.
        id: Id,
    },
    /// An id does not fit a [`Bitmap`].
    #[error(transparent)]
    Position(#[from] PositionTooLarge),
    /// The format cannot hold the ids.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// The index is damaged, or the file could not be written.
    #[error(transparent)]
    File(#[from] FileError),
    /// The writer failed.
    #[error("cannot write the ids: {0}")]
    Write(#[source] io::Error),
    /// The selection's [`Cancellation`](crate::index::Cancellation) stopped the job.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl ExportError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self {
            Self::Position(error) => error.category(),
            Self::Format(error) => error.category(),
            Self::File(error) => error.category(),
            Self::Cancelled(error) => error.category(),
            Self::TextId { .. } => ErrorCategory::BadData,
            Self::Write(_) => ErrorCategory::Io,
        }
    }
}

impl Selection {
    /// The members' ids, not their row numbers, as a set.
    ///
    /// If the index's ids are consecutive, this moves 64 rows at a time. Otherwise it looks up each
    /// member's id, and sorts them unless they ascend.
    ///
    /// ```
    /// # let mut builder = ewah::TagIndex::builder();
    /// builder.add(1002, ["programmer"])?;
    /// builder.add(7, ["programmer"])?;
    /// let index = builder.build()?;
    ///
    /// assert_eq!(index.select("programmer")?.to_bitmap()?, ewah::Bitmap::from([7, 1002]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a member's id is text or not below [`Bitmap::LIMIT`], the id map is damaged, or the job
    /// is cancelled.
    pub fn to_bitmap(&self) -> Result<Bitmap, ExportError> {
        self.cancellation().check()?;
        let mut bitmaps = across(0..self.parts().len(), |position| self.bitmap_of(position))?;
        Ok(if bitmaps.len() == 1 { bitmaps.remove(0) } else { Bitmap::union_all(&bitmaps) })
    }

    /// The ids in one of the selection's parts.
    fn bitmap_of(&self, position: usize) -> Result<Bitmap, ExportError> {
        let part = &self.parts()[position];
        if let Some(first) = part.id_map().shift() {
            return Ok(self.row_bitmap(part)?.try_shl(first)?);
        }
        let mut outcome = Ok(());
        let ids = self.numeric_ids(position);
        let ids = ids.map_while(|id| id.map_err(|error| outcome = Err(error)).ok());
        let bitmap = Bitmap::try_from_iter(ids)?;
        outcome.map(|()| bitmap)
    }

    /// Writes the members' ids to a file, at the cost of [`to_bitmap`](Self::to_bitmap). A file
    /// that exists is replaced whole or not at all.
    ///
    /// `roaring64`, `list` and `ranges` hold any `u64`, even one that a [`Bitmap`] does not.
    ///
    /// # Errors
    ///
    /// If a member's id is text, [`Format`] cannot hold the set, the id map is damaged, or the file
    /// cannot be written.
    pub fn export(&self, path: impl AsRef<Path>, format: Format) -> Result<(), ExportError> {
        self.encode(format, |encoded| Ok(encoded.save(path)?))
    }

    /// As [`export`](Self::export), to a writer. Only the writer's own failure leaves part written.
    ///
    /// ```
    /// # let mut builder = ewah::TagIndex::builder();
    /// for id in [u64::MAX, 5, 6] {
    ///     builder.add(id, ["programmer"])?;
    /// }
    /// let index = builder.build()?;
    ///
    /// let mut text = Vec::new();
    /// index.select("programmer")?.export_to(&mut text, ewah::bitmap::Format::Ranges)?;
    /// assert_eq!(text, b"5-6,18446744073709551615\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`export`](Self::export).
    pub fn export_to(&self, writer: impl Write, format: Format) -> Result<(), ExportError> {
        self.encode(format, |encoded| encoded.write_to(writer).map_err(ExportError::Write))
    }

    fn encode(
        &self,
        format: Format,
        write: impl FnOnce(Encoded<'_>) -> Result<(), ExportError>,
    ) -> Result<(), ExportError> {
        match self.to_bitmap() {
            Ok(bitmap) => write(bitmap.encode(format)?),
            Err(ExportError::Position(_)) => write(Encoded::from_ranges(self.ranges()?, format)?),
            Err(error) => Err(error),
        }
    }

    /// The ids, in any order.
    fn ranges(&self) -> Result<Vec<RangeInclusive<u64>>, ExportError> {
        let mut ranges = Vec::new();
        for (position, part) in self.parts().iter().enumerate() {
            if let Some(first) = part.id_map().shift() {
                let ids = |rows: RangeInclusive<u64>| first + rows.start()..=first + rows.end();
                ranges.extend(self.row_bitmap(part)?.ranges().map(ids));
                continue;
            }
            for id in self.numeric_ids(position) {
                ranges.push(id.map(|id| id..=id)?);
            }
        }
        Ok(ranges)
    }

    fn numeric_ids(&self, position: usize) -> impl Iterator<Item = Result<u64, ExportError>> {
        Ids::in_order(self, position..position + 1).enumerate().map(|(step, id)| {
            self.cancellation().check_at(step)?;
            let id = id?;
            id.as_u64().ok_or(ExportError::TextId { id })
        })
    }

    fn row_bitmap(&self, part: &PartSelection) -> Result<Bitmap, Cancelled> {
        let (mut writer, mut next_tile) = (Writer::default(), 0);
        for (tile, words) in part.mask().filled_tiles() {
            self.cancellation().check()?;
            writer.push_zeros(u64::from(tile - next_tile) * TILE_WORDS as u64);
            writer.push_words(words);
            next_tile = tile + 1;
        }
        Ok(writer.finish())
    }
}
