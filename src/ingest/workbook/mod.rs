//! Reads a sheet of an `.xlsx` workbook as records.

mod archive;
mod sheet;
mod value;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use super::error::Fault;
use super::header::{self, Head, SAMPLE_BYTES, SAMPLE_ROWS};
use super::records::{Cell, Key, Records};
use super::rows::Row;
use super::{Options, Problem, TableProblem, Warning};
pub(super) use sheet::MOST_SEARCHED_SHEETS;
use sheet::{Sheet, SheetRow, Workbook};
use value::Value;

/// An empty cell takes no room in the file, but it does here. So they are bounded: by this many,
/// and [`EMPTY_CELLS_PER_VALUE`] more for each cell that is filled.
const EMPTY_CELLS: u64 = 1 << 25;
const EMPTY_CELLS_PER_VALUE: u64 = 200;

pub(super) fn read(
    input: impl Read,
    source: &str,
    options: &Options,
    records: &mut Records,
    warnings: &mut Vec<Warning>,
) -> Result<(), Fault> {
    let mut workbook = Workbook::open(archive::load(input)?)?;
    let mut sheet = workbook.sheet(options.sheet.as_deref())?;
    let mut sample = read_sample(&mut sheet)?;
    let head = Head::find(&as_text(&sample), options)?;
    warnings.extend(head.warning(source));
    sample.retain(|row| row.line >= head.line);
    let first = sample.first().ok_or(Problem::Empty)?;

    let columns = used_columns(&sample);
    let mut table = SheetColumns { columns: BTreeMap::new(), allowed_cells: EMPTY_CELLS };
    for column in columns {
        let name = match first.text(column).trim() {
            header if head.header_rows > 0 && !header.is_empty() => header.to_owned(),
            _ => header::numbered(column),
        };
        table.columns.insert(column, (records.new_key(&name)?, name));
    }
    records.declare(table.columns.values().map(|&(key, _)| key).collect())?;

    let mut sample = sample.into_iter();
    let header = if head.header_rows == 0 { None } else { sample.next() };
    // In a lone column that holds no ids, the name may be a value.
    let header = header.filter(|_| table.columns.len() > 1 || options.id.is_some());
    let data_line = head.line.saturating_add(head.header_rows as u64);
    while let Some(row) = sample.next().map_or_else(|| sheet.read_row(), |row| Ok(Some(row)))? {
        let is_header = header.as_ref().is_some_and(|header| header.texts().eq(row.texts()));
        if row.line >= data_line && !is_header {
            records.add(row.line, |records| table.push(&row, records))?;
        }
    }
    Ok(())
}

fn read_sample(sheet: &mut Sheet) -> Result<Vec<SheetRow>, Fault> {
    let (mut sample, mut bytes) = (Vec::new(), 0);
    while sample.len() < SAMPLE_ROWS
        && bytes < SAMPLE_BYTES
        && let Some(row) = sheet.read_row()?
    {
        bytes += row.bytes;
        sample.push(row);
    }
    Ok(sample)
}

fn used_columns(rows: &[SheetRow]) -> BTreeSet<usize> {
    rows.iter().flat_map(|row| &row.cells).map(|&(column, _)| column).collect()
}

/// The rows as they would be in CSV, without the empty columns.
fn as_text(sample: &[SheetRow]) -> Vec<Row> {
    let columns = used_columns(sample);
    let (mut rows, mut next_line) = (Vec::new(), 1);
    for row in sample {
        let text = Row::new(row.line, columns.iter().map(|&column| row.text(column)));
        rows.push(Row { follows_blank: row.line > next_line, ..text });
        next_line = row.line + 1;
    }
    rows
}

struct SheetColumns {
    /// The key and the name of each column that has had a cell.
    columns: BTreeMap<usize, (Key, String)>,
    allowed_cells: u64,
}

impl SheetColumns {
    fn push(&mut self, row: &SheetRow, records: &mut Records) -> Result<(), Problem> {
        for &(column, _) in &row.cells {
            if let Entry::Vacant(entry) = self.columns.entry(column) {
                let name = header::numbered(column);
                entry.insert((records.new_key(&name)?, name));
            }
        }
        let allowed = self.allowed_cells + EMPTY_CELLS_PER_VALUE * row.cells.len() as u64;
        self.allowed_cells =
            allowed.checked_sub(self.columns.len() as u64).ok_or(TableProblem::SparseSheet)?;
        for (&column, (key, name)) in &self.columns {
            let cell = match row.get(column).filter(|_| records.wants(*key)) {
                None => Cell::MISSING,
                Some(Value::Text(text)) => Cell::Text(text),
                Some(Value::Typed(text)) => Cell::Typed(text),
                Some(Value::Error(error)) if records.is_null(*key, error) => Cell::MISSING,
                Some(Value::Error(error)) => {
                    let (column, error) = (name.clone(), error.clone());
                    return Err(TableProblem::ErrorCell { column, error }.into());
                }
                Some(Value::Uncalculated) => {
                    return Err(TableProblem::Uncalculated { column: name.clone() }.into());
                }
            };
            records.push(*key, cell)?;
        }
        Ok(())
    }
}
