//! What the index under an update already holds. Under a build, that is nothing.

use std::collections::BTreeMap;

use crate::Kind;
use crate::index::{Attribute, Shape};
use crate::value::text::fold;

/// By folded name.
#[derive(Default)]
pub(super) struct Held(BTreeMap<String, Attribute>);

impl Held {
    pub(super) fn new(attributes: Vec<Attribute>) -> Self {
        Self(attributes.into_iter().map(|it| (fold(it.name()).into_owned(), it)).collect())
    }

    /// The kind of the attribute of this name, if it has values.
    pub(super) fn kind(&self, name: &str) -> Option<Kind> {
        self.0.get(&*fold(name)).filter(|attribute| attribute.profiles() > 0).map(Attribute::kind)
    }

    /// The folded names that no tag can have.
    pub(super) fn closed_to_tags(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, it)| it.shape() != Shape::Tags).map(|(key, _)| key.as_str())
    }

    /// The attributes that an object of this name was flattened to, as `home` to `home.city`.
    pub(super) fn within(&self, name: &str) -> Vec<&str> {
        if self.0.is_empty() || self.kind(name).is_some() {
            return Vec::new();
        }
        // A slash is the character after the point.
        let within = self.0.range(format!("{}.", fold(name))..format!("{}/", fold(name)));
        within.map(|(_, attribute)| attribute.name()).collect()
    }
}
