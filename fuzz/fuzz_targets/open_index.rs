//! Opens arbitrary bytes, and arbitrary edits of a sound index, with and without their checksums
//! repaired. Nothing may panic, and a file that verifies must answer consistently.
#![no_main]

#[path = "../../tests/index/repair.rs"]
mod repair;
#[path = "../../tests/index/survey.rs"]
mod survey;

use std::sync::LazyLock;

use ewah::{Date, Id, IndexError, Query, TagIndex};
use libfuzzer_sys::fuzz_target;

const QUERIES: [&str; 7] = [
    "NOT common",
    "rare OR common AND flag",
    "AT LEAST 2 OF (rare, scattered, city != c1) XOR age IS NULL",
    "age BETWEEN 20 AND 40 OR score > 0.5",
    "city IN (c0, c2, c9) AND days >= 1970-01-02",
    "@id IN (3, 250, u7)",
    "comon",
];

/// Pairs to describe by, which take both ways of cross-tabulating.
const ATTRIBUTES: [[&str; 2]; 4] =
    [["age", "age"], ["days", "city"], ["score", "rare"], ["", "flag"]];

/// An index for each form of id. Random bytes alone would seldom get past the first record.
static SOUND: LazyLock<[TagIndex; 4]> = LazyLock::new(|| {
    let forms: [fn(u64) -> Id; 4] =
        [Id::from, |n| (3 * n).into(), |n| (n ^ 5).into(), |n| format!("u{n}").into()];
    forms.map(|id| sound(id).unwrap())
});

fn sound(id: fn(u64) -> Id) -> Result<TagIndex, IndexError> {
    let mut builder = TagIndex::builder();
    for n in 0..300_u32 {
        let tags = [("common", n % 3 > 0), ("scattered", n % 50 == 0), ("rare", n == 299)];
        let mut profile = builder.add(id(n.into()), tags.iter().filter(|t| t.1).map(|t| t.0))?;
        profile.set("flag", n < 200)?.set("city", format!("c{}", n % 3))?;
        if n % 7 > 0 {
            profile.set("age", n % 90)?.set("score", f64::from(n % 2))?;
            profile.push("days", Date::from_unix_days((n % 3).into()).unwrap())?;
        }
    }
    builder.build()
}

fn ask(index: &TagIndex, query: &str) -> Result<(), IndexError> {
    const LISTED: usize = 400;
    let selection = index.select(query)?;
    selection.unknown_values().try_for_each(|value| value.map(drop))?;
    selection.contains(7)?;
    let ids = selection.ids().take(LISTED).collect::<Result<Vec<_>, _>>()?;
    assert_eq!(ids.is_empty(), selection.is_empty());
    assert_eq!(ids.len() as u64, selection.count().min(LISTED as u64));
    Ok(())
}

fn exercise(bytes: &[u8]) {
    let Ok(index) = TagIndex::from_bytes(bytes) else { return };
    let is_sound = index.verify().is_ok();
    let is_described = index.attributes().is_ok() & index.tags().is_ok();
    assert!(is_described || !is_sound);
    for query in QUERIES {
        if let Err(IndexError::File(error)) = ask(&index, query) {
            assert!(!is_sound, "{query}: {error}");
        }
    }
    // A few bytes can hold billions of profiles, and describing takes memory for each.
    if index.len() > 1 << 20 {
        return;
    }
    let (query, id) = (Query::everyone(), Id::from(3));
    for (call, names) in (0..survey::CALLS).flat_map(|call| ATTRIBUTES.map(|names| (call, names))) {
        if let Err(IndexError::File(error)) = survey::describe(&index, call, &query, names, &id) {
            assert!(!is_sound, "call {call} on {names:?}: {error}");
        }
    }
}

/// The first byte picks an index, and each three after it give an offset and its new byte.
fn edited(data: &[u8]) -> Option<Vec<u8>> {
    let (&choice, edits) = data.split_first()?;
    let mut bytes = SOUND[usize::from(choice) % SOUND.len()].as_bytes().to_vec();
    for &[low, high, byte] in edits.as_chunks().0 {
        let at = usize::from(u16::from_le_bytes([low, high])) % bytes.len();
        bytes[at] = byte;
    }
    Some(bytes)
}

fuzz_target!(|data: &[u8]| {
    for mut bytes in [data.to_vec()].into_iter().chain(edited(data)) {
        exercise(&bytes);
        repair::repair(&mut bytes);
        exercise(&bytes);
    }
});
