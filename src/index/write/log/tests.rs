//! The log against a model through every writer, and `verify` against logs that break its rules.

use std::collections::{BTreeMap, BTreeSet};

use crate::index::layout::{DistinctIds, IndexWriter, NewLog, Overview, Owners, Storage};
use crate::index::{Builder, IndexError};
use crate::{Date, TagIndex};

type Result<T = ()> = std::result::Result<T, IndexError>;

/// A day, and a serial number that gives all other values.
type Event = (i64, i64);
/// The events by id.
type Model = BTreeMap<u64, BTreeSet<Event>>;

struct Random(u64);

impl Random {
    fn below(&mut self, end: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) % end
    }
}

fn date(day: i64) -> Date {
    Date::from_unix_days(day).unwrap()
}

/// Few values with dense sets, which some events lack.
fn kind(serial: i64) -> Option<String> {
    (serial % 5 > 0).then(|| format!("kind{}", serial % 5))
}

fn builder_of(events: &[(u64, Event)]) -> Result<Builder> {
    let mut builder = TagIndex::builder();
    for &(id, (day, serial)) in events {
        let mut event = builder.event(id)?;
        event.set("time", date(day))?.set("serial", serial)?.set("kind", kind(serial))?;
        event.set("note", format!("note {serial}"))?;
    }
    Ok(builder)
}

fn appended(index: &TagIndex, events: &[(u64, Event)]) -> Result<TagIndex> {
    let mut edit = index.edit();
    for &(id, (day, serial)) in events {
        let mut event = edit.event(id);
        event.set("time", date(day)).set("serial", serial).set("kind", kind(serial));
        event.set("note", format!("note {serial}"));
    }
    edit.apply()
}

fn keys(table: &TagIndex, name: &str) -> Result<Vec<i64>> {
    let column = table.file.catalogue()?.find(name)?.unwrap();
    let Storage::Slices(slices) = column.storage else { panic!("{name} holds numbers") };
    let bits = slices.load(&table.file)?;
    Ok((0..table.file.rows()).map(|row| slices.scale.key(bits.get(row))).collect())
}

fn read(index: &TagIndex) -> Result<Model> {
    index.verify()?;
    let (table, owners) = (index.log_table().unwrap(), index.file.log().unwrap().owners()?);
    let (days, serials) = (keys(&table, "time")?, keys(&table, "serial")?);
    let rows_with = |name, text: String| -> Result<Vec<u32>> {
        Ok(table.select(format!("{name} = '{text}'").as_str())?.parts()[0]
            .mask()
            .rows_after(0)
            .collect())
    };
    for text in (1..5).filter_map(kind) {
        let rows = (0..).zip(&serials).filter(|(_, serial)| kind(**serial).as_ref() == Some(&text));
        let rows = Vec::from_iter(rows.map(|(row, _)| row));
        assert_eq!(rows_with("kind", text)?, rows);
    }
    for (row, serial) in (0..).zip(&serials).step_by(serials.len() / 20 + 1) {
        assert_eq!(rows_with("note", format!("note {serial}"))?, [row]);
    }
    let mut model = Model::new();
    for (row, id) in (0..).zip(index.file.ids_by_row()?) {
        let events =
            owners.events_of(row..row + 1).map(|it| (days[it as usize], serials[it as usize]));
        model.extend(id?.map(|id| (id.as_u64().unwrap(), events.collect())));
    }
    assert_eq!(model.values().map(BTreeSet::len).sum::<usize>(), serials.len());
    Ok(model)
}

#[test]
fn any_sequence_of_writes_leaves_each_profile_the_models_events() -> Result {
    for seed in 0..8 {
        let (mut random, mut model) = (Random(seed), Model::new());
        let (mut index, mut serial) = (TagIndex::builder().build()?, 0);
        for step in 0..14 {
            let (mut edit, first_day) = (index.edit(), random.below(2) as i64 * 10 * step);
            index = match if step == 0 { 0 } else { random.below(7) } {
                action @ 0..=2 => {
                    let mut events = Vec::new();
                    // Only large loads have sets that are worth moving by words.
                    for _ in 0..=random.below(if seed % 2 == 0 { 4000 } else { 100 }) {
                        serial += 1;
                        let (id, day) = (random.below(30), first_day + random.below(11) as i64);
                        model.entry(id).or_default().insert((day, serial));
                        events.push((id, (day, serial)));
                    }
                    let part = builder_of(&events)?.build()?;
                    match action {
                        0 => appended(&index, &events)?,
                        1 => TagIndex::merge([&index, &part])?,
                        _ => TagIndex::merge([&part, &index])?,
                    }
                }
                3 => {
                    for _ in 0..random.below(40) {
                        let id = random.below(30);
                        model.remove(&id);
                        edit.delete(id);
                    }
                    edit.apply()?
                }
                4 => {
                    let (day, above) = (random.below(8) as i64, serial - random.below(90) as i64);
                    let condition = format!("time < {} OR serial > {above}", date(day));
                    if edit.delete_events(condition.as_str()).is_ok() {
                        for events in model.values_mut() {
                            events.retain(|event| event.0 >= day && event.1 <= above);
                        }
                    } else {
                        assert!(model.values().flatten().all(|it| it.0 < day || it.1 > above));
                    }
                    edit.apply()?
                }
                5 => {
                    for &id in model.keys() {
                        edit.profile(id).set("group", random.below(3));
                    }
                    edit.apply()?.cluster()?
                }
                _ => {
                    let mut part = TagIndex::builder();
                    part.add(step as u64 * 3, ["guest"])?;
                    model.entry(step as u64 * 3).or_default();
                    TagIndex::merge([&part.build()?, &index])?
                }
            };
            assert_eq!(read(&index)?, model, "seed {seed}, step {step}");
        }
    }
    Ok(())
}

#[test]
fn text_by_row_is_stored_as_if_the_deleted_events_had_never_been() -> Result {
    let events = Vec::from_iter((0..6000).map(|serial| (serial as u64 / 30, (0, serial))));
    let notes = |index: &TagIndex| -> Result<Vec<u8>> {
        let column = index.file.log().unwrap().table().catalogue()?.find("note")?.unwrap();
        assert!(matches!(column.storage, Storage::Texts(_)));
        Ok(column.region.bytes()?.to_vec())
    };
    let index = builder_of(&events)?.build()?;
    let mut edit = index.edit();
    edit.delete(0).delete_events("serial >= 5990")?;
    assert!(notes(&edit.apply()?)? == notes(&builder_of(&events[30..5990])?.build()?)?);
    Ok(())
}

#[test]
fn verify_finds_each_broken_rule_of_a_log() -> Result {
    let index = builder_of(&[(1, (5, 1)), (1, (6, 2)), (2, (4, 3))])?.build()?;
    let is_valid = |live: u64, change: fn(&mut NewLog)| -> Result<bool> {
        let mut log = index.file.log().unwrap().kept()?;
        change(&mut log);
        let overview = Overview { rows: 2, ..Overview::default() };
        let mut writer = IndexWriter::new(&overview, &[live], None, Some(log))?;
        writer.ids(DistinctIds::Consecutive { first: 1 });
        Ok(TagIndex::new(writer.columns(|_| ())?).verify().is_ok())
    };
    assert!(is_valid(0b11, |_| ())?);
    assert!(!is_valid(0b01, |_| ())?, "a deleted profile has events");
    let changes: [fn(&mut NewLog); 7] = [
        |log| log.owners = Owners::of_counts(&[1, 2]),
        |log| log.owners = Owners::of_counts(&[2]),
        |log| log.owners = Owners::of_counts(&[2, 2]),
        |log| log.owners = Owners::of_counts(&[2, 0, 1]),
        |log| log.roles.time = "serial".into(),
        |log| log.roles.time = "absent".into(),
        |log| log.roles.event_id = Some("absent".into()),
    ];
    for (number, change) in changes.into_iter().enumerate() {
        assert!(!is_valid(0b11, change)?, "change {number}");
    }
    Ok(())
}
