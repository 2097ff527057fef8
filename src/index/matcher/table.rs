//! For each value of one attribute, the queries that it rules out.

use super::bits::QueryBits;
use super::key::{Key, KeyTest, edges_up_to};

/// An answer of a test that a query cannot match without.
pub(super) struct Requirement<'t> {
    pub(super) query: usize,
    pub(super) test: &'t KeyTest,
    pub(super) wanted: bool,
}

/// No test tells apart the keys between two neighbouring edges, so they share a row of bits.
pub(super) struct Table {
    edges: Vec<i128>,
    /// A row for a missing value, one for the keys below all edges, and one from each edge on.
    rows: Vec<u64>,
    words_a_row: usize,
}

impl Table {
    /// The table for a set of this many `queries`, unless it takes more than `room` bytes.
    pub(super) fn new(requirements: &[Requirement], queries: usize, room: usize) -> Option<Self> {
        let (mut missing, mut ruled_out) = (QueryBits::none(queries), QueryBits::none(queries));
        // A query may require several things of one attribute, so its failures are counted.
        let (mut failures, mut changes) = (vec![0_isize; queries], Vec::new());
        for &Requirement { query, test, wanted } in requirements {
            if test.passes_missing != wanted {
                missing.set(query, true);
            }
            let mut fails = test.passes_lowest != wanted;
            failures[query] += isize::from(fails);
            ruled_out.set(query, failures[query] > 0);
            for &edge in &test.edges {
                fails = !fails;
                changes.push((edge, query, if fails { 1 } else { -1 }));
            }
        }
        changes.sort_unstable_by_key(|&(edge, ..)| edge);
        let by_edge = || changes.chunk_by(|a, b| a.0 == b.0);
        let edges = Vec::from_iter(by_edge().map(|changes| changes[0].0));
        let words_a_row = missing.words().len();
        let words = (edges.len() + 2).saturating_mul(words_a_row);
        if words > room / size_of::<u64>() {
            return None;
        }

        let mut rows = Vec::with_capacity(words);
        rows.extend_from_slice(missing.words());
        rows.extend_from_slice(ruled_out.words());
        for changes in by_edge() {
            for &(_, query, change) in changes {
                failures[query] += change;
                ruled_out.set(query, failures[query] > 0);
            }
            rows.extend_from_slice(ruled_out.words());
        }
        Some(Self { edges, rows, words_a_row })
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.rows[..])
    }

    pub(super) fn ruled_out(&self, key: Key) -> &[u64] {
        let row = key.map_or(0, |key| 1 + edges_up_to(&self.edges, key));
        &self.rows[row * self.words_a_row..][..self.words_a_row]
    }
}
