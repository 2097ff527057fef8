//! A few bytes of Parquet can stand for a list of any length.
#![cfg(feature = "parquet")]

use ewah::Batch;
use ewah::arrow::{ParquetReader, ParquetWriter};
use ewah::batch::{Column, Values};

use crate::MIB;
use crate::allocator::within;

#[test]
fn a_list_that_cannot_fit_is_refused_before_it_is_decoded() {
    const ITEMS: usize = 400_000;
    // The long list is the only row, or hides in the average of many.
    for rows in [1, 10_000] {
        let items = Values::Ints(vec![Some(7); ITEMS]);
        let lists = Column::lists("list", items, vec![ITEMS; rows]).unwrap();
        let mut writer = ParquetWriter::new(tempfile::tempfile().unwrap());
        writer.write(&Batch::new(vec![lists]).unwrap()).unwrap();
        let file = writer.finish().unwrap();
        let open = |wanted| ParquetReader::open(file.try_clone().unwrap(), |_| wanted);

        let error = within(2 * MIB, || open(true).map(drop)).unwrap_err();
        assert!(error.to_string().contains("largest rows"), "{error}");
        assert!(within(2 * MIB, || open(false)).is_ok());
        assert_eq!(open(true).unwrap().map(|batch| batch.unwrap().len()).sum::<usize>(), rows);
    }
}

#[test]
fn many_short_lists_are_read_however_well_they_compress() {
    let (rows, length) = (4000, 100);
    let ends = Vec::from_iter((1..=rows).map(|row| row * length));
    let lists = Column::lists("list", Values::Ints(vec![Some(7); rows * length]), ends).unwrap();
    let mut writer = ParquetWriter::new(tempfile::tempfile().unwrap());
    writer.write(&Batch::new(vec![lists]).unwrap()).unwrap();
    let file = writer.finish().unwrap();
    assert_eq!(within(2 * MIB, || ParquetReader::open(file, |_| true)).unwrap().rows(), 4000);
}

#[test]
fn a_long_text_counts_only_in_the_lists_that_have_it() {
    const ITEMS: usize = 2000;
    let long = "x".repeat(20_000);
    let open = |item: &str| {
        let items = [long.as_str()].into_iter().chain([item; ITEMS]).map(Some).collect();
        let lists = Column::lists("list", Values::Texts(items), vec![1, 1 + ITEMS]).unwrap();
        let mut writer = ParquetWriter::new(tempfile::tempfile().unwrap());
        writer.write(&Batch::new(vec![lists]).unwrap()).unwrap();
        let file = writer.finish().unwrap();
        within(2 * MIB, || ParquetReader::open(file, |_| true).map(drop))
    };
    open("short").unwrap();
    assert!(open(&long).unwrap_err().to_string().contains("largest rows"));
}
