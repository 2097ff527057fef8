//! What an edit refuses, and what it leaves of a deleted profile.

use ewah::bitmap::Format;
use ewah::index::{Editor, QueryProblem, Shape};
use ewah::{Bitmap, Id, IndexError, Kind, TagIndex, Value};

use crate::{edited, index_of, members, numbered};

type Change = fn(&mut Editor);

fn people() -> TagIndex {
    index_of(|builder| {
        builder.declare("interests", Kind::Category, Shape::Tags)?;
        builder.add(1, ["trial"])?.set("city", "Oslo")?.set("big", i64::MAX)?;
        builder.profile(2)?.set("age", 45)?.push("interests", "jazz")?.push("places", "Rome")?;
        builder.profile(2)?.set("active", true)?;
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
    let changes: [Change; 9] = [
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
fn a_flag_shares_its_name_with_no_tag() {
    let changes: [Change; 4] = [
        |edit| _ = edit.declare("trial", Kind::Flag, Shape::One),
        |edit| _ = edit.profile(1).push("interests", "Active"),
        |edit| _ = edit.declare("age", Kind::Int, Shape::One),
        |edit| _ = edit.tag_matching("active", "trial").unwrap(),
    ];
    for change in changes {
        assert!(matches!(refusal(change), IndexError::NameTaken { .. }));
    }
    let tagged = index_of(|builder| builder.add(3, ["active"]).map(drop));
    assert!(matches!(TagIndex::merge([&people(), &tagged]), Err(IndexError::NameTaken { .. })));
}

#[test]
fn any_other_attribute_may_have_the_name_of_a_tag() {
    let tagged = index_of(|builder| builder.add(1, ["age"]).map(drop));
    for index in [
        edited(&people(), |edit| _ = edit.profile(1).tag("age")).unwrap(),
        edited(&tagged, |edit| _ = edit.profile(2).set("age", 45)).unwrap(),
        TagIndex::merge([&people(), &tagged]).unwrap(),
        index_of(|builder| builder.add(1, ["age"])?.set("age", 45).map(drop)),
    ] {
        assert!(index.tags().unwrap().contains(&"age"));
        assert_eq!(index.select("age = 45").unwrap().count(), 1);
    }
}

#[test]
fn values_that_would_lose_something_are_refused() {
    for (name, value) in [("age", Value::from("old")), ("city", 7.into())] {
        let error = refusal(|edit| _ = edit.profile(3).set(name, value));
        assert!(matches!(error, IndexError::MixedKinds { attribute, .. } if attribute == name));
    }
    let changes: [Change; 2] = [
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

#[test]
fn a_tag_is_set_and_cleared_as_a_profile_shows_it() {
    let entries = people().profile(1).unwrap().unwrap().entries;
    let copied = edited(&people(), |edit| {
        for entry in entries {
            edit.profile(3).set(&entry.name, entry.values[0].clone());
        }
    });
    assert_eq!(members(&copied.unwrap(), "trial"), [1.into(), 3.into()]);

    let table: [(Change, &str, &[u64]); 6] = [
        (|edit| _ = edit.profile(1).clear("Trial"), "trial", &[]),
        (|edit| _ = edit.profile(1).set("trial", false), "trial", &[]),
        (|edit| _ = edit.profile(2).clear("jazz"), "jazz", &[]),
        (|edit| _ = edit.profile(1).set("jazz", true), "jazz", &[1, 2]),
        (|edit| _ = edit.profile(1).tag("new").clear("new").set("new", true), "new", &[1]),
        (|edit| _ = edit.profile(1).push("interests", "jazz").clear("jazz"), "jazz", &[2]),
    ];
    for (change, tag, expected) in table {
        let index = edited(&people(), change).unwrap();
        assert_eq!(members(&index, tag), Vec::from_iter(expected.iter().map(|&id| id.into())));
        assert!(index.attribute(tag).unwrap().is_none());
    }
}

#[test]
fn a_removal_adds_nobody() {
    let removals: [Change; 4] = [
        |edit| _ = edit.profile(1).untag("trial"),
        |edit| _ = edit.profile(1).untag("active"),
        |edit| _ = edit.profile(1).clear("city"),
        |edit| _ = edit.profile(1).clear("interests").untag("unknown"),
    ];
    let erasures: [Change; 2] =
        [|edit| _ = edit.delete(1), |edit| _ = edit.delete_matching("trial").unwrap()];
    for (remove, erase) in removals.into_iter().flat_map(|remove| erasures.map(|it| (remove, it))) {
        let erased = edited(&people(), erase).unwrap();
        let at_once = edited(&people(), |edit| {
            erase(edit);
            remove(edit);
        });
        for index in [edited(&erased, remove), at_once] {
            assert!(index.unwrap().as_bytes() == erased.as_bytes());
        }
    }
    let added = edited(&people(), |edit| _ = edit.profile(3).untag("trial").tag("paying"));
    assert_eq!(members(&added.unwrap(), "paying"), [3.into()]);
}

#[test]
fn only_a_star_or_ids_delete_everyone() {
    for query in ["number > 0", "NOT number < 0", "number = 1 OR *"] {
        let error = numbered(3).edit().delete_matching(query).unwrap_err();
        assert!(matches!(error, IndexError::DeletesEveryone { profiles: 3, .. }), "{error}");
    }
    let all = edited(&numbered(3), |edit| _ = edit.delete_matching("*").unwrap()).unwrap();
    assert!(all.is_empty() && all.edit().delete_matching("number > 0").is_ok());
    assert!(edited(&numbered(1), |edit| _ = edit.delete(1)).unwrap().is_empty());
}
