//! Batches through Arrow and Parquet, and back.

use std::io::{self, Write};

use ewah::arrow::arrow_array::{ArrayRef, Date32Array};
use ewah::arrow::{ColumnarError, ParquetWriter, RecordBatch};
use ewah::batch::{Column, Values, Zoning};
use ewah::{Batch, Date, Time};
use fastrand::Rng;

use crate::{batch_of, ints, lists, read, texts, write};

const TYPES: usize = 10;

fn some<T>(random: &mut Rng, len: usize, value: impl Fn(&mut Rng) -> T) -> Vec<Option<T>> {
    (0..len).map(|_| (random.u8(..4) > 0).then(|| value(random))).collect()
}

fn random_values(random: &mut Rng, type_number: usize, len: usize) -> Values {
    const TEXTS: [&str; 7] =
        ["", "007", "1e02", "NULL", " a\n\0", "北京", "longer than twelve bytes"];
    const LARGEST_DECIMAL: i128 = 10_i128.pow(38) - 1;
    let date = |random: &mut Rng| Date::from_unix_days(random.i64(-719_528..=2_932_896)).unwrap();
    let time = |random: &mut Rng| {
        let midnight = Time::from(date(random)).unix_micros();
        Time::from_unix_micros(midnight + random.i64(0..86_400_000_000)).unwrap()
    };
    match type_number {
        0 => Values::Flags(some(random, len, Rng::bool)),
        1 => Values::Ints(some(random, len, |random| random.i64(..))),
        2 => Values::Unsigned(some(random, len, |random| random.u64(..))),
        3 => Values::Decimals {
            units: some(random, len, |random| random.i128(-LARGEST_DECIMAL..=LARGEST_DECIMAL)),
            scale: random.u8(..=38),
        },
        4 => Values::Floats(some(random, len, |random| 1.0 / f64::from(random.i8(-3..9)))),
        5 => Values::Dates(some(random, len, date)),
        6 => Values::Times(some(random, len, time), Zoning::Utc),
        7 => Values::Times(some(random, len, time), Zoning::Local),
        8 => texts(&some(random, len, |random| random.choice(TEXTS).unwrap())),
        _ => Values::Missing(len),
    }
}

/// A column and a column of lists of every type.
fn random_batch(random: &mut Rng, rows: usize) -> Batch {
    let mut columns = Vec::new();
    for type_number in 0..TYPES {
        let values = random_values(random, type_number, rows);
        columns.push(Column::new(format!("one.{type_number}"), values));
        let mut ends: Vec<usize> = (0..rows).map(|_| random.usize(..2 * rows)).collect();
        ends.sort_unstable();
        let items = random_values(random, type_number, ends.last().copied().unwrap_or(0));
        columns.push(lists(&format!("many {type_number}"), items, &ends));
    }
    Batch::new(columns).unwrap()
}

#[test]
fn any_batch_comes_back_from_arrow_and_from_parquet() {
    for rows in 0..30 {
        let batch = random_batch(&mut Rng::with_seed(rows as u64), rows);
        assert_eq!(Batch::try_from(&RecordBatch::try_from(&batch).unwrap()).unwrap(), batch);
        let batches = [batch];
        assert_eq!(read(&write(&batches), &|_| true).unwrap(), batches);
    }
}

#[test]
fn any_choice_of_columns_is_read_and_the_rest_are_missing() {
    let mut random = Rng::with_seed(1);
    let batch = random_batch(&mut random, 9);
    let bytes = write(std::slice::from_ref(&batch));
    for wanted in 0..=batch.columns().len() {
        let names = random.choose_multiple(batch.columns().iter().map(Column::name), wanted);
        let mut expected = batch.columns().to_vec();
        for column in expected.iter_mut().filter(|column| !names.contains(&column.name())) {
            *column = Column::new(column.name(), Values::Missing(9));
        }
        assert_eq!(read(&bytes, &|name| names.contains(&name)).unwrap()[0].columns(), expected);
    }
}

#[test]
fn long_files_stream_both_ways() {
    let numbers: Vec<i64> = (0..140_000).collect();
    let batches = |len| numbers.chunks(len).map(|part| batch_of(ints(part))).collect::<Vec<_>>();
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().to_owned();
    let mut writer = ParquetWriter::new(&mut file);
    for batch in batches(9999) {
        writer.write(&batch).unwrap();
    }
    assert!(path.metadata().unwrap().len() > 0, "a row group is out before the end");
    writer.finish().unwrap();
    assert_eq!(read(&std::fs::read(path).unwrap(), &|_| true).unwrap(), batches(16_384));
}

#[test]
fn a_bad_value_is_counted_from_the_start_of_the_file() {
    let days = Date32Array::from_iter_values((0..20_000).chain([i32::MAX]));
    let records =
        RecordBatch::try_from_iter([("v", std::sync::Arc::new(days) as ArrayRef)]).unwrap();
    let mut writer = parquet::arrow::ArrowWriter::try_new(vec![], records.schema(), None).unwrap();
    writer.write(&records).unwrap();
    assert_eq!(read(&writer.into_inner().unwrap(), &|_| true).unwrap_err().row(), Some(20_001));
}

#[test]
fn later_batches_must_fit_the_first() {
    let mut writer = ParquetWriter::new(Vec::new());
    writer.write(&batch_of(ints(&[1]))).unwrap();
    let renamed = Column::new("w", ints(&[2]));
    for columns in [
        vec![],
        vec![Column::new("v", texts(&[Some("2")]))],
        vec![lists("v", ints(&[2]), &[1])],
        vec![Column::new("v", ints(&[2])), renamed.clone()],
        vec![renamed],
    ] {
        let error = writer.write(&Batch::new(columns).unwrap()).unwrap_err();
        assert!(matches!(error, ColumnarError::SchemaChanged { .. }), "{error}");
    }
    writer.write(&batch_of(Values::Missing(1))).unwrap();
    let expected = batch_of(Values::Ints(vec![Some(1), None]));
    assert_eq!(read(&writer.finish().unwrap(), &|_| true).unwrap(), [expected]);
}

#[test]
fn a_file_of_no_batches_has_no_columns() {
    assert_eq!(read(&write(&[]), &|_| true).unwrap(), [Batch::default()]);
}

#[test]
fn a_sink_that_fails_anywhere_gives_its_own_error() {
    let batches = [random_batch(&mut Rng::with_seed(1), 50)];
    let len = write(&batches).len();
    for room in (0..len).step_by(997).chain([len - 1]) {
        let mut space = vec![0; room];
        let mut writer = ParquetWriter::new(Pipe(&mut space));
        match writer.write(&batches[0]).and_then(|()| writer.finish().map(drop)) {
            Err(ColumnarError::Io(error)) => assert_eq!(error.kind(), io::ErrorKind::BrokenPipe),
            other => panic!("{other:?} with room for {room} bytes"),
        }
    }
}

/// Breaks once its slice is full.
struct Pipe<'a>(&'a mut [u8]);

impl Write for Pipe<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.is_empty() { Err(io::ErrorKind::BrokenPipe.into()) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
