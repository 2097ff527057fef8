//! One column while it is read: its distinct texts, and a code for each cell.

use super::codes::Codes;
use super::convention::Unsettled;
use super::error::Fault;
use super::held::Held;
use super::infer::{Distinct, Refusal, Strays, text_values};
use super::items::{BadList, for_each_item};
use super::location::LineMap;
use super::rows::Rows;
use super::{ColumnSummary, IngestError, Options, Problem, Summary, Warning, typed};
use crate::index::Shape;
use crate::index::batch::{Cells, Column, Texts, Values};
use crate::value::text::fold;
use crate::{Bitmap, Kind};

/// Columns share nothing while they are read or finished, so each can have a thread.
pub(super) struct RawColumn {
    pub(super) name: String,
    pub(super) shape: Shape,
    declared: Option<Kind>,
    texts: Codes,
    cells: Cells,
    /// Whether a source of it had semicolons between its cells, which bears on what `1.234` means.
    pub(super) has_semicolons: bool,
    /// The records whose cells were numbers or dates in their source, not text.
    pub(super) typed: Bitmap,
}

impl RawColumn {
    pub(super) fn new(name: String, shape: Shape, declared: Option<Kind>) -> Self {
        Self {
            name,
            shape,
            declared,
            texts: Codes::default(),
            cells: Cells::default(),
            has_semicolons: false,
            typed: Bitmap::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    pub(super) fn distinct(&self) -> usize {
        self.texts.texts().len()
    }

    /// The record and the text of the first cell that is `wanted`.
    pub(super) fn find(&self, wanted: impl Fn(&str) -> bool) -> Option<(u32, &str)> {
        let (text, code) = self.texts.texts().iter().zip(0..).find(|(text, _)| wanted(text))?;
        Some((first_record(&self.cells, code), text))
    }

    /// Adds the cells at `place` in `rows`, whose first row is record number `first`.
    pub(super) fn extend(
        &mut self,
        rows: &Rows,
        place: usize,
        first: u32,
        options: &Options,
    ) -> Result<(), Fault> {
        if self.shape == Shape::One {
            self.cells.records.push_range(first..first + rows.lines.len() as u32);
            self.texts.of_column(rows, place, &mut self.cells.codes);
            return Ok(());
        }
        let mut items = Texts::default();
        for ((&line, cell), record) in rows.lines.iter().zip(rows.column(place)).zip(first..) {
            self.push_list(record, cell, &mut items, options).map_err(|BadList| {
                Problem::BadList { column: self.name.clone(), value: cell.into() }.on_line(line)
            })?;
        }
        self.texts.of_texts(&items, &mut self.cells.codes);
        Ok(())
    }

    /// Adds a record for each item, and leaves the item in `items` to be given its code.
    fn push_list(
        &mut self,
        record: u32,
        cell: &str,
        items: &mut Texts,
        options: &Options,
    ) -> Result<(), BadList> {
        let before = items.len();
        if !options.is_missing(cell.trim()) {
            let separator = options.list_separator.as_deref();
            for_each_item(cell, separator, self.shape, |item| items.push(item))?;
        }
        if items.len() == before {
            items.push("");
        }
        (before..items.len()).for_each(|_| self.cells.records.push(record));
        Ok(())
    }

    /// Settles the kind and reads the values, adding what it finds to `summary`.
    pub(super) fn finish(
        self,
        options: &Options,
        held: &Held,
        lines: &LineMap,
        summary: &mut Summary,
    ) -> Result<Column, IngestError> {
        let Self { name, shape, declared, texts, mut cells, has_semicolons, typed } = self;
        let mut texts = texts.into_texts();
        let are_typed = &typed::separate(&typed, &mut texts, &mut cells);
        let held = held.kind(&name);
        // Among text, `007` and `yes` stay text.
        let declared = declared.or(held.filter(|kind| kind.is_text()));
        let (is_declared, earlier) =
            (declared.is_some(), options.settled.get(&*fold(&name)).copied());
        let distinct = Distinct {
            texts: &texts,
            are_typed,
            shape,
            options,
            is_declared,
            has_semicolons,
            earlier,
        };
        let first_cell =
            |code| (texts.get(code).trim().to_owned(), lines.locate(first_record(&cells, code)));
        let reading = match (declared, held) {
            (None, None) => distinct.infer(),
            (None, Some(kind)) => distinct.fit(kind).map(Some),
            (Some(kind), _) if kind.is_text() => Ok(None),
            (Some(kind), _) => distinct.declare(kind).map(Some),
        };
        let explain = |refusal| match refusal {
            Refusal::WrongKind(kind, code) => {
                let (value, location) = first_cell(code);
                Problem::WrongKind { column: name.clone(), kind, value }.at(location)
            }
            Refusal::Unfit(kind, code) => {
                let (value, location) = first_cell(code);
                Problem::Unfit { column: name.clone(), kind, value }.at(location)
            }
            Refusal::Unsettled(Unsettled { ambiguity, first }) => {
                let (value, location) = first_cell(first);
                Problem::Ambiguous { column: name.clone(), value, ambiguity }.at(location)
            }
        };
        let (numbers, convention) = reading.map_err(explain)?.unzip();
        let convention = convention.flatten();
        let kind = numbers.as_ref().map(|numbers| numbers.kind()).or(declared);
        let holds_times = kind.is_none() && distinct.is_list_of_times();
        let strays = if kind.is_none() && !holds_times { distinct.strays(&cells) } else { None };
        let kind = kind.unwrap_or(Kind::Category);
        let merged = match &numbers {
            // Joining the times of a day is what was asked for.
            Some(_) if shape == Shape::List && is_declared => None,
            Some(numbers) => distinct.merged_numbers(numbers),
            None if kind == Kind::Exact => None,
            None => distinct.merged_categories(),
        };

        if let Some(Strays { kind, count, first, are_mixed }) = strays {
            let (column, (value, first)) = (name.clone(), first_cell(first));
            summary.warnings.push(if are_mixed {
                Warning::MixedConventions { column, kind, value, first }
            } else {
                Warning::StrayCells { column, kind, count, value, first }
            });
        }
        summary.warnings.extend(holds_times.then(|| Warning::TimesAsText { column: name.clone() }));
        if kind == Kind::Time
            && let Some(code) = distinct.first_truncated()
        {
            let (column, (value, first)) = (name.clone(), first_cell(code));
            summary.warnings.push(Warning::TruncatedTimes { column, value, first });
        }
        if let Some(spellings) = merged {
            let (column, other_columns) = (name.clone(), 0);
            summary.warnings.push(Warning::MergedSpellings { column, spellings, other_columns });
        }
        summary.columns.push(ColumnSummary { name: name.clone(), kind, shape, convention });
        let values = match numbers {
            Some(numbers) => Values::Numbers(numbers),
            None => text_values(texts, kind == Kind::Exact, options),
        };
        Ok(Column { name, shape, has_offsets: false, is_declared: false, values, cells })
    }
}

fn first_record(cells: &Cells, code: u32) -> u32 {
    let place = cells.codes.iter().position(|other| other == code);
    cells.records.get(place.expect("every text came from a cell"))
}
