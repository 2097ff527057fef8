//! Applies a sequence of operations to two bitmaps and to `roaring`'s, which must stay equal.
#![no_main]

use std::mem::swap;
use std::ops::Range;

use ewah::Bitmap;
use libfuzzer_sys::arbitrary::{self, Arbitrary};
use libfuzzer_sys::fuzz_target;
use roaring::RoaringTreemap;

/// A position in one of a few regions, so that sets meet and gaps outgrow a marker.
#[derive(Arbitrary, Clone, Copy, Debug)]
struct Position {
    region: u8,
    offset: u16,
}

impl Position {
    fn get(self) -> u64 {
        const REGIONS: [u64; 4] = [0, 1 << 16, (1 << 38) - (1 << 15), 1 << 40];
        REGIONS[usize::from(self.region) % REGIONS.len()] + u64::from(self.offset)
    }

    fn range(self, len: u16) -> Range<u64> {
        self.get()..self.get() + u64::from(len % 4096)
    }
}

#[derive(Arbitrary, Debug)]
enum Step {
    Insert(Position),
    Remove(Position),
    Contains(Position),
    InsertRange(Position, u16),
    RemoveRange(Position, u16),
    ExtendEvenly { from: Position, step: u16, count: u8 },
    Extend(Vec<Position>),
    Complement(u16),
    And,
    Or,
    Xor,
    AndNot,
    Nested,
    Swap,
}

#[derive(Default)]
struct Set {
    ours: Bitmap,
    theirs: RoaringTreemap,
}

impl Set {
    fn extend(&mut self, positions: impl Iterator<Item = u64> + Clone) {
        self.ours.extend(positions.clone());
        self.theirs.extend(positions);
    }

    fn check(&self) {
        let Self { ours, theirs } = self;
        // Only `cargo fuzz` builds the library with this check.
        #[cfg(fuzzing)]
        ours.assert_invariants();
        assert_eq!(
            (ours.len(), ours.min(), ours.max()),
            (theirs.len(), theirs.min(), theirs.max())
        );
    }
}

fn apply(step: Step, a: &mut Set, b: &mut Set) {
    macro_rules! assign {
        (|$a:ident, $b:ident| $lazy:expr, $theirs:expr) => {{
            let ($a, $b) = (&a.theirs, &b.theirs);
            let theirs = $theirs;
            let ($a, $b) = (a.ours.lazy(), b.ours.lazy());
            assert_eq!(($lazy.len(), $lazy.is_empty()), (theirs.len(), theirs.is_empty()));
            *a = Set { ours: $lazy.to_bitmap(), theirs };
        }};
        (|$a:ident, $b:ident| $both:expr) => {
            assign!(|$a, $b| $both, $both)
        };
    }
    macro_rules! call {
        ($method:ident($argument:expr)) => {
            assert_eq!(a.ours.$method($argument), a.theirs.$method($argument))
        };
    }
    match step {
        Step::Insert(at) => call!(insert(at.get())),
        Step::Remove(at) => call!(remove(at.get())),
        Step::Contains(at) => call!(contains(at.get())),
        Step::InsertRange(at, len) => call!(insert_range(at.range(len))),
        Step::RemoveRange(at, len) => call!(remove_range(at.range(len))),
        Step::ExtendEvenly { from, step, count } => {
            a.extend((from.get()..).step_by(usize::from(step) + 1).take(count.into()));
        }
        Step::Extend(positions) => a.extend(positions.iter().map(|at| at.get())),
        Step::Complement(universe) => assign!(|a, _b| a.complement(universe.into()), {
            let mut all = RoaringTreemap::new();
            all.insert_range(0..u64::from(universe));
            all - a
        }),
        Step::And => assign!(|a, b| a & b),
        Step::Or => assign!(|a, b| a | b),
        Step::Xor => assign!(|a, b| a ^ b),
        Step::AndNot => assign!(|a, b| a - b),
        Step::Nested => assign!(|a, b| (a | b) - (a & b)),
        Step::Swap => swap(a, b),
    }
}

fuzz_target!(|steps: Vec<Step>| {
    let (mut a, mut b) = (Set::default(), Set::default());
    for step in steps {
        apply(step, &mut a, &mut b);
        a.check();
    }
    assert_eq!(a.ours == b.ours, a.theirs == b.theirs);
    assert!(a.ours.iter().eq(&a.theirs) && b.ours.iter().eq(&b.theirs));
});
