//! Operations on many sets, against counting each member, `roaring` and chains of pairwise ones.

use std::collections::BTreeMap;

use ewah::Bitmap;
use roaring::{MultiOps, RoaringTreemap};

use crate::generate::{Long, Short, TILE, check, from_ranges};

/// Up to `most` sets that share out the ranges, each range going to several of them.
fn distribute<T: Clone>(ranges: &[(T, u16)], most: u8) -> Vec<Vec<T>> {
    let owned_by = |set| ranges.iter().filter(move |(_, owners)| owners >> set & 1 == 1);
    (0..most % 12).map(|set| owned_by(set).map(|(range, _)| range.clone()).collect()).collect()
}

#[test]
fn many_way_operations_agree_with_roaring_and_with_counting() {
    fn property(ranges: Vec<(Short, u16)>, most: u8) {
        let shares = distribute(&ranges, most);
        let members =
            |share: &[Short]| Vec::from_iter(share.iter().flat_map(|range| range.0.clone()));
        let sets: Vec<Bitmap> =
            shares.iter().map(|share| Bitmap::from_iter(members(share))).collect();
        let peers =
            Vec::from_iter(shares.iter().map(|share| RoaringTreemap::from_iter(members(share))));
        assert!(Bitmap::union_all(&sets).iter().eq(peers.iter().union()));
        assert!(Bitmap::intersection_all(&sets).iter().eq(peers.iter().intersection()));
        assert!(Bitmap::difference_all(&sets).iter().eq(peers.iter().difference()));
        let odd = Bitmap::symmetric_difference_all(&sets);
        assert!(odd.iter().eq(peers.iter().symmetric_difference()));

        let mut counts = BTreeMap::<u64, usize>::new();
        for member in peers.iter().flatten() {
            *counts.entry(member).or_default() += 1;
        }
        for threshold in (0..=sets.len() + 1).chain([usize::MAX]) {
            let expected = counts.iter().filter(|&(_, &count)| count >= threshold);
            assert!(Bitmap::at_least(threshold, &sets).iter().eq(expected.map(|(&at, _)| at)));
        }
    }
    check(30, property as fn(_, _));
}

#[test]
fn many_way_operations_on_long_runs_agree_with_pairwise_ones() {
    fn property(ranges: Vec<(Long, u16)>, most: u8) {
        let build = |share: Vec<Long>| from_ranges(share.into_iter().map(|range| range.0));
        let sets: Vec<Bitmap> = distribute(&ranges, most).into_iter().map(build).collect();
        let chain = |operator: fn(Bitmap, Bitmap) -> Bitmap| {
            sets.iter().cloned().reduce(operator).unwrap_or_default()
        };
        assert_eq!(Bitmap::union_all(&sets), chain(|left, right| left | right));
        assert_eq!(Bitmap::intersection_all(&sets), chain(|left, right| left & right));
        assert_eq!(Bitmap::symmetric_difference_all(&sets), chain(|left, right| left ^ right));
        assert_eq!(Bitmap::difference_all(&sets), chain(|left, right| left - right));

        // The positions in at least 1, 2, 3... of the sets so far.
        let mut levels = vec![Bitmap::new(); sets.len()];
        for set in &sets {
            let mut rising = set.clone();
            for level in &mut levels {
                (rising, *level) = (&*level & set, &*level | rising);
            }
        }
        for (expected, threshold) in levels.iter().zip(1..) {
            assert_eq!(Bitmap::at_least(threshold, &sets), *expected);
        }
    }
    check(100, property as fn(_, _));
}

#[test]
fn a_run_may_start_or_end_anywhere_around_the_edge_of_a_window() {
    for end in (1..=4).flat_map(|windows| [0, 63, 64, 65, 128].map(|by| windows * TILE - 64 + by)) {
        let (run, first) = (from_ranges(Some(0..end)), Bitmap::from([0]));
        assert_eq!(Bitmap::union_all([&run, &run, &first]), run);
        assert_eq!(Bitmap::symmetric_difference_all([&run, &run, &first]), first);
        assert_eq!(Bitmap::at_least(2, [&run, &run, &first]), run);
        let late = from_ranges(Some(end..end + TILE));
        assert_eq!(Bitmap::union_all([&late, &first, &first]), &late | &first);
        assert_eq!(Bitmap::symmetric_difference_all([&late, &first, &first]), late);
        assert_eq!(Bitmap::at_least(2, [&late, &late, &first]), late);
    }
}

#[test]
fn a_hundred_thousand_sets_of_long_runs_are_combined() {
    const SETS: u64 = 100_000;
    const ALL: u64 = 1 << 37;
    let points: Vec<Bitmap> = (0..SETS).map(|set| Bitmap::from([set * 1000])).collect();
    let holed: Vec<Bitmap> = points.iter().map(|point| point.complement(ALL)).collect();
    let holes: Bitmap = (0..SETS).map(|set| set * 1000).collect();
    let rest = holes.complement(ALL);
    assert_eq!(Bitmap::union_all(&points), holes);
    assert_eq!(Bitmap::intersection_all(&holed), rest);
    assert_eq!(
        Bitmap::difference_all([&from_ranges(Some(0..ALL))].into_iter().chain(&points)),
        rest
    );
    assert_eq!(Bitmap::at_least(2, points.iter().chain(&holed[..1])), holes - &points[0]);
}
