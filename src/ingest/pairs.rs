//! Finds lists whose items belong together row by row, which an index would forget.
//!
//! Rows `buy,January` and `view,March` would give a profile that bought in March.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::column::RawColumn;
use super::location::LineMap;
use super::{IngestError, Problem};
use crate::index::write::stage::Profiles;
use crate::value::Shape;
use crate::value::text::fold;

/// Refuses two rows of one id that each fill several lists, and differ in one of them.
pub(super) fn check(
    profiles: &Profiles,
    columns: &[RawColumn],
    lines: &LineMap,
) -> Result<(), IngestError> {
    let refuse = |Paired { record, problem, .. }| Err(problem.at(lines.locate(record)));
    find(profiles, columns).map_or(Ok(()), refuse)
}

/// The later of two such rows.
pub(super) struct Paired {
    /// The position among the lists of the one that they differ in.
    pub(super) list: usize,
    pub(super) record: u32,
    pub(super) problem: Problem,
}

/// The first such row, in the first list that has one.
pub(super) fn find(profiles: &Profiles, columns: &[RawColumn]) -> Option<Paired> {
    let lists = Vec::from_iter(columns.iter().filter(|column| column.shape != Shape::One));
    if lists.len() < 2 || profiles.ids.len() == profiles.records() {
        return None;
    }
    let mut lists_filled = vec![0_u16; profiles.records() as usize];
    for list in &lists {
        for (record, _) in fingerprints(list) {
            lists_filled[record as usize] += 1;
        }
    }
    for (position, list) in lists.iter().enumerate() {
        let mut firsts = foldhash::HashMap::default();
        for (record, fingerprint) in fingerprints(list) {
            if lists_filled[record as usize] < 2 {
                continue;
            }
            let row = profiles.rows.get(record as usize);
            if *firsts.entry(row).or_insert(fingerprint) != fingerprint {
                let fills = |list: &&&RawColumn| list.filled_cells().any(|(it, _)| it == record);
                let columns = lists.iter().filter(fills).map(|list| list.name.clone()).collect();
                let problem = Problem::PairedLists { columns, id: profiles.ids.get(row) };
                return Some(Paired { list: position, record, problem });
            }
        }
    }
    None
}

/// Each record that has items, and a hash of those that ignores their order.
fn fingerprints(list: &RawColumn) -> Vec<(u32, u64)> {
    let mut fingerprints: Vec<(u32, u64)> = Vec::new();
    for (record, item) in list.filled_cells() {
        let hash = FixedState::default().hash_one(fold(item));
        match fingerprints.last_mut() {
            Some((last, sum)) if *last == record => *sum = sum.wrapping_add(hash),
            _ => fingerprints.push((record, hash)),
        }
    }
    fingerprints
}
