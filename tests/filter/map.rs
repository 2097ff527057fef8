//! The cuckoo map against `BTreeMap`.

use std::collections::BTreeMap;
use std::hash::{BuildHasherDefault, DefaultHasher, Hasher};

use ewah::filter::CuckooMap;

use crate::check;

/// Gives only `N` different hashes.
#[derive(Default)]
struct Few<const N: u64>(DefaultHasher);

impl<const N: u64> Hasher for Few<N> {
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.finish() % N
    }
}

type Map<const N: u64> = CuckooMap<u32, u32, BuildHasherDefault<Few<N>>>;

fn agrees<const N: u64>(steps: Vec<(u8, u8)>) {
    let (mut map, mut model) = (Map::<N>::default(), BTreeMap::new());
    for (value, (action, key)) in (0..).zip(steps) {
        let key = u32::from(key);
        match action % 5 {
            0 => assert_eq!(map.remove(&key), model.remove(&key)),
            1 => assert_eq!(
                map.get_mut(&key).map(|value| *value += 1),
                model.get_mut(&key).map(|value| *value += 1)
            ),
            _ => assert_eq!(map.insert(key, value), model.insert(key, value)),
        }
        assert_eq!(map.len(), model.len());
    }
    assert!((0..256).all(|key| map.get(&key) == model.get(&key)));
    assert_eq!(map.iter().skip(1).len(), model.iter().skip(1).len());
    let mut entries = Vec::from_iter(&map);
    entries.sort();
    assert_eq!(entries, Vec::from_iter(&model));
}

#[test]
fn random_sequences_agree_with_any_hasher() {
    for property in [agrees::<1>, agrees::<5>, agrees::<40>, agrees::<{ u64::MAX }>] {
        check(100, property as fn(_));
    }
}

#[test]
fn it_grows_only_when_nearly_full() {
    let mut map = Map::<{ u64::MAX }>::default();
    for key in 0..200_000 {
        let before = map.capacity();
        map.insert(key, !key);
        assert!(map.capacity() == before || before < 1000 || map.len() * 100 > before * 90);
    }
    assert!((0..200_000).all(|key| map.get(&key) == Some(&!key)) && !map.contains_key(&200_000));
}

#[test]
fn colliding_keys_do_not_make_it_grow() {
    let map: Map<1> = (0..3000).map(|key| (key, key)).collect();
    assert!(map.capacity() <= 64, "{}", map.capacity());
    assert!((0..3000).all(|key| map.get(&key) == Some(&key)));
}
