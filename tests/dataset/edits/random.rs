//! Random changes. The same seed gives an index and a dataset the same ones.
//!
//! Names, values and ids come from small pools, so that changes meet, clash and undo each other.

use ewah::index::{Editable, Editor, EventOptions, Repeats, Shape};
use ewah::ingest::Options;
use ewah::{Decimal, Id, IndexError, Kind, Value};
use fastrand::Rng;

const ATTRIBUTES: [&str; 7] = ["age", "city", "spend", "seen", "paying", "extra", "note"];
const TAGS: [&str; 5] = ["vip", "trial", "golf", "chess", "paying"];
const QUERIES: [&str; 10] = [
    "age > 30",
    "age > 1000",
    "vip",
    "NOT trial",
    "golf OR chess",
    "city = Oslo",
    "NOT city = Olso",
    "age IS NULL OR age IS NOT NULL",
    "@id = 3",
    "*",
];

pub fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

fn id(rng: &mut Rng) -> Id {
    match rng.u8(..12) {
        0 => pick(rng, &["ann@example.org", "Ann@example.org", "x-1"]).into(),
        _ => rng.u64(1..25).into(),
    }
}

fn value(rng: &mut Rng, attribute: &str) -> Value {
    let attribute = if rng.u8(..12) == 0 { pick(rng, &ATTRIBUTES) } else { attribute };
    match (attribute, rng.u8(..12)) {
        ("city" | "note", _) => pick(rng, &["Oslo", "oslo", "Rome", "Lima"]).into(),
        ("seen", 0) => Value::Time("2026-03-01T10:00:00Z".parse().unwrap()),
        ("seen", _) => Value::Date(pick(rng, &["2026-03-01", "2026-04-02"]).parse().unwrap()),
        ("paying" | "vip" | "golf", _) | ("extra", ..6) => rng.bool().into(),
        ("spend", 0) => 0.25.into(),
        ("spend", 1) => pick(rng, &[10_i64.pow(18), 10_i64.pow(18) + 1]).into(),
        ("spend", 2..6) => pick(rng, &["1.5", "2.25"]).parse::<Decimal>().unwrap().into(),
        _ => rng.i64(20..45).into(),
    }
}

fn name(rng: &mut Rng) -> &'static str {
    match rng.u8(..8) {
        0 => pick(rng, &["likes", "amount", "time", "vipp", "user", "other"]),
        1..4 => pick(rng, &TAGS),
        _ => pick(rng, &ATTRIBUTES),
    }
}

/// Gives `edit` one step.
pub fn step<T: Editable>(rng: &mut Rng, edit: &mut Editor<T>) -> Result<(), IndexError> {
    match rng.u8(..32) {
        0..14 => change_profile(rng, edit),
        14..17 => _ = edit.delete(id(rng)),
        17 => _ = edit.delete_matching(pick(rng, &QUERIES))?,
        18..21 => _ = edit.tag_matching(pick(rng, &TAGS), pick(rng, &QUERIES))?,
        21 => _ = edit.drop_named(name(rng))?,
        22 => _ = edit.drop_tag(name(rng)),
        23 => _ = edit.rename(name(rng), name(rng)),
        24 => {
            let kind = pick(rng, &[Kind::Int, Kind::Decimal, Kind::Float, Kind::Category]);
            let name = pick(rng, &ATTRIBUTES);
            if rng.bool() {
                edit.drop_attribute(name);
            }
            edit.declare(name, kind, Shape::One);
        }
        25 => _ = edit.existing_only(rng.bool()),
        26 => _ = edit.delete_events(pick(rng, &["amount > 1", "amount >= 0", "*"]))?,
        _ => {
            let repeats = pick(rng, &[Repeats::Stop, Repeats::Keep, Repeats::Skip]);
            edit.event_options(EventOptions::default().repeats(repeats).last_wins(rng.bool()));
            let day = Value::Date(pick(rng, &["2026-03-01", "2026-03-02"]).parse().unwrap());
            edit.event(id(rng)).set("time", day).set("amount", rng.u8(..3)).set("no", rng.u8(..40));
        }
    }
    Ok(())
}

fn change_profile<T: Editable>(rng: &mut Rng, edit: &mut Editor<T>) {
    let mut profile = edit.profile(id(rng));
    for _ in 0..rng.usize(..4) {
        let (attribute, tag) = (pick(rng, &ATTRIBUTES), pick(rng, &TAGS));
        match rng.u8(..10) {
            0 | 1 => profile.tag(tag),
            2 => profile.untag(tag),
            3 => profile.clear(name(rng)),
            4 => profile.push("likes", pick(rng, &["golf", "chess", "Golf", "tea"])),
            5 => profile.set(tag, rng.bool()),
            _ => profile.set(attribute, value(rng, attribute)),
        };
    }
}

/// A file of profiles, and how to read it.
pub fn profiles(rng: &mut Rng, has_ids: bool) -> (String, Options) {
    let mut columns = Vec::from_iter(ATTRIBUTES.into_iter().chain(["likes", "days"]));
    columns.retain(|_| rng.u8(..3) == 0);
    columns.push("zone");
    let mut options = Options::new().last_wins(rng.u8(..4) > 0);
    if columns.contains(&"likes") {
        options = options.tags("likes");
    }
    if columns.contains(&"days") {
        options = options.list("days");
    }
    if has_ids {
        options = options.id("user");
        columns.insert(0, "user");
    }
    let mut text = columns.join(",");
    for _ in 0..rng.usize(1..14) {
        let cell = |column: &&str| match *column {
            "user" => id(rng).to_string(),
            "zone" => pick(rng, &["north", "south"]).into(),
            _ if rng.u8(..4) == 0 => String::new(),
            "likes" => pick(rng, &["golf", "chess|tea", "Golf|tea"]).into(),
            "days" => pick(rng, &["2026-01-01", "2026-01-01|2026-01-02"]).into(),
            column => value(rng, column).to_string(),
        };
        text += &format!("\n{}", Vec::from_iter(columns.iter().map(cell)).join(","));
    }
    (text, options)
}

/// A file of events, and how to read it.
pub fn events(rng: &mut Rng, has_event_ids: bool) -> (String, Options) {
    let repeats = pick(rng, &[Repeats::Stop, Repeats::Keep, Repeats::Skip]);
    let options = Options::new().id("user").events("time").last_wins(rng.bool());
    let options = if has_event_ids { options.event_id("no") } else { options.repeats(repeats) };
    let has_page = rng.u8(..5) == 0;
    let mut text = format!("user,time,amount,no{}", if has_page { ",page" } else { "" });
    for _ in 0..rng.usize(1..10) {
        let time = if rng.u8(..30) == 0 { "2026-03-01T10:00:00Z" } else { "2026-03-01" };
        let amount = if rng.u8(..30) == 0 { "1.5" } else { pick(rng, &["1", "2"]) };
        let number = if has_event_ids { rng.u8(..40) } else { 0 };
        text += &format!("\n{},{time},{amount},{number}", id(rng));
        text += if has_page { ",home" } else { "" };
    }
    (text, options)
}

/// An error in words. Where several profiles are at fault, parts may name another than one index,
/// and they may spell a value otherwise.
pub fn describe(error: &dyn std::fmt::Display) -> String {
    let text = error.to_string().to_lowercase();
    match text.split_once("has the value") {
        Some((_, rest)) => format!("a misfit{}", &rest[rest.find(" for ").unwrap()..]),
        None => text.split("starting with id").next().unwrap().to_owned(),
    }
}
