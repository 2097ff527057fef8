//! What the index refuses, and how it says so.

use ewah::index::{Facet, QueryError, QueryProblem, SelectOptions, Shape};
use ewah::{Date, Id, IndexError, Kind, TagIndex, Value, attr, tag};

use crate::{facet_lines, index_of};

fn people() -> TagIndex {
    index_of(|builder| {
        let mut profile = builder.add(1, ["Programmer", "glasses"])?;
        profile.set("age", 31)?.set("hair", "Long")?.set("paid", true)?.set("score", 0.5)?;
        profile.set("born", Date::new(1995, 1, 1).unwrap()).map(drop)
    })
}

/// The error, and the column that it points at.
fn refusal(query: &str) -> (QueryError, usize) {
    match people().select(query) {
        Err(IndexError::Query(error)) => {
            let column = error.place().unwrap().column();
            (error, column)
        }
        other => panic!("{query}: {other:?}"),
    }
}

#[test]
fn an_unknown_name_is_pointed_at_with_the_nearest() {
    for (query, at, meant) in [
        ("glasses AND programer", 13, &["Programmer"][..]),
        ("NOT (hiar = long)", 6, &["hair"]),
        ("NOT * AND agee IS NULL", 11, &["age"]),
        ("zzzzzz", 1, &[]),
    ] {
        let (error, column) = refusal(query);
        let QueryProblem::UnknownName { nearest, .. } = error.problem() else { panic!("{error}") };
        assert_eq!(nearest, meant, "{query}");
        assert_eq!(column, at, "{query}");
        assert_eq!(error.to_string().contains("did you mean"), !meant.is_empty());
    }
}

#[test]
fn a_value_of_the_wrong_kind_is_pointed_at() {
    for (query, at, expected) in [
        ("age = old", 7, Kind::Int),
        ("age IN (1, 2, '')", 15, Kind::Int),
        ("score < NaN", 9, Kind::Float),
        ("score BETWEEN 0 AND nan", 21, Kind::Float),
        ("born > 2026-02-30", 8, Kind::Date),
        ("born = 20260301", 8, Kind::Date),
        ("paid = maybe", 8, Kind::Flag),
        ("glasses = maybe", 11, Kind::Flag),
    ] {
        let (error, column) = refusal(query);
        let QueryProblem::WrongKind { kind, .. } = error.problem() else { panic!("{error}") };
        assert_eq!((*kind, column), (expected, at), "{query}");
    }
}

#[test]
fn text_has_no_order_and_an_attribute_is_no_tag() {
    assert!(matches!(refusal("hair < long").0.problem(), QueryProblem::Unordered { .. }));
    assert!(matches!(refusal("age").0.problem(), QueryProblem::NotATag { kind: Kind::Int, .. }));
    assert!(matches!(people().select(""), Err(IndexError::Syntax(_))));
}

#[test]
fn a_built_query_has_no_place_and_a_short_message() {
    let Err(IndexError::Query(error)) = people().select(tag("\x1b[2J".repeat(9999))).map(drop)
    else {
        panic!("the tag is unknown");
    };
    let message = error.to_string();
    assert!(error.place().is_none() && message.len() < 400 && !message.contains('\x1b'));
}

#[test]
fn an_unknown_value_matches_nobody_and_is_reported() {
    let index = people();
    let selection = index.select("hair = lnog OR hair IN (LONG) AND NOT paid").unwrap();
    let unknown = Vec::from_iter(selection.unknown_values().map(Result::unwrap));
    assert!(selection.is_empty());
    assert_eq!((unknown.len(), &unknown[0].value[..]), (1, "lnog"));
    assert_eq!(unknown[0].nearest, ["Long"]);
}

#[test]
fn unknown_tags_can_be_allowed_but_not_unknown_attributes() {
    let (index, options) = (people(), SelectOptions::default().unknown_tags_match_nobody(true));
    assert_eq!(index.select_with("NOT vip", &options).unwrap().count(), 1);
    assert!(index.select_with(attr("height").gt(3), &options).is_err());
}

#[test]
fn two_values_conflict_unless_they_mean_the_same() -> Result<(), IndexError> {
    for (first, same, other) in [
        (Value::from("Long"), Value::from(" LONG"), Value::from("short")),
        (1.into(), true.into(), 2.into()),
    ] {
        let mut builder = TagIndex::builder();
        builder.profile(1)?.set("x", first.clone())?.set("x", same)?.set("x", "")?;
        builder.profile(2)?.set("x", first.clone())?;
        builder.profile(3)?;
        builder.profile(2)?.set("X", other.clone())?;
        let Err(IndexError::Conflict(conflict)) = builder.build() else { panic!("no conflict") };
        assert_eq!((&conflict.attribute[..], &conflict.id), ("x", &Id::from(2)));
        assert_eq!(conflict.values, [first, other]);
    }
    Ok(())
}

#[test]
fn a_shared_name_is_the_tag_alone_and_otherwise_the_attribute() -> Result<(), IndexError> {
    let mut builder = TagIndex::builder();
    builder.add(1, ["Hair", "age"])?;
    builder.profile(2)?.set(" hair", "long")?.set("age", 31)?;
    let declared = builder.declare("HAIR", Kind::Exact, Shape::One);
    assert!(matches!(declared, Err(IndexError::NameTaken { .. })));
    let index = builder.build()?;
    for (query, id) in [("hair AND age", 1), ("hair = long AND age > 0", 2), ("hair IS NULL", 1)] {
        assert!(index.select(query)?.ids().map(Result::unwrap).eq([Id::from(id)]), "{query}");
    }
    let everyone = index.select("*")?;
    assert_eq!(facet_lines(&everyone, Facet::by(["hair"])), ["long: 1"]);
    assert_eq!(everyone.stats("age")?.max, Some(Value::Int(31)));
    Ok(())
}

#[test]
fn a_tag_cannot_share_its_name_with_a_flag() -> Result<(), IndexError> {
    let mut builder = TagIndex::builder();
    builder.add(1, ["Paid"])?.set(" paid", true)?;
    assert!(matches!(builder.build(), Err(IndexError::NameTaken { .. })));
    Ok(())
}

#[test]
fn a_refused_call_adds_nothing() -> Result<(), IndexError> {
    let start = || {
        let mut builder = TagIndex::builder();
        builder.profile(1).unwrap().set("age", 31).unwrap().push("pets", "cat").unwrap();
        builder
    };
    let mut builder = start();
    assert!(matches!(builder.profile(" "), Err(IndexError::MissingId)));
    let mut profile = builder.profile(1)?;
    assert!(matches!(profile.tag(" "), Err(IndexError::BlankName)));
    assert!(matches!(profile.set("", 1), Err(IndexError::BlankName)));
    assert!(matches!(profile.set("age", "old"), Err(IndexError::MixedKinds { .. })));
    assert!(matches!(profile.set("pets", "dog"), Err(IndexError::MixedShapes { .. })));
    assert!(matches!(profile.push("age", "x"), Err(IndexError::MixedShapes { .. })));
    assert!(matches!(profile.push("scores", 3.5), Err(IndexError::ListKind { .. })));
    assert!(builder.build()?.as_bytes() == start().build()?.as_bytes());
    Ok(())
}
