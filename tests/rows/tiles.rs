//! Audiences that span several tiles and batches.

use ewah::index::{Listing, RowOptions};
use ewah::{Batch, Dataset, TagIndex, Value};

use crate::{batches, rows_in};

const PROFILES: u64 = 150_000;

/// Columns with a value for each profile, with some thousands, with long runs, and with few.
fn cells(id: u64) -> Vec<Vec<Value>> {
    let spelled = |stem: &str, number: u64| -> Value {
        let text = format!("{stem}{number:06}");
        if id.is_multiple_of(5) { text.to_uppercase() } else { text }.into()
    };
    let unless_missing = |value| if id % 7 == 3 { Vec::new() } else { vec![value] };
    vec![
        vec![spelled("user", id * 7919 % PROFILES)],
        unless_missing(spelled("zip", id % 20_011)),
        vec![spelled("wave", id / 140_000)],
        unless_missing(Value::Int((id * 31 % 1000) as i64)),
        vec![spelled("a", id % 50), spelled("b", id % 17_000)],
    ]
}

#[test]
fn every_batch_has_its_members_cells() {
    let mut builder = TagIndex::builder();
    for id in 0..PROFILES {
        let mut profile = builder.profile(id).unwrap();
        for (name, cell) in ["email", "zip", "wave", "score", "items"].into_iter().zip(cells(id)) {
            for value in cell {
                match name {
                    "items" => profile.push(name, value).unwrap(),
                    _ => profile.set(name, value).unwrap(),
                };
            }
        }
    }
    let index = builder.build().unwrap();
    let cases = [
        ("*", Listing::new()),
        ("score < 700", Listing::new().offset(20_000)),
        ("score < 500", Listing::new().by("score")),
        ("*", Listing::new().sample(50, 1)),
    ];
    for (query, listing) in cases {
        let ids = index.select(query).unwrap().list(&listing).unwrap().map(Result::unwrap);
        let batches = batches(&index, query, &RowOptions::new().listing(listing));
        assert!(batches.iter().all(|batch| (1..=65_536).contains(&batch.len())));
        let expected = ids.map(|id| (id.clone(), cells(id.as_u64().unwrap())));
        assert!(rows_in(&batches).into_iter().eq(expected), "{query}");
    }
}

#[test]
fn structs_come_from_every_batch_until_one_does_not_fit() {
    #[derive(serde::Deserialize)]
    struct User {
        id: u64,
        age: u8,
    }
    let mut builder = TagIndex::builder();
    for id in 0..70_000_u64 {
        builder.profile(id).unwrap().set("age", if id == 69_999 { 300 } else { 30 }).unwrap();
    }
    let index = builder.build().unwrap();
    let users = |query| index.select(query).unwrap().rows_as::<User>(&RowOptions::new()).unwrap();
    let found = users("age < 100").map(Result::unwrap).map(|user| (user.id, user.age));
    assert!(found.eq((0..69_999).map(|id| (id, 30))));
    let error = users("*").last().unwrap().err().unwrap().to_string();
    assert!(error.contains("row 70000"), "{error}");
}

#[test]
fn long_texts_make_the_batches_shorter_unless_they_are_rare() {
    check_long_texts(1, |longest_batch| longest_batch > 1024);
    check_long_texts(300, |longest_batch| longest_batch <= 1024);
}

/// So many of the profiles have a text of 256 KiB.
fn check_long_texts(count: u64, is_right: fn(usize) -> bool) {
    let text = |id: u64| if id < count { "x".repeat(1 << 18) } else { format!("v{}", id % 9) };
    let mut builder = TagIndex::builder();
    for id in 0..5000 {
        builder.profile(id).unwrap().set("text", text(id)).unwrap().set("n", -(id as i64)).unwrap();
    }
    let lone = Dataset::from(builder.build().unwrap());
    for dataset in [lone.with_parts(3.try_into().unwrap()).unwrap(), lone] {
        for listing in [Listing::new(), Listing::new().by("n"), Listing::new().by("n").offset(9)] {
            let everyone = dataset.select("*").unwrap();
            let ids = everyone.list(&listing).unwrap().map(Result::unwrap);
            let options = RowOptions::new().columns(["text"]).listing(listing);
            let batches = Vec::from_iter(everyone.rows(&options).unwrap().map(Result::unwrap));
            assert!(is_right(batches.iter().map(Batch::len).max().unwrap()));
            let expected =
                ids.map(|id| (id.clone(), vec![vec![text(id.as_u64().unwrap()).into()]]));
            assert!(rows_in(&batches).into_iter().eq(expected));
        }
    }
}

#[test]
fn long_texts_that_are_rare_in_each_part_count_once_sorting_joins_them() {
    let (long, mut builder) = ("x".repeat(1 << 18), TagIndex::builder());
    for id in 0..20_000 {
        let text = if id < 160 { &long } else { "short" };
        builder.profile(id).unwrap().set("text", text).unwrap().set("n", id).unwrap();
    }
    let lone = Dataset::from(builder.build().unwrap());
    let everyone = lone.with_parts(8.try_into().unwrap()).unwrap().select("*").unwrap();
    let longest_batch = |listing| {
        let rows = everyone.rows(&RowOptions::new().columns(["text"]).listing(listing)).unwrap();
        rows.map(|batch| batch.unwrap().len()).max().unwrap()
    };
    assert!(longest_batch(Listing::new()) > 2000);
    assert!(longest_batch(Listing::new().by("n")) <= 1024);
}
