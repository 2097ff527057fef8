//! Asks an index one question in every way it can be asked.

use ewah::{Id, Query, TagIndex};
use fastrand::Rng;
use tempfile::TempDir;

/// One index as built, as read back from its file, and as mapped.
pub struct Copies {
    pub indexes: [TagIndex; 3],
    _folder: TempDir,
}

impl Copies {
    pub fn of(built: TagIndex) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("profiles.ewi");
        built.save(&path).unwrap();
        #[allow(unsafe_code)]
        // SAFETY: the folder is this test's own, and nothing writes to it again.
        let mapped = unsafe { TagIndex::map(&path) }.unwrap();
        mapped.verify().unwrap();
        Self { indexes: [built, TagIndex::open(&path).unwrap(), mapped], _folder: folder }
    }
}

/// Checks that `query` selects exactly the `ids` whose place in `matches` is true.
pub fn selects(index: &TagIndex, query: &Query, ids: &[Id], matches: &[bool], rng: &mut Rng) {
    let expected = Vec::from_iter(ids.iter().zip(matches).filter(|m| *m.1).map(|m| m.0));
    let selection = index.select(query).unwrap_or_else(|error| panic!("{query}: {error}"));
    assert_eq!(selection.count(), expected.len() as u64, "count of {query}");
    assert_eq!(selection.is_empty(), expected.is_empty(), "is_empty of {query}");

    let mut listed = selection.ids().map(Result::unwrap);
    for &id in &expected {
        assert_eq!(listed.next().as_ref(), Some(id), "ids of {query}");
    }
    assert_eq!((listed.next(), listed.next()), (None, None), "last ids of {query}");

    let (mut listed, mut rest) = (selection.ids(), expected.iter().copied());
    for _ in 0..6 {
        let skipped = [0, rng.usize(..70), rng.usize(..=rest.len()), rest.len()][rng.usize(..4)];
        let found = listed.nth(skipped).map(Result::unwrap);
        assert_eq!(found.as_ref(), rest.nth(skipped), "nth({skipped}) of {query}");
    }
    let tail = expected.len().saturating_sub(3);
    assert_eq!(selection.ids().skip(tail).count(), expected.len() - tail, "skip of {query}");

    let edges = (0..ids.len()).step_by(1 << 16).flat_map(|row| [row.saturating_sub(1), row]);
    let spread = (0..ids.len()).rev().step_by(ids.len() / 300 + 1);
    for row in edges.chain(spread) {
        assert_eq!(selection.contains(&ids[row]).unwrap(), matches[row], "row {row} of {query}");
    }
    for &id in expected.iter().step_by(expected.len() / 20 + 1) {
        assert!(selection.contains(id).unwrap(), "member {id} of {query}");
    }
}
