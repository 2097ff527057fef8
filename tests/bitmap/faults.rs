//! Faults that other compressed bitmaps have shipped.

use std::panic::catch_unwind;

use ewah::Bitmap;
use ewah::bitmap::AppendError;

use crate::generate::{from_ranges, hash};

#[test]
fn not_stops_exactly_at_the_universe() {
    assert!(Bitmap::from([5]).complement(6).iter().eq(0..=4));
    assert!(Bitmap::from([0, 2, 7]).complement(8).iter().eq([1, 3, 4, 5, 6]));
    assert!(Bitmap::from([5]).complement(0).is_empty());
}

#[test]
fn not_of_nothing_within_2_to_the_32_is_one_word() {
    let all = Bitmap::new().complement(1 << 32);
    assert_eq!((all.len(), all.size_in_bytes()), (1 << 32, 8));
}

#[test]
fn an_empty_result_leaves_nothing_behind() {
    let mut bitmap = Bitmap::from([1]) & Bitmap::from([101]);
    bitmap.insert(3);
    assert!(bitmap.iter().eq([3]));

    let far = Bitmap::from([44002]);
    assert_eq!(((Bitmap::from([7036]) & &far) | &far).min(), Some(44002));
}

#[test]
fn insert_works_on_the_result_of_an_operation() {
    let mut union = (1..=4).fold(Bitmap::new(), |union, member| union | Bitmap::from([member]));
    assert_eq!([5, 1000, 1000].map(|member| union.insert(member)), [true, true, false]);
    assert!(union.iter().eq([1, 2, 3, 4, 5, 1000]));
}

#[test]
fn a_fill_does_not_overshoot() {
    let mut bitmap = Bitmap::new();
    assert_eq!(bitmap.insert_range(0..2500), 2500);
    assert!(bitmap.iter().eq(0..2500));
}

#[test]
fn equality_and_hash_ignore_the_encoding() {
    let mut literals: Bitmap = (0..1000).step_by(2).collect();
    (1..1000).step_by(2).for_each(|odd| _ = literals.insert(odd));
    let run: Bitmap = (0..1000).collect();
    assert!(!literals.runs().eq(run.runs()));
    for other in [&literals, &from_ranges([0..500, 500..1000]), &Bitmap::new().complement(1000)] {
        assert_eq!((other, hash(other)), (&run, hash(&run)));
    }
    literals.remove(500);
    assert_ne!(literals, run);
    assert_ne!(hash(&literals), hash(&run));
}

#[test]
fn ascending_inserts_compress() {
    let mut bitmap = Bitmap::from([3]);
    (10..1_000_000).for_each(|member| _ = bitmap.insert(member));
    assert_eq!(bitmap.size_in_bytes(), 24);
}

#[test]
fn a_million_shuffled_values_are_collected() {
    let sorted = (0..1_000_000).map(|index| index * 1000);
    let mut values: Vec<u64> = sorted.clone().collect();
    fastrand::Rng::with_seed(1).shuffle(&mut values);
    assert!(values.iter().collect::<Bitmap>().iter().eq(sorted));
}

#[test]
fn huge_ids_are_refused() {
    const HUGE: u64 = 123_000_000_000_000_000;
    let error = Bitmap::new().try_insert(HUGE).unwrap_err();
    assert_eq!(error.position, HUGE);
    assert!(error.to_string().contains("TagIndex"));
    assert_eq!(Bitmap::new().try_insert(Bitmap::LIMIT - 1), Ok(true));

    let attempts: [fn(); 6] = [
        || _ = Bitmap::from([1]) << (Bitmap::LIMIT - 1),
        || Bitmap::new().flip_range(..=Bitmap::LIMIT),
        || _ = Bitmap::new().insert(Bitmap::LIMIT),
        || _ = Bitmap::new().insert_range(5..=Bitmap::LIMIT),
        || _ = Bitmap::new().complement(Bitmap::LIMIT + 1),
        || _ = Bitmap::from_iter(HUGE..HUGE + 1000),
    ];
    for attempt in attempts {
        let panic = catch_unwind(attempt).unwrap_err();
        assert!(panic.downcast_ref::<String>().unwrap().contains("below 2^53"));
    }
}

#[test]
fn debug_output_stays_short() {
    assert_eq!(format!("{:?}", Bitmap::from([1, 5])), "{1, 5}");
    assert_eq!(format!("{:?}", Bitmap::from_iter(3..103)), "{100 members from 3 to 102}");
}

#[test]
fn every_way_past_the_limit_has_a_fallible_form() {
    const LIMIT: u64 = Bitmap::LIMIT;
    let mut bitmap = Bitmap::from([1]);
    let errors = [
        bitmap.try_insert_range(5..=LIMIT).unwrap_err(),
        bitmap.try_flip_range(5..=LIMIT).unwrap_err(),
        bitmap.try_extend([LIMIT, 2]).unwrap_err(),
        bitmap.try_complement(LIMIT + 1).unwrap_err(),
        bitmap.try_shl(LIMIT - 1).unwrap_err(),
        Bitmap::try_from_iter([9, 3, LIMIT]).unwrap_err(),
        Bitmap::from_lsb0_bytes(LIMIT - 1, &[0b11]).unwrap_err(),
    ];
    assert!(errors.iter().all(|error| error.position == LIMIT));
    for error in [
        bitmap.try_push(LIMIT).unwrap_err(),
        bitmap.append([LIMIT]).unwrap_err(),
        Bitmap::from_sorted_iter([1, LIMIT]).unwrap_err(),
    ] {
        assert!(error.to_string().contains("TagIndex"));
    }
    assert!(bitmap.try_shl(u64::MAX).is_err());
    assert_eq!(bitmap.try_shl(LIMIT - 2), Ok(Bitmap::from([LIMIT - 1])));
    assert!((Bitmap::new() << u64::MAX).is_empty() && (bitmap >> u64::MAX).is_empty());
}

#[test]
fn append_keeps_what_came_before_a_refusal() {
    let mut bitmap = Bitmap::from([1]);
    let refusal = bitmap.append([2, 300, 300, 400]);
    assert!(matches!(refusal, Err(AppendError::OutOfOrder { position: 300, max: 300, .. })));
    assert_eq!(bitmap, Bitmap::from([1, 2, 300]));
}

#[test]
fn an_edit_works_after_a_shift() {
    let mut shifted = Bitmap::from([100]) << 64;
    assert!(!shifted.remove(62514));
    assert!(shifted.iter().eq([164]));
}

#[test]
fn iteration_crosses_gaps() {
    assert!(Bitmap::from([1000, 100_000]).iter().rev().eq([100_000, 1000]));
    assert!(Bitmap::from([52344, 52353]).ranges().eq([52344..=52344, 52353..=52353]));
}

#[test]
fn optimize_compresses_emptied_words() {
    let mut bitmap: Bitmap = (0..=64_000).step_by(64).collect();
    (64..64_000).step_by(64).for_each(|member| _ = bitmap.remove(member));
    assert!(bitmap.size_in_bytes() > 8000);
    bitmap.optimize();
    assert_eq!((bitmap.size_in_bytes(), bitmap), (32, Bitmap::from([0, 64_000])));
}
