//! What an index should hold, as a plain map of profiles, and the comparison of the two.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use ewah::index::Shape;
use ewah::{Id, Query, TagIndex, Time, Value, attr, query, tag};

use crate::random::{self, Attribute};

/// The column of the tags that belong to no other.
pub const LOOSE: &str = "";

/// What a value means, whatever its kind has been widened to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    Thousandths(i128),
    Micros(i64),
    Text(String),
}

impl Meaning {
    /// `None` for a missing value.
    pub fn of(attribute: &Attribute, value: &Value) -> Option<Self> {
        Some(match value {
            &Value::Flag(flag) => Self::Thousandths(1000 * i128::from(flag)),
            &Value::Int(int) => Self::Thousandths(1000 * i128::from(int)),
            Value::Decimal(decimal) => {
                Self::Thousandths(decimal.units() * 10_i128.pow(3 - u32::from(decimal.scale())))
            }
            Value::Float(float) => Self::Thousandths((float * 1000.0).round() as i128),
            &Value::Date(date) => Self::Micros(Time::from(date).unix_micros()),
            Value::Time(time) => Self::Micros(time.unix_micros()),
            Value::Text(text) if text.is_empty() => return None,
            Value::Text(text) if attribute.is_exact() => Self::Text(text.clone()),
            text => Self::folded(&text.to_string()),
        })
    }

    pub fn folded(text: &str) -> Self {
        Self::Text(text.trim().to_lowercase())
    }
}

/// An attribute's name, and one of its values.
pub type Cell = (&'static str, Meaning);

#[derive(Clone, Default)]
pub struct Profile {
    /// Listings follow this, unless the index was clustered.
    pub arrival: usize,
    pub cells: BTreeSet<Cell>,
}

impl Profile {
    pub fn values(&self, name: &str) -> impl Iterator<Item = &Meaning> {
        self.cells.iter().filter(move |cell| cell.0 == name).map(|cell| &cell.1)
    }

    pub fn give(&mut self, attribute: &Attribute, value: &Value) {
        if attribute.shape == Shape::One {
            self.clear(attribute.name);
        }
        self.cells.extend(Meaning::of(attribute, value).map(|meaning| (attribute.name, meaning)));
    }

    pub fn clear(&mut self, name: &str) {
        self.cells.retain(|cell| cell.0 != name);
    }

    pub fn untag(&mut self, name: &str) {
        self.cells.retain(|cell| !is_tag_named(cell, name));
    }
}

fn is_tag(cell: &Cell) -> bool {
    cell.0 == LOOSE || cell.0 == random::TAG_COLUMN
}

fn is_tag_named(cell: &Cell, name: &str) -> bool {
    is_tag(cell) && matches!(&cell.1, Meaning::Text(text) if text == name)
}

#[derive(Clone, Default)]
pub struct Model {
    pub profiles: HashMap<Id, Profile>,
    pub arrivals: usize,
    /// These two have the names that stay even if no profile uses them.
    pub attributes: BTreeSet<&'static str>,
    pub tags: BTreeSet<Cell>,
    pub is_clustered: bool,
    /// Whether clustering has ever moved rows.
    pub is_shuffled: bool,
}

impl Model {
    pub fn profile(&mut self, id: &Id) -> &mut Profile {
        self.arrivals += 1;
        let new = Profile { arrival: self.arrivals, ..Profile::default() };
        self.profiles.entry(id.clone()).or_insert(new)
    }

    /// The ids of the profiles that pass `test`, in order of arrival.
    pub fn ids(&self, test: impl Fn(&Profile) -> bool) -> Vec<Id> {
        let mut found = Vec::from_iter(self.profiles.iter().filter(|(_, profile)| test(profile)));
        found.sort_unstable_by_key(|(_, profile)| profile.arrival);
        found.into_iter().map(|(id, _)| id.clone()).collect()
    }

    pub fn has_tag(&self, name: &str) -> bool {
        self.tags.iter().any(|cell| is_tag_named(cell, name))
    }

    pub fn drop_tag(&mut self, name: &str) {
        self.tags.retain(|cell| !is_tag_named(cell, name));
        self.profiles.values_mut().for_each(|profile| profile.untag(name));
    }

    pub fn drop_attribute(&mut self, name: &str) {
        self.attributes.remove(name);
        self.tags.retain(|cell| cell.0 != name);
        self.profiles.values_mut().for_each(|profile| profile.clear(name));
    }

    /// Notes the names in use at the end of a batch.
    pub fn keep_names(&mut self) {
        for cell in self.profiles.values().flat_map(|profile| &profile.cells) {
            self.attributes.extend(Some(cell.0).filter(|&name| name != LOOSE));
            if is_tag(cell) && !self.tags.contains(cell) {
                self.tags.insert(cell.clone());
            }
        }
    }

    /// Lets the later values win, and tells whether any replaced a different one.
    pub fn merge(&mut self, later: &Self) -> bool {
        let mut has_conflict = false;
        for id in later.ids(|_| true) {
            let profile = self.profile(&id);
            for cell in &later.profiles[&id].cells {
                if !is_tag(cell) && random::attribute(cell.0).shape == Shape::One {
                    has_conflict |= profile.values(cell.0).any(|earlier| *earlier != cell.1);
                    profile.clear(cell.0);
                }
                profile.cells.insert(cell.clone());
            }
        }
        self.attributes.extend(&later.attributes);
        self.tags.extend(later.tags.iter().cloned());
        self.is_clustered &= later.is_clustered;
        self.is_shuffled |= later.is_shuffled;
        has_conflict
    }

    /// Queries, each with its members: one for each tag and attribute, and the opposite of each.
    pub fn audiences(&self) -> Vec<(Query, Vec<Id>)> {
        let mut audiences = vec![(Query::everyone(), self.ids(|_| true))];
        let mut add = |query: Query, test: &dyn Fn(&Profile) -> bool| {
            audiences.push((!query.clone(), self.ids(|profile| !test(profile))));
            audiences.push((query, self.ids(test)));
        };
        for name in random::TAGS.into_iter().filter(|name| self.has_tag(name)) {
            add(tag(name), &|profile| profile.cells.iter().any(|cell| is_tag_named(cell, name)));
        }
        for &name in &self.attributes {
            add(attr(name).is_null(), &|profile| profile.values(name).next().is_none());
        }
        for name in ["level", "amount", "segments"]
            .into_iter()
            .filter(|&name| self.attributes.contains(name))
        {
            let one = Meaning::Thousandths(1000);
            add(attr(name).ge(1), &|profile| profile.values(name).any(|value| *value >= one));
        }
        audiences
    }

    /// Panics unless `index` holds just this. `mentioned` has ids that it may once have held.
    pub fn check(&self, index: &TagIndex, mentioned: &[Id]) {
        index.verify().unwrap();
        assert_eq!(index.len(), self.profiles.len() as u64);
        assert_eq!(index.is_clustered(), self.is_clustered);
        self.check_names(index);
        self.check_profiles(index);
        self.check_traces(index);
        for (query, mut expected) in self.audiences() {
            let selection = index.select(&query).unwrap();
            let mut found = Vec::from_iter(selection.ids().map(Result::unwrap));
            if self.is_shuffled {
                found.sort();
                expected.sort();
            }
            assert!(found == expected, "{query}");
            assert_eq!(selection.count(), expected.len() as u64, "{query}");
        }
        let everyone = index.select(Query::everyone()).unwrap();
        for id in mentioned {
            let is_there = self.profiles.contains_key(id);
            assert_eq!(everyone.contains(id).unwrap(), is_there, "{id}");
            assert_eq!(index.select(query::ids([id])).unwrap().is_empty(), !is_there, "{id}");
        }
    }

    fn check_names(&self, index: &TagIndex) {
        let mut attributes = index.attributes().unwrap();
        attributes.retain(|attribute| attribute.name() != LOOSE);
        let names = BTreeSet::from_iter(attributes.iter().map(|attribute| attribute.name()));
        assert_eq!(names, self.attributes);
        let tags = BTreeSet::from_iter(index.tags().unwrap().into_iter().map(Meaning::folded));
        assert_eq!(tags, self.tags.iter().map(|cell| cell.1.clone()).collect());

        let mut values = BTreeMap::<_, BTreeSet<_>>::new();
        for (name, value) in self.profiles.values().flat_map(|profile| &profile.cells) {
            values.entry(*name).or_default().insert(value);
        }
        for found in attributes {
            let (name, expected) = (found.name(), random::attribute(found.name()));
            assert_eq!(found.shape(), expected.shape, "{name}");
            assert!(expected.kinds.contains(&found.kind()), "{name} is of kind {}", found.kind());
            if let Some(distinct) = found.distinct_values().filter(|_| name != random::TAG_COLUMN) {
                assert_eq!(distinct, values.get(name).map_or(0, BTreeSet::len) as u64, "{name}");
            }
        }
    }

    fn check_profiles(&self, index: &TagIndex) {
        let profiles = index.profiles(self.profiles.keys()).unwrap();
        for ((id, expected), found) in self.profiles.iter().zip(profiles) {
            let mut cells = BTreeSet::new();
            for entry in found.unwrap_or_else(|| panic!("{id} is lost")).entries {
                if self.attributes.contains(&*entry.name) {
                    let attribute = random::attribute(&entry.name);
                    let meaning = |value| Meaning::of(attribute, value).unwrap();
                    cells.extend(entry.values.iter().map(|value| (attribute.name, meaning(value))));
                } else {
                    cells.insert((LOOSE, Meaning::folded(&entry.name)));
                }
            }
            assert_eq!(cells, expected.cells, "{id}");
        }
    }

    /// The private texts in the file's bytes are those of the profiles that are left.
    fn check_traces(&self, index: &TagIndex) {
        let cells = self.profiles.values().flat_map(|profile| &profile.cells);
        let texts = cells.filter_map(|cell| match &cell.1 {
            Meaning::Text(text) => Some(text.as_str()),
            _ => None,
        });
        let held = texts.chain(self.profiles.keys().filter_map(Id::as_str));
        let held = BTreeSet::from_iter(held.filter(|text| text.starts_with(random::PRIVATE)));
        let bytes = String::from_utf8_lossy(index.as_bytes());
        let stored = bytes.match_indices(random::PRIVATE).map(|(start, _)| {
            bytes[start..].split_inclusive(';').next().expect("the match is not empty")
        });
        assert!(BTreeSet::from_iter(stored) == held);
    }
}
