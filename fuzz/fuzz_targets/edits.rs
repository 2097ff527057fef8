//! Edits, merges and clusters an index, and compares it with a plain map after each step.
#![no_main]

#[path = "../../tests/edits/model.rs"]
mod model;
#[path = "../../tests/edits/random.rs"]
mod random;
#[path = "../../tests/edits/run.rs"]
mod run;

use ewah_fuzz::in_little_memory;
use libfuzzer_sys::arbitrary::{self, Arbitrary};
use libfuzzer_sys::fuzz_target;
use random::{ATTRIBUTES, IdForm};
use run::Run;

/// Each change has a seed of its own, so that mutating one leaves the others as they are.
#[derive(Arbitrary, Debug)]
enum Step {
    Edit(Vec<u16>),
    Merge { seed: u16, profiles: u8 },
    Cluster,
    NewIds { are_text: bool },
}

fuzz_target!(|input: (u16, u8, Vec<Step>)| {
    const MOST_STEPS: usize = 8;
    let (seed, profiles, steps) = input;
    in_little_memory(|| {
        let mut run = Run::new(seed.into(), &ATTRIBUTES, usize::from(profiles % 80));
        for step in steps.into_iter().take(MOST_STEPS) {
            match step {
                Step::Edit(seeds) => run.edit(seeds.into_iter().map(u64::from)),
                Step::Merge { seed, profiles } => {
                    run.merge(seed.into(), usize::from(profiles % 16))
                }
                Step::Cluster => run.cluster(),
                Step::NewIds { are_text: true } => run.give_new_ids(IdForm::Text),
                Step::NewIds { are_text: false } => run.give_new_ids(IdForm::Shuffled),
            }
        }
    });
});
