//! Checks the collected rows as a whole, and has them indexed.

use foldhash::{HashMap, HashSet};

use super::collect::Collector;
use super::column::RawColumn;
use super::finish::Earlier;
use super::held::Held;
use super::location::LineMap;
use super::{ColumnSummary, IngestError, LastRow, Options, Problem, Summary};
use super::{events, pairs, respelled_ids, totals};
use crate::index::write::stage::{Staged, threads_for_cells};
use crate::sys::threads;
use crate::value::Shape;
use crate::value::text::fold;
use crate::{IndexError, Kind, TagIndex};

impl Collector<'_> {
    /// Makes a new index of all the rows.
    pub(super) fn build(self) -> Result<(TagIndex, Summary), IngestError> {
        self.build_after(|_| ())
    }

    /// As [`build`](Self::build), and lets `look` see the values first.
    pub(super) fn build_after(
        mut self,
        look: impl FnOnce(&Staged),
    ) -> Result<(TagIndex, Summary), IngestError> {
        let options = self.options;
        if options.schema.is_some() {
            self.complete_schema();
        }
        self.finish(|mut batch, summary| {
            look(&batch);
            describe_input(&mut batch, options, &summary.columns);
            let index = TagIndex::from_staged(batch)?;
            summary.events = options.events.as_ref().map(|_| index.event_count());
            Ok(index)
        })
    }

    /// Reads the values, each column in the kind that is held for it, and has `make` index them.
    pub(super) fn finish<T>(
        mut self,
        make: impl FnOnce(Staged, &mut Summary) -> Result<T, Problem>,
    ) -> Result<(T, Summary), IngestError> {
        self.check_rows()?;
        let mut summary = Summary {
            rows: self.rows(),
            profiles: self.profiles.ids.len().into(),
            events: None,
            columns: Vec::new(),
            skipped_columns: self.skipped,
            warnings: self.warnings,
        };
        let last_wins = self.columns.iter().all(|it| it.options.last_wins);
        let flag_like_tags = flag_like_tags(&self.columns, self.held.names(), &self.lines);
        let most = threads_for_cells(self.columns.iter().map(RawColumn::len));
        let finished = threads::map(most, self.columns.into_iter(), |column| {
            let earlier = Earlier::of(&column.name, self.options, self.held);
            let mut own = Summary::default();
            (column.finish(earlier, &self.lines, &mut own), own)
        });
        let mut columns = Vec::new();
        for (column, own) in finished {
            let mut column = column?;
            if self.options.is_event_time(&column.name) {
                events::check_times(&column, &self.lines)?;
            }
            column.is_declared = is_declared(&column.name, self.options, self.given, self.held);
            columns.push(column);
            summary.columns.extend(own.columns);
            summary.warnings.extend(own.warnings);
        }
        let kinds = HashMap::from_iter(summary.columns.iter().map(|it| (fold(&it.name), it.kind)));
        for (key, error) in flag_like_tags {
            if kinds.get(key.as_str()).copied().or(self.held.kind(&key)) == Some(Kind::Flag) {
                return Err(error);
            }
        }
        let (profiles, id_name) = (self.profiles, self.id_name);
        let (events, repeats) =
            (self.options.event_roles(), self.options.repeats.unwrap_or_default());
        let batch =
            Staged { profiles, columns, events, repeats, id_name, last_wins, ..Staged::default() };
        let index = make(batch, &mut summary).map_err(|problem| locate(problem, &self.lines))?;
        summary.gather_case_merges();
        Ok((index, summary))
    }

    /// The checks that need all rows, but no column's kind.
    fn check_rows(&mut self) -> Result<(), IngestError> {
        if let Some(column) = &self.id_name {
            let index = self.held.profiles.as_ref();
            respelled_ids::restore(&mut self.profiles, index, column, &self.lines)?;
        }
        // Events do not merge, and a row of totals among them is refused for having no time.
        let are_profiles = self.options.events.is_none();
        if are_profiles && self.options.last_row != Some(LastRow::Keep) {
            totals::check_among_rows(
                &self.profiles,
                &self.columns,
                &self.source_starts,
                &self.lines,
            )?;
        }
        for column in &mut self.columns {
            column.check_commas(are_profiles.then_some(&self.profiles), &self.lines)?;
            if column.first_array.is_some() && self.held.kind(&column.name).is_none() {
                column.unpack_arrays();
            }
        }
        if are_profiles && !self.options.unpaired {
            pairs::check(&self.profiles, &self.columns, &self.lines)?;
        }
        Ok(())
    }
}

/// Gives the batch of a new index what that keeps of the input as a whole.
pub(super) fn describe_input(batch: &mut Staged, options: &Options, columns: &[ColumnSummary]) {
    batch.profiles.is_numbered = batch.id_name.is_none();
    let mut stored = options.clone().remembering(columns);
    stored.id = stored.id.or(batch.id_name.clone());
    batch.input_options = Some(stored.to_record());
    batch.schema.clone_from(&options.schema);
    batch.time_zone.clone_from(&options.time_zone);
    if let Some(schema) = &options.schema {
        batch.time_zone = schema.time_zone.clone().or(batch.time_zone.take());
    }
}

/// Whether no later edit may widen the kind of this column.
pub(super) fn is_declared(column: &str, options: &Options, given: &Options, held: &Held) -> bool {
    options.schema.is_some() && held.index.is_none() || given.kind_of(column).is_some()
}

/// The tags that have the name of an attribute, each with the error for when that is a flag. A
/// flag's name alone is a condition already.
fn flag_like_tags<'a>(
    columns: &'a [RawColumn],
    held: impl Iterator<Item = &'a str>,
    lines: &LineMap,
) -> Vec<(String, IngestError)> {
    let others = columns.iter().filter(|it| it.shape == Shape::One).map(|it| it.name.as_str());
    let names: HashSet<_> = others.chain(held).map(fold).collect();
    let mut clashes = Vec::new();
    for column in columns.iter().filter(|column| column.shape == Shape::Tags) {
        for (record, tag) in column.first_cells(|tag| names.contains(&fold(tag))) {
            let key = fold(tag).into_owned();
            let problem = Problem::TagIsFlag { column: column.name.clone(), tag: tag.to_owned() };
            clashes.push((key, problem.at(lines.locate(record))));
        }
    }
    clashes
}

/// Turns the record numbers in `problem` into files and lines.
pub(super) fn locate(problem: Problem, lines: &LineMap) -> IngestError {
    let conflict = match problem {
        Problem::Index(IndexError::Conflict(conflict)) => conflict,
        Problem::Index(IndexError::Events(problem)) => return events::locate(problem, lines),
        problem => return problem.into(),
    };
    let [earlier, later] = conflict.records.map(|record| lines.locate(record));
    let (column, id, values) = (conflict.attribute, conflict.id, Box::new(conflict.values));
    Problem::Conflict { column, id, values, earlier }.at(later)
}
