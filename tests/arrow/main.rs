//! Arrow record batches, Parquet files and folders of them.

mod damage;
mod folders;
mod records;
mod round_trips;
mod sources;
mod writers;

use std::io::Write;

use ewah::Batch;
use ewah::arrow::{ColumnarError, ParquetReader, ParquetWriter};
use ewah::batch::{Column, Values};

fn write(batches: &[Batch]) -> Vec<u8> {
    let mut writer = ParquetWriter::new(Vec::new());
    for batch in batches {
        writer.write(batch).unwrap();
    }
    writer.finish().unwrap()
}

fn read(bytes: &[u8], wants: &dyn Fn(&str) -> bool) -> Result<Vec<Batch>, ColumnarError> {
    open(bytes, wants)?.collect()
}

fn open(bytes: &[u8], wants: &dyn Fn(&str) -> bool) -> Result<ParquetReader, ColumnarError> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    ParquetReader::open(file, wants)
}

/// A file that `writers/make.py` made.
fn fixture(name: &str) -> Vec<u8> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/arrow/writers");
    std::fs::read(format!("{folder}/{name}.parquet")).unwrap()
}

fn ints(values: &[i64]) -> Values {
    Values::Ints(values.iter().copied().map(Some).collect())
}

fn texts(values: &[Option<&str>]) -> Values {
    Values::Texts(values.iter().copied().collect())
}

fn lists(name: &str, items: Values, ends: &[usize]) -> Column {
    Column::lists(name, items, ends.to_vec()).unwrap()
}

fn batch_of(values: Values) -> Batch {
    Batch::new(vec![Column::new("v", values)]).unwrap()
}
