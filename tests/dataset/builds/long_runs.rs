//! Runs of enough rows to be stored in another order than they came in.

use std::fmt::Write;

use ewah::batch::{Column, Values};
use ewah::ingest::Options;
use fastrand::Rng;

use super::typed::parquet;
use super::{Squeeze, check, check_texts, files, pick};

const ROWS: usize = 1200;

/// With fewer parts than a run has groups and with more, and with and without dictionaries.
const SQUEEZES: [Squeeze; 2] = [
    Squeeze { parts: 3, rows_a_run: 600, bytes: 0 },
    Squeeze { parts: 11, rows_a_run: 300, bytes: Squeeze::ROOMY },
];

#[test]
fn each_cell_stays_with_its_id() {
    let ids: [fn(usize) -> String; 3] =
        [|row| row.to_string(), |row| (row * 7 % 901).to_string(), |row| format!("u{}", row % 901)];
    let rng = &mut Rng::with_seed(1);
    for id in ids {
        let mut text = String::new();
        for row in 0..ROWS {
            let city = pick(rng, &["Oslo", "Lima", "Pune"]);
            let rest = pick(rng, &["", r#","age":31"#, r#","seen":["a","b"]"#, r#","seen":["c"]"#]);
            writeln!(text, r#"{{"id":"{}","row":{row},"city":"{city}"{rest}}}"#, id(row)).unwrap();
        }
        for squeeze in SQUEEZES {
            check_texts(&[&text], &Options::new().id("id").last_wins(true), squeeze).unwrap();
        }
    }
}

#[test]
fn each_typed_value_stays_with_its_row() {
    let values = (0..ROWS as i64).map(|row| (row % 5 > 0).then_some(row * 3 - 500));
    let file = [parquet(0, Column::new("v", Values::Ints(values.collect())))];
    for squeeze in SQUEEZES {
        check(|| files(&file), &Options::new().id("id"), squeeze, "").unwrap();
    }
}

#[test]
fn event_ids_meet_across_parts() {
    let (rng, mut text) = (&mut Rng::with_seed(2), String::from("user,time,event\n"));
    for _ in 0..ROWS {
        let (user, day, event) = (rng.u32(..200), rng.u32(1..29), rng.u32(..2000));
        writeln!(text, "{user},2026-01-{day:02},{event}").unwrap();
    }
    let options = Options::new().id("user").events("time").event_id("event");
    for squeeze in SQUEEZES {
        check_texts(&[&text], &options.clone().last_wins(true), squeeze).unwrap();
        assert!(check_texts(&[&text], &options, squeeze).unwrap_err().contains("different event"));
    }
}
