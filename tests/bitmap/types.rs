//! Members as `u32`, and calls whose types the compiler must infer.

use std::collections::BTreeSet;
use std::sync::Arc;

use ewah::Bitmap;

use crate::generate::check;

#[test]
fn u32_members_come_back_in_order() {
    fn property(first: Vec<u32>, more: Vec<u32>) {
        let expected = BTreeSet::from_iter(first.iter().chain(&more).copied());
        let mut bitmap = Bitmap::from_u32s(&first);
        bitmap.extend_u32s(more);
        assert!(bitmap.iter().eq(expected.iter().map(|&member| u64::from(member))));
        assert!(bitmap.iter_u32().unwrap().rev().eq(expected.iter().rev().copied()));
        assert!(bitmap.iter_u32().unwrap().eq(expected));
    }
    check(100, property as fn(_, _));
}

#[test]
fn a_member_past_u32_is_refused_and_never_cut() {
    let mut bitmap = Bitmap::from_u32s([0, u32::MAX]);
    assert!(bitmap.iter_u32().unwrap().eq([0, u32::MAX]));
    bitmap.insert(1 << 32);
    assert_eq!(bitmap.iter_u32().err().map(|error| error.member), Some(1 << 32));
}

#[test]
fn bare_literals_and_bare_bitmaps_need_no_annotation() {
    let mut bitmap = Bitmap::from([7, 3, 5_000_000_000]);
    assert!(!bitmap.insert(5_000_000_000));
    bitmap.extend(0..2);
    bitmap.extend(&[1 << 40]);
    assert_eq!(bitmap, [0, 1, 3, 7, 5_000_000_000, 1 << 40].iter().collect());
    assert_eq!(Bitmap::from_iter(0..10).intersection_len(&bitmap), 4);
    assert!(bitmap.is_superset(&(0..2).collect()));
    assert!(bitmap.is_disjoint(&Default::default()));
    assert!(bitmap.is_superset(&[3, 7].into()));
    assert_eq!(Bitmap::default().len(), 0);
    assert_eq!([Bitmap::from([])].iter().map(Bitmap::len).sum::<u64>(), 0);

    let shared = Arc::new(bitmap.clone());
    assert!(bitmap.is_subset(&shared));
    assert_eq!(Bitmap::union_all([&bitmap, &shared]), bitmap);
    assert_eq!(Bitmap::union_all([shared.clone(), shared]), bitmap);
}
