//! What a `?` in a query's text stands for.

use std::sync::Arc;

use crate::{Bitmap, Value};

/// What [`Query::parse_with`](super::Query::parse_with) puts in the place of one `?`.
///
/// Whatever converts into a [`Value`] converts into this.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Parameter {
    /// One value, id, pattern, salt or count.
    Value(Value),
    /// The values or ids of an `IN`.
    List(Vec<Value>),
    /// The ids of `@id IN ?`, which stay compressed.
    Ids(Arc<Bitmap>),
}

impl Parameter {
    /// The values or ids of an `IN`.
    pub fn list(values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self::List(values.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Value>> From<T> for Parameter {
    fn from(value: T) -> Self {
        Self::Value(value.into())
    }
}
