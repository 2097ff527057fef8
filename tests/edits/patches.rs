//! Small edits of a large index, which merge into the id map and into text that is stored by row.

use std::collections::BTreeMap;

use ewah::{Id, TagIndex, attr};
use fastrand::Rng;

use crate::{edited, index_of, members};

const PROFILES: u64 = 5000;
const SPELLINGS: [fn(u64) -> Id; 3] = [
    |key| key.wrapping_mul(0x9E37_79B9_7F4A_7C15).into(),
    |key| format!("User{key}@example.com").into(),
    |key| if key % 2 == 0 { key.into() } else { format!("u{key}").into() },
];

fn address(rng: &mut Rng) -> Option<String> {
    match rng.u8(..50) {
        0 => None,
        1 => Some(format!("Shared{}@example.org", rng.u8(..9))),
        2 => Some(format!("SHARED{}@example.org", rng.u8(..9))),
        _ => Some(format!("{}@example.org", rng.u64(..))),
    }
}

fn build(profiles: impl IntoIterator<Item = (Id, Option<String>)>) -> TagIndex {
    index_of(|builder| {
        profiles
            .into_iter()
            .try_for_each(|(id, text)| builder.profile(id)?.set("email", text).map(drop))
    })
}

#[test]
fn a_chain_of_small_edits_agrees_with_a_map() {
    for (id_of, seed) in SPELLINGS.into_iter().zip(0..) {
        let rng = &mut Rng::with_seed(seed);
        let mut model = BTreeMap::from_iter((0..PROFILES).map(|key| (key, address(rng))));
        let mut index = build(model.iter().map(|(&key, text)| (id_of(key), text.clone())));
        for round in 0..40 {
            let mut touched = Vec::new();
            index = edited(&index, |edit| {
                for _ in 0..[1, 3, 60][round % 3] {
                    // The ends are hit often, so that dead rows and new ones come in runs.
                    let key = [rng.u64(..12), rng.u64(..PROFILES), PROFILES - 9 + rng.u64(..400)];
                    let key = key[rng.usize(..3)];
                    touched.push(key);
                    if rng.u8(..3) == 0 {
                        edit.delete(id_of(key));
                        model.remove(&key);
                    } else {
                        model.insert(key, address(rng));
                        edit.profile(id_of(key)).set("email", model[&key].clone());
                    }
                }
            })
            .unwrap();
            assert_eq!(index.len(), model.len() as u64);
            for key in if round == 39 { Vec::from_iter(0..PROFILES + 400) } else { touched } {
                let profile = index.profile(id_of(key)).unwrap();
                let text = profile.map(|it| it.entries.first().map(|it| it.values[0].to_string()));
                assert_eq!(text.as_ref(), model.get(&key), "seed {seed}, round {round}");
            }
        }
        for shared in (0..9).map(|number| format!("shared{number}@example.org")) {
            let has_it = |text: &&String| text.eq_ignore_ascii_case(&shared);
            let expected = model.values().flatten().filter(has_it).count();
            assert_eq!(members(&index, attr("email").eq(shared.as_str())).len(), expected);
        }
    }
}

/// Some of the secrets are among the texts that the symbols were trained on, and most are not.
#[test]
fn one_deleted_profile_leaves_no_trace() {
    for (id_of, row) in SPELLINGS.into_iter().zip([0, 700, PROFILES - 1]) {
        let without = |secret: u64| {
            let (rng, id) = (&mut Rng::with_seed(1), id_of(PROFILES + secret));
            let text = format!("QXZ{secret}J{row}").repeat(60);
            let index = build((0..PROFILES).map(|key| match address(rng) {
                _ if key == row => (id.clone(), Some(text.clone())),
                text => (id_of(key), text),
            }));
            // Its neighbour goes first, and so repeats its id for a while.
            let index =
                edited(&index, |edit| _ = edit.delete(id_of((row + 1) % PROFILES))).unwrap();
            edited(&index, |edit| _ = edit.delete(id)).unwrap()
        };
        let first = without(0);
        assert!((1..10).all(|secret| without(secret).as_bytes() == first.as_bytes()));
    }
}

#[test]
fn the_id_map_shrinks_once_the_odd_id_is_gone() {
    for odd in [Id::from("text"), Id::from(u64::MAX)] {
        let id = |key| if key == 50 { odd.clone() } else { Id::from(key) };
        let index = build((0..100_u64).map(|key| (id(key), None)));
        assert!(edited(&index, |edit| _ = edit.delete(odd.clone())).unwrap().id_map_size() < 64);
    }
}
