//! A second reader, which follows `docs/filter-format.md` and shares no code with the library.

use ewah::filter::{AnyFilter, Filter, FilterFile, FilterKind};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::files::{VERSION_1, version_1_path};
use crate::filled;

const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;

fn below(x: u64, n: u64) -> u64 {
    ((u128::from(x) * u128::from(n)) >> 64) as u64
}

fn mix(x: u64) -> u64 {
    below(x, SPREAD) ^ x.wrapping_mul(SPREAD)
}

/// Field `index` of an array of fields that are `width` bits each.
fn field(bytes: &[u8], index: u64, width: u64) -> u64 {
    let bit = |at: u64| u64::from(bytes[at as usize / 8] >> (at % 8) & 1);
    (0..width).map(|shift| bit(index * width + shift) << shift).sum()
}

fn section(file: &[u8], role: u64) -> &[u8] {
    let mut entries = file[32..].chunks(24).take(field(file, 7, 16) as usize);
    let entry = entries.find(|entry| [0, 1].map(|at| field(entry, at, 16)) == [role, 1]).unwrap();
    &file[field(entry, 1, 64) as usize..][..field(entry, 2, 64) as usize]
}

enum Shape {
    /// A plain table has counters of one bit.
    Bloom {
        blocks: u64,
        hashes: u64,
        width: u64,
    },
    Cuckoo {
        buckets: u64,
        width: u64,
    },
}

impl Shape {
    fn bytes(&self) -> u64 {
        match *self {
            Self::Bloom { blocks, width, .. } => 64 * blocks * width,
            Self::Cuckoo { buckets, width } => (buckets * width / 2 + 8).next_multiple_of(64),
        }
    }

    fn holds(&self, table: &[u8], hash: u64) -> bool {
        match *self {
            Self::Bloom { blocks, hashes, width } => {
                let visits = hashes.div_ceil(8);
                (0..visits).all(|visit| {
                    let number = if visits == 1 { hash } else { mix(mix(hash ^ mix(visit + 1))) };
                    let (share, choice) = ((hashes + visit) / visits, mix(number));
                    (0..8).filter(|word| (word + (choice >> 61)) % 8 < share).all(|word| {
                        let bit = 64 * word + (choice >> (6 * word)) % 64;
                        field(table, 512 * below(number, blocks) + bit, width) != 0
                    })
                })
            }
            Self::Cuckoo { buckets, width } => {
                let first = below(hash, buckets);
                let fingerprint = 1 + below(hash.wrapping_mul(buckets), (1 << width) - 1);
                let scattered = fingerprint.wrapping_mul(SPREAD).swap_bytes().wrapping_mul(SPREAD);
                let second = ((below(scattered, buckets) | 1) + buckets - first) % buckets;
                assert_ne!(first, second);
                let mut slots = [first, second].into_iter().flat_map(|at| 4 * at..4 * at + 4);
                slots.any(|slot| field(table, slot, width) == fingerprint)
            }
        }
    }
}

fn read(file: &[u8]) -> impl Fn(&[u8]) -> bool {
    assert_eq!((field(file, 2, 32), field(file, 6, 16)), (1, 3));
    let (mut numbers, mut rest) = (section(file, 1).chunks(8), section(file, 2));
    let mut next = || field(numbers.next().unwrap(), 0, 64);
    let (kind, seed, _rate, count) = (next(), next(), next(), next());
    let tables = Vec::from_iter((0..count).map(|_| {
        let (_capacity, _len) = (next(), next());
        let shape = match kind {
            0 | 1 => Shape::Bloom { blocks: next(), hashes: next(), width: 1 },
            2 => Shape::Bloom { blocks: next(), hashes: next(), width: 4 << next() },
            _ => Shape::Cuckoo { buckets: next(), width: next() },
        };
        (rest.split_off(..shape.bytes() as usize).unwrap(), shape)
    }));
    assert!(rest.is_empty());
    move |key| tables.iter().any(|(table, shape)| shape.holds(table, xxh3_64_with_seed(key, seed)))
}

/// False positives must agree too.
fn assert_agrees(bytes: &[u8], keys: impl Iterator<Item = impl AsRef<[u8]>>) {
    let (holds, file) = (read(bytes), FilterFile::from_bytes(bytes).unwrap());
    for key in keys {
        assert_eq!(holds(key.as_ref()), file.contains(&key).unwrap(), "{file:?}");
    }
}

#[test]
fn the_documented_reader_agrees_on_files_of_version_1() {
    for (name, ..) in VERSION_1 {
        let bytes = std::fs::read(version_1_path(name)).unwrap();
        assert_agrees(&bytes, (0..5000).map(|number| format!("key {number}")));
    }
}

#[test]
fn the_documented_reader_agrees_on_new_files_at_every_rate() {
    for &kind in FilterKind::ALL {
        for halvings in 1..=28 {
            let bytes = filled(kind, 300, 0.5_f64.powi(halvings), 5).to_bytes();
            assert_agrees(&bytes, crate::keys(0..1000));
        }
    }
}

#[test]
fn the_largest_count_still_opens_after_an_insert() {
    for &kind in FilterKind::ALL {
        let mut bytes = filled(kind, 10, 0.01, 0).to_bytes();
        let count = section(&bytes, 1).as_ptr().addr() - bytes.as_ptr().addr() + 5 * 8;
        bytes[count..][..8].copy_from_slice(&i64::MAX.to_le_bytes());
        let (covered, checksum) = bytes.split_last_chunk_mut().unwrap();
        *checksum = crc32fast::hash(covered).to_le_bytes();

        let mut filter = AnyFilter::from_bytes(bytes).unwrap();
        assert_eq!(filter.len(), i64::MAX as u64);
        filter.insert("key").unwrap();
        assert!(AnyFilter::from_bytes(filter.to_bytes()).unwrap().contains("key"), "{kind}");
    }
}
