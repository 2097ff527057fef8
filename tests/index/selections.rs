//! Selections that are kept, combined and asked many times, against matching row by row.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::thread;

use ewah::index::{Facet, Facets, Ids, Listing, QueryProblem, Selection};
use ewah::{Bitmap, Id, Query, TagIndex};
use fastrand::Rng;

use crate::large::TILE;
use crate::{column, facet_lines, index_of, is_refused};

/// Profiles with the tags `by2` and `by3`, over more than a tile. Every seventh id is deleted.
fn multiples(id_of: fn(u64) -> u64) -> (TagIndex, BTreeSet<u64>) {
    let ids = Vec::from_iter((0..TILE as u64 + 500).map(id_of));
    let index = index_of(|builder| {
        for &id in &ids {
            let tags = [(2, "by2"), (3, "by3")].into_iter().filter(|(by, _)| id % by == 0);
            builder.add(id, tags.map(|(_, tag)| tag))?;
        }
        Ok(())
    });
    let (deleted, kept): (BTreeSet<u64>, _) = ids.into_iter().partition(|id| id % 7 == 0);
    let mut edit = index.edit();
    for id in deleted {
        edit.delete(id);
    }
    (edit.apply().unwrap(), kept)
}

fn members(selection: &Selection) -> BTreeSet<u64> {
    let ids = BTreeSet::from_iter(selection.ids().map(|id| id.unwrap().as_u64().unwrap()));
    assert_eq!((selection.count(), selection.is_empty()), (ids.len() as u64, ids.is_empty()));
    ids
}

#[test]
fn a_selection_and_its_results_outlive_the_index_and_cross_threads() {
    fn is_owned<T: Send + Sync + 'static>() {}
    is_owned::<(Selection, Ids, Facets)>();

    let selection = column([5, 7, 7]).select("c > 5").unwrap();
    let (ids, mut rows) = (selection.ids(), selection.facet(&Facet::by(["c"])).unwrap());
    let answers = thread::spawn(move || (selection.count(), ids.count(), rows.next()));
    let (count, listed, row) = answers.join().unwrap();
    assert_eq!((count, listed, row.unwrap().unwrap().count), (2, 2, 2));
}

#[test]
fn operators_agree_with_sets_of_ids() {
    for id_of in [|row| row + 10, |row| row * 5 % 70_001] {
        let (index, all) = multiples(id_of);
        let rng = &mut Rng::with_seed(1);
        let listed = BTreeSet::from_iter((0..3000).map(|_| rng.u64(..90_000)));
        let (bitmap, known) = (Bitmap::from_iter(listed.iter().copied()), &listed & &all);
        let matching =
            |test: fn(&u64) -> bool| BTreeSet::from_iter(all.iter().copied().filter(test));
        let cases = [
            ("by2", matching(|id| id % 2 == 0)),
            ("NOT by3", matching(|id| id % 3 != 0)),
            ("NOT *", BTreeSet::new()),
        ];
        for (query, ours) in &cases {
            let select = || index.select(*query).unwrap();
            assert_eq!(members(&select().not().unwrap()), &all - ours);
            assert_eq!(members(&select().and(&bitmap).unwrap()), ours & &known);
            assert_eq!(members(&select().or(&bitmap).unwrap()), ours | &known);
            assert_eq!(members(&select().xor(&bitmap).unwrap()), ours ^ &known);
            assert_eq!(members(&select().and_not(&bitmap).unwrap()), ours - &known);
            let within = select().within(listed.iter().copied()).unwrap();
            assert_eq!(members(&within), ours & &known);
            assert_eq!(within.unknown_values().len(), listed.len() - known.len());
            for (other, theirs) in &cases {
                let (left, right) = (select(), index.clone().select(*other).unwrap());
                assert_eq!(members(&left.and(&right).unwrap()), ours & theirs);
                assert_eq!(members(&left.or(&right).unwrap()), ours | theirs);
                assert_eq!(members(&left.xor(&right).unwrap()), ours ^ theirs);
                assert_eq!(members(&left.and_not(&right).unwrap()), ours - theirs);
            }
        }
    }
}

#[test]
fn any_number_of_selections_can_be_folded() {
    let index = column(0..100);
    let mut all = index.select("NOT *").unwrap();
    for step in 0..5000 {
        all = all.or(&all).unwrap().or(&Bitmap::from([step % 50 + 1, 999])).unwrap();
    }
    assert_eq!((all.count(), all.unknown_values().len()), (50, 1));
}

#[test]
fn selections_of_two_snapshots_combine_only_by_id() {
    let (old, new) = (column([1, 2, 3]), column([1, 2]));
    let (old, new) = (old.select("c > 1").unwrap(), new.select("*").unwrap());
    assert!(is_refused(new.and(&old), |problem| matches!(
        problem,
        QueryProblem::DifferentSnapshots
    )));
    assert_eq!(members(&new.and(&old.to_bitmap().unwrap()).unwrap()), [2].into());
}

#[test]
fn answers_are_the_same_before_and_after_evaluation() {
    let (index, all) = multiples(|row| row + 10);
    let expected = |id: &u64| all.contains(id) && id.is_multiple_of(2) && !id.is_multiple_of(3);
    let selection = index.select("by2 AND NOT by3").unwrap();
    let page = Listing::new().after(TILE as u64).offset(3).limit(20);
    let listed = all.range(TILE as u64 + 1..).copied().filter(expected).skip(3).take(20);
    let listed = Vec::from_iter(listed.map(Id::from));
    for asked in [5, 5, 100_000, 5] {
        let answers = Vec::from_iter((10..10 + asked).map(|id| expected(&id)));
        assert_eq!(selection.contains_each(10..10 + asked).unwrap(), answers);
        assert_eq!(selection.count(), all.iter().copied().filter(expected).count() as u64);
        assert_eq!(Vec::from_iter(selection.list(&page).unwrap().map(Result::unwrap)), listed);
    }
    assert_eq!(
        facet_lines(&selection, Facet::by(["by2"])),
        [format!("true: {}", selection.count())]
    );
}

#[test]
fn an_owner_of_aligned_bytes_is_kept_and_others_are_copied() {
    struct Window(Arc<Vec<u8>>, usize, usize);
    impl AsRef<[u8]> for Window {
        fn as_ref(&self) -> &[u8] {
            &self.0[self.1..][..self.2]
        }
    }
    let file = column(0..5000).as_bytes().to_vec();
    for start in 0..16 {
        let buffer = Arc::new([&vec![0; start][..], &file].concat());
        let address = buffer[start..].as_ptr();
        let index = TagIndex::from_owner(Window(Arc::clone(&buffer), start, file.len())).unwrap();
        assert_eq!(index.as_bytes().as_ptr() == address, address.addr().is_multiple_of(8));
        index.verify().unwrap();
        assert_eq!(index.select("c >= 1000").unwrap().count(), 4000);
        assert_eq!(index.select(Query::everyone()).unwrap().count(), 5000);
        drop(index);
        assert_eq!(Arc::strong_count(&buffer), 1);
    }
    assert!(TagIndex::from_owner("not an index").is_err());
}
