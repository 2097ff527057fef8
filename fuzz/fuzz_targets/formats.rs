//! Reads arbitrary bytes in every format. What is read must be a sound bitmap, and come back from
//! every format that can hold it.
#![no_main]

use ewah::Bitmap;
use ewah::bitmap::{BitmapView, Encoded, Format};
use ewah_fuzz::{check_message, in_little_memory, repaired};
use libfuzzer_sys::fuzz_target;

/// A few bytes of runs can take gigabytes as a list or as Roaring.
const MOST_REWRITTEN: u64 = 1 << 12;

fuzz_target!(|bytes: &[u8]| {
    in_little_memory(|| {
        Format::ALL.iter().for_each(|&format| check(bytes, format));
        check(&repaired(bytes), Format::Ewah);
        check_view(bytes);
        check_view(&sealed(bytes));
    });
});

/// The whole words of `bytes` with a right trailer, so that the checks behind it are reached.
fn sealed(bytes: &[u8]) -> Vec<u8> {
    let mut stored = [bytes.as_chunks::<8>().0.as_flattened(), b"ewv\x01"].concat();
    stored.extend(crc32fast::hash(&stored).to_le_bytes());
    stored
}

/// A view must behave as the bitmap that the decoder makes of the same words.
fn check_view(bytes: &[u8]) {
    let shifted = [&[0], bytes].concat();
    let view = BitmapView::from_bytes(bytes);
    assert_eq!(view, BitmapView::from_bytes(&shifted[1..]));
    let Ok(view) = view.map_err(check_message) else { return };
    view.assert_invariants();
    assert_eq!(view.to_bytes(), bytes);

    let words = &bytes[..bytes.len() - 8];
    let header = [Bitmap::LIMIT, words.len() as u64 / 8].map(u64::to_le_bytes);
    let cpp = [header.as_flattened(), words].concat();
    let decoded = Bitmap::read_whole(&cpp[..], Format::Cpp).unwrap();
    assert!(view.ranges().eq(decoded.ranges()));
    assert_eq!(view.select(view.len() / 2), decoded.select(decoded.len() / 2));

    let other = &view >> 100;
    for (found, expected) in [
        (&view & &other, &decoded & &other),
        (&view | &other, &decoded | &other),
        (&other ^ &view, &other ^ &decoded),
        (&view - &other, &decoded - &other),
        (Bitmap::union_all([&view, &view, &other.as_view()]), &decoded | &other),
    ] {
        found.assert_invariants();
        assert_eq!(found, expected);
    }
}

fn check(bytes: &[u8], format: Format) {
    // Unlike a bitmap, this holds any `u64`.
    let ranges = Encoded::convert(bytes, format, Format::Ranges, None).map_err(check_message);
    let Ok(bitmap) = Bitmap::read_from(bytes, format).map_err(check_message) else { return };
    bitmap.assert_invariants();
    assert_eq!(BitmapView::from_bytes(&bitmap.to_bytes()).unwrap(), bitmap);
    if let Ok(ranges) = ranges {
        assert_eq!(Bitmap::read_whole(&ranges.to_vec()[..], Format::Ranges).unwrap(), bitmap);
    }
    for &to in Format::ALL {
        let keeps_runs = matches!(to, Format::Ewah | Format::JavaEwah | Format::Cpp);
        if (keeps_runs || bitmap.len() <= MOST_REWRITTEN)
            && let Ok(encoded) = bitmap.encode(to).map_err(check_message)
        {
            let written = encoded.to_vec();
            assert_eq!(written.len() as u64, encoded.size_in_bytes(), "{to}");
            assert_eq!(Bitmap::read_whole(&written[..], to).unwrap(), bitmap, "{to}");
        }
    }
}
