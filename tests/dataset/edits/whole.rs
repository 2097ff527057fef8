//! What one part cannot judge by itself.

use ewah::index::{EventProblem, Shape};
use ewah::ingest::{Options, Reader};
use ewah::{Dataset, IndexError, Kind, Value};

use super::{csv, ids_in, in_parts, parts_of, read};

/// One id in each of two parts.
fn two_ids() -> [u64; 2] {
    [0, 1].map(|part| ids_in(part, 2).next().unwrap())
}

/// Two profiles in two parts, of which only the first has an `n`.
fn with_value(value: &str) -> Dataset {
    let [near, far] = two_ids();
    let text = format!("user,n,city\n{near},{value},Oslo\n{far},,Rome\n");
    in_parts(&read(&text, &Options::new().id("user")), 2)
}

fn kinds(dataset: &Dataset) -> Vec<Kind> {
    parts_of(dataset).iter().map(|part| part.attribute("n").unwrap().unwrap().kind()).collect()
}

#[test]
fn a_column_keeps_its_kind_while_any_part_has_a_value() {
    let ([near, far], old) = (two_ids(), with_value("text"));
    let mut edit = old.edit();
    edit.profile(far).set("n", 5);
    assert!(matches!(edit.apply(), Err(IndexError::MixedKinds { .. })));

    let mut edit = old.edit();
    edit.delete(near);
    let mut edit = edit.apply().unwrap().edit();
    edit.profile(far).set("n", 5);
    assert_eq!(kinds(&edit.apply().unwrap()), [Kind::Int; 2]);
}

#[test]
fn a_shape_changes_only_with_the_last_old_value() {
    let ([near, far], old, lists) = (two_ids(), with_value("a"), Options::new().list("n"));
    assert!(Reader::new(&lists).update(&old, csv(&format!("user,n\n{far},b|c\n"))).is_err());
    let text = format!("user,n\n{near},\n{far},b|c\n");
    let (new, _) = Reader::new(&lists).update(&old, csv(&text)).unwrap();
    for part in parts_of(&new) {
        assert_eq!(part.attribute("n").unwrap().unwrap().shape(), Shape::List);
    }
}

#[test]
fn a_value_in_another_part_decides_how_far_a_kind_widens() {
    let widened = |held: i64| {
        let mut edit = with_value(&held.to_string()).edit();
        edit.profile(two_ids()[1]).set("n", Value::Decimal("0.25".parse().unwrap()));
        edit.apply().map(|new| kinds(&new))
    };
    assert_eq!(widened(7).unwrap(), [Kind::Decimal; 2]);
    assert_eq!(widened(10_i64.pow(18)).unwrap(), [Kind::Float; 2]);
    assert!(matches!(widened(10_i64.pow(18) + 1), Err(IndexError::Misfit(_))));
}

#[test]
fn an_event_id_counts_once_in_all_parts() {
    let [near, far] = two_ids();
    let options = Options::new().id("user").events("time").event_id("no");
    let old = in_parts(&read(&format!("user,time,no\n{near},2026-03-01,a\n"), &options), 2);
    let text = format!("user,time,no\n{far},2026-03-01,b\n{far},2026-03-01,a\n");
    let error = Reader::new(&options).update(&old, csv(&text)).unwrap_err().to_string();
    assert!(error.contains("line 3") && error.contains("a different event"), "{error}");

    let (new, summary) = Reader::new(&options.last_wins(true)).update(&old, csv(&text)).unwrap();
    let counts = Vec::from_iter(parts_of(&new).iter().map(|part| part.event_count()));
    assert_eq!((counts, summary.events), (vec![0, 2], Some(1)));
}

#[test]
fn guards_look_at_all_parts() {
    let ([near, far], old) = (two_ids(), with_value("1"));
    // It empties one part, and the other lacks the value.
    let mut edit = old.edit();
    edit.delete_matching("city = Oslo").unwrap();
    assert_eq!(edit.apply().unwrap().len(), 1);
    let everyone = old.edit().delete_matching("city IN (Oslo, Rome)").map(drop);
    assert!(matches!(everyone, Err(IndexError::DeletesEveryone { profiles: 2, .. })));

    let mut edit = old.edit();
    edit.profile(far).tag("vip");
    for (id, day) in [(near, 1), (far, 2)] {
        edit.event(id).set("time", ewah::Date::new(2026, 3, day));
    }
    let old = edit.apply().unwrap();
    assert!(old.edit().delete_events("time < 2026-03-02").is_ok());
    let all = old.edit().delete_events("time < 2026-03-03").map(drop);
    assert!(matches!(all, Err(IndexError::Events(EventProblem::DeletesAll { events: 2 }))));
    for taken in ["vip", "user", "@id"] {
        let mut edit = old.edit();
        edit.rename("city", taken);
        assert!(matches!(edit.apply(), Err(IndexError::NameInUse { .. })), "{taken}");
    }
}

#[test]
fn saved_tags_keep_their_place_and_count_without_members() {
    let [near, far] = two_ids();
    let mut edit = with_value("1").edit();
    edit.profile(far).tag("vip");
    let mut edit = edit.apply().unwrap().edit();
    edit.profile(near).set("later", 1);
    edit.profile(far).set("later", 2);
    let mut edit = edit.apply().unwrap().edit();
    edit.tag_matching("nobody", "NOT *").unwrap();
    let dataset = edit.apply().unwrap();

    let names = dataset.schema().unwrap().attributes.into_iter().map(|it| it.name);
    assert_eq!(Vec::from_iter(names), ["n", "city", "tags", "later"]);
    assert_eq!(dataset.attribute("").unwrap().unwrap().distinct_values(), Some(2));
    assert_eq!(parts_of(&dataset)[0].attribute("").unwrap().unwrap().distinct_values(), Some(1));
}
