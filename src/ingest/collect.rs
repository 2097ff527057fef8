//! Gathers rows from every source, whatever its format, into one index.

use std::collections::HashMap;

use super::column::RawColumn;
use super::error::Fault;
use super::location::LineMap;
use super::roles::{Role, Roles, unknown_column};
use super::rows::Rows;
use super::{IngestError, MAX_COLUMNS, Options, Problem, Summary, Warning};
use crate::index::batch::{Batch, Profiles};
use crate::value::text::fold;
use crate::{IndexError, TagIndex};

pub(super) struct Collector<'a> {
    options: &'a Options,
    roles: Roles<'a>,
    /// Every column met so far, as first spelled.
    names: Vec<String>,
    /// For each of those, by folded name, its place in `columns` if it is indexed.
    slots: HashMap<String, Option<usize>>,
    columns: Vec<RawColumn>,
    id_name: Option<String>,
    profiles: Profiles,
    lines: LineMap,
    pub(super) warnings: Vec<Warning>,
    /// Whether a source had semicolons between its cells, which bears on what `1.234` means.
    pub(super) has_semicolons: bool,
}

/// Where the cells of one source's rows go.
#[derive(Default)]
pub(super) struct Layout {
    id: Option<usize>,
    /// A place in the row, and the column that takes it.
    columns: Vec<(usize, usize)>,
}

impl<'a> Collector<'a> {
    pub(super) fn new(options: &'a Options) -> Result<Self, Problem> {
        Ok(Self {
            options,
            roles: Roles::new(options)?,
            names: Vec::new(),
            slots: HashMap::new(),
            columns: Vec::new(),
            id_name: None,
            profiles: Profiles::default(),
            lines: LineMap::default(),
            warnings: Vec::new(),
            has_semicolons: false,
        })
    }

    pub(super) fn rows(&self) -> u64 {
        self.profiles.records().into()
    }

    /// Starts a source whose columns have these distinct names.
    pub(super) fn begin(&mut self, source: &str, names: &[String]) -> Result<Layout, Problem> {
        self.lines.begin_source(source);
        self.layout(names)
    }

    /// Where the cells of rows with these distinct names go. A source may have several layouts.
    pub(super) fn layout(&mut self, names: &[String]) -> Result<Layout, Problem> {
        let mut layout = Layout::default();
        for (place, name) in names.iter().enumerate() {
            let role = self.roles.of(name);
            if role == Role::Id {
                layout.id = Some(place);
                self.id_name.get_or_insert_with(|| name.clone());
            }
            let slot = self.slots.entry(fold(name).into()).or_insert_with(|| {
                self.names.push(name.clone());
                let Role::Indexed(shape, kind) = role else { return None };
                self.columns.push(RawColumn::new(name.clone(), shape, kind));
                Some(self.columns.len() - 1)
            });
            layout.columns.extend(slot.map(|slot| (place, slot)));
        }
        match &self.options.id {
            _ if self.names.len() > MAX_COLUMNS => Err(Problem::TooManyColumns),
            Some(id) if layout.id.is_none() => Err(unknown_column(id, names)),
            _ => Ok(layout),
        }
    }

    /// Checks that every column that the options name has been met.
    pub(super) fn check_names(&self) -> Result<(), Problem> {
        let unknown = self.roles.names().iter().find(|name| !self.slots.contains_key(&*fold(name)));
        unknown.map_or(Ok(()), |name| Err(unknown_column(name, &self.names)))
    }

    pub(super) fn add(&mut self, layout: &Layout, rows: &Rows) -> Result<(), Fault> {
        let first = self.profiles.records();
        match layout.id {
            Some(place) => self.add_ids(rows, place)?,
            None => {
                let next = u64::from(first) + 1;
                self.profiles.push_range(next..next + rows.lines.len() as u64)?;
            }
        }
        rows.lines.iter().zip(first..).for_each(|(&line, record)| self.lines.push(record, line));
        (layout.columns.iter()).try_for_each(|&(place, slot)| {
            self.columns[slot].extend(rows, place, first, self.options)
        })
    }

    fn add_ids(&mut self, rows: &Rows, place: usize) -> Result<(), Fault> {
        for (id, &line) in rows.column(place).zip(&rows.lines) {
            if self.options.is_missing(id.trim()) {
                let column = self.id_name.clone().unwrap_or_default();
                return Err(Problem::MissingId { column }.on_line(line));
            }
            self.profiles.push_text(id).map_err(|error| Problem::from(error).on_line(line))?;
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<(TagIndex, Summary), IngestError> {
        let mut summary = Summary {
            rows: self.rows(),
            profiles: self.profiles.ids.len().into(),
            columns: Vec::new(),
            warnings: self.warnings,
        };
        let finish = |column: RawColumn| {
            column.finish(self.options, self.has_semicolons, &self.lines, &mut summary)
        };
        let batch = Batch {
            profiles: self.profiles,
            columns: self.columns.into_iter().map(finish).collect::<Result<_, _>>()?,
            id_name: self.id_name,
            last_wins: self.options.last_wins,
            input_options: Some(self.options.clone().remembering(&summary.columns).to_record()),
        };
        let index = TagIndex::from_batch(batch).map_err(|error| locate(error, &self.lines))?;
        Ok((index, summary))
    }
}

/// Turns the record numbers in `error` into files and lines.
fn locate(error: IndexError, lines: &LineMap) -> IngestError {
    let IndexError::Conflict(conflict) = error else { return Problem::from(error).into() };
    let [earlier, later] = conflict.records.map(|record| lines.locate(record));
    let (column, id, values) = (conflict.attribute, conflict.id, Box::new(conflict.values));
    Problem::Conflict { column, id, values, earlier }.at(later)
}
