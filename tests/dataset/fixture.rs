//! A dataset of format 1, which every later release must read and edit. `version-1/make.sh` made it.

use std::fs;
use std::path::Path;

use ewah::index::{EventListing, RowFormat, RowOptions, Rows};
use ewah::{Dataset, IndexError};

const SHOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/dataset/version-1/shop");

fn sorted_lines(rows: Rows) -> Vec<String> {
    let mut csv = Vec::new();
    rows.write_to(&mut csv, RowFormat::Csv).unwrap();
    let mut lines = Vec::from_iter(str::from_utf8(&csv).unwrap().lines().map(String::from));
    lines.sort();
    lines
}

#[test]
fn its_manifest_has_every_field() {
    let manifest = fs::read_to_string(format!("{SHOP}/manifests/version-000000000004.json"));
    let manifest = manifest.unwrap();
    for field in [
        r#""last_vacuum": 3"#,
        r#""file": null"#,
        "empty_attributes",
        "empty_event_columns",
        "has_saved_tags",
        "has_text_ids",
    ] {
        assert!(manifest.contains(field), "{field}");
    }
}

#[test]
fn it_reads_as_it_was_written() {
    let shop = Dataset::open(SHOP).unwrap();
    shop.verify().unwrap();
    assert_eq!((shop.version(), shop.part_count(), shop.len()), (Some(4), 6, 6));
    let everyone = shop.select("*").unwrap();
    let columns = RowOptions::new().columns(["city", "age", "interests"]);
    assert_eq!(
        sorted_lines(everyone.rows(&columns).unwrap()),
        [
            r#"1001,Oslo,31,"[""golf"",""jazz""]""#,
            r#"1002,Bergen,,"[""jazz""]""#,
            "1003,Oslo,45,",
            r#"1004,Lima,,"[""golf""]""#,
            r#"Ada@Example.org,,28,"[""jazz""]""#,
            "a-12,Oslo,,",
            "user,city,age,interests",
        ]
    );
    assert_eq!(
        sorted_lines(everyone.events("*", &EventListing::new()).unwrap()),
        [
            "1001,2026-03-01T09:30:00Z,19.99",
            "1001,2026-03-02T10:00:00Z,5.01",
            "Ada@Example.org,2026-03-02T11:00:00Z,",
            "user,time,amount",
        ]
    );
    // Each id is looked for only in the part that the partition function gives.
    for id in ["1001", "1002", "1003", "1004", "ADA@example.org", "a-12"] {
        assert_eq!(shop.select("vip").unwrap().contains(id).unwrap(), id == "1003");
        assert!(shop.profile(id).unwrap().is_some(), "{id}");
    }
}

#[test]
fn a_copy_of_it_takes_an_edit() {
    let copy = tempfile::tempdir().unwrap();
    fs::create_dir(copy.path().join("manifests")).unwrap();
    for folder in ["", "manifests"] {
        for entry in fs::read_dir(Path::new(SHOP).join(folder)).unwrap().map(Result::unwrap) {
            if entry.path().is_file() {
                let bytes = fs::read(entry.path()).unwrap();
                fs::write(copy.path().join(folder).join(entry.file_name()), bytes).unwrap();
            }
        }
    }
    Dataset::change(copy.path(), |old| -> Result<_, IndexError> {
        let mut edit = old.edit();
        edit.delete(1001).profile(1005).set("city", "Oslo");
        edit.apply()
    })
    .unwrap();
    let shop = Dataset::open(copy.path()).unwrap();
    shop.verify().unwrap();
    let in_oslo = shop.select("city = Oslo").unwrap().count();
    assert_eq!((shop.version(), in_oslo, shop.event_count()), (Some(5), 3, 1));
}
