//! Filters as files, and through serde.

#[path = "../index/repair.rs"]
mod repair;

use std::fs;

use ewah::filter::{
    AnyFilter, BloomFilter, CuckooFilter, Filter, FilterError, FilterFile, FilterKind,
};

use crate::{filled, keys};

/// Each was built from the keys `key 1` to `key 1100`, with the seed 7.
pub const VERSION_1: [(&str, u64, f64); 7] = [
    ("bloom", 1100, 0.01),
    ("bloom-low-rate", 1100, 1e-6),
    ("scalable", 1024, 0.01),
    ("counting", 1100, 0.1),
    ("counting-wide", 1100, 0.1),
    ("cuckoo", 1100, 0.01),
    ("cuckoo-low-rate", 1100, 1e-6),
];

pub fn version_1_path(name: &str) -> String {
    format!("{}/tests/filter/version-1/{name}.ewf", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn files_of_version_1_keep_their_meaning() {
    let named = |numbers: std::ops::Range<u32>| numbers.map(|number| format!("key {number}"));
    for (name, least_capacity, rate) in VERSION_1 {
        let path = version_1_path(name);
        let filter = AnyFilter::open(&path).unwrap();
        assert!(name.starts_with(filter.kind().name()) && filter.capacity() >= least_capacity);
        assert_eq!((filter.rate(), filter.seed()), (rate, 7));
        assert!(named(1..1101).all(|key| filter.contains(key)), "{name}");
        let strangers = named(2000..12_000).filter(|key| filter.contains(key)).count();
        assert!(strangers as f64 <= 1.2 * rate * 10_000.0, "{name}: {strangers}");
        assert!(filter.to_bytes() == fs::read(path).unwrap());
    }
}

#[test]
fn any_changed_byte_or_cut_is_caught() {
    for &kind in FilterKind::ALL {
        let bytes = filled(kind, 100, 0.01, 0).to_bytes();
        for offset in 0..bytes.len() {
            assert!(FilterFile::from_bytes(&bytes[..offset]).is_err());
            let mut changed = bytes.clone();
            changed[offset] ^= 1 << (offset % 8);
            let Ok(file) = FilterFile::from_bytes(changed) else { continue };
            assert!(file.verify().is_err() && file.load::<AnyFilter>().is_err());
        }
    }
}

#[test]
fn damage_in_a_large_file_fails_only_the_lookups_that_meet_it() {
    for &kind in FilterKind::ALL {
        let mut bytes = filled(kind, 200_000, 0.001, 0).to_bytes();
        bytes[200_000..200_500].fill(0);
        let file = FilterFile::from_bytes(bytes).unwrap();
        let answers = Vec::from_iter(file.contains_each(keys(0..2000)).map(Result::ok));
        assert!(answers.contains(&Some(true)) && answers.contains(&None));
        assert!(!answers.contains(&Some(false)));
        // By now every sound block has been checked, which must not excuse the other.
        assert!(keys(0..2000).map(|key| file.contains(key).ok()).eq(answers));
    }
}

#[test]
fn forged_descriptions_cause_no_panic() {
    let mut opened = 0;
    for &kind in FilterKind::ALL {
        let bytes = filled(kind, 100, 0.01, 0).to_bytes();
        for (offset, byte) in
            (0..256).flat_map(|offset| [0, 1, 0x7f, 0xff].map(|byte| (offset, byte)))
        {
            let mut forged = bytes.clone();
            forged[offset] = byte;
            repair::repair(&mut forged);
            let Ok(file) = FilterFile::from_bytes(forged) else { continue };
            let mut filter: AnyFilter = file.load().unwrap();
            let _ = filter.insert_all(keys(0..20));
            keys(10..30).for_each(|key| _ = filter.remove(key));
            assert!(filter.current_rate() >= 0.0);
            opened += 1;
        }
    }
    assert!(opened > 0);
}

#[test]
fn a_saved_filter_opens_as_its_own_kind_only() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("keys.ewf");
    filled(FilterKind::Cuckoo, 50, 0.01, 3).save(&path).unwrap();
    assert!(CuckooFilter::open(&path).unwrap().contains([0; 8]));
    assert!(matches!(BloomFilter::open(&path), Err(FilterError::WrongKind { .. })));
    assert!(ewah::TagIndex::open(&path).unwrap_err().to_string().contains("a filter"));
}

#[test]
fn writers_take_turns() {
    let folder = tempfile::tempdir().unwrap();
    let path = &folder.path().join("keys.ewf");
    CuckooFilter::new(100, 1e-6).unwrap().save(path).unwrap();
    let add = |key| {
        let mut filter = CuckooFilter::open(path)?;
        filter.insert(key).map(|_| filter)
    };
    std::thread::scope(|scope| {
        for key in keys(0..12) {
            scope.spawn(move || CuckooFilter::save_with(path, || add(key)).unwrap());
        }
    });
    assert_eq!(CuckooFilter::open(path).unwrap().len(), 12);
}

#[test]
fn serde_round_trips_and_validates() {
    let config = bincode::config::standard();
    for &kind in FilterKind::ALL {
        let filter = filled(kind, 100, 0.01, 0);
        let json: AnyFilter = serde_json::from_value(serde_json::json!(filter)).unwrap();
        let mut bytes = bincode::serde::encode_to_vec(&filter, config).unwrap();
        let decode =
            |bytes: &[u8]| bincode::serde::decode_from_slice::<AnyFilter, _>(bytes, config);
        for copy in [json, decode(&bytes).unwrap().0] {
            assert!(copy.to_bytes() == filter.to_bytes());
        }
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        assert!(decode(&bytes).is_err());
    }
}
