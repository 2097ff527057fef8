//! Views of stored bytes, in every pairing with bitmaps, against `BTreeSet`.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};

use ewah::bitmap::{BitmapView, Run, Storage};
use ewah::{BitSet, Bitmap};

use crate::generate::{Long, Position, Short, check, from_ranges, members};

/// A stored bitmap at a chosen distance from an aligned address.
struct Stored {
    memory: Vec<u64>,
    offset: usize,
    len: usize,
}

impl Stored {
    fn new(bitmap: &Bitmap, offset: u8) -> Self {
        let (bytes, offset) = (bitmap.to_bytes(), usize::from(offset % 8));
        let mut memory = vec![0; bytes.len() / 8 + 1];
        bytemuck::cast_slice_mut(&mut memory)[offset..][..bytes.len()].copy_from_slice(&bytes);
        Self { memory, offset, len: bytes.len() }
    }

    fn view(&self) -> BitmapView<'_> {
        let bytes = &bytemuck::cast_slice(&self.memory)[self.offset..][..self.len];
        BitmapView::from_bytes(bytes).unwrap()
    }
}

#[track_caller]
fn assert_holds(bitmap: Bitmap, expected: &BTreeSet<u64>) {
    bitmap.assert_invariants();
    assert!(bitmap.iter().eq(expected.iter().copied()));
}

#[test]
fn a_view_reads_as_its_set_at_any_alignment() {
    fn property(ranges: Vec<Short>, probes: Vec<Position>, offset: u8) {
        let (bitmap, set) = (members(&ranges).collect(), BTreeSet::from_iter(members(&ranges)));
        let (stored, sorted) = (Stored::new(&bitmap, offset), Vec::from_iter(set.clone()));
        let view = stored.view();
        view.assert_invariants();
        assert_eq!((view.len(), view.is_empty()), (set.len() as u64, set.is_empty()));
        assert_eq!((view.min(), view.max()), (set.first().copied(), set.last().copied()));
        assert_eq!(Vec::from_iter(&view), sorted);
        assert_eq!(Vec::from_iter(view.clone()), sorted);
        assert!(view.iter().rev().eq(set.iter().rev().copied()));
        assert!(view.ranges().flatten().eq(set.iter().copied()));
        for Position(at) in probes {
            let rank = sorted.partition_point(|&member| member <= at);
            assert_eq!(view.contains(at), set.contains(&at));
            assert_eq!(view.rank(at), rank as u64);
            assert_eq!(view.select(rank as u64), sorted.get(rank).copied());
            assert_eq!(view.iter().nth(rank), sorted.get(rank).copied());
            let near = Vec::from_iter(set.range(at..at + 70).copied());
            assert_eq!(Vec::from_iter(view.range(at..at + 70)), near);
            assert_eq!(view.range_cardinality(at..at + 70), near.len() as u64);
            assert_eq!(view.contains_range(at..at + 70), near.len() == 70);
        }
        assert_holds(view.to_bitmap(), &set);
        assert_holds(view.complement(5000), &(&BTreeSet::from_iter(0..5000) - &set));
        assert_holds(&view << 70, &set.iter().map(|member| member + 70).collect());
        assert_holds(&view >> 70, &set.range(70..).map(|member| member - 70).collect());
        let hasher = RandomState::new();
        assert_eq!(hasher.hash_one(&view), hasher.hash_one(&bitmap));
        assert_eq!(format!("{view:?}"), format!("{bitmap:?}"));
    }
    check(60, property as fn(_, _, _));
}

fn check_pair(a: &Bitmap<impl Storage>, b: &Bitmap<impl Storage>, [x, y]: &[BTreeSet<u64>; 2]) {
    macro_rules! check_operator {
        ($op:tt, $assign:tt, $len:ident) => {
            let expected = x $op y;
            assert_holds(a $op b, &expected);
            assert_holds(a.clone() $op b, &expected);
            assert_holds(a $op b.clone(), &expected);
            assert_holds(a.clone() $op b.clone(), &expected);
            assert_holds((a.lazy() $op b).to_bitmap(), &expected);
            assert_eq!(a.$len(b), expected.len() as u64);
            let mut assigned = a.as_view().to_bitmap();
            assigned $assign b;
            assert_holds(assigned, &expected);
        };
    }
    check_operator!(&, &=, intersection_len);
    check_operator!(|, |=, union_len);
    check_operator!(^, ^=, symmetric_difference_len);
    check_operator!(-, -=, difference_len);
    assert_holds(((a.lazy() | b) - (b.lazy() & a)).to_bitmap(), &(x ^ y));
    assert_eq!(
        (a == b, a.is_disjoint(b), a.is_subset(b), a.is_superset(b)),
        (x == y, x.is_disjoint(y), x.is_subset(y), x.is_superset(y))
    );
}

#[test]
fn views_and_bitmaps_combine_in_every_pairing() {
    fn property(left: Vec<Short>, right: Vec<Short>, offset: u8) {
        for right in [&right, &left[..left.len() / 2], &left] {
            let sets = [&left, right].map(|ranges| BTreeSet::from_iter(members(ranges)));
            let [a, b] = sets.each_ref().map(Bitmap::from_iter);
            let stored = [Stored::new(&a, 0), Stored::new(&b, offset)];
            check_pair(&stored[0].view(), &b, &sets);
            check_pair(&a, &stored[1].view(), &sets);
            check_pair(&stored[0].view(), &stored[1].view(), &sets);
        }
    }
    check(12, property as fn(_, _, _));
}

#[test]
fn many_way_operations_take_views_and_bitmaps_by_value_or_by_reference() {
    fn property(a: Vec<Long>, b: Vec<Long>, c: Vec<Long>, offset: u8) {
        let sets = [a, b, c].map(|ranges| from_ranges(ranges.into_iter().map(|range| range.0)));
        let [a, b, c] = &sets;
        let stored = [Stored::new(a, 0), Stored::new(b, offset)];
        let views = [stored[0].view(), stored[1].view(), c.as_view()];
        macro_rules! check_all {
            ($operation:ident($($threshold:expr)?), $expected:expr) => {
                assert_eq!(Bitmap::$operation($($threshold,)? &views), $expected);
                assert_eq!(Bitmap::$operation($($threshold,)? views.clone()), $expected);
                assert_eq!(Bitmap::$operation($($threshold,)? sets.clone()), $expected);
            };
        }
        check_all!(union_all(), a | b | c);
        check_all!(intersection_all(), a & b & c);
        check_all!(symmetric_difference_all(), a ^ b ^ c);
        check_all!(difference_all(), a - b - c);
        check_all!(at_least(2), a & b | a & c | b & c);
    }
    check(60, property as fn(_, _, _, _));
}

#[test]
fn aligned_bytes_are_read_in_place_and_others_from_a_copy() {
    for offset in 0..8 {
        let stored = Stored::new(&Bitmap::from([1, 70]), offset);
        let view = stored.view();
        let Some(Run::Literals(words)) = view.runs().next() else { panic!("no literals") };
        assert_eq!(words, [1 << 1, 1 << 6]);
        assert_eq!(stored.memory.as_ptr_range().contains(&words.as_ptr()), offset == 0);
    }
}

#[test]
fn a_view_expands_to_a_bit_set() {
    let stored = Stored::new(&Bitmap::from([1, 70]), 3);
    assert!(BitSet::try_from(&stored.view()).unwrap().iter().eq([1, 70]));
}
