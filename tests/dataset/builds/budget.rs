//! The number of parts, the budget and the temporary file.

use std::io::{self, Read};
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use ewah::batch::{Column, Values};
use ewah::dataset::{Destination, Location};
use ewah::index::Cancellation;
use ewah::ingest::{IngestError, Options, PartOptions, PartProblem, Problem, Reader, Spool};
use ewah::{Dataset, ErrorCategory, Source, Threads};
use parquet::arrow::ArrowWriter;
use parquet::file::properties::{WriterProperties, WriterVersion};

use super::allocator::within;
use super::{assert_holds, count, files, typed};

/// Rows of about a kilobyte that never end, each with the id that `id_of` gives its number.
fn endless(id_of: fn(u64) -> u64) -> impl Read + Send {
    struct Rows(u64, fn(u64) -> u64, io::Cursor<String>);
    impl Read for Rows {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            if self.2.position() == self.2.get_ref().len() as u64 {
                self.0 += 1;
                self.2 = io::Cursor::new(format!("{},n{:01000}\n", self.1(self.0), self.0));
            }
            self.2.read(buffer)
        }
    }
    Rows(0, id_of, io::Cursor::new("id,note\n".to_owned()))
}

fn spool(input: impl Read + Send, parts: &PartOptions) -> Result<Spool, IngestError> {
    Reader::new(&Options::new().id("id")).spool([Source::reader("pipe", input)], parts)
}

#[track_caller]
fn refusal(input: impl Read + Send, parts: PartOptions) -> String {
    let error = spool(input, &parts).unwrap_err();
    assert!(matches!(error.problem(), Problem::Parts(_)) && error.location().is_none(), "{error}");
    error.to_string()
}

fn small() -> PartOptions {
    PartOptions::new().memory(PartOptions::MIN_MEMORY)
}

/// Saves `spool` on one thread, which may take so many `bytes`.
fn save_within(bytes: usize, spool: &Spool) -> Dataset {
    let folder = tempfile::tempdir().unwrap();
    let save = || Dataset::save_with(folder.path(), |to| spool.build(to).map(|it| it.0));
    Threads::one().run(|| within(bytes, save)).unwrap()
}

/// The budget that a refusal names.
#[track_caller]
fn advised(error: &IngestError) -> PartOptions {
    let message = error.to_string();
    let (_, advice) = message.split_once("`PartOptions::memory` ").expect(&message);
    PartOptions::new().memory(advice.split_once('M').unwrap().0.parse::<u64>().unwrap() << 20)
}

#[test]
fn a_part_of_distinct_items_fits_in_the_budget() {
    let item = |number: usize| number * 7919 % 1_000_003;
    let rows = |rows: usize, each: usize, line: &dyn Fn(usize, Vec<usize>) -> String| {
        let lines = (0..rows).map(|row| line(row, (row * each..).take(each).map(item).collect()));
        String::from_iter(lines.map(|line| line + "\n"))
    };
    let list = |count, each, text: &dyn Fn(usize) -> String| {
        let line = |row, items: Vec<usize>| {
            format!("{row},{}", Vec::from_iter(items.into_iter().map(text)).join(";"))
        };
        format!("id,v\n{}", rows(count, each, &line)).into_bytes()
    };
    let numbers = Values::Ints((0..150_000).map(|it| Some(item(it) as i64)).collect());
    let numbers = Column::lists("v", numbers, Vec::from_iter((1..=3000).map(|row| row * 50)));
    let arrays = rows(1800, 50, &|row, items| format!(r#"{{"id":{row},"v":{items:?}}}"#));
    let plain = Options::new().id("id");
    for (input, options) in [
        (list(2000, 50, &|it| format!("t{it:07}")), plain.clone().list("v")),
        (list(85_000, 1, &|it| format!("t{it}")), plain.clone().tags("v")),
        (list(450, 50, &|it| format!("T{it:099}")), plain.clone().list("v")),
        (list(2800, 1, &|it| format!("T{it:0999}")), plain.clone()),
        (typed::parquet(0, numbers.unwrap()), plain.clone()),
        (arrays.into_bytes(), plain),
    ] {
        let spool = Reader::new(&options).spool(files(&[input]), &small()).unwrap();
        assert!(spool.part_count() > 1);
        save_within(12 << 20, &spool);
    }
}

#[test]
fn lists_of_few_items_are_not_counted_as_distinct() {
    let numbers = Values::Ints((0..100_000).map(|it| Some(it % 50)).collect());
    let numbers = Column::lists("v", numbers, Vec::from_iter((1..=2000).map(|row| row * 50)));
    let items = Vec::from_iter(0..50);
    let arrays =
        String::from_iter((0..2000).map(|id| format!("{{\"id\":{id},\"v\":{items:?}}}\n")));
    for input in [typed::parquet(0, numbers.unwrap()), arrays.into_bytes()] {
        assert_eq!(spool(&input[..], &small()).unwrap().part_count(), 1);
    }
}

#[test]
fn finished_parts_keep_little_and_too_many_are_refused() {
    let names = String::from_iter((0..50).map(|column| format!(",c{column:0200}")));
    let table = |rows: usize| {
        let rows = (0..rows).map(|id| format!("{id}{}\n", ",a".repeat(50)));
        io::Cursor::new(format!("id{names}\n{}", String::from_iter(rows)))
    };
    let sparse = spool(table(200), &small().parts(count(400))).unwrap();
    assert_eq!(save_within(2 << 20, &sparse).len(), 200);

    let most = count(Dataset::MAX_PARTS);
    let error = spool(table(5000), &small().parts(most)).unwrap_err();
    assert!(matches!(error.problem(), Problem::Parts(PartProblem::TooManyParts { .. })));
    assert_eq!(spool(table(5000), &advised(&error).parts(most)).unwrap().part_count(), most.get());
}

#[test]
fn a_busy_id_is_refused_with_a_budget_for_all_its_rows() {
    let input = || endless(|row| if row % 2 == 0 { 7 } else { row }).take(12 << 20);
    let error = spool(input(), &small()).unwrap_err();
    let message = error.to_string();
    assert!(message.contains("the id `7`") && !message.contains("for the first"), "{message}");
    spool(input(), &advised(&error)).unwrap();
}

#[test]
fn large_pages_are_refused_with_a_budget_that_holds_them() {
    let ids: ArrayRef = Arc::new(Int64Array::from_iter_values(0..16_000));
    let notes = StringArray::from_iter_values((0..16_000).map(|row| format!("n{row:01000}")));
    let rows = RecordBatch::try_from_iter([("id", ids), ("note", Arc::new(notes))]).unwrap();
    let file = |version, page_bytes| {
        let properties = WriterProperties::builder()
            .set_writer_version(version)
            .set_encoding(parquet::basic::Encoding::PLAIN)
            .set_write_page_header_statistics(true)
            .set_data_page_size_limit(page_bytes);
        let writer = ArrowWriter::try_new(Vec::new(), rows.schema(), Some(properties.build()));
        let mut writer = writer.unwrap();
        writer.write(&rows).unwrap();
        writer.into_inner().unwrap()
    };
    let small_pages = file(WriterVersion::PARQUET_1_0, 1 << 20);
    spool(&small_pages[..], &small()).unwrap();
    for version in [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0] {
        let file = file(version, 1 << 30);
        let error = spool(&file[..], &small()).unwrap_err();
        assert!(error.to_string().starts_with("pipe: its pages are too large"), "{error}");
        spool(&file[..], &advised(&error)).unwrap();
        let without = Options::new().id("id").exclude(["note"]);
        Reader::new(&without).spool(files(&[file]), &small()).unwrap();
    }
}

#[test]
fn uploads_have_a_share_of_the_budget() {
    let parts = |location: &str| {
        let options = small().saved_to(&Location::from(location));
        spool(endless(|row| row).take(4 << 20), &options).unwrap().part_count()
    };
    assert!(parts("s3://shop/profiles") > parts("profiles"));
}

#[test]
fn what_cannot_fit_is_refused_before_the_input_ends() {
    let message = refusal(endless(|row| row), small().memory(31 << 20));
    assert!(message.starts_with("31 MiB is too little") && message.contains("at least 32M"));
    assert!(refusal(endless(|row| row), small().parts(count(2))).contains("`PartOptions::parts`"));
    let message = refusal(endless(|row| row % 2 * row), small());
    assert!(message.contains("the id `0` has too many") && message.contains("for the first"));
    let error = spool(endless(|row| row), &small().parts(count(Dataset::MAX_PARTS + 1)));
    assert_eq!(error.unwrap_err().category(), ErrorCategory::Limit);
}

#[test]
fn the_parts_are_chosen_to_fit_and_the_rest_goes_to_a_file_without_a_name() {
    let folder = tempfile::tempdir().unwrap();
    let input = || endless(|row| row).take(8 << 20);
    let tight = spool(input(), &small().temp_dir(folder.path())).unwrap();
    assert!(tight.part_count() > 1 && tight.spilled_bytes() > 4 << 20);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);

    let roomy = spool(input(), &PartOptions::new()).unwrap();
    assert_eq!((roomy.part_count(), roomy.spilled_bytes()), (1, 0));
    let index = roomy.build(&Destination::memory()).unwrap().0.to_index().unwrap();
    for _ in 0..2 {
        assert_holds(&tight.build(&Destination::memory()).unwrap().0, &index, "");
    }
}

#[test]
fn a_folder_that_cannot_be_used_is_named_at_once() {
    let folder = tempfile::tempdir().unwrap().path().join("gone");
    let error = spool(endless(|row| row), &PartOptions::new().temp_dir(&folder)).unwrap_err();
    assert!(matches!(error.problem(), Problem::Parts(PartProblem::Spill { .. })));
    let message = error.to_string();
    assert!(message.ends_with("a folder that exists"), "{message}");
    assert!(
        message.contains(folder.to_str().unwrap()) && message.contains("`PartOptions::temp_dir`")
    );
}

#[test]
fn numbered_rows_are_saved_clustered_and_numbered_on() {
    let (folder, options) = (tempfile::tempdir().unwrap(), Options::new());
    let parts = PartOptions::new().parts(count(3)).cluster(true).tiny_runs(count(2), 0);
    let mut rows = Vec::new();
    let reader = Reader::new(&options).on_progress(|progress| rows.push(progress.rows));
    let spool = reader.spool(files(&["v\nb\na\nb\na\nb\n"]), &parts).unwrap();
    assert_eq!(rows.last(), Some(&5));
    let path = folder.path().join("people/");
    Dataset::save_with(&path, |destination| spool.build(destination).map(|it| it.0)).unwrap();

    let dataset = Dataset::open(&path).unwrap();
    assert!(dataset.is_clustered() && dataset.part(2).unwrap().unwrap().is_clustered());
    dataset.part(2).unwrap().unwrap().verify().unwrap();
    let (updated, _) = Reader::new(&options).update(&dataset, files(&["v\nc\n"])).unwrap();
    assert!(updated.to_index().unwrap().select("v = c").unwrap().contains(6).unwrap());
}

#[test]
fn a_token_stops_the_parts() {
    let (options, token) = (Options::new(), Cancellation::new());
    let reader = Reader::new(&options).cancellation(&token);
    let spool = reader.spool(files(&["v\na\n"]), &PartOptions::new()).unwrap();
    token.cancel();
    assert!(spool.build(&Destination::memory()).unwrap_err().to_string().contains("cancelled"));
}
