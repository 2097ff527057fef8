//! A column's cells from a typed batch: taken as they are, or printed to be read beside text.

use super::batches::Numbered;
use super::column::RawColumn;
use super::error::Fault;
use super::records::Cell;
use super::rows::{Rows, Span};
use super::{Problem, scalar};
use crate::batch::{Column, TextValues, Values, Zoning};
use crate::index::write::stage::{self, Draft, Ints, Typing};
use crate::value::Shape;
use crate::value::texts::Texts;
use crate::{Kind, Value};

impl RawColumn {
    /// Adds the rows of `column`. `held` is the kind that the index under an update has for it.
    pub(super) fn append(
        &mut self,
        column: &Column,
        rows: &Numbered,
        held: Option<Kind>,
    ) -> Result<(), Fault> {
        let is_list = column.list_ends().is_some();
        let is_open = !self.has_cells_from(0, 0) && self.declared.or(held).is_none();
        if is_list && is_open && self.shape == Shape::One {
            self.shape = Shape::List;
        }
        let kind = match (column.values().kind(), self.shape) {
            (None, _) => None,
            (Some(_), Shape::One) if is_list => Some(Kind::Category),
            (Some(Kind::Int), Shape::List) if exceeds_ints(column.values()) => Some(Kind::Category),
            (kind, Shape::One) | (kind @ Some(Kind::Int | Kind::Date), Shape::List) => kind,
            // Whether these can be days is for their reading to show.
            (Some(Kind::Time), Shape::List) => None,
            _ => Some(Kind::Category),
        };
        let earlier = self.source_type.kind;
        self.source_type.kind = match (earlier, kind) {
            (Some(earlier), Some(kind)) => Some(earlier.widen(kind).unwrap_or(Kind::Category)),
            _ => earlier.or(kind),
        };
        self.source_type.has_offsets |= matches!(column.values(), Values::Times(_, Zoning::Offset));
        if let Some(kind) = kind.filter(|&kind| self.takes_as_it_is(kind, earlier, held)) {
            return self.append_to_draft(column, rows, kind);
        }
        if is_list && self.shape != Shape::One {
            self.append_items(column, rows.first);
            return Ok(());
        }
        if let (Values::Texts(texts), Shape::One, false) = (column.values(), self.shape, is_list) {
            self.append_texts(texts, rows.first);
            return Ok(());
        }
        let (printed, marked) = print(column, &rows.lines);
        for row in marked {
            self.typed.insert(u64::from(rows.first) + row);
        }
        self.extend(&printed, 0, rows.first)
    }

    /// Whether values of `kind` need no reading: no option applies to them, and all agree on the kind.
    fn takes_as_it_is(&self, kind: Kind, earlier: Option<Kind>, held: Option<Kind>) -> bool {
        let could_be_value =
            |null: &String| null.contains(char::is_numeric) || scalar::flag(null).is_some();
        let is_alone = self.source_type.draft.is_some() || !self.has_cells_from(0, 0);
        self.shape == Shape::One
            && !kind.is_text()
            && is_alone
            && [earlier, self.declared.or(held)].into_iter().flatten().all(|other| other == kind)
            && !self.options.nulls.iter().any(could_be_value)
    }

    fn append_to_draft(
        &mut self,
        column: &Column,
        rows: &Numbered,
        kind: Kind,
    ) -> Result<(), Fault> {
        let typing =
            self.options.fixed_scale.map_or(Typing::Widening, |scale| Typing::Fixed { scale });
        let draft = match &mut self.source_type.draft {
            Some(draft) => draft,
            none => none.insert(Draft::new(&self.name, kind, Shape::One, typing)?),
        };
        self.last_record = (rows.first + rows.lines.len() as u32).checked_sub(1);
        draft.append(column, rows.first, self.options.zone()).map_err(|error| {
            let (column, problem) = (self.name.clone(), error.problem);
            Problem::Cell { column, problem }.on_line(rows.lines[error.row])
        })
    }

    /// Looks up each of the batch's texts once, however many rows share it.
    fn append_texts(&mut self, values: &TextValues, first: u32) {
        /// A text that no row has had yet. It gets no code until one does.
        const UNSEEN: u32 = u32::MAX;
        self.print_draft();
        let (texts, positions) = values.parts();
        let (mut used, mut marked) = (Texts::default(), Vec::new());
        // By position in `texts`, and last for a missing value: the position in `used`.
        let mut places = vec![UNSEEN; texts.len() + 1];
        let mut codes = Vec::with_capacity(positions.len());
        for &position in positions {
            let place = &mut places[texts.len().min(position as usize)];
            if *place == UNSEEN {
                let is_missing = position == TextValues::MISSING;
                let cell =
                    if is_missing { Cell::MISSING } else { Cell::String(texts.get(position)) };
                *place = used.len() as u32;
                used.push(cell.text());
                marked.push(cell.needs_mark());
            }
            codes.push(*place);
        }
        if marked.contains(&true) {
            for (record, _) in
                (u64::from(first)..).zip(&codes).filter(|(_, it)| marked[**it as usize])
            {
                self.typed.insert(record);
            }
        }
        let mut own_codes = Ints::default();
        self.texts.of_texts(&used, &mut own_codes);
        let own_codes = Vec::from_iter(own_codes.iter());
        for code in &mut codes {
            *code = own_codes[*code as usize];
        }
        let end = first + codes.len() as u32;
        self.cells.records.push_range(first..end);
        self.cells.codes.extend_from_slice(&codes);
        self.last_record = end.checked_sub(1);
    }

    fn append_items(&mut self, column: &Column, first: u32) {
        let mut items = Texts::default();
        for (row, record) in (0..column.len()).zip(first..) {
            let before = items.len();
            for item in column.positions(row).filter_map(|at| text_of(column.values(), at)) {
                if Cell::String(&item).needs_mark() {
                    self.typed.insert(record.into());
                }
                items.push(&item);
            }
            if items.len() == before {
                items.push("");
            }
            for _ in before..items.len() {
                self.cells.records.push(record);
            }
            self.last_record = Some(record);
        }
        self.texts.of_texts(&items, &mut self.cells.codes);
    }

    /// Turns the values so far into text, because cells follow that have to be read beside them.
    pub(super) fn print_draft(&mut self) {
        let Some(draft) = self.source_type.draft.take() else { return };
        let stage::Column { values: stage::Values::Numbers(numbers), cells, .. } = draft.finish()
        else {
            unreachable!("only numbers and dates are drafted")
        };
        self.source_type.printed = Some(numbers.domain);
        let mut texts = Texts::default();
        cells.for_each(|record, code| {
            texts.push(&numbers.value(code).map(|value| value.to_string()).unwrap_or_default());
            self.cells.records.push(record);
            self.typed.insert(record.into());
        });
        self.texts.of_texts(&texts, &mut self.cells.codes);
    }
}

/// The column as one cell a row, and the rows that the rules for CSV could misread.
pub(super) fn print(column: &Column, lines: &[u64]) -> (Rows, Vec<u64>) {
    let mut rows = Rows { lines: lines.to_vec(), width: 1, ..Rows::default() };
    let mut marked = Vec::new();
    for row in 0..column.len() {
        let printed;
        let cell = match column.values() {
            values if column.list_ends().is_some() => {
                let items =
                    Vec::from_iter(column.positions(row).filter_map(|at| text_of(values, at)));
                printed = if items.is_empty() {
                    String::new()
                } else {
                    serde_json::Value::from(items).to_string()
                };
                Cell::Array(&printed)
            }
            Values::Texts(texts) => texts.get(row).map_or(Cell::MISSING, Cell::String),
            values => {
                printed = text_of(values, row).unwrap_or_default();
                Cell::Typed(&printed)
            }
        };
        if cell.needs_mark() {
            marked.push(row as u64);
        }
        let start = rows.text.len();
        rows.text.push_str(cell.text());
        rows.cells.push(Span::new(start, rows.text.len()));
    }
    (rows, marked)
}

fn exceeds_ints(values: &Values) -> bool {
    let Values::Unsigned(numbers) = values else { return false };
    numbers.iter().flatten().any(|&number| i64::try_from(number).is_err())
}

fn text_of(values: &Values, position: usize) -> Option<String> {
    match (values, values.get(position)?) {
        (Values::Times(_, Zoning::Local), time) => Some(time.to_string().replace('Z', "")),
        // Past 2^53 a float keeps its point, which shows that an id has been rounded.
        (_, Value::Float(float)) if float.abs() >= 1e15 => Some(format!("{float:?}")),
        (_, Value::Text(text)) => Some(text),
        (_, value) => Some(value.to_string()),
    }
}
