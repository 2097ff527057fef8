//! Builds and updates that follow a schema.

use ewah::ingest::Options;
use ewah::{Schema, TagIndex};

use crate::{assert_stops, ids, read, try_read, try_update, values};

fn schema() -> Schema {
    let json = r#"{"id": {"name": "user"}, "attributes": [
        {"name": "zip", "kind": "category"},
        {"name": "spend", "kind": "decimal", "scale": 2},
        {"name": "age", "kind": "int"},
        {"name": "day", "kind": "date"},
        {"name": "likes", "kind": "category", "shape": "tags"}]}"#;
    serde_json::from_str(json).unwrap()
}

fn strict() -> Options {
    Options::new().schema(schema())
}

#[test]
fn the_index_has_exactly_the_schema_whatever_its_rows() {
    let files = ["AGE,user,zip\n1,1,10115", "user,zip,spend\n2,01067,3", "user", r#"{"user":3}"#];
    let parts = files.map(|file| read(file, &strict()).0);
    for part in &parts {
        assert_eq!(part.schema().unwrap(), schema());
    }
    let merged = TagIndex::merge(&parts).unwrap();
    assert_eq!(merged.schema().unwrap(), schema());
    assert_eq!([values(&merged, 2, "zip"), values(&merged, 2, "spend")], ["01067", "3.00"]);
}

#[test]
fn what_does_not_fit_is_named_in_a_build_and_in_an_update() {
    let (index, _) = read("user,age\n1,30", &strict());
    for (column, cell, expected) in [
        ("age", "1.5", "`1.5` in column `age` is not of kind int"),
        ("spend", "1.234", "`1.234` in column `spend` is not of kind decimal with 2 places"),
        ("spend", "1e+30", "kind decimal"),
        ("day", "2026-03-01 09:30", "kind date"),
    ] {
        let csv = format!("user,{column}\n1,\n2,{cell}");
        assert_stops(&csv, &strict(), 3, expected);
        let message = try_update(&index, &csv, &Options::new()).unwrap_err().to_string();
        assert!(message.starts_with("new.csv, line 3") && message.contains(expected), "{message}");
    }
    let extra = "user,agee\n1,2";
    for error in [try_read(extra, &strict()), try_update(&index, extra, &Options::new())] {
        let message = error.unwrap_err().to_string();
        assert!(message.contains("`agee`") && message.contains("did you mean `age`"), "{message}");
    }
    assert_eq!(read(extra, &strict().exclude(["agee"])).0.len(), 1);
    assert!(try_read("user,age\n1,2", &strict().list("age")).is_err());
}

#[test]
fn a_quoted_text_is_never_missing() {
    let csv =
        "user,zip,age,likes\n1,\"NULL\",\"\",\"[\"\"NULL\"\"]\"\n2,NULL,,NULL\n\"NULL\",\"\\N\",,";
    let (index, _) = read(csv, &strict());
    assert_eq!([ids(&index, "zip IS NULL"), ids(&index, "\"NULL\"")], ["2", "1"]);
    assert_eq!(ids(&index, "age IS NULL"), "1 2 NULL");
}

#[test]
fn a_numbered_schema_takes_ids_where_a_file_has_them() {
    let numbered = Options::new().schema(read("x\na", &Options::new()).0.schema().unwrap());
    assert_eq!(ids(&read("x\na\nb", &numbered).0, "*"), "1 2");
    assert_eq!(ids(&read("id,x\n7,a\n9,b", &numbered).0, "*"), "7 9");
}

#[test]
fn no_row_is_left_out_on_a_guess() {
    let csv = "user,age\nx,1\ny,2\nTotal,3";
    assert_stops(csv, &strict(), 4, "--last-row");
    assert_eq!(read(csv, &strict().last_row(ewah::ingest::LastRow::Skip)).0.len(), 2);
}
