//! Properties against `BTreeSet` and `roaring`.

use std::collections::BTreeSet;

use ewah::Bitmap;
use ewah::bitmap::{Expression, Lazy};
use quickcheck::{Arbitrary, Gen};
use roaring::RoaringTreemap;

use crate::generate::{Position, Short, check, from_ranges};

fn members(ranges: &[Short]) -> impl Iterator<Item = u64> {
    ranges.iter().flat_map(|range| range.0.clone())
}

fn with_oracle(ranges: &[Short]) -> (Bitmap, BTreeSet<u64>) {
    (members(ranges).collect(), members(ranges).collect())
}

#[track_caller]
fn assert_same(bitmap: &Bitmap, expected: &BTreeSet<u64>) {
    assert!(bitmap.iter().eq(expected.iter().copied()));
    assert_eq!(bitmap.len(), expected.len() as u64);
    assert_eq!(bitmap.is_empty(), expected.is_empty());
    assert_eq!(bitmap.min(), expected.first().copied());
    assert_eq!(bitmap.max(), expected.last().copied());
}

#[track_caller]
fn assert_every_sink(lazy: Lazy<impl Expression>, expected: &BTreeSet<u64>) {
    assert_same(&lazy.to_bitmap(), expected);
    assert_eq!(lazy.len(), expected.len() as u64);
    assert_eq!(lazy.is_empty(), expected.is_empty());
    assert!(lazy.iter().eq(expected.iter().copied()));
}

#[test]
fn a_set_is_the_same_however_it_is_built() {
    fn property(ranges: Vec<Short>, probes: Vec<Position>) {
        let (collected, expected) = with_oracle(&ranges);
        let mut one_by_one = Bitmap::new();
        members(&ranges).for_each(|member| _ = one_by_one.insert(member));
        let by_range = from_ranges(ranges.iter().map(|range| range.0.clone()));
        for bitmap in [&collected, &one_by_one, &by_range, &expected.iter().collect()] {
            assert_same(bitmap, &expected);
            assert_eq!(*bitmap, collected);
            assert!(probes.iter().all(|at| bitmap.contains(at.0) == expected.contains(&at.0)));
        }
    }
    check(100, property as fn(_, _));
}

#[test]
fn a_fold_carries_on_where_next_stopped() {
    fn property(ranges: Vec<Short>, taken: u8) {
        let (bitmap, expected) = with_oracle(&ranges);
        let mut iter = bitmap.iter();
        let mut seen: Vec<u64> = iter.by_ref().take(taken.into()).collect();
        iter.for_each(|member| seen.push(member));
        assert!(seen.iter().eq(&expected));
    }
    check(100, property as fn(_, _));
}

#[test]
fn operators_match_btreeset() {
    fn property(a: Vec<Short>, b: Vec<Short>) {
        let ((a, set_a), (b, set_b)) = (with_oracle(&a), with_oracle(&b));
        macro_rules! check_operator {
            ($op:tt, $assign:tt, $len:ident) => {
                let (result, expected) = (&a $op &b, &set_a $op &set_b);
                assert_same(&result, &expected);
                assert_eq!(a.$len(&b), expected.len() as u64);
                let (mut by_value, mut by_reference) = (a.clone(), a.clone());
                by_value $assign b.clone();
                by_reference $assign &b;
                let owned = [a.clone() $op b.clone(), a.clone() $op &b, &a $op b.clone()];
                assert!(owned.iter().chain([&by_value, &by_reference]).all(|other| *other == result));
            };
        }
        check_operator!(&, &=, intersection_len);
        check_operator!(|, |=, union_len);
        check_operator!(^, ^=, symmetric_difference_len);
        check_operator!(-, -=, difference_len);
        assert_eq!(a == b, set_a == set_b);
        assert_eq!(a.is_disjoint(&b), set_a.is_disjoint(&set_b));
        assert_eq!(a.is_subset(&b), set_a.is_subset(&set_b));
        assert!((&a | &b).is_superset(&b));
    }
    check(150, property as fn(_, _));
}

#[test]
fn nested_expressions_match_btreeset() {
    fn property(a: Vec<Short>, b: Vec<Short>, c: Vec<Short>, universe: u16) {
        let [(a, x), (b, y), (c, z)] = [&a, &b, &c].map(|ranges| with_oracle(ranges));
        assert_every_sink((a.lazy() | &b) & (b.lazy() ^ &c), &(&(&x | &y) & &(&y ^ &z)));
        assert_every_sink((a.lazy() - &b) ^ (c.lazy() & &a), &(&(&x - &y) ^ &(&z & &x)));
        let universe = u64::from(universe) % 10_000;
        let not_x = &(0..universe).collect() - &x;
        assert_every_sink(a.lazy().complement(universe) | &c, &(&not_x | &z));
    }
    check(100, property as fn(_, _, _, _));
}

#[derive(Clone, Debug)]
enum Step {
    Insert(Position),
    Remove(Position),
    RemoveMax,
    InsertRange(Short),
    RemoveRange(Short),
    Extend(Vec<Position>),
    And(Vec<Short>),
    Or(Vec<Short>),
    Xor(Vec<Short>),
    AndNot(Vec<Short>),
}

impl Arbitrary for Step {
    fn arbitrary(random: &mut Gen) -> Self {
        match u32::arbitrary(random) % 10 {
            0 => Self::Insert(Arbitrary::arbitrary(random)),
            1 => Self::Remove(Arbitrary::arbitrary(random)),
            2 => Self::RemoveMax,
            3 => Self::InsertRange(Arbitrary::arbitrary(random)),
            4 => Self::RemoveRange(Arbitrary::arbitrary(random)),
            5 => Self::Extend(Arbitrary::arbitrary(random)),
            6 => Self::And(Arbitrary::arbitrary(random)),
            7 => Self::Or(Arbitrary::arbitrary(random)),
            8 => Self::Xor(Arbitrary::arbitrary(random)),
            _ => Self::AndNot(Arbitrary::arbitrary(random)),
        }
    }
}

#[test]
fn operation_sequences_match_roaring() {
    fn property(steps: Vec<Step>) {
        let (mut ours, mut theirs) = (Bitmap::new(), RoaringTreemap::new());
        macro_rules! both {
            ($assign:tt $ranges:ident) => {{
                ours $assign members(&$ranges).collect::<Bitmap>();
                theirs $assign members(&$ranges).collect::<RoaringTreemap>();
            }};
        }
        for step in steps {
            match step {
                Step::Insert(Position(at)) => assert_eq!(ours.insert(at), theirs.insert(at)),
                Step::Remove(Position(at)) => assert_eq!(ours.remove(at), theirs.remove(at)),
                Step::RemoveMax => {
                    let max = theirs.max().unwrap_or(0);
                    assert_eq!(ours.remove(max), theirs.remove(max));
                }
                Step::InsertRange(Short(range)) => {
                    assert_eq!(ours.insert_range(range.clone()), theirs.insert_range(range));
                }
                Step::RemoveRange(Short(range)) => {
                    assert_eq!(ours.remove_range(range.clone()), theirs.remove_range(range));
                }
                Step::Extend(positions) => {
                    ours.extend(positions.iter().map(|at| at.0));
                    theirs.extend(positions.iter().map(|at| at.0));
                }
                Step::And(ranges) => both!(&= ranges),
                Step::Or(ranges) => both!(|= ranges),
                Step::Xor(ranges) => both!(^= ranges),
                Step::AndNot(ranges) => both!(-= ranges),
            }
            assert!(ours.iter().eq(&theirs));
            assert_eq!((ours.len(), ours.max()), (theirs.len(), theirs.max()));
        }
    }
    check(100, property as fn(_));
}
