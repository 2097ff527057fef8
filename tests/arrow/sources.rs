//! Record batches as a source of a reader, and stopping a reader.

use std::io;
use std::sync::Arc;

use ewah::arrow::RecordBatch;
use ewah::arrow::arrow_array::{
    ArrayRef, Date32Array, Int64Array, IntervalYearMonthArray, StringArray,
};
use ewah::index::Cancellation;
use ewah::ingest::{IngestError, Options, Reader};
use ewah::{Batch, ErrorCategory, Source, TagIndex};

fn people(ids: std::ops::Range<i64>) -> RecordBatch {
    let zips = ids.clone().map(|id| (id % 5 > 0).then(|| format!("{:05}", id % 7)));
    RecordBatch::try_from_iter([
        ("user", Arc::new(Int64Array::from_iter_values(ids)) as ArrayRef),
        ("zip", Arc::new(StringArray::from_iter(zips))),
    ])
    .unwrap()
}

fn source(batches: Vec<RecordBatch>) -> Source<'static> {
    Source::arrow("frame", batches.into_iter().map(Ok::<_, io::Error>))
}

fn read(source: Source, options: &Options) -> Result<TagIndex, IngestError> {
    Reader::new(options).read([source]).map(|(index, _)| index)
}

#[test]
fn batches_of_any_length_give_the_index_that_parquet_does() {
    let options = Options::new().id("user").null_in("zip", "00003");
    let parquet = crate::write(&[Batch::try_from(&people(0..20_000)).unwrap()]);
    let expected = read(Source::reader("file", &parquet[..]), &options).unwrap();
    let batches = [0..0, 0..3, 3..3, 3..19_000, 19_000..20_000].map(people);
    assert!(read(source(batches.into()), &options).unwrap().as_bytes() == expected.as_bytes());
}

#[test]
fn only_a_column_that_is_read_can_be_at_fault() {
    let days = Date32Array::from_iter_values((0..17_000).map(|row| row / 16_999 * i32::MAX));
    let records = RecordBatch::try_from_iter([
        ("span", Arc::new(IntervalYearMonthArray::from(vec![1; 17_000])) as ArrayRef),
        ("day", Arc::new(days)),
    ])
    .unwrap();
    let without = |names: &[&str]| {
        read(source(vec![records.clone()]), &Options::new().exclude(names.iter().copied()))
    };
    assert!(without(&[]).unwrap_err().to_string().starts_with("frame: column `span` is of type"));
    assert!(without(&["span"]).unwrap_err().to_string().starts_with("frame, row 17000:"));
    assert_eq!(without(&["span", "day"]).unwrap().len(), 17_000);
}

#[test]
fn a_stream_that_fails_changes_its_columns_or_is_empty_is_an_error() {
    let failing = [Ok(people(0..2)), Err(io::Error::other("the socket closed"))];
    let error = read(Source::arrow("frame", failing), &Options::new()).unwrap_err();
    assert!(error.to_string().contains("the socket closed"), "{error}");
    for columns in [&[1, 0][..], &[0]] {
        let batches = vec![people(0..2), people(2..4).project(columns).unwrap()];
        let error = read(source(batches), &Options::new()).unwrap_err();
        assert!(error.to_string().contains("`zip` is not as in the first batch"), "{error}");
    }
    assert!(read(source(Vec::new()), &Options::new()).is_err());
    assert!(source(Vec::new()).lines().is_err());
}

#[test]
fn a_cancellation_stops_the_reading_of_any_format() {
    let text = |text: &'static str| Source::reader("text", text.as_bytes());
    for source in [source(vec![people(0..2)]), text("a\n1\n"), text("{\"a\": 1}")] {
        let (options, cancellation) = (Options::new(), Cancellation::new());
        let reader = Reader::new(&options).cancellation(&cancellation);
        let error = reader.on_progress(|_| cancellation.cancel()).read([source]).unwrap_err();
        assert_eq!(error.category(), ErrorCategory::Cancelled);
    }
}
