//! Inference, missing values and declared kinds.

use ewah::Kind::{self, Category, Date, Decimal, Exact, Flag, Float, Int, Time};
use ewah::ingest::Options;

use crate::{assert_refused, ids, read, warnings};

/// A file whose one column `x` has these cells, which are separated by `|`.
fn column(cells: &str) -> String {
    cells.split('|').fold("x\n".to_owned(), |csv, cell| format!("{csv}\"{cell}\"\n"))
}

/// Each case is the cells, their kind, a query, and the rows that match it.
#[track_caller]
fn check(options: &Options, cases: &[(&str, Kind, &str, &str)]) {
    for &(cells, kind, query, members) in cases {
        let (index, summary) = read(column(cells), options);
        assert_eq!(summary.columns[0].kind, kind, "{cells}");
        assert_eq!(ids(&index, query), members, "{cells}: {query}");
    }
}

#[test]
fn kinds_are_inferred() {
    let cases = [
        ("TRUE|no|Y|0|是|否", Flag, "x", "1 3 5"),
        ("1|0|1", Flag, "x", "1 3"),
        ("1|0|2", Int, "x >= 1", "1 3"),
        ("yes|no|2", Category, "x = 2", "3"),
        ("-9223372036854775808| 9223372036854775807 ", Int, "x < 0", "1"),
        ("1|2.50|-.5|+3.25", Decimal, "x BETWEEN -0.5 AND 2.5", "1 2 3"),
        ("1e+3|2.5E-2", Decimal, "x = 0.025", "2"),
        ("0.1234567890123456789|1", Float, "x < 1", "1"),
        ("9007199254740992|0.12345", Float, "x > 1", "1"),
        ("1e+300|-2", Float, "x > 0", "1"),
        ("2026-03-01|2024-02-29", Date, "x < 2026-01-01", "2"),
        (
            "2026-03-01|2026-03-01 09:30|2026-03-02T01:00:00+08:00|2026-03-02",
            Time,
            "x BETWEEN 2026-03-01T00:00:00Z AND 2026-03-01T17:00:00Z",
            "1 2 3",
        ),
        ("2026-03-01|2026-02-30", Category, "x = 2026-02-30", "2"),
        ("2026-03-01|7", Category, "x = 7", "2"),
        ("Café| CAFE\u{301} |tea", Category, "x = café", "1 2"),
    ];
    check(&Options::new(), &cases);
}

#[test]
fn codes_are_not_numbers() {
    let cases = [
        ("7|007", Category, "x = 7", "1"),
        ("7|+7", Category, "x = 7", "1"),
        ("7|-07", Category, "x = 7", "1"),
        ("1.5|01.5", Category, "x = 1.5", "1"),
        ("7|9223372036854775808", Category, "x = 7", "1"),
        ("7|inf", Category, "x = inf", "2"),
        ("7|1e999", Category, "x = 7", "1"),
        ("7|1e-999", Category, "x = 7", "1"),
        ("7|.", Category, "x = 7", "1"),
    ];
    check(&Options::new(), &cases);
}

#[test]
fn missing_values_depend_on_the_kind() {
    let cases = [
        (r"a|| |\N|NULL|None|NA|?|-|Null", Category, "x IS NULL", "2 3 4 5"),
        ("5|NA|N/A|NaN|?|-|nan|", Int, "x IS NOT NULL", "1"),
        ("2026-03-01|N/A", Date, "x IS NULL", "2"),
        ("1|0|NA", Flag, "x IS NULL", "3"),
        ("yes|no|N/A", Category, "x IS NULL", ""),
        ("5|None", Category, "x IS NULL", ""),
        ("NA|-", Category, "x IS NULL", ""),
        ("|NULL", Category, "x IS NULL", "1 2"),
    ];
    check(&Options::new(), &cases);
    let cases = [("a| ? ", Category, "x IS NULL", "2"), ("5|-999", Int, "x < 9", "1")];
    check(&Options::new().null("?").null("-999"), &cases);
}

#[test]
fn the_last_of_many_rows_decides_the_kind() {
    let (index, summary) = read(column(&("12|".repeat(100_000) + "twelve")), &Options::new());
    assert_eq!(ids(&index, "x = twelve"), "100001");
    let [warning] = &warnings(&summary)[..] else { panic!("{summary:?}") };
    let expected = "data.csv, line 100002: column `x` is a category, not int, because of 1 cell";
    assert!(warning.starts_with(expected), "{warning}");
}

#[test]
fn a_declared_kind_overrides_inference() {
    for case in [
        ("007|+7|7.0|NA", Int, "x = 7", "1 2 3"),
        ("1|0", Int, "x = 1", "1"),
        ("1|2", Decimal, "x < 1.5", "1"),
        ("1|2", Float, "x < 1.5", "1"),
        ("yes|N/A", Flag, "x IS NULL", "2"),
        ("2026-03-01", Time, "x < '2026-03-01T00:00:01'", "1"),
        ("1.1|1.10", Category, "x = 1.1", "1"),
        ("a|A| a|", Exact, "x = a OR x IS NULL", "1 4"),
    ] {
        check(&Options::new().kind("X", case.1), &[case]);
    }
}

#[test]
fn a_cell_that_is_not_of_the_declared_kind_is_an_error() {
    for (kind, good, bad) in [
        (Flag, "yes", "2"),
        (Int, "1", "1.5"),
        (Int, "1", "9223372036854775808"),
        (Decimal, "0.5", "9223372036854775807"),
        (Float, "1", "1e999"),
        (Date, "2026-03-01", "2026-03-01T09:30"),
        (Time, "2026-03-01", "noon"),
    ] {
        let expected = format!("data.csv, line 4: `{bad}` in column `x` is not of kind {kind}");
        let csv = column(&format!("{good}|{good}|{bad}|{bad}"));
        assert_refused(csv, &Options::new().kind("x", kind), &expected);
    }
}

#[test]
fn other_notations_are_read_on_request() {
    let cases =
        [("1,5|1.234,25|1.000", Decimal, "x > 999", "2 3"), ("1,5|1.5", Category, "x = 1.5", "2")];
    check(&Options::new().decimal_comma(true), &cases);
    let format = |pattern: &str| Options::new().date_format(pattern.parse().unwrap());
    check(&format("%d/%m/%Y"), &[("01/02/2026|2026-01-02", Date, "x = 2026-02-01", "1")]);
    check(
        &format("%Y%m%d"),
        &[("20260201", Date, "x = 2026-02-01", "1"), ("31", Int, "x = 31", "1")],
    );
    check(
        &format("%m/%d/%Y %H:%M %z"),
        &[("01/02/2026 23:00 -0500", Time, "x = 2026-01-03T04:00Z", "1")],
    );
    assert!("DD/MM/YYYY".parse::<ewah::ingest::DateFormat>().is_err());
}

#[test]
fn a_cell_in_another_notation_is_not_misread() {
    let refused = |cell, kind, options: Options| {
        assert_refused(column(cell), &options.kind("x", kind), "data.csv, line 2");
    };
    let format = |pattern: &str| Options::new().date_format(pattern.parse().unwrap());
    for cell in ["01/02/26", "01/02/6", "01/02/026", "01/02/00"] {
        refused(cell, Date, format("%d/%m/%Y"));
    }
    refused("01/02/26 09:30", Time, format("%d/%m/%Y %H:%M"));
    check(&format("%d/%m/%Y"), &[("01/02/0026", Date, "x = 0026-02-01", "1")]);
    check(&format("%d/%m/%y"), &[("01/02/26", Date, "x = 2026-02-01", "1")]);
    for cell in ["0.125", "-0.125", "00.125", "1.5", "1234.567", "1,234.5"] {
        for kind in [Int, Decimal, Float] {
            refused(cell, kind, Options::new().decimal_comma(true));
        }
    }
}

#[test]
fn merged_spellings_get_a_warning() {
    for (cells, expected) in [
        ("1.1|2|1.10", Some("`1.1` and `1.10` in column `x`")),
        ("Oslo|Rome|OSLO", Some("`Oslo` and `OSLO` in column `x`")),
        ("Oslo| Oslo |Rome", None),
        ("5| 5|NA|?", None),
    ] {
        let found = warnings(&read(column(cells), &Options::new()).1);
        let starts: Vec<_> =
            found.iter().map(|text| text.split(" became").next().unwrap()).collect();
        assert_eq!(starts, expected.as_slice(), "{cells}");
    }
}

/// Once a column has proved nearly unique, its cells are no longer looked up among the earlier ones.
#[test]
fn late_cells_of_a_nearly_unique_column_are_read_and_remarked_on_as_any_others() {
    let mut csv = String::from("code,version\n");
    csv.extend((0..280_000).map(|row| format!("c{row},{row}.1\n")));
    // A repeat is no merge, and neither are two ways to be missing.
    csv += "c5,5.1\nNULL,NA\n\\N,\nC7,7.10\n";
    let (index, summary) = read(csv, &Options::new());
    let found = warnings(&summary);
    assert_eq!(
        Vec::from_iter(found.iter().map(|text| text.split(" became").next().unwrap())),
        ["`7.1` and `7.10` in column `version`", "`c7` and `C7` in column `code`"]
    );
    assert_eq!(ids(&index, "code = c5 AND version = 5.1"), "6 280001");
    assert_eq!(ids(&index, "code IS NULL AND version IS NULL"), "280002 280003");
    assert_eq!(ids(&index, "code = c7 AND version = 7.1"), "8 280004");
}
