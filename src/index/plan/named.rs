//! The attributes and tags that a query names.

use std::collections::BTreeSet;

use crate::Kind;

/// Folded names. They are kept apart, since a tag may share its name with an attribute.
#[derive(Clone, Default)]
pub(in crate::index) struct Named {
    attributes: BTreeSet<Box<str>>,
    /// With the flags that stand alone, as tags do.
    tags: BTreeSet<Box<str>>,
}

impl Named {
    pub(super) fn add_attribute(&mut self, key: &str) {
        self.attributes.insert(key.into());
    }

    pub(super) fn add_tag(&mut self, key: &str) {
        self.tags.insert(key.into());
    }

    pub(in crate::index) fn extend(&mut self, other: &Self) {
        self.attributes.extend(other.attributes.iter().cloned());
        self.tags.extend(other.tags.iter().cloned());
    }

    pub(in crate::index) fn has_attribute(&self, key: &str, kind: Kind) -> bool {
        self.attributes.contains(key) || (kind == Kind::Flag && self.has_tag(key))
    }

    pub(in crate::index) fn has_tag(&self, key: &str) -> bool {
        self.tags.contains(key)
    }
}
