//! The names of nested structs, as their columns show them.

use foldhash::HashSet;

use crate::value::text::fold;

/// For a column `address.city`, this has `address`. Names match in any letter case.
pub(crate) struct Parents(HashSet<String>);

impl Parents {
    pub(crate) fn of<'a>(columns: impl IntoIterator<Item = &'a str>) -> Self {
        let mut parents = HashSet::default();
        for key in columns.into_iter().map(fold) {
            parents.extend(key.match_indices('.').map(|(dot, _)| key[..dot].to_owned()));
        }
        Self(parents)
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.0.contains(&*fold(name))
    }
}
