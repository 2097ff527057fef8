//! Ids, lists, tags, the choice of columns, several sources and progress.

use ewah::ingest::{Delimiter, Options, Reader, Stage};
use ewah::{Kind, Source};

use crate::{assert_refused, ids, names, read};

fn by_user() -> Options {
    Options::new().id("user")
}

#[test]
fn ids_come_back_as_given() {
    for given in ["5 6 7", "4294967297 1 18446744073709551615", "7 007 u-1 18446744073709551616"] {
        let (index, _) = read(format!("User\n {}\n", given.replace(' ', " \n")), &by_user());
        assert_eq!(ids(&index, "user IS NOT NULL"), given);
    }
}

#[test]
fn a_missing_id_is_an_error() {
    for id in ["", " ", "NULL", "?"] {
        let expected = "data.csv, line 3: the id in column `user` is missing";
        assert_refused(format!("user,x\n1,a\n{id},b\n"), &by_user().null("?"), expected);
    }
}

#[test]
fn rows_that_repeat_an_id_merge() {
    let (index, summary) = read("user,city,age\n1,Oslo,\n2,Rome,9\n1,OSLO,30\n1,,30\n", &by_user());
    assert_eq!((summary.rows, summary.profiles), (4, 2));
    assert_eq!(ids(&index, "city = Oslo AND age = 30"), "1");
}

#[test]
fn a_conflict_names_both_lines_unless_the_last_wins() {
    let sources = || {
        [("a.csv", "user,city\n2,Bern\n\n1,Oslo\n"), ("b.csv", "city,user\nRome,1\n,1\n")]
            .map(|(name, csv)| Source::reader(name, csv.as_bytes()))
    };
    let message = Reader::new(&by_user()).read(sources()).err().unwrap().to_string();
    let expected = "b.csv, line 2: id `1` has `Rome` in column `city`, but `Oslo` at a.csv, line 4";
    assert!(message.starts_with(expected), "{message}");
    let (index, _) = Reader::new(&by_user().last_wins(true)).read(sources()).unwrap();
    assert_eq!([ids(&index, "city = Rome"), ids(&index, "city = Oslo")], ["1", ""]);
}

#[test]
fn sources_match_their_columns_by_name() {
    let sources = ["a,b\n5,x\n", "C,A\ny,6.5\n"].map(|csv| Source::reader("part", csv.as_bytes()));
    let (index, summary) = Reader::new(&Options::new().list("c")).read(sources).unwrap();
    assert_eq!(names(&summary), ["a", "b", "C"]);
    assert_eq!(ids(&index, "a > 6 AND b IS NULL AND c = y"), "2");
}

#[test]
fn lists_are_split_or_read_as_json() {
    let csv = "x\n\"a; b;c|\"\n\"[\"\"b,c\"\", 1.10, null]\"\n[]\nNULL\n;\n";
    let (index, _) = read(csv, &Options::new().list("x"));
    for (query, members) in
        [("x = b AND x = c", "1"), ("x = 'b,c' AND x = 1.10", "2"), ("x IS NULL", "3 4 5")]
    {
        assert_eq!(ids(&index, query), members, "{query}");
    }
    let (index, _) = read("x\na;b / c\n", &Options::new().list("x").list_separator("/"));
    assert_eq!(ids(&index, "x = 'a;b' AND x = c"), "1");
}

#[test]
fn tables_of_pairs_load_as_they_are() {
    let (index, _) = read("user,tag\n1,chess\n2,go\n1,Go\n3,\n", &by_user().tags("tag"));
    assert_eq!([ids(&index, "chess AND go"), ids(&index, "NOT go")], ["1", "3"]);
    let log = "user,day\n1,2026-03-01\n2,2026-03-05\n1,2026-03-09\n";
    let (index, _) = read(log, &by_user().list("day"));
    assert_eq!(ids(&index, "day BETWEEN 2026-03-02 AND 2026-03-08"), "2");
}

#[test]
fn columns_can_be_chosen_or_left_out() {
    let csv = "user,a,b,c\n9,1,2,3\n";
    assert_eq!(names(&read(csv, &by_user().columns(["C", "a"])).1), ["a", "c"]);
    assert_eq!(names(&read(csv, &by_user().exclude(["b"])).1), ["a", "c"]);
    let options = Options::new().no_header(true).delimiter(Delimiter::TAB).id("column_2");
    assert_eq!(ids(&read("a,b\t9\n", &options).0, "column_1 = 'a,b'"), "9");
}

#[test]
fn options_that_do_not_suit_the_input_are_refused() {
    let new = Options::new;
    let slip = "ctiy";
    for options in [
        new().id(slip),
        new().kind(slip, Kind::Int),
        new().list(slip),
        new().tags(slip),
        new().columns([slip]),
        new().exclude([slip]),
    ] {
        let expected = "data.csv: no column is named `ctiy`; did you mean `city`?";
        assert_refused("city\nOslo\n", &options, expected);
    }
    assert_refused("x\n1\n", &new().list("x").tags("X"), "`x` can be only one of");
    assert_refused("x\n1\n", &new().list("x").kind("x", Kind::Float), "the items of `x` cannot be");
}

#[test]
fn the_index_keeps_its_options() {
    let options = (Options::new().id("column_1").kind("column_2", Kind::Exact).list("column_2"))
        .tags("column_3")
        .list_separator("/")
        .null("?")
        .last_wins(true)
        .columns(["column_2", "column_3"])
        .exclude(["column_4"])
        .delimiter(Delimiter::TAB)
        .null_in("column_2", "-")
        .quoting(ewah::ingest::Quoting::None)
        .pad_rows(true)
        .skip_missing_ids(true)
        .unpaired(true)
        .time_zone("Asia/Tokyo".parse().unwrap())
        .date_format("%d.%m.%Y".parse().unwrap())
        .no_header(true);
    let (index, _) = read("1\ta\tb\tc\n", &options);
    assert_eq!(Options::stored_in(&index).unwrap(), Some(options));
}

#[test]
fn progress_rises_to_the_size_of_the_files() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let csv = "x\n".to_owned() + &"some text\n".repeat(50_000);
    std::fs::write(&file, &csv).unwrap();
    let mut reports = Vec::new();
    let options = Options::new();
    Reader::new(&options).on_progress(|report| reports.push(report)).read([&file, &file]).unwrap();
    assert!(reports.len() > 4 && reports.is_sorted_by_key(|report| (report.bytes, report.rows)));
    let (last, size) = (reports.last().unwrap(), 2 * csv.len() as u64);
    assert_eq!((last.stage, last.rows), (Stage::Indexing, 100_000));
    assert_eq!((last.bytes, last.total_bytes), (size, Some(size)));
}
