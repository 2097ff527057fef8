//! The parts of a query that may be typos. A question is answered despite them, but not an edit.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Content, Field, Scope};
use crate::index::eval::Mask;
use crate::index::layout::IndexFile;
use crate::index::{IndexError, QueryProblem, UnknownValue};
use crate::query::tree::Word;
use crate::{Bitmap, FileError, Id, TimeZone};

/// What planning noticed. Whatever takes work, such as looking for what was meant, waits until
/// someone asks.
#[derive(Clone, Default)]
pub(in crate::index) struct Doubts {
    /// The conditions that have been begun. Every part counts them alike.
    conditions: u32,
    /// Text that no profile has, after its attribute, in the order of the query.
    values: Vec<(Place, Arc<str>, Word)>,
    /// Ids that no profile has.
    ids: Vec<(Place, Id)>,
    /// More ids that no profile has.
    unknown_set: Bitmap,
    /// The first range with reversed ends, after its attribute.
    reversed: Option<(String, [Word; 2])>,
    /// The patterns that no profile matches, each after its condition and attribute.
    unmatched: Vec<(u32, String, Word)>,
    /// By attribute, the numbers, dates and flags in negated tests of equality. If nobody has one,
    /// the test spares nobody.
    excluded: BTreeMap<String, Vec<Word>>,
    /// Those inside measures, which are about the log's table.
    events: Option<Box<Self>>,
}

/// Where a value stands in a query: its condition, and its position in that one's list.
type Place = (u32, u32);

/// Text or an id that no profile has.
enum Unknown<'a> {
    Value { attribute: &'a str, value: &'a Word },
    Id(&'a Id),
}

impl Doubts {
    pub(super) fn start_condition(&mut self) {
        self.conditions += 1;
    }

    pub(super) fn unknown_value(&mut self, position: usize, attribute: &str, value: &Word) {
        // The values of a long list share one copy of the name.
        let attribute = match self.values.last() {
            Some((_, last, _)) if **last == *attribute => Arc::clone(last),
            _ => attribute.into(),
        };
        self.values.push(((self.conditions, position as u32), attribute, value.clone()));
    }

    pub(super) fn unknown_id(&mut self, position: usize, id: Id) {
        self.ids.push(((self.conditions, position as u32), id));
    }

    pub(super) fn unknown_ids(&mut self, ids: Bitmap) {
        self.unknown_set |= ids;
    }

    pub(super) fn reversed_range(&mut self, attribute: &str, low: &Word, high: &Word) {
        self.reversed.get_or_insert_with(|| (attribute.into(), [low.clone(), high.clone()]));
    }

    pub(super) fn unmatched_pattern(&mut self, attribute: &str, pattern: &Word) {
        self.unmatched.push((self.conditions, attribute.into(), pattern.clone()));
    }

    pub(super) fn exclude(&mut self, attribute: &str, values: &[Word]) {
        self.excluded.entry(attribute.into()).or_default().extend_from_slice(values);
    }

    pub(super) fn of_events(&mut self) -> &mut Self {
        self.events.get_or_insert_default()
    }

    /// Takes in what another part made of the same query. A value stays unknown if both lack it.
    /// Each part was asked for its own ids only, and those of sets too if it `splits_sets`.
    pub(in crate::index) fn merge(&mut self, other: Self, splits_sets: bool) {
        self.values.retain(|own| other.values.binary_search_by_key(&own.0, |it| it.0).is_ok());
        self.unmatched
            .retain(|own| other.unmatched.binary_search_by_key(&own.0, |it| it.0).is_ok());
        self.ids.extend(other.ids);
        if splits_sets {
            self.unknown_set |= other.unknown_set;
        } else {
            self.unknown_set &= other.unknown_set;
        }
        if let (Some(own), Some(other)) = (&mut self.events, other.events) {
            own.merge(*other, splits_sets);
        }
    }

    /// Whether a further part could still have a value or match a pattern.
    pub(in crate::index) fn could_be_settled(&self) -> bool {
        !self.values.is_empty()
            || !self.unmatched.is_empty()
            || self.events.as_ref().is_some_and(|events| events.could_be_settled())
    }

    /// The unknown values of both, for a selection and a list of ids. No edit acts on one of those.
    pub(in crate::index) fn unknown_in_either(&self, list: &Self) -> Self {
        let conditions = self.conditions + 1;
        let listed =
            list.ids.iter().map(|((_, position), id)| ((conditions, *position), id.clone()));
        Self {
            conditions,
            values: self.values.clone(),
            ids: self.ids.iter().cloned().chain(listed).collect(),
            unknown_set: &self.unknown_set | &list.unknown_set,
            events: self.events.clone(),
            ..Self::default()
        }
    }

    /// Those that the query lists, in its order.
    fn listed(&self) -> impl ExactSizeIterator<Item = Unknown<'_>> {
        let mut listed =
            Vec::from_iter(self.ids.iter().map(|(place, id)| (*place, Unknown::Id(id))));
        for (place, attribute, value) in &self.values {
            listed.push((*place, Unknown::Value { attribute, value }));
        }
        listed.sort_by_key(|&(place, _)| place);
        listed.into_iter().map(|(_, unknown)| unknown)
    }

    pub(in crate::index) fn unknown_values(
        &self,
        scope: Scope<'_>,
    ) -> impl ExactSizeIterator<Item = Result<UnknownValue, FileError>> {
        let set_len = self.unknown_set.len().try_into().unwrap_or(usize::MAX);
        let in_events = Vec::from_iter(self.events.iter().flat_map(|events| events.listed()));
        let (listed, events) = (self.listed(), scope.events().unwrap_or(scope));
        let len = (listed.len() + in_events.len()).saturating_add(set_len);
        let in_sets =
            self.unknown_set.iter().map(move |id| Unknown::Id(&id.into()).describe(scope));
        let own = listed.map(move |it| it.describe(scope)).chain(in_sets);
        let mut all = own.chain(in_events.into_iter().map(move |it| it.describe(events)));
        // A chain does not know its length, but a range does.
        (0..len).map(move |_| all.next().expect("they were counted"))
    }

    /// Fails on the first doubt. It takes a pass over each attribute that has excluded values.
    pub(in crate::index) fn check(
        &self,
        scope: Scope<'_>,
        zone: &TimeZone,
    ) -> Result<(), IndexError> {
        let holder = scope.form().row_noun();
        if let Some(unknown) = self.unknown_values(scope).next() {
            return Err(QueryProblem::UnknownValue(unknown?).into());
        }
        if let Some((attribute, ends)) = &self.reversed {
            let (attribute, [low, high]) =
                (attribute.clone(), ends.each_ref().map(|end| end.text().into_owned()));
            return Err(QueryProblem::ReversedRange { attribute, low, high }.into());
        }
        if let Some((_, attribute, pattern)) = self.unmatched.first() {
            let (attribute, pattern) = (attribute.clone(), pattern.text().into_owned());
            return Err(QueryProblem::UnmatchedPattern { holder, attribute, pattern }.into());
        }
        for (key, values) in &self.excluded {
            if let Some(value) = first_unheld(scope, key, values, zone)? {
                let attribute = match scope.column(key)? {
                    Some(column) => column.name.to_owned(),
                    None => scope.tag(key)?.unwrap_or_else(|| key.clone()),
                };
                let value = value.text().into_owned();
                let unknown = UnknownValue { holder, attribute, value, nearest: Vec::new() };
                return Err(QueryProblem::UnknownValue(unknown).into());
            }
        }
        match (&self.events, scope.events()) {
            (Some(doubts), Some(events)) => doubts.check(events, zone),
            _ => Ok(()),
        }
    }
}

impl Unknown<'_> {
    fn describe(&self, scope: Scope<'_>) -> Result<UnknownValue, FileError> {
        let form = scope.form();
        let (attribute, value, nearest) = match *self {
            // An id that is spelled nearly the same is someone else.
            Self::Id(id) => (form.id_name().unwrap_or("@id"), id.to_string(), Vec::new()),
            Self::Value { attribute, value } => {
                let value = value.text().into_owned();
                let nearest = scope.similar_values(attribute, &value)?;
                (attribute, value, nearest)
            }
        };
        Ok(UnknownValue {
            holder: form.row_noun(),
            attribute: attribute.to_owned(),
            value,
            nearest,
        })
    }
}

/// The first of `values` that no profile has, in a field of anything but text.
fn first_unheld<'w>(
    scope: Scope<'_>,
    key: &str,
    values: &'w [Word],
    zone: &TimeZone,
) -> Result<Option<&'w Word>, FileError> {
    let (mut unheld, mut tables) = (Vec::from_iter(values), scope.tables());
    while !unheld.is_empty()
        && let Some(table) = tables.next()
    {
        unheld = unheld_in(table?, key, unheld, zone)?;
    }
    Ok(unheld.first().copied())
}

/// Those of `values` that nobody in one part has.
fn unheld_in<'w>(
    file: &IndexFile,
    key: &str,
    mut values: Vec<&'w Word>,
    zone: &TimeZone,
) -> Result<Vec<&'w Word>, FileError> {
    match &Field::in_part(file, key)?.content {
        Content::Values(items) => {
            let mut unheld = Vec::new();
            for value in values {
                if let Some(keys) = items.domain().and_then(|it| it.equal(&value.text(), zone))
                    && items.span(keys.first, keys.last)?.is_empty()
                {
                    unheld.push(value);
                }
            }
            Ok(unheld)
        }
        Content::Texts(_) => Ok(Vec::new()),
        Content::Numbers(numbers) => {
            let span = |value: &&Word| numbers.stored(&value.text(), zone);
            let live = file.everyone()?;
            let spans = values.iter().filter_map(span).collect();
            let held = numbers.held(spans, &Mask::of(&live, file.rows()));
            let is_held = |(low, high)| held.range(low..=high).next().is_some();
            values.retain(|value| !span(value).is_some_and(is_held));
            Ok(values)
        }
    }
}
