//! A run costs nothing to its length. Expanding one of these would take 128 GiB, or hours.

use std::hash::{BuildHasher, RandomState};

use ewah::Bitmap;
use ewah::bitmap::{BitSet, Format};

use crate::MIB;
use crate::allocator::within;

const END: u64 = 1 << 40;

/// The positions from `start` to `END` later.
fn run(start: u64) -> Bitmap {
    let mut run = Bitmap::new();
    assert_eq!(run.insert_range(start..start + END), END);
    run
}

#[test]
fn operators_expand_no_run() {
    within(MIB, || {
        let sets @ [a, b, c] = &[0, 3, 70].map(run);
        let pairs = [a & b, a | b, a ^ b, a - b, a.complement(2 * END)];
        assert_eq!(pairs.map(|set| set.len()), [END - 3, END + 3, 6, 3, END]);
        assert_eq!([a.intersection_len(c), ((a.lazy() | b) - c).len()], [END - 70, 70]);
        assert!((a.lazy() ^ b).iter().eq([0, 1, 2, END, END + 1, END + 2]));
        assert!(!a.is_subset(b) && !a.is_disjoint(b) && a.contains_range(5..END));

        assert_eq!(Bitmap::union_all(sets).len(), END + 70);
        assert_eq!(Bitmap::intersection_all(sets).len(), END - 70);
        assert_eq!(Bitmap::symmetric_difference_all(sets).len(), END);
        assert_eq!(Bitmap::difference_all(sets).len(), 3);
        assert_eq!(&Bitmap::at_least(2, sets), b);

        assert_eq!((&(a << 70), &(c >> 67)), (c, b));
        let hasher = RandomState::new();
        assert_eq!(hasher.hash_one(a << 3), hasher.hash_one(b));
    });
}

#[test]
fn edits_and_iterators_expand_no_run() {
    within(MIB, || {
        let (mut set, middle) = (run(0), END / 2);
        assert!(set.remove(middle) && !set.contains(middle));
        assert_eq!((set.rank(END), set.select(middle)), (END - 1, Some(middle + 1)));
        assert!(set.ranges().eq([0..=middle - 1, middle + 1..=END - 1]));
        assert_eq!(set.iter().nth(middle as usize), Some(middle + 1));
        assert_eq!(set.iter().nth_back(middle as usize), Some(middle - 2));
        assert_eq!((set.iter().count() as u64, set.iter().last()), (END - 1, Some(END - 1)));
        assert!(set.range(middle - 1..middle + 2).eq([middle - 1, middle + 1]));
        assert!(format!("{set:?}").len() < 100);

        set.remove_smallest(middle - 1);
        set.flip_range(middle + 2..END);
        set.optimize();
        assert_eq!(set, Bitmap::from([middle - 1, middle + 1]));
    });
}

#[test]
fn forms_that_would_expand_a_run_are_refused() {
    let set = run(0);
    within(MIB, || {
        for format in [Format::Ewah, Format::Cpp, Format::Ranges] {
            let bytes = set.encode(format).unwrap().to_vec();
            assert_eq!(Bitmap::read_whole(&bytes[..], format).unwrap(), set);
        }
        assert!(set.encode(Format::List).is_err() && set.encode(Format::JavaEwah).is_err());
        assert!(BitSet::from_bitmap(&set, END).is_err());
    });
}
