//! Iterators, ranks and range questions against a sorted list.

use std::collections::VecDeque;
use std::iter::from_fn;
use std::ops::RangeInclusive;

use ewah::Bitmap;
use quickcheck::{Arbitrary, Gen};

use crate::generate::{Long, Position, Short, check, members};

/// The members of `ranges`, and of one long literal stretch if `step` is small.
fn with_list(ranges: &[Short], step: u8) -> (Bitmap, Vec<u64>) {
    let scattered = (700..20_000).step_by(usize::from(step) * 4 + 2);
    let mut list: Vec<u64> = members(ranges).chain(scattered).collect();
    list.sort_unstable();
    list.dedup();
    (list.iter().collect(), list)
}

#[derive(Clone, Debug)]
enum Move {
    Nth(usize),
    NthBack(usize),
    AdvanceTo(Position),
    AdvanceBackTo(Position),
    Range,
    RangeBack,
}

impl Arbitrary for Move {
    fn arbitrary(random: &mut Gen) -> Self {
        let n = *random.choose(&[0, 0, 1, 31, 32, 33, 200, 3000]).unwrap();
        match u32::arbitrary(random) % 14 {
            0..3 => Self::Nth(n),
            3..6 => Self::NthBack(n),
            6 => Self::AdvanceTo(Arbitrary::arbitrary(random)),
            7 => Self::AdvanceBackTo(Arbitrary::arbitrary(random)),
            8..11 => Self::Range,
            _ => Self::RangeBack,
        }
    }
}

fn pop_range(list: &mut VecDeque<u64>) -> Option<RangeInclusive<u64>> {
    let first = list.pop_front()?;
    let followers = (first + 1..).map_while(|next| list.pop_front_if(|member| *member == next));
    Some(first..=followers.last().unwrap_or(first))
}

fn pop_range_back(list: &mut VecDeque<u64>) -> Option<RangeInclusive<u64>> {
    let last = list.pop_back()?;
    let leaders = (0..last).rev().map_while(|next| list.pop_back_if(|member| *member == next));
    Some(leaders.last().unwrap_or(last)..=last)
}

fn push(mut list: Vec<u64>, member: u64) -> Vec<u64> {
    list.push(member);
    list
}

#[test]
fn any_series_of_moves_from_both_ends() {
    fn property(ranges: Vec<Short>, step: u8, moves: Vec<Move>, owned: bool) {
        let (bitmap, list) = with_list(&ranges, step);
        let mut iter = if owned { bitmap.clone().into_iter() } else { bitmap.iter() };
        let mut left = VecDeque::from(list);
        for next in moves.into_iter().take(15) {
            match next {
                Move::Nth(n) => assert_eq!(iter.nth(n), from_fn(|| left.pop_front()).nth(n)),
                Move::NthBack(n) => {
                    assert_eq!(iter.nth_back(n), from_fn(|| left.pop_back()).nth(n))
                }
                Move::AdvanceTo(Position(at)) => {
                    iter.advance_to(at);
                    left.retain(|&member| member >= at);
                }
                Move::AdvanceBackTo(Position(at)) => {
                    iter.advance_back_to(at);
                    left.retain(|&member| member <= at);
                }
                Move::Range => assert_eq!(iter.next_range(), pop_range(&mut left)),
                Move::RangeBack => assert_eq!(iter.next_range_back(), pop_range_back(&mut left)),
            }
            assert_eq!(iter.size_hint(), (left.len(), Some(left.len())));
            assert!(iter.clone().fold(Vec::new(), push).iter().eq(&left));
            assert!(iter.clone().rfold(Vec::new(), push).iter().eq(left.iter().rev()));
        }
        assert_eq!((iter.clone().count(), iter.clone().last()), (left.len(), left.back().copied()));
        assert!(iter.rev().eq(left.into_iter().rev()));
    }
    check(200, property as fn(_, _, _, _));
}

#[test]
fn rank_select_and_ranges_match_the_list() {
    fn property(ranges: Vec<Short>, step: u8, probes: Vec<Long>) {
        let (bitmap, list) = with_list(&ranges, step);
        for (&member, n) in list.iter().zip(0..).step_by(7) {
            assert_eq!((bitmap.select(n), bitmap.rank(member)), (Some(member), n + 1));
        }
        let len = list.len() as u64;
        assert_eq!(
            (bitmap.select(len), bitmap.select(u64::MAX), bitmap.rank(u64::MAX)),
            (None, None, len)
        );
        for Long(range) in probes {
            let [from, to] =
                [range.start, range.end].map(|at| list.partition_point(|&member| member < at));
            let inside = &list[from..to.max(from)];
            assert_eq!(bitmap.range_cardinality(range.clone()), inside.len() as u64);
            assert_eq!(bitmap.contains_range(range.clone()), inside.len() == range.size_hint().0);
            assert_eq!(bitmap.range(range.clone()).fold(Vec::new(), push), inside);
            assert_eq!(bitmap.clone().into_range(range).count(), inside.len());
        }
        let (mut forwards, mut backwards) = (VecDeque::from(list.clone()), VecDeque::from(list));
        assert!(bitmap.ranges().eq(from_fn(|| pop_range(&mut forwards))));
        assert!(bitmap.ranges().rev().eq(from_fn(|| pop_range_back(&mut backwards))));
    }
    check(60, property as fn(_, _, _));
}

#[test]
fn the_full_set_is_crossed_without_expanding_it() {
    let (all, last) = (Bitmap::full(), Bitmap::LIMIT - 1);
    assert!(all.is_full() && all.contains_range(..) && !all.contains_range(..=Bitmap::LIMIT));
    assert_eq!(all.size_in_bytes() / 1024, 384);
    assert!(all.ranges().eq([0..=last]) && all.ranges().rev().eq([0..=last]));
    assert_eq!((all.rank(1 << 50), all.select(last)), ((1 << 50) + 1, Some(last)));
    assert_eq!(all.iter().nth(1 << 30), Some(1 << 30));
    assert_eq!(all.iter().nth_back(1 << 30), Some(last - (1 << 30)));
    assert_eq!((all.iter().nth(usize::MAX), all.range(u64::MAX..).next()), (None, None));
    let moved = &all >> 70 << 70;
    assert!(!moved.is_full() && moved.ranges().eq([70..=last]));
}
