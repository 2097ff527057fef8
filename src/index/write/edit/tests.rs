//! Updates, whose batches only the crate can make.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::Lists;
use super::{Revisable, Whole};
use crate::index::Builder;
use crate::index::write::combine::Overwritten;
use crate::index::write::stage::Staged;
use crate::value::Shape;
use crate::{Date, IdMatching, IndexError, Kind, TagIndex, Time, TimeZone, Value};

fn batch(id: u64, value: impl Into<Value>, zone: Option<&str>) -> Staged {
    let mut builder = Builder::default();
    builder.profile(id).unwrap().set("c", value).unwrap();
    Staged { time_zone: zone.map(|name| name.parse().unwrap()), ..builder.into_staged() }
}

fn index(batch: Staged) -> TagIndex {
    TagIndex::from_staged(batch).unwrap()
}

fn update(index: &TagIndex, batch: Staged) -> Result<TagIndex, IndexError> {
    Ok(Whole::of(index.as_parts())?.updated(index, batch, Lists::Replace)?.0)
}

fn value(index: &TagIndex, id: u64) -> Value {
    index.profile(id).unwrap().unwrap().entries[0].values[0].clone()
}

/// Each profile's cell, if it is mentioned: at most `most` of a few numbers.
fn random_cells(profiles: usize, most: usize, rng: &mut Rng) -> Vec<Option<BTreeSet<u8>>> {
    let mut cell = || rng.bool().then(|| (0..rng.usize(..=most)).map(|_| rng.u8(..4)).collect());
    (0..profiles).map(|_| cell()).collect()
}

type Spelling = fn(u8) -> Value;

fn batch_of(cells: &[Option<BTreeSet<u8>>], shape: Shape, spell: Spelling) -> Staged {
    let mut builder = Builder::default();
    for (id, cell) in cells.iter().enumerate().rev() {
        let Some(cell) = cell else { continue };
        let mut profile = builder.profile(id as u64).unwrap();
        for value in cell.iter().map(|&number| spell(number)).chain([Value::from("")]) {
            match shape {
                Shape::One => profile.set("c", value).unwrap(),
                _ => profile.push("c", value).unwrap(),
            };
        }
    }
    builder.into_staged()
}

#[test]
fn what_is_overwritten_is_counted_as_a_plain_comparison_would() {
    let day: Spelling = |n| Date::from_unix_days(n.into()).unwrap().into();
    let (lower, upper): (Spelling, Spelling) =
        (|n| format!("v{n}").into(), |n| format!("V{n}").into());
    let columns: [(Shape, Spelling, Spelling); 6] = [
        (Shape::One, Value::from, Value::from),
        (Shape::One, Value::from, |n| f64::from(n).into()),
        (Shape::One, day, |n| Time::from(Date::from_unix_days(n.into()).unwrap()).into()),
        (Shape::One, lower, upper),
        (Shape::List, lower, upper),
        (Shape::List, day, day),
    ];
    let rng = &mut Rng::with_seed(1);
    for (shape, before, after) in columns {
        let most = if shape == Shape::One { 1 } else { 3 };
        let (old, new) = (random_cells(900, most, rng), random_cells(1000, most, rng));
        let mut expected = Overwritten { name: "c".to_owned(), ..Overwritten::default() };
        for (id, cells) in old.iter().zip(&new).enumerate() {
            let (Some(old), Some(new)) = cells else { continue };
            match (old.difference(new).count() as u64, shape) {
                (0, _) => {}
                (_, Shape::One) if new.is_empty() => expected.cleared += 1,
                (_, Shape::One) => expected.replaced += 1,
                (lost, _) => {
                    expected.items_removed += lost;
                    expected.first_id = Some((id as u64).into());
                }
            }
        }
        let index = index(batch_of(&old, shape, before));
        let whole = Whole::of(index.as_parts()).unwrap();
        let counts = |lists| whole.updated(&index, batch_of(&new, shape, after), lists).unwrap().1;
        assert_eq!(counts(Lists::Replace), [expected]);
        assert_eq!(counts(Lists::Append)[0].items_removed, 0);
    }
}

#[test]
fn the_first_time_zone_stays() {
    let (oslo, lima) = (Some("Europe/Oslo"), Some("America/Lima"));
    let zone = |index: TagIndex| {
        let reopened = TagIndex::from_bytes(index.cluster().unwrap().as_bytes()).unwrap();
        reopened.time_zone().map(TimeZone::to_string)
    };
    for (held, given) in [(None, None), (None, oslo), (oslo, None), (oslo, oslo), (oslo, lima)] {
        let (old, expected) = (index(batch(1, 1, held)), held.or(given));
        assert_eq!(zone(update(&old, batch(2, 2, given)).unwrap()).as_deref(), expected);
        match TagIndex::merge([&old, &index(batch(2, 2, given))]) {
            Err(error) if given == lima => assert!(error.to_string().contains("time zone")),
            merged => {
                assert_eq!((zone(merged.unwrap()).as_deref(), given == lima), (expected, false))
            }
        }
    }
}

#[test]
fn a_date_among_times_is_the_start_of_its_day_in_the_zone() {
    let (zone, date) = (Some("America/Lima"), Date::new(2026, 3, 1).unwrap());
    let time: Time = "2026-03-01T05:00:00Z".parse().unwrap();
    let (dates, times) = (index(batch(1, date, zone)), index(batch(2, time, zone)));
    let edit = |index: &TagIndex| {
        let mut edit = index.edit();
        edit.profile(1).set("c", date);
        edit.profile(2).set("c", time);
        edit.apply()
    };
    for widened in [
        update(&dates, batch(2, time, None)),
        update(&times, batch(1, date, None)),
        TagIndex::merge([&dates, &times]),
        edit(&dates),
        edit(&times),
    ] {
        assert_eq!(value(&widened.unwrap(), 1), time.into());
    }
}

#[test]
fn offsets_in_any_part_are_remembered() {
    let times = |id, has_offsets| {
        let mut batch = batch(id, Time::from_unix_micros(5).unwrap(), None);
        batch.columns[0].has_offsets = has_offsets;
        batch
    };
    for (first, second) in [(false, false), (false, true), (true, false)] {
        let old = index(times(1, first));
        let merged = TagIndex::merge([&old, &index(times(2, second))]).unwrap();
        for both in [update(&old, times(2, second)).unwrap(), merged.cluster().unwrap()] {
            let column = both.file.catalogue().unwrap().find("c").unwrap().unwrap();
            assert_eq!(column.has_offsets, first || second);
        }
    }
}

#[test]
fn only_a_declaration_widens_a_declared_kind() {
    let declared = |id, value: Value| {
        let mut batch = batch(id, value, None);
        batch.columns[0].is_declared = true;
        batch
    };
    let flags = index(declared(1, false.into()));
    assert_eq!(value(&update(&flags, batch(2, 1, None)).unwrap(), 2), true.into());
    let Err(IndexError::Misfit(misfit)) = update(&flags, batch(2, 7, None)) else { panic!() };
    assert_eq!((misfit.id, misfit.value), (2.into(), 7.into()));
    let ints = update(&flags, declared(2, 7.into())).unwrap();
    let attribute = ints.attribute("c").unwrap().unwrap();
    assert_eq!((attribute.kind(), attribute.is_declared()), (Kind::Int, true));
}

#[test]
fn addresses_that_were_matched_by_another_rule_are_refused() {
    let mut builder = Builder::with_id_matching(IdMatching::Exact);
    builder.profile("ann@example.com").unwrap();
    let outcome = update(&index(batch(1, 1, None)), builder.into_staged());
    assert!(matches!(outcome, Err(IndexError::MixedIdMatching { .. })));
}
