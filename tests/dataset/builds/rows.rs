//! Rows that bear on each other: ids, conflicts, lists, totals, events and folders.

use std::fs;

use ewah::ingest::{LastRow, Options, Reader};
use ewah::{Kind, Source};
use fastrand::Rng;

use super::columns::quoted;
use super::{Squeeze, check, check_texts, files, pick, rounds};

const IDS: [&[&str]; 6] = [
    &["1", "2", "3", "4", "5", "6", "7", "8"],
    &["1", "2", "3", "1.0", "2.0", "4.0", "5"],
    &["1", "2.0", "2", "3.0", "4", "5", "6", "7", "1.5"],
    &["1", "2", "3", "4", "5.0", "NA", "abc", "1.2e+17", "9007199254740993.0"],
    &["ada@example.org", "Ada@Example.org", "bob@example.org", "Bob", "bob", "7"],
    &["1", "2", "3", "4", "5", "6", "", "NULL"],
];

/// One to three files of `header` and `rows`.
fn split(rng: &mut Rng, header: &str, rows: &[String]) -> Vec<String> {
    let chunks = rows.chunks(rows.len().div_ceil(rng.usize(1..=3)));
    chunks.map(|rows| format!("{header}\n{}\n", rows.join("\n"))).collect()
}

/// Checks the input, and then again under the schema that it gave.
fn check_with_its_schema(texts: &[String], options: Options, rng: &mut Rng) -> Result<(), String> {
    check_texts(texts, &options, Squeeze::random(rng))?;
    let schema = Reader::new(&options).read(files(texts)).unwrap().0.schema().unwrap();
    check_texts(texts, &options.schema(schema), Squeeze::random(rng)).map(drop)
}

#[track_caller]
fn assert_all_were_met(errors: &[String], phrases: &[&str]) {
    for phrase in phrases {
        assert!(errors.iter().any(|error| error.contains(phrase)), "no error has {phrase:?}");
    }
}

#[test]
fn random_profiles_merge_as_in_one_index() {
    let mut errors = Vec::new();
    for seed in rounds(300) {
        let rng = &mut Rng::with_seed(seed);
        let (ids, mut rows) = (pick(rng, &IDS), Vec::new());
        let lists: &[&str] =
            pick(rng, &[&["a", "b", ""][..], &["a", "a,b", ""], &["a;b", "vip", "a,c"]]);
        for _ in 0..rng.usize(2..9) {
            let city = pick(rng, &["Oslo", "Oslo", "", "", "", "\"Ber\ngen\""]);
            let (vip, list) = (pick(rng, &["yes", "", "", "no"]), quoted(pick(rng, lists)));
            rows.push(format!(
                "{},{city},{vip},{list},{}",
                pick(rng, ids),
                pick(rng, &["", "", "x", "y"])
            ));
        }
        let mut options = Options::new().tags("tags").list("seen").last_wins(rng.bool());
        options = options.unpaired(rng.bool()).skip_missing_ids(rng.bool());
        options = match rng.u8(..8) {
            0 => options,
            1 => options.id("id").kind("id", Kind::Exact),
            _ => options.id("id"),
        };
        let texts = split(rng, "id,city,vip,tags,seen", &rows);
        errors.extend(check_with_its_schema(&texts, options, rng).err());
    }
    assert_all_were_met(&errors, &["but", "comma", "flag", "pair", "1.2e+17", "`NA`"]);
}

#[test]
fn random_events_make_the_log_of_one_index() {
    let mut errors = Vec::new();
    for seed in rounds(200) {
        let rng = &mut Rng::with_seed(seed);
        let (ids, event_ids, mut rows) =
            (pick(rng, &IDS[..3]), pick(rng, &[3, 12, 1000]), Vec::new());
        for _ in 0..rng.usize(2..12) {
            let times = ["2026-01-02", "2026-01-02", "2026-01-01 10:00:00", "2026-01-03"];
            let time = if rng.u8(..40) == 0 { pick(rng, &["", "soon"]) } else { pick(rng, &times) };
            let event =
                if rng.u8(..60) == 0 { String::new() } else { rng.u32(..event_ids).to_string() };
            rows.push(format!(
                "{},{time},{event},{}",
                pick(rng, ids),
                pick(rng, &["1", "1", "2.5", ""])
            ));
        }
        let options = Options::new().id("user").events("time").last_wins(rng.bool());
        let options = match rng.u8(..12) {
            0..3 => options,
            3 => options.kind("time", Kind::Category),
            4 | 5 => options.event_id("event").kind("event", Kind::Int),
            _ => options.event_id("event"),
        };
        let texts = split(rng, "user,time,event,amount", &rows);
        errors.extend(check_with_its_schema(&texts, options, rng).err());
    }
    assert_all_were_met(&errors, &["no time", "`soon`", "a different event"]);
}

#[test]
fn totals_are_summed_over_all_runs() {
    let rows = "name,city,spend\na,Oslo,1.5\nb,Oslo,2\nc,Bergen,4\n";
    let endings = [
        ("Total,,7.5\n", Some(3)),
        ("Total,,8\n", None),
        ("Total,,7.5\nd,Oslo,1\n", None),
        ("d,Sum,7.5\ne,Oslo,1\n", None),
        ("Total,,8\nd,Oslo,1\n", Some(5)),
    ];
    for squeeze in Squeeze::some() {
        for (ending, kept) in endings {
            let texts = ["name,city,spend\nz,Oslo,9\n".to_owned(), format!("{rows}{ending}")];
            for options in [Options::new(), Options::new().id("name")] {
                let summary = check_texts(&texts, &options, squeeze);
                assert_eq!(summary.ok().map(|summary| summary.rows - 1), kept, "{ending}");
            }
        }
        // The row that waits to be left out has been marked already.
        let json = [
            "{\"v\":1}\n{\"v\":\"NULL\"}\n{\"v\":[2]}\n",
            "{\"v\":[3]}\n{\"v\":\"NULL\"}\n{\"v\":1}",
        ];
        check_texts(&json, &Options::new().last_row(LastRow::Skip), squeeze).unwrap();
    }
}

#[test]
fn arrays_become_lists_only_if_all_are_flat() {
    let cells =
        ["\"a\"", "[]", "[\"a\",\"NULL\"]", "[\"2026-01-02\"]", "\"2026-01-03\"", "[[1]]", "null"];
    for seed in rounds(60) {
        let rng = &mut Rng::with_seed(seed);
        let cells = &cells[rng.usize(..4)..];
        let mut record = |_| {
            let id = rng.u8(..9);
            format!("{{\"id\":{id},\"v\":{},\"w\":{}}}\n", pick(rng, cells), pick(rng, cells))
        };
        let text = String::from_iter((0..5).map(&mut record));
        let options = Options::new().id("id").last_wins(true).unpaired(rng.bool());
        let _ = check_texts(&[text], &options, Squeeze::random(rng));
    }
}

#[test]
fn folders_give_their_values_to_rows_that_were_set_aside() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("day=2026-01-01/zip=1/a.csv", "id,v\n1,a\n2,b\n3,c\n4,d\n"),
        ("day=2026-01-02/zip=007/b.csv", "id,v\n5,a\n6,b\n7,c\n"),
        (
            "day=2026-01-03/zip=2/c.json",
            "{\"id\":8}\n{\"id\":9}\n{\"id\":10,\"w\":1}\n{\"id\":11,\"zip\":3}\n",
        ),
        ("day=2026-01-04/zip=4/d.csv", "id,zip\n12,5\n13,6\n14,7\n"),
    ];
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    for squeeze in Squeeze::some() {
        let check = |options| check(|| vec![Source::path(folder.path())], &options, squeeze, "");
        assert_eq!(check(Options::new().id("id")).unwrap().columns.len(), 4);
        check(Options::new().list("day")).unwrap();
        assert!(
            check(Options::new().kind("zip", Kind::Flag)).unwrap_err().contains("b.csv, line 2")
        );
    }
}
