//! Turns records that name their own fields, as JSON's and Parquet's do, into blocks of rows.

use std::collections::HashSet;
use std::slice;

use foldhash::HashMap;

use super::collect::{Collector, Layout};
use super::column_options::spells_null;
use super::error::Fault;
use super::rows::{Rows, Span};
use super::scalar::is_placeholder;
use super::{MAX_COLUMNS, MAX_RECORD_BYTES, Problem};
use crate::value::Shape;
use crate::value::text::trim;

const BLOCK_BYTES: usize = 128 << 10;
const BLOCK_ROWS: usize = 4096;

/// Bounds the memory for layouts when every record has other fields.
const MOST_REMEMBERED_FIELDS: usize = 1 << 18;

/// A field's name, as one source spells it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key(u32);

struct Field {
    name: String,
    is_wanted: bool,
}

/// A field's value.
#[derive(Clone, Copy)]
pub(super) enum Cell<'a> {
    /// Read as a cell of CSV is.
    Text(&'a str),
    /// Text in a format that has a null of its own, so that no word means a missing value.
    String(&'a str),
    /// A number with a decimal point or a date in ISO 8601, whatever the options say of text.
    Typed(&'a str),
    /// A JSON array.
    Array(&'a str),
}

impl<'a> Cell<'a> {
    pub(super) const MISSING: Self = Self::Text("");

    pub(super) fn text(self) -> &'a str {
        let (Self::Text(text) | Self::String(text) | Self::Typed(text) | Self::Array(text)) = self;
        text
    }

    /// Whether the rules for CSV could misread it.
    pub(super) fn needs_mark(self) -> bool {
        match self {
            Self::Text(_) => false,
            Self::String(text) => spells_null(trim(text)) || is_placeholder(trim(text)),
            Self::Typed(text) => text.contains(['.', '-', 'e', 'E']) || text == "inf",
            Self::Array(text) => ["NULL", "\\N", "0000-00-00"].iter().any(|it| text.contains(it)),
        }
    }
}

/// Takes one source's records, a field at a time.
///
/// Neighbours with the same fields share a block. A field that a record lacks gets no cell, so it
/// costs nothing, and stays distinct from one that is null.
pub(super) struct Records<'a, 'o> {
    collector: &'a mut Collector<'o>,
    report_rows: &'a mut dyn FnMut(u64) -> Result<(), Problem>,
    fields: Vec<Field>,
    keys: HashMap<String, Key>,
    layouts: HashMap<Vec<Key>, Layout>,
    remembered_fields: usize,
    /// The keys of the latest record, and their layout.
    current: Option<(Vec<Key>, Layout)>,
    /// The first record's line and headers, for as long as no record has had an id.
    first_without_id: Option<(u64, Vec<String>)>,
    has_had_id: bool,
    block: Rows,
    /// The record in progress, whose text is already in the block.
    record: Vec<Pushed>,
    record_bytes: usize,
}

struct Pushed {
    key: Key,
    span: Span,
    needs_mark: bool,
    is_array: bool,
}

impl<'a, 'o> Records<'a, 'o> {
    pub(super) fn new(
        source: &'a str,
        collector: &'a mut Collector<'o>,
        report_rows: &'a mut dyn FnMut(u64) -> Result<(), Problem>,
    ) -> Result<Self, Problem> {
        collector.begin_source(source);
        Ok(Self {
            collector,
            report_rows,
            fields: Vec::new(),
            keys: HashMap::default(),
            layouts: HashMap::default(),
            remembered_fields: 0,
            current: None,
            first_without_id: None,
            has_had_id: false,
            block: Rows::default(),
            record: Vec::new(),
            record_bytes: 0,
        })
    }

    /// Whether the options exclude this name, and so all that is nested in it.
    pub(super) fn excludes(&self, name: &str) -> bool {
        self.collector.roles.excludes(name)
    }

    /// The attributes that the index under an update has from an object of this name.
    pub(super) fn held_within(&self, name: &str) -> Vec<&'o str> {
        self.collector.held.within(name)
    }

    pub(super) fn key(&mut self, name: &str) -> Result<Key, Problem> {
        if let Some(&key) = self.keys.get(name) {
            return Ok(key);
        }
        let key = self.new_key(name)?;
        self.keys.insert(name.to_owned(), key);
        Ok(key)
    }

    /// A key of its own for a column whose header may repeat another's.
    pub(super) fn new_key(&mut self, name: &str) -> Result<Key, Problem> {
        if self.fields.len() == MAX_COLUMNS {
            return Err(Problem::TooManyColumns);
        }
        let key = Key(self.fields.len() as u32);
        let is_wanted = self.collector.roles.may_use(name);
        self.fields.push(Field { name: name.to_owned(), is_wanted });
        Ok(key)
    }

    /// Whether the values under `key` are used. If not, they need not be decoded.
    pub(super) fn wants(&self, key: Key) -> bool {
        self.fields[key.0 as usize].is_wanted
    }

    /// Whether the options name `text` as missing under `key`.
    pub(super) fn is_null(&self, key: Key, text: &str) -> bool {
        self.collector.options.of_column(&self.fields[key.0 as usize].name).names_null(text)
    }

    /// Adds the record on `line`, whose fields `fill` pushes.
    pub(super) fn add(
        &mut self,
        line: u64,
        fill: impl FnOnce(&mut Self) -> Result<(), Problem>,
    ) -> Result<(), Fault> {
        self.record_bytes = 0;
        self.record.clear();
        fill(self).map_err(|problem| problem.on_line(line))?;
        let keys = || self.record.iter().map(|pushed| pushed.key);
        if !self.current.as_ref().is_some_and(|(current, _)| keys().eq(current.iter().copied())) {
            let keys = keys().collect();
            self.pass_on()?;
            self.switch_to(keys).map_err(|problem| problem.on_line(line))?;
        }
        if !self.has_id(line)? {
            self.collector.count_without_id(line);
        } else if let Some((_, layout)) = &self.current {
            let record = self.collector.rows() + self.block.lines.len() as u64;
            let marked =
                self.record.iter().enumerate().filter(|(_, it)| it.needs_mark || it.is_array);
            for (position, pushed) in marked {
                let Some(column) = self.collector.column(layout, position) else { continue };
                if pushed.needs_mark {
                    column.typed.insert(record);
                }
                if pushed.is_array && column.shape == Shape::One && column.declared.is_none() {
                    column.first_array.get_or_insert(record as u32);
                }
            }
            self.block.cells.extend(self.record.iter().map(|pushed| pushed.span));
            self.block.lines.push(line);
        }
        if self.block.text.len() >= BLOCK_BYTES || self.block.lines.len() >= BLOCK_ROWS {
            self.flush()?;
        }
        Ok(())
    }

    /// False if the record in progress is to be left out for want of an id.
    fn has_id(&mut self, line: u64) -> Result<bool, Fault> {
        let options = self.collector.options;
        let (Some(_), Some((keys, layout))) = (self.collector.id_column(), &self.current) else {
            return Ok(true);
        };
        match &layout.id {
            Some(id) => {
                (self.has_had_id, self.first_without_id) = (true, None);
                let cell = &self.record[id.position];
                let text = cell.span.of(&self.block.text);
                let is_missing =
                    id.is_missing(text) || spells_null(text.trim()) && !cell.needs_mark;
                if !is_missing {
                    return Ok(true);
                }
            }
            None if self.has_had_id => {}
            None => {
                if self.first_without_id.is_none() {
                    self.first_without_id = Some((line, self.headers(keys)));
                }
                if !options.skip_missing_ids {
                    self.check_id_was_met()?;
                }
            }
        }
        if options.skip_missing_ids {
            return Ok(false);
        }
        // An earlier record may have a fault of its own.
        self.pass_on()?;
        let column = self.collector.id_column().cloned().unwrap_or_default();
        Err(Problem::MissingId { column }.on_line(line))
    }

    fn check_id_was_met(&self) -> Result<(), Fault> {
        let Some((line, headers)) = &self.first_without_id else { return Ok(()) };
        self.collector.require_id(&Layout::default(), headers).map_err(|it| it.on_line(*line))
    }

    pub(super) fn push(&mut self, key: Key, cell: Cell) -> Result<(), Problem> {
        let value = cell.text();
        // Names count, since nesting can repeat a long one in many fields.
        self.record_bytes += self.fields[key.0 as usize].name.len() + value.len();
        if self.record_bytes > MAX_RECORD_BYTES {
            return Err(Problem::RecordTooLong);
        }
        let text = &mut self.block.text;
        let start = text.len();
        text.push_str(value);
        let (span, is_array) = (Span::new(start, text.len()), matches!(cell, Cell::Array(_)));
        self.record.push(Pushed { key, span, needs_mark: cell.needs_mark(), is_array });
        Ok(())
    }

    /// Makes columns of `keys`, which every record will have, even if none follows.
    pub(super) fn declare(&mut self, keys: Vec<Key>) -> Result<(), Problem> {
        let headers = self.headers(&keys);
        self.switch_to(keys)?;
        let (_, layout) = self.current.as_ref().expect("it was just set");
        self.collector.require_id(layout, &headers)
    }

    /// Ends the source.
    pub(super) fn finish(mut self) -> Result<(), Fault> {
        self.flush()?;
        self.check_id_was_met()
    }

    /// Passes on the records that are waiting.
    fn flush(&mut self) -> Result<(), Fault> {
        self.pass_on()?;
        self.block.text.clear();
        Ok((self.report_rows)(self.collector.rows_read())?)
    }

    /// Leaves the block's text, in which a record may be in progress.
    fn pass_on(&mut self) -> Result<(), Fault> {
        let Some((keys, layout)) = &self.current else { return Ok(()) };
        self.block.width = keys.len();
        self.collector.add_blocks(layout, slice::from_ref(&self.block))?;
        self.block.cells.clear();
        self.block.lines.clear();
        Ok(())
    }

    /// Makes `keys` those of the records that follow.
    fn switch_to(&mut self, keys: Vec<Key>) -> Result<(), Problem> {
        self.layouts.extend(self.current.take());
        let layout = match self.layouts.remove(&keys) {
            Some(layout) => layout,
            None => self.learn_layout(&keys)?,
        };
        self.current = Some((keys, layout));
        Ok(())
    }

    fn learn_layout(&mut self, keys: &[Key]) -> Result<Layout, Problem> {
        let mut seen = HashSet::new();
        for &key in keys {
            let field = &self.fields[key.0 as usize];
            if field.is_wanted && !seen.insert(key) {
                return Err(Problem::RepeatedKey { column: field.name.clone() });
            }
        }
        if self.remembered_fields > MOST_REMEMBERED_FIELDS {
            self.layouts.clear();
            self.remembered_fields = 0;
        }
        self.remembered_fields += keys.len();
        let mut layout = self.collector.layout(&self.headers(keys))?;
        if let Some(id) = &mut layout.id {
            id.is_typed = true;
        }
        Ok(layout)
    }

    /// A blank key is numbered by when it was first met, which is the same in every record.
    fn headers(&self, keys: &[Key]) -> Vec<String> {
        let header = |key: &Key| match self.fields[key.0 as usize].name.trim() {
            "" => super::header::numbered(key.0 as usize),
            name => name.to_owned(),
        };
        keys.iter().map(header).collect()
    }
}
