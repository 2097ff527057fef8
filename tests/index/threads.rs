//! Answers do not depend on the number of threads.

use ewah::{Id, Query, Threads, attr};
use fastrand::Rng;

use crate::large::TILE;
use crate::{index_of, survey};

/// Work is shared from 2 MiB on, and in stretches of 8 tiles. Each of these columns is past both.
#[test]
fn one_thread_and_four_agree() {
    let rng = &mut Rng::with_seed(1);
    let ints = Vec::from_iter((0..50).map(|_| rng.i64(..)));
    let items = Vec::from_iter((0..30_000).map(|item| format!("v{item}")));
    let index = index_of(|builder| {
        (0..8 * TILE + 5000).try_for_each(|row| {
            let (int, mut profile) = (ints[rng.usize(..ints.len())], builder.profile(row as u64)?);
            profile.set("int", int)?.set("float", int as f64 / 7.0)?;
            // The values are about equally common, so the largest are full of ties.
            profile.set("text", &*items[row * 7 % items.len()]).map(drop)
        })
    });
    assert!(index.as_bytes().len() > 10 << 20, "{index:?}");
    let four = Threads::new(4.try_into().unwrap()).unwrap();
    let (few, id) = (attr("int").is_in(ints[..2].iter().copied()), Id::from(70_000));
    let cases = [(&few, "int"), (&few, "float"), (&few, "text"), (&Query::everyone(), "text")];
    for (query, name) in cases {
        let calls = if name == "text" { &[0, 1][..] } else { &[0, 1, 2, 3, 5, 6, 7, 9, 10] };
        for &call in calls {
            let ask = || survey::describe(&index, call, query, [name, "int"], &id).unwrap();
            assert!(Threads::one().run(ask) == four.run(ask), "call {call} on {name} of {query}");
        }
    }
}
