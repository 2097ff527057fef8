//! Files of format version 1, which every later release must read. `version-1/make.sh` made them.

use std::collections::BTreeSet;

use ewah::index::Shape;
use ewah::{Id, Kind, TagIndex};

use crate::format::{Record, section, spans};

const ALL: &[u8] = include_bytes!("version-1/all.ewi");
const CONSECUTIVE: &[u8] = include_bytes!("version-1/consecutive.ewi");
const ASCENDING: &[u8] = include_bytes!("version-1/ascending.ewi");
const CLUSTERED: &[u8] = include_bytes!("version-1/clustered.ewi");

/// The lines of the input that were not deleted.
fn lines() -> impl Iterator<Item = i64> {
    (2..=400).filter(|&n| n != 77)
}

fn open(bytes: &[u8]) -> TagIndex {
    let index = TagIndex::from_bytes(bytes).unwrap();
    index.verify().unwrap();
    assert_eq!((index.format_version(), index.len()), (1, 398));
    index
}

#[test]
fn the_files_have_every_id_form_and_set_encoding() {
    let forms = [CONSECUTIVE, ASCENDING, CLUSTERED, ALL].map(|file| section(file, 2).number());
    assert_eq!(forms, [0, 1, 2, 3]);
    let mut catalogue = section(ALL, 3);
    let (columns, ends) = (catalogue.part(), catalogue.packed());
    let sets = spans(&ends).flat_map(|span| {
        let mut column = Record::new(&columns[span]);
        let (_kind, _shape) = (column.number(), column.number());
        column.sets()
    });
    assert_eq!(BTreeSet::from_iter(sets.map(|(encoding, _)| encoding)), [0, 1, 2].into());
}

#[test]
fn every_kind_and_shape_reads_as_it_was_written() {
    let index = open(ALL);
    let attributes = index.attributes().unwrap();
    let expected = [
        ("flag", Kind::Flag, Shape::One),
        ("int", Kind::Int, Shape::One),
        ("decimal", Kind::Decimal, Shape::One),
        ("float", Kind::Float, Shape::One),
        ("date", Kind::Date, Shape::One),
        ("time", Kind::Time, Shape::One),
        ("City", Kind::Category, Shape::One),
        ("exact", Kind::Exact, Shape::One),
        ("words", Kind::Category, Shape::List),
        ("codes", Kind::Exact, Shape::List),
        ("days", Kind::Date, Shape::List),
        ("labels", Kind::Category, Shape::Tags),
        ("", Kind::Category, Shape::Tags),
    ];
    assert_eq!(
        Vec::from_iter(attributes.iter().map(|a| (a.name(), a.kind(), a.shape()))),
        expected
    );
    assert_eq!(index.tags().unwrap(), ["first", "Last", "late", "sparse"]);
    assert_eq!(index.id_name(), Some("text"));

    let profiles = index.profiles(lines().map(|n| format!("u-{n}"))).unwrap();
    for (n, profile) in lines().zip(profiles) {
        let entries = profile.unwrap().entries.into_iter();
        let found = entries.flat_map(|entry| {
            entry.values.into_iter().map(move |value| format!("{}={value}", entry.name))
        });
        let expected = [
            Some(format!("flag={}", n % 2 == 1)),
            (n % 10 > 0).then(|| format!("int={}", 5 * n - 1000)),
            Some(format!("decimal={}.25", n % 7)),
            Some(format!("float={}.5", n % 3 - 2)),
            Some(format!("date=1969-12-{}", 10 + n % 20)),
            Some(format!("time=2026-03-01T09:30:{}Z", 10 + n % 50)),
            Some(format!("City={}", if n % 4 > 0 { "北京" } else { "Straße" })),
            Some(format!("exact={}", if n % 2 > 0 { "a" } else { "A" })),
            Some("words=red".to_owned()),
            (n % 3 == 0).then(|| "words=Wine".to_owned()),
            (n % 5 == 0).then(|| "codes=X".to_owned()),
            (n % 5 == 0).then(|| "codes=x".to_owned()),
            Some("days=2026-01-01".to_owned()),
            Some(format!("days=2026-02-0{}", 1 + n % 9)),
            (n == 400).then(|| "labels=Last".to_owned()),
            (n % 50 == 0).then(|| "labels=sparse".to_owned()),
            (n > 300 && n % 10 > 0).then(|| "late=true".to_owned()),
        ];
        assert_eq!(Vec::from_iter(found), Vec::from_iter(expected.into_iter().flatten()));
    }
    for (query, count) in [("first", 0), ("city = STRASSE", 100), ("NOT int < 0", 220)] {
        assert_eq!(index.select(query).unwrap().count(), count, "{query}");
    }
}

#[test]
fn every_id_form_reads_as_it_was_written() {
    let check = |bytes, id: fn(i64) -> Id| {
        let index = open(bytes);
        let odd = index.select("flag").unwrap();
        let expected = BTreeSet::from_iter(lines().filter(|n| n % 2 == 1).map(id));
        assert_eq!(BTreeSet::from_iter(odd.ids().map(Result::unwrap)), expected);
        assert!((0..=401).map(id).all(|id| odd.contains(&id).unwrap() == expected.contains(&id)));
        assert_eq!(index.is_clustered(), bytes == CLUSTERED);
    };
    check(ALL, |n| format!("u-{n}").into());
    check(CONSECUTIVE, |n| n.to_string().into());
    check(ASCENDING, |n| (1000 * n).to_string().into());
    check(CLUSTERED, |n| (1000 * n).to_string().into());
}

#[cfg(feature = "ingest")]
#[test]
fn the_input_options_read_as_they_were_written() {
    use ewah::ingest::Options;

    let stored = Options::stored_in(open(ASCENDING)).unwrap().unwrap();
    assert_eq!(stored, Options::new().id("number").columns(["flag"]));
}

#[test]
fn an_edit_keeps_the_rules_of_version_1() {
    let mut edit = open(ALL).edit();
    edit.profile("Ann@example.com").set("flag", 2);
    edit.profile("ann@example.com");
    for index in [open(ALL), TagIndex::from_bytes(edit.apply().unwrap().as_bytes()).unwrap()] {
        index.verify().unwrap();
        assert_eq!(index.id_matching(), ewah::IdMatching::Exact);
        // Version 1 counts days in UTC, which version 2 has to state.
        let zone = (index.format_version() == 2).then_some("UTC");
        assert_eq!(index.time_zone().map(ewah::TimeZone::name), zone);
        assert!(index.attributes().unwrap().iter().all(|attribute| !attribute.is_declared()));
        assert!([(1, 398), (2, 400)].contains(&(index.format_version(), index.len())));
        assert_eq!(index.select("city = STRASSE").unwrap().count(), 100);
    }
}
