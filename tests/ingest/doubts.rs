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
    assert_refused("a,ann\nb,bob", &by_id(), &format!("{unknown} columns start with `a`, `ann`"));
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
    assert_refused(log, &list, "data.csv, line 2: `2026-03-01 09:30` in column `day` is a time");
    let days = list.kind("day", Kind::Date).time_zone(ewah::TimeZone::UTC);
    assert_warns(log, &days, "");
    assert_eq!(ids(&read(log, &days).0, "day = 2026-03-01"), "1");
}
