//! Bad changes are rejected one by one, as if each change were an edit of its own.

use ewah::batch::{Batch, Column, Values, Zoning};
use ewah::index::{Builder, Editor, Shape};
use ewah::{Date, Id, IndexError, Kind, TagIndex, Time, Value};
use fastrand::Rng;

use crate::{edited, index_of, members, numbered};

const IDS: u64 = 30;
const NAMES: [&str; 9] = ["age", "level", "city", "pets", "vip", "trial", "new", "id", " "];

fn fill(builder: &mut Builder) -> Result<(), IndexError> {
    for id in 0..IDS / 2 {
        let mut profile = builder.add(id, ["trial"])?;
        profile.set("age", id)?.set("level", 1)?.set("city", "Oslo")?;
        profile.set("vip", id % 2 == 0)?.push("pets", "cat")?;
    }
    Ok(())
}

/// With a free schema, and with a fixed one.
fn starts() -> [TagIndex; 2] {
    let free = index_of(|builder| {
        builder.id_name("id")?.declare("level", Kind::Int, Shape::One)?;
        fill(builder)
    });
    let mut fixed = Builder::with_schema(&free.schema().unwrap()).unwrap();
    fill(&mut fixed).unwrap();
    [free, fixed.build().unwrap()]
}

/// Gives one change, which the seed decides, and returns its id.
fn give(edit: &mut Editor, seed: u64) -> Id {
    let rng = &mut Rng::with_seed(seed);
    let id = if rng.u8(..30) == 0 { Id::from("") } else { rng.u64(..IDS).into() };
    let mut profile = edit.existing_only(rng.u8(..4) == 0).profile(id.clone());
    for _ in 0..rng.usize(1..4) {
        let name = NAMES[rng.usize(..NAMES.len())];
        let value: Value = match (rng.u8(..3), name) {
            (0, _) => match rng.u8(..4) {
                0 => rng.i64(0..9).into(),
                1 => 2.5.into(),
                2 => "text".into(),
                _ => Date::from_unix_days(20_000).unwrap().into(),
            },
            (_, "vip" | "trial") => rng.bool().into(),
            (_, "city" | "pets") => "Bergen".into(),
            _ => 7.into(),
        };
        match rng.u8(..12) {
            0 => profile.tag(format!("tag{}", rng.u8(..4))),
            1 => profile.untag("trial"),
            2 => profile.set(name, u64::MAX),
            3 => profile.push(name, value),
            _ if name == "pets" => profile.push(name, value),
            _ => profile.set(name, value),
        };
    }
    id
}

/// The kinds, the tags and every profile, whatever the order of the attributes.
fn contents(index: &TagIndex) -> Vec<String> {
    let mut lines =
        Vec::from_iter(index.schema().unwrap().attributes.iter().map(|it| format!("{it:?}")));
    for id in members(index, "*") {
        let entries = index.profile(id.clone()).unwrap().unwrap().entries;
        lines.push(id.to_string());
        lines.extend(entries.iter().map(|entry| format!("{id} {entry:?}")));
    }
    lines.extend((0..4).map(|tag| format!("{tag} {}", index.select(format!("tag{tag}")).is_ok())));
    lines.sort();
    lines
}

#[test]
fn just_the_changes_that_would_fail_in_turn_are_rejected_and_leave_nothing() {
    let (mut accepted_in_all, mut rejected_in_all) = (0, 0);
    for (start, round) in starts().iter().cycle().zip(0..120) {
        let (mut all, mut only_good) = (start.edit(), start.edit());
        let (mut in_turn, mut expected) = (start.clone(), Vec::new());
        for seed in round * 100..round * 100 + 16 {
            let id = give(&mut all, seed);
            match edited(&in_turn, |edit| _ = give(edit, seed)) {
                Ok(next) => {
                    give(&mut only_good, seed);
                    in_turn = next;
                    accepted_in_all += 1;
                }
                Err(_) => expected.push(id),
            }
        }
        let (index, rejected) = all.apply_valid().unwrap();
        index.verify().unwrap();
        let ids = Vec::from_iter(rejected.iter().map(|it| it.id.clone()));
        assert_eq!(ids, expected, "round {round}: {rejected:?}");
        assert_eq!(contents(&index), contents(&only_good.apply().unwrap()), "round {round}");
        rejected_in_all += ids.len();
    }
    assert!(accepted_in_all > 300 && rejected_in_all > 300);
}

#[test]
fn faults_that_only_the_whole_index_shows_are_traced_to_their_changes() {
    let start = index_of(|builder| builder.add(1, ["trial"])?.set("big", i64::MAX - 1).map(drop));
    let mut edit = start.edit();
    edit.profile(2).set("big", 5);
    edit.profile(3).set("note", "text").set("big", 1e300);
    edit.existing_only(true).profile(3).tag("trial");
    edit.existing_only(false).profile(4).set("note", 4).set("opted", true);
    edit.profile(5).tag("trial").set("big", 1e-300);
    let (index, rejected) = edit.apply_valid().unwrap();

    let causes = Vec::from_iter(rejected.iter().map(|it| (it.id.as_u64().unwrap(), &it.cause)));
    use IndexError::{Misfit, UnknownId};
    assert!(
        matches!(causes[..], [(3, Misfit(_)), (3, UnknownId { .. }), (5, Misfit(_))]),
        "{causes:?}"
    );
    assert_eq!(members(&index, "*"), [1, 2, 4].map(Id::from));
    assert_eq!(
        ["big", "note"].map(|it| index.attribute(it).unwrap().unwrap().kind()),
        [Kind::Int; 2]
    );
}

#[test]
fn any_number_of_plain_faults_is_rejected_but_costly_ones_have_a_limit() {
    let start = index_of(|builder| builder.profile(0)?.set("big", i64::MAX - 1).map(drop));
    let apply = |changes: u64, value: Value| {
        let mut edit = start.edit();
        (1..=changes).for_each(|id| _ = edit.profile(id).set("big", value.clone()));
        edit.apply_valid().map(|(index, rejected)| (index.len(), rejected.len()))
    };
    assert_eq!(apply(5000, "text".into()).unwrap(), (1, 5000));
    assert_eq!(apply(100, 1e300.into()).unwrap(), (1, 100));
    assert!(matches!(apply(101, 1e300.into()), Err(IndexError::Misfit(_))));
}

#[test]
fn a_fault_outside_any_profile_fails_the_whole_edit() {
    let steps: [fn(&mut Editor) -> &mut Editor; 3] = [
        |edit| edit.drop_tag("unknown"),
        |edit| edit.drop_attribute(" "),
        |edit| edit.declare("number", Kind::Date, Shape::One),
    ];
    for step in steps {
        let mut edit = numbered(3).edit();
        edit.profile(1).tag("fine");
        step(&mut edit).profile(2).tag("fine");
        assert!(edit.apply_valid().is_err());
    }
}

/// A time with an offset puts its attribute's days in doubt, so that queries for days are refused.
#[test]
fn only_a_time_that_applies_puts_days_in_doubt() {
    let noon = Time::from_unix_micros(1_782_907_200_000_000).unwrap();
    let has_days = |id: u64, time: Option<Time>, then: fn(&mut Editor)| {
        let ids = Column::new("id", Values::Unsigned(vec![Some(id)]));
        let times = Column::new("seen", Values::Times(vec![time], Zoning::Offset));
        let mut edit = numbered(2).edit();
        edit.existing_only(true).append(&Batch::new(vec![ids, times]).unwrap(), "id").unwrap();
        then(&mut edit);
        edit.profile(2).set("seen", noon);
        edit.apply_valid().unwrap().0.select("seen IN LAST 7 DAYS").is_ok()
    };
    assert!(!has_days(1, Some(noon), |_| {}));
    assert!(has_days(9, Some(noon), |_| {}), "rejected");
    assert!(has_days(1, None, |_| {}), "missing");
    assert!(has_days(1, Some(noon), |edit| _ = edit.drop_attribute("seen")), "dropped");
}

#[test]
fn a_rename_follows_the_valid_changes() {
    let mut edit = numbered(3).edit();
    edit.rename("number", "rank").profile(1).set("number", "text");
    edit.profile(2).set("number", 3);
    let (index, rejected) = edit.apply_valid().unwrap();
    assert_eq!((rejected.len(), members(&index, "rank = 3").len()), (1, 2));
}

#[test]
fn a_change_for_existing_profiles_adds_nobody() {
    let change = |edit: &mut Editor| {
        edit.profile(9).tag("new");
        edit.delete(2).existing_only(true);
        for id in [1, 2, 9, 10] {
            edit.profile(id).tag("clicked");
        }
        edit.profile(11).untag("clicked");
    };
    assert!(matches!(edited(&numbered(3), change), Err(IndexError::UnknownId { .. })));
    let mut edit = numbered(3).edit();
    change(&mut edit);
    let (index, rejected) = edit.apply_valid().unwrap();
    assert_eq!(Vec::from_iter(rejected.into_iter().map(|it| it.id)), [2, 10].map(Id::from));
    assert_eq!((index.len(), members(&index, "clicked")), (3, [1, 9].map(Id::from).to_vec()));
}
