//! What the index under an update already holds. Under a build, that is nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::Options;
use super::events::EventHeaders;
use crate::index::Attribute;
use crate::value::text::fold;
use crate::{Dataset, FileError, Kind, TagIndex};

#[derive(Default)]
pub(super) struct Held {
    /// An index of the form that the profiles have.
    pub(super) index: Option<TagIndex>,
    /// The profiles themselves.
    pub(super) profiles: Option<Dataset>,
    /// If the sources are to hold profiles, and there is a log.
    pub(super) event_headers: Option<EventHeaders>,
    /// By folded name.
    attributes: BTreeMap<String, Attribute>,
    /// The folded names of those that have values.
    filled: BTreeSet<String>,
}

impl Held {
    /// `index` is the only part of `profiles`, or their outline. `table` has the columns that the
    /// sources change: it is `index`, or its events, if any.
    pub(super) fn new(
        profiles: &Dataset,
        index: &TagIndex,
        table: Option<&TagIndex>,
    ) -> Result<Self, FileError> {
        let (index, profiles) = (Some(index.clone()), Some(profiles.clone()));
        let mut held = Self { index, profiles, ..Self::default() };
        let Some(table) = table else { return Ok(held) };
        for attribute in table.attributes()? {
            let key = fold(attribute.name()).into_owned();
            if table.has_values(&key)? {
                held.filled.insert(key.clone());
            }
            held.attributes.insert(key, attribute);
        }
        Ok(held)
    }

    /// What a build starts from.
    pub(super) fn nothing(options: &Options) -> Self {
        let log = options.schema.as_ref().and_then(|schema| schema.events.as_ref());
        let log = log.filter(|_| options.events.is_none());
        Self { event_headers: log.map(|log| EventHeaders::new(log, None)), ..Self::default() }
    }

    /// Those that have a name, unlike the tags that belong to no column.
    pub(super) fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.attributes.values().filter(|attribute| !attribute.name().is_empty())
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.attributes.contains_key(&*fold(name))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.attributes().map(Attribute::name)
    }

    /// The kind of the attribute of this name, if it has values.
    pub(super) fn kind(&self, name: &str) -> Option<Kind> {
        let key = fold(name);
        self.attributes.get(&*key).filter(|_| self.filled.contains(&*key)).map(Attribute::kind)
    }

    /// The attributes that an object of this name was flattened to, as `home` to `home.city`.
    pub(super) fn within(&self, name: &str) -> Vec<&str> {
        if self.attributes.is_empty() || self.kind(name).is_some() {
            return Vec::new();
        }
        // A slash is the character after the point.
        let within = self.attributes.range(format!("{}.", fold(name))..format!("{}/", fold(name)));
        within.map(|(_, attribute)| attribute.name()).collect()
    }
}
