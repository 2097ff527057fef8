//! Turns records that name their own fields, as JSON's and Parquet's do, into blocks of rows.

use std::collections::HashSet;
use std::{mem, slice};

use foldhash::HashMap;

use super::collect::{Collector, Layout};
use super::error::Fault;
use super::roles::{Role, Roles};
use super::rows::{Rows, Span};
use super::{Location, MAX_COLUMNS, MAX_RECORD_BYTES, Options, Problem, Warning};
use crate::Bitmap;
use crate::index::Shape;
use crate::value::text::fold;

const BLOCK_BYTES: usize = 128 << 10;
const BLOCK_ROWS: usize = 4096;

/// Bounds the memory for layouts when every record has other fields.
const MOST_REMEMBERED_FIELDS: usize = 1 << 18;

/// A field's name, as one source spells it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key(u32);

struct Field {
    name: String,
    role: Role,
    has_held_array: bool,
    /// The records that gave it a [`Cell::Typed`] which another notation could misread.
    typed: Bitmap,
}

/// A field's value.
#[derive(Clone, Copy)]
pub(super) enum Cell<'a> {
    Text(&'a str),
    /// A number with a decimal point or a date in ISO 8601, whatever the options say of text.
    Typed(&'a str),
    /// A JSON array.
    Array(&'a str),
}

impl Cell<'_> {
    pub(super) const MISSING: Self = Self::Text("");
}

/// Takes one source's records, a field at a time.
///
/// Neighbours with the same fields share a block. A field that a record lacks gets no cell, so it
/// costs nothing, and stays distinct from one that is null.
pub(super) struct Records<'a, 'o> {
    source: &'a str,
    options: &'o Options,
    roles: Roles,
    collector: &'a mut Collector<'o>,
    report_rows: &'a mut dyn FnMut(u64),
    fields: Vec<Field>,
    keys: HashMap<String, Key>,
    layouts: HashMap<Vec<Key>, Layout>,
    remembered_fields: usize,
    has_begun: bool,
    block: Rows,
    block_keys: Vec<Key>,
    /// The record in progress, whose text is already in the block.
    record: Vec<(Key, Span)>,
    record_bytes: usize,
    line: u64,
}

impl<'a, 'o> Records<'a, 'o> {
    pub(super) fn new(
        source: &'a str,
        collector: &'a mut Collector<'o>,
        report_rows: &'a mut dyn FnMut(u64),
    ) -> Result<Self, Problem> {
        let options = collector.options;
        Ok(Self {
            source,
            options,
            roles: Roles::new(options)?,
            collector,
            report_rows,
            fields: Vec::new(),
            keys: HashMap::default(),
            layouts: HashMap::default(),
            remembered_fields: 0,
            has_begun: false,
            block: Rows::default(),
            block_keys: Vec::new(),
            record: Vec::new(),
            record_bytes: 0,
            line: 0,
        })
    }

    /// Whether the options exclude this name, and so all that is nested in it.
    pub(super) fn excludes(&self, name: &str) -> bool {
        self.options.excluded.iter().any(|excluded| fold(excluded) == fold(name))
    }

    /// The attributes that the index under an update has from an object of this name.
    pub(super) fn held_within(&self, name: &str) -> Vec<&'o str> {
        self.collector.held.within(name)
    }

    pub(super) fn key(&mut self, name: &str) -> Result<Key, Problem> {
        if let Some(&key) = self.keys.get(name) {
            return Ok(key);
        }
        if self.fields.len() == MAX_COLUMNS {
            return Err(Problem::TooManyColumns);
        }
        let key = Key(self.fields.len() as u32);
        self.keys.insert(name.to_owned(), key);
        let mut name = name.trim().to_owned();
        if name.is_empty() {
            name = super::header::numbered(self.fields.len());
            let renamed = Warning::Renamed { header: String::new(), name: name.clone() };
            self.collector.warnings.push(renamed);
        }
        self.fields.push(Field {
            role: self.roles.of(&name),
            name,
            has_held_array: false,
            typed: Bitmap::new(),
        });
        Ok(key)
    }

    /// Whether the values under `key` are used. If not, they need not be decoded.
    pub(super) fn wants(&self, key: Key) -> bool {
        self.fields[key.0 as usize].role != Role::Skipped
    }

    /// Adds the record on `line`, whose fields `fill` pushes.
    pub(super) fn add(
        &mut self,
        line: u64,
        fill: impl FnOnce(&mut Self) -> Result<(), Problem>,
    ) -> Result<(), Fault> {
        (self.line, self.record_bytes) = (line, 0);
        self.record.clear();
        fill(self).map_err(|problem| problem.on_line(line))?;
        let keys = self.record.iter().map(|&(key, _)| key);
        if !keys.eq(self.block_keys.iter().copied()) {
            self.hand_over()?;
            self.block_keys.clear();
            self.block_keys.extend(self.record.iter().map(|&(key, _)| key));
        }
        self.block.cells.extend(self.record.iter().map(|&(_, span)| span));
        self.block.lines.push(line);
        if self.block.text.len() >= BLOCK_BYTES || self.block.lines.len() >= BLOCK_ROWS {
            self.flush()?;
        }
        Ok(())
    }

    pub(super) fn push(&mut self, key: Key, cell: Cell) -> Result<(), Problem> {
        let field = &mut self.fields[key.0 as usize];
        let (Cell::Text(value) | Cell::Typed(value) | Cell::Array(value)) = cell;
        // Names count, since nesting can repeat a long one in many fields.
        self.record_bytes += field.name.len() + value.len();
        if self.record_bytes > MAX_RECORD_BYTES {
            return Err(Problem::RecordTooLong);
        }
        match (cell, field.role) {
            (Cell::Typed(_), Role::Indexed(Shape::One, _)) if value.contains(['.', '-']) => {
                field.typed.insert(self.collector.rows() + self.block.lines.len() as u64);
            }
            (Cell::Array(_), Role::Indexed(Shape::One, None)) if !field.has_held_array => {
                field.has_held_array = true;
                let first = Location { source: self.source.to_owned(), line: Some(self.line) };
                let column = field.name.clone();
                self.collector.warnings.push(Warning::ArraysAsText { column, first });
            }
            _ => {}
        }
        let text = &mut self.block.text;
        let start = text.len();
        text.push_str(value);
        self.record.push((key, Span::new(start, text.len())));
        Ok(())
    }

    /// Makes columns of `keys` even if no record follows.
    #[cfg(feature = "parquet")]
    pub(super) fn declare(&mut self, keys: Vec<Key>) -> Result<(), Problem> {
        self.block_keys = keys;
        self.learn_layout()
    }

    /// Ends the source.
    pub(super) fn finish(mut self) -> Result<(), Fault> {
        self.flush()?;
        self.fields.iter().for_each(|field| self.collector.mark_typed(&field.name, &field.typed));
        Ok(())
    }

    /// Hands over the records that are waiting.
    fn flush(&mut self) -> Result<(), Fault> {
        self.hand_over()?;
        self.block.text.clear();
        (self.report_rows)(self.collector.rows());
        Ok(())
    }

    /// Leaves the block's text, in which a record may be in progress.
    fn hand_over(&mut self) -> Result<(), Fault> {
        let Some(&line) = self.block.lines.first() else { return Ok(()) };
        if !self.layouts.contains_key(&self.block_keys) {
            self.learn_layout().map_err(|problem| problem.on_line(line))?;
        }
        self.block.width = self.block_keys.len();
        self.collector.add_blocks(&self.layouts[&self.block_keys], slice::from_ref(&self.block))?;
        self.block.cells.clear();
        self.block.lines.clear();
        Ok(())
    }

    fn learn_layout(&mut self) -> Result<(), Problem> {
        let fields = self.block_keys.iter().map(|key| &self.fields[key.0 as usize]);
        let mut seen = HashSet::new();
        for field in fields.clone().filter(|field| field.role != Role::Skipped) {
            if !seen.insert(fold(&field.name)) {
                return Err(Problem::RepeatedKey { column: field.name.clone() });
            }
        }
        if self.has_begun
            && !fields.clone().any(|field| field.role == Role::Id)
            && let Some(id) = &self.options.id
        {
            return Err(Problem::MissingId { column: id.clone() });
        }
        let names: Vec<String> = fields.map(|field| field.name.clone()).collect();
        let layout = match mem::replace(&mut self.has_begun, true) {
            false => self.collector.begin(self.source, &names)?,
            true => self.collector.layout(&names)?,
        };
        if self.remembered_fields > MOST_REMEMBERED_FIELDS {
            self.layouts.clear();
            self.remembered_fields = 0;
        }
        self.remembered_fields += names.len();
        self.layouts.insert(self.block_keys.clone(), layout);
        Ok(())
    }
}
