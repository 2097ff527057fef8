//! What a merge refuses, and that it gives what one build would.

use ewah::{Date, IndexError, Kind, TagIndex, Value};

use crate::{edited, index_of, members};

fn part(id: u64, value: impl Into<Value>) -> TagIndex {
    index_of(|builder| builder.profile(id)?.set("c", value).map(drop))
}

/// Why the last of `parts` does not go with the others.
fn refusal(parts: &[TagIndex]) -> IndexError {
    match TagIndex::merge(parts) {
        Err(IndexError::InPart { part, cause, .. }) if part + 1 == parts.len() => *cause,
        other => panic!("{other:?}"),
    }
}

#[test]
fn parts_give_the_answers_of_one_build() {
    let build = |ids: std::ops::Range<u64>| {
        index_of(|builder| {
            ids.into_iter().try_for_each(|id| {
                let mut profile = builder.add(id, [["even", "odd"][id as usize % 2]])?;
                profile.set("age", (id * 7 % 90) as u32).map(drop)
            })
        })
    };
    let parts = [0..63, 63..64, 64..64, 64..65_540, 65_540..70_000].map(build);
    let (merged, whole) = (TagIndex::merge(&parts).unwrap(), build(0..70_000));
    merged.verify().unwrap();
    for query in ["odd", "even AND age > 40", "NOT age = 0"] {
        assert!(members(&merged, query) == members(&whole, query), "{query}");
    }
    assert_eq!(merged.id_map_size(), whole.id_map_size());
    assert!(TagIndex::merge([]).unwrap().is_empty());
}

#[test]
fn kinds_that_do_not_widen_name_the_column_and_the_way_out() {
    let day = Date::new(2026, 3, 1).unwrap();
    for parts in [[part(1, 7), part(2, "seven")], [part(1, day), part(2, 7)]] {
        let message = refusal(&parts).to_string();
        assert!(message.starts_with("`c`") && message.contains("declare one kind"), "{message}");
    }
    let lossy = refusal(&[part(1, 0.5), part(2, i64::MAX)]);
    assert!(matches!(lossy, IndexError::Misfit(misfit) if misfit.value == i64::MAX.into()));
    let list = index_of(|builder| builder.profile(2)?.push("c", "a").map(drop));
    assert!(matches!(refusal(&[part(1, "a"), list]), IndexError::MixedShapes { .. }));
}

#[test]
fn a_column_without_values_goes_with_any() {
    let days = index_of(|b| b.profile(2)?.push("c", Date::new(2026, 3, 1).unwrap()).map(drop));
    for empty in [part(2, ""), edited(&days, |edit| _ = edit.profile(2).clear("c")).unwrap()] {
        for parts in [[&empty, &part(1, 7)], [&part(1, 7), &empty]] {
            assert_eq!(members(&TagIndex::merge(parts).unwrap(), "c > 6"), [1.into()]);
        }
    }
}

#[test]
fn a_conflict_names_the_profile_and_both_values() {
    let error = refusal(&[part(1, 7), part(2, 8), part(1, 7.0), part(1, 7.5)]);
    let IndexError::Conflict(conflict) = error else { panic!("{error}") };
    assert_eq!((conflict.id, conflict.values), (1.into(), [7.0.into(), 7.5.into()]));
}

#[test]
fn decimals_that_outgrow_64_bits_become_floats_if_no_digit_is_lost() {
    let decimal = |text: &str| Value::Decimal(text.parse().unwrap());
    let (long, large) = (decimal("0.30000000000000004"), decimal("1234.5"));
    for other in [large, (1_i64 << 53).into(), 1e-30.into()] {
        let parts = [part(1, long.clone()), part(2, other.clone()), part(1, long.clone())];
        let edited = edited(&parts[1], |edit| _ = edit.profile(1).set("c", long.clone())).unwrap();
        for index in [TagIndex::merge(&parts).unwrap(), edited] {
            for (id, value) in [(1, &long), (2, &other)] {
                let held = &index.profile(id).unwrap().unwrap().entries[0].values[0];
                assert_eq!((held.kind(), held.to_string()), (Kind::Float, value.to_string()));
            }
        }
    }
    let message = refusal(&[part(1, long), part(2, (1_i64 << 53) + 1)]).to_string();
    assert!(message.contains("declare it a float"), "{message}");
}
