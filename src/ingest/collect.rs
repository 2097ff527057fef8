//! Gathers rows from every source, whatever its format, into columns.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashMap;

use super::column::RawColumn;
use super::column_options::ColumnOptions;
use super::error::Fault;
use super::held::Held;
use super::location::LineMap;
use super::names::Names;
use super::roles::{Role, Roles, unknown_column};
use super::rows::Rows;
use super::spool::Runs;
use super::task::{IdColumn, Task};
use super::totals::Sum;
use super::{IngestError, LastRow, Location, MAX_COLUMNS, Options, Problem, Warning, totals};
use crate::index::write::stage::{Profiles, threads_for_cells};
use crate::sys::threads;
use crate::value::text::fold;
use crate::{AttributeSchema, IndexError, TagIndex, TimeZone};

/// Tasks for each thread, so that the threads finish at about the same time.
const TASKS_EACH: usize = 3;

pub(super) struct Collector<'a> {
    pub(super) options: &'a Options,
    /// Those of `options` that were not stored in an index, whose columns must all be met.
    pub(super) given: &'a Options,
    pub(super) held: &'a Held,
    pub(super) roles: Roles,
    pub(super) names: Names,
    /// Every column met so far, as first spelled.
    pub(super) met: Vec<String>,
    /// For each of those, by folded name, its position in `columns` if it is indexed.
    slots: HashMap<String, Option<usize>>,
    pub(super) columns: Vec<RawColumn>,
    /// The columns that the options leave out.
    pub(super) skipped: Vec<String>,
    pub(super) id_name: Option<String>,
    pub(super) profiles: Profiles,
    pub(super) lines: LineMap,
    source: CurrentSource,
    /// The `name=value` folders of the source that is being read.
    pub(super) partitions: Vec<(String, Option<String>)>,
    /// Each source's first record, from the start of the input.
    pub(super) source_starts: Vec<u64>,
    pub(super) warnings: Vec<Warning>,
    /// In a build in parts: the rows that were set aside. Other records count from the end of those.
    pub(super) runs: Option<Runs>,
}

#[derive(Default)]
struct CurrentSource {
    name: String,
    /// Its first record, from the start of the input.
    start: u64,
    /// A row that waits to be added, because it is left out if it proves to be the last.
    waiting: Option<(Layout, Rows)>,
    /// The first line and the number of the rows that were left out for want of an id.
    without_id: Option<(u64, u64)>,
}

/// Where the cells of one source's rows go.
#[derive(Clone, Default)]
pub(super) struct Layout {
    pub(super) id: Option<IdColumn>,
    /// A position in the row, and the column that takes it.
    columns: Vec<(usize, usize)>,
}

impl Layout {
    /// The columns that take cells, in their own order, each with its place in the row.
    pub(super) fn pick<'c>(&self, columns: &'c mut [RawColumn]) -> Vec<(usize, &'c mut RawColumn)> {
        let mut wanted = self.columns.clone();
        wanted.sort_unstable_by_key(|&(_, slot)| slot);
        let (mut rest, mut next) = (columns.iter_mut(), 0);
        let pick = |(place, slot)| {
            let skipped = slot - std::mem::replace(&mut next, slot + 1);
            (place, rest.nth(skipped).expect("the layout came from these columns"))
        };
        wanted.into_iter().map(pick).collect()
    }
}

impl<'a> Collector<'a> {
    pub(super) fn new(
        options: &'a Options,
        given: &'a Options,
        held: &'a Held,
    ) -> Result<Self, Problem> {
        Ok(Self {
            options,
            given,
            held,
            roles: Roles::new(options, held)?,
            names: Names::new(options, held),
            met: Vec::new(),
            slots: HashMap::default(),
            columns: Vec::new(),
            skipped: Vec::new(),
            id_name: None,
            profiles: Profiles::new(
                held.index.as_ref().map_or(options.id_matching(), TagIndex::id_matching),
            ),
            lines: LineMap::default(),
            source: CurrentSource::default(),
            source_starts: Vec::new(),
            partitions: Vec::new(),
            warnings: Vec::new(),
            runs: None,
        })
    }

    /// The rows that it holds, which is also the next one's record number.
    pub(super) fn rows(&self) -> u64 {
        u64::from(self.profiles.records()) + u64::from(self.source.waiting.is_some())
    }

    /// The rows so far, with those that were set aside.
    pub(super) fn rows_read(&self) -> u64 {
        self.spilled() + self.rows()
    }

    fn spilled(&self) -> u64 {
        self.runs.as_ref().map_or(0, Runs::records)
    }

    /// How many blocks of input to read ahead, out of the `usual` number.
    pub(super) fn blocks_ahead(&self, usual: usize) -> usize {
        self.runs.as_ref().map_or(usual, |runs| runs.blocks_ahead(usual))
    }

    /// The records of the current source: those that were set aside, and those that it holds.
    fn source_records(&self) -> (Range<u64>, Range<u32>) {
        let (start, spilled) = (self.source.start, self.spilled());
        (start..spilled, start.saturating_sub(spilled) as u32..self.profiles.records())
    }

    /// Starts a source whose rows all have these headers.
    pub(super) fn begin(&mut self, source: &str, headers: &[String]) -> Result<Layout, Problem> {
        self.begin_source(source);
        let layout = self.layout(headers)?;
        self.require_id(&layout, headers).map(|()| layout)
    }

    pub(super) fn begin_source(&mut self, name: &str) {
        self.lines.begin_source(name);
        let start = self.spilled() + u64::from(self.profiles.records());
        self.source_starts.push(start);
        self.source = CurrentSource { name: name.to_owned(), start, ..CurrentSource::default() };
    }

    /// The column that every row needs, unless the rows are numbered.
    pub(super) fn id_column(&self) -> Option<&String> {
        self.options.id.as_ref().or(self.id_name.as_ref())
    }

    pub(super) fn require_id(&self, layout: &Layout, headers: &[String]) -> Result<(), Problem> {
        match self.id_column() {
            Some(id) if layout.id.is_none() => Err(unknown_column(id, headers)),
            _ => Ok(()),
        }
    }

    /// Where the cells of rows with these headers go. A source may have several layouts.
    pub(super) fn layout(&mut self, headers: &[String]) -> Result<Layout, Problem> {
        let names = self.names.resolve(headers, &mut self.warnings)?;
        let (mut layout, id) = (Layout::default(), self.find_id(&names)?);
        if let Some(events) = &self.held.event_headers {
            let others = names.iter().enumerate().filter(|&(position, _)| Some(position) != id);
            let is_attribute = |name: &str| {
                let is_it = |other: &String| fold(other) == fold(name);
                let in_schema = self.options.schema_columns().iter().any(|it| is_it(&it.name));
                self.held.has(name) || in_schema || self.given.columns.iter().any(is_it)
            };
            events.check(others.map(|(_, name)| name), is_attribute)?;
        }
        for (position, (name, header)) in names.iter().zip(headers).enumerate() {
            if Some(position) == id {
                let (name, options) = (name.clone(), self.options_of(name));
                self.id_name.get_or_insert_with(|| name.clone());
                self.slots.entry(fold(&name).into()).or_default();
                let trusts_quotes = self.options.schema.is_some();
                layout.id =
                    Some(IdColumn { position, name, options, is_typed: false, trusts_quotes });
                continue;
            }
            layout.columns.extend(self.slot(name, header)?.map(|slot| (position, slot)));
        }
        if self.slots.len() > MAX_COLUMNS { Err(Problem::TooManyColumns) } else { Ok(layout) }
    }

    fn find_id(&self, names: &[String]) -> Result<Option<usize>, Problem> {
        let mut candidates = self.roles.ids_among(names);
        candidates.retain(|&at| !self.held.has(&names[at]));
        match candidates[..] {
            [first, second, ..] if self.given.id.is_none() => {
                Err(Problem::SeveralIds { columns: [first, second].map(|at| names[at].clone()) })
            }
            // Under a schema that numbers rows, the first source shows whether they have ids.
            [id, ..]
                if self.id_name.is_none()
                    && self.spilled() + u64::from(self.profiles.records()) > 0 =>
            {
                Err(Problem::AgainstSchema { column: names[id].clone() })
            }
            _ => Ok(candidates.first().copied()),
        }
    }

    /// The position in `columns` of the column of this name, if it is indexed.
    fn slot(&mut self, name: &str, header: &str) -> Result<Option<usize>, Problem> {
        let key = fold(name);
        if let Some(&slot) = self.slots.get(&*key) {
            return Ok(slot);
        }
        self.met.push(name.to_owned());
        let slot = match self.roles.of(name) {
            Role::Indexed(shape, kind) if !self.roles.excludes(header) => {
                let fixed_scale = self.roles.fixed_scale(name)?;
                let options = ColumnOptions { fixed_scale, ..self.options_of(name) };
                self.columns.push(RawColumn::new(name.to_owned(), shape, kind, options));
                Some(self.columns.len() - 1)
            }
            _ => {
                self.skipped.push(name.to_owned());
                None
            }
        };
        self.slots.insert(key.into(), slot);
        Ok(slot)
    }

    /// Gives a new index every column of the schema, in its order and spelling.
    pub(super) fn complete_schema(&mut self) {
        let keyed = self.columns.drain(..).map(|column| (fold(&column.name).into_owned(), column));
        let mut met: HashMap<_, _> = keyed.collect();
        for AttributeSchema { name, kind, scale, shape, .. } in self.options.schema_columns() {
            let options = ColumnOptions { fixed_scale: Some(*scale), ..ColumnOptions::default() };
            let empty = || RawColumn::new(name.clone(), *shape, Some(*kind), options);
            let mut column = met.remove(&*fold(name)).unwrap_or_else(empty);
            column.name.clone_from(name);
            self.columns.push(column);
        }
    }

    fn options_of(&self, name: &str) -> ColumnOptions {
        let mut options = self.options.of_column(name);
        if let Some(index) = &self.held.index {
            // Version 1 counts every day in UTC.
            let implied = (index.format_version() == 1).then_some(TimeZone::UTC);
            options.time_zone = options.time_zone.or(index.time_zone().cloned()).or(implied);
        }
        options.header = options.header.or(self.names.header_of(name).map(str::to_owned));
        options
    }

    /// Notes that the columns of `layout` come from a source with semicolons between its cells.
    pub(super) fn mark_semicolons(&mut self, layout: &Layout) {
        layout.columns.iter().for_each(|&(_, slot)| self.columns[slot].has_semicolons = true);
    }

    /// The column that takes the cells at `position` in `layout`.
    pub(super) fn column(&mut self, layout: &Layout, position: usize) -> Option<&mut RawColumn> {
        let found = layout.columns.binary_search_by_key(&position, |&(position, _)| position);
        Some(&mut self.columns[layout.columns[found.ok()?].1])
    }

    /// Checks that every column that the given options name has been met.
    pub(super) fn check_names(&self) -> Result<(), Problem> {
        let is_met = |name: &str| {
            let key = fold(name);
            self.slots.contains_key(&*key) || self.partitions.iter().any(|it| fold(&it.0) == key)
        };
        let unknown = self.given.names().find(|name| !is_met(name));
        let known = || Vec::from_iter(self.id_name.iter().chain(&self.met).cloned());
        unknown.map_or(Ok(()), |name| Err(unknown_column(name, &known())))
    }

    /// Adds consecutive blocks of rows, but for a last one that may have to be left out.
    pub(super) fn add_blocks(&mut self, layout: &Layout, blocks: &[Rows]) -> Result<(), Fault> {
        let Some(last) = blocks.iter().rposition(|rows| !rows.lines.is_empty()) else {
            return Ok(());
        };
        self.add_waiting()?;
        let rows = &blocks[last];
        let last_row = rows.lines.len() - 1;
        let may_go = match self.options.last_row {
            None => totals::label(totals::first_filled(cells_of(rows, last_row))).is_some(),
            Some(choice) => choice == LastRow::Skip,
        };
        if !may_go {
            return self.add_with_ids(layout, blocks);
        }
        self.add_with_ids(layout, &blocks[..last])?;
        self.add_with_ids(layout, &[some_rows(rows, |row| row < last_row)])?;
        self.source.waiting = Some((layout.clone(), some_rows(rows, |row| row == last_row)));
        Ok(())
    }

    fn add_waiting(&mut self) -> Result<(), Fault> {
        match self.source.waiting.take() {
            Some((layout, row)) => self.add_with_ids(&layout, &[row]),
            None => Ok(()),
        }
    }

    /// Leaves out the rows without an id, if the options allow that.
    fn add_with_ids(&mut self, layout: &Layout, blocks: &[Rows]) -> Result<(), Fault> {
        let Some(id) = layout.id.as_ref().filter(|_| self.options.skip_missing_ids) else {
            return self.add_to_runs(layout, blocks);
        };
        let mut kept = Vec::new();
        for rows in blocks.iter().filter(|rows| !rows.lines.is_empty()) {
            let are_missing = Vec::from_iter(rows.column(id.position).map(|it| id.is_missing(it)));
            for (&line, _) in rows.lines.iter().zip(&are_missing).filter(|(_, is)| **is) {
                self.count_without_id(line);
            }
            kept.push(some_rows(rows, |row| !are_missing[row]));
        }
        self.add_to_runs(layout, &kept)
    }

    pub(super) fn count_without_id(&mut self, line: u64) {
        self.source.without_id.get_or_insert((line, 0)).1 += 1;
    }

    /// Sets rows aside whenever they fill a run, if this is a build in parts.
    fn add_to_runs(&mut self, layout: &Layout, blocks: &[Rows]) -> Result<(), Fault> {
        let Some(most) = self.runs.as_ref().map(Runs::most_rows) else {
            return self.add_all(layout, blocks);
        };
        let added: usize = blocks.iter().map(|rows| rows.lines.len()).sum();
        if added <= most {
            let size = blocks.iter().map(|rows| rows.cells.len() + (rows.text.len() >> 10));
            self.make_room(added, size.sum())?;
            return self.add_all(layout, blocks);
        }
        for rows in blocks {
            for start in (0..rows.lines.len()).step_by(most) {
                let some = some_rows(rows, |row| (start..start + most).contains(&row));
                self.add_to_runs(layout, &[some])?;
            }
        }
        Ok(())
    }

    /// One task takes the ids, and others a few columns each.
    /// Of several faults it returns that of the first block, and within it of the first column.
    fn add_all(&mut self, layout: &Layout, blocks: &[Rows]) -> Result<(), Fault> {
        let (first, added) = (self.profiles.records(), blocks.iter().map(|rows| rows.lines.len()));
        let added: usize = added.sum();
        if self.rows() + added as u64 > TagIndex::MAX_PROFILES {
            return Err(Problem::from(IndexError::TooManyProfiles).into());
        }
        let most = threads_for_cells((0..layout.columns.len() + 1).map(|_| added));
        let mut columns = layout.pick(&mut self.columns);
        // Columns that share a task share the reading of each block into the cache.
        let tasks = if most > 1 { TASKS_EACH * threads::count() } else { 1 };
        let together = columns.len().div_ceil(tasks).max(1);
        let ids = Task::Ids(&mut self.profiles, &mut self.lines);
        let tasks = [ids].into_iter().chain(columns.chunks_mut(together).map(Task::Columns));
        // A slow task that started last would leave the other threads waiting.
        let mut tasks = Vec::from_iter(tasks.enumerate());
        tasks.sort_by_key(|(_, task)| Reverse(task.table_len()));
        let faults = threads::map(most, tasks.into_iter(), |(position, mut task)| {
            let mut first = first;
            blocks.iter().enumerate().filter(|(_, rows)| !rows.lines.is_empty()).find_map(
                |(block, rows)| {
                    let fault = task.add(rows, first, layout.id.as_ref()).err();
                    first += rows.lines.len() as u32;
                    Some(((block, position), fault?))
                },
            )
        });
        let earliest = faults.into_iter().flatten().min_by_key(|&(place, _)| place);
        earliest.map_or(Ok(()), |(_, fault)| Err(fault))
    }

    /// Ends the source that was last begun, and settles what its last row is.
    pub(super) fn end_source(&mut self) -> Result<(), IngestError> {
        let source = self.source.name.clone();
        let at = |line| Location { source: source.clone(), line: Some(line) };
        if let Some((layout, row)) = &self.source.waiting {
            let (cells, location) = (Vec::from_iter(cells_of(row, 0)), at(row.lines[0]));
            let sums = self.sums_above(layout, &cells)?;
            let is_sum = |position, total: &str| Some(sums.get(&position)?.is(total));
            let label = totals::first_filled(cells.iter().copied()).to_owned();
            // A row of totals has no time, so one that has is an event, whatever its label.
            let has_time = layout.columns.iter().any(|&(position, slot)| {
                self.options.is_event_time(&self.columns[slot].name)
                    && cells[position].contains(char::is_numeric)
            });
            let judge =
                || if has_time { Some(LastRow::Keep) } else { totals::judge(&cells, is_sum) };
            match self.options.last_row.or_else(judge) {
                None => return Err(Problem::DoubtfulTotal { label }.at(location)),
                // Under a schema no row goes on a guess, since `rows` may have written it.
                Some(LastRow::Skip)
                    if self.options.schema.is_some() && self.options.last_row.is_none() =>
                {
                    return Err(Problem::TotalAmongRows { label }.at(location));
                }
                Some(LastRow::Keep) => self.add_waiting().map_err(|it| it.in_source(&source))?,
                Some(LastRow::Skip) => {
                    self.drop_waiting();
                    self.warnings.push(Warning::SkippedLastRow { label, location });
                }
            }
        }
        if let Some((line, count)) = self.source.without_id.take() {
            self.warnings.push(Warning::SkippedWithoutId { count, first: at(line) });
        }
        self.add_partitions().map_err(|fault| fault.in_source(&source))
    }

    /// By position in a last `row` that is to be judged: the sum of the source's cells above a number.
    fn sums_above(&self, layout: &Layout, row: &[&str]) -> Result<HashMap<usize, Sum>, Problem> {
        let ((spilled, held), mut sums) = (self.source_records(), HashMap::default());
        for &(position, slot) in &layout.columns {
            if self.options.last_row.is_none() && row[position].contains(char::is_numeric) {
                let (column, mut sum) = (&self.columns[slot], Sum::default());
                if let Some(runs) = &self.runs {
                    sum = column.spilled_sum(runs, spilled.clone())?;
                }
                column.add_to(&mut sum, held.clone());
                sums.insert(position, sum);
            }
        }
        Ok(sums)
    }

    /// Gives the source's rows the values that its folders name, unless it has such columns itself.
    fn add_partitions(&mut self) -> Result<(), Fault> {
        const BLOCK_ROWS: usize = 1 << 14;
        let (spilled, records) = self.source_records();
        // Of two folders with one name, the inner one counts.
        for (name, value) in std::mem::take(&mut self.partitions).into_iter().rev() {
            let Some(slot) = self.slot(&name, &name)? else { continue };
            let column = &mut self.columns[slot];
            if column.has_cells_from(spilled.start, spilled.end) {
                continue;
            }
            let value = value.as_deref().unwrap_or_default();
            if let Some(runs) = self.runs.as_mut().filter(|_| !spilled.is_empty()) {
                runs.add_folder(column, spilled.clone(), value);
            }
            for first in records.clone().step_by(BLOCK_ROWS) {
                let count = BLOCK_ROWS.min((records.end - first) as usize);
                column.extend(&Rows::repeated(value, count), 0, first)?;
            }
        }
        Ok(())
    }

    /// Its record number goes to the next source's first row, which must not inherit its marks.
    fn drop_waiting(&mut self) {
        self.source.waiting = None;
        let record = self.profiles.records();
        for column in &mut self.columns {
            column.typed.remove(record.into());
            column.first_array.take_if(|first| *first == record);
        }
    }
}

fn cells_of(rows: &Rows, row: usize) -> impl Iterator<Item = &str> {
    rows.cells[row * rows.width..][..rows.width].iter().map(|span| span.of(&rows.text))
}

fn some_rows(rows: &Rows, keep: impl Fn(usize) -> bool) -> Rows {
    let mut kept = Rows::default();
    kept.text.clone_from(&rows.text);
    kept.width = rows.width;
    for row in (0..rows.lines.len()).filter(|&row| keep(row)) {
        kept.cells.extend_from_slice(&rows.cells[row * rows.width..][..rows.width]);
        kept.lines.push(rows.lines[row]);
    }
    kept
}
