//! Runs too long for any oracle to hold. Expanding one would make these tests run for hours.

use ewah::Bitmap;
use ewah::bitmap::{Expression, Lazy};

use crate::generate::{Long, MARKER, Position, check, from_ranges};

/// Membership is constant between consecutive `edges`, so each such span is checked as a whole.
#[track_caller]
fn assert_spans(lazy: Lazy<impl Expression>, edges: &[u64], is_member: impl Fn(u64) -> bool) {
    let spans = edges.windows(2).map(|pair| pair[0]..pair[1]);
    let (bitmap, mut len, mut max) = (lazy.to_bitmap(), 0, None);
    for span in spans.clone() {
        let expected = is_member(span.start);
        assert_eq!([span.start, span.end - 1].map(|at| bitmap.contains(at)), [expected; 2]);
        if expected {
            len += span.end - span.start;
            max = Some(span.end - 1);
        }
    }
    assert_eq!((lazy.len(), bitmap.len(), bitmap.max()), (len, len, max));
    assert_eq!(bitmap, from_ranges(spans.filter(|span| is_member(span.start))));
}

#[test]
fn operators_are_right_across_marker_edges() {
    fn property(a: Vec<Long>, b: Vec<Long>, Position(universe): Position) {
        let ends = a.iter().chain(&b).flat_map(|range| [range.0.start, range.0.end]);
        let mut edges: Vec<u64> = ends.chain([0, universe]).collect();
        edges.sort_unstable();
        edges.dedup();
        let has = |ranges: &[Long], at| ranges.iter().any(|range| range.0.contains(&at));
        let [x, y] = [&a, &b].map(|ranges| from_ranges(ranges.iter().map(|range| range.0.clone())));

        assert_spans(x.lazy() & &y, &edges, |at| has(&a, at) && has(&b, at));
        assert_spans(x.lazy() | &y, &edges, |at| has(&a, at) || has(&b, at));
        assert_spans(x.lazy() ^ &y, &edges, |at| has(&a, at) != has(&b, at));
        assert_spans(x.lazy() - &y, &edges, |at| has(&a, at) && !has(&b, at));
        assert_spans((x.lazy() ^ &y).complement(universe), &edges, |at| {
            at < universe && has(&a, at) == has(&b, at)
        });
    }
    check(300, property as fn(_, _, _));
}

#[test]
fn runs_and_gaps_of_about_one_marker() {
    for len in [MARKER - 64, MARKER - 1, MARKER, MARKER + 1, MARKER + 64, 2 * MARKER] {
        let gap = Bitmap::from([63, 64 + len]);
        assert!(gap.iter().eq([63, 64 + len]));
        let run = gap.complement(65 + len);
        assert_eq!((run.len(), run.max()), (63 + len, Some(63 + len)));
        assert_eq!(run.complement(65 + len), gap);
        assert!(run.size_in_bytes() <= 48);
    }
}

#[test]
fn the_whole_universe() {
    let mut all = Bitmap::new();
    assert_eq!(all.insert_range(..), Bitmap::LIMIT);
    assert!(all.remove(Bitmap::LIMIT - 1) && !all.contains(u64::MAX) && !all.remove(u64::MAX));
    assert!(all.complement(Bitmap::LIMIT).iter().eq([Bitmap::LIMIT - 1]));
    assert_eq!(all.remove_range(1..=u64::MAX), Bitmap::LIMIT - 2);
    assert_eq!(all, Bitmap::from([0]));
}
