//! Files as people save them give the values of a clean one, or a message that says what is open.

use ewah::Kind::{self, Category, Date, Decimal, Int, Time};
use ewah::ingest::Options;

use crate::{assert_refused, ids, names, read, warnings};

/// A file whose one column `x` has these cells, which are separated by `|`.
fn column(cells: &str) -> String {
    cells.split('|').fold("x\n".to_owned(), |csv, cell| format!("{csv}\"{cell}\"\n"))
}

fn format(pattern: &str) -> Options {
    Options::new().date_format(pattern.parse().unwrap())
}

/// Checks that `cells` are of `kind`, and that each equals its counterpart in `values`.
#[track_caller]
fn assert_values(options: &Options, cells: &str, kind: Kind, values: &str) {
    let (index, summary) = read(column(cells), options);
    assert_eq!(summary.columns[0].kind, kind, "{cells}");
    let values: Vec<_> = values.split('|').collect();
    for value in &values {
        let rows = (1..).zip(&values).filter(|(_, other)| *other == value);
        let rows: Vec<_> = rows.map(|(row, _)| row.to_string()).collect();
        assert_eq!(ids(&index, format!("x = '{value}'")), rows.join(" "), "{cells}: {value}");
    }
}

#[test]
fn delimiters_and_titles_are_found() {
    let table = "name~city~age\n\"Li, \"\"A\"\"\"~a;b|c~31\nBo~\"x\ny\"~45\nCy~Oslo~7\n";
    let table = table.replace("a;b|c", "\"a;b|c\"");
    let clean = read(table.replace('~', ","), &Options::new()).0;
    let titles = [
        "Customers\n",
        "Customers~~\n",
        "Customers, March 2026\n\n",
        "\n\"Two\nlines\"\nExported:~2026-03-01\n~~\n",
    ];
    for (delimiter, line_end) in [(",", "\n"), (";", "\r\n"), ("\t", "\r"), ("|", "\n")] {
        for above in ["", "sep=~\n"].into_iter().chain(titles) {
            let csv = (above.replace('\n', line_end) + &table).replace('~', delimiter);
            let (index, summary) = read(&csv, &Options::new());
            assert!(index.as_bytes() == clean.as_bytes(), "{csv}");
            assert_eq!(summary.warnings.len(), usize::from(titles.contains(&above)), "{csv}");
            let line = above.matches('\n').count() + 6;
            assert_refused(csv + "z", &Options::new(), &format!("data.csv, line {line}: this row"));
        }
    }
}

#[test]
fn other_marks_in_cells_are_not_taken_for_the_delimiter() {
    for (csv, expected) in [
        ("a;b\n1,5;2,5\n3,5;4,5\n", ["a", "b"]),
        ("a;b, c\nx;1,5\n", ["a", "b, c"]),
        ("a,b\nx,p|q|r\ny,p|q|s\nz,p|q|t\n", ["a", "b"]),
        ("a\tb\nLi, A\tx\nBo, B\ty\n", ["a", "b"]),
    ] {
        assert_eq!(names(&read(csv, &Options::new()).1), expected);
    }
}

#[test]
fn a_header_is_not_taken_for_a_title() {
    let csv = "tags\na;b\nc;d\n";
    crate::assert_stops(csv, &Options::new(), 1, "--no-title");
    for options in [Options::new().no_title(true), Options::new().list("Tags")] {
        assert_eq!(read(csv, &options).1.rows, 2);
    }
    let two_rows = "Person,,Sales,\nname,city,count,sum\nBo,Oslo,2,9.5\n";
    assert_eq!(names(&read(two_rows, &Options::new()).1), ["name", "city", "count", "sum"]);
    for csv in [",a\n1,x\n2,y\n", "a,,\n1,2,3\n4,5,6\n"] {
        assert_eq!(read(csv, &Options::new()).1.rows, 2, "{csv}");
    }
    for csv in ["a,b\nx,y,z\nu,v,w\n", "a\n1,5\n2,5\n"] {
        assert_refused(csv, &Options::new(), "data.csv, line 2: this row has");
    }
}

#[test]
fn a_column_settles_its_decimal_mark() {
    for (cells, kind, values) in [
        ("1,234|2,5", Decimal, "1.234|2.5"),
        ("1,234|2.5", Decimal, "1234|2.5"),
        ("1,234|0,125", Decimal, "1.234|0.125"),
        ("1.234|-2,5|1,5e3", Decimal, "1234|-2.5|1500"),
        ("1,234|1,234,567|12,34,568", Int, "1234|1234567|1234568"),
        ("1.234|1.234.567", Int, "1234|1234567"),
        ("1.234|5.678", Decimal, "1.234|5.678"),
        ("1 234|2\u{a0}345|3\u{202f}456|4'567|−5’678", Int, "1234|2345|3456|4567|-5678"),
        ("(1,234.50)|12.25-|１２．５", Decimal, "-1234.5|-12.25|12.5"),
        ("1 234,567|7", Decimal, "1234.567|7"),
    ] {
        assert_values(&Options::new(), cells, kind, values);
    }
    for cells in [
        "(1)",
        "18-",
        "(-1.5)",
        "1,2,3",
        "12 34",
        "030 123 456",
        "+49 123 456",
        "1.2.3",
        "10.0.0.1",
        "1 234'567",
    ] {
        assert_values(&Options::new(), cells, Category, &cells.replace('\'', "''"));
    }
}

#[test]
fn dates_and_times_are_read_as_usually_spelled() {
    let new = Options::new();
    for cell in "2026/3/1|2026.03.01|2026-3-1|2026年3月1日|2026년 3월 1일|1 Mar 2026|01-MAR-2026|\
        Mar 1, 2026|March 1st, 2026|Sunday, 1 March 2026|2026-Mar-01|２０２６／３／１"
        .split('|')
    {
        assert_values(&new, cell, Date, "2026-03-01");
        for clock in "21:05|9:05 PM|9:05:00 p.m.|下午9:05|21时05分|21:05:00.000 UTC|\
            22:05 +0100|16:05:00-05:00|23:05 GMT+2"
            .split('|')
        {
            assert_values(&new, &format!("{cell} {clock}"), Time, "2026-03-01T21:05:00Z");
        }
    }
    assert_values(&new, "01/02/2026|13.2.2026", Date, "2026-02-01|2026-02-13");
    assert_values(&new, "01/02/2026|2-13-2026", Date, "2026-01-02|2026-02-13");
    assert_values(&new, "01/01/2026|2026-05-06", Date, "2026-01-01|2026-05-06");
    let cells = "1/2/2026 12:30 AM|1/13/2026 12:30 PM";
    assert_values(&new, cells, Time, "2026-01-02T00:30:00Z|2026-01-13T12:30:00Z");
    for cell in ["2026/2/30", "1.2.10", "4711-1-2", "1, 2, 2026", "2026/3/1 9:30 CST", "9:30"] {
        assert_values(&new, cell, Category, cell);
    }
}

#[test]
fn an_ambiguous_column_is_refused_and_each_flag_settles_it() {
    let (point, comma) = (Options::new().decimal_point(true), Options::new().decimal_comma(true));
    for (cells, options, kind, values) in [
        ("7|1,234", point, Int, "7|1234"),
        ("7|1,234", comma, Decimal, "7|1.234"),
        ("2026-05-06|01/02/2026", format("%d/%m/%Y"), Date, "2026-05-06|2026-02-01"),
        ("1.1.2026|1.2.2026", format("%m/%d/%Y"), Date, "2026-01-01|2026-01-02"),
        (
            "1/1/2026 0:30|1/2/2026 9:30",
            format("%d/%m/%Y"),
            Time,
            "2026-01-01T00:30|2026-02-01T09:30",
        ),
        ("2026-05-06|01/02/03", format("%d/%m/%y"), Date, "2026-05-06|2003-02-01"),
        ("2026-05-06|01/02/03", format("%m/%d/%y"), Date, "2026-05-06|2003-01-02"),
        ("2026-05-06|01.02.03", format("%y/%m/%d"), Date, "2026-05-06|2001-02-03"),
        ("2026-05-06|1-Mar-99", format("%d/%m/%y"), Date, "2026-05-06|1999-03-01"),
        ("7|1,234", Options::new().kind("x", Category), Category, "7|1,234"),
    ] {
        let (_, value) = cells.split_once('|').unwrap();
        let expected = format!("data.csv, line 3: `{value}` in column `x` is ambiguous");
        assert_refused(column(cells), &Options::new(), &expected);
        assert_values(&options, cells, kind, values);
    }
    let expected = "data.csv, line 2: `1.234` in column `b` is ambiguous";
    assert_refused("a;b\nx;1.234\n", &Options::new(), expected);
    assert_refused("a;b\nx;1.234\n", &Options::new().kind("b", Int), expected);
    assert_values(&Options::new(), "1,234|many|few", Category, "1,234|many|few");
}

#[test]
fn what_a_column_settled_is_kept_for_later_input() {
    let (index, _) = read("n;day\n2,5;2/13/2026\n", &Options::new());
    let stored = Options::stored_in(&index).unwrap().unwrap();
    let (later, _) = read("N;Day\n1.234;1/2/2026\n", &stored);
    assert_eq!(ids(&later, "n = 1234 AND day = 2026-01-02"), "1");
    let (later, _) = read("n,day\n1.5,13/2/2026\n", &stored);
    assert_eq!(ids(&later, "n = 1.5 AND day = 2026-02-13"), "1");
}

#[test]
fn what_keeps_a_column_from_its_kind_is_reported() {
    for (cells, expected) in [
        ("1.5|2.5|3,5|4,5", "line 4: column `x` is a category, not decimal, because `3,5` has"),
        ("13/2/2026|2/13/2026", "line 3: column `x` is a category, not date, because `2/13/2026`"),
        ("1,5|2,5|soon", "line 4: column `x` is a category, not decimal, because of 1 cell"),
        ("2/13/2026|2/14/2026|soon", "line 4: column `x` is a category, not date, because of 1"),
    ] {
        let found = warnings(&read(column(cells), &Options::new()).1);
        assert!(found.len() == 1 && found[0].contains(expected), "{found:?}");
    }
}

#[test]
fn times_are_cut_to_microseconds_with_a_warning() {
    let cells = "2026-03-01T09:30:00.100000000Z|2026-03-01T09:30:00.123456789Z";
    let values = "2026-03-01T09:30:00.1Z|2026-03-01T09:30:00.123456Z";
    assert_values(&Options::new(), cells, Time, values);
    let found = warnings(&read(column(cells), &Options::new()).1);
    assert!(found[0].starts_with("data.csv, line 3: times in column `x` were cut"), "{found:?}");
}

#[test]
fn malformed_utf16_is_refused_at_its_line() {
    let units: Vec<u16> = "\u{feff}x\na\nb".encode_utf16().chain([0xd800, 0x63]).collect();
    for (name, to_bytes) in [("LE", u16::to_le_bytes as fn(_) -> _), ("BE", u16::to_be_bytes)] {
        let bytes: Vec<u8> = units.iter().copied().flat_map(to_bytes).collect();
        let expected = format!("data.csv, line 3: the text is not valid UTF-16{name}");
        assert_refused(&bytes, &Options::new(), &expected);
        assert_refused(&bytes[..bytes.len() - 3], &Options::new(), &expected);
    }
}
