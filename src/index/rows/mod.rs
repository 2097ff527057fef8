//! An audience's members with their attributes, as batches and as files.
//!
//! An index is arranged by value, so each column is turned back into values by row, for one
//! [`Window`] of members at a time.

mod cells;
mod csv;
mod fields;
mod format;
mod interleave;
mod json;
mod reader;
mod size;
#[cfg(feature = "serde")]
mod structs;
mod text;
mod window;

use std::fmt;
use std::iter::FusedIterator;
use std::ops::Range;
use std::sync::Arc;

pub use csv::CsvWriter;
use fields::Field;
pub use format::{RowFormat, WriteRowsError};
use interleave::Interleaved;
pub use json::JsonLinesWriter;
use reader::ColumnReader;
use size::RowSize;
#[cfg(feature = "serde")]
pub use structs::RowsAs;
use window::Window;

use crate::batch::{Batch, Column};
use crate::index::describe::Member;
use crate::index::layout::memory;
use crate::index::{Ids, IndexError, Listing, Selection};
use crate::sys::threads;

/// Which columns and members [`Selection::rows`] gives. By default, all in the index's order.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RowOptions {
    columns: Option<Vec<String>>,
    listing: Listing,
}

impl RowOptions {
    /// Every attribute of every member.
    pub fn new() -> Self {
        Self::default()
    }

    /// Only these attributes, in this order, after the id. The name of a tag gives a column of
    /// flags, and a [measure](crate::query::measure) one of its values.
    /// A name that repeats, or is the id's, adds nothing.
    pub fn columns(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.columns = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// The order, page or sample.
    pub fn listing(mut self, listing: Listing) -> Self {
        self.listing = listing;
        self
    }
}

impl Selection {
    /// The members with their attributes, in batches of up to 65,536 rows and about 256 MiB.
    ///
    /// The id comes first, and the names are those of [`schema`](crate::TagIndex::schema). Every
    /// batch has the same types, and there is at least one, even without members. Text is as each
    /// profile spelled it, and a list's items ascend.
    ///
    /// In the index's order, memory does not grow with the members: it holds a batch, and about 16
    /// bytes for each distinct text of a column. [`Listing::by`] holds the whole page, at up to 16
    /// bytes a value. A column of text costs a pass over its distinct values, however few the members,
    /// unless it is nearly unique and so stored by row. Sorted across the parts of a dataset, it holds
    /// up to a million rows at a time, and takes a pass over the columns for each such stretch.
    ///
    /// ```
    /// use ewah::batch::Values;
    /// use ewah::index::RowOptions;
    ///
    /// let mut builder = ewah::TagIndex::builder();
    /// builder.profile(1001)?.set("age", 31)?.set("city", "Oslo")?;
    /// builder.profile(1002)?.set("age", 45)?;
    /// let audience = builder.build()?.select("age < 40")?;
    ///
    /// for batch in audience.rows(&RowOptions::new().columns(["age"]))? {
    ///     assert_eq!(batch?.columns()[1].values(), &Values::Ints(vec![Some(31)]));
    /// }
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a column is unknown, and as for [`list`](Self::list).
    pub fn rows(&self, options: &RowOptions) -> Result<Rows, IndexError> {
        Rows::new(self, options.columns.as_deref(), &options.listing)
    }
}

/// The batches of [`Selection::rows`] and [`Selection::events`]. An item is an error, and the last,
/// if the file is damaged or the selection's [`Cancellation`](super::Cancellation) stops it.
pub struct Rows {
    fields: Vec<Field>,
    /// The largest in the parts that have had a member so far.
    row_size: RowSize,
    /// Whether each part is among those.
    is_sized: Vec<bool>,
    /// Those after `next_member`.
    members: Ids,
    next_member: Option<Member>,
    /// The position of the part that `readers` are in.
    part: usize,
    readers: Vec<ColumnReader>,
    /// The members that the readers have decoded, in the listing's order.
    rows: Vec<u32>,
    /// What has been decoded instead, if the members go back and forth among the parts.
    interleaved: Interleaved,
    /// The decoded members that no batch has had.
    unread: Range<usize>,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Unstarted,
    Started,
    Failed,
}

impl Rows {
    pub(super) fn new(
        selection: &Selection,
        columns: Option<&[String]>,
        listing: &Listing,
    ) -> Result<Self, IndexError> {
        let fields = Field::all(selection, columns)?;
        let mut members = selection.list(listing)?;
        Ok(Self {
            readers: fields.iter().map(ColumnReader::new).collect(),
            fields,
            row_size: RowSize::default(),
            is_sized: vec![false; members.selection().parts().len()],
            next_member: members.next_member().transpose()?,
            members,
            part: 0,
            rows: Vec::new(),
            interleaved: Interleaved::default(),
            unread: 0..0,
            progress: Progress::Unstarted,
        })
    }

    fn next_batch(&mut self) -> Result<Batch, IndexError> {
        self.members.selection().cancellation().check()?;
        let columns = if self.members.is_merged() && !self.is_exhausted() {
            self.next_across_parts()?
        } else {
            self.next_in_part()?
        };
        Ok(Batch::new(columns).expect("every column has a cell for each row"))
    }

    fn is_exhausted(&self) -> bool {
        self.unread.is_empty() && self.next_member.is_none()
    }

    /// Makes `row_size` hold for the part at this position too.
    fn size_rows_of(&mut self, part: usize) -> Result<(), IndexError> {
        if !std::mem::replace(&mut self.is_sized[part], true) {
            let selection = self.members.selection();
            selection.cancellation().check()?;
            if !self.members.is_merged() {
                self.row_size.forget_rare_texts();
            }
            self.row_size.include(&self.fields, selection.parts()[part].file())?;
        }
        Ok(())
    }

    /// The positions of the next batch among the decoded members.
    fn take_unread(&mut self) -> Range<usize> {
        let end = self.unread.end.min(self.unread.start + self.row_size.batch_rows());
        std::mem::replace(&mut self.unread.start, end)..end
    }

    fn next_across_parts(&mut self) -> Result<Vec<Column>, IndexError> {
        if self.unread.is_empty() {
            // The last stretch goes before the next is read.
            self.interleaved = Interleaved::default();
            let mut members = Vec::new();
            while let Some(member) = self.next_member
                && members.len() < self.row_size.stretch_rows()
            {
                self.size_rows_of(member.part)?;
                members.push(member);
                self.next_member = self.members.next_member().transpose()?;
            }
            self.interleaved = Interleaved::read(self.members.selection(), &self.fields, &members)?;
            self.unread = 0..members.len();
        }
        let members = self.take_unread();
        Ok(self.interleaved.columns(members))
    }

    fn next_in_part(&mut self) -> Result<Vec<Column>, IndexError> {
        let mut window = None;
        if self.unread.is_empty() {
            self.take_members()?;
            window = Some(Arc::new(Window::of_rows(&self.rows)));
        }
        let members = self.take_unread();
        let (part, rows) = (&self.members.selection().parts()[self.part], &self.rows[members]);
        let is_last = self.next_member.is_none_or(|next| next.part != self.part);
        let most = if rows.len() < self.row_size.batch_rows() { 1 } else { self.readers.len() };
        let columns = threads::map(most, self.readers.iter_mut(), |reader| {
            if let Some(window) = &window {
                reader.decode(part.file(), window, is_last)?;
            }
            Ok(reader.read(part.file(), part.host(), rows)?)
        });
        columns.into_iter().collect()
    }

    /// Takes a batch of one part's members if they ascend. Otherwise they are spread over all
    /// tiles, and it takes the rest, so that no tile is decoded again for each batch.
    fn take_members(&mut self) -> Result<(), IndexError> {
        let (mut previous, mut ascend) = (self.rows.last().copied(), true);
        self.rows.clear();
        if let Some(next) = self.next_member.filter(|next| next.part != self.part) {
            (self.part, previous) = (next.part, None);
            self.readers = self.fields.iter().map(ColumnReader::new).collect();
        }
        if self.next_member.is_some() {
            self.size_rows_of(self.part)?;
        }
        let batch_rows = self.row_size.batch_rows();
        while let Some(Member { part, row }) = self.next_member
            && part == self.part
            && (self.rows.len() < batch_rows || !ascend)
        {
            ascend &= previous < Some(row);
            previous = Some(row);
            self.rows.push(row);
            self.next_member = self.members.next_member().transpose()?;
        }
        self.unread = 0..self.rows.len();
        if ascend {
            return Ok(());
        }
        let cells = self.rows.len() as u64 * self.readers.len() as u64;
        memory::require_bytes(cells * size_of::<Option<i64>>() as u64)
    }
}

impl Iterator for Rows {
    type Item = Result<Batch, IndexError>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.progress {
            Progress::Failed => return None,
            Progress::Started if self.is_exhausted() => {
                return None;
            }
            Progress::Unstarted | Progress::Started => {}
        }
        let batch = self.next_batch();
        self.progress = if batch.is_ok() { Progress::Started } else { Progress::Failed };
        Some(batch)
    }
}

impl FusedIterator for Rows {}

impl fmt::Debug for Rows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rows").finish_non_exhaustive()
    }
}
