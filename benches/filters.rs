//! The filters beside `fastbloom` and `cuckoofilter`, and the cuckoo map beside `hashbrown`.
//!
//! `cargo bench --bench filters -- --table [speed|others|map|rates|huge]` prints tables. Every side
//! hashes the same key bytes with XXH3, in one call, and gets the same size of memory page.

#[cfg(target_os = "linux")]
#[path = "support/huge_pages.rs"]
mod huge_pages;
mod support;

use std::hash::{Hash, Hasher};
use std::hint::black_box;
use std::ops::Range;

use ewah::filter::{
    AnyFilter, BloomFilter, CuckooFilter, CuckooMap, Filter, FilterFile, FilterKind,
};
use support::{Bench, Side};
use xxhash_rust::xxh3::xxh3_64;

const KEYS: usize = 10_000_000;
/// Lookups ask about so many keys, drawn evenly from all.
const ASKED: usize = KEYS / 5;
const RATE: f64 = 0.01;

type Key = [u8; 16];

fn keys(numbers: Range<u64>) -> impl Iterator<Item = Key> {
    numbers.map(|number| bytemuck::cast([u64::from_le_bytes(*b"nickname"), number]))
}

/// Hashes without the length that a slice would add, so that `cuckoofilter` calls XXH3 once.
struct Unprefixed<'a>(&'a [u8]);

impl Hash for Unprefixed<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write(self.0);
    }
}

/// Only the last write counts, which spares the peer a streaming state.
#[derive(Default)]
struct OneShot(u64);

impl Hasher for OneShot {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0 = xxh3_64(bytes);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

fn found(answers: impl Iterator<Item = bool>) -> u64 {
    answers.map(u64::from).sum()
}

/// Checks that `contains` finds every asked key that was inserted, and returns how many others it
/// finds. Those differ between filters, so each side takes its own off its count.
fn false_positives(asked: &[Key], contains: impl Fn(&Key) -> bool) -> u64 {
    let was_inserted = |key: &&Key| bytemuck::cast::<_, [u64; 2]>(**key)[1] < KEYS as u64;
    assert!(asked.iter().filter(was_inserted).all(&contains), "a false negative");
    let others = found(asked.iter().filter(|key| !was_inserted(key)).map(contains));
    // `cuckoofilter` has no rate to set, and gives about twice ours.
    assert!(others as f64 <= 3.0 * RATE * asked.len() as f64, "{others} false positives");
    others
}

/// Times lookups of present keys, of absent ones, and of both at random.
fn lookups(bench: &mut Bench, name: &str, ours: &impl Filter, peer: (&str, impl Fn(&Key) -> bool)) {
    let (count, mut random) = (KEYS as u64, fastrand::Rng::with_seed(1));
    let [present, absent] =
        [0..count, count..2 * count].map(|all| Vec::from_iter(keys(all).step_by(KEYS / ASKED)));
    let pick = |(&present, &absent)| if random.bool() { present } else { absent };
    let mixed = Vec::from_iter(present.iter().zip(&absent).map(pick));
    for (which, asked) in [("present", &present), ("absent", &absent), ("mixed", &mixed)] {
        let our_errors = false_positives(asked, |key| ours.contains(key));
        let their_errors = false_positives(asked, &peer.1);
        assert!(ours.contains_each(asked).eq(asked.iter().map(|key| ours.contains(key))));
        let theirs = &mut || found(asked.iter().map(&peer.1)) - their_errors;
        let single = &mut || found(asked.iter().map(|key| ours.contains(key))) - our_errors;
        let batch = &mut || found(ours.contains_each(asked)) - our_errors;
        let case = |how| format!("speed/{name}/{how}, {which}");
        bench.compare_each(&case("lookup"), ASKED, &mut [("ewah", single), (peer.0, theirs)]);
        bench.compare_each(&case("batch lookup"), ASKED, &mut [("ewah", batch), (peer.0, theirs)]);
    }
    let rate = |found: usize| 100.0 * found as f64 / ASKED as f64;
    let theirs = rate(absent.iter().filter(|key| peer.1(key)).count());
    let ours = rate(absent.iter().filter(|key| ours.contains(key)).count());
    println!("| measured rate | {ours:.3}% | {theirs:.3}% | |");
}

/// Times filling a new filter, and gives the full one.
fn inserts<F: Filter>(bench: &mut Bench, name: &str, new: impl Fn() -> F, peer: Side<'_>) -> F {
    let present = Vec::from_iter(keys(0..KEYS as u64));
    let one_by_one = || {
        let mut filter = new();
        present.iter().for_each(|key| _ = filter.insert(key).unwrap());
        filter
    };
    let batched = || {
        let mut filter = new();
        filter.insert_all(&present).unwrap();
        filter
    };
    for (how, fill) in [("insert", &one_by_one as &dyn Fn() -> F), ("batch insert", &batched)] {
        assert_eq!(found(fill().contains_each(&present)), KEYS as u64, "{how} lost a key");
        let ours = &mut || black_box(fill()).contains(present[KEYS - 1]).into();
        let sides = &mut [("ewah", ours as _), (peer.0, &mut *peer.1 as _)];
        bench.compare_each(&format!("speed/{name}/{how}"), KEYS, sides);
    }
    batched()
}

fn print_bits(ours: &impl Filter, peer_bytes: usize) {
    let [ours, peer] = [ours.size_in_bytes(), peer_bytes].map(|it| 8.0 * it as f64 / KEYS as f64);
    println!("| bits a key | {ours:.2} | {peer:.2} | {:.2}x |", ours / peer);
}

fn bloom(bench: &mut Bench) {
    bench.heading("Bloom", &["ewah", "fastbloom"]);
    let present = Vec::from_iter(keys(0..KEYS as u64));
    let fill = || {
        let mut peer = fastbloom::BloomFilter::with_false_pos(RATE).expected_items(KEYS);
        present.iter().for_each(|key| _ = peer.insert_hash(xxh3_64(key)));
        peer
    };
    let theirs = &mut || black_box(fill()).contains_hash(xxh3_64(&present[KEYS - 1])).into();
    let new = || BloomFilter::new(KEYS as u64, RATE).unwrap();
    let (ours, peer) = (inserts(bench, "bloom", new, ("fastbloom", theirs)), fill());
    lookups(bench, "bloom", &ours, ("fastbloom", |key: &Key| peer.contains_hash(xxh3_64(key))));
    print_bits(&ours, peer.num_bits() / 8);
}

fn cuckoo(bench: &mut Bench) {
    bench.heading("Cuckoo", &["ewah", "cuckoofilter"]);
    let present = Vec::from_iter(keys(0..KEYS as u64));
    let fill = || {
        let mut peer = cuckoofilter::CuckooFilter::<OneShot>::with_capacity(KEYS);
        present.iter().for_each(|key| peer.add(&Unprefixed(key)).unwrap());
        peer
    };
    let theirs = &mut || black_box(fill()).contains(&Unprefixed(&present[KEYS - 1])).into();
    let new = || CuckooFilter::new(KEYS as u64, RATE).unwrap();
    let (ours, peer) = (inserts(bench, "cuckoo", new, ("cuckoofilter", theirs)), fill());
    lookups(bench, "cuckoo", &ours, ("cuckoofilter", |key: &Key| peer.contains(&Unprefixed(key))));
    print_bits(&ours, peer.memory_usage());
}

fn map(bench: &mut Bench) {
    type Hashing = foldhash::fast::FixedState;
    bench.heading("Map", &["ewah", "hashbrown"]);
    let mut random = fastrand::Rng::with_seed(1);
    let numbers = Vec::from_iter((0..2 * KEYS).map(|_| random.u64(..)));
    let (present, absent) = numbers.split_at(KEYS);
    let ours = || {
        let mut map = CuckooMap::with_hasher(Hashing::default());
        present.iter().for_each(|&key| _ = map.insert(key, key >> 32));
        map
    };
    let peer = || {
        let mut map = hashbrown::HashMap::with_hasher(Hashing::default());
        present.iter().for_each(|&key| _ = map.insert(key, key >> 32));
        map
    };
    let (a, b) = (&mut || ours().len() as u64, &mut || peer().len() as u64);
    bench.compare_each("map/insert", KEYS, &mut [("ewah", a), ("hashbrown", b)]);
    let (ours, peer) = (ours(), peer());
    for (name, asked) in [("map/get, present", present), ("map/get, absent", absent)] {
        let a = &mut || asked.iter().filter_map(|key| ours.get(key)).sum();
        let b = &mut || asked.iter().filter_map(|key| peer.get(key)).sum();
        bench.compare_each(name, KEYS, &mut [("ewah", a), ("hashbrown", b)]);
    }
}

/// The filters that have no peer, and lookups straight from a file's bytes.
fn others(bench: &mut Bench) {
    bench.heading("Absent keys", &["ewah"]);
    let absent = Vec::from_iter(keys(KEYS as u64..(KEYS + ASKED) as u64));
    let mut time = |name: String, job: &mut dyn FnMut() -> u64| {
        bench.compare_each(&format!("others/{name}"), ASKED, &mut [("ewah", job)]);
    };
    for &kind in FilterKind::ALL {
        let filter = filled(kind, KEYS as u64, RATE);
        if matches!(kind, FilterKind::Bloom | FilterKind::Cuckoo) {
            let file = FilterFile::from_bytes(filter.to_bytes()).unwrap();
            let count = |found: Result<bool, _>| u64::from(found.unwrap());
            let single = &mut || absent.iter().map(|key| count(file.contains(key))).sum();
            time(format!("{kind} file/lookup"), single);
            let batch = &mut || file.contains_each(&absent).map(count).sum();
            time(format!("{kind} file/batch lookup"), batch);
        } else {
            let single = &mut || absent.iter().map(|key| u64::from(filter.contains(key))).sum();
            time(format!("{kind}/lookup"), single);
            let batch = &mut || filter.contains_each(&absent).map(u64::from).sum();
            time(format!("{kind}/batch lookup"), batch);
        }
    }
}

/// A filter at its capacity. A scalable one has grown three times to get there.
fn filled(kind: FilterKind, count: u64, rate: f64) -> AnyFilter {
    let capacity = if kind == FilterKind::Scalable { count / 15 + 1 } else { count };
    let mut filter = AnyFilter::with_seed(kind, capacity, rate, 0).unwrap();
    filter.insert_all(keys(0..count)).unwrap();
    filter
}

/// Bits a key, and the measured rate over the asked one.
fn measure(filter: &AnyFilter, count: u64) -> String {
    assert!(filter.contains_each(keys(0..count)).all(|is_found| is_found));
    let probes = (400.0 / filter.rate()).max(2e7) as u64;
    let found: u64 = filter.contains_each(keys(count..count + probes)).map(u64::from).sum();
    let bits = 8.0 * filter.size_in_bytes() as f64 / count as f64;
    format!("{bits:.1} bits, {:.2}x", found as f64 / probes as f64 / filter.rate())
}

/// Past 2^32 bits. The cuckoo filter then takes keys until it refuses one.
fn huge() {
    const COUNT: u64 = 500_000_000;
    for kind in [FilterKind::Bloom, FilterKind::Cuckoo] {
        let filter = filled(kind, COUNT, 1e-4);
        println!("\n500 million keys at 0.01%, {kind}: {}", measure(&filter, COUNT));
        if let AnyFilter::Cuckoo(mut filter) = filter {
            filter.insert_all(keys(COUNT..u64::MAX)).unwrap_err();
            println!("Full at a load of {:.1}%", 100.0 * filter.load_factor());
        }
    }
}

fn rates() {
    const COUNT: u64 = 1_000_000;
    println!("\n| Rate | Bloom | Scalable | Counting | Cuckoo |\n|---|--:|--:|--:|--:|");
    for digits in 1..=6 {
        let rate = 10_f64.powi(-digits);
        let cells = FilterKind::ALL.iter().map(|&kind| measure(&filled(kind, COUNT, rate), COUNT));
        println!("| {}% | {} |", 10_f32.powi(2 - digits), Vec::from_iter(cells).join(" | "));
    }
}

fn main() {
    let mut bench = Bench::from_args();
    let groups = [
        ("speed/bloom", bloom as fn(&mut _)),
        ("speed/cuckoo", cuckoo),
        ("others", others),
        ("map", map),
    ];
    for (name, group) in groups {
        if bench.wants(name) {
            group(&mut bench);
        }
    }
    if bench.is_table() && bench.wants("rates") {
        rates();
    }
    if bench.is_table() && bench.wants("huge") {
        huge();
    }
}
