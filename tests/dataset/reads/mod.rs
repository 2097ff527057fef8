//! Every question on a dataset has the answer of one index.

mod answers;
mod cancellation;
mod large;
mod listings;
mod opening;

use std::fmt::Debug;

use ewah::index::{RowFormat, Rows, Shape};
use ewah::{Dataset, Date, Id, IndexError, Kind, TagIndex};
use fastrand::Rng;

/// Queries with rare tags and values, a tag named like an attribute, ids, measures and mistakes.
const QUERIES: [&str; 26] = [
    "*",
    "common AND NOT rare",
    "rare = true OR rare IS NULL",
    "score OR both",
    "both = false",
    "city IN (Oslo, Olso, Tiny, Nowhere) OR user IN (3, 9999, u4)",
    "city != Tiny AND age != 99",
    "NOT age = 17",
    "email LIKE 'm1@%' OR city LIKE 'Z%'",
    "email = 'm2@x.org' OR age IS NULL",
    "user = 5",
    "user IN (1, 2, 9999) AND NOT rare AND city != Tiny",
    "@id IN (2, 6) AND user != 7 AND NOT email LIKE 'm3@%'",
    "@id IN (2) OR age > 60",
    "user = 2 AND note > 5",
    "note > 5",
    "score > 0.5 XOR visits > 2026-03-05",
    "DID (kind = refund) OR COUNT (kind = view) > 1",
    "user = 4 AND NOT DID (kind = refnd)",
    "@bucket(a) < 30",
    "rarr",
    "user = 1 AND comon",
    "kind = view",
    "DID (rare)",
    "age = old",
    "city",
];

fn random_index(rng: &mut Rng) -> Result<TagIndex, IndexError> {
    let (mut builder, has_text_ids) = (TagIndex::builder(), rng.bool());
    builder.id_name("user")?;
    builder.declare("labels", Kind::Category, Shape::Tags)?;
    let day = |rng: &mut Rng| Date::new(2026, 3, rng.u8(1..29)).unwrap();
    for number in 0..[8, 40, 120][rng.usize(..3)] {
        let id = if has_text_ids && number == 4 { Id::from("u4") } else { Id::from(number) };
        let tags = [("common", number % 3 > 0), ("rare", number == 1)];
        let mut profile = builder.add(&id, tags.iter().filter(|it| it.1).map(|it| it.0))?;
        profile.set("email", format!("m{number}@x.org"))?.set("both", rng.bool())?;
        let city = if number == 6 { "Tiny" } else { ["Oslo", "Lima", "Pune"][rng.usize(..3)] };
        if number < 2 || rng.u8(..5) > 0 {
            profile.set("age", if number == 0 { 17 } else { rng.i64(6..25) * 3 })?;
            profile.set("city", city)?.set("score", rng.f64() * 10_f64.powi(rng.i32(-3..9)))?;
            profile.push("visits", day(rng))?.push("visits", day(rng))?;
            profile.push("floors", number % 23 - 11)?.push("floors", number % 4)?;
        }
        if number == 7 {
            profile.push("labels", "score")?;
        }
        if number == 3 {
            profile.set("note", "alone")?;
        }
        for _ in 0..rng.usize(usize::from(number < 3)..4) {
            let kind = if number == 2 { "refund" } else { ["view", "buy"][rng.usize(..2)] };
            let mut event = builder.event(&id)?;
            event.set("time", day(rng))?.set("kind", kind)?.set("amount", rng.i64(-5..99))?;
        }
    }
    builder.build()
}

fn in_parts(index: &TagIndex, parts: usize) -> Dataset {
    Dataset::from(index).with_parts(parts.try_into().unwrap()).unwrap()
}

/// An answer, or the message of its error.
fn shown(outcome: Result<impl Debug, impl ToString>) -> String {
    outcome.map_or_else(|error| error.to_string(), |answer| format!("{answer:?}"))
}

fn lines(rows: Rows) -> Vec<String> {
    let mut csv = Vec::new();
    rows.write_to(&mut csv, RowFormat::Csv).unwrap();
    str::from_utf8(&csv).unwrap().lines().map(String::from).collect()
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}
