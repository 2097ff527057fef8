//! What makes a list of integers, and what becomes of one that meets text.

use ewah::arrow::ParquetWriter;
use ewah::batch::{Batch, Column, Values};
use ewah::index::{EventListing, Portrait, RowFormat, Shape};
use ewah::ingest::{Options, Reader};
use ewah::{Kind, Source, TagIndex};

use crate::{
    FLAGS, assert_refused, assert_stops, ids, read, try_append, try_update, values, warnings,
};

fn by_id() -> Options {
    Options::new().id("id")
}

fn declared() -> Options {
    by_id().list("x").kind("x", Kind::Int)
}

/// One profile, whose list `x` has these items.
fn parquet(id: i64, items: Values) -> Vec<u8> {
    let ends = vec![items.len()];
    let columns = vec![
        Column::new("id", Values::Ints(vec![Some(id)])),
        Column::lists("x", items, ends).unwrap(),
    ];
    let mut writer = ParquetWriter::new(Vec::new());
    writer.write(&Batch::new(columns).unwrap()).unwrap();
    writer.finish().unwrap()
}

fn nine_and_ten(id: i64) -> Vec<u8> {
    parquet(id, Values::Ints(vec![Some(10), None, Some(9)]))
}

#[track_caller]
fn kind(index: &TagIndex) -> Kind {
    let attribute = index.attribute("x").unwrap().unwrap();
    assert_eq!(attribute.shape(), Shape::List);
    attribute.kind()
}

#[test]
fn a_type_or_a_declaration_makes_one_and_digits_alone_do_not() {
    let unsigned = |last| parquet(1, Values::Unsigned(vec![Some(9), Some(last)]));
    let (csv, json) = (b"id,x\n1,10;9\n".to_vec(), br#"{"id": 1, "x": [10, 9]}"#.to_vec());
    for (input, options, expected, items) in [
        (nine_and_ten(1), by_id(), Kind::Int, "10/9"),
        (nine_and_ten(1), by_id().list("x"), Kind::Int, "10/9"),
        (unsigned(10), by_id(), Kind::Int, "10/9"),
        (csv.clone(), declared(), Kind::Int, "10/9"),
        (json.clone(), declared(), Kind::Int, "10/9"),
        (csv, by_id().list("x"), Kind::Category, "10/9"),
        (json, by_id(), Kind::Category, "10/9"),
        (nine_and_ten(1), by_id().list("x").kind("x", Kind::Category), Kind::Category, "10/9"),
        (unsigned(u64::MAX), by_id(), Kind::Category, "18446744073709551615/9"),
    ] {
        let index = read(input, &options).0;
        assert_eq!((kind(&index), &*values(&index, 1, "x")), (expected, items), "{options:?}");
    }
    assert_eq!(ids(&read(nine_and_ten(1), &by_id().tags("x")).0, "\"10\""), "1");
    assert_refused("id,x\n1,9\n", &by_id().tags("x").kind("x", Kind::Int), "the items of");
    assert_stops("id,x\n1,9\n2,9;2.5\n", &declared(), 3, "is not of kind int");
    assert!(warnings(&read("id,x\n1,7;007\n", &declared()).1)[0].contains("007"));
}

#[test]
fn marks_between_digits_never_join_them_into_one_item() {
    let ints = read(nine_and_ten(1), &by_id()).0;
    for cell in ["101 202 303", "[101 202]", "101'202", "101\u{a0}202", "101.202", "[1.000]"] {
        let csv = format!("id,x\n1,{cell}\n");
        assert_stops(&*csv, &declared().decimal_comma(true), 2, "is not of kind int");
        assert!(try_update(&ints, &csv, &Options::new()).is_err(), "{cell}");
    }
    assert_stops("id,x\n1,101 202\n", &declared(), 2, "--list-separator");
    for (input, options, items) in [
        ("id,x\n1,101 202\n", declared().list_separator(" "), "101/202"),
        (r#"{"id": 1, "x": [1.0, -2]}"#, declared().decimal_comma(true), "-2/1"),
    ] {
        assert_eq!(values(&read(input, &options).0, 1, "x"), items);
    }
}

#[test]
fn beside_other_items_in_a_build_they_are_text() {
    let text = parquet(2, Values::Texts([Some("7")].into_iter().collect()));
    for (other, expected, items) in [
        (b"id,x\n2,7;-1\n".to_vec(), Kind::Int, "-1/7"),
        (b"id,x\n2,007;7\n".to_vec(), Kind::Category, "007/7"),
        (b"id,x\n2,2.5\n".to_vec(), Kind::Category, "2.5"),
        (text, Kind::Category, "7"),
    ] {
        let typed = nine_and_ten(1);
        for files in [[&typed, &other], [&other, &typed]] {
            let sources = files.map(|file| Source::reader("file", &file[..]));
            let index = Reader::new(&by_id().list("x")).read(sources).unwrap().0;
            assert_eq!(kind(&index), expected);
            assert_eq!([1, 2].map(|id| values(&index, id, "x")), ["10/9", items]);
        }
    }
}

#[test]
fn an_index_keeps_the_kind_of_its_list() {
    let (ints, none) = (read(nine_and_ten(1), &by_id()).0, Options::new());
    let appended = try_append(&ints, "id,x\n1,-3;9\n2,4\n", &none).unwrap().0;
    assert_eq!([ids(&appended, "x < 0"), ids(&appended, "x BETWEEN 4 AND 9")], ["1", "1 2"]);
    assert_eq!(values(&try_update(&ints, "id,x\n1,4\n", &none).unwrap().0, 1, "x"), "4");
    for item in ["many", "007", "2.5", "2026-03-01", "9223372036854775808"] {
        let error = try_update(&ints, format!("id,x\n2,1;{item}\n"), &none).unwrap_err();
        let message = error.message_in(FLAGS);
        assert!(message.contains(item) && message.ends_with("=category and --list"), "{message}");
    }

    let texts = read("id,x\n2,007;9\n", &by_id().list("x")).0;
    let updated = try_update(&texts, nine_and_ten(1), &none).unwrap().0;
    assert_eq!((kind(&updated), &*ids(&updated, "x = 9")), (Kind::Category, "2 1"));
    let message = TagIndex::merge([&texts, &ints]).unwrap_err().message_in(FLAGS);
    assert!(message.ends_with("=category with --list)"), "{message}");
}

#[test]
fn the_advice_for_a_list_is_not_that_for_one_value() {
    let texts = read(r#"{"id": 1, "x": [10, 9]}"#, &by_id()).0;
    let message = texts.select("x > 9").unwrap_err().message_in(FLAGS);
    assert!(message.contains("as a list of that kind (--type, --list)"), "{message}");
    assert_stops(nine_and_ten(1), &by_id().kind("x", Kind::Int), 1, "add --list");
    let ints = read(nine_and_ten(1), &by_id()).0;
    let message = ints.select("x LIKE '1%'").unwrap_err().message_in(FLAGS);
    assert!(message.contains("a kind of text (--type, --list)"), "{message}");
    let message = ints.select("x > 9").unwrap().sum("x").unwrap_err().message_in(FLAGS);
    assert!(message.ends_with("as an event of its own"), "{message}");
}

#[test]
fn a_portrait_names_each_item() {
    let rows = String::from_iter((0..40).map(|id| format!("{id},{};100\n", id - 20)));
    let index = read(format!("id,x\n{rows}"), &declared()).0;
    let lines = index.select("id = 3").unwrap().portrait(&Portrait::new().min_count(1)).unwrap();
    let conditions = Vec::from_iter(lines.iter().map(|line| line.condition.to_string()));
    assert_eq!(conditions, ["x = -17", "x = 100"]);
}

#[test]
fn events_have_them_too() {
    let csv = "id,at,x\n1,2026-03-01,10;9\n1,2026-03-02,9;-1\n2,2026-03-01,9\n";
    let index = read(csv, &declared().events("at")).0;
    for query in ["DISTINCT(x) = 3", "DID(x > 9)", "COUNT(x BETWEEN -1 AND 9) = 2"] {
        assert_eq!(ids(&index, query), "1", "{query}");
    }
    let index =
        try_update(&index, "id,at,x\n2,2026-03-03,11;2\n", &by_id().events("at")).unwrap().0;
    let (events, mut found) =
        (index.select("*").unwrap().events("x > 9", &EventListing::new()), Vec::new());
    events.unwrap().write_to(&mut found, RowFormat::Csv).unwrap();
    let expected = "id,at,x\n1,2026-03-01,\"[9,10]\"\n2,2026-03-03,\"[2,11]\"\n";
    assert_eq!(str::from_utf8(&found).unwrap(), expected);
}
