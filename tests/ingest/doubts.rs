//! Input that is well formed, but would be misread if it were taken at its word.

use ewah::Kind;
use ewah::ingest::Options;

use crate::{assert_refused, ids, read, warnings};

fn by_id() -> Options {
    Options::new().id("id")
}

/// Checks that the first warning starts with `expected`, or that there is none if that is empty.
#[track_caller]
fn assert_warns(text: impl AsRef<[u8]>, options: &Options, expected: &str) {
    let warnings = warnings(&read(text, options).1);
    let is_met = warnings.first().map(|first| !expected.is_empty() && first.starts_with(expected));
    assert!(is_met.unwrap_or(expected.is_empty()), "{warnings:?}");
}

#[test]
fn a_header_that_may_be_a_profile_is_reported() {
    for first in ["1,ann,x", "2026,ann,x", "ann,2.5,2026-03-01"] {
        let csv = format!("{first}\n{first}0");
        assert_warns(&csv, &Options::new(), "data.csv, line 1: this row was read as the header");
        assert_warns(&csv, &Options::new().header(true), "");
    }
    assert_warns("country,2025,2026\nPeru,2,3", &Options::new(), "");
    assert_warns("id,1,2\n7,2,3", &by_id(), "");
}

#[test]
fn the_header_of_a_joined_file_is_reported() {
    for options in [Options::new(), by_id(), by_id().tags("x")] {
        for mark in ["", "\u{feff}"] {
            let csv = format!("id,x\n1,a\n{mark}id,x\n2,b");
            assert_warns(csv, &options, "data.csv, line 3: this row repeats the header");
        }
        assert_warns("id,x\nid,a\nann,x", &options, "");
    }
}

#[test]
fn ids_that_went_through_a_float_are_reported() {
    for id in ["7.0", "1.23457E+17", "1,23457E+17", "1e+20"] {
        assert_warns(
            format!("id;x\n5;a\n{id};b"),
            &by_id(),
            &format!("data.csv, line 3: the id `{id}`"),
        );
    }
    assert_warns("id\n10.0.0.0\nv1.0\n12e4\n1.5", &by_id(), "");
}

#[test]
fn utf8_read_as_something_else_is_reported() {
    let latin = Options::new().encoding("latin1".parse().unwrap());
    // The padding moves the letter across the ends of reads.
    for padding in [0, 4092, 4093, 4094, 100_000] {
        let csv = format!("x\n{}é", "a".repeat(padding));
        assert_warns(&csv, &latin, "data.csv: read as windows-1252, although");
        assert_warns([csv.as_bytes(), b"\xe9"].concat(), &latin, "");
    }
    assert_warns("x\nascii", &latin, "");
    assert_warns("\u{feff}x\né", &latin, "");
}

#[test]
fn utf16_without_a_mark_names_its_flag() {
    for text in ["id,x\n1,a", "x\na", r#"{"x": 1}"#] {
        for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(bytes_of).collect();
            assert_refused(bytes, &Options::new(), "data.csv: the first line has NUL bytes");
        }
    }
}

#[test]
fn an_unknown_column_shows_how_the_header_was_read() {
    let unknown = "data.csv: no column is named `id`; the";
    assert_refused("id x\n1 a", &by_id(), &format!("{unknown} only column is `id x`"));
    assert_refused("7,ann\n8,bob", &by_id(), &format!("{unknown} columns start with `7`, `ann`"));
}

#[test]
fn merges_by_letter_case_share_the_last_warning() {
    let warnings = warnings(&read("a,b,n,c\nx,y,1.1,z\nX,Y,1.10,Z", &Options::new()).1);
    let [numbers, cases] = &warnings[..] else { panic!("{warnings:?}") };
    assert!(numbers.starts_with("`1.1` and `1.10`"), "{numbers}");
    assert!(cases.starts_with("`x` and `X`") && cases.contains("2 more columns"), "{cases}");
}

#[test]
fn a_log_of_any_spelling_becomes_a_list_of_dates() {
    let list = by_id().list("day");
    for cell in [
        "Mar 1, 2026",
        "Sunday, March 1st, 2026; Feb 2, 2026",
        "2026-02-02, 2026-03-01",
        "2026-03-01 00:00:00",
    ] {
        let (index, _) = read(format!("id,day\n1,\"{cell}\"\n2,2026-02-27"), &list);
        assert_eq!(ids(&index, "day > 2026-02-28"), "1", "{cell}");
    }
    let log = "id,day\n1,2026-03-01 09:30\n1,2026-03-01 10:00\n2,2026-03-01T07:00+08:00";
    assert_warns(log, &list, "the list `day` holds times");
    let days = list.kind("day", Kind::Date);
    assert_warns(log, &days, "");
    assert_eq!(ids(&read(log, &days).0, "day = 2026-03-01"), "1");
}

#[test]
fn items_in_braces_are_not_split_with_the_braces_on() {
    for options in [by_id().list("x"), by_id().tags("x")] {
        assert_refused("id;x\n1;{a,b}", &options, "data.csv, line 2: `{a,b}` in column `x`");
        assert_eq!(ids(&read("id;x\n1;{a},{b}", &options).0, "x = '{b}'"), "1");
    }
}

#[test]
fn a_tag_with_the_name_of_an_attribute_is_named_with_its_row() {
    let expected = "data.csv, line 3: the tag `Hair` in column `t`";
    assert_refused("id,t,hair\n1,t,long\n2,a;Hair,", &by_id().tags("t"), expected);
}
