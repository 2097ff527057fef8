//! Compressed input, formats mixed, and files that are not data.

use std::io::Write;

use ewah::Source;
use ewah::ingest::{Options, Reader};
use flate2::{Compression, write::GzEncoder};

use crate::{assert_refused, ids, read, try_read};

const CSV: &[u8] = b"id,age\n1,31\n2,45\n";
const JSON: &[u8] = b"{\"Age\": 20.5, \"id\": 3}\n{\"id\": 4, \"vip\": true}\n";

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

#[test]
fn members_and_frames_are_joined() {
    let skippable = b"\x50\x2a\x4d\x18\x01\0\0\0x".to_vec();
    let (head, tail) = CSV.split_at(10);
    for parts in [vec![gzip(head), gzip(tail)], vec![skippable, zstd(head), zstd(tail)]] {
        assert_eq!(ids(&read(parts.concat(), &Options::new()).0, "age > 30"), "1 2");
    }
}

#[test]
fn a_compressed_file_cut_anywhere_is_refused() {
    for whole in [gzip(CSV), gzip(JSON), zstd(CSV), zstd(JSON)] {
        assert_eq!(read(&whole, &Options::new()).1.rows, 2);
        for end in 4..whole.len() {
            let error = try_read(&whole[..end], &Options::new()).unwrap_err().to_string();
            assert!(error.contains("cut short"), "{end}: {error}");
        }
    }
}

#[test]
fn formats_can_be_mixed() {
    let files = [gzip(CSV), b"[]".to_vec(), zstd(JSON)];
    let sources = files.iter().map(|bytes| Source::reader("part", &bytes[..]));
    let (index, _) = Reader::new(&Options::new().id("id")).read(sources).unwrap();
    assert_eq!(ids(&index, "age < 40 OR vip"), "1 3 4");
}

#[test]
fn other_files_are_named() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("index");
    read(CSV, &Options::new()).0.save(&path).unwrap();
    for (bytes, noun) in [
        (std::fs::read(path).unwrap(), "an index"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".to_vec(), "an Excel workbook in the old format"),
        (b"PK\x03\x04\x14\0people.csv".to_vec(), "a zip archive"),
        (gzip(b"SQLite format 3\0"), "an SQLite database"),
        (gzip(&gzip(CSV)), "a file compressed twice"),
    ] {
        assert_refused(bytes, &Options::new(), &format!("data.csv: this is {noun}"));
    }
}

#[cfg(not(feature = "parquet"))]
#[test]
fn parquet_without_the_feature_says_how_to_get_it() {
    let error = try_read(b"PAR1\x15\x04", &Options::new()).unwrap_err().to_string();
    assert!(error.contains("feature `parquet`"), "{error}");
}
