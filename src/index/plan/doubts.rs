//! The parts of a query that may be typos. A question is answered despite them, but not an edit.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::names::similar_values;
use super::values::days_before;
use super::{Content, Field};
use crate::index::eval::Mask;
use crate::index::layout::IndexFile;
use crate::index::{IndexError, QueryProblem, UnknownValue};
use crate::query::tree::Word;
use crate::value::domain::Domain;
use crate::{Bitmap, FileError, Id, TimeZone};

/// What planning noticed. Whatever takes work, such as looking for what was meant, waits until
/// someone asks.
#[derive(Clone, Default)]
pub(in crate::index) struct Doubts {
    unknown: Vec<Unknown>,
    /// More ids that no profile has.
    unknown_set: Bitmap,
    /// The first range with reversed ends, after its attribute.
    reversed: Option<(String, [Word; 2])>,
    /// The first pattern that no profile matches, after its attribute.
    unmatched: Option<(String, Word)>,
    /// By attribute, the numbers, dates and flags in negated tests of equality. If nobody has one,
    /// the test spares nobody.
    excluded: BTreeMap<String, Vec<Word>>,
    /// Those inside measures, which are about the log's table.
    events: Option<Box<Self>>,
}

/// Text or an id that no profile has.
#[derive(Clone)]
enum Unknown {
    Value { attribute: Arc<str>, value: Word },
    Id(Id),
}

impl Doubts {
    pub(super) fn unknown_value(&mut self, attribute: &str, value: &Word) {
        // The values of a long list share one copy of the name.
        let attribute = match self.unknown.last() {
            Some(Unknown::Value { attribute: last, .. }) if **last == *attribute => {
                Arc::clone(last)
            }
            _ => attribute.into(),
        };
        self.unknown.push(Unknown::Value { attribute, value: value.clone() });
    }

    pub(super) fn unknown_id(&mut self, id: Id) {
        self.unknown.push(Unknown::Id(id));
    }

    pub(super) fn unknown_ids(&mut self, ids: Bitmap) {
        self.unknown_set |= ids;
    }

    pub(super) fn reversed_range(&mut self, attribute: &str, low: &Word, high: &Word) {
        self.reversed.get_or_insert_with(|| (attribute.into(), [low.clone(), high.clone()]));
    }

    pub(super) fn unmatched_pattern(&mut self, attribute: &str, pattern: &Word) {
        self.unmatched.get_or_insert_with(|| (attribute.into(), pattern.clone()));
    }

    pub(super) fn exclude(&mut self, attribute: &str, values: &[Word]) {
        self.excluded.entry(attribute.into()).or_default().extend_from_slice(values);
    }

    pub(super) fn of_events(&mut self) -> &mut Self {
        self.events.get_or_insert_default()
    }

    /// The unknown values of both, for a selection and a list of ids. No edit acts on one of those.
    pub(in crate::index) fn unknown_in_either(&self, other: &Self) -> Self {
        Self {
            unknown: [&self.unknown[..], &other.unknown].concat(),
            unknown_set: &self.unknown_set | &other.unknown_set,
            events: self.events.clone(),
            ..Self::default()
        }
    }

    pub(in crate::index) fn unknown_values(
        &self,
        file: &IndexFile,
    ) -> impl ExactSizeIterator<Item = Result<UnknownValue, FileError>> {
        let set_len = self.unknown_set.len().try_into().unwrap_or(usize::MAX);
        let (in_events, table) = match (&self.events, file.log()) {
            (Some(events), Some(log)) => (&events.unknown[..], &**log.table()),
            _ => (&[][..], file),
        };
        let len = (self.unknown.len() + in_events.len()).saturating_add(set_len);
        let in_sets = self.unknown_set.iter().map(|id| Unknown::Id(id.into()));
        let own = self.unknown.iter().cloned().chain(in_sets).map(|it| it.describe(file));
        let mut all = own.chain(in_events.iter().map(move |it| it.describe(table)));
        // A chain does not know its length, but a range does.
        (0..len).map(move |_| all.next().expect("they were counted"))
    }

    /// Fails on the first doubt. It takes a pass over each attribute that has excluded values.
    pub(in crate::index) fn check(
        &self,
        file: &IndexFile,
        zone: &TimeZone,
    ) -> Result<(), IndexError> {
        if let Some(unknown) = self.unknown_values(file).next() {
            return Err(QueryProblem::UnknownValue(unknown?).into());
        }
        if let Some((attribute, ends)) = &self.reversed {
            let (attribute, [low, high]) =
                (attribute.clone(), ends.each_ref().map(|end| end.text().into_owned()));
            return Err(QueryProblem::ReversedRange { attribute, low, high }.into());
        }
        if let Some((attribute, pattern)) = &self.unmatched {
            let (attribute, pattern) = (attribute.clone(), pattern.text().into_owned());
            let holder = file.row_noun();
            return Err(QueryProblem::UnmatchedPattern { holder, attribute, pattern }.into());
        }
        for (attribute, values) in &self.excluded {
            let field = Field::find(file, attribute)?;
            if let Some(value) = first_unheld(file, &field, values, zone)? {
                let (attribute, value) = (field.name.to_owned(), value.text().into_owned());
                let unknown =
                    UnknownValue { holder: file.row_noun(), attribute, value, nearest: Vec::new() };
                return Err(QueryProblem::UnknownValue(unknown).into());
            }
        }
        match (&self.events, file.log()) {
            (Some(events), Some(log)) => events.check(log.table(), zone),
            _ => Ok(()),
        }
    }
}

impl Unknown {
    fn describe(&self, file: &IndexFile) -> Result<UnknownValue, FileError> {
        let (attribute, value, nearest) = match self {
            // An id that is spelled nearly the same is someone else.
            Self::Id(id) => (file.id_name().unwrap_or("@id"), id.to_string(), Vec::new()),
            Self::Value { attribute, value } => {
                let value = value.text().into_owned();
                let nearest = similar_values(file, attribute, &value)?;
                (&**attribute, value, nearest)
            }
        };
        Ok(UnknownValue {
            holder: file.row_noun(),
            attribute: attribute.to_owned(),
            value,
            nearest,
        })
    }
}

/// The first of `values` that no profile has, in a field of anything but text.
fn first_unheld<'w>(
    file: &IndexFile,
    field: &Field<'_>,
    values: &'w [Word],
    zone: &TimeZone,
) -> Result<Option<&'w Word>, FileError> {
    match &field.content {
        Content::Values(dates) => {
            for value in values {
                let Some(days) = Domain::Date.equal(&value.text(), zone) else { continue };
                if days_before(dates, days.first)? >= days_before(dates, days.last + 1)? {
                    return Ok(Some(value));
                }
            }
            Ok(None)
        }
        Content::Texts(_) => Ok(None),
        Content::Numbers(numbers) => {
            let span = |value: &Word| numbers.stored(&value.text(), zone);
            let live = file.everyone()?;
            let spans = values.iter().filter_map(span).collect();
            let held = numbers.held(spans, &Mask::of(&live, file.rows()));
            let is_held = |(low, high)| held.range(low..=high).next().is_some();
            Ok(values.iter().find(|value| !span(value).is_some_and(is_held)))
        }
    }
}
