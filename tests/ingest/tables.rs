//! Tables as other programs lay them out: titles, header rows, quoting, alignment and joins.

use ewah::ingest::{Options, Quoting};
use ewah::{Kind, attr};

use crate::{assert_refused, ids, names, read, try_read};

fn case(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/cases/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn header_rows(count: usize) -> Options {
    Options::new().header_rows(count.try_into().unwrap())
}

/// Checks that `text` gives the same columns and profiles as the plain CSV `clean`.
#[track_caller]
fn assert_reads_as(text: &str, options: &Options, clean: &str) {
    let (index, summary) = try_read(text, options).unwrap_or_else(|it| panic!("{text:?}: {it}"));
    let (expected, expected_summary) = read(clean, &header_rows(1).no_title(true));
    assert_eq!(summary.columns, expected_summary.columns, "{text:?}");
    assert_eq!(index.len(), expected.len(), "{text:?}");
    for row in 1..=index.len() {
        let [found, wanted] = [&index, &expected].map(|it| format!("{:?}", it.profile(row)));
        assert_eq!(found, wanted, "{text:?}");
    }
}

#[track_caller]
fn assert_stops(text: &str, options: &Options, line: u64, way_out: &str) {
    let Err(error) = try_read(text, options) else { panic!("{text:?} was read") };
    assert_eq!(error.location().unwrap().line, Some(line), "{text:?}: {error}");
    assert!(error.message_in(crate::FLAGS).contains(way_out), "{text:?}: {error}");
}

#[test]
fn the_three_header_rows_of_qualtrics_are_known() {
    let text = case("qualtrics.csv");
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let clean = lines[0].to_owned() + &lines[3..].concat();
    assert_reads_as(&text, &Options::new(), &clean);
    assert_reads_as(&text, &header_rows(3), &clean);
    assert_reads_as(&text.replace(lines[1], ""), &Options::new(), &clean);
    assert_eq!(ids(&read(text, &Options::new()).0, "Q1 >= 30"), "2 3");
}

#[test]
fn a_second_header_row_needs_saying() {
    for (first, second, data) in [
        ("StartDate,Progress,Q1", "Start Date,Progress,Your city?", "2026-03-01,40,Oslo"),
        ("Respondent,Pets,,,", ",Cat,Dog,Fish,Bird", "11,Cat,,,\n12,,Dog,,Bird"),
        ("Respondent,Age,City", ",Response,Open-Ended Response", "11,31,Oslo"),
        ("Respondent,Rate us,", ",1,2", "11,1,\n12,,2"),
        ("name,weight,height", ",kg,cm", "Al,70,180\nBo,60,170"),
        ("name,weight,share", ",-,%", "Al,70,1\nBo,60,2"),
        ("id,name", "--,----", "1,Al"),
    ] {
        let text = format!("{first}\n{second}\n{data}\n");
        assert_stops(&text, &Options::new(), 2, "--header-rows N");
        assert_reads_as(&text, &header_rows(2), &format!("{first}\n{data}"));
        assert_eq!(read(&text, &header_rows(1)).1.rows as usize, 1 + data.lines().count());
    }
    assert_reads_as("a,b\n,\n1,2\n", &header_rows(2), "a,b\n1,2");
}

#[test]
fn an_unusual_first_profile_is_not_a_header() {
    for text in [
        "name,age\nAl,unknown\nBo,31\nCy,45",
        "name,age,weight\nAl,NA,n/a\nBo,31,70\nCy,45,80",
        "age,city\n,Oslo\n31,Rome\n45,Oslo",
        ",age,city\nAl,,Oslo\nBo,31,Rome\nCy,45,Oslo",
        "#,name\n1,Al\n2,Bo\n3,Cy",
        "#,name\n#1,Al\n#2,Bo\n#3,Cy",
        "#id,name\na,Al\nb,Bo\nc,3",
        "# of orders,name\n1,Al\n2,Bo\n3,Cy",
        "country,2025,2026\nPeru,2,3\nChad,4,5\nFiji,6,7",
        "id,1,2\n7,2,3\n8,2,3\n9,2,3",
    ] {
        assert_eq!(read(text, &Options::new()).1.rows, 3, "{text}");
    }
}

#[test]
fn a_first_row_that_may_be_a_profile_needs_saying() {
    for text in [
        "1,ann,x\n2,bob,y",
        "ann,Oslo,31\nbob,Rome,45",
        "ann,1990\nbob,1985",
        "ann@example.com\nbob@example.com",
        "ann,2026-03-01T08:00:00Z\nbob,2026-03-02T08:00:00Z",
    ] {
        assert_stops(text, &Options::new(), 1, "--no-header if it is a profile, or else --header");
        assert_eq!(read(text, &Options::new().no_header(true)).1.rows, 2);
        assert_eq!(read(text, &Options::new().header(true)).1.rows, 1);
    }
}

#[test]
fn comments_above_the_header_are_skipped() {
    let table = "Country,Users\nNorway,5\nPeru,7\n";
    assert_reads_as(&case("ga4.csv"), &Options::new(), table);
    for comments in ["# Acme, Inc\n", "# a\n# \"b\n\n# March 1, 2026\n", &"#x\n".repeat(50)] {
        assert_reads_as(&format!("{comments}{table}"), &Options::new(), table);
    }
    assert_reads_as(&format!("```csv\n{table}```\n"), &Options::new(), table);
    assert_reads_as("##v=4\n#chrom,pos\nx,1\n", &Options::new(), "#chrom,pos\nx,1");
    let report = format!("# One\n{table}\n# Two\nCity,Users\nOslo,3\n");
    for options in [Options::new(), Options::new().pad_rows(true)] {
        assert_stops(&report, &options, 6, "may start another table");
    }
}

#[test]
fn a_title_that_may_be_the_header_needs_saying() {
    for text in ["tags\na;b\nc;d\n", "People,\nname,city\nAl,Oslo\n"] {
        assert_stops(
            text,
            &Options::new(),
            1,
            "--header if the header is on line 2, or --no-title",
        );
        assert_eq!(read(text, &Options::new().header(true)).1.rows, 1);
        assert_eq!(read(text, &Options::new().no_title(true)).1.rows, 2);
    }
    assert_eq!(read("People\nname,city\nAl,Oslo\n", &Options::new().id("name")).1.rows, 1);
}

/// Long enough that blocks end inside the repeats.
#[test]
fn joined_files_are_read_as_one() {
    let qualtrics = "id,x\nId,Why?\n{'ImportId':1},{'ImportId':2}\n";
    for (first, later) in [
        ("id,x\n", "id,x\n"),
        ("id,x\n", "\u{feff}id,x\r\n"),
        ("\"id\",\"x\"\n", "\u{feff}\"id\",\"x\"\n"),
        ("sep=,\nid,x\n", "\u{feff}sep=,\nid,x\n"),
        ("March\n\nid,x\n", "\u{feff}April\n\nid,x\n"),
        ("People,\n,\nid,x\n", "People,\n,\nid,x\n"),
        ("# From 1\n# To 2\nid,x\n", "# From 3\n# To 4\nid,x\n"),
        (qualtrics, qualtrics),
    ] {
        let mut text = first.to_owned();
        for id in 0..30_000 {
            text += &format!("{id},{}\n{}", id % 2, if id % 3 == 0 { later } else { "" });
        }
        let (index, summary) = read(&text, &Options::new());
        assert_eq!((summary.rows, summary.columns[0].kind), (30_000, Kind::Int), "{later:?}");
        assert_eq!(index.select("id < 100").unwrap().count(), 100);
        let line = text.lines().count() as u64 + 1;
        assert_stops(&(text + "1,2,3"), &Options::new(), line, "3 cells");
    }
}

#[test]
fn a_join_never_costs_a_profile() {
    assert_stops("id,x\n1,a\nx,id\nb,2\n", &Options::new(), 3, "one by one");
    assert_stops("People,,\nid,x,y\n1,a,b\n2,,\nid,x,y\n3,c,d\n", &Options::new(), 4, "one by one");
    assert_stops("id,x\nId,X\n1,a\nid,x\n2,b\n", &header_rows(2), 4, "one by one");
    assert_eq!(read("id,x\n1,a\nid,a\nx,x\n", &Options::new()).1.rows, 3);
    assert_eq!(read("word\na\nword\n\u{feff}word\n", &Options::new()).1.rows, 2);
    assert_eq!(read("user\na\nuser\nb\n", &Options::new().id("user")).1.rows, 2);
}

#[test]
fn dumps_name_their_quoting() {
    let (copy, bare) = (case("copy.tsv"), Options::new().no_header(true));
    assert_stops(&copy, &bare, 1, "--quoting none");
    for (quoting, rows) in [(Quoting::None, 4), (Quoting::Backslash, 4), (Quoting::Csv, 2)] {
        assert_eq!(read(&copy, &bare.clone().quoting(quoting)).1.rows, rows);
    }
    assert_eq!(read("a\tb\n1\t\"two\nlines\"\n", &Options::new()).1.rows, 1);
    assert_eq!(read("a\tb\tc\n1\t\"two\nlines\"\t3\n", &Options::new()).1.rows, 1);
    assert_stops("a\tb\n1\t\\N\n2\tx\\ty\n", &Options::new(), 3, "--quoting backslash");

    let mysql = case("backslash.csv");
    assert_stops(&mysql, &Options::new(), 2, "--quoting backslash");
    let clean = mysql.replace("\\\"", "\"\"");
    assert_reads_as(&mysql, &Options::new().quoting(Quoting::Backslash), &clean);
}

#[test]
fn escaped_cells_survive_and_keep_their_lines() {
    let postgres = |cell: &str| cell.replace('\t', "\\t").replace('\n', "\\n");
    let mysql = |cell: &str| cell.replace(',', "\\,").replace('\n', "\\\n").replace('"', "\\\"");
    let enclosed = |cell: &str| format!("\"{}\"", cell.replace('"', "\\\"").replace('\n', "\\\n"));
    type Escape = fn(&str) -> String;
    let writers: [(char, Escape); 3] = [('\t', postgres), (',', mysql), (',', enclosed)];
    let parts = ["n", "北", "\"", ",", "\t", "\n", "\\"];
    for (delimiter, write) in writers {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut counts = std::collections::BTreeMap::<String, u64>::new();
        let mut text = format!("n{delimiter}x\n5{delimiter}\\N\n");
        for _ in 0..30_000 {
            let mut cell: String = (0..3).map(|_| rng.choice(parts).unwrap()).collect();
            cell.insert(if cell.starts_with(['\t', '\n']) { 0 } else { cell.len() }, 'z');
            text += &format!("5{delimiter}{}\n", write(&cell.replace('\\', "\\\\")));
            *counts.entry(cell).or_default() += 1;
        }
        let options = Options::new().quoting(Quoting::Backslash).kind("x", Kind::Exact);
        let index = read(&text, &options).0;
        assert_eq!(ids(&index, "x IS NULL"), "1");
        for (cell, count) in counts {
            assert_eq!(index.select(attr("x").eq(&cell)).unwrap().count(), count, "{cell:?}");
        }
        let line = text.lines().count() as u64 + 1;
        assert_stops(&(text + "5"), &options, line, "1 cell");
    }
}

#[test]
fn short_rows_are_padded_on_request() {
    let (text, padded) = (case("short.csv"), Options::new().pad_rows(true));
    assert_stops(&text, &Options::new(), 2, "--pad-rows");
    assert_reads_as(&text, &padded, "id,name,city\n1,Al,\n2,Bo,Rome");
    assert_stops("a,b\n1\n1,2,3\n", &padded, 3, "3 cells");
    assert_reads_as("1\n2,x\n3,y", &padded.no_header(true), "column_1,column_2\n1,\n2,x\n3,y");
}

#[test]
fn padding_cannot_make_billions_of_cells_of_a_small_file() {
    let header = Vec::from_iter((0..10_000).map(|column| format!("c{column}"))).join(",");
    let padded = Options::new().pad_rows(true);
    let with_rows = |rows| try_read(format!("{header}\n{}", "1\n".repeat(rows)), &padded);
    assert_eq!(with_rows(100).unwrap().0.len(), 100);
    let error = with_rows(400_000).map(drop).unwrap_err();
    assert!(error.to_string().contains("lacks nearly all its cells"), "{error}");
}

#[test]
fn aligned_columns_are_split_on_request() {
    let whitespace = Options::new().delimiter("whitespace".parse().unwrap());
    let text = case("aligned.txt");
    assert_stops(&text, &Options::new(), 1, "--delimiter whitespace");
    assert_eq!(names(&read(&text, &whitespace).1), ["customer", "date", "amount"]);
    let text = " a \t b  c \r\n  \n1\t\"x  y\"   \"\"\r\n 2 5'10\" z";
    assert_reads_as(text, &whitespace, "a,b,c\n1,x  y,\n2,5'10\",z");
    assert_refused("a b\n1 x y", &whitespace, "data.csv, line 2: this row has 3 cells");
    let one_column = Options::new().delimiter(",".parse().unwrap());
    assert_eq!(names(&read("full  name\nAl B\n", &one_column).1), ["full  name"]);
    let stored = Options::stored_in(&read(text, &whitespace).0).unwrap().unwrap();
    assert_eq!(names(&read("x  y\n1 2", &stored).1), ["x", "y"]);
}

#[test]
fn hives_delimiter_is_found() {
    assert_reads_as("a\x01b\nx, y\x01\\N\nz\x012\n", &Options::new(), "a,b\n\"x, y\",\nz,2");
}

#[test]
fn no_text_causes_a_panic() {
    let parts =
        ["a", "1", "é", "#", "# ", ",", "\t", " ", "\"", "\\", "\n", "\n", "\r", "\u{feff}"];
    let mut rng = fastrand::Rng::with_seed(2);
    let mut accepted = 0;
    for _ in 0..2000 {
        let text: String = (0..rng.usize(..16)).map(|_| rng.choice(parts).unwrap()).collect();
        let options = match rng.u8(..5) {
            0 => Options::new().quoting(Quoting::Backslash),
            1 => Options::new().delimiter("whitespace".parse().unwrap()),
            2 => Options::new().quoting(Quoting::None).no_header(true),
            3 => header_rows(2),
            _ => Options::new(),
        };
        accepted += u32::from(try_read(text.repeat(2), &options.pad_rows(rng.bool())).is_ok());
    }
    assert!(accepted > 400, "{accepted}");
}
