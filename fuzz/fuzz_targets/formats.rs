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
    });
});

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
