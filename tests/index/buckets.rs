//! `@bucket`, against the hash as the manual gives it.

use ewah::query::bucket;
use ewah::{Id, TagIndex};
use fastrand::Rng;

use crate::random::{self, IdForm, pick};
use crate::sqlite::with_random_tables;
use crate::table::Key;
use crate::{check, index_of};

#[test]
fn buckets_are_those_that_pythons_hashlib_gives() {
    let vectors = [
        ("spring", "1001", 66),
        ("", "0", 54),
        ("春", "用户 7", 66),
        ("spring", "007", 33),
        ("Spring", "1001", 59),
        ("a", "Ann@Example.org", 95),
        ("a", "18446744073709551615", 88),
        ("a", "U-1", 52),
    ];
    for (salt, id, expected) in vectors {
        assert_eq!(Id::from(id).bucket(salt), expected, "{salt}:{id}");
    }
}

#[test]
fn random_tests_of_buckets_select_what_sqlite_does() -> rusqlite::Result<()> {
    with_random_tables(14, |table, database, index, rng| {
        let numbers = Vec::from_iter(table.ids.iter().map(|id| id.bucket("s").to_string()));
        for _ in 0..20 {
            let [a, b] = [(); 2].map(|()| pick(rng, &[0, 1, 10, 50, 51, 99, 100, 255]));
            let test = [
                bucket("s").lt(a),
                bucket("s").le(a),
                bucket("s").gt(a),
                bucket("s").ge(a),
                bucket("s").eq(a),
                bucket("s").ne(a),
                bucket("s").between(a, b),
                bucket("s").not_between(a, b),
                bucket("s").is_in([a, b]),
                bucket("s").not_in([a, b]),
            ];
            let (test, filter) = (pick(rng, &test), random::audience(table, rng));
            let sql = test.to_string().replace("@bucket('s')", "value");
            let (query, operator) = match rng.u8(..3) {
                0 => (test & filter.query(table), "AND"),
                1 => (!test & filter.query(table), "AND NOT"),
                _ => (test | filter.query(table), "OR"),
            };
            let select = format!(
                "SELECT key IN audience {operator} ({sql}) FROM json_each('[{}]') ORDER BY key",
                numbers.join(",")
            );
            let rows = database.ask(&filter, &select)?;
            let matches = Vec::from_iter(rows.iter().map(|row| row[0] == Key::Int(1)));
            check::selects(index, &query, &table.ids, &matches, rng);
        }
        Ok(())
    })
}

#[test]
fn splits_are_even_and_independent() {
    let index = index_of(|builder| (0..70_000).try_for_each(|id| builder.profile(id).map(drop)));
    let count = |query: &str| index.select(query).unwrap().count();
    // Each bound is over four standard deviations.
    assert!(count("@bucket(a) < 10").abs_diff(7000) < 350);
    assert!(count("@bucket(a) < 10 AND @bucket(b) < 10").abs_diff(700) < 120);
    assert_eq!(count("@bucket(a) < 10 XOR @bucket(a) >= 10"), 70_000);
}

#[test]
fn nothing_moves_a_profile_to_another_bucket() {
    let rng = &mut Rng::with_seed(1);
    for form in IdForm::ALL {
        let table = random::table(200, form, rng);
        let (index, gone) = (table.index(), &table.ids[..20]);
        let mut edit = index.edit();
        gone.iter().for_each(|id| _ = edit.delete(id));
        edit.profile("new").tag("added");
        let edited = edit.apply().unwrap();
        let merged = TagIndex::merge([&edited]).unwrap();
        for changed in [edited.cluster().unwrap(), merged, edited] {
            let half = changed.select("@bucket(s) < 50 AND NOT added").unwrap();
            let mut found = Vec::from_iter(half.ids().map(Result::unwrap));
            let mut expected = table.ids[20..].to_vec();
            expected.retain(|id| id.bucket("s") < 50);
            found.sort();
            expected.sort();
            assert_eq!(found, expected);
        }
    }
}
