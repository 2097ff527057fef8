//! Properties against `BTreeSet`.

use std::collections::BTreeSet;

use ewah::Bitmap;
use ewah::bitmap::{Expression, Lazy};

use crate::generate::{Position, Short, check, from_ranges, hash, members};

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
            assert_eq!((bitmap, hash(bitmap)), (&collected, hash(&collected)));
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
        assert_eq!([a == b, hash(&a) == hash(&b)], [set_a == set_b; 2]);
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

#[test]
fn bytes_are_read_from_the_lowest_bit() {
    fn property(stretches: Vec<(u8, u8)>, Position(offset): Position) {
        let bytes: Vec<u8> =
            stretches.iter().flat_map(|&(byte, times)| vec![byte; times.into()]).collect();
        let set_bits = (0..bytes.len() * 8).filter(|bit| bytes[bit / 8] >> (bit % 8) & 1 == 1);
        let bitmap = Bitmap::from_lsb0_bytes(offset, &bytes).unwrap();
        bitmap.assert_invariants();
        assert!(bitmap.iter().eq(set_bits.map(|bit| offset + bit as u64)));
    }
    check(50, property as fn(_, _));
}

#[test]
fn a_set_of_one_word_is_counted_against_any_other() {
    fn property(ranges: Vec<Short>, probes: Vec<Position>) {
        let (bitmap, expected) = with_oracle(&ranges);
        let inside = ranges.iter().map(|range| range.0.start.midpoint(range.0.end));
        for at in probes.iter().map(|at| at.0).chain(inside) {
            let word = Bitmap::from([at, at ^ 1]);
            let shared = word.iter().filter(|member| expected.contains(member)).count() as u64;
            assert_eq!(word.intersection_len(&bitmap), shared);
            assert_eq!(bitmap.intersection_len(&word), shared);
            assert_eq!(word.difference_len(&bitmap), 2 - shared);
        }
    }
    check(100, property as fn(_, _));
}
