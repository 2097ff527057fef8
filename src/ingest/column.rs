//! One column while it is read: its distinct texts, and a code for each cell.

use std::mem::take;
use std::ops::Range;

use super::codes::Codes;
use super::column_options::{ColumnOptions, spells_null};
use super::error::Fault;
use super::items::{BadList, Separators, for_each_item, json_items};
use super::location::LineMap;
use super::records::Cell;
use super::rows::Rows;
use super::spool::Spilled;
use super::totals::Sum;
use super::{IngestError, Problem, typed};
use crate::index::write::stage::{Cells, Draft, Profiles};
use crate::value::Shape;
use crate::value::domain::Domain;
use crate::value::texts::Texts;
use crate::{Bitmap, Kind};

/// Columns share nothing while they are read or finished, so each can have a thread.
pub(super) struct RawColumn {
    pub(super) name: String,
    pub(super) shape: Shape,
    pub(super) declared: Option<Kind>,
    pub(super) options: ColumnOptions,
    pub(super) texts: Codes,
    pub(super) cells: Cells,
    /// Whether a source of it had semicolons between its cells, which bears on what `1.234` means.
    pub(super) has_semicolons: bool,
    /// The records whose cells had a type in their source, and could be misread as CSV text.
    pub(super) typed: Bitmap,
    /// The first record whose cell was an array in its source, if the column is no list.
    pub(super) first_array: Option<u32>,
    /// The first record that was split at a comma, and its cell.
    pub(super) first_with_comma: Option<(u32, String)>,
    has_other_separator: bool,
    /// The last record that has a cell.
    pub(super) last_record: Option<u32>,
    /// What typed sources have said of it.
    pub(super) source_type: SourceType,
    /// In a build in parts: what it had before the records that the other fields count.
    pub(super) spilled: Spilled,
}

/// What a column has from sources whose columns have types.
#[derive(Default)]
pub(super) struct SourceType {
    /// The kind that holds all their values, which is then not inferred.
    pub(super) kind: Option<Kind>,
    pub(super) has_offsets: bool,
    /// All the cells so far, for as long as they have one type that needs no reading.
    pub(super) draft: Option<Draft>,
    /// The domain of the draft when it was turned into text.
    pub(super) printed: Option<Domain>,
}

impl RawColumn {
    pub(super) fn new(
        name: String,
        shape: Shape,
        declared: Option<Kind>,
        options: ColumnOptions,
    ) -> Self {
        Self {
            name,
            shape,
            declared,
            options,
            texts: Codes::default(),
            cells: Cells::default(),
            has_semicolons: false,
            typed: Bitmap::new(),
            first_array: None,
            first_with_comma: None,
            has_other_separator: false,
            last_record: None,
            source_type: SourceType::default(),
            spilled: Spilled::default(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    /// Roughly the memory of its cells and texts.
    pub(super) fn bytes(&self) -> usize {
        self.cells.bytes()
            + self.texts.bytes()
            + self.source_type.draft.as_ref().map_or(0, Draft::bytes)
    }

    /// Whether any record from `start` on has a cell. Both count from the start of the input, of
    /// which the first `spilled` records are in runs.
    pub(super) fn has_cells_from(&self, start: u64, spilled: u64) -> bool {
        self.last_record.map_or(self.spilled.end, |last| spilled + u64::from(last) + 1) > start
    }

    /// Takes its texts, whether each is typed, and its cells.
    pub(super) fn take_texts(&mut self) -> (Texts, Vec<bool>, Cells) {
        let (mut texts, mut cells) = (take(&mut self.texts).into_texts(), take(&mut self.cells));
        let are_typed = typed::separate(&self.typed, &mut texts, &mut cells);
        (texts, are_typed, cells)
    }

    /// The record and the text of the first cell that has each `wanted` text.
    pub(super) fn first_cells(
        &self,
        wanted: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = (u32, &str)> {
        let is_wanted = |text: &&str| wanted(text) && !self.options.is_missing(text.trim());
        let mut unmet = foldhash::HashSet::from_iter(self.texts.texts().iter().filter(is_wanted));
        let count = unmet.len();
        self.filled_cells().filter(move |(_, text)| unmet.remove(text)).take(count)
    }

    /// The record and the text of each cell that is not missing.
    pub(super) fn filled_cells(&self) -> impl Iterator<Item = (u32, &str)> {
        let texts = self.cells.codes.iter().map(|code| self.texts.texts().get(code));
        self.cells.records.iter().zip(texts).filter(|(_, it)| !self.options.is_missing(it.trim()))
    }

    /// The first cell that `record` fills, if it may be a sum.
    pub(super) fn total_at(&self, record: u32) -> Option<&str> {
        let (found, cell) = self.filled_cells().find(|&(other, _)| other >= record)?;
        (found == record && cell.contains(char::is_numeric)).then_some(cell)
    }

    /// Adds the cells of these records to `sum`.
    pub(super) fn add_to(&self, sum: &mut Sum, records: Range<u32>) {
        let mut counts = vec![0; self.texts.texts().len()];
        self.cells
            .for_each(|record, code| counts[code as usize] += u64::from(records.contains(&record)));
        for (term, count) in self.texts.texts().iter().zip(counts).filter(|&(_, count)| count > 0) {
            sum.add(term, count);
        }
    }

    /// Adds the cells at `position` in `rows`, whose first row is record number `first`.
    pub(super) fn extend(&mut self, rows: &Rows, position: usize, first: u32) -> Result<(), Fault> {
        #[cfg(feature = "parquet")]
        self.print_draft();
        self.last_record = (first + rows.lines.len() as u32).checked_sub(1);
        if self.options.fixed_scale.is_some() && self.declared.is_some_and(Kind::is_text) {
            self.mark_quoted(rows, position, first);
        }
        if self.shape == Shape::One {
            self.cells.records.push_range(first..first + rows.lines.len() as u32);
            self.texts.of_column(rows, position, &mut self.cells.codes);
            return Ok(());
        }
        let mut items = Texts::default();
        for ((&line, cell), record) in rows.lines.iter().zip(rows.column(position)).zip(first..) {
            self.push_list(record, cell, &mut items).map_err(|BadList| {
                Problem::BadList { column: self.name.clone(), value: cell.into() }.on_line(line)
            })?;
        }
        self.texts.of_texts(&items, &mut self.cells.codes);
        Ok(())
    }

    /// Under a schema, a quoted `NULL` is text, as is one in an array.
    fn mark_quoted(&mut self, rows: &Rows, position: usize, first: u32) {
        for (span, record) in rows.spans(position).zip(u64::from(first)..) {
            let text = span.of(&rows.text);
            let is_text = match self.shape {
                Shape::One => span.is_quoted(&rows.text) && spells_null(text.trim()),
                _ => text.starts_with('[') && Cell::Array(text).needs_mark(),
            };
            if is_text {
                self.typed.insert(record);
            }
        }
    }

    /// Adds a record for each item, and leaves the item in `items` to be given its code.
    pub(super) fn push_list(
        &mut self,
        record: u32,
        cell: &str,
        items: &mut Texts,
    ) -> Result<(), BadList> {
        let before = items.len();
        if !self.options.names_null(cell.trim()) {
            let separator = self.options.list_separator.as_deref();
            let Separators { has_comma, has_other, splits_brackets } =
                for_each_item(cell, separator, |item| items.push(item))?;
            self.has_other_separator |= has_other || splits_brackets;
            if has_comma && self.first_with_comma.is_none() {
                self.first_with_comma = Some((record, cell.to_owned()));
            }
        }
        if items.len() == before {
            items.push("");
        }
        for _ in before..items.len() {
            self.cells.records.push(record);
        }
        Ok(())
    }

    /// Makes a list of a column whose arrays are all flat. Any other cell is one item.
    pub(super) fn unpack_arrays(&mut self) {
        let lists: Option<Vec<_>> = self.texts.texts().iter().map(items_of_array).collect();
        let Some(lists) = lists else { return };
        let (mut items, mut cells, mut codes) =
            (Texts::default(), Cells::default(), Codes::default());
        self.cells.for_each(|record, code| {
            for item in &lists[code as usize] {
                items.push(item);
                cells.records.push(record);
            }
        });
        codes.of_texts(&items, &mut cells.codes);
        (self.shape, self.texts, self.cells, self.first_array) = (Shape::List, codes, cells, None);
    }

    /// Whether its cells are split at commas without having been said to be.
    pub(super) fn may_doubt_commas(&self) -> bool {
        self.shape != Shape::One && self.options.list_separator.is_none()
    }

    /// Refuses a comma that may be part of an item, because the column has another way to list them.
    /// `profiles` is given if the rows of one id merge.
    pub(super) fn check_commas(
        &mut self,
        profiles: Option<&Profiles>,
        lines: &LineMap,
    ) -> Result<(), IngestError> {
        if !self.may_doubt_commas() {
            return Ok(());
        }
        self.options.doubts_commas |=
            self.has_other_separator || profiles.is_some_and(|it| self.gathers_rows(it));
        match self.first_with_comma.take() {
            Some((record, value)) if self.options.doubts_commas => {
                let column = self.name.clone();
                Err(Problem::DoubtfulComma { column, value }.at(lines.locate(record)))
            }
            _ => Ok(()),
        }
    }

    /// Whether some profile has items in several rows.
    pub(super) fn gathers_rows(&self, profiles: &Profiles) -> bool {
        if profiles.ids.len() == profiles.records() {
            return false;
        }
        let mut first_records = vec![None; profiles.ids.len() as usize];
        self.filled_cells().any(|(record, _)| {
            let row = profiles.rows.get(record as usize);
            *first_records[row as usize].get_or_insert(record) != record
        })
    }
}

/// The items of a cell in a column of arrays, unless it is an array that is not flat.
pub(super) fn items_of_array(cell: &str) -> Option<Vec<String>> {
    match json_items(cell) {
        Some(items) if items.is_empty() => Some(vec![String::new()]),
        Some(items) => Some(items),
        None if cell.starts_with('[') => None,
        None => Some(vec![cell.to_owned()]),
    }
}
