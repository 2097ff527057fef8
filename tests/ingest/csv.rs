//! Quoting, line ends, headers, encodings and limits.

use std::io::{self, Read};

use ewah::ingest::{MAX_COLUMNS, MAX_RECORD_BYTES, Options, Reader};
use ewah::{Kind, Source, attr};

use crate::{assert_refused, ids, names, read, warnings};

#[test]
fn ways_to_save_one_table_give_the_same_index() {
    let clean = read("a,b\nx,1\ny z,2\n", &Options::new()).0;
    let utf16: Vec<u8> =
        "\u{feff}a,b\nx,1\ny z,2".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for csv in [
        b"a,b\nx,1\ny z,2".as_slice(),
        b"a,b\r\nx,1\r\ny z,2\r\n",
        b"a,b\rx,1\ry z,2\r",
        b"\xef\xbb\xbf\"a\",b\nx,1\ny z,2\n",
        b"\na,b\n\nx,1\n,\n  \ny z,2\n\n",
        b"a, b\n x , 1\n \"y z\" ,\"2\"",
        &utf16,
    ] {
        let index = read(csv, &Options::new()).0;
        assert!(index.as_bytes() == clean.as_bytes(), "{}", csv.escape_ascii());
    }
}

/// Enough rows that blocks end inside quotes, line ends and characters.
#[test]
fn random_cells_survive_and_keep_their_lines() {
    let pieces = ["a", "北", "\"", ",", "\n", "\r\n", " ", "😀"];
    for seed in 0..4 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let text = |_| (0..rng.usize(1..4)).map(|_| rng.choice(pieces).unwrap()).collect();
        let cells: Vec<String> = (0..60_000).map(text).collect();
        let mut csv = "n,x\r\n".to_owned();
        for cell in &cells {
            let is_plain = !cell.contains([',', '\n']) && !cell.trim().starts_with('"');
            let quoted = format!("\"{}\"", cell.replace('"', "\"\""));
            csv += &format!("5,{}\r\n", if is_plain { cell } else { &quoted });
        }
        let options = Options::new().kind("x", Kind::Exact);
        let index = read(&csv, &options).0;
        let mut rows = std::collections::BTreeMap::<_, Vec<_>>::new();
        cells
            .iter()
            .zip(1..)
            .for_each(|(cell, row)| rows.entry(cell).or_default().push(row.to_string()));
        for (cell, rows) in rows {
            assert_eq!(ids(&index, attr("x").eq(cell)), rows.join(" "), "{cell:?}");
        }
        let line = csv.matches('\n').count() + 1;
        assert_refused(csv + "5", &options, &format!("data.csv, line {line}: this row has 1 cell"));
    }
}

#[test]
fn malformed_files_are_refused_at_their_line() {
    for (csv, expected) in [
        (b"".as_slice(), "data.csv: there is no data"),
        (b"a,b\n1,2\n3\n", "data.csv, line 3: this row has 1 cell where the first has 2"),
        (b"a,b\n\"1\n\",2\n\n3,4,5\n", "data.csv, line 5: this row has 3 cells"),
        (b"a,b\n1,\"2\n3,4\n", "data.csv, line 2: the quote that opens here is not closed"),
        (b"a,b\n1,\"2\"\"", "data.csv, line 2: the quote that opens here is not closed"),
        (b"a,b\n1,\"2\n3,\"4\"\n", "data.csv, line 2: the quote that opens here closes on line 3"),
        (b"a,b\n1,2\n\"x\r\n\xe9\",3\n", "data.csv, line 4: the text is not valid UTF-8"),
        (b"a\n\xe5\x8c", "data.csv, line 2: the text is not valid UTF-8"),
    ] {
        assert_refused(csv, &Options::new(), expected);
    }
}

#[test]
fn every_column_gets_a_name_of_its_own() {
    let (index, summary) = read("a,,A,a_2, a ,column_2\n1,2,3,4,5,6\n", &Options::new());
    assert_eq!(names(&summary), ["a", "column_2_2", "A_3", "a_2", "a_4", "column_2"]);
    assert_eq!(summary.warnings.len(), 3);
    assert_eq!(ids(&index, "a_2 = 4 AND a_3 = 3"), "1");
}

#[test]
fn a_header_alone_is_an_empty_index() {
    let (index, summary) = read("a,b\n", &Options::new());
    assert_eq!((index.len(), names(&summary)), (0, vec!["a", "b"]));
}

#[test]
fn rows_of_empty_cells_are_reported() {
    let (_, summary) = read("a,b\nx,y\n,\n\n,\n", &Options::new());
    assert_eq!(warnings(&summary), ["data.csv, line 3: skipped 2 empty rows, starting here"]);
}

#[test]
fn a_repeated_header_of_any_length_shows_its_suffix() {
    for header in ["a".to_owned(), "a".repeat(500)] {
        let found = warnings(&read(format!("{header},{header},{header}\n"), &Options::new()).1);
        assert!(found[0].ends_with("`_2`") && found[1].ends_with("`_3`"), "{found:?}");
    }
}

#[test]
fn other_encodings_are_read_on_request() {
    let encoded = |label: &str| Options::new().encoding(label.parse().unwrap());
    assert_eq!(ids(&read(b"x\n\xb1\xb1\xbe\xa9\n", &encoded("gbk")).0, "x = 北京"), "1");
    assert_eq!(ids(&read(b"x\ncaf\xe9\n", &encoded("windows-1252")).0, "x = café"), "1");
    assert_eq!(ids(&read("\u{feff}x\ncafé\n", &encoded("gbk")).0, "x = café"), "1");
    assert_refused(b"x\na\n\xff\n", &encoded("gbk"), "data.csv, line 3: the text is not valid GBK");
    assert_refused(
        b"x\n\xff\n",
        &encoded("utf-8"),
        "data.csv, line 2: the text is not valid UTF-8",
    );
}

#[test]
fn endless_records_are_refused() {
    for (start, byte, expected) in [
        ("a\n", b'x', "endless, line 2: this record is over the limit of 16 MiB"),
        ("a\n\"", b'x', "endless, line 2: the quote that opens here is not closed"),
        ("a", b',', "endless, line 1: there are more than 65535 columns"),
    ] {
        let source = Source::reader("endless", start.as_bytes().chain(io::repeat(byte)));
        let message = Reader::new(&Options::new()).read([source]).err().unwrap().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn the_limits_are_exact() {
    let options = Options::new().no_header(true).columns(["column_1"]);
    let long = format!("a,{}", "x".repeat(MAX_RECORD_BYTES - 2));
    assert_eq!(read(format!("{long}\r\n"), &options).0.len(), 1);
    assert_refused(long + "x\n", &options, "data.csv, line 1: this record is over the limit");
    let wide = "a".to_owned() + &",".repeat(MAX_COLUMNS - 1);
    assert_eq!(read(&wide, &options).0.len(), 1);
    assert_refused(wide + ",", &options, "data.csv, line 1: there are more than");
}
