//! Reads data files as changes to an index, in the light of how it was built.

use std::collections::BTreeMap;

use super::collect::Collector;
use super::held::Held;
use super::{ColumnSummary, IngestError, Options, Problem, Summary};
use crate::index::batch::IdList;
use crate::index::{Attribute, Lists, MergeOptions, Shape};
use crate::value::text::fold;
use crate::{FileError, IndexError, Kind, TagIndex};

/// What an update does to the lists and tags that a profile has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// It replaces them, unless a list of dates would lose items.
    Update,
    Replace,
    Append,
}

/// An index that is about to be updated.
pub(super) struct Update<'a> {
    index: &'a TagIndex,
    pub(super) held: Held,
    /// What the updated index stores.
    lasting: Options,
    /// How this update's sources are read.
    pub(super) options: Options,
}

impl<'a> Update<'a> {
    pub(super) fn new(index: &'a TagIndex, given: &Options) -> Result<Self, Problem> {
        let stored = match Options::stored_in(index).map_err(IndexError::from)? {
            Some(stored) => stored,
            None => Options::new().id(given.id.as_ref().ok_or(Problem::NoIdColumn)?),
        };
        let attributes = index.attributes().map_err(IndexError::from)?;
        let held = Held::new(attributes.clone());
        if let Some(column) = given.id.clone().filter(|id| held.kind(id).is_some()) {
            return Err(Problem::IdIsAttribute { column });
        }
        let lasting = stored.fitted_to(&attributes, &held).with_roles_of(given);
        Ok(Self { index, held, options: lasting.clone().overridden_by(given), lasting })
    }

    pub(super) fn finish(
        &self,
        collector: Collector,
        mode: Mode,
    ) -> Result<(TagIndex, Summary), IngestError> {
        let lists = if mode == Mode::Append { Lists::Append } else { Lists::Replace };
        let (index, mut summary) = collector.finish(|mut batch, columns| {
            if batch.id_name.is_none() && batch.profiles.records() > 0 {
                let (highest, len) = (self.index.highest_id()?, batch.profiles.ids.len());
                highest.checked_add(len.into()).ok_or(IndexError::TooManyProfiles)?;
                batch.profiles.ids = IdList::Consecutive { first: highest + 1, len };
            }
            batch.input_options = Some(self.lasting.clone().remembering(columns).to_record());
            self.index.updated(batch, lists)
        })?;
        for ColumnSummary { name, kind, .. } in &mut summary.columns {
            let attribute = index.attribute(name).map_err(|error| Problem::Index(error.into()))?;
            *kind = attribute.map_or(*kind, |attribute| attribute.kind());
        }
        Ok((index, summary))
    }
}

impl Options {
    /// Catches up with what merges and edits have made of the index since it was built.
    fn fitted_to(mut self, attributes: &[Attribute], held: &Held) -> Self {
        self.kinds.retain(|(name, kind)| held.kind(name).is_none_or(|held| held == *kind));
        for attribute in attributes.iter().filter(|attribute| !attribute.name().is_empty()) {
            self.admit(attribute.name());
            self.set_shape(attribute.name(), attribute.shape());
            if attribute.kind() == Kind::Exact {
                self.set_kind(attribute.name(), Kind::Exact);
            }
        }
        self
    }

    /// Takes on what `given` says of columns, which holds for every later update too.
    fn with_roles_of(mut self, given: &Self) -> Self {
        for (name, kind) in &given.kinds {
            self.admit(name);
            self.set_kind(name, *kind);
        }
        for name in given.lists.iter().chain(&given.tags) {
            self.admit(name);
            self.set_shape(name, Shape::One);
        }
        self.lists.extend_from_slice(&given.lists);
        self.tags.extend_from_slice(&given.tags);
        self
    }

    /// Takes on what `given` says of how its files are written, which holds for them alone.
    fn overridden_by(mut self, given: &Self) -> Self {
        let given = given.clone();
        if !given.columns.is_empty() {
            given.columns.iter().for_each(|name| self.admit(name));
            self.columns = given.columns;
        }
        Self {
            id: given.id.or(self.id),
            list_separator: given.list_separator.or(self.list_separator),
            nulls: [self.nulls, given.nulls].concat(),
            last_wins: given.last_wins || self.last_wins,
            excluded: [self.excluded, given.excluded].concat(),
            delimiter: given.delimiter.or(self.delimiter),
            encoding: given.encoding.or(self.encoding),
            date_format: given.date_format.or(self.date_format),
            decimal_comma: given.decimal_comma.or(self.decimal_comma),
            has_header: given.has_header.or(self.has_header),
            no_title: given.no_title || self.no_title,
            ..self
        }
    }

    /// Sees to it that the column is not left out.
    fn admit(&mut self, name: &str) {
        remove(&mut self.excluded, name);
        if !self.columns.is_empty() {
            remove(&mut self.columns, name);
            self.columns.push(name.to_owned());
        }
    }

    fn set_kind(&mut self, name: &str, kind: Kind) {
        self.kinds.retain(|(other, _)| fold(other) != fold(name));
        self.kinds.push((name.to_owned(), kind));
    }

    fn set_shape(&mut self, name: &str, shape: Shape) {
        for (names, theirs) in [(&mut self.lists, Shape::List), (&mut self.tags, Shape::Tags)] {
            remove(names, name);
            names.extend((shape == theirs).then(|| name.to_owned()));
        }
    }
}

fn remove(names: &mut Vec<String>, name: &str) {
    let key = fold(name);
    names.retain(|other| fold(other) != key);
}

impl MergeOptions {
    /// The options that `parts` were built with: the last value wins if it did in all of them.
    /// The result remembers a column's decimal mark or order of day and month unless they disagree.
    ///
    /// # Errors
    ///
    /// If a part's file is damaged.
    pub fn stored_in<'a>(parts: impl IntoIterator<Item = &'a TagIndex>) -> Result<Self, FileError> {
        let stored: Vec<_> = parts.into_iter().map(Options::stored_in).collect::<Result<_, _>>()?;
        let last_wins = stored.iter().all(|part| part.as_ref().is_some_and(|it| it.last_wins));
        let shown = || stored.iter().flatten().flat_map(|part| part.settled.clone());
        let mut settled: BTreeMap<_, _> = shown().collect();
        for (key, convention) in shown() {
            if settled.get(&key) == Some(&convention.other()) {
                settled.remove(&key);
            }
        }
        let mut options = Self::default().last_wins(last_wins);
        let first = stored.into_iter().flatten().next();
        options.input_options = first.map(|first| Options { settled, ..first }.to_record());
        Ok(options)
    }
}
