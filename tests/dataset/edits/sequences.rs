//! Random sequences of changes, applied to an index and to the same data in parts.

use ewah::Dataset;
use ewah::index::{Editable, Editor};
use ewah::ingest::Reader;
use fastrand::Rng;

use super::random::{self, describe, pick};
use super::{assert_same, csv, in_parts, read};

#[derive(Clone, Copy)]
struct Style {
    has_ids: bool,
    has_event_ids: bool,
}

/// One random change: what it gives unless it fails, and all that it says.
fn change<T: Editable + Into<Dataset>>(
    old: &T,
    mut edit: Editor<T>,
    seed: u64,
    style: Style,
) -> (Option<T>, String) {
    let rng = &mut Rng::with_seed(seed);
    if rng.bool() {
        let (text, options) = match rng.u8(..3) {
            0 => random::events(rng, style.has_event_ids),
            _ => random::profiles(rng, style.has_ids),
        };
        let updated = match rng.u8(..3) {
            0 => Reader::new(&options).update(old, csv(&text)),
            1 => Reader::new(&options).append(old, csv(&text)),
            _ => Reader::new(&options).replace(old, csv(&text)),
        };
        return match updated {
            Ok((new, summary)) => (Some(new), format!("{summary:?}")),
            Err(error) => (None, describe(&error)),
        };
    }
    let mut said = String::new();
    for _ in 0..rng.usize(1..7) {
        said.extend(random::step(rng, &mut edit).err().map(|error| describe(&error)));
    }
    let applied =
        if rng.bool() { edit.apply().map(|new| (new, vec![])) } else { edit.apply_valid() };
    match applied {
        Ok((new, rejected)) => {
            said.extend(rejected.iter().map(|it| format!("{}: {}", it.id, describe(&it.cause))));
            (Some(new), said)
        }
        Err(error) => (None, said + &describe(&error)),
    }
}

#[test]
fn every_change_gives_what_it_gives_on_one_index() {
    let cases = 30;
    let (mut applied, mut refused) = (0, 0);
    for case in 0..cases {
        let rng = &mut Rng::with_seed(case);
        let style = Style { has_ids: rng.u8(..5) > 0, has_event_ids: rng.bool() };
        let (text, options) = random::profiles(rng, style.has_ids);
        let Ok((mut index, _)) = Reader::new(&options).read(csv(&text)) else { continue };
        if case % 6 == 5 {
            index = read(&text, &options.schema(index.schema().unwrap()));
        }
        let mut dataset = in_parts(&index, pick(rng, &[1, 2, 2, 3, 5, 20]));
        for round in 0..25 {
            let (seed, context) = (rng.u64(..), format!("case {case}, round {round}"));
            let (new_index, expected) = change(&index, index.edit(), seed, style);
            let (new_dataset, said) = change(&dataset, dataset.edit(), seed, style);
            assert_eq!(said, expected, "{context}");
            match new_index.zip(new_dataset) {
                Some(new) => (index, dataset) = new,
                None => {
                    refused += 1;
                    continue;
                }
            }
            if rng.u8(..20) == 0 {
                (index, dataset) = (index.cluster().unwrap(), dataset.cluster().unwrap());
            }
            dataset.verify().unwrap();
            assert_same(&dataset, &index, &context);
            applied += 1;
        }
    }
    assert!(applied > cases * 8 && refused > cases, "{applied} applied, {refused} refused");
}
