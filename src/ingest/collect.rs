//! Gathers rows from every source, whatever its format, into one index.

use foldhash::{HashMap, HashSet};

use super::column::RawColumn;
use super::doubts::Doubts;
use super::error::Fault;
use super::held::Held;
use super::location::LineMap;
use super::roles::{Role, Roles, unknown_column};
use super::rows::Rows;
use super::task::Task;
use super::{ColumnSummary, IngestError, MAX_COLUMNS, Options, Problem, Summary, Warning};
use crate::index::Shape;
use crate::index::batch::{Batch, Profiles, threads_for_cells};
use crate::value::text::fold;
use crate::{Bitmap, IndexError, TagIndex, threads};

/// Tasks for each thread, so that the threads finish at about the same time.
const TASKS_EACH: usize = 3;

pub(super) struct Collector<'a> {
    pub(super) options: &'a Options,
    /// Those of `options` that were not stored in an index, whose columns must all be met.
    pub(super) given: &'a Options,
    pub(super) held: &'a Held,
    roles: Roles,
    /// Every column met so far, as first spelled.
    names: Vec<String>,
    /// For each of those, by folded name, its place in `columns` if it is indexed.
    slots: HashMap<String, Option<usize>>,
    columns: Vec<RawColumn>,
    id_name: Option<String>,
    profiles: Profiles,
    lines: LineMap,
    pub(super) warnings: Vec<Warning>,
}

/// Where the cells of one source's rows go.
#[derive(Default)]
pub(super) struct Layout {
    id: Option<usize>,
    /// A place in the row, and the column that takes it.
    columns: Vec<(usize, usize)>,
}

impl Layout {
    /// The columns that take cells, in their own order, each with its place in the row.
    fn pick<'c>(&self, columns: &'c mut [RawColumn]) -> Vec<(usize, &'c mut RawColumn)> {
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
            roles: Roles::new(options)?,
            names: Vec::new(),
            slots: HashMap::default(),
            columns: Vec::new(),
            id_name: None,
            profiles: Profiles::new(crate::IdMatching::Exact),
            lines: LineMap::default(),
            warnings: Vec::new(),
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

    /// Notes that the columns of `layout` come from a source with semicolons between its cells.
    pub(super) fn mark_semicolons(&mut self, layout: &Layout) {
        layout.columns.iter().for_each(|&(_, slot)| self.columns[slot].has_semicolons = true);
    }

    /// Notes the records whose cells in a column were numbers or dates in their source, not text.
    pub(super) fn mark_typed(&mut self, name: &str, records: &Bitmap) {
        if let Some(&Some(slot)) = self.slots.get(&*fold(name)) {
            self.columns[slot].typed |= records;
        }
    }

    /// Checks that every column that the given options name has been met.
    pub(super) fn check_names(&self) -> Result<(), Problem> {
        let unknown = self.given.names().find(|name| !self.slots.contains_key(&*fold(name)));
        unknown.map_or(Ok(()), |name| Err(unknown_column(name, &self.names)))
    }

    /// Adds consecutive blocks of rows. One task takes their ids, and others a few columns each.
    /// Of several faults it returns that of the first block, and within it of the first column.
    pub(super) fn add_blocks(&mut self, layout: &Layout, blocks: &[Rows]) -> Result<(), Fault> {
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
        let id = layout.id.zip(self.id_name.as_deref());
        let faults = threads::map(most, tasks, |mut task| {
            let mut first = first;
            blocks.iter().enumerate().filter(|(_, rows)| !rows.lines.is_empty()).find_map(
                |(block, rows)| {
                    let fault = task.add(rows, first, id, self.options).err();
                    first += rows.lines.len() as u32;
                    Some((block, fault?))
                },
            )
        });
        let earliest = faults.into_iter().flatten().min_by_key(|&(block, _)| block);
        earliest.map_or(Ok(()), |(_, fault)| Err(fault))
    }

    /// Refuses a tag with an attribute's name here, where its row is still known.
    fn check_tags(&self) -> Result<(), IngestError> {
        let (tags, others): (Vec<_>, Vec<_>) =
            self.columns.iter().partition(|column| column.shape == Shape::Tags);
        let held = self.held.closed_to_tags().map(Into::into);
        let taken: HashSet<_> = others.iter().map(|it| fold(&it.name)).chain(held).collect();
        let is_taken =
            |tag: &str| !self.options.is_missing(tag.trim()) && taken.contains(&*fold(tag));
        tags.iter().try_for_each(|column| {
            let Some((record, tag)) = column.find(is_taken) else { return Ok(()) };
            let (column, tag) = (column.name.clone(), tag.to_owned());
            Err(Problem::TagIsAttribute { column, tag }.at(self.lines.locate(record)))
        })
    }

    /// Ends the source that was last begun.
    pub(super) fn end_source(&mut self) -> Result<(), IngestError> {
        Ok(())
    }

    /// Makes a new index of all the rows.
    pub(super) fn build(self) -> Result<(TagIndex, Summary), IngestError> {
        let options = self.options;
        self.finish(|mut batch, columns| {
            batch.input_options = Some(options.clone().remembering(columns).to_record());
            TagIndex::from_batch(batch)
        })
    }

    /// Reads the values, each column in the kind that is held for it, and has `make` index them.
    pub(super) fn finish(
        mut self,
        make: impl FnOnce(Batch, &[ColumnSummary]) -> Result<TagIndex, IndexError>,
    ) -> Result<(TagIndex, Summary), IngestError> {
        self.check_tags()?;
        let Self { profiles, id_name, columns, lines, .. } = &self;
        let doubts = Doubts { profiles, id_name: id_name.as_deref(), columns, lines }.warnings();
        self.warnings.extend(doubts);
        let mut summary = Summary {
            rows: self.rows(),
            profiles: self.profiles.ids.len().into(),
            columns: Vec::new(),
            warnings: self.warnings,
        };
        let most = threads_for_cells(self.columns.iter().map(RawColumn::len));
        let finished = threads::map(most, self.columns.into_iter(), |column| {
            let mut own = Summary::default();
            (column.finish(self.options, self.held, &self.lines, &mut own), own)
        });
        let gather = |(column, own): (_, Summary)| {
            summary.columns.extend(own.columns);
            summary.warnings.extend(own.warnings);
            column
        };
        let batch = Batch {
            profiles: self.profiles,
            columns: finished.into_iter().map(gather).collect::<Result<_, _>>()?,
            id_name: self.id_name,
            last_wins: self.options.last_wins,
            time_zone: self.options.time_zone.clone(),
            input_options: None,
        };
        let index = make(batch, &summary.columns).map_err(|error| locate(error, &self.lines))?;
        summary.gather_case_merges();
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
