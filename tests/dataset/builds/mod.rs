//! A build in parts gives what one index gives, however its input falls into runs and parts.

#[path = "../../limits/allocator.rs"]
mod allocator;
mod budget;
mod cases;
mod columns;
mod long_runs;
mod rows;
mod typed;

use std::num::NonZeroUsize;

use ewah::dataset::Destination;
use ewah::index::{EventListing, RowFormat, RowOptions, Rows};
use ewah::ingest::{IngestError, Options, PartOptions, Reader, Summary, Warning};
use ewah::{Dataset, Kind, Source, TagIndex};
use fastrand::Rng;

/// How small a build is made to think its memory is.
#[derive(Clone, Copy, Debug)]
struct Squeeze {
    parts: usize,
    rows_a_run: usize,
    /// For runs, and for each column's dictionary.
    bytes: u64,
}

impl Squeeze {
    const ROOMY: u64 = 1 << 20;

    /// From no dictionary at all, through one that overflows, to one that holds every text.
    fn some() -> impl Iterator<Item = Self> {
        let all = [(1, 1, 0), (3, 1, 100), (4, 2, 0), (2, 3, 200), (5, 2, Self::ROOMY)];
        all.into_iter().map(|(parts, rows_a_run, bytes)| Self { parts, rows_a_run, bytes })
    }

    fn random(rng: &mut Rng) -> Self {
        let bytes = pick(rng, &[0, 0, 100, 200, 400, Self::ROOMY]);
        Self { parts: rng.usize(1..=4), rows_a_run: pick(rng, &[1, 1, 2, 3, 5, 100]), bytes }
    }

    fn options(self) -> PartOptions {
        PartOptions::new().parts(count(self.parts)).tiny_runs(count(self.rows_a_run), self.bytes)
    }
}

fn count(number: usize) -> NonZeroUsize {
    number.try_into().unwrap()
}

fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    rng.choice(items).unwrap().clone()
}

/// A source for each of `texts`.
fn files<T: AsRef<[u8]>>(texts: &[T]) -> Vec<Source<'_>> {
    let named = texts.iter().enumerate();
    named.map(|(number, text)| Source::reader(format!("file{number}"), text.as_ref())).collect()
}

/// Checks that files with these `texts` build as one index does, and returns the outcome.
#[track_caller]
fn check_texts<T: AsRef<str>>(texts: &[T], options: &Options, squeeze: Squeeze) -> Outcome {
    let texts = Vec::from_iter(texts.iter().map(AsRef::as_ref));
    check(|| files(&texts), options, squeeze, &texts.join("\n--\n"))
}

/// The summary, or the error's message.
type Outcome = Result<Summary, String>;

#[track_caller]
fn check<'s>(
    sources: impl Fn() -> Vec<Source<'s>>,
    options: &Options,
    squeeze: Squeeze,
    input: &str,
) -> Outcome {
    let context = format!("\n{options} {squeeze:?}\n{input}");
    let whole = Reader::new(options).read(sources());
    let parts =
        Reader::new(options).read_parts(sources(), &squeeze.options(), &Destination::memory());
    let message = |error: Option<&IngestError>| error.map(ToString::to_string);
    assert_eq!(message(parts.as_ref().err()), message(whole.as_ref().err()), "{context}");
    let ((index, expected), (dataset, summary)) = match whole {
        Ok(whole) => (whole, parts.unwrap()),
        Err(error) => return Err(error.to_string()),
    };
    // Spellings of one value are found only where they are in memory together.
    let comparable = |mut summary: Summary| {
        let is_partial = |it: &Warning| matches!(it, Warning::MergedSpellings { .. });
        summary.warnings.retain(|it| squeeze.bytes == Squeeze::ROOMY || !is_partial(it));
        summary
    };
    assert_eq!(comparable(summary), comparable(expected.clone()), "{context}");
    assert_eq!(dataset.part_count(), squeeze.parts);
    assert_holds(&dataset, &index, &context);
    Ok(expected)
}

/// Checks that each part has the form of `index`, and its share of the rows in their order.
#[track_caller]
fn assert_holds(dataset: &Dataset, index: &TagIndex, context: &str) {
    let (all, mut all_events) = (profiles(index), Vec::new());
    for number in 0..dataset.part_count() {
        let part = dataset.part(number).unwrap().unwrap();
        assert_eq!(form(part), form(index), "{context}");
        let own = all.iter().filter(|(id, _)| id.part(dataset.part_count()) == number);
        assert_eq!(profiles(part), Vec::from_iter(own.cloned()), "{context}");
        all_events.extend(events(part));
    }
    let by_profile = |mut events: Vec<String>| {
        events.sort_by_key(|event| event.split(',').next().map(str::to_owned));
        events
    };
    assert_eq!(by_profile(all_events), by_profile(events(index)), "{context}");
}

fn form(index: &TagIndex) -> String {
    let options = [Options::stored_in(index).unwrap(), Options::stored_for_events(index).unwrap()];
    let mut form =
        format!("{:?} {} {options:?}", index.schema().unwrap(), index.has_fixed_schema());
    for attribute in index.attributes().unwrap() {
        // Times with offsets have no days without a zone.
        let day = ewah::attr(attribute.name()).eq(ewah::Date::new(2026, 1, 1).unwrap());
        let has_days = attribute.kind() == Kind::Time && index.select(day).is_ok();
        form += &format!(" {} {has_days}", attribute.is_declared());
    }
    form
}

fn profiles(index: &TagIndex) -> Vec<(ewah::Id, String)> {
    let everyone = index.select("*").unwrap();
    everyone
        .ids()
        .map(Result::unwrap)
        .zip(lines(everyone.rows(&RowOptions::new()).unwrap()))
        .collect()
}

fn events(index: &TagIndex) -> Vec<String> {
    if index.event_count() == 0 {
        return Vec::new();
    }
    lines(index.select("*").unwrap().events("*", &EventListing::new()).unwrap())
}

fn lines(rows: Rows) -> Vec<String> {
    let mut json = Vec::new();
    rows.write_to(&mut json, RowFormat::JsonLines).unwrap();
    String::from_utf8(json).unwrap().lines().map(str::to_owned).collect()
}

/// How many rounds a property takes, unless `EWAH_TEST_ROUNDS` asks for more.
fn rounds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("EWAH_TEST_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}
