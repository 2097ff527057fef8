//! Bytes that are cut short or inconsistent, and sets that do not fit.

use std::io::{self, Read};

use ewah::bitmap::{FormatProblem as Problem, Location};

use super::*;

/// One of each of Roaring's containers.
fn sample(format: Format) -> Vec<u8> {
    let mut sample = bitmap("1,9,70000-70900,300000");
    sample.extend((0..4100).map(|step| (2 << 16) + 2 * step));
    sample.encode(format).unwrap().to_vec()
}

fn binary_formats() -> impl Iterator<Item = Format> {
    Format::ALL.iter().copied().filter(|format| !format.is_text())
}

fn error(bytes: impl AsRef<[u8]>, format: Format) -> FormatError {
    Bitmap::read_whole(bytes.as_ref(), format).unwrap_err()
}

fn cpp(fields: &[u64]) -> Vec<u8> {
    fields.iter().flat_map(|field| field.to_le_bytes()).collect()
}

#[test]
fn truncation_at_any_byte_is_reported_there() {
    for format in binary_formats() {
        let bytes = sample(format);
        for end in 0..bytes.len() {
            let error = error(&bytes[..end], format);
            assert!(matches!(error.problem(), Problem::Truncated), "{error}");
            assert_eq!(error.location(), Some(Location::Byte(end as u64)));
        }
    }
}

#[test]
fn a_changed_byte_gives_an_error_or_a_sound_set() {
    for &format in Format::ALL {
        let bytes = bitmap("1,9,200-263,70000-70030").encode(format).unwrap().to_vec();
        for (offset, flip) in
            (0..bytes.len()).flat_map(|offset| [1, 0x80].map(|flip| (offset, flip)))
        {
            let mut changed = bytes.clone();
            changed[offset] ^= flip;
            let Ok(read) = Bitmap::read_whole(&changed[..], format) else { continue };
            assert_ne!(format, Format::Ewah, "byte {offset} has no checksum");
            let again = read.encode(Format::Ewah).unwrap().to_vec();
            assert_eq!(Bitmap::read_whole(&again[..], Format::Ewah).unwrap(), read);
        }
    }
}

#[test]
fn a_stated_length_is_not_trusted() {
    for (bytes, format) in [
        (vec![0xff; 24], Format::JavaEwah),
        (cpp(&[0, u64::MAX, 0]), Format::Cpp),
        (cpp(&[u64::MAX]), Format::Roaring64),
        (cpp(&[12346 | 1 << 48]), Format::Roaring),
        (cpp(&[12347 | 0xffff << 16]), Format::Roaring),
    ] {
        assert!(matches!(error(bytes, format).problem(), Problem::Truncated), "{format}");
    }
}

#[test]
fn inconsistent_words_are_refused_and_odd_ones_are_read() {
    let overrun = error(cpp(&[64, 3, 2, 5 << 33, 1]), Format::Cpp);
    assert!(matches!(overrun.problem(), Problem::MissingLiterals { announced: 5, present: 1, .. }));
    assert_eq!(overrun.location(), Some(Location::Byte(24)));
    let endless = [&[0, 40_000][..], &[(1 << 33) - 1; 40_000]].concat();
    assert!(matches!(error(cpp(&endless), Format::Cpp).problem(), Problem::StreamTooLong));

    let empty_markers = cpp(&[1, 6, 0, 1, 2 << 33, 4, 0, 0]);
    assert_eq!(Bitmap::read_whole(&empty_markers[..], Format::Cpp).unwrap(), bitmap("2"));
    assert!(Bitmap::read_whole(&cpp(&[0, 0])[..], Format::Cpp).unwrap().is_empty());
}

#[test]
fn inconsistent_roaring_is_refused() {
    let run = convert("10-99", Format::Ranges, Format::Roaring).unwrap();
    let mut longer_than_stated = run.clone();
    longer_than_stated[run.len() - 2] += 1;
    let repeated_bucket = [&cpp(&[2])[..], &[0; 4], &run, &[0; 4], &run].concat();
    for (bytes, format) in [
        (longer_than_stated, Format::Roaring),
        (b"not roaring".to_vec(), Format::Roaring),
        (cpp(&[12346 | 0xffff_ffff << 32]), Format::Roaring),
        (repeated_bucket, Format::Roaring64),
    ] {
        assert!(matches!(error(bytes, format).problem(), Problem::InvalidRoaring));
    }
}

#[test]
fn bad_text_names_its_location() {
    for (text, format, message) in [
        ("1\n\n-2\n", Format::List, "line 3: expected an integer"),
        ("18446744073709551616", Format::List, "line 1: expected an integer"),
        ("9007199254740992", Format::List, "TagIndex"),
        ("1,9-5", Format::Ranges, "byte 2: the range 9-5 is reversed"),
        ("1,,2", Format::Ranges, "byte 2: expected"),
        ("1,", Format::Ranges, "byte 2: expected"),
        ("1,5-", Format::Ranges, "byte 2: expected"),
        ("1\n2,3\n", Format::Ranges, "byte 2: more follows"),
    ] {
        let error = error(text, format).to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn an_endless_or_failing_reader_is_an_error() {
    struct Failing;
    impl Read for Failing {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::ConnectionReset.into())
        }
    }
    for &format in Format::ALL {
        assert!(Bitmap::read_whole(io::repeat(0), format).is_err(), "{format}");
        let error = Bitmap::read_from(sample(format)[..30].chain(Failing), format).unwrap_err();
        assert!(matches!(error.problem(), Problem::Io(_)), "{error}");
    }
}

#[test]
fn a_set_that_does_not_fit_is_refused_before_anything_is_written() {
    for format in [Format::JavaEwah, Format::Roaring, Format::Cpp, Format::Ewah] {
        let largest = format.largest_member();
        assert!(convert(largest.to_string(), Format::List, format).is_ok());
        let error = convert((largest + 1).to_string(), Format::List, format).unwrap_err();
        assert!(matches!(error.problem(), Problem::MemberTooLarge { .. }), "{error}");
    }
    for format in [Format::List, Format::Roaring64] {
        let error = bitmap("0-9007199254740991").write_to(&mut [][..], format).unwrap_err();
        assert!(matches!(error.problem(), Problem::OutputTooLarge { .. }), "{error}");
        assert!(convert("0-18446744073709551615", Format::Ranges, format).is_err());
    }
    let nearly_4_gib = bitmap("1000000-9999999,100000000-522296728");
    assert_eq!(nearly_4_gib.encode(Format::List).unwrap().size_in_bytes(), (4 << 30) - 6);
    assert!((&nearly_4_gib | &bitmap("100000")).encode(Format::List).is_err());
    for (format, size) in
        [(Format::Cpp, 70), (Format::JavaEwah, (1 << 31) - 63), (Format::List, 99)]
    {
        assert!(bitmap("70").encode_with_size(format, size).is_err(), "{format}");
    }
}
