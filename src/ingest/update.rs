//! Reads data files as changes to an index, in the light of how it was built.

use foldhash::HashSet;

use super::collect::Collector;
use super::events::EventHeaders;
use super::held::Held;
use super::{IngestError, Options, Problem, Summary, Warning};
use crate::index::write::combine::Overwritten;
use crate::index::write::edit::{Lists, Whole};
use crate::index::write::stage::{IdList, Staged};
use crate::index::{Attribute, Editable, Profile};
use crate::value::Shape;
use crate::value::text::fold;
use crate::{Dataset, FileError, Id, IdMatching, IndexError, Kind, Query, TagIndex, attr, query};

/// What an update does to the lists and tags that a profile has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(super) enum Mode {
    /// It replaces them, unless a list of dates would lose items.
    Update,
    Replace,
    Append,
}

/// The names of two lists, and profiles that have items in both.
type PairedLists = ([String; 2], Vec<Id>);

/// An index or a dataset that is about to be updated.
pub(super) struct Update<'a, T> {
    target: &'a T,
    /// The same profiles, for questions about them and about their form.
    profiles: Dataset,
    whole: Whole,
    pub(super) held: Held,
    /// What the updated index stores.
    lasting: Options,
    /// How this update's sources are read.
    pub(super) options: Options,
}

impl<'a, T: Editable + Into<Dataset>> Update<'a, T> {
    pub(super) fn new(target: &'a T, given: &Options) -> Result<Self, Problem> {
        let profiles: Dataset = target.clone().into();
        let whole = Whole::of(profiles.as_parts()).map_err(IndexError::from)?;
        let index = &whole.form;
        let are_events = given.events.is_some();
        let schema = index.schema().map_err(IndexError::from)?;
        let of_profiles = Options::stored_in(index).map_err(IndexError::from)?;
        let of_events = Options::stored_for_events(index).map_err(IndexError::from)?;
        let table = if are_events { index.log_table() } else { Some(index.clone()) };
        let mut held = Held::new(&profiles, index, table.as_ref()).map_err(IndexError::from)?;
        if let Some(log) = schema.events.as_ref().filter(|_| !are_events) {
            held.event_headers = Some(EventHeaders::new(log, of_events.as_ref()));
        }
        let stored = match if are_events { of_events } else { of_profiles } {
            Some(stored) => stored,
            None => {
                // Profiles and their events usually name the id alike.
                let has_events = are_events || schema.events.is_some();
                let id = given.id.as_deref().or(index.id_name().filter(|_| has_events));
                let problem =
                    if are_events { Problem::EventsWithoutIds } else { Problem::NoIdColumn };
                Options::new().id(id.ok_or(problem)?)
            }
        };
        if let Some(column) = &given.id
            && (held.kind(column).is_some()
                || index.has_values(column).map_err(IndexError::from)?)
        {
            return Err(Problem::IdIsAttribute { column: column.clone() });
        }
        let lasting = stored.fitted_to(&held).with_roles_of(given);
        let mut options = lasting.clone().overridden_by(given);
        match &schema.events {
            Some(log) if are_events => options.follow_log(log)?,
            None if are_events && index.has_fixed_schema() => {
                return Err(Problem::NoEventsInSchema);
            }
            _ => {}
        }
        // The first load of its kind is to later ones what a build is.
        let is_first = table.as_ref().is_none_or(|table| {
            schema.events.is_some() && Options::stored_in(table).is_ok_and(|it| it.is_none())
        });
        let lasting = if is_first { options.clone() } else { lasting };
        options.schema = index.has_fixed_schema().then_some(schema);
        if given.schema.is_some() && given.schema != options.schema {
            return Err(Problem::OtherSchema);
        }
        if options.id_matching() == IdMatching::Exact && index.id_matching() != IdMatching::Exact {
            return Err(Problem::IdMatchingIsFixed);
        }
        Ok(Self { target, profiles, whole, held, options, lasting })
    }

    pub(super) fn finish(
        &self,
        collector: Collector,
        mode: Mode,
    ) -> Result<(T, Summary), IngestError> {
        collector.finish(|batch, summary| self.apply(batch, summary, mode))
    }

    pub(super) fn apply(
        &self,
        mut batch: Staged,
        summary: &mut Summary,
        mode: Mode,
    ) -> Result<T, Problem> {
        if summary.columns.is_empty() && !summary.skipped_columns.is_empty() {
            return Err(Problem::NothingToStore { skipped: summary.skipped_columns.clone() });
        }
        if batch.id_name.is_none() && batch.profiles.records() > 0 {
            let highest = self.whole.highest_id()?;
            let len = batch.profiles.ids.len();
            highest.checked_add(len.into()).ok_or(IndexError::TooManyProfiles)?;
            batch.profiles.ids = IdList::Consecutive { first: highest + 1, len };
        }
        let mut lasting = self.lasting.clone().remembering(&summary.columns);
        // A zone that came later would move the days of the times that are there.
        let form = &self.whole.form;
        if form.time_zone().is_none() && !has_times(form).map_err(IndexError::from)? {
            lasting.time_zone.clone_from(&self.options.time_zone);
            batch.time_zone.clone_from(&self.options.time_zone);
        }
        batch.input_options = Some(lasting.to_record());
        if batch.events.is_some() {
            return Ok(self.add_events(batch, summary)?);
        }
        let paired = if mode == Mode::Append { self.paired_lists(&batch)? } else { None };

        let lists = if mode == Mode::Append { Lists::Append } else { Lists::Replace };
        let (new, overwritten) = self.whole.updated(self.target, batch, lists)?;
        let updated: Dataset = new.clone().into();
        if let Some((columns, ids)) = paired {
            self.check_pairs(&updated, columns, &ids)?;
        }
        self.note_kinds(updated.template(), summary)?;
        for (column, lost) in summary.columns.iter_mut().zip(overwritten) {
            let Overwritten { cleared, replaced, items_removed, first_id, .. } = lost;
            (column.cleared, column.replaced) = (cleared, replaced);
            column.items_removed = items_removed;
            if let Some(id) = first_id
                && (mode, column.shape, column.kind) == (Mode::Update, Shape::List, Kind::Date)
            {
                let column = column.name.clone();
                return Err(Problem::LosesDates { column, count: items_removed, id });
            }
        }
        Ok(new)
    }

    fn add_events(&self, batch: Staged, summary: &mut Summary) -> Result<T, IndexError> {
        let new = self.whole.with_events(self.target, batch)?;
        let updated: Dataset = new.clone().into();
        let Some(table) = updated.template().log_table() else { return Ok(new) };
        summary.events = Some(updated.event_count() - self.profiles.event_count());
        self.note_kinds(&table, summary)?;
        Ok(new)
    }

    /// Gives each column of `summary` the kind that its old and new values have together in `table`.
    fn note_kinds(&self, table: &TagIndex, summary: &mut Summary) -> Result<(), IndexError> {
        for column in &mut summary.columns {
            column.kind = table.attribute(&column.name)?.map_or(column.kind, |it| it.kind());
            if column.kind == Kind::Float
                && let Some(was @ (Kind::Int | Kind::Decimal)) = self.held.kind(&column.name)
                && self.options.kind_of(&column.name) != Some(Kind::Float)
            {
                summary.warnings.push(Warning::BecameFloat { column: column.name.clone(), was });
            }
        }
        Ok(())
    }

    /// If `batch` has two lists: those, and its profiles that have items in both already.
    fn paired_lists(&self, batch: &Staged) -> Result<Option<PairedLists>, IndexError> {
        let lists = batch.columns.iter().filter(|column| column.shape == Shape::List);
        let mut held = lists.map(|list| &list.name).filter(|name| self.held.kind(name).is_some());
        let (Some(first), Some(second), false) = (held.next(), held.next(), self.options.unpaired)
        else {
            return Ok(None);
        };
        let given = || (0..batch.profiles.ids.len()).map(|row| batch.profiles.ids.get(row));
        // Naming the ids spares a dataset its other parts.
        let [in_first, in_second] = [first, second].map(|name| attr(name).is_not_null());
        let filled =
            self.profiles.select(Query::all([query::ids(given()), in_first, in_second]))?;
        let mut ids = Vec::new();
        for id in given() {
            if filled.contains(&id)? {
                ids.push(id);
            }
        }
        Ok(Some(([first.clone(), second.clone()], ids)))
    }

    /// Refuses rows that differ from those of earlier loads, as one load would have.
    fn check_pairs(&self, new: &Dataset, columns: [String; 2], ids: &[Id]) -> Result<(), Problem> {
        let items = |profile: Option<Profile>| {
            let mut entries = profile.map(|profile| profile.entries).unwrap_or_default();
            entries.retain(|entry| columns.iter().any(|name| fold(name) == fold(&entry.name)));
            entries
        };
        let [before, after] = [&self.profiles, new].map(|index| index.profiles(ids));
        let [before, after] = [before.map_err(IndexError::from)?, after.map_err(IndexError::from)?];
        for ((id, before), after) in ids.iter().zip(before).zip(after) {
            if items(before) != items(after) {
                return Err(Problem::PairedLists { columns: columns.into(), id: id.clone() });
            }
        }
        Ok(())
    }
}

impl Options {
    /// Catches up with what merges and edits have made of the index since it was built.
    fn fitted_to(mut self, held: &Held) -> Self {
        self.kinds.retain(|(name, kind)| held.kind(name).is_none_or(|held| held == *kind));
        let has_fixed_kind = |it: &&Attribute| it.kind() == Kind::Exact || it.is_declared();
        let fixed = held.attributes().filter(has_fixed_kind);
        self.set_kinds(&Vec::from_iter(fixed.map(|it| (it.name().to_owned(), it.kind()))));
        let names = Vec::from_iter(held.attributes().map(|it| it.name().to_owned()));
        self.admit(&names);
        for (listed, shape) in [(&mut self.lists, Shape::List), (&mut self.tags, Shape::Tags)] {
            remove(listed, &names);
            let shaped = held.attributes().filter(|it| it.shape() == shape);
            listed.extend(shaped.map(|it| it.name().to_owned()));
        }
        self
    }

    /// Takes on what `given` says of columns, which holds for every later update too.
    fn with_roles_of(mut self, given: &Self) -> Self {
        self.admit(&Vec::from_iter(given.kinds.iter().map(|(name, _)| name.clone())));
        self.set_kinds(&given.kinds);
        let shaped = [&given.lists[..], &given.tags].concat();
        self.admit(&shaped);
        for (listed, given) in [(&mut self.lists, &given.lists), (&mut self.tags, &given.tags)] {
            remove(listed, &shaped);
            listed.extend_from_slice(given);
        }
        self.unpaired |= given.unpaired;
        self
    }

    /// Takes on what `given` says of how its files are written, which holds for them alone.
    fn overridden_by(mut self, given: &Self) -> Self {
        let given = given.clone();
        if !given.columns.is_empty() {
            self.admit(&given.columns);
            self.columns = given.columns;
        }
        Self {
            id: given.id.or(self.id),
            events: given.events,
            event_id: given.event_id,
            repeats: given.repeats,
            list_separator: given.list_separator.or(self.list_separator),
            nulls: [self.nulls, given.nulls].concat(),
            last_wins: given.last_wins || self.last_wins,
            excluded: [self.excluded, given.excluded].concat(),
            delimiter: given.delimiter.or(self.delimiter),
            encoding: given.encoding,
            quoting: given.quoting.or(self.quoting),
            sheet: given.sheet,
            header_rows: given.header_rows,
            last_row: given.last_row,
            pad_rows: given.pad_rows || self.pad_rows,
            skip_missing_ids: given.skip_missing_ids || self.skip_missing_ids,
            column_nulls: [self.column_nulls, given.column_nulls].concat(),
            time_zone: given.time_zone.or(self.time_zone),
            date_format: given.date_format.or(self.date_format),
            decimal_comma: given.decimal_comma.or(self.decimal_comma),
            has_header: given.has_header.or(given.header_rows.map(|_| true)).or(self.has_header),
            no_title: given.no_title || self.no_title,
            ..self
        }
    }

    /// Sees to it that these columns are not left out.
    fn admit(&mut self, names: &[String]) {
        remove(&mut self.excluded, names);
        if !self.columns.is_empty() {
            self.columns.extend_from_slice(names);
            keep_last(&mut self.columns, |name| name);
        }
    }

    fn set_kinds(&mut self, kinds: &[(String, Kind)]) {
        self.kinds.extend_from_slice(kinds);
        keep_last(&mut self.kinds, |(name, _)| name);
    }
}

/// Whether any profile or event has a time.
fn has_times(index: &TagIndex) -> Result<bool, FileError> {
    for table in [index].into_iter().chain(&index.log_table()) {
        for column in table.attributes()? {
            if column.kind() == Kind::Time && table.has_values(column.name())? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn remove(names: &mut Vec<String>, unwanted: &[String]) {
    let keys = HashSet::from_iter(unwanted.iter().map(|name| fold(name)));
    names.retain(|name| !keys.contains(&fold(name)));
}

/// Of the `items` that have one name in any letter case, keeps the last.
fn keep_last<T>(items: &mut Vec<T>, name: impl Fn(&T) -> &String) {
    let mut keys = HashSet::default();
    items.reverse();
    items.retain(|item| keys.insert(fold(name(item)).into_owned()));
    items.reverse();
}
