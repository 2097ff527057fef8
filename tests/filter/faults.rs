//! Faults that other filter libraries have shipped.

use ewah::filter::{
    AnyFilter, BloomFilter, CounterWidth, CountingBloomFilter, CuckooFilter, Filter, FilterError,
    FilterKind,
};

use crate::{filled, keys};

#[test]
fn a_refused_cuckoo_insert_changes_nothing() {
    for rate in [0.1, 1e-3, 1e-8] {
        let mut filter = CuckooFilter::new(2000, rate).unwrap();
        let refused = filter.insert_all(keys(0..u64::MAX)).unwrap_err();
        assert!(matches!(refused.cause, FilterError::Full { .. }));
        assert!(keys(0..refused.accepted).all(|key| filter.contains(key)));

        let before = filter.to_bytes();
        assert!(filter.insert(refused.accepted.to_le_bytes()).is_err());
        assert!(filter.to_bytes() == before);
    }
}

#[test]
fn removing_one_of_two_colliding_keys_leaves_the_other() {
    for kind in [FilterKind::Cuckoo, FilterKind::Counting] {
        let mut filter = filled(kind, 1, 0.2, 0);
        let twin = keys(1..u64::MAX).find(|key| filter.contains(key)).unwrap();
        filter.insert(twin).unwrap();
        assert!(filter.remove([0; 8]).unwrap());
        assert!(filter.contains(twin));
        assert!(filter.remove(twin).unwrap() && !filter.remove(twin).unwrap());
    }
}

#[test]
fn one_repeated_key_grows_nothing_and_harms_no_other() {
    for &kind in FilterKind::ALL {
        let mut filter = AnyFilter::new(kind, 1024, 0.01).unwrap();
        filter.insert_all(keys(0..1000)).unwrap();
        let size = filter.size_in_bytes();
        match filter.insert_all(["again"; 100]) {
            Ok(()) => assert_ne!(kind, FilterKind::Cuckoo),
            Err(refused) => {
                assert!(matches!(refused.cause, FilterError::TooManyCopies));
                assert_eq!(refused.accepted, 8);
            }
        }
        assert_eq!(filter.size_in_bytes(), size);
        assert!(keys(0..1000).all(|key| filter.contains(key)));
    }
}

#[test]
fn no_fingerprint_is_taken_for_an_empty_slot() {
    // Each halving of the rate adds a bit to the fingerprints, from 7 to 32.
    for bits in 7..=32 {
        let count = if bits == 8 { 100_000 } else { 3000 };
        let filter = filled(FilterKind::Cuckoo, count, 8.1 / 2_f64.powi(bits), 0);
        assert!(filter.contains_each(keys(0..count)).all(|is_found| is_found));
    }
}

#[test]
fn a_capacity_of_zero_gives_a_tiny_usable_filter() {
    for &kind in FilterKind::ALL {
        let mut filter = filled(kind, 0, 0.001, 0);
        assert!(filter.size_in_bytes() < 4096 && !filter.contains("张三"));
        assert!(filter.insert("张三").unwrap() && filter.contains("张三"));
    }
}

#[test]
fn counters_saturate() {
    for (width, times) in [(CounterWidth::Four, 20), (CounterWidth::Eight, 300)] {
        let mut filter = CountingBloomFilter::new(100, 0.01, width).unwrap();
        filter.insert_all(vec!["key"; times]).unwrap();
        assert!((1..times).all(|_| filter.remove("key")) && filter.contains("key"));
    }
    let mut filter = CountingBloomFilter::new(100, 0.01, CounterWidth::Eight).unwrap();
    filter.insert_all(["key"; 254]).unwrap();
    assert!((0..254).all(|_| filter.remove("key")) && !filter.contains("key"));
}

#[test]
fn filters_of_different_shapes_are_not_joined() {
    let mut filter = BloomFilter::with_bits(4096, 5, 0).unwrap();
    for (bits, hashes, seed) in [(8192, 5, 0), (4096, 6, 0), (4096, 5, 1)] {
        let other = BloomFilter::with_bits(bits, hashes, seed).unwrap();
        assert!(matches!(filter.union_with(&other), Err(FilterError::Mismatch)));
    }
}

#[test]
fn impossible_rates_and_sizes_are_errors() {
    for &kind in FilterKind::ALL {
        let error = |capacity, rate| AnyFilter::with_seed(kind, capacity, rate, 0).unwrap_err();
        for rate in [0.0, 1.0, -0.5, 2.0, f64::NAN, f64::INFINITY] {
            assert!(matches!(error(10, rate), FilterError::Rate { .. }), "{kind} at {rate}");
        }
        for rate in [1e-30, f64::MIN_POSITIVE, 5e-324] {
            let FilterError::RateTooLow { lowest, .. } = error(10, rate) else { panic!("{kind}") };
            assert!(filled(kind, 10, lowest, 0).contains([0; 8]));
        }
        for capacity in [1 << 60, u64::MAX] {
            assert!(matches!(error(capacity, 0.01), FilterError::TooLarge { .. }), "{kind}");
        }
        assert!(filled(kind, 1000, 1.0 - f64::EPSILON, 0).contains([0; 8]));
    }
    assert!(matches!(BloomFilter::with_bits(64, 0, 0), Err(FilterError::Hashes { .. })));
    assert!(matches!(BloomFilter::with_bits(u64::MAX, 3, 0), Err(FilterError::TooLarge { .. })));
}

#[test]
fn a_scalable_filter_stops_growing_rather_than_lose_its_rate() {
    let mut filter = AnyFilter::new(FilterKind::Scalable, 1, 2e-12).unwrap();
    let refused = filter.insert_all((0..100_000_u64).map(u64::to_le_bytes)).unwrap_err();
    assert!(matches!(refused.cause, FilterError::CannotGrow { len: 64_512, .. }), "{refused}");
    assert!(filter.current_rate() <= 2e-12);
}
