//! Queries over a mapped index, on one thread, beside CRoaring and `roaring`.
//!
//! Our side starts from the query's text; the peers are handed their bitmaps. Edits are timed
//! beside copying the file.

mod support;
mod workloads;

use std::fs::{self, File};
use std::path::Path;

use ewah::{TagIndex, Threads, Value};
use fastrand::Rng;
use support::Bench;
use workloads::peers::{Counted, Peer, PeerIndex, count_all};
use workloads::{
    AGES, COLUMNS, ProfileQuery, Profiles, Skewed, TAGS_EACH, map, mapped, names, rows,
};

const SIDES: [&str; 3] = ["ewah", "croaring", "roaring"];
const TAGS: usize = 100_000;

fn main() {
    let bench = &mut Bench::from_args();
    for (name, run) in [
        ("profiles", profiles as fn(&mut Bench)),
        ("clustered", clustered),
        ("tags", tags),
        ("first answer", first_answer),
        ("edits", edits),
    ] {
        if bench.wants(name) {
            Threads::one().run(|| run(bench));
        }
    }
}

fn count_each(index: &TagIndex, queries: &[String]) -> u64 {
    queries.iter().map(|query| index.select(query).unwrap().count()).sum()
}

fn report_bytes(what: &str, ours: u64, croaring: u64) {
    let mebibytes = |bytes| bytes as f64 / f64::from(1 << 20);
    let (ours, theirs) = (mebibytes(ours), mebibytes(croaring));
    println!("\n{what}: {ours:.1} MiB, {:.3}x CRoaring's {theirs:.1} MiB", ours / theirs);
}

/// Times the hundred profile queries as a whole and by shape, and then with a range of age.
fn compare_counts(
    bench: &mut Bench,
    group: &str,
    sides: [&str; 3],
    index: &TagIndex,
    peers: [&dyn Fn(&ProfileQuery) -> u64; 2],
) {
    const SHAPES: [&str; 4] = ["3 ANDs", "5 ANDs", "3 ANDs, NOT", "2 ANDs, IN, NOT"];
    bench.heading("Time a query", &sides);
    let case = |name| format!("{group}/{name}");

    let queries = ProfileQuery::hundred();
    let texts: Vec<String> = queries.iter().map(ProfileQuery::text).collect();
    bench.compare_parts(
        &case("all 100 counts"),
        &SHAPES.map(case),
        queries.len(),
        &mut [
            (sides[0], &mut |job| index.select(&texts[job]).unwrap().count()),
            (sides[1], &mut |job| peers[0](&queries[job])),
            (sides[2], &mut |job| peers[1](&queries[job])),
        ],
    );

    let queries = ProfileQuery::hundred_with_ages();
    let texts: Vec<String> = queries.iter().map(ProfileQuery::text).collect();
    bench.compare_each(
        &case("with a range of age"),
        queries.len(),
        &mut [
            (sides[0], &mut || count_each(index, &texts)),
            (sides[1], &mut || queries.iter().map(peers[0]).sum()),
            (sides[2], &mut || queries.iter().map(peers[1]).sum()),
        ],
    );
}

fn category_bytes(index: &TagIndex) -> u64 {
    let attributes = index.attributes().unwrap();
    let categories = attributes.iter().filter(|attribute| attribute.name() != "age");
    categories.map(|attribute| attribute.size_in_bytes()).sum()
}

fn profiles(bench: &mut Bench) {
    let profiles = Profiles::generate(rows());
    let (index, _file) = mapped(&profiles.builder().build().unwrap());
    let c = PeerIndex::<croaring::Bitmap>::new(&profiles);
    let rust = PeerIndex::<roaring::RoaringBitmap>::new(&profiles);

    compare_counts(bench, "profiles", SIDES, &index, [&|it| c.count(it), &|it| rust.count(it)]);
    report_bytes("Categories", category_bytes(&index), c.category_bytes());
    if bench.is_table() {
        report_bandwidth(&index, &c);
    }
}

/// How fast counts get through their operands, beside a plain pass over the whole mapped file. The
/// index does not tell one set's size, so CRoaring's stands in for it.
fn report_bandwidth(index: &TagIndex, peer: &PeerIndex<croaring::Bitmap>) {
    let queries = ProfileQuery::hundred();
    let texts: Vec<String> = queries.iter().map(ProfileQuery::text).collect();
    let (words, _) = index.as_bytes().as_chunks();
    let seconds = support::median_seconds(&mut [
        ("counts", &mut || count_each(index, &texts)),
        ("pass", &mut || words.iter().fold(0, |digest, &word| digest ^ u64::from_ne_bytes(word))),
    ]);
    let operand_bytes: u64 = queries.iter().map(|query| peer.operand_bytes(query)).sum();
    let counts = operand_bytes as f64 / seconds[0] / 1e9;
    let pass = size_of_val(words) as f64 / seconds[1] / 1e9;
    println!("Counts get through {counts:.1} GB/s of operands; a plain pass reads {pass:.1} GB/s");
}

/// Beside CRoaring with rows in input order, and with rows in the order that we chose.
fn clustered(bench: &mut Bench) {
    const SIDES: [&str; 3] = ["ewah", "croaring", "clustered croaring"];
    let profiles = Profiles::generate(rows());
    let (index, _file) = mapped(&profiles.builder().build().unwrap().cluster().unwrap());
    let everyone = index.select("*").unwrap();
    let order: Vec<_> = everyone.ids().map(|id| id.unwrap().as_u64().unwrap() as u32 - 1).collect();
    let plain = PeerIndex::<croaring::Bitmap>::new(&profiles);
    let sorted = PeerIndex::<croaring::Bitmap>::new(&profiles.in_order(&order));

    compare_counts(
        bench,
        "clustered",
        SIDES,
        &index,
        [&|it| plain.count(it), &|it| sorted.count(it)],
    );
    let bytes = category_bytes(&index);
    report_bytes("Categories", bytes, plain.category_bytes());
    report_bytes("With the id map", bytes + index.id_map_size(), plain.category_bytes());
    report_bytes("Categories, both clustered", bytes, sorted.category_bytes());
}

/// Gives 1% of the profiles a new value of one attribute, from file to file.
fn edits(bench: &mut Bench) {
    let (profiles, rng) = (Profiles::generate(rows()), &mut Rng::with_seed(6));
    let plain = profiles.builder().build().unwrap();
    let (clustered, plain) = (mapped(&plain.cluster().unwrap()).1, mapped(&plain).1);
    let mut changed = rng.choose_multiple(0..rows() as usize, rows() as usize / 100);
    rng.shuffle(&mut changed);
    let category = |column: usize| {
        let (skewed, rng) = (Skewed::new(COLUMNS[column]), &mut Rng::with_seed(7));
        let value = |number| Value::from(format!("v{number}"));
        let new = changed.iter().map(|&row| (row, skewed.draw(rng))).collect();
        let old = profiles.columns[column].iter().map(|&old| old.into());
        Edit::new(format!("c{column}"), old.collect(), new, value)
    };
    let new_ages = changed.iter().map(|&row| (row, rng.u8(AGES).into())).collect();
    let old_ages = profiles.ages.iter().map(|&age| age.into()).collect();
    let age = Edit::new("age".into(), old_ages, new_ages, |age| Value::from(age as i64));

    const SIDES: [&str; 3] = ["open", "map", "copy"];
    bench.heading("Edit and save", &SIDES);
    for (name, source, edit) in [
        ("34 values", &plain, &category(9)),
        ("300 values", &plain, &category(12)),
        ("age", &plain, &age),
        ("34 values, clustered", &clustered, &category(9)),
    ] {
        let name = format!("edits/{name}");
        if !bench.wants(&name) {
            continue;
        }
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let [opened, mapped, copied] = SIDES.map(|side| folder.path().join(side));
        let mut open = || edit.save(&TagIndex::open(source).unwrap(), &opened);
        let mut by_map = || edit.save(&map(source), &mapped);
        let mut copy = || {
            fs::copy(source, &copied).unwrap();
            File::options().write(true).open(&copied).unwrap().sync_all().unwrap();
            map(&copied).len()
        };
        assert_eq!(open(), by_map());
        [&opened, &mapped].into_iter().for_each(|path| edit.check(&map(path)));
        bench.compare(
            &name,
            &mut [(SIDES[0], &mut open), (SIDES[1], &mut by_map), (SIDES[2], &mut copy)],
        );
    }
}

/// New values of one attribute.
struct Edit {
    attribute: String,
    changes: Vec<(u64, Value)>,
    /// Each value, and the ids that have it afterwards.
    expected: Vec<(Value, Vec<u32>)>,
}

impl Edit {
    /// Takes each row's old value and some rows' new ones, as numbers that `value` spells.
    fn new(
        attribute: String,
        mut cells: Vec<usize>,
        new: Vec<(usize, usize)>,
        value: impl Fn(usize) -> Value,
    ) -> Self {
        new.iter().for_each(|&(row, number)| cells[row] = number);
        let changes = new.iter().map(|&(row, number)| (row as u64 + 1, value(number))).collect();
        let rows = workloads::postings(cells.iter().max().unwrap() + 1, cells);
        let ids = rows.into_iter().map(|rows| rows.into_iter().map(|row| row + 1).collect());
        Self { attribute, changes, expected: (0..).map(value).zip(ids).collect() }
    }

    fn save(&self, index: &TagIndex, path: &Path) -> u64 {
        let mut editor = index.edit();
        for (id, value) in &self.changes {
            editor.profile(*id).set(&self.attribute, value.clone());
        }
        editor.apply().unwrap().save(path).unwrap();
        map(path).len()
    }

    fn check(&self, index: &TagIndex) {
        for (value, expected) in &self.expected {
            let audience = index.select(format!("{} = {value}", self.attribute)).unwrap();
            let ids = audience.ids().map(|id| id.unwrap().as_u64().unwrap() as u32);
            let mut ids: Vec<u32> = ids.collect();
            ids.sort_unstable();
            assert!(ids == *expected, "the edit left the wrong profiles with {value}");
        }
    }
}

/// An index of generated tags, and the rows of each tag.
fn tagged(rows: u32, tags: usize, id: impl Fn(u32) -> ewah::Id) -> (TagIndex, Vec<Vec<u32>>) {
    let (skewed, names, rng) = (Skewed::new(tags), names("t", tags), &mut Rng::with_seed(4));
    let (mut builder, mut postings) = (TagIndex::builder(), vec![Vec::new(); tags]);
    for row in 0..rows {
        let drawn = skewed.draw_distinct(TAGS_EACH, rng);
        builder.add(id(row), drawn.iter().map(|&tag| &names[tag])).unwrap();
        drawn.iter().for_each(|&tag| postings[tag].push(row));
    }
    (builder.build().unwrap(), postings)
}

fn tags(bench: &mut Bench) {
    let (built, postings) = tagged(rows(), TAGS, |row| u64::from(row).into());
    let (index, _file) = mapped(&built);
    let c = Counted::<croaring::Bitmap>::each(&postings);
    let rust = Counted::<roaring::RoaringBitmap>::each(&postings);
    drop((built, postings));

    let (skewed, rng) = (Skewed::new(TAGS), &mut Rng::with_seed(5));
    let ands: Vec<_> = (0..300).map(|number| skewed.draw_distinct(2 + number % 3, rng)).collect();
    let ors: Vec<_> = (0..30).map(|_| skewed.draw_distinct(50, rng)).collect();
    let probes: Vec<u32> = (0..1000).map(|_| rng.u32(..rows())).collect();
    let texts = |queries: &[Vec<usize>], operator| {
        let text = |tags: &Vec<usize>| {
            tags.iter().map(|tag| format!("t{tag}")).collect::<Vec<_>>().join(operator)
        };
        queries.iter().map(text).collect::<Vec<_>>()
    };
    let (and_texts, or_texts) = (texts(&ands, " AND "), texts(&ors, " OR "));
    let audiences: Vec<_> = and_texts.iter().map(|text| index.select(text).unwrap()).collect();

    fn all<P: Peer>(tags: &[Counted<P>], queries: &[Vec<usize>]) -> u64 {
        queries
            .iter()
            .map(|query| count_all(query.iter().map(|&tag| &tags[tag]).collect(), None))
            .sum()
    }
    fn any<P: Peer>(tags: &[Counted<P>], queries: &[Vec<usize>]) -> u64 {
        let union = |query: &Vec<usize>| {
            P::union(&query.iter().map(|&tag| &tags[tag].0).collect::<Vec<_>>())
        };
        queries.iter().map(|query| union(query).len()).sum()
    }
    fn matches<P: Peer>(
        tags: &[Counted<P>],
        queries: &[Vec<usize>],
        probes: &[u32],
    ) -> impl FnMut() -> u64 {
        let smallest_first = |query: &Vec<usize>| {
            let mut operands: Vec<_> = query.iter().map(|&tag| &tags[tag]).collect();
            operands.sort_by_key(|operand| operand.1);
            operands
        };
        let audiences: Vec<_> = queries.iter().map(smallest_first).collect();
        move || {
            let members = |row| {
                audiences.iter().filter(|tags| tags.iter().all(|tag| tag.0.contains(row))).count()
            };
            probes.iter().map(|&row| members(row) as u64).sum()
        }
    }
    let mut ours_match = || {
        let members =
            |id| audiences.iter().filter(|audience| audience.contains(id).unwrap()).count();
        probes.iter().map(|&row| members(u64::from(row)) as u64).sum()
    };

    bench.heading("Time a query", &SIDES);
    bench.compare_each(
        "tags/AND of 2 to 4",
        ands.len(),
        &mut [
            (SIDES[0], &mut || count_each(&index, &and_texts)),
            (SIDES[1], &mut || all(&c, &ands)),
            (SIDES[2], &mut || all(&rust, &ands)),
        ],
    );
    bench.compare_each(
        "tags/OR of 50",
        ors.len(),
        &mut [
            (SIDES[0], &mut || count_each(&index, &or_texts)),
            (SIDES[1], &mut || any(&c, &ors)),
            (SIDES[2], &mut || any(&rust, &ors)),
        ],
    );
    bench.compare_each(
        "tags/one id in a prepared AND",
        ands.len() * probes.len(),
        &mut [
            (SIDES[0], &mut ours_match),
            (SIDES[1], &mut matches(&c, &ands, &probes)),
            (SIDES[2], &mut matches(&rust, &ands, &probes)),
        ],
    );
    report_bytes("Tags", index.as_bytes().len() as u64, c.iter().map(|tag| tag.0.bytes()).sum());
}

/// Maps a file and asks whether one id has its rarest tag, in a small index and in a large one.
fn first_answer(bench: &mut Bench) {
    let id = |row: u32| format!("user-{:08x}", row.wrapping_mul(0x9e37_79b9));
    let job = |rows, tags: usize| {
        let (index, postings) = tagged(rows, tags, |row| id(row).into());
        let (rare, members) =
            postings.iter().enumerate().rfind(|(_, rows)| !rows.is_empty()).unwrap();
        let (path, tag, member) =
            (mapped(&index).1, format!("t{rare}"), id(members[members.len() / 2]));
        move || u64::from(map(&path).select(&tag).unwrap().contains(&member).unwrap())
    };
    let (mut small, mut large) = (job(10_000, 100), job(rows(), TAGS));
    assert_eq!(small(), 1);
    bench.heading("Map and answer", &["small", "large"]);
    bench.compare("first answer", &mut [("small", &mut small), ("large", &mut large)]);
}
