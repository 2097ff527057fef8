//! Which spellings are one id, in builds, lookups, edits and merges.

use ewah::index::Builder;
use ewah::{Id, IdMatching, IndexError, TagIndex};

use crate::{edited, members};

/// Two spellings, and whether they are usually one id.
const PAIRS: [(&str, &str, bool); 10] = [
    ("Ann@Example.com", "ann@example.com", true),
    ("ann@example.com", " ANN@EXAMPLE.COM", true),
    ("Ann+News@mail.example.com", "aNN+nEWS@MAIL.example.com", true),
    ("ÅSE@blåbær.example", "åse@BLÅBÆR.example", true),
    ("ann@straße.example", "ann@STRASSE.example", false),
    ("aBc", "abc", false),
    ("@Ann.b", "@ann.b", false),
    ("Ann@host", "ann@host", false),
    ("A@b@c.d", "a@b@c.d", false),
    ("Ann B@example.com", "ann b@example.com", false),
];

fn build(matching: IdMatching, ids: &[&str]) -> TagIndex {
    let mut builder = Builder::with_id_matching(matching);
    for &id in ids {
        builder.add(id, ["built"]).unwrap();
    }
    builder.build().unwrap()
}

#[test]
fn an_address_matches_in_any_case_and_keeps_its_first_spelling() {
    for matching in [IdMatching::Usual, IdMatching::Exact] {
        for (first, second, are_usually_one) in PAIRS {
            let are_one = are_usually_one && matching == IdMatching::Usual;
            let expected = &[Id::from(first), second.into()][..if are_one { 1 } else { 2 }];
            let (empty, old) = (build(matching, &[]), build(matching, &[first]));
            let added_twice = edited(&empty, |edit| {
                edit.profile(first);
                edit.profile(second);
            });
            for both in [
                build(matching, &[first, second]),
                TagIndex::merge([&old, &build(matching, &[second])]).unwrap(),
                edited(&old, |edit| _ = edit.profile(second).tag("edited")).unwrap(),
                added_twice.unwrap(),
            ] {
                assert_eq!(members(&both, "*"), expected);
                assert_eq!(both.cluster().unwrap().id_matching(), matching);
            }
            assert_eq!(old.select("*").unwrap().contains(second).unwrap(), are_one, "{second}");
            assert_eq!(edited(&old, |edit| _ = edit.delete(second)).unwrap().is_empty(), are_one);
        }
    }
}

#[test]
fn every_address_is_found_among_many() {
    let spellings = ["user", "User", "USER"];
    let ids = Vec::from_iter((0..3000).map(|n| format!("{}{n}@example.com", spellings[n % 3])));
    let built = build(IdMatching::Usual, &Vec::from_iter(ids.iter().map(String::as_str)));
    let index = edited(&built, |edit| _ = edit.profile(7)).unwrap();
    for index in [built, index.cluster().unwrap(), index] {
        index.verify().unwrap();
        let everyone = index.select("*").unwrap();
        assert!((0..3000).all(|n| everyone.contains(format!("uSeR{n}@Example.com")).unwrap()));
    }
}

#[test]
fn a_merge_takes_the_rule_of_the_parts_that_have_addresses() {
    use IdMatching::{Exact, Usual};

    for (one, other) in [(Usual, Exact), (Exact, Usual)] {
        let (plain, addresses) = (build(one, &["ann"]), build(other, &["Bo@example.com"]));
        assert_eq!(TagIndex::merge([&plain, &addresses]).unwrap().id_matching(), other);
        assert_eq!(TagIndex::merge([&plain, &build(other, &["bo"])]).unwrap().id_matching(), one);
        let refused = TagIndex::merge([&addresses, &build(one, &["bo@example.com"])]);
        let Err(IndexError::InPart { cause, .. }) = refused else { panic!("{refused:?}") };
        assert!(matches!(*cause, IndexError::MixedIdMatching { .. }));
    }
}
