//! Ids as other programs respell or omit them.

use ewah::ingest::Options;
use ewah::{Kind, TagIndex};

use crate::{assert_stops, case, ids, read, try_read, try_update, warnings};

fn by(id: &str) -> Options {
    Options::new().id(id)
}

#[test]
fn whole_floats_are_the_integers() {
    let (index, _) = read(case("floatids.csv"), &by("user"));
    assert_eq!(ids(&index, "*"), "17850 13047");
    for update in ["user,plan\n17850,c", "user,plan\n17850.0,c", r#"{"user":17850.0,"plan":"c"}"#] {
        let (new, _) = try_update(&index, update, &Options::new()).unwrap();
        assert_eq!((new.len(), ids(&new, "plan = c")), (2, "17850".into()));
    }
    assert_eq!(ids(&read("id\n7\n7.0\n-3.0\nann", &by("id")).0, "*"), "7 -3 ann");
}

#[test]
fn other_ids_with_a_point_stay_as_they_are() {
    for list in ["1.0 1.1", "1.0 a.b", "01.0 2.0", "10.0.0.0 v1.0 12e4 1e5", "1.00"] {
        let (index, _) = read(format!("id\n{}", list.replace(' ', "\n")), &by("id"));
        assert_eq!(ids(&index, "*"), list);
    }
    let (versions, _) = read("id,x\n1.0,a\n1.1,a", &by("id"));
    let (new, _) = try_update(&versions, "id,x\n1.0,b", &Options::new()).unwrap();
    assert_eq!(ids(&new, "x = b"), "1.0");
}

#[test]
fn an_id_that_lost_digits_stops_the_build() {
    for id in ["1.23457E+17", "1,23457E+17", "1e+20", "1.0E7", "9007199254740992.0"] {
        let csv = format!("id;x\n{}{id};b", "5;a\n".repeat(2000));
        assert_stops(&csv, &by("id"), 2002, "--type NAME=exact");
        assert_eq!(ids(&read(&csv, &by("id").kind("id", Kind::Exact)).0, "x = b"), id);
    }
}

#[test]
fn an_address_matches_in_any_letter_case_unless_exact() {
    for (options, profiles) in [(by("email"), 2), (by("email").kind("email", Kind::Exact), 3)] {
        let (index, _) = read(case("email.1.csv"), &options);
        let (new, _) = try_update(&index, case("email.2.csv"), &Options::new()).unwrap();
        assert_eq!(new.len(), profiles);
    }
    let (index, _) = read(case("email.1.csv"), &by("email"));
    let exact = Options::new().kind("email", Kind::Exact);
    let error = try_update(&index, case("email.2.csv"), &exact).unwrap_err();
    assert!(error.to_string().contains("keeps its rule"), "{error}");
}

#[test]
fn a_version_1_index_keeps_its_ids_as_spelled() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/index/version-1/all.ewi");
    let old = TagIndex::open(path).unwrap();
    let csv = format!("{}\n77001.0\nA@b.org\na@b.org", old.id_name().unwrap());
    let (new, _) = try_update(&old, csv, &Options::new().delimiter(",".parse().unwrap())).unwrap();
    assert!(ids(&new, "*").ends_with("77001.0 A@b.org a@b.org"));
}

#[test]
fn rows_without_an_id_can_be_left_out_and_are_counted() {
    let json = r#"{"day":"2026-03-01"}
        {"user":1,"day":"2026-03-01"}
        {"user":null,"day":"2026-03-03"}
        {"user":2,"day":"2026-03-02"}"#;
    let options = by("user").list("day");
    assert_stops(case("guests.csv"), &options, 3, "--skip-missing-ids");
    for (text, skipped) in [(case("guests.csv"), "1 row"), (json.into(), "2 rows")] {
        let (index, summary) = read(text, &options.clone().skip_missing_ids(true));
        assert_eq!((ids(&index, "*"), ids(&index, "day > 2026-03-01")), ("1 2".into(), "2".into()));
        assert!(warnings(&summary)[0].contains(&format!("left out {skipped} without an id")));
    }
    let error = try_read(json, &by("usr").skip_missing_ids(true)).unwrap_err();
    assert!(error.to_string().contains("no column is named `usr`"), "{error}");
}

#[test]
fn a_word_for_a_missing_number_is_no_id() {
    for word in ["NA", "nan"] {
        let csv = format!("id,x\n1,a\n{word},b\n2.0,c");
        assert_stops(&csv, &by("id"), 3, "--skip-missing-ids");
        assert_eq!(ids(&read(&csv, &by("id").null(word).skip_missing_ids(true)).0, "*"), "1 2");
    }
    assert_eq!(ids(&read("id\nNO\nNA", &by("id")).0, "*"), "NO NA");
}

#[test]
fn an_update_drops_the_guard_of_an_id_that_is_known_only_without() {
    let (index, _) = read("id,x\n=a,1\n'@b,1\n@b,1", &by("id"));
    let (new, _) = try_update(&index, "id,x\n'=a,5\n'@b,5\n'-c,5", &Options::new()).unwrap();
    assert_eq!(ids(&new, "x = 5"), "=a '@b '-c");
}
