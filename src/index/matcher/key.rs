//! A profile's value of an attribute as one integer, and the tests of that.

use std::ops::RangeInclusive;

/// A number, date or time as its domain's key, and text as the code that the queries' mention of it
/// got. `None` is a missing value.
pub(super) type Key = Option<i64>;

/// The code of all text that no query mentions. The others count from 1.
pub(super) const UNMENTIONED: i64 = 0;

/// The keys that pass a condition.
pub(super) struct KeyTest {
    /// Ascending: each key whose answer differs from that of the key before.
    pub(super) edges: Vec<i128>,
    /// The answer below the first edge.
    pub(super) passes_lowest: bool,
    pub(super) passes_missing: bool,
}

impl KeyTest {
    /// Passes the keys in `spans`, or with `opposite` the others.
    pub(super) fn new(
        mut spans: Vec<RangeInclusive<i128>>,
        opposite: bool,
        passes_missing: bool,
    ) -> Self {
        spans.retain(|span| !span.is_empty());
        spans.sort_unstable_by_key(|span| *span.start());
        let mut edges: Vec<i128> = Vec::new();
        for span in spans {
            let (start, end) = (*span.start(), span.end() + 1);
            match edges.last_mut() {
                Some(last) if *last >= start => *last = end.max(*last),
                _ => edges.extend([start, end]),
            }
        }
        Self { edges, passes_lowest: opposite, passes_missing }
    }

    pub(super) fn passes(&self, key: Key) -> bool {
        key.map_or(self.passes_missing, |key| {
            (edges_up_to(&self.edges, key) % 2 == 1) != self.passes_lowest
        })
    }
}

/// How many of `edges`, which ascend, are at most `key`.
pub(super) fn edges_up_to(edges: &[i128], key: i64) -> usize {
    edges.partition_point(|&edge| edge <= key.into())
}
