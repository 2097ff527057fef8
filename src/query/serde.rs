//! serde for queries, which travel as their text.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, Visitor};
use serde::ser::{self, Serialize, Serializer};

use super::Query;

/// The query's text, in every format. A query that was built too deep is an error.
impl Serialize for Query {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self.expr().map_err(ser::Error::custom)?)
    }
}

/// Parses the text, within the limits of [`Query::parse`].
impl<'de> Deserialize<'de> for Query {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(QueryVisitor)
    }
}

struct QueryVisitor;

impl Visitor<'_> for QueryVisitor {
    type Value = Query;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the text of a query")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Query, E> {
        Query::parse(text).map_err(E::custom)
    }
}
