//! How soon 100 changes to a `SharedIndex` are visible, beside the time to build that index.
//!
//! `cargo bench --bench live [-- FILTER]` prints the tables. The index is the realistic table, built
//! from CSV in memory. `EWAH_BENCH_ROWS` changes the number of profiles from a million.

mod support;
mod table;

use std::error::Error;
use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use ewah::index::{Editor, SharedIndex};
use ewah::ingest::{Options, Reader};
use ewah::{Id, IndexError, Source, TagIndex, Value};
use support::show_seconds;
use table::Random;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const CHANGES: usize = 100;
const BATCHES: usize = 60;
const BUILDS: usize = 5;

#[derive(Clone, Copy)]
enum Change {
    Attributes,
    Tag,
    NewProfile,
    Address,
    Deletion,
}

const MIXES: [(&str, &[Change]); 6] = {
    use Change::*;
    [
        ("city, spend and last seen", &[Attributes]),
        ("tags", &[Tag]),
        ("new profiles", &[NewProfile]),
        ("e-mail addresses", &[Address]),
        ("deletions", &[Deletion]),
        ("a fifth of each", &[Attributes, Tag, NewProfile, Address, Deletion]),
    ]
};

fn main() -> Result<()> {
    let filter = std::env::args().skip(1).find(|arg| arg != "--bench").unwrap_or_default();
    let rows = std::env::var("EWAH_BENCH_ROWS").map_or(Ok(1_000_000), |rows| rows.parse())?;
    let mut csv = Vec::new();
    table::write_csv(&mut csv, rows)?;
    for (ids, prefix) in [("random ids", ""), ("text ids", "user-")] {
        let csv = with_id_prefix(str::from_utf8(&csv)?, prefix);
        let build = || -> Result<TagIndex> {
            let source = Source::reader("table.csv", csv.as_bytes());
            Ok(Reader::new(&Options::new().id("id")).read([source])?.0)
        };
        let index = build()?;
        for (load, has_reader) in [("alone", false), ("beside a reader", true)] {
            let title = format!("{ids}, {load}");
            if !title.contains(&filter) {
                continue;
            }
            let shared = SharedIndex::new(index.clone());
            let (builds, _) = measure(&shared, has_reader, BUILDS, || build().map(drop))?;
            let build_seconds = builds[BUILDS / 2];
            println!("\n{title}: the build takes {}", show_seconds(build_seconds));
            println!("| 100 changes | median | of the build | mean | slowest | slowest snapshot |");
            println!("|---|--:|--:|--:|--:|--:|");
            for (name, mix) in MIXES {
                let (times, wait) = run_mix(&index, mix, prefix, has_reader)?;
                let (median, mean) =
                    (times[BATCHES / 2], times.iter().sum::<f64>() / BATCHES as f64);
                let share = median / build_seconds;
                let [median, mean, slowest] = [median, mean, times[BATCHES - 1]].map(show_seconds);
                let wait = wait.map_or(String::new(), |wait| show_seconds(wait.as_secs_f64()));
                println!("| {name} | {median} | {share:.3} | {mean} | {slowest} | {wait} |");
            }
        }
    }
    Ok(())
}

fn with_id_prefix(csv: &str, prefix: &str) -> String {
    let mut lines = csv.split_inclusive('\n');
    let header = lines.next().into_iter();
    header.chain(lines.flat_map(|line| [prefix, line])).collect()
}

/// Applies one batch after another to one handle, and checks what they come to.
fn run_mix(
    index: &TagIndex,
    mix: &[Change],
    prefix: &str,
    has_reader: bool,
) -> Result<(Vec<f64>, Option<Duration>)> {
    let mut batches = Vec::new();
    let (mut random, mut expected_len) = (Random(2), index.len());
    let mut ids = index.select("*")?.ids().collect::<std::result::Result<Vec<_>, _>>()?;
    for _ in 0..BATCHES {
        let mut batch = Vec::new();
        for &change in mix.iter().cycle().take(CHANGES) {
            let [mut id, model] = [(); 2].map(|()| ids.swap_remove(random.below(ids.len())));
            match change {
                Change::NewProfile => {
                    id = Id::from(format!("{prefix}{}", random.next() >> 2));
                    expected_len += 1;
                }
                Change::Deletion => expected_len -= 1,
                _ => {}
            }
            batch.push((change, id, values_like(index, model, &mut random)?));
        }
        batches.push(batch);
    }

    let shared = SharedIndex::new(index.clone());
    let measured = measure(&shared, has_reader, BATCHES, || {
        let batch = batches.pop().ok_or("too few batches")?;
        let applied = shared.apply(|edit| {
            batch.into_iter().for_each(|(change, id, values)| give(edit, change, id, values));
            Ok(())
        })?;
        assert!(applied.rejected.is_empty() && shared.current().number() == applied.generation);
        Ok(())
    })?;
    let last = shared.current();
    last.index().verify()?;
    assert_eq!((last.number(), last.index().len()), (BATCHES as u64 + 1, expected_len));
    Ok(measured)
}

/// Another profile's values, so that they are spread as the table's are, with a new address.
fn values_like(index: &TagIndex, model: Id, random: &mut Random) -> Result<Vec<(String, Value)>> {
    let mut values = Vec::new();
    for entry in index.profile(model)?.ok_or("no such profile")?.entries {
        let value = match &*entry.name {
            "email" => Value::from(format!("{}{}", random.name(), entry.values[0])),
            _ => entry.values[0].clone(),
        };
        values.push((entry.name, value));
    }
    Ok(values)
}

fn give(edit: &mut Editor, change: Change, id: Id, values: Vec<(String, Value)>) {
    let is_set: fn(&str) -> bool = match change {
        Change::Deletion => {
            edit.delete(id);
            return;
        }
        Change::Tag => {
            edit.profile(id).tag("clicked").tag("vip");
            return;
        }
        Change::Attributes => |name| ["city", "spend", "seen"].contains(&name),
        Change::Address => |name| name == "email",
        Change::NewProfile => |_| true,
    };
    let mut profile = edit.profile(id);
    for (name, value) in values.into_iter().filter(|(name, _)| is_set(name)) {
        profile.set(&name, value);
    }
}

/// The seconds of each run of `job`, ascending, and the longest that a reader took for a snapshot.
fn measure(
    shared: &SharedIndex,
    has_reader: bool,
    runs: usize,
    mut job: impl FnMut() -> Result<()>,
) -> Result<(Vec<f64>, Option<Duration>)> {
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        let reader = has_reader.then(|| scope.spawn(|| read(shared, &is_done)));
        let time = |_| {
            let start = Instant::now();
            job().map(|()| start.elapsed().as_secs_f64())
        };
        let times = (0..runs).map(time).collect::<Result<Vec<_>>>();
        is_done.store(true, Ordering::Relaxed);
        let wait = reader.map(|reader| reader.join().expect("the reader panicked")).transpose()?;
        let mut times = times?;
        times.sort_by(f64::total_cmp);
        Ok((times, wait))
    })
}

/// Counts an audience without a pause, in a new snapshot each time.
fn read(shared: &SharedIndex, is_done: &AtomicBool) -> std::result::Result<Duration, IndexError> {
    let mut longest = Duration::ZERO;
    while !is_done.load(Ordering::Relaxed) {
        let start = Instant::now();
        let index = shared.snapshot();
        longest = longest.max(start.elapsed());
        black_box(index.select("sex = f AND age BETWEEN 25 AND 44")?.count());
    }
    Ok(longest)
}
