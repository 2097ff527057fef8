//! A query takes memory in proportion to its text, and its plan a bounded amount.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use ewah::index::Selection;
use ewah::{Dataset, Id, Query, TagIndex};

use crate::MIB;
use crate::allocator::within;

/// Two tiles.
const PROFILES: u64 = 66_000;
const DELETED: u64 = 1000;

/// The value of `n`, which few profiles have. It takes all 64 slices.
fn number(id: u64) -> Option<i64> {
    id.is_multiple_of(500)
        .then(|| id.wrapping_mul(0x9e37_79b9_7f4a_7c15).cast_signed() | i64::from(id == 500))
}

static INDEX: LazyLock<TagIndex> = LazyLock::new(|| {
    let mut builder = TagIndex::builder();
    for id in 0..PROFILES {
        let mut profile = builder.add(id, [["a", "b", "c"][id as usize % 3]]).unwrap();
        if let Some(number) = number(id) {
            profile.set("n", number).unwrap().set("s", "v").unwrap();
        }
    }
    let mut editor = builder.build().unwrap().edit();
    editor.delete(DELETED);
    editor.apply().unwrap()
});

/// Checks the members of `text`, which must be found in `memory`.
#[track_caller]
fn check(text: &str, memory: usize, is_member: impl Fn(u64) -> bool) {
    let expected = (0..PROFILES).filter(|&id| id != DELETED && is_member(id));
    let (index, expected) = (&*INDEX, Vec::from_iter(expected.map(Id::from)));
    assert!((1..index.len()).contains(&(expected.len() as u64)), "the query tells nothing");
    within(memory, || {
        let selection = index.select(text).unwrap();
        assert_eq!(selection.count(), expected.len() as u64);
        assert!(selection.ids().map(Result::unwrap).eq(expected.iter().cloned()));
        for id in [0, 1, 500, 1500, 65_500, 65_999] {
            assert_eq!(selection.contains(id).unwrap(), is_member(id), "{id}");
        }
    });
}

#[test]
fn a_tree_takes_under_fifty_times_its_text() {
    for (start, repeated, end) in [
        ("", "a|", "a"),
        ("", "!a|", "a"),
        ("", "a=b|", "a"),
        ("", "a<b&", "a"),
        ("", "a&b|", "a"),
        ("", "a&b^c|", "a"),
        ("a IN (", "b,", "b)"),
        ("@id IN (", "b,", "b)"),
        ("AT LEAST 2 OF (", "a,", "a)"),
    ] {
        // Just past a power of two, where a vector has the most spare room.
        let text = format!("{start}{}{end}", repeated.repeat(1 << 14));
        within(48 * text.len(), || drop(Query::parse(&text).unwrap()));
    }
}

#[test]
fn a_hundred_thousand_operands_share_their_tile_buffers() {
    let chain = |operator| vec!["a"; 100_001].join(operator);
    for text in [chain(" OR "), chain(" XOR "), format!("AT LEAST 9 OF ({})", chain(","))] {
        check(&text, 64 * MIB, |id| id % 3 == 0);
    }
}

/// Unevaluated, these comparisons would take about twice the memory that they get.
#[test]
fn a_plan_that_outgrows_its_room_gives_the_same_members() {
    let bounds = Vec::from_iter((-3000..3000).map(|step| step * (i64::MAX / 6007)));
    let terms = Vec::from_iter(bounds.iter().map(|bound| format!("n < {bound}")));
    let matches = |id| number(id).map_or(0, |n| bounds.iter().filter(|&&bound| n < bound).count());
    let check = |text: String, wanted: fn(usize) -> bool| {
        check(&text, 48 * MIB, |id| wanted(matches(id)));
    };
    check(terms.join(" AND "), |matches| matches == 6000);
    check(format!("NOT ({})", terms.join(" OR ")), |matches| matches == 0);
    check(terms.join(" XOR ") + " XOR *", |matches| matches % 2 == 0);
    check(format!("AT LEAST 2500 OF ({})", terms.join(",")), |matches| matches >= 2500);
}

#[test]
fn the_parts_of_a_dataset_share_the_room_of_one_plan() {
    let dataset = Dataset::from(INDEX.clone()).with_parts(64.try_into().unwrap()).unwrap();
    let terms = (1..3000).map(|step| format!("n < {}", step * (i64::MAX / 6007)));
    let text = Vec::from_iter(terms).join(" XOR ");
    let members = |selection: Selection| BTreeSet::from_iter(selection.ids().map(Result::unwrap));
    let expected = members(INDEX.select(&text).unwrap());
    assert!(expected.len() > 10);
    within(48 * MIB, || assert_eq!(members(dataset.select(&text).unwrap()), expected));
}

#[test]
fn a_list_of_a_million_ids_is_answered() {
    let ids = (u64::MAX - 999_997..=u64::MAX).chain([7, DELETED]).map(|id| id.to_string());
    check(&format!("@id IN ({})", Vec::from_iter(ids).join(",")), 64 * MIB, |id| id == 7);
}

#[test]
fn long_lists_of_values_are_answered() {
    let values = Vec::from_iter((1..100_000).map(|value| value.to_string())).join(",");
    check(&format!("n IN (0,{values})"), 16 * MIB, |id| id == 0);
    check(&format!("s IN (v,{values})"), 16 * MIB, |id| number(id).is_some());
}

#[test]
fn explaining_holds_unknown_values_once_however_deep_they_are() {
    let text = format!("{}s IN ({}v){}", "a | b & (".repeat(50), "x,".repeat(5000), ")".repeat(50));
    let index = &*INDEX;
    within(4 * MIB, || assert_eq!(index.explain(&text).unwrap().operands().len(), 2));
}
