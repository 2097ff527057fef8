//! The answer for one profile.

use std::fmt;

use super::Matcher;
use super::bits::QueryBits;

/// The queries that one profile or record matches. Made by a [`Matcher`].
#[derive(Clone)]
pub struct Matches {
    matcher: Matcher,
    queries: QueryBits,
}

impl Matches {
    pub(super) fn new(matcher: &Matcher, queries: QueryBits) -> Self {
        Self { matcher: matcher.clone(), queries }
    }

    /// Their names, ascending by bytes.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let names = &self.matcher.plan().names;
        self.queries.iter().map(|query| names[query])
    }

    /// Whether the query of this name is among them.
    pub fn contains(&self, name: &str) -> bool {
        let query = self.matcher.plan().names.binary_search(&name);
        query.is_ok_and(|query| self.queries.contains(query))
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.queries.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl fmt::Debug for Matches {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.names()).finish()
    }
}
