//! Files from pandas, pyarrow, polars and DuckDB.

use ewah::arrow::ColumnarError;
use ewah::batch::{Column, Values, Zoning};

use crate::{fixture, ints, lists, open, read, texts};

fn columns(name: &str, wants: &dyn Fn(&str) -> bool) -> Vec<Column> {
    read(&fixture(name), wants).unwrap().remove(0).into_columns()
}

#[test]
fn every_writer_gives_the_same_typed_columns() {
    let spend = vec![
        Some(123_456_789_012_345_678 * 100_000_000),
        Some(123_456_789_012_345_679 * 100_000_000),
    ];
    let seen = vec!["2026-03-01T09:30:00.5Z".parse().ok(), None];
    let expected = [
        Column::new("code", texts(&[Some("007"), Some("1e02")])),
        Column::new("spend", Values::Decimals { units: spend, scale: 10 }),
        Column::new("score", Values::Floats(vec![None, Some(f64::NEG_INFINITY)])),
        Column::new("share", Values::Floats(vec![Some(0.1), None])),
        Column::new("vip", Values::Flags(vec![Some(true), None])),
        Column::new("joined", Values::Dates(vec!["1969-12-31".parse().ok(), None])),
        Column::new("seen", Values::Times(seen, Zoning::Local)),
        Column::new("wakes", texts(&[Some("09:30:00"), None])),
        lists("likes", texts(&[Some("a"), Some("b")]), &[2, 2]),
        Column::new("home.city", texts(&[Some("Oslo"), None])),
        Column::new("home.floor", Values::Ints(vec![Some(2), None])),
    ];
    for writer in ["duckdb", "pyarrow", "polars", "pandas"] {
        assert_eq!(columns(writer, &|_| true), expected, "{writer}");
    }
}

#[test]
fn only_a_named_pandas_index_is_a_column() {
    let user = |ids| Column::new("user", ints(ids));
    let tier = |tiers| Column::new("tier", texts(tiers));
    let tiers = [Some("a"), None, Some("b")];
    assert_eq!(columns("pandas-named", &|_| true), [tier(&tiers), user(&[7, 3, 4])]);
    assert_eq!(columns("pandas-range", &|_| true), [user(&[10, 8, 6]), tier(&tiers)]);
    assert_eq!(columns("pandas-stale-range", &|_| true), [tier(&tiers[1..])]);
    let shuffled = [Some("b"), Some("a"), None];
    assert_eq!(columns("pandas-unnamed", &|_| true), [user(&[4, 7, 3]), tier(&shuffled)]);

    let unwanted = Column::new("user", Values::Missing(3));
    assert_eq!(columns("pandas-range", &|name| name != "user"), [unwanted, tier(&tiers)]);
}

#[test]
fn times_keep_their_range_and_their_zoning() {
    let ends = vec!["0001-01-01T00:00Z".parse().ok(), "9999-12-31T00:00Z".parse().ok()];
    assert_eq!(
        columns("int96", &|_| true),
        [Column::new("seen", Values::Times(ends, Zoning::Utc))]
    );

    let seen = |zoning| Values::Times(vec!["2026-03-01T02:00Z".parse().ok()], zoning);
    let bignumeric = Values::Decimals { units: vec![Some(25 * 10_i128.pow(17))], scale: 18 };
    let expected = [
        Column::new("utc", seen(Zoning::Utc)),
        Column::new("shanghai", seen(Zoning::Offset)),
        Column::new("bignumeric", bignumeric),
    ];
    assert_eq!(columns("zones", &|_| true), expected);
    assert_eq!(columns("pandas-seconds", &|_| true), [Column::new("seen", seen(Zoning::Offset))]);
}

#[test]
fn durations_of_every_unit_count_microseconds() {
    let waits = |unit| Column::new(unit, Values::Ints(vec![Some(90_000_000), None]));
    assert_eq!(columns("durations", &|_| true), ["s", "ms", "us", "ns"].map(waits));
}

#[test]
fn any_part_of_maps_and_nested_lists_can_be_read() {
    let uuid = "00112233-4455-6677-8899-aabbccddeeff";
    let all = [
        lists("scores.key", texts(&[Some("a"), Some("b")]), &[2, 2]),
        lists("scores.value.x", ints(&[1, 3]), &[2, 2]),
        lists("scores.value.y", ints(&[2, 4]), &[2, 2]),
        lists("grid", ints(&[1, 2, 3, 4]), &[3, 4]),
        lists("orders.sku", texts(&[Some("p"), Some("q")]), &[2, 2]),
        lists("orders.n", ints(&[1, 2]), &[2, 2]),
        Column::new("device", texts(&[Some(uuid), None])),
        Column::new("tier", texts(&[Some("low"), Some("high")])),
    ];
    for choice in 0..1 << all.len() {
        let mut expected = all.to_vec();
        let mut unwanted = Vec::new();
        for (position, column) in all.iter().enumerate() {
            if choice >> position & 1 == 1 {
                unwanted.push(column.name());
                expected[position] = Column::new(column.name(), Values::Missing(2));
            }
        }
        assert_eq!(columns("nested", &|name| !unwanted.contains(&name)), expected);
    }

    let without_map = columns("nested", &|name| name != "scores");
    assert_eq!(without_map[0], Column::new("scores", Values::Missing(2)));
    assert_eq!(without_map[1..], all[3..]);
}

#[test]
fn an_unsupported_type_is_an_error_unless_it_is_unwanted() {
    for column in ["wait", "spot", "extra"] {
        let error = read(&fixture("unsupported"), &|name| name.starts_with(column)).unwrap_err();
        assert!(matches!(error, ColumnarError::Unsupported { .. }), "{error}");
        assert!(error.column().unwrap().starts_with(column), "{error}");
    }
    assert_eq!(columns("unsupported", &|name| name == "id")[0], Column::new("id", ints(&[1])));
}

#[test]
fn long_texts_in_a_dictionary_come_in_short_batches() {
    for (name, row_bytes) in [("long-one", 100_000), ("long-two", 100_000), ("long-lists", 400_000)]
    {
        let first = open(&fixture(name), &|_| true).unwrap().next().unwrap().unwrap();
        assert!((32 << 20..=64 << 20).contains(&(first.len() * row_bytes)), "{name}");
    }
}
