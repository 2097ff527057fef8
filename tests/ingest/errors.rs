//! Errors have a category, lead to their cause, and name settings in the caller's words.

use std::error::Error;
use std::fmt::Display;
use std::io::{self, Read, Write};
use std::path::Path;

use ewah::ErrorCategory::{self, *};
use ewah::bitmap::Format;
use ewah::filter::{BloomFilter, Filter};
use ewah::index::{Cancellation, RowFormat, RowOptions, SelectOptions};
use ewah::ingest::{Delimiter, Options, Reader};
use ewah::{Bitmap, Content, Date, IdList, Kind, Lines, Query, Source, TagIndex, Target};

use crate::{FLAGS, read, try_read};

#[track_caller]
pub fn assert_names_no_flag(message: &impl Display) {
    let message = message.to_string();
    let is_flag = |word: &str| {
        let word = word.trim_start_matches(['(', '`']);
        word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic))
            || ["-o", "-k"].contains(&word)
    };
    assert!(!message.split(' ').any(is_flag), "{message}");
}

/// A reader and a writer that always fail.
struct Unplugged;

impl Read for Unplugged {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::ErrorKind::NotConnected.into())
    }
}

impl Write for Unplugged {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        Err(io::ErrorKind::NotConnected.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[track_caller]
fn check_error(error: &(dyn Error + 'static), found: ErrorCategory, expected: ErrorCategory) {
    assert_eq!(found, expected, "{error}");
    assert_names_no_flag(&error);
    let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
    let io_cause = causes.find_map(|cause| cause.downcast_ref::<io::Error>());
    assert_eq!(io_cause.is_some(), expected == Io, "{error}");
    if let Some(cause) = io_cause {
        assert_eq!(error.to_string().matches(&cause.to_string()).count(), 1, "{error}");
    }
}

/// The errors have a method in common, but no trait.
macro_rules! check {
    ($result:expr, $category:expr) => {
        let error = $result.err().expect("an error");
        check_error(&error, error.category(), $category);
    };
}

fn people() -> TagIndex {
    read("id,city\n1,Oslo\n2,Lima\n", &Options::new().id("id")).0
}

#[test]
fn every_error_has_its_category_and_leads_to_its_cause() {
    let (index, options) = (people(), Options::new());
    let everyone = index.select("*").unwrap();
    let unplugged = || Source::reader("cable", Unplugged);
    let cancellation = Cancellation::new();
    cancellation.cancel();
    let cancelled = SelectOptions::default().cancellation(&cancellation);

    check!(Query::parse("city ="), BadQuery);
    check!(index.select("city ="), BadQuery);
    check!(index.select("town = Oslo"), BadQuery);
    check!(index.select("city > Oslo"), BadQuery);
    check!(try_read("a\n1\n", &Options::new().id("b")), BadQuery);
    check!("ab".parse::<Delimiter>(), BadQuery);
    check!("jpeg".parse::<Format>(), BadQuery);
    check!(BloomFilter::new(10, 2.0), BadQuery);
    check!(Target::new("Cargo.toml", Content::Index).check(), BadQuery);

    check!(try_read("a,b\n1,2\n3\n", &options), BadData);
    check!(try_read("a\nx\n", &Options::new().kind("a", Kind::Int)), BadData);
    check!(TagIndex::merge([&index, &read("a\nx\n", &options).0]), BadData);
    check!(TagIndex::builder().add("", ["new"]), BadData);
    check!("yesterday".parse::<Date>(), BadData);

    check!(TagIndex::from_bytes(&index.as_bytes()[..100]), DamagedFile);
    #[cfg(feature = "parquet")]
    check!(try_read(b"PAR1\x15\x04\0\0\0\0\0\0\0\0", &options), DamagedFile);

    check!(TagIndex::open("absent.ewi"), Io);
    check!(BloomFilter::open("absent.ewf"), Io);
    check!(Reader::new(&options).read([unplugged()]), Io);
    check!(IdList::read(unplugged()), Io);
    check!(Lines::new(Unplugged, 10).next_line(), Io);
    check!(Bitmap::read_from(Unplugged, Format::List), Io);
    check!(everyone.export_to(Unplugged, Format::List), Io);
    check!(everyone.rows(&RowOptions::new()).unwrap().write_to(Unplugged, RowFormat::Csv), Io);

    check!(Query::parse(&"(".repeat(10_000)), Limit);
    check!(Lines::new(&b"too long\n"[..], 3).next_line(), Limit);
    check!(Bitmap::new().append([u64::MAX]), Limit);

    check!(
        index
            .select_with("*", &cancelled)
            .and_then(|it| it.rows(&RowOptions::new())?.next().unwrap()),
        Cancelled
    );
}

#[cfg(feature = "bulk")]
#[test]
fn so_does_every_error_of_a_job() {
    use ewah::bulk::Job;

    let lines = || [Source::reader("lines", &b"a\n"[..])];
    check!(Job::new().memory(1).top(lines(), 1), BadQuery);
    check!(Job::new().top([Source::reader("cable", Unplugged)], 1), Io);
}

#[test]
fn only_the_printing_of_options_spells_flags() {
    let mut paths = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("src")];
    while let Some(path) = paths.pop() {
        if ["cli", "ingest/flags.rs", "tests.rs"].iter().any(|end| path.ends_with(end)) {
            continue;
        }
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        for line in std::fs::read_to_string(&path).unwrap().lines() {
            if !line.trim_start().starts_with("//") {
                assert_names_no_flag(&format!("{}: {}", path.display(), line.replace('"', " ")));
            }
        }
    }
}

#[test]
fn text_from_the_data_is_never_taken_for_a_setting() {
    let options = Options::new().kind("Options::null", Kind::Int);
    let error = try_read("id,Options::null\n1,--type\n", &options).unwrap_err();
    let facts =
        "data.csv, line 2: `--type` in column `Options::null` is not of kind int; correct it";

    let in_rust = "mark it missing with `Options::null`, or change `Options::kind`";
    assert_eq!(error.to_string(), format!("{facts}, {in_rust}"));
    let in_flags = "mark it missing with --null, or change --type";
    assert_eq!(error.message_in(FLAGS), format!("{facts}, {in_flags}"));
}
