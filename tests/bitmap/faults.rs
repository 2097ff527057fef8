//! Faults that other compressed bitmaps have shipped.

use std::panic::catch_unwind;

use ewah::Bitmap;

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
fn equality_ignores_the_encoding() {
    let mut literals: Bitmap = (0..1000).step_by(2).collect();
    (1..1000).step_by(2).for_each(|odd| _ = literals.insert(odd));
    let run: Bitmap = (0..1000).collect();
    assert!(!literals.runs().eq(run.runs()));
    assert_eq!(literals, run);
    literals.remove(500);
    assert_ne!(literals, run);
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

    let attempts: [fn(); 4] = [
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
