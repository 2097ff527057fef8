//! Finds where a source starts over, as it does after `cat a.csv b.csv`.

use std::collections::HashSet;

use super::split::{Cursor, Splitter, Stop};
use crate::ingest::TableProblem;
use crate::ingest::rows::{Row, Span, trim_cell};

/// The rows above a source's data. The default has none, and is never met again.
#[derive(Default)]
pub(super) struct Opening {
    /// Without its blank rows.
    title: Vec<Row>,
    header: Vec<Row>,
    names: HashSet<String, foldhash::fast::RandomState>,
    /// The [`signature`]s of `names`, which spare most rows the lookup.
    signatures: u64,
    /// Whether a row that equals the header is data unless it has a byte-order mark.
    needs_mark: bool,
    pad_rows: bool,
}

impl Opening {
    /// `header` has at least one row. In a lone column that holds no ids, the name may be a value.
    pub(super) fn new(title: Vec<Row>, header: Vec<Row>, has_ids: bool, pad_rows: bool) -> Self {
        let cells = &header[0].cells;
        let names = cells.iter().cloned().collect();
        let signatures = cells.iter().fold(0, |all, name| all | signature(name));
        let needs_mark = cells.len() == 1 && !has_ids;
        Self { title, header, names, signatures, needs_mark, pad_rows }
    }

    /// A quick test of a record, which is true of every one that [`skip`](Self::skip) acts on.
    #[inline]
    pub(super) fn may_start_with(&self, cells: &[Span], text: &str) -> bool {
        let Some(last) = cells.last().map(|span| span.of(text)) else { return false };
        let may_be_name =
            self.signatures & signature(last.trim_ascii()) != 0 || last.starts_with('\u{feff}');
        may_be_name && self.has_only_names(cells, text)
            || self.title.first().is_some_and(|title| {
                let filled = cells.iter().filter(|span| !trim_cell(span.of(text)).is_empty());
                filled.take(title.filled() + 1).count() == title.filled()
            })
    }

    fn has_only_names(&self, cells: &[Span], text: &str) -> bool {
        (!self.needs_mark || cells[0].of(text).starts_with('\u{feff}'))
            && cells.iter().all(|span| self.names.contains(trim_cell(span.of(text))))
    }

    /// Passes the opening if it comes again at `start`. If not, `splitter` stays where it is.
    #[cold]
    pub(super) fn skip<const MARKS: usize>(
        &self,
        splitter: &mut Splitter<MARKS>,
        start: Cursor,
    ) -> Result<bool, Stop> {
        let next = splitter.cursor;
        for title in [&[], &self.title[..]] {
            splitter.seek(start);
            if self.pass(title, splitter)? {
                return Ok(true);
            }
        }
        splitter.seek(next);
        Ok(false)
    }

    /// Reads rows for as long as they look like `title` and the header. Returns whether all do.
    fn pass<const MARKS: usize>(
        &self,
        title: &[Row],
        splitter: &mut Splitter<MARKS>,
    ) -> Result<bool, Stop> {
        let Some((names, further_rows)) = self.header.split_first() else { return Ok(false) };
        let unlike = Stop::from(TableProblem::UnlikeJoin.on_line(splitter.cursor.line));
        let width = names.cells.len();
        let mut may_hold_data = false;
        for expected in title {
            let Some(row) = filled_row(splitter)? else { return Ok(false) };
            if row.filled() != expected.filled() {
                return Ok(false);
            }
            let fits = row.cells.len() == width || self.pad_rows && row.cells.len() < width;
            may_hold_data |= fits && row.cells != expected.cells && !row.cells[0].starts_with("# ");
        }
        let Some(row) = filled_row(splitter)? else { return Ok(false) };
        if row.cells != names.cells {
            let is_reordered = sorted(&row) == sorted(names);
            return if is_reordered { Err(unlike) } else { Ok(false) };
        }
        for expected in further_rows {
            may_hold_data |= splitter.row()?.is_some_and(|row| row.cells != expected.cells);
        }
        if may_hold_data { Err(unlike) } else { Ok(true) }
    }
}

/// One of 64 bits, chosen by the length and the first byte.
#[inline]
fn signature(cell: &str) -> u64 {
    let first = cell.bytes().next().unwrap_or(0);
    1 << ((cell.len() * 11 + usize::from(first)) % 64)
}

fn filled_row<const MARKS: usize>(splitter: &mut Splitter<MARKS>) -> Result<Option<Row>, Stop> {
    /// Bounds how far we look ahead.
    const MOST_BLANK_ROWS: usize = 20;
    for _ in 0..=MOST_BLANK_ROWS {
        match splitter.row()? {
            Some(row) if row.filled() == 0 => {}
            row => return Ok(row),
        }
    }
    Ok(None)
}

fn sorted(row: &Row) -> Vec<&String> {
    let mut cells: Vec<_> = row.cells.iter().collect();
    cells.sort_unstable();
    cells
}
