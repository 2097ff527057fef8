//! Named queries, apart from any index.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::index::write::stage::zone_or_utc;
use crate::index::{Cancellation, SelectOptions, TagIndex};
use crate::query::{IntoQuery, SyntaxError};
use crate::{Date, Query};

/// Queries by name, for a [`Matcher`](super::Matcher). Names match byte for byte.
///
/// It takes any text. One that does not parse is kept with its error, and a matcher reports it
/// among the [`invalid`](super::Matcher::invalid). Clones share the queries.
///
/// ```
/// use ewah::{attr, index::QuerySet};
///
/// let mut campaigns = QuerySet::from_iter([("gold", "vip"), ("young", "age < 25")]);
/// campaigns.insert("young", attr("age").between(18, 29));
/// assert!(campaigns.remove("gold"));
/// assert!(campaigns.names().eq(["young"]));
/// ```
#[derive(Clone, Debug, Default)]
pub struct QuerySet {
    by_name: BTreeMap<Arc<str>, Result<Arc<Query>, SyntaxError>>,
    pub(super) options: SelectOptions,
}

impl QuerySet {
    /// No queries.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how all the queries are read. A cancellation among the options is ignored.
    pub fn select_options(&mut self, options: SelectOptions) -> &mut Self {
        self.options = options.cancellation(&Cancellation::NEVER);
        self
    }

    /// Adds a query, given as text or as a [`Query`], in place of any that has this name.
    pub fn insert<'q>(&mut self, name: impl AsRef<str>, query: impl IntoQuery<'q>) -> &mut Self {
        let query = query.into_query().map(|query| Arc::new(query.into_owned()));
        self.by_name.insert(name.as_ref().into(), query);
        self
    }

    /// Removes the query of this name, and tells whether there was one.
    pub fn remove(&mut self, name: &str) -> bool {
        self.by_name.remove(name).is_some()
    }

    /// The query of this name, or why its text does not parse.
    pub fn get(&self, name: &str) -> Option<Result<&Query, &SyntaxError>> {
        self.by_name.get(name).map(Result::as_deref)
    }

    /// The names, ascending by bytes.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.by_name.keys().map(|name| &**name)
    }

    /// The number of queries.
    pub fn len(&self) -> usize {
        self.by_name.len()
    }

    /// Whether there are no queries.
    pub fn is_empty(&self) -> bool {
        self.by_name.is_empty()
    }

    /// The last day of `IN LAST`, if the queries were planned for `index` now.
    pub(super) fn as_of(&self, index: &TagIndex) -> Date {
        self.options
            .as_of
            .unwrap_or_else(|| zone_or_utc(self.options.zone_for(&index.file)).today())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, Result<&Query, &SyntaxError>)> {
        self.by_name.iter().map(|(name, query)| (&**name, query.as_deref()))
    }
}

impl<'q, N: AsRef<str>, Q: IntoQuery<'q>> Extend<(N, Q)> for QuerySet {
    fn extend<I: IntoIterator<Item = (N, Q)>>(&mut self, queries: I) {
        for (name, query) in queries {
            self.insert(name, query);
        }
    }
}

impl<'q, N: AsRef<str>, Q: IntoQuery<'q>> FromIterator<(N, Q)> for QuerySet {
    fn from_iter<I: IntoIterator<Item = (N, Q)>>(queries: I) -> Self {
        let mut set = Self::new();
        set.extend(queries);
        set
    }
}
