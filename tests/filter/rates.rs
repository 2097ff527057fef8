//! Filters keep the rate that was asked. The benchmark measures the rates that take too long here.

use ewah::filter::{BloomFilter, CuckooFilter, Filter, FilterKind, ScalableBloomFilter};

use crate::{false_positives, filled, keys};

#[test]
fn measured_rates_are_as_asked_and_as_predicted() {
    for &kind in FilterKind::ALL {
        for rate in [0.1, 0.01, 0.001] {
            let (filter, probes) = (filled(kind, 50_000, rate, 1), 1_000_000);
            let found = false_positives(&filter, probes) as f64;
            let predicted = filter.current_rate() * probes as f64;
            assert!(found <= 1.1 * rate * probes as f64, "{kind} at {rate}: {found}");
            let noise = 0.05 * predicted + 4.0 * predicted.sqrt();
            assert!((found - predicted).abs() <= noise, "{kind}: {found}, not {predicted}");
        }
    }
}

#[test]
fn odd_and_tiny_sizes_keep_their_rate() {
    for &kind in FilterKind::ALL {
        for capacity in [1, 10, 218_793] {
            let found = false_positives(&filled(kind, capacity, 1e-4, 2), 2_000_000);
            assert!(found <= 230, "{kind} for {capacity}: {found}");
        }
    }
}

#[test]
fn a_scalable_filter_keeps_its_rate_as_it_grows() {
    let mut filter = ScalableBloomFilter::new(0, 0.01).unwrap();
    for end in [1000, 30_000, 500_000] {
        filter.insert_all(keys(0..end)).unwrap();
        assert!(filter.len() <= end && filter.len() <= filter.capacity());
        assert!(false_positives(&filter, 200_000) <= 2000);
    }
    assert!(filter.contains_each(keys(0..500_000)).all(|is_found| is_found));
}

#[test]
fn a_cuckoo_filter_fills_to_94_percent_and_has_the_rate_of_theory() {
    for capacity in [1000, 4097, 33_333, 65_536, 300_000] {
        for rate in [0.1, 0.01, 1e-6] {
            let mut filter = CuckooFilter::with_seed(capacity, rate, capacity).unwrap();
            let accepted = filter.insert_all(keys(0..u64::MAX)).unwrap_err().accepted;
            assert!(accepted >= capacity && accepted < capacity * 5 / 4, "{accepted}");
            assert!(filter.load_factor() >= 0.94, "{capacity}, {rate}: {}", filter.load_factor());

            let (found, theory) = (false_positives(&filter, 300_000), filter.current_rate() * 3e5);
            assert!((found as f64 - theory).abs() < 0.04 * theory + 4.0 * theory.sqrt() + 1.0);
        }
    }
}

#[test]
fn a_small_cuckoo_filter_takes_its_capacity_whatever_the_seed() {
    for (capacity, seed) in (0..300).flat_map(|capacity| (0..10).map(move |seed| (capacity, seed)))
    {
        assert_eq!(filled(FilterKind::Cuckoo, capacity, 0.1, seed).len(), capacity);
    }
}

#[test]
fn a_filter_of_given_bits_keeps_the_rate_that_it_states() {
    for hashes in [1, 3, 8, 9] {
        let mut filter = BloomFilter::with_bits(1_000_001, hashes, 0).unwrap();
        assert_eq!((filter.bits(), filter.hashes()), (1_000_448, hashes));
        filter.insert_all(keys(0..filter.capacity())).unwrap();
        let ratio = false_positives(&filter, 500_000) as f64 / 500_000.0 / filter.rate();
        assert!((0.85..1.15).contains(&ratio), "{hashes}: {ratio}");
        assert!(filter.estimated_len().abs_diff(filter.capacity()) < filter.capacity() / 50);
    }
}
