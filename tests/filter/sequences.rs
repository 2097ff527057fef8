//! No sequence of inserts, removals and reopenings loses a key.

use ewah::filter::{
    AnyFilter, BloomFilter, ConcurrentBloomFilter, Filter, FilterError, FilterFile, FilterKind,
};

use crate::{check, keys};

#[test]
fn no_key_is_ever_lost() {
    fn property(kind: u8, capacity: u8, digits: u8, seed: u64, steps: Vec<(u8, u8)>) {
        let kind = FilterKind::ALL[usize::from(kind) % FilterKind::ALL.len()];
        let rate = 0.5 / 10_f64.powi(i32::from(digits % 8));
        let mut filter = AnyFilter::with_seed(kind, capacity.into(), rate, seed).unwrap();
        let mut held: Vec<Vec<u8>> = Vec::new();
        for (action, number) in steps {
            let key = vec![number; usize::from(number % 40)];
            match action % 16 {
                0 => filter = AnyFilter::from_bytes(filter.to_bytes()).unwrap(),
                1..4 if !held.is_empty() => {
                    let index = usize::from(number) % held.len();
                    match filter.remove(&held[index]) {
                        Ok(was_found) => {
                            assert!(was_found && kind.can_remove());
                            held.swap_remove(index);
                        }
                        Err(FilterError::CannotRemove { .. }) => assert!(!kind.can_remove()),
                        Err(error) => panic!("{error}"),
                    }
                }
                _ => match filter.insert(&key) {
                    Ok(is_new) => {
                        assert!(!(is_new && held.contains(&key)));
                        held.push(key);
                    }
                    Err(_) => assert_eq!(kind, FilterKind::Cuckoo),
                },
            }
            assert!(held.iter().all(|key| filter.contains(key)));
        }
        let file = FilterFile::from_bytes(filter.to_bytes()).unwrap();
        assert!(held.iter().all(|key| file.contains(key).unwrap()));
    }
    check(300, property as fn(_, _, _, _, _));
}

#[test]
fn batches_and_files_answer_as_single_lookups_do() {
    for &kind in FilterKind::ALL {
        for rate in [0.2, 1e-3, 1e-7] {
            let first = if kind == FilterKind::Scalable { 0 } else { 5000 };
            let mut one_by_one = AnyFilter::with_seed(kind, first, rate, 7).unwrap();
            let mut batched = one_by_one.clone();
            keys(0..5000).for_each(|key| _ = one_by_one.insert(key).unwrap());
            batched.insert_all(keys(0..5000)).unwrap();
            assert!(batched.to_bytes() == one_by_one.to_bytes());

            let expected = Vec::from_iter(keys(0..9001).map(|key| batched.contains(key)));
            assert!(!expected[..5000].contains(&false) && expected.contains(&false));
            assert!(batched.contains_each(keys(0..9001)).eq(expected.iter().copied()));
            let file = FilterFile::from_bytes(batched.to_bytes()).unwrap();
            assert!(file.contains_each(keys(0..9001)).map(Result::unwrap).eq(expected));
        }
    }
}

#[test]
fn a_union_or_many_threads_give_the_filter_of_all_keys() {
    let of = |numbers| {
        let mut filter = BloomFilter::new(40_000, 0.01).unwrap();
        filter.insert_all(keys(numbers)).unwrap();
        filter
    };
    let mut union = of(0..30_000);
    union.union_with(&of(20_000..40_000)).unwrap();

    let shared = &ConcurrentBloomFilter::try_from(&of(0..8000)).unwrap();
    std::thread::scope(|scope| {
        for start in (8000..40_000).step_by(8000) {
            scope.spawn(move || keys(start..start + 8000).for_each(|key| _ = shared.insert(key)));
        }
    });
    assert!(keys(0..40_000).all(|key| shared.contains(key)));

    let whole = of(0..40_000);
    for joined in [union, shared.snapshot().unwrap()] {
        assert!(joined.contains_each(keys(0..99_000)).eq(whole.contains_each(keys(0..99_000))));
        assert!(joined.len().abs_diff(40_000) < 800, "{}", joined.len());
    }
}
