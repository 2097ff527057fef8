//! Cells that look like another kind than they are.

use ewah::Kind;
use ewah::ingest::Options;

use crate::{assert_refused, assert_stops, case, ids, read, try_update, values};

fn by_id() -> Options {
    Options::new().id("id")
}

/// The kind and the values of a column of these cells, which are separated by spaces.
#[track_caller]
fn column(cells: &str, options: &Options) -> (Kind, String) {
    let rows = cells.split(' ').map(|cell| format!("x\t{cell}\n"));
    let (index, summary) = read(format!("other\tx\n{}", String::from_iter(rows)), options);
    let values = Vec::from_iter((1..=index.len()).map(|id| values(&index, id, "x")));
    (summary.columns[1].kind, values.join(" "))
}

#[test]
fn addresses_and_codes_stay_text() {
    for file in ["ip.csv", "exponent.csv"] {
        assert_eq!(read(case(file), &by_id()).1.columns[0].kind, Kind::Category);
    }
    for cells in ["192.168.100.200", "10.100.200.100 7", "172.217.160.142 ::1", "1E5 4711", "2e3"] {
        assert_eq!(column(cells, &Options::new()), (Kind::Category, cells.into()));
    }
    for (cells, numbers) in [
        ("1.200.100.200 2,5", "1200100200.0 2.5"),
        ("1.300.000.000", "1300000000"),
        ("1e+5 1.5E3", "100000 1500"),
        ("1e-2", "0.01"),
    ] {
        assert_eq!(column(cells, &Options::new()).1, numbers);
    }
    assert_eq!(column("1E5", &Options::new().kind("x", Kind::Int)).1, "100000");
    assert_eq!(ids(&read(r#"{"x":1E5} {"x":3}"#, &Options::new()).0, "x > 99999"), "1");
}

#[test]
fn the_booleans_of_programs_are_flags() {
    assert_eq!(ids(&read(case("flagna.csv"), &by_id()).0, "unsure"), "1");
    for cells in ["t f \\N", "T F NA", "TRUE FALSE NA", "True False nan", "1 0 NA"] {
        assert_eq!(column(cells, &Options::new()), (Kind::Flag, "true false ".into()), "{cells}");
    }
    for cells in ["yes no N/A", "f f", "t t", "m f t", "y n t f"] {
        assert_eq!(column(cells, &Options::new()), (Kind::Category, cells.into()));
    }
    assert_eq!(column("f f", &Options::new().kind("x", Kind::Flag)).1, "false false");
    let (index, _) = read("id,x\n1,t\n2,f", &by_id());
    assert_eq!(ids(&try_update(&index, "id,x\n2,t", &Options::new()).unwrap().0, "x"), "1 2");
}

#[test]
fn json_has_no_word_for_null() {
    assert_eq!(ids(&read(case("nulltext.jsonl"), &by_id()).0, "last = 'NULL'"), "1");
    let json = r#"{"id":"NULL","a":"\\N","b":"NA"} {"id":2,"a":null,"b":3} {"id":3,"a":"?"}"#;
    let (index, _) = read(json, &by_id().null("?"));
    assert_eq!([ids(&index, "a IS NOT NULL"), ids(&index, "b = NA")], ["NULL", "NULL"]);
    assert_eq!(ids(&read(json, &by_id().null("NA")).0, "b > 2"), "2");
}

#[test]
fn a_null_can_hold_for_one_column() {
    let options = by_id().null_in("PDays", "-1");
    let (index, _) = read(case("sentinel.csv"), &options);
    assert_eq!(index.select("*").unwrap().stats("pdays").unwrap().mean, Some(200.0.into()));
    assert_eq!(ids(&index, "balance = -1"), "1");
    let (index, _) = try_update(&index, "id,pdays,balance\n2,-1.0,-1", &Options::new()).unwrap();
    assert_eq!(ids(&index, "pdays IS NULL AND balance = -1"), "1 2");
    assert_refused("id,x\n1,2", &by_id().null_in("y", "0"), "data.csv: no column is named `y`");
}

#[test]
fn no_number_is_rounded_unless_floats_are_asked_for() {
    for big in ["9007199254740993", "1234567890123456.78", "12345678901234567890.5"] {
        for csv in [format!("x\n0.12345\n{big}"), format!("\n{{\"x\":1e-30}}\n{{\"x\":{big}}}")] {
            assert_stops(&csv, &Options::new(), 3, "--type NAME=float");
            assert_eq!(read(&csv, &Options::new().kind("x", Kind::Float)).0.len(), 2);
        }
    }
    let floats = "1e-30 9007199254740992 0.30000000000000004 0.10000000000000001 \
                  0.33333333333333333333 1.000000000000000056e-01";
    assert_eq!(column(floats, &Options::new()).0, Kind::Float);
}

#[test]
fn a_column_that_starts_nearly_unique_may_repeat_later() {
    const UNIQUE: u32 = 300_000;
    let number = |row: u32| if row < UNIQUE { row } else { row % 3 };
    let rows = (0..UNIQUE + 30).map(|row| format!("{0},u{0}\n", number(row)));
    let (index, _) = read(format!("n,t\n{}7,U1\n,", String::from_iter(rows)), &Options::new());
    let count = |query: &str| index.select(query).unwrap().count();
    assert_eq!([count("n = 1"), count("t = u1"), count("t = u299999 AND n > 9")], [11, 12, 1]);
}
