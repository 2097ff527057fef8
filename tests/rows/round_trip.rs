//! An index's rows, built again with its schema, are the same index.

use std::process::Command;

use ewah::index::{RowFormat, RowOptions};
use ewah::ingest::{Options, Reader};
use ewah::{Source, TagIndex};
use fastrand::Rng;

use crate::model::Model;
use crate::{batches, rows_in};

fn written(index: &TagIndex, format: RowFormat) -> Vec<u8> {
    let mut bytes = Vec::new();
    let rows = index.select("*").unwrap().rows(&RowOptions::new()).unwrap();
    rows.write_to(&mut bytes, format).unwrap();
    bytes
}

#[track_caller]
fn assert_rebuilds(index: &TagIndex, file: &[u8], label: &str) {
    let options = Options::new().schema(index.schema().unwrap());
    let built = Reader::new(&options).read([Source::reader("rows", file)]);
    let (again, _) = built.unwrap_or_else(|error| panic!("{label}: {error}"));
    again.verify().unwrap();
    assert_eq!(again.schema().unwrap(), index.schema().unwrap(), "{label}");
    let [found, expected] =
        [&again, index].map(|it| rows_in(&batches(it, "*", &RowOptions::new())));
    for (found, expected) in found.iter().zip(&expected) {
        assert_eq!(found, expected, "{label}");
    }
    assert_eq!(found.len(), expected.len(), "{label}");
}

#[test]
fn every_format_gives_the_index_back() {
    for seed in 0..30 {
        let (rng, has_text_ids) = (&mut Rng::with_seed(seed), seed % 2 == 1);
        let mut model = Model::random(rng.usize(1..80), has_text_ids, rng);
        let mut edit = model.edit(&model.index(), has_text_ids, rng).edit();
        edit.tag_matching("saved, \"tag\"", "vip").unwrap();
        let index = edit.apply().unwrap();
        for format in [RowFormat::RawCsv, RowFormat::JsonLines, RowFormat::Parquet] {
            assert_rebuilds(&index, &written(&index, format), &format!("seed {seed}, {format:?}"));
        }
    }
}

#[test]
fn rows_that_look_like_something_else_come_back() {
    let json = r#"{"k":"k","n":1,"t":"t"} {"k":"2.0","n":2,"t":""} {"k":"NA","n":3,"t":"-"}"#;
    let options = Options::new().id("k").kind("k", ewah::Kind::Exact);
    let (index, _) = Reader::new(&options).read([Source::reader("rows", json.as_bytes())]).unwrap();
    for format in [RowFormat::RawCsv, RowFormat::JsonLines, RowFormat::Parquet] {
        assert_rebuilds(&index, &written(&index, format), &format!("{format:?}"));
    }
}

#[test]
#[ignore = "needs Python with duckdb"]
fn duckdb_reads_our_parquet_and_csv_to_the_same_rows() {
    let folder = tempfile::tempdir().unwrap();
    let index = Model::random(200, true, &mut Rng::with_seed(1)).index();
    for (name, format) in [("ours.csv", RowFormat::RawCsv), ("ours.parquet", RowFormat::Parquet)] {
        std::fs::write(folder.path().join(name), written(&index, format)).unwrap();
    }
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/rows/through_duckdb.py");
    assert!(Command::new("python3").arg(script).current_dir(&folder).status().unwrap().success());
    for name in ["from-csv.parquet", "from-parquet.parquet"] {
        assert_rebuilds(&index, &std::fs::read(folder.path().join(name)).unwrap(), name);
    }
}
