//! Sheets of `.xlsx` workbooks.

use std::io::Write;

use ewah::Kind;
use ewah::ingest::Options;
use flate2::{Compression, write::DeflateEncoder};
use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};

use crate::{assert_refused, ids, names, read, try_read};

/// A sheet of rows with `|` between their cells, whose numbers are written as numbers.
fn sheet(name: &str, rows: &[&str]) -> Worksheet {
    let mut sheet = Worksheet::new();
    sheet.set_name(name).unwrap();
    for (row, cells) in (0..).zip(rows) {
        for (column, cell) in (0..).zip(cells.split('|')) {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number).unwrap(),
                Err(_) => sheet.write(row, column, cell).unwrap(),
            };
        }
    }
    sheet
}

fn save(sheets: impl IntoIterator<Item = Worksheet>) -> Vec<u8> {
    let mut workbook = Workbook::new();
    for sheet in sheets {
        workbook.push_worksheet(sheet);
    }
    workbook.save_to_buffer().unwrap()
}

#[test]
fn cells_keep_their_types() {
    let rows = ["id|spend|code|vip|day|seen|at", "17850|1.234", "17851|0.30000000000000004"];
    let mut people = sheet("People", &rows);
    let format = |pattern| Format::new().set_num_format(pattern);
    for (row, code, serial) in [(1, "007", 46082.0), (2, "012", 46083.0)] {
        people.write(row, 2, code).unwrap();
        people.write(row, 3, row == 1).unwrap();
        people.write_with_format(row, 4, serial, &format("dd/mm/yy")).unwrap();
        let time = serial + f64::from(row - 1) * 0.75;
        people.write_with_format(row, 5, time, &format("m/d/yy h:mm")).unwrap();
        people.write_with_format(row, 6, 0.25, &format("h:mm")).unwrap();
    }
    let book = save([people]);
    for bytes in [crate::sources::gzip(&book), book] {
        let (index, summary) = read(bytes, &Options::new().id("id").decimal_comma(true));
        let kinds: Vec<_> = summary.columns.iter().map(|column| column.kind).collect();
        let expected =
            [Kind::Decimal, Kind::Category, Kind::Flag, Kind::Date, Kind::Time, Kind::Category];
        assert_eq!(kinds, expected);
        let first = "spend = 1.234 AND code = '007' AND vip AND day = 2026-03-01";
        assert_eq!(ids(&index, first), "17850");
        let second = "spend = 0.3 AND seen = '2026-03-02T18:00:00' AND at = '06:00:00'";
        assert_eq!(ids(&index, second), "17851");
    }
}

#[test]
fn titles_and_headers_follow_the_rules_of_csv() {
    for rows in [
        ["People", "", "name|age", "Al|31", "Bo|45"],
        ["People", "name|age", "Al|31", "name|age", "Bo|45"],
        ["", "||name||age", "||Al||31", "", "||Bo||45"],
    ] {
        let (index, summary) = read(save([sheet("A", &rows)]), &Options::new());
        assert_eq!((names(&summary), ids(&index, "age > 40")), (vec!["name", "age"], "2".into()));
    }
    let survey = save([sheet("A", &["Respondent|Pets", "|Cat|Dog", "11|Cat", "12||Dog"])]);
    assert_refused(&survey, &Options::new(), "data.csv, line 2: this row looks like a part");
    let two_rows = Options::new().header_rows(2.try_into().unwrap());
    assert_eq!(ids(&read(survey, &two_rows).0, "column_3 = Dog"), "2");

    let bare = save([sheet("A", &["1|Al", "2|Bo"])]);
    assert_refused(&bare, &Options::new(), "data.csv, line 1: this row may be the header");
    assert_eq!(ids(&read(bare, &Options::new().no_header(true)).0, "column_2 = Al"), "1");
}

#[test]
fn a_sheet_is_named_where_several_have_data() {
    let table = |name, row| sheet(name, &["name|age", row]);
    let mut hidden = table("Lists", "Cy|7");
    hidden.set_hidden(true);
    let one = save([sheet("Empty", &[]), table("March", "Al|31"), hidden]);
    assert_eq!(ids(&read(&one, &Options::new()).0, "age = 31"), "1");
    assert_eq!(ids(&read(&one, &Options::new().sheet("lists")).0, "age = 7"), "1");

    let two = save([table("March", "Al|31"), table("April", "Bo|45")]);
    let several = "data.csv: several sheets have data; choose one with --sheet: `March`, `April`";
    assert_refused(&two, &Options::new(), several);
    assert_refused(&two, &Options::new().sheet("May"), "data.csv: no sheet is named `May`");
    assert_refused(save([sheet("A", &[])]), &Options::new(), "data.csv: there is no data");
}

#[test]
fn a_formula_gives_its_result_and_an_error_stops() {
    let with_result = |result| {
        let mut people = sheet("A", &["name|age", "Al|31", "Bo"]);
        people.write(2, 1, Formula::new("B2+1").set_result(result)).unwrap();
        save([people])
    };
    assert_eq!(ids(&read(with_result("32"), &Options::new()).0, "age = 32"), "2");
    assert_eq!(ids(&read(with_result("#N/A"), &Options::new()).0, "age IS NULL"), "2");
    let failed = with_result("#DIV/0!");
    assert_refused(
        &failed,
        &Options::new(),
        "data.csv, line 3: column `age` has the error #DIV/0!",
    );
    assert_eq!(ids(&read(&failed, &Options::new().null("#DIV/0!")).0, "age IS NULL"), "2");
    assert_eq!(read(&failed, &Options::new().exclude(["age"])).1.rows, 2);
}

/// Written by openpyxl, with a column of dates and one of formulas without results.
#[test]
fn dates_may_count_from_1904() {
    let book = include_bytes!("writers/openpyxl-1904.xlsx");
    assert_refused(book, &Options::new(), "data.csv, line 2: column `next` has a formula");
    assert_eq!(ids(&read(book, &Options::new().exclude(["next"])).0, "day = 2026-03-01"), "1");
}

#[test]
fn a_far_cell_costs_no_more_than_a_near_one() {
    let mut sparse = sheet("A", &["name|age"]);
    for row in 1..200 {
        sparse.write(row, 1, row).unwrap();
    }
    sparse.write(1_048_575, 16_383, "far").unwrap();
    assert_eq!(ids(&read(save([sparse]), &Options::new()).0, "column_16384 = far"), "200");
}

#[test]
fn an_archive_that_unpacks_to_far_more_is_refused() {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(&[b' '; 1 << 20]).unwrap();
    let member = [b"PK\x03\x04", &[0; 26][..], &encoder.finish().unwrap()].concat();
    let book = [save([sheet("A", &["name", "Al"])]), member.repeat(100)].concat();
    assert_refused(book, &Options::new(), "data.csv: this workbook is over 1 GiB, or unpacks");
}

#[test]
fn a_shared_text_counts_for_each_cell_that_has_it() {
    let long = "x".repeat(32_000);
    let with_cells = |count| save([sheet("A", &[vec!["name"], vec![&long; count]].concat())]);
    assert_eq!(read(with_cells(100), &Options::new()).0.len(), 100);
    let error = try_read(with_cells(4000), &Options::new()).map(drop).unwrap_err();
    assert!(error.to_string().contains("unpacks"), "{error}");
}

#[test]
fn among_very_many_sheets_one_must_be_named() {
    let with_empty = |count| {
        let empty = (0..count).map(|number| sheet(&format!("S{number}"), &[]));
        save(empty.chain([sheet("People", &["name|age", "Al|31"])]))
    };
    assert_eq!(ids(&read(with_empty(31), &Options::new()).0, "age = 31"), "1");
    let error = try_read(with_empty(32), &Options::new()).map(drop).unwrap_err().to_string();
    assert!(error.contains("may have data") && error.ends_with("`S19` and 13 more"), "{error}");
    assert_eq!(ids(&read(with_empty(32), &Options::new().sheet("People")).0, "age = 31"), "1");
}

#[test]
fn damage_gives_the_right_rows_or_an_error() {
    let book = save([sheet("A", &["name|age", "Al|31", "Bo|45"])]);
    for at in (64..book.len()).step_by(23) {
        assert_refused(&book[..at], &Options::new(), "data.csv: this is not an .xlsx workbook");
        let mut damaged = book.clone();
        damaged[at] ^= 0x10;
        if let Ok((index, _)) = try_read(damaged, &Options::new()) {
            assert_eq!(
                ids(&index, "name = Al AND age = 31 OR name = Bo AND age = 45"),
                "1 2",
                "{at}"
            );
        }
    }
}
