//! Moves a column's cells from records to rows, settling rows that have several.

use super::Context;
use crate::Value;
use crate::index::write::stage::{Cells, Column, Ints};
use crate::index::{Conflict, IndexError};
use crate::value::Shape;

/// A column's cells, by row.
pub(super) enum RowCells<'a> {
    /// No id repeats, so records are rows.
    AsGiven(&'a Cells),
    Moved(Cells),
}

impl std::ops::Deref for RowCells<'_> {
    type Target = Cells;

    fn deref(&self) -> &Cells {
        match self {
            Self::AsGiven(cells) => cells,
            Self::Moved(cells) => cells,
        }
    }
}

/// For a one-valued column, the rows strictly ascend. `key` says which codes mean the same, and is
/// `None` for a missing value; `value` is only for reporting a conflict.
pub(super) fn by_row<'a, K: PartialEq>(
    column: &'a Column,
    context: &Context,
    key: impl Fn(u32) -> Option<K>,
    value: impl Fn(u32) -> Value,
) -> Result<RowCells<'a>, IndexError> {
    let (cells, rows) = (&column.cells, &context.profiles.rows);
    let is_list = column.shape != Shape::One;
    let one_each = || {
        matches!(cells.records, Ints::Counting(_))
            || cells.records.iter().is_sorted_by(|a, b| a < b)
    };
    if matches!(rows, Ints::Counting(_)) && (is_list || one_each()) {
        return Ok(RowCells::AsGiven(cells));
    }
    let mut moved = Cells::default();
    if is_list {
        cells.for_each(|record, code| moved.push(rows.get(record as usize), code));
        return Ok(RowCells::Moved(moved));
    }
    let mut given = Vec::with_capacity(cells.len());
    cells.for_each(|record, code| {
        if key(code).is_some() {
            given.push(Given { row: rows.get(record as usize), record, code });
        }
    });
    given.sort_by_key(|cell| cell.row);
    let rivals = |cells: &[Given]| {
        let differs = |other: &&Given| key(other.code) != key(cells[0].code);
        cells.iter().find(differs).map(|later| [cells[0], *later])
    };
    let of_each_row = given.chunk_by(|a, b| a.row == b.row);
    if !context.last_wins
        && let Some(pair) = of_each_row.clone().filter_map(rivals).min_by_key(|pair| pair[1].record)
    {
        return Err(IndexError::Conflict(Box::new(Conflict {
            attribute: column.name.clone(),
            id: context.profiles.ids.get(pair[0].row),
            values: pair.map(|cell| value(cell.code)),
            records: pair.map(|cell| cell.record),
        })));
    }
    of_each_row.filter_map(<[Given]>::last).for_each(|cell| moved.push(cell.row, cell.code));
    Ok(RowCells::Moved(moved))
}

#[derive(Clone, Copy)]
struct Given {
    row: u32,
    record: u32,
    code: u32,
}
