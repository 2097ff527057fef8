//! The builder and the editor take the types that Rust programs have.

use std::time::{Duration, UNIX_EPOCH};

use ewah::batch::IntoValue;
use ewah::{Id, IndexError, TagIndex};

use crate::shown;

/// What a build and an edit make of the value.
fn stored(value: impl IntoValue + Copy) -> [Result<String, IndexError>; 2] {
    let build = || {
        let mut builder = TagIndex::builder();
        builder.profile(1)?.set("c", value)?;
        builder.build()
    };
    let mut edit = TagIndex::builder().build().unwrap().edit();
    edit.profile(1).set("c", value);
    [build(), edit.apply()].map(|index| Ok(shown(&index?, 1, "c")))
}

#[test]
fn values_are_the_ones_that_they_print_as() {
    let table = [
        (stored(7_u64), "7"),
        (stored(7_usize), "7"),
        (stored(0.1_f32), "0.1"),
        (stored(f32::NAN), ""),
        (stored(f32::NEG_INFINITY), "-inf"),
        (stored(Some("text")), "text"),
        (stored(None::<i32>), ""),
        (stored(UNIX_EPOCH + Duration::from_nanos(1_000_001_999)), "1970-01-01T00:00:01.000001Z"),
        (stored(UNIX_EPOCH - Duration::from_secs(1)), "1969-12-31T23:59:59Z"),
    ];
    for (outcomes, expected) in table {
        assert_eq!(outcomes.map(Result::unwrap), [expected; 2]);
    }
}

#[test]
fn values_out_of_range_are_errors() {
    let late = UNIX_EPOCH + Duration::from_secs(300_000_000_000);
    for outcome in [stored(1_u64 << 63), stored(i128::MIN), stored(late)].into_iter().flatten() {
        assert!(matches!(outcome, Err(IndexError::Value { attribute, .. }) if attribute == "c"));
    }
}

#[test]
fn an_integer_id_is_the_one_that_its_text_spells() {
    assert_eq!([Id::from(7_i64), 7_u32.into(), 7_usize.into(), 7.into()], ["7"; 4].map(Id::from));
    assert_eq!(Id::from(-5), Id::from("-5"));
    assert_eq!(Id::from(u128::MAX), Id::from(u128::MAX.to_string()));
}
