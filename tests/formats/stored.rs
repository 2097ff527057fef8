//! The stored form that views read: its layout, damage, and words that we would not write.

use std::collections::BTreeSet;
use std::fs;

use ewah::bitmap::{BitmapView, Format, ViewError};
use ewah::{Bitmap, ErrorCategory};

use crate::{bitmap, here, random_ranges};

const MAX_RUN: u64 = u32::MAX as u64;

fn marker(fill: bool, run: u64, literals: u64) -> u64 {
    u64::from(fill) | run << 1 | literals << 33
}

fn with_trailer(body: &[u8], version: u8) -> Vec<u8> {
    let mut bytes = [body, b"ewv", &[version]].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

fn stored(words: &[u64]) -> Vec<u8> {
    with_trailer(bytemuck::cast_slice(words), 1)
}

#[test]
fn version_1_is_still_read() {
    let bytes = fs::read(here("vectors/version-1.stored")).unwrap();
    let view = BitmapView::from_bytes(&bytes).unwrap();
    assert!(view.ranges().eq([1..=1, 5..=9, 64..=999, 1 << 40..=1 << 40]));
}

#[test]
fn the_layout_is_the_words_and_eight_bytes() {
    assert_eq!(Bitmap::new().to_bytes(), stored(&[]));
    assert_eq!(Bitmap::from([6400, 6402]).to_bytes(), stored(&[marker(false, 100, 1), 0b101]));
    assert!(BitmapView::from_bytes(&stored(&[])).unwrap().is_empty());
    assert!(BitmapView::from_bytes(&Bitmap::full().to_bytes()).unwrap().is_full());
}

#[test]
fn every_flipped_bit_cut_and_extension_is_refused() {
    for seed in 0..20 {
        let bytes = bitmap(&random_ranges(seed)).to_bytes();
        let assert_refused = |damaged: &[u8]| {
            let error = BitmapView::from_bytes(damaged).unwrap_err();
            assert_eq!(error.category(), ErrorCategory::DamagedFile);
            assert!(!matches!(error, ViewError::Version { .. }), "damage is no reason to upgrade");
        };
        for at in 0..bytes.len() {
            assert_refused(&bytes[..at]);
            assert_refused(&bytes[at + 1..]);
            assert_refused(&[&bytes, &bytes[..=at]].concat());
            assert_refused(&vec![0; at]);
            for bit in 0..8 {
                let mut damaged = bytes.clone();
                damaged[at] ^= 1 << bit;
                assert_refused(&damaged);
            }
        }
    }
}

#[test]
fn other_formats_and_versions_are_named() {
    for &format in Format::ALL {
        let bytes = bitmap("1,5-9").encode(format).unwrap().to_vec();
        let error = BitmapView::from_bytes(&bytes).unwrap_err();
        assert!(error.to_string().contains("`Bitmap::read_from`"), "{format}: {error}");
    }
    let error = BitmapView::from_bytes(&with_trailer(&[7; 3], 2)).unwrap_err();
    assert!(matches!(error, ViewError::Version { found: 2, .. }), "{error}");
}

#[test]
fn words_that_break_a_rule_are_refused_despite_their_checksum() {
    let past_the_limit = vec![marker(true, MAX_RUN, 0); (1 << 15) + 1];
    for bytes in [
        stored(&[marker(false, 0, 2), 1]),
        stored(&[u64::MAX]),
        stored(&[marker(false, 0, 0)]),
        stored(&[marker(true, 0, 0), marker(false, 0, 1), 1]),
        stored(&[marker(false, 0, 1), 1, marker(true, 0, 0)]),
        stored(&[marker(false, 0, 1), 1, marker(false, 5, 0)]),
        stored(&[marker(true, 5, 2), 1, 0]),
        stored(&past_the_limit),
        with_trailer(&[0; 3], 1),
    ] {
        assert_eq!(BitmapView::from_bytes(&bytes), Err(ViewError::Malformed));
    }
}

/// Any valid words, with short runs and clean literals, and the set that they stand for.
fn random_stream(random: &mut fastrand::Rng) -> (Vec<u8>, BTreeSet<u64>) {
    let (mut words, mut plain) = (Vec::new(), Vec::new());
    for _ in 0..random.u8(..40) {
        let (fill, run) = (random.u8(..3) == 0, random.choice([0, 0, 1, 2, 9]).unwrap());
        let literals = random.u64(u64::from(run == 0)..3);
        words.push(marker(fill, run, literals));
        plain.resize(plain.len() + run as usize, if fill { u64::MAX } else { 0 });
        for _ in 0..literals {
            let literal = [0, u64::MAX, random.u64(..)][random.usize(..3)];
            words.push(literal);
            plain.push(literal);
        }
    }
    if plain.last() == Some(&0) {
        words.extend([marker(true, 1, 0)]);
        plain.push(u64::MAX);
    }
    let is_member = |&position: &u64| plain[position as usize / 64] >> (position % 64) & 1 == 1;
    (stored(&words), (0..plain.len() as u64 * 64).filter(is_member).collect())
}

#[test]
fn any_valid_encoding_is_read_combined_and_edited_rightly() {
    for seed in 0..300 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let ((left, x), (right, y)) = (random_stream(random), random_stream(random));
        let [a, b] = [&left, &right].map(|bytes| BitmapView::from_bytes(bytes).unwrap());
        assert_eq!(a.intersection_len(&b), x.intersection(&y).count() as u64);

        let (mut edited, mut model) = (a.to_bitmap(), x.clone());
        for _ in 0..4 {
            let (last, len) = (edited.max().unwrap_or(0), random.u64(..700));
            let start = last.saturating_sub(random.u64(..70)) + random.u64(..70);
            assert_eq!(edited.remove(last), model.remove(&last));
            edited.insert_range(start..start + len);
            model.extend(start..start + len);
        }
        for (found, expected) in [
            (edited, model),
            (&a & &b, &x & &y),
            (&a | &b, &x | &y),
            (&a ^ &b, &x ^ &y),
            (&a - &b, &x - &y),
            (Bitmap::symmetric_difference_all([&a, &b, &a]), y.clone()),
        ] {
            found.assert_invariants();
            assert!(found.iter().eq(expected), "seed {seed}");
            assert_eq!(BitmapView::from_bytes(&found.to_bytes()).unwrap(), found);
        }
    }
}
