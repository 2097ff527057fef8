//! What is written reads back, here and in other libraries.

use croaring::{Portable, Treemap};

use super::*;

#[test]
fn every_format_converts_to_every_other() {
    for seed in 0..60 {
        let line = random_ranges(seed);
        let expected = bitmap(&line);
        for &from in Format::ALL {
            let bytes = expected.encode(from).unwrap().to_vec();
            assert_eq!(Bitmap::read_whole(&bytes[..], from).unwrap(), expected, "{from}: {line}");
            for &to in Format::ALL {
                let direct = expected.encode(to).unwrap().to_vec();
                assert!(convert(&bytes, from, to).unwrap() == direct, "{from} to {to}: {line}");
            }
        }
        assert_eq!(expected.encode(Format::Ranges).unwrap().to_vec(), (line + "\n").as_bytes());
    }
}

#[test]
fn roaring_files_are_exchanged_with_croaring() {
    let far = "4294967290-4294967300,9007199254740992,18446744073709551614-18446744073709551615";
    for line in (0..100).map(random_ranges).chain([far.into()]) {
        let mut peer: Treemap = ranges(&line).flatten().collect();
        peer.run_optimize();
        let ours = convert(&line, Format::Ranges, Format::Roaring64).unwrap();
        assert!(Treemap::try_deserialize::<Portable>(&ours).unwrap().iter().eq(peer.iter()));
        let list = convert(peer.serialize::<Portable>(), Format::Roaring64, Format::List).unwrap();
        assert_eq!(list, peer.iter().map(|id| format!("{id}\n")).collect::<String>().as_bytes());
        if line != far {
            let ours = convert(&line, Format::Ranges, Format::Roaring).unwrap();
            let read = croaring::Bitmap::try_deserialize::<Portable>(&ours).unwrap();
            assert!(read.iter().map(u64::from).eq(peer.iter()));
        }
    }
}

#[test]
fn long_runs_cross_as_ranges() {
    for (line, format) in [
        ("0-4294967295\n", Format::Roaring),
        ("5-21474836487\n", Format::Roaring64),
        ("3-9007199254740991\n", Format::Cpp),
        ("9007199254740991\n", Format::Ewah),
        ("0-18446744073709551615\n", Format::Ranges),
    ] {
        let bytes = convert(line, Format::Ranges, format).unwrap();
        assert!(bytes.len() < 5 << 20, "{format}");
        assert_eq!(convert(bytes, format, Format::Ranges).unwrap(), line.as_bytes());
    }
}

#[test]
fn the_size_in_bits_is_the_callers_and_survives_conversion() {
    for size in [71, 127, 128, 129, 1000, (1 << 31) - 64] {
        let java = bitmap("5,70").encode_with_size(Format::JavaEwah, size).unwrap().to_vec();
        let ours = convert(java, Format::JavaEwah, Format::Ewah).unwrap();
        let cpp = convert(ours, Format::Ewah, Format::Cpp).unwrap();
        let read = Bitmap::read_with_size(&cpp[..], Format::Cpp).unwrap();
        assert_eq!(read, (bitmap("5,70"), Some(size)));
    }
}

#[test]
fn bytes_after_a_bitmap_are_left_unread_or_refused() {
    for &format in Format::ALL {
        let mut bytes = bitmap("1,70-900").encode(format).unwrap().to_vec();
        bytes.extend(b"next");
        assert!(convert(&bytes, format, Format::List).is_err(), "{format}");
        if !format.is_text() {
            let mut rest = &bytes[..];
            assert_eq!(Bitmap::read_from(&mut rest, format).unwrap(), bitmap("1,70-900"));
            assert_eq!(rest, b"next", "{format}");
        }
    }
}

#[test]
fn text_may_be_unordered_spaced_and_from_windows() {
    for (text, format) in [
        ("\u{feff}9\r\n\r\n 1 \r\n8\n9", Format::List),
        ("\u{feff}9, 1,8 - 9\r\n\r\n", Format::Ranges),
    ] {
        assert_eq!(convert(text, format, Format::Ranges).unwrap(), b"1,8-9\n");
    }
}

#[test]
fn a_line_of_ranges_has_no_limit() {
    let padded = format!("{}1,7", format!("{:>1000},", 3).repeat(17_000));
    assert!(padded.len() > 16 << 20);
    assert_eq!(convert(padded, Format::Ranges, Format::Ranges).unwrap(), b"1,3,7\n");
}

#[test]
fn names_parse_back() {
    assert!(Format::ALL.iter().all(|format| format.to_string().parse() == Ok(*format)));
    assert!("java".parse::<Format>().unwrap_err().to_string().contains("javaewah"));
}
