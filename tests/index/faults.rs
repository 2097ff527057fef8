//! Cases that bitmap indexes are known to get wrong.

use ewah::index::{Facet, Shape};
use ewah::{Date, Id, Kind, TagIndex, Value};

use crate::check::Copies;
use crate::{column, facet_lines, index_of};

/// The members, on which counting and listing must agree in every copy of the index.
fn members(index: &TagIndex, query: &str) -> Vec<u64> {
    let [built, opened, mapped] = Copies::of(index.clone()).indexes.each_ref().map(|index| {
        let selection = index.select(query).unwrap();
        let ids = Vec::from_iter(selection.ids().map(|id| id.unwrap().as_u64().unwrap()));
        assert_eq!(selection.count(), ids.len() as u64, "{query}");
        ids
    });
    assert!(built == opened && built == mapped, "{query}");
    built
}

#[test]
fn not_reaches_past_the_tags_highest_member() {
    let index = index_of(|builder| {
        (1..=100).try_for_each(|id| builder.add(id, (id <= 5).then_some("active")).map(drop))
    });
    assert_eq!(members(&index, "NOT active"), Vec::from_iter(6..=100));
}

#[test]
fn ids_keep_all_64_bits() {
    let index = index_of(|builder| {
        builder.add(1, ["a"])?;
        builder.add(4_294_967_297_u64, ["b"]).map(drop)
    });
    assert_eq!(members(&index, "*"), [1, 4_294_967_297]);
    assert_eq!(members(&index, "b"), [4_294_967_297]);
}

#[test]
fn huge_ids_make_a_small_index() {
    let ids = 123_000_000_000_000_000..123_000_000_000_001_000;
    let index = index_of(|builder| ids.clone().try_for_each(|id| builder.add(id, ["a"]).map(drop)));
    assert_eq!(members(&index, "a"), Vec::from_iter(ids));
    assert!(index.as_bytes().len() < 2000, "{index:?}");
}

#[test]
fn a_bound_wider_than_the_slices_does_not_wrap() {
    assert_eq!(members(&column(1..=99), "c BETWEEN 4 AND 129").len(), 96);
    assert_eq!(members(&column([5]), "c = 101"), [0; 0]);
    assert_eq!(members(&column([5]), "c < 18446744073709551620"), [1]);
}

#[test]
fn a_missing_value_is_not_unequal() {
    let index = column([Value::Int(1), Value::Int(2), "".into()]);
    assert_eq!(members(&index, "c != 1"), [2]);
    assert_eq!(members(&index, "c != 99999"), [1, 2]);
    assert_eq!(members(&index, "NOT c = 1"), [2, 3]);
}

#[test]
fn a_missing_value_has_no_say_in_the_kind() {
    let day = Date::new(2026, 3, 1).unwrap();
    for missing in [Value::from(""), " ".into(), f64::NAN.into()] {
        for value in [Value::Int(i64::MAX), true.into(), day.into(), "text".into()] {
            let index = column([missing.clone(), value.clone(), missing.clone()]);
            assert_eq!(index.attribute("c").unwrap().unwrap().kind(), value.kind());
            assert_eq!(members(&index, "c IS NULL"), [1, 3], "{missing:?} and {value:?}");
        }
        assert_eq!(members(&column([missing]), "c IS NULL"), [1]);
    }
}

#[test]
fn an_empty_list_is_missing() {
    let index = index_of(|builder| {
        builder.declare("list", Kind::Category, Shape::List)?.profile(1)?;
        builder.profile(2)?.push("list", "a")?;
        builder.profile(3)?.push("list", " ").map(drop)
    });
    assert_eq!(members(&index, "list IS NULL"), [1, 3]);
}

#[test]
fn a_replaced_value_is_gone() {
    let index = index_of(|builder| {
        builder.last_wins(true).profile(4)?.set("paid", true)?.set("plan", "gold")?;
        builder.profile(4)?.set("paid", false)?.set("plan", "free")?.set("plan", "").map(drop)
    });
    assert_eq!(members(&index, "paid OR plan = gold"), [0; 0]);
    assert_eq!(members(&index, "paid = false AND plan = free"), [4]);
}

#[test]
fn earlier_values_survive_a_widening() {
    let index = column([true.into(), Value::Int(3), Value::Decimal("2.5".parse().unwrap())]);
    assert_eq!(members(&index, "c IN (1, 2.50)"), [1, 3]);
    let day = Date::new(2026, 3, 1).unwrap();
    let index = column([day.into(), Value::Time("2026-03-01T09:30Z".parse().unwrap())]);
    assert_eq!(members(&index, "c = 2026-03-01"), [1, 2]);
    assert_eq!(members(&index, "c < 2026-03-01T09:00+08:00"), [1]);
}

#[test]
fn ids_come_back_as_given() {
    let given = ["7", "007", "u", "U", "18446744073709551616"];
    let index = index_of(|builder| given.iter().try_for_each(|&id| builder.profile(id).map(drop)));
    let ids = Vec::from_iter(index.select("*").unwrap().ids().map(Result::unwrap));
    assert_eq!(ids, given.map(Id::from));
}

#[test]
fn the_top_one_of_a_tie_is_exactly_one() {
    let index = column([1; 5]);
    let everyone = index.select("*").unwrap();
    let first = everyone.list(&ewah::index::Listing::new().by("c").limit(1)).unwrap();
    assert_eq!(Vec::from_iter(first.map(Result::unwrap)), [Id::from(1)]);
    let index = column(["e", "d", "a", "c", "b"]);
    assert_eq!(facet_lines(&index.select("*").unwrap(), Facet::by(["c"]).top(1)), ["a: 1"]);
}

/// There are 10^12 possible groups, so visiting the empty ones would never end.
#[test]
fn a_cross_tab_skips_empty_groups() {
    let names = ["a", "b", "c", "d"];
    let index = index_of(|builder| {
        let mut cells = (0..1000).flat_map(|id| names.map(|name| (id, name)));
        cells.try_for_each(|(id, name)| builder.profile(id)?.set(name, format!("v{id}")).map(drop))
    });
    let rows = |query| facet_lines(&index.select(query).unwrap(), Facet::by(names).lift(true));
    assert_eq!(rows("a = v1 AND b = v2"), [""; 0]);
    assert_eq!(rows("a = v1"), ["v1 v1 v1 v1: 1"]);
}
