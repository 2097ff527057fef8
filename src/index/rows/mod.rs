//! An audience's members with their attributes, as batches and as files.
//!
//! An index is arranged by value, so each column is turned back into values by row, for one
//! [`Window`] of members at a time.

mod cells;
mod csv;
mod format;
mod json;
mod reader;
#[cfg(feature = "serde")]
mod structs;
mod text;
mod window;

use std::fmt;
use std::iter::FusedIterator;
use std::ops::Range;
use std::sync::Arc;

pub use csv::CsvWriter;
pub use format::{RowFormat, WriteRowsError};
pub use json::JsonLinesWriter;
use reader::ColumnReader;
#[cfg(feature = "serde")]
pub use structs::RowsAs;
use window::Window;

use crate::batch::Batch;
use crate::index::layout::{IndexFile, memory};
use crate::index::{Cancellation, Ids, IndexError, Listing, Selection};
use crate::sys::threads;
pub use crate::value::text::Visible;

/// The most rows in a batch.
const BATCH_ROWS: usize = 1 << 16;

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
    /// The members with their attributes, in batches of up to 65,536 rows.
    ///
    /// The id comes first, and the names are those of [`schema`](crate::TagIndex::schema). Every
    /// batch has the same types, and there is at least one, even without members. Text is as each
    /// profile spelled it, and a list's items ascend.
    ///
    /// In the index's order, memory does not grow with the members: it holds a batch, and about 16
    /// bytes for each distinct text of a column. [`Listing::by`] holds the whole page, at up to 16
    /// bytes a value. A column of text costs a pass over its distinct values, however few the members,
    /// unless it is nearly unique and so stored by row.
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
        Rows::new(self, None, options.columns.as_deref(), &options.listing)
    }
}

/// The batches of [`Selection::rows`] and [`Selection::events`]. An item is an error, and the last,
/// if the file is damaged or the selection's [`Cancellation`] stops it.
pub struct Rows {
    file: Arc<IndexFile>,
    /// The index, if `file` is the table of its events. The ids are then those of its profiles.
    host: Option<Arc<IndexFile>>,
    cancellation: Cancellation,
    readers: Vec<ColumnReader>,
    /// Those after `next_member`.
    members: Ids,
    next_member: Option<u32>,
    /// The members that the readers have decoded, in the listing's order.
    rows: Vec<u32>,
    /// The part of `rows` that no batch has had.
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
        host: Option<Arc<IndexFile>>,
        columns: Option<&[String]>,
        listing: &Listing,
    ) -> Result<Self, IndexError> {
        let readers = ColumnReader::all(selection, host.as_deref(), columns)?;
        let mut members = selection.list(listing)?;
        Ok(Self {
            file: Arc::clone(selection.file()),
            host,
            cancellation: selection.cancellation().clone(),
            readers,
            next_member: members.next_row(),
            members,
            rows: Vec::new(),
            unread: 0..0,
            progress: Progress::Unstarted,
        })
    }

    fn next_batch(&mut self) -> Result<Batch, IndexError> {
        self.cancellation.check()?;
        let mut window = None;
        if self.unread.is_empty() {
            self.take_members()?;
            window = Some(Arc::new(Window::of_rows(&self.rows)));
        }
        let end = self.unread.end.min(self.unread.start + BATCH_ROWS);
        let rows = &self.rows[self.unread.start..end];
        self.unread.start = end;

        let (file, is_last) = (&*self.file, self.next_member.is_none());
        let most = if rows.len() < BATCH_ROWS { 1 } else { self.readers.len() };
        let columns = threads::map(most, self.readers.iter_mut(), |reader| {
            if let Some(window) = &window {
                reader.decode(file, window, is_last)?;
            }
            reader.read(file, self.host.as_deref(), rows)
        });
        let columns = columns.into_iter().collect::<Result<_, _>>()?;
        Ok(Batch::new(columns).expect("every column has a cell for each row"))
    }

    /// Takes a batch of members if they ascend. Otherwise they are spread over all tiles, and it
    /// takes the rest, so that no tile is decoded again for each batch.
    fn take_members(&mut self) -> Result<(), IndexError> {
        let (mut previous, mut ascend) = (self.rows.last().copied(), true);
        self.rows.clear();
        while let Some(row) = self.next_member
            && (self.rows.len() < BATCH_ROWS || !ascend)
        {
            ascend &= previous < Some(row);
            previous = Some(row);
            self.rows.push(row);
            self.next_member = self.members.next_row();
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
            Progress::Started if self.unread.is_empty() && self.next_member.is_none() => {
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
