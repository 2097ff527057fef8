//! serde for queries, which travel as their text.

use std::fmt::{self, Write};

use serde::de::{self, Deserialize, Deserializer, Visitor};
use serde::ser::{self, Serialize, Serializer};

use super::Query;
use super::tree::Expr;

/// The query's text, in every format. A query that could not be read back is an error: one that was
/// built too deep, or whose text is past [`Query::MAX_TEXT_BYTES`].
impl Serialize for Query {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let expr = self.expr().map_err(ser::Error::custom)?;
        let mut room = Room(Query::MAX_TEXT_BYTES);
        let is_too_long =
            |leaf: &Expr| matches!(leaf, Expr::Ids(ids) if ids.is_too_long_to_print());
        if expr.has_leaf(is_too_long) || write!(room, "{expr}").is_err() {
            return Err(ser::Error::custom(format_args!(
                "the query is over {} MiB as text, so it could not be read back; \
                 store a long list of ids apart from it",
                Query::MAX_TEXT_BYTES >> 20
            )));
        }
        serializer.collect_str(expr)
    }
}

/// Takes this many more bytes of text, and then fails.
struct Room(usize);

impl Write for Room {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = self.0.checked_sub(text.len()).ok_or(fmt::Error)?;
        Ok(())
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
