//! Random sequences of edit, merge, cluster, save and reopen, each step checked against the model.

use std::iter::repeat_with;
use std::path::Path;

use ewah::TagIndex;
use fastrand::Rng;

use crate::random::{ATTRIBUTES, IdForm, pick};
use crate::run::Run;

#[test]
fn small_indexes_agree_with_a_map() {
    (0..84).for_each(|seed| walk(seed, [0, 1, 3, 9, 63, 64, 127][seed as usize % 7], 10));
}

#[test]
fn listed_sets_agree_with_a_map() {
    (200..204).for_each(|seed| walk(seed, 1500, 8));
}

#[test]
fn an_index_that_grows_past_a_tile_agrees_with_a_map() {
    const TILE: usize = 1 << 16;
    let mut run = Run::new(300, &ATTRIBUTES[..3], TILE - 1);
    run.edit(0..300);
    assert!(run.index.len() > TILE as u64);
    run.merge(1, 200);
    run.cluster();
    run.edit(300..600);
}

fn walk(seed: u64, profiles: usize, steps: usize) {
    println!("seed {seed}");
    let (mut run, rng) = (Run::new(seed, &ATTRIBUTES, profiles), &mut Rng::with_seed(!seed));
    let folder = tempfile::tempdir().unwrap();
    // Those that were mapped, whose files have since been replaced, and some others.
    let mut snapshots = Vec::new();
    for _ in 0..steps {
        if rng.u8(..12) == 0 {
            run.give_new_ids(pick(rng, &[IdForm::Shuffled, IdForm::Text]));
        }
        if rng.u8(..12) == 0 {
            snapshots.push((run.index.clone(), run.model.clone()));
        }
        let size = pick(rng, &[0, 1, 2, 5, 20, 70, 150]);
        match rng.u8(..10) {
            0 => run.cluster(),
            1 => {
                let [mapped, opened] = reopened(&run.index, &folder.path().join("profiles.ewi"));
                snapshots.push((mapped.clone(), run.model.clone()));
                run.advance(if rng.bool() { mapped } else { opened });
            }
            2 | 3 => run.merge(rng.u64(..), size),
            _ => run.edit(repeat_with(|| rng.u64(..)).take(size)),
        }
    }
    snapshots.iter().for_each(|(index, model)| model.check(index, &[]));
}

fn reopened(index: &TagIndex, path: &Path) -> [TagIndex; 2] {
    index.save(path).unwrap();
    #[allow(unsafe_code)]
    // SAFETY: the folder is this walk's own, and only `save` writes to it.
    let mapped = unsafe { TagIndex::map(path) }.unwrap();
    [mapped, TagIndex::open(path).unwrap()]
}
