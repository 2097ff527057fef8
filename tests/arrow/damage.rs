//! Parquet files that were cut short or changed.

use std::error::Error;
use std::sync::Arc;

use arrow_array::{ArrayRef, LargeStringArray, RecordBatch, StringArray, StringViewArray};
use ewah::Batch;
use ewah::batch::Column;
use parquet::arrow::ArrowWriter;
use parquet::basic::Encoding;
use parquet::file::properties::WriterProperties;

use crate::{batch_of, fixture, ints, read, texts, write};

#[test]
fn a_file_that_is_cut_short_is_an_error_with_a_cause() {
    let whole = fixture("nested");
    for len in 0..whole.len() {
        assert!(read(&whole[..len], &|_| true).unwrap_err().source().is_some(), "{len}");
    }
}

#[test]
fn a_changed_byte_never_panics_or_changes_the_number_of_rows() {
    let mut random = fastrand::Rng::with_seed(1);
    for (name, rows) in [("nested", 2), ("duckdb", 2), ("int96", 2), ("pandas-range", 3)] {
        let whole = fixture(name);
        for position in 0..whole.len() {
            let mut damaged = whole.clone();
            damaged[position] ^= random.u8(1..);
            let wants_columns = random.u8(..8) > 0;
            if let Ok(batches) = read(&damaged, &|_| wants_columns) {
                let found: usize = batches.iter().map(Batch::len).sum();
                assert_eq!(found, rows, "byte {position} of {name}");
            }
        }
    }
}

#[test]
fn an_error_repeats_the_files_text_only_in_short_and_with_escapes() {
    let column = Column::new("\u{1b}[2J".repeat(2000), texts(&[Some("a")]));
    let whole = write(&[Batch::new(vec![column]).unwrap()]);
    let name_start = memchr::memmem::find(&whole, b"\x1b[2J").unwrap();
    let mut repeats_name = false;
    for position in name_start - 12..name_start {
        for flipped in 0..8 {
            let mut damaged = whole.clone();
            damaged[position] ^= 1 << flipped;
            let Err(error) = read(&damaged, &|_| true) else { continue };
            let message = error.to_string();
            assert!(message.len() < 4096 && !message.contains(char::is_control), "{message:?}");
            repeats_name |= message.contains("\\u{1b}[2J");
        }
    }
    assert!(repeats_name);
}

#[test]
fn a_dictionary_that_claims_billions_of_entries_is_an_error() {
    // In Thrift: the start of a dictionary page's header and of its count, which is 1 or 2³¹ - 1.
    let (one, billions) = ([0x4c, 0x15, 0x02], [0x4c, 0x15, 0xfe, 0xff, 0xff, 0xff, 0x0f]);
    for values in [ints(&[7]), texts(&[Some("a")])] {
        let mut bytes = write(&[batch_of(values)]);
        let start = bytes.windows(one.len()).position(|window| window == one).unwrap();
        bytes.splice(start..start + one.len(), billions);
        let error = read(&bytes, &|_| true).unwrap_err();
        assert!(error.to_string().contains("claims more values"), "{error}");
    }
}

#[test]
fn text_that_is_cut_within_a_character_is_an_error_in_every_encoding() {
    let texts = || ["ab", "cd"].map(Some);
    let arrays: [ArrayRef; 3] = [
        Arc::new(StringArray::from_iter(texts())),
        Arc::new(LargeStringArray::from_iter(texts())),
        Arc::new(StringViewArray::from_iter(texts())),
    ];
    for array in arrays {
        for encoding in [Encoding::DELTA_LENGTH_BYTE_ARRAY, Encoding::DELTA_BYTE_ARRAY] {
            let records = RecordBatch::try_from_iter([("v", array.clone())]).unwrap();
            let settings = WriterProperties::builder().set_dictionary_enabled(false);
            let settings = Some(settings.set_encoding(encoding).build());
            let mut writer = ArrowWriter::try_new(Vec::new(), records.schema(), settings).unwrap();
            writer.write(&records).unwrap();
            let mut bytes = writer.into_inner().unwrap();
            let start = memchr::memmem::find(&bytes, b"abcd").unwrap();
            bytes[start..][..4].copy_from_slice("aéd".as_bytes());
            assert!(read(&bytes, &|_| true).is_err(), "{encoding} of {}", array.data_type());
        }
    }
}
