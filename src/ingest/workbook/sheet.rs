//! Chooses a sheet, and reads it a row at a time. Empty cells cost nothing.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxCellReader, XlsxError};

use super::archive::allowed_text;
use super::value::Value;
use crate::ingest::error::Fault;
use crate::ingest::{MAX_COLUMNS, MAX_RECORD_BYTES, Problem, TableProblem};
use crate::value::text::fold;

type Archive = Cursor<Vec<u8>>;

/// A row and a column, counted from 0.
type Position = (u32, u32);

/// Among more sheets than this, none is searched for data. They may all be one large member.
pub(in crate::ingest) const MOST_SEARCHED_SHEETS: usize = 32;

pub(super) struct Workbook {
    book: Xlsx<Archive>,
    allowed_text: u64,
}

impl Workbook {
    pub(super) fn open(archive: Vec<u8>) -> Result<Self, Fault> {
        let allowed_text = allowed_text(&archive);
        Ok(Self { book: guarded(|| Xlsx::new(Cursor::new(archive)))?, allowed_text })
    }

    /// The sheet of this name, or else the only one that has data. Hidden sheets need their name.
    pub(super) fn sheet(&mut self, name: Option<&str>) -> Result<Sheet<'_>, Fault> {
        let mut sheets = self.book.sheets_metadata().to_vec();
        sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
        if let Some(name) = name {
            let sheets: Vec<_> = sheets.into_iter().map(|sheet| sheet.name).collect();
            return match sheets.iter().find(|sheet| fold(sheet) == fold(name)) {
                Some(sheet) => self.open_sheet(sheet),
                None => Err(TableProblem::UnknownSheet { name: name.to_owned(), sheets }.into()),
            };
        }
        sheets.retain(|sheet| sheet.visible == SheetVisible::Visible);
        let (mut filled, are_too_many) = (Vec::new(), sheets.len() > MOST_SEARCHED_SHEETS);
        for sheet in sheets {
            if are_too_many || self.open_sheet(&sheet.name)?.next.is_some() {
                filled.push(sheet.name);
            }
        }
        match &filled[..] {
            [] => Err(Problem::Empty.into()),
            [only] => self.open_sheet(only),
            _ => Err(TableProblem::SeveralSheets { sheets: filled }.into()),
        }
    }

    fn open_sheet(&mut self, name: &str) -> Result<Sheet<'_>, Fault> {
        let cells = guarded(|| self.book.worksheet_cells_reader(name))?;
        let mut sheet = Sheet { cells, next: None, allowed_text: self.allowed_text };
        sheet.next = sheet.read_cell()?;
        Ok(sheet)
    }
}

/// The cells of a row that are not empty, each with its column, from left to right.
pub(super) struct SheetRow {
    /// Counted from 1, as a spreadsheet shows it.
    pub(super) line: u64,
    pub(super) cells: Vec<(usize, Value)>,
    pub(super) bytes: usize,
}

impl SheetRow {
    pub(super) fn get(&self, column: usize) -> Option<&Value> {
        let index = self.cells.binary_search_by_key(&column, |&(column, _)| column).ok()?;
        Some(&self.cells[index].1)
    }

    pub(super) fn text(&self, column: usize) -> &str {
        self.get(column).map_or("", Value::text)
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells.iter().map(|(column, value)| (*column, value.text()))
    }
}

pub(super) struct Sheet<'a> {
    cells: XlsxCellReader<'a, Archive>,
    /// The first cell that is in no row yet.
    next: Option<(Position, Value)>,
    /// The bytes of shared text that its other cells may have.
    allowed_text: u64,
}

impl Sheet<'_> {
    /// The next row that is not empty.
    pub(super) fn read_row(&mut self) -> Result<Option<SheetRow>, Fault> {
        let Some(((index, _), _)) = self.next else { return Ok(None) };
        let mut row = SheetRow { line: u64::from(index) + 1, cells: Vec::new(), bytes: 0 };
        while let Some((position, value)) = self.next.take_if(|((row, _), _)| *row == index) {
            let column = position.1 as usize;
            row.bytes += value.text().len();
            row.cells.push((column, value));
            if column >= MAX_COLUMNS {
                return Err(Problem::TooManyColumns.on_line(row.line));
            }
            if row.bytes > MAX_RECORD_BYTES {
                return Err(Problem::RecordTooLong.on_line(row.line));
            }
            self.next = self.read_cell()?;
            if self.next.as_ref().is_some_and(|(next, _)| *next <= position) {
                return Err(damaged("its cells are out of order"));
            }
        }
        Ok(Some(row))
    }

    fn read_cell(&mut self) -> Result<Option<(Position, Value)>, Fault> {
        while let Some(cell) = guarded(|| self.cells.next_cell_with_formula_metadata())? {
            if let DataRef::SharedString(text) = cell.value {
                let left = self.allowed_text.checked_sub(text.len() as u64);
                self.allowed_text = left.ok_or(TableProblem::WorkbookTooLarge)?;
            }
            if let Some(value) = Value::of(cell.value, cell.formula.is_some()) {
                return Ok(Some((cell.pos, value)));
            }
        }
        Ok(None)
    }
}

/// Calls into `calamine`, which may meet damage with a panic.
fn guarded<T>(call: impl FnOnce() -> Result<T, XlsxError>) -> Result<T, Fault> {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(result) => result.map_err(|error| damaged(&error.to_string())),
        Err(_) => Err(damaged("it cannot be decoded")),
    }
}

fn damaged(cause: &str) -> Fault {
    TableProblem::BadWorkbook { cause: cause.to_owned() }.into()
}
