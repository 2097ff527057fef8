//! Declared kinds never change, and no value is rounded unless it is declared a float.

use ewah::index::Shape;
use ewah::{Date, IndexError, Kind, TagIndex, Time, Value};

use crate::{edited, index_of};

fn decimal(text: &str) -> Value {
    Value::Decimal(text.parse().unwrap())
}

/// Gives profiles 1 and 2 these values of `c`: in a build, in one edit, and one in each.
fn each_way(declared: Option<Kind>, values: [&Value; 2]) -> [Result<TagIndex, IndexError>; 3] {
    [2, 0, 1].map(|built| {
        let mut builder = TagIndex::builder();
        if let Some(kind) = declared {
            builder.declare("c", kind, Shape::One)?;
        }
        for (id, &value) in (1..).zip(&values[..built]) {
            builder.profile(id)?.set("c", value.clone())?;
        }
        let stored = TagIndex::merge([&builder.build()?.cluster()?])?;
        edited(&TagIndex::from_bytes(stored.as_bytes())?, |edit| {
            for (id, value) in (1..).zip(values).skip(built) {
                edit.profile(id).set("c", value.clone());
            }
        })
    })
}

fn assert_misfit(outcome: Result<TagIndex, IndexError>, id: u64, value: &Value) {
    let Err(IndexError::Misfit(misfit)) = outcome else { panic!("{value}: {outcome:?}") };
    assert_eq!((&misfit.id, misfit.value.to_string()), (&id.into(), value.to_string()));
    assert!(misfit.to_string().starts_with(&format!("profile `{id}` has the value `{value}`")));
}

#[test]
fn a_declared_kind_takes_the_same_value_of_another_kind_and_no_other() {
    let day = Date::new(2026, 3, 1).unwrap();
    let noon: Time = "2026-03-01T12:00:00Z".parse().unwrap();
    let table: [(Kind, Value, Option<Value>); 15] = [
        (Kind::Flag, 1.into(), Some(true.into())),
        (Kind::Flag, decimal("0.00"), Some(false.into())),
        (Kind::Flag, 2.into(), None),
        (Kind::Flag, "many".into(), None),
        (Kind::Int, true.into(), Some(1.into())),
        (Kind::Int, 2.0.into(), Some(2.into())),
        (Kind::Int, decimal("2.5"), None),
        (Kind::Int, 1e30.into(), None),
        (Kind::Decimal, 0.25.into(), Some(decimal("0.25"))),
        (Kind::Decimal, 1e-30.into(), None),
        (Kind::Float, ((1_i64 << 53) + 1).into(), Some(9_007_199_254_740_992.0.into())),
        (Kind::Date, noon.into(), None),
        (Kind::Time, day.into(), Some(Time::from(day).into())),
        (Kind::Category, 7.into(), None),
        (Kind::Exact, day.into(), None),
    ];
    for (kind, given, expected) in table {
        for outcome in each_way(Some(kind), [&"".into(), &given]) {
            let Some(expected) = &expected else {
                assert_misfit(outcome, 2, &given);
                continue;
            };
            let index = outcome.unwrap();
            let attribute = index.attribute("c").unwrap().unwrap();
            assert_eq!((attribute.kind(), attribute.is_declared()), (kind, true));
            assert_eq!(&index.profile(2).unwrap().unwrap().entries[0].values[0], expected);
        }
    }
}

#[test]
fn a_declared_decimal_does_not_become_a_float() {
    for outcome in each_way(Some(Kind::Decimal), [&decimal("0.30000000000000004"), &1234.into()]) {
        assert!(matches!(outcome, Err(IndexError::Misfit(misfit)) if misfit.id == 2.into()));
    }
}

#[test]
fn a_value_that_floats_would_round_is_refused_whichever_comes_first() {
    let big = Value::from((1_i64 << 53) + 1);
    let pairs = [
        (big.clone(), decimal("0.12345")),
        (big, 0.5.into()),
        (decimal("0.123456789012345678"), 100.into()),
    ];
    for (rounded, other) in &pairs {
        for (values, id) in [([rounded, other], 1), ([other, rounded], 2)] {
            for outcome in each_way(None, values) {
                assert_misfit(outcome, id, rounded);
            }
            assert!(each_way(Some(Kind::Float), values).iter().all(Result::is_ok));
        }
    }
}

#[test]
fn a_merge_widens_a_declared_kind_only_to_another() {
    let part = |id, declared: Option<Kind>, value: Value| {
        index_of(|builder| {
            if let Some(kind) = declared {
                builder.declare("c", kind, Shape::One)?;
            }
            builder.profile(id)?.set("c", value).map(drop)
        })
    };
    for value in [Value::from(true), "".into()] {
        let flags = part(1, Some(Kind::Flag), value);
        let refused = TagIndex::merge([&flags, &part(2, None, 7.into())]);
        let Err(IndexError::InPart { cause, .. }) = refused else { panic!("{refused:?}") };
        assert!(matches!(*cause, IndexError::DeclaredKind { declared: Kind::Flag, .. }));
        let merged = TagIndex::merge([&flags, &part(2, Some(Kind::Int), 7.into())]).unwrap();
        assert_eq!(merged.attribute("c").unwrap().unwrap().kind(), Kind::Int);
    }
}

#[test]
fn a_failed_call_of_the_builder_changes_nothing() {
    let build = |with_failures: bool| {
        index_of(|builder| {
            builder.profile(1)?.set("blank", "")?.set("big", i64::MAX)?;
            if with_failures {
                let long = decimal("12345678901234567890123.5");
                assert!(builder.add(2, ["a", ""]).is_err() && builder.add(" ", ["a"]).is_err());
                for name in ["new", "blank", "big"] {
                    assert!(builder.profile(1)?.set(name, long.clone()).is_err());
                }
                assert!(builder.profile(1)?.set("big", 0.5).is_err());
            }
            builder.profile(3)?.set("blank", "text")?.set("big", 1).map(drop)
        })
    };
    assert!(build(true).as_bytes() == build(false).as_bytes());
}
