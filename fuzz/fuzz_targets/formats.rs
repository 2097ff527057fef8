//! Reads arbitrary bytes in every format. Nothing may panic, and what is read must be a sound
//! bitmap that survives being written.
#![no_main]

use ewah::Bitmap;
use ewah::bitmap::{Encoded, Format};
use libfuzzer_sys::fuzz_target;

#[path = "../../tests/index/repair.rs"]
mod repair;

fuzz_target!(|bytes: &[u8]| {
    for &format in Format::ALL {
        check(bytes, format);
        let _ = Encoded::convert(bytes, format, Format::List, None);
    }
    // Random bytes alone would never get past our own file's checksums.
    let mut file = Bitmap::from([1, 700, 1 << 20]).encode(Format::Ewah).unwrap().to_vec();
    for &[low, high, byte] in bytes.as_chunks().0 {
        let place = usize::from(u16::from_le_bytes([low, high])) % file.len();
        file[place] = byte;
    }
    repair::repair(&mut file);
    check(&file, Format::Ewah);
});

fn check(bytes: &[u8], format: Format) {
    let Ok(bitmap) = Bitmap::read_from(bytes, format) else { return };
    #[cfg(fuzzing)]
    bitmap.assert_invariants();
    if let Ok(encoded) = bitmap.encode(format) {
        assert_eq!(Bitmap::read_whole(&encoded.to_vec()[..], format).unwrap(), bitmap);
    }
}
