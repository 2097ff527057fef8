//! What an edit refuses, and what it leaves of a deleted profile.

use ewah::bitmap::Format;
use ewah::index::{Editor, QueryProblem, Shape};
use ewah::{Bitmap, Decimal, Id, IndexError, Kind, TagIndex, Value};

use crate::{edited, index_of, members, numbered};

fn people() -> TagIndex {
    index_of(|builder| {
        builder.declare("interests", Kind::Category, Shape::Tags)?;
        builder.add(1, ["trial"])?.set("city", "Oslo")?.set("big", i64::MAX)?;
        builder.profile(2)?.set("age", 45)?.push("interests", "jazz")?.push("places", "Rome")?;
        Ok(())
    })
}

fn refusal(change: impl FnOnce(&mut Editor)) -> IndexError {
    edited(&people(), change).unwrap_err()
}

#[test]
fn an_empty_edit_gives_the_same_bytes() {
    assert!(edited(&people(), |_| ()).unwrap().as_bytes() == people().as_bytes());
}

#[test]
fn the_bytes_do_not_depend_on_who_was_deleted() {
    let forms: [fn(u64) -> Id; 4] = [
        Id::from,
        |n| (1000 * n).into(),
        |n| (n * 37 % 101).into(),
        |n| format!("user {n}").into(),
    ];
    for (form, place) in forms.into_iter().flat_map(|form| [1, 4, 9].map(|place| (form, place))) {
        let without = |deleted: Id, city: &str| {
            let index = index_of(|builder| {
                (1..=9).try_for_each(|n| {
                    let (id, city) =
                        if n == place { (deleted.clone(), city) } else { (form(n), "Oslo") };
                    builder.profile(id)?.set("city", city)?.push("places", city).map(drop)
                })
            });
            edited(&index, |edit| _ = edit.delete(deleted)).unwrap()
        };
        let expected = without(form(place), "Oslo");
        for (id, city) in [(0.into(), "Bern"), (u64::MAX.into(), "Rome"), ("ann".into(), "Zug")] {
            assert!(without(id, city).as_bytes() == expected.as_bytes(), "{place}, {city}");
        }
    }
}

#[test]
fn ids_are_exported_after_the_first_ones_are_deleted() {
    let index =
        index_of(|b| [70, 80, 0, 1, 2].into_iter().try_for_each(|n| b.profile(n).map(drop)));
    let index = edited(&index, |edit| _ = edit.delete(70).delete(80)).unwrap();
    let mut list = Vec::new();
    index.select("*").unwrap().export_to(&mut list, Format::List).unwrap();
    assert_eq!(list, b"0\n1\n2\n");
    assert_eq!(index.select("*").unwrap().to_bitmap().unwrap(), Bitmap::from([0, 1, 2]));
}

#[test]
fn deleting_most_profiles_frees_their_rows() {
    let index = edited(&numbered(5000), |edit| _ = edit.delete_matching("number <= 4990").unwrap());
    assert!(index.unwrap().as_bytes().len() < numbered(100).as_bytes().len() + 200);
}

#[test]
fn blank_names_and_ids_are_refused() {
    let changes: [fn(&mut Editor); 9] = [
        |edit| _ = edit.profile(1).tag(" "),
        |edit| _ = edit.profile(1).untag(" "),
        |edit| _ = edit.profile(1).set(" ", 1),
        |edit| _ = edit.profile(1).push(" ", "a"),
        |edit| _ = edit.profile(1).clear(" "),
        |edit| _ = edit.declare(" ", Kind::Int, Shape::One),
        |edit| _ = edit.drop_attribute(" "),
        |edit| _ = edit.drop_tag(" "),
        |edit| _ = edit.tag_matching(" ", "trial").unwrap(),
    ];
    changes
        .into_iter()
        .for_each(|change| assert!(matches!(refusal(change), IndexError::BlankName)));
    assert!(matches!(refusal(|edit| _ = edit.profile(" ")), IndexError::MissingId));
}

#[test]
fn a_name_means_one_thing() {
    let changes: [fn(&mut Editor); 5] = [
        |edit| _ = edit.profile(1).tag("AGE"),
        |edit| _ = edit.profile(1).set("trial", 1),
        |edit| _ = edit.profile(1).push("interests", "city"),
        |edit| _ = edit.declare("age", Kind::Int, Shape::One),
        |edit| _ = edit.tag_matching("city", "trial").unwrap(),
    ];
    for change in changes {
        assert!(matches!(refusal(change), IndexError::NameTaken { .. }));
    }
    let freed = edited(&people(), |edit| _ = edit.drop_attribute("age").profile(1).tag("age"));
    assert_eq!(members(&freed.unwrap(), "age"), [1.into()]);
}

#[test]
fn values_that_would_lose_something_are_refused() {
    let half = Value::from(Decimal::new(5, 1).unwrap());
    let misfits =
        [("age", "old".into()), ("city", 7.into()), ("big", half), ("big", Value::from(0.5))];
    for (name, value) in misfits {
        let error = refusal(|edit| _ = edit.profile(3).set(name, value));
        assert!(matches!(error, IndexError::MixedKinds { attribute, .. } if attribute == name));
    }
    let changes: [fn(&mut Editor); 2] = [
        |edit| _ = edit.profile(1).set("places", "Oslo"),
        |edit| _ = edit.profile(1).push("city", "Rome"),
    ];
    for change in changes {
        assert!(matches!(refusal(change), IndexError::MixedShapes { .. }));
    }
}

#[test]
fn slips_are_refused() {
    let message = |error: IndexError| error.to_string();
    assert!(message(refusal(|edit| _ = edit.drop_tag("trail"))).contains("trial"));
    assert!(message(refusal(|edit| _ = edit.drop_attribute("cty"))).contains("city"));
    assert!(message(refusal(|edit| _ = edit.drop_tag("age"))).contains("not a tag"));
    let mut edit = people().edit();
    let errors = [
        edit.delete_matching("NOT city = Olso").unwrap_err(),
        edit.tag_matching("north", "city = Olso").unwrap_err(),
        edit.delete_matching("NOT @id = 99").unwrap_err(),
        edit.tag_matching("north", ewah::query::ids([1, 99])).unwrap_err(),
    ];
    for error in errors {
        let IndexError::Query(error) = error else { panic!("{error}") };
        assert!(matches!(error.problem(), QueryProblem::UnknownValue(_)), "{error}");
    }
    assert!(edit.apply().unwrap().as_bytes() == people().as_bytes());
}

#[test]
fn a_flag_is_dropped_as_a_tag_however_new_it_is() {
    let kind = |change: fn(&mut Editor), name| {
        edited(&people(), change)
            .unwrap()
            .attribute(name)
            .unwrap()
            .map(|it| (it.kind(), it.profiles()))
    };
    fn set_and_drop(edit: &mut Editor, name: &str) {
        edit.profile(1).set(name, true);
        edit.drop_tag(name);
    }
    assert_eq!(kind(|edit| set_and_drop(edit, "new"), "new"), None);
    assert_eq!(kind(|edit| set_and_drop(edit.drop_attribute("age"), "age"), "age"), None);
    assert_eq!(kind(|edit| set_and_drop(edit, "age"), "age"), Some((Kind::Int, 2)));
    let set_again = |edit: &mut Editor| {
        set_and_drop(edit, "new");
        edit.profile(2).set("new", false);
    };
    assert_eq!(kind(set_again, "new"), Some((Kind::Flag, 1)));
}
