//! The files that rows are written as, read by other means.

use std::fs::{self, File};

use ewah::arrow::ParquetReader;
use ewah::batch::{Batch, Column, Values};
use ewah::index::{CsvWriter, RowFormat, RowOptions, Shape};
use ewah::{Kind, TagIndex, Value};
use fastrand::Rng;
use serde_json::value::RawValue;

use crate::model::{COLUMNS, Model};
use crate::rows_in;

fn models() -> impl Iterator<Item = Model> {
    (0..8).map(|seed| Model::random(60, seed % 2 == 0, &mut Rng::with_seed(seed)))
}

fn written(index: &TagIndex, format: RowFormat) -> String {
    let (rows, mut bytes) = (index.select("*").unwrap().rows(&RowOptions::new()).unwrap(), vec![]);
    rows.write_to(&mut bytes, format).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// RFC 4180, where a cell without quotes is trimmed, and missing if a database would take it so.
fn parse_csv(text: &str) -> Vec<Vec<Option<String>>> {
    let (mut lines, mut cells, mut cell) = (Vec::new(), Vec::new(), String::new());
    for c in text.chars() {
        if !matches!(c, ',' | '\n') || cell.matches('"').count() % 2 == 1 {
            cell.push(c);
            continue;
        }
        cells.push(match cell.trim() {
            "" | "NULL" | "\\N" | "0000-00-00" => None,
            quoted if quoted.starts_with('"') => {
                Some(quoted[1..quoted.len() - 1].replace("\"\"", "\""))
            }
            plain => Some(plain.to_owned()),
        });
        cell.clear();
        if c == '\n' {
            lines.push(std::mem::take(&mut cells));
        }
    }
    lines
}

fn parse_cell(text: Option<&str>, kind: Kind, shape: Shape) -> Vec<Value> {
    let Some(text) = text else { return Vec::new() };
    if (kind, shape) == (Kind::Int, Shape::List) {
        return serde_json::from_str::<Vec<i64>>(text)
            .unwrap()
            .into_iter()
            .map(Value::Int)
            .collect();
    }
    if shape != Shape::One {
        let items: Vec<String> = serde_json::from_str(text).unwrap();
        return items.iter().flat_map(|item| parse_cell(Some(item), kind, Shape::One)).collect();
    }
    vec![match kind {
        Kind::Flag => Value::Flag(text.parse().unwrap()),
        Kind::Int => Value::Int(text.parse().unwrap()),
        Kind::Decimal => Value::Decimal(text.parse().unwrap()),
        Kind::Float => Value::Float(text.parse().unwrap()),
        Kind::Date => Value::Date(text.parse().unwrap()),
        Kind::Time => Value::Time(text.parse().unwrap()),
        _ => text.into(),
    }]
}

#[track_caller]
fn check(lines: &[Vec<Option<String>>], model: &Model) {
    let rows = lines.iter().map(|line| {
        let cells = line[1..].iter().zip(COLUMNS);
        let cells = cells.map(|(text, (_, kind, shape))| parse_cell(text.as_deref(), kind, shape));
        (line[0].as_ref().unwrap().into(), cells.collect())
    });
    assert_eq!(Vec::from_iter(rows), model.rows());
}

#[test]
fn raw_csv_holds_every_cell() {
    for model in models() {
        let lines = parse_csv(&written(&model.index(), RowFormat::RawCsv));
        assert_eq!(lines[0][1..], COLUMNS.map(|column| Some(column.0.to_owned())));
        check(&lines[1..], &model);
    }
}

#[test]
fn json_lines_hold_every_cell() {
    for model in models() {
        let parse_line = |line: &str| {
            let object: std::collections::HashMap<String, &RawValue> =
                serde_json::from_str(line).unwrap();
            let cell = |name| match object[name].get() {
                "null" => None,
                json => Some(serde_json::from_str(json).unwrap_or_else(|_| json.to_owned())),
            };
            Vec::from_iter(["id"].into_iter().chain(COLUMNS.map(|column| column.0)).map(cell))
        };
        let text = written(&model.index(), RowFormat::JsonLines);
        check(&Vec::from_iter(text.lines().map(parse_line)), &model);
    }
}

#[test]
fn parquet_holds_every_cell() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows.parquet");
    for model in models() {
        let rows = model.index().select("*").unwrap().rows(&RowOptions::new()).unwrap();
        rows.save(&path, RowFormat::of_path(&path).unwrap()).unwrap();
        let reader = ParquetReader::open(File::open(&path).unwrap(), |_| true).unwrap();
        assert_eq!(rows_in(&Vec::from_iter(reader.map(Result::unwrap))), model.rows());
    }
}

#[test]
fn csv_guards_only_what_a_spreadsheet_would_run() {
    let cases = [
        (Some("=1+1"), "'=1+1"),
        (Some("+cmd"), "'+cmd"),
        (Some("-2+A1"), "'-2+A1"),
        (Some("@ann"), "'@ann"),
        (Some("\t=1"), "\"'\t=1\""),
        (Some("\r=1"), "\"'\r=1\""),
        (Some("=a,\"b\""), "\"'=a,\"\"b\"\"\""),
        (Some("+47 (22) 33-4.5"), "+47 (22) 33-4.5"),
        (Some("a=b"), "a=b"),
        (None, "\"\""),
    ];
    for (text, line) in cases {
        let column = Column::new("=x", Values::Texts([text].into_iter().collect()));
        let mut writer = CsvWriter::new(Vec::new());
        writer.write(&Batch::new(vec![column]).unwrap()).unwrap();
        assert_eq!(writer.finish().unwrap(), format!("'=x\n{line}\n").as_bytes(), "{text:?}");
    }
}

#[test]
fn a_damaged_index_leaves_the_file_as_it_was() {
    let mut builder = TagIndex::builder();
    for id in 0..20_000_u64 {
        builder.profile(id).unwrap().set("email", format!("user{id}@example.org")).unwrap();
    }
    let mut bytes = builder.build().unwrap().as_bytes().to_vec();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    let everyone = TagIndex::from_bytes(bytes).unwrap().select("*").unwrap();
    let rows = || everyone.rows(&RowOptions::new()).unwrap();
    assert_eq!(Vec::from_iter(rows().map(|batch| batch.is_ok())), [false]);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows.csv");
    fs::write(&path, "before").unwrap();
    let error = rows().save(&path, RowFormat::Csv).unwrap_err();
    assert!(matches!(error, ewah::index::WriteRowsError::Index(_)), "{error}");
    assert_eq!(fs::read(&path).unwrap(), b"before");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
