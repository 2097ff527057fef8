//! Views arbitrary bytes in place. A view must behave as the bitmap that the decoder makes of the
//! same words.
#![no_main]

use ewah::Bitmap;
use ewah::bitmap::{BitmapView, Format};
use ewah_fuzz::{check_message, in_little_memory};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    in_little_memory(|| {
        check(bytes);
        check(&sealed(bytes));
    });
});

/// The whole words of `bytes` with a right trailer, so that the checks behind it are reached.
fn sealed(bytes: &[u8]) -> Vec<u8> {
    let mut stored = [bytes.as_chunks::<8>().0.as_flattened(), b"ewv\x01"].concat();
    stored.extend(crc32fast::hash(&stored).to_le_bytes());
    stored
}

fn check(bytes: &[u8]) {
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
    check_lookups(&view, &decoded);
    check_operators(&view, &decoded);
}

fn check_lookups(view: &BitmapView<'_>, decoded: &Bitmap) {
    assert!(view.ranges().eq(decoded.ranges()));
    assert!(view.iter().rev().take(70).eq(decoded.iter().rev().take(70)));
    assert_eq!((view.min(), view.max()), (decoded.min(), decoded.max()));
    for rank in [0, view.len() / 3, view.len().saturating_sub(1)] {
        assert_eq!(view.select(rank), decoded.select(rank));
        let Some(member) = view.select(rank) else { continue };
        assert!(view.contains(member) && view.rank(member) == rank + 1);
        let near = member.saturating_sub(70)..(member + 70).min(Bitmap::LIMIT);
        assert!(view.range(near.clone()).eq(near.filter(|&other| decoded.contains(other))));
    }
}

fn check_operators(view: &BitmapView<'_>, decoded: &Bitmap) {
    let other = view >> 100;
    assert_eq!(view.intersection_len(&other), (decoded & &other).len());
    for (found, expected) in [
        (view & &other, decoded & &other),
        (view | &other, decoded | &other),
        (&other ^ view, &other ^ decoded),
        (view - &other, decoded - &other),
        (Bitmap::union_all([view, view, &other.as_view()]), decoded | &other),
    ] {
        found.assert_invariants();
        assert_eq!(found, expected);
    }
}
