//! Opens arbitrary bytes as a filter, with its checksums repaired. It must answer alike from its
//! file and from memory, and never lose a key that it accepted.
#![no_main]

use ewah::filter::{AnyFilter, ConcurrentBloomFilter, Filter, FilterFile};
use ewah_fuzz::{check_message, in_little_memory, repaired};
use libfuzzer_sys::fuzz_target;

/// More than one batch.
const KEYS: u8 = 70;

fuzz_target!(|bytes: &[u8]| {
    in_little_memory(|| {
        let _ = FilterFile::from_bytes(bytes).and_then(|file| file.verify()).map_err(check_message);
        let Ok(file) = FilterFile::from_bytes(repaired(bytes)).map_err(check_message) else {
            return;
        };
        let found = file.contains_each(keys()).collect::<Result<Vec<_>, _>>();
        let loaded = file.load::<AnyFilter>().map_err(check_message);
        assert_eq!(loaded.is_ok(), file.verify().is_ok());
        let Ok(filter) = loaded else { return };
        assert_eq!(found.unwrap(), Vec::from_iter(keys().map(|key| filter.contains(key))));
        assert_eq!((filter.len(), filter.capacity()), (file.len(), file.capacity()));
        assert!((0.0..=1.0).contains(&filter.current_rate()));
        change(filter);
    });
});

fn keys() -> impl Iterator<Item = [u8; 1]> {
    (0..KEYS).map(|key| [key])
}

fn change(mut filter: AnyFilter) {
    let accepted = match filter.insert_all(keys()) {
        Ok(()) => KEYS.into(),
        Err(refused) => {
            check_message(&refused);
            refused.accepted as usize
        }
    };
    let accepted = || keys().take(accepted);
    assert!(filter.contains_each(accepted()).all(|is_found| is_found));

    let saved = FilterFile::from_bytes(filter.to_bytes()).unwrap();
    assert!(accepted().all(|key| saved.contains(key).unwrap()));

    if let AnyFilter::Bloom(bloom) = &filter {
        let mut copy = ConcurrentBloomFilter::try_from(bloom).unwrap().snapshot().unwrap();
        assert!(accepted().all(|key| copy.contains(key)));
        copy.union_with(bloom).unwrap();
    }
    if filter.kind().can_remove() {
        assert!(accepted().step_by(2).all(|key| filter.remove(key).unwrap()));
        assert!(accepted().skip(1).step_by(2).all(|key| filter.contains(key)));
    }
}
