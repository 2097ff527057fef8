//! Indexes arbitrary bytes. The result must verify, answer consistently, and not depend on the
//! pieces in which the bytes arrive or on the parts in which it is built.
//!
//! The first line has a letter for each option. What follows a form feed is an update.
#![no_main]

use std::io::Read;
use std::num::NonZeroUsize;

use ewah::dataset::Destination;
use ewah::index::Repeats;
use ewah::ingest::{IngestError, Options, PartOptions, Reader, Summary};
use ewah::{Kind, Source, TagIndex};
use ewah_fuzz::dataset::assert_holds;
use ewah_fuzz::index::exercise;
use ewah_fuzz::{check_message, in_little_memory, split};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    let (letters, files) = split(bytes, b'\n');
    let (first, update) =
        if letters.contains(&b'u') { split(files, b'\x0c') } else { (files, files) };
    let options = letters.iter().fold(Options::new(), with_option);
    in_little_memory(|| {
        let built = checked(Reader::new(&options).read([Source::reader("first", first)]));
        let (start, rest) = first.split_at(first.len().min(letters.len()));
        let in_pieces = Reader::new(&options).read([Source::reader("first", start.chain(rest))]);
        let in_pieces = in_pieces.ok().map(|(index, _)| index);
        assert!(
            built.as_ref().map(TagIndex::as_bytes) == in_pieces.as_ref().map(TagIndex::as_bytes)
        );
        if letters.contains(&b'p') {
            check_in_parts(first, &options, built.as_ref());
        }

        if let Some(index) = built.filter(|_| letters.contains(&b'u')) {
            // The other options are stored in the index.
            let of_load = letters.iter().filter(|letter| b"ek".contains(letter));
            let stored = of_load.fold(Options::new(), with_option);
            let source = || [Source::reader("update", update)];
            checked(Reader::new(&stored).update(&index, source()));
            checked(Reader::new(&stored).append(&index, source()));
        }
    });
});

/// Builds in parts, with every other row in a run of its own and hardly any memory.
fn check_in_parts(file: &[u8], options: &Options, whole: Option<&TagIndex>) {
    let [parts, rows] = [3, 2].map(|count| NonZeroUsize::new(count).unwrap());
    let squeezed = PartOptions::new().parts(parts).tiny_runs(rows, 100);
    let source = [Source::reader("first", file)];
    let built = Reader::new(options).read_parts(source, &squeezed, &Destination::memory());
    match (built.map_err(check_message), whole) {
        (Ok((dataset, _)), Some(whole)) => assert_holds(&dataset, whole),
        (built, _) => assert_eq!(built.is_ok(), whole.is_some()),
    }
}

fn with_option(options: Options, letter: &u8) -> Options {
    match letter {
        b'i' => options.id("id"),
        b'e' => options.events("at"),
        b'E' => options.event_id("a"),
        b'k' => options.repeats(Repeats::Skip),
        b'z' => options.time_zone("Europe/Oslo".parse().unwrap()),
        b'P' => options.pad_rows(true),
        b'l' => options.list("l"),
        b't' => options.tags("t"),
        b'x' => options.exclude(["x"]),
        b'c' => options.columns(["a", "l"]),
        b's' => options.list_separator("--"),
        b'n' => options.null("?"),
        b'w' => options.last_wins(true),
        b'h' => options.no_header(true),
        b'T' => options.no_title(true),
        b',' => options.decimal_comma(true),
        b'.' => options.decimal_point(true),
        b';' => options.delimiter(";".parse().unwrap()),
        b'g' => options.encoding("gbk".parse().unwrap()),
        b'd' => options.date_format("%d/%m/%Y".parse().unwrap()),
        b'0' => options.kind("a", Kind::Flag),
        b'1' => options.kind("a", Kind::Int),
        b'2' => options.kind("a", Kind::Decimal),
        b'3' => options.kind("a", Kind::Float),
        b'4' => options.kind("a", Kind::Date),
        b'5' => options.kind("a", Kind::Time),
        b'6' => options.kind("a", Kind::Exact),
        _ => options,
    }
}

fn checked(result: Result<(TagIndex, Summary), IngestError>) -> Option<TagIndex> {
    /// Describing takes time for each column, and a short line can have hundreds.
    const MOST_DESCRIBED: usize = 6;
    let (index, summary) = result.map_err(check_message).ok()?;
    summary.warnings.iter().for_each(check_message);
    assert!(summary.profiles <= summary.rows && summary.profiles <= index.len());
    index.verify().unwrap();
    if summary.columns.len() <= MOST_DESCRIBED {
        exercise(&index);
    }
    Some(index)
}
