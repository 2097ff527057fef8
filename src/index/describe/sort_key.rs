//! Where a member stands in a listing, in terms that hold beyond one index.

use std::cmp::Reverse;

use super::ranking::Direction;
use crate::{Id, Value};

/// What a [`Listing`](super::Listing) orders a member by. The keys of a listing never descend,
/// whichever way its values run, so the pages of several indexes with one schema merge by key.
/// Members that tie, or are in no order, have equal keys.
///
/// Made by [`Selection::list_with_keys`](super::Selection::list_with_keys).
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SortKey(Key);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Key {
    Id(Id),
    Ascending(Value),
    Descending(Reverse<Value>),
    Missing,
}

impl SortKey {
    /// For a member that has nothing to be ordered by. It comes last.
    pub(super) const MISSING: Self = Self(Key::Missing);

    pub(super) fn of_id(id: Id) -> Self {
        Self(Key::Id(id))
    }

    pub(super) fn of_value(value: Value, direction: Direction) -> Self {
        Self(match direction {
            Direction::Ascending => Key::Ascending(value),
            Direction::Descending => Key::Descending(Reverse(value)),
        })
    }
}
