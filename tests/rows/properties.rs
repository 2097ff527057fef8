//! Rows and profiles against the model, through everything that rewrites an index.

use ewah::index::{Cancellation, Listing, MergeOptions, RowOptions};
use ewah::{TagIndex, Value};
use fastrand::Rng;

use crate::model::{COLUMNS, Model};
use crate::{batches, names_in, rows_in};

#[track_caller]
fn check(index: &TagIndex, model: &Model) {
    index.verify().unwrap();
    let mut rows = rows_in(&batches(index, "*", &RowOptions::new()));
    rows.sort_by(|a, b| a.0.cmp(&b.0));
    assert_eq!(rows, model.rows());

    let profiles = index.profiles(model.0.keys()).unwrap();
    for (profile, cells) in profiles.into_iter().zip(model.0.values()) {
        let found = profile.unwrap().entries.into_iter().map(|entry| entry.values);
        assert!(found.eq(cells.iter().filter(|cell| !cell.is_empty()).cloned()), "{cells:?}");
    }
}

#[test]
fn every_cell_comes_back_after_edits_merges_and_clustering() {
    for seed in 0..24 {
        let (rng, has_text_ids) = (&mut Rng::with_seed(seed), seed % 2 == 1);
        let mut model = Model::random(rng.usize(..80), has_text_ids, rng);
        let mut index = model.index();
        for _ in 0..8 {
            check(&index, &model);
            index = match rng.u8(..4) {
                0 => index.cluster().unwrap(),
                1 => {
                    let mut other = Model::random(20, has_text_ids, rng);
                    other.0.retain(|id, _| !model.0.contains_key(id));
                    let parts = [&index, &other.index()];
                    model.0.append(&mut other.0);
                    TagIndex::merge_with(parts, &MergeOptions::default()).unwrap()
                }
                _ => model.edit(&index, has_text_ids, rng),
            };
        }
    }
}

#[test]
fn rows_follow_the_listing() {
    let model = Model::random(80, false, &mut Rng::with_seed(1));
    let index = model.index();
    let listings = [
        Listing::new().offset(3).limit(5),
        Listing::new().by("spend").limit(9),
        Listing::new().by("seen"),
        Listing::new().sample(7, 1),
        Listing::new().limit(0),
    ];
    for listing in listings {
        let ids = index.select("int IS NOT NULL").unwrap().list(&listing).unwrap();
        let expected = ids.map(Result::unwrap).map(|id| (id.clone(), model.0[&id].clone()));
        let found = batches(&index, "int IS NOT NULL", &RowOptions::new().listing(listing));
        assert_eq!(rows_in(&found), Vec::from_iter(expected));
    }
}

#[test]
fn no_members_give_one_empty_batch_of_the_same_types() {
    let index = Model::random(20, true, &mut Rng::with_seed(2)).index();
    let [nobody, everyone] = ["NOT *", "*"].map(|query| batches(&index, query, &RowOptions::new()));
    assert_eq!((nobody.len(), nobody[0].len()), (1, 0));
    assert_eq!(names_in(&nobody[0])[1..], COLUMNS.map(|column| column.0));
    for (empty, full) in nobody[0].columns().iter().zip(everyone[0].columns()) {
        assert_eq!(empty.values().kind(), full.values().kind());
        assert_eq!(empty.list_ends().is_some(), full.list_ends().is_some());
    }
}

#[test]
fn columns_are_chosen_by_the_names_of_attributes_and_tags() {
    let mut builder = TagIndex::builder();
    builder.add(1, ["Vip"]).unwrap().set("Age", 31).unwrap().set("id", "x").unwrap();
    builder.add(2, ["new"]).unwrap();
    let index = builder.build().unwrap();
    assert_eq!(
        names_in(&batches(&index, "*", &RowOptions::new())[0]),
        ["id_2", "tags", "Age", "id"]
    );

    let options = RowOptions::new().columns(["VIP", "@id", "age", "id_2", "AGE", "tags"]);
    let chosen = batches(&index, "*", &options);
    assert_eq!(names_in(&chosen[0]), ["id_2", "Vip", "Age", "tags"]);
    assert_eq!(rows_in(&chosen)[1].1, [vec![Value::Flag(false)], vec![], vec!["new".into()]]);

    let error = index.select("*").unwrap().rows(&RowOptions::new().columns(["aeg"])).unwrap_err();
    assert!(error.to_string().contains("did you mean `Age`?"), "{error}");
}

#[test]
fn a_cancelled_selection_gives_no_more_batches() {
    let (index, token) = (Model::default().index(), Cancellation::new());
    let everyone = index.select("*").unwrap().with_cancellation(&token).unwrap();
    let rows = everyone.rows(&RowOptions::new()).unwrap();
    token.cancel();
    assert_eq!(Vec::from_iter(rows.map(|batch| batch.is_ok())), [false]);
}
