//! What other programs write.

use std::fs;
use std::path::Path;

use ewah::Source;
use ewah::ingest::{Options, Reader};

use super::{Squeeze, check};

#[test]
fn every_sample_builds_as_one_index_does() {
    let mut built = 0;
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap() {
        let path = entry.unwrap().path();
        let mut all_options = vec![Options::new()];
        if let Ok((_, summary)) = Reader::new(&Options::new()).read([&path]) {
            let names = Vec::from_iter(summary.columns.iter().map(|column| &column.name));
            all_options.push(Options::new().id(names[0]));
            all_options
                .push(Options::new().id(names[0]).tags(names[names.len() - 1]).last_wins(true));
        }
        for options in &all_options {
            for squeeze in Squeeze::some() {
                let outcome =
                    check(|| vec![Source::path(&path)], options, squeeze, &format!("{path:?}"));
                built += usize::from(outcome.is_ok());
            }
        }
    }
    assert!(built > 200, "{built}");
}

#[test]
fn a_workbook_and_a_file_without_rows_build() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["id", "spend"]).unwrap();
    for row in 1..8 {
        sheet.write_row(row, 0, [f64::from(row), f64::from(row) / 4.0]).unwrap();
    }
    for bytes in [book.save_to_buffer().unwrap(), b"id,spend\n".to_vec()] {
        for squeeze in Squeeze::some() {
            check(
                || super::files(std::slice::from_ref(&bytes)),
                &Options::new().id("id"),
                squeeze,
                "",
            )
            .unwrap();
        }
    }
}
