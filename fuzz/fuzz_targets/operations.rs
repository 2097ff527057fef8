//! Applies a sequence of operations to two bitmaps and to `roaring`'s, which must stay equal.
#![no_main]

use std::mem::swap;
use std::ops::Range;

use ewah::Bitmap;
use ewah::bitmap::BitmapView;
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
    Push(Position),
    FlipRange(Position, u16),
    RemoveSmallest(u16),
    RemoveBiggest(u16),
    ShiftUp(Position),
    ShiftDown(Position),
    Optimize,
    Rank(Position),
    Select(u16),
    Iterate { from: Position, len: u16, skip: u8 },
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
        ours.assert_invariants();
        assert_eq!(BitmapView::from_bytes(&ours.to_bytes()).unwrap(), *ours);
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
        Step::Push(at) => {
            let is_last = a.theirs.max() < Some(at.get());
            assert_eq!(a.ours.try_push(at.get()).is_ok(), is_last && a.theirs.insert(at.get()));
        }
        Step::FlipRange(at, len) => {
            a.ours.flip_range(at.range(len));
            a.theirs ^= at.range(len).collect::<RoaringTreemap>();
        }
        Step::RemoveSmallest(n) => {
            a.ours.remove_smallest(n.into());
            a.theirs = a.theirs.iter().skip(n.into()).collect();
        }
        Step::RemoveBiggest(n) => {
            a.ours.remove_biggest(n.into());
            a.theirs = a.theirs.iter().rev().skip(n.into()).collect();
        }
        Step::ShiftUp(by) => {
            if let Ok(shifted) = a.ours.try_shl(by.get()) {
                a.ours = shifted;
                a.theirs = a.theirs.iter().map(|member| member + by.get()).collect();
            }
        }
        Step::ShiftDown(by) => {
            a.ours >>= by.get();
            a.theirs = a.theirs.iter().filter_map(|member| member.checked_sub(by.get())).collect();
        }
        Step::Optimize => a.ours.optimize(),
        Step::Rank(at) => call!(rank(at.get())),
        Step::Select(n) => call!(select(n.into())),
        Step::Iterate { from, len, skip } => {
            let (range, skip) = (from.range(len), usize::from(skip));
            let expected: Vec<u64> = range.clone().filter(|&at| a.theirs.contains(at)).collect();
            let (mut ours, mut theirs) = (a.ours.range(range), expected.into_iter());
            assert_eq!(ours.nth(skip), theirs.nth(skip));
            assert_eq!(ours.nth_back(skip), theirs.nth_back(skip));
            assert_eq!(ours.size_hint(), theirs.size_hint());
            assert!(ours.rev().eq(theirs.rev()));
        }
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
    assert!(a.ours.ranges().flatten().eq(&a.theirs));
    assert!(a.ours.iter().eq(&a.theirs) && b.ours.iter().eq(&b.theirs));
});
