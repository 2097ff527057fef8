//! `Bitmap` beside CRoaring and the `roaring` crate on the standard real data sets.
//!
//! `EWAH_BENCH_DATA` names a folder with one subfolder per data set, each file in it a list of
//! comma-separated integers. Without it, generated sets are used.

mod support;

use std::collections::BTreeMap;
use std::fs;
use std::hint::black_box;
use std::ops::{BitAnd, BitOr, BitXor, Sub};
use std::path::{Path, PathBuf};
use std::time::Instant;

use ewah::Bitmap;
use roaring::{MultiOps, RoaringBitmap};
use support::{Bench, geometric_mean};

const SIDES: [&str; 3] = ["ewah", "croaring", "roaring"];
const PROBES: usize = 1000;

/// One data set, in each library's best form.
struct Sets {
    name: String,
    values: Vec<Vec<u32>>,
    ewah: Vec<Bitmap>,
    croaring: Vec<croaring::Bitmap>,
    roaring: Vec<RoaringBitmap>,
}

impl Sets {
    fn new(name: String, values: Vec<Vec<u32>>) -> Self {
        Self {
            name,
            ewah: values.iter().map(|set| build_ewah(set)).collect(),
            croaring: values.iter().map(|set| build_croaring(set)).collect(),
            roaring: values.iter().map(|set| build_roaring(set)).collect(),
            values,
        }
    }
}

fn build_ewah(values: &[u32]) -> Bitmap {
    values.iter().map(|&value| u64::from(value)).collect()
}

fn build_croaring(values: &[u32]) -> croaring::Bitmap {
    let mut bitmap = croaring::Bitmap::of(values);
    bitmap.run_optimize();
    bitmap
}

fn build_roaring(values: &[u32]) -> RoaringBitmap {
    let mut bitmap =
        RoaringBitmap::from_sorted_iter(values.iter().copied()).expect("sorted values");
    bitmap.optimize();
    bitmap
}

/// Times a job on the three sides, and collects our speed as a multiple of CRoaring's.
struct Report {
    bench: Bench,
    ratios: Vec<(&'static str, Vec<f64>)>,
}

impl Report {
    fn compare(&mut self, sets: &Sets, job: &'static str, sides: [&mut dyn FnMut() -> u64; 3]) {
        let mut sides: Vec<_> = SIDES.into_iter().zip(sides).collect();
        let Some(ratios) = self.bench.compare(&format!("{}/{job}", sets.name), &mut sides) else {
            return;
        };
        match self.ratios.iter_mut().find(|(name, _)| *name == job) {
            Some((_, row)) => row.push(ratios[0]),
            None => self.ratios.push((job, vec![ratios[0]])),
        }
    }
}

fn sum_over_pairs<T>(sets: &[T], job: impl Fn(&T, &T) -> u64) -> u64 {
    sets.windows(2).map(|pair| job(&pair[0], &pair[1])).sum()
}

/// Times building the result for each pair of neighbours, after comparing the results in full.
macro_rules! compare_operator {
    ($report:ident, $sets:ident, $job:literal, $op:ident) => {
        for index in 1..$sets.values.len() {
            let ours = (&$sets.ewah[index - 1]).$op(&$sets.ewah[index]);
            let c = (&$sets.croaring[index - 1]).$op(&$sets.croaring[index]);
            let rust = (&$sets.roaring[index - 1]).$op(&$sets.roaring[index]);
            assert!(ours.iter().eq(c.iter().map(u64::from)), "croaring disagrees on {}", $job);
            assert!(ours.iter().eq(rust.iter().map(u64::from)), "roaring disagrees on {}", $job);
        }
        $report.compare(
            $sets,
            $job,
            [
                &mut || sum_over_pairs(&$sets.ewah, |a, b| black_box(a.$op(b)).is_empty().into()),
                &mut || {
                    sum_over_pairs(&$sets.croaring, |a, b| black_box(a.$op(b)).is_empty().into())
                },
                &mut || {
                    sum_over_pairs(&$sets.roaring, |a, b| black_box(a.$op(b)).is_empty().into())
                },
            ],
        );
    };
}

#[rustfmt::skip]
fn measure(report: &mut Report, sets: &Sets) {
    compare_operator!(report, sets, "AND", bitand);
    compare_operator!(report, sets, "OR", bitor);
    compare_operator!(report, sets, "XOR", bitxor);
    compare_operator!(report, sets, "AND NOT", sub);
    report.compare(sets, "AND count", [
        &mut || sum_over_pairs(&sets.ewah, Bitmap::intersection_len),
        &mut || sum_over_pairs(&sets.croaring, croaring::Bitmap::and_cardinality),
        &mut || sum_over_pairs(&sets.roaring, RoaringBitmap::intersection_len),
    ]);
    compare_union_of_all(report, sets);

    let largest = sets.values.iter().flatten().copied().max().unwrap_or(0);
    let mut random = fastrand::Rng::with_seed(1);
    let probes: Vec<u32> = (0..PROBES).map(|_| random.u32(..=largest)).collect();
    report.compare(sets, "contains", [
        &mut || count_hits(&sets.ewah, &probes, |set, probe| set.contains(probe.into())),
        &mut || count_hits(&sets.croaring, &probes, croaring::Bitmap::contains),
        &mut || count_hits(&sets.roaring, &probes, RoaringBitmap::contains),
    ]);

    report.compare(sets, "iterate", [
        &mut || sets.ewah.iter().fold(0, |digest, set| set.iter().fold(digest, mix)),
        &mut || sets.croaring.iter().fold(0, mix_croaring),
        &mut || sets.roaring.iter().fold(0, |digest, set| set.iter().map(u64::from).fold(digest, mix)),
    ]);

    let sum_over_values = |job: &dyn Fn(&[u32]) -> Option<u64>| -> u64 {
        sets.values.iter().filter_map(|values| job(values)).sum()
    };
    report.compare(sets, "build", [
        &mut || sum_over_values(&|values| black_box(build_ewah(values)).max()),
        &mut || sum_over_values(&|values| black_box(build_croaring(values)).maximum().map(u64::from)),
        &mut || sum_over_values(&|values| black_box(build_roaring(values)).max().map(u64::from)),
    ]);
}

/// CRoaring has two ways to do this, and gets the one that is faster on these sets.
fn compare_union_of_all(report: &mut Report, sets: &Sets) {
    type Union = fn(&[&croaring::Bitmap]) -> croaring::Bitmap;
    let operands: Vec<_> = sets.croaring.iter().collect();
    let ways: [Union; 2] = [croaring::Bitmap::fast_or, croaring::Bitmap::fast_or_heap];
    let time = |way: &Union| {
        let start = Instant::now();
        black_box(way(&operands));
        start.elapsed()
    };
    let fastest = ways.iter().min_by_key(|way| (0..3).map(|_| time(way)).min()).expect("two ways");
    let ours = Bitmap::union_all(&sets.ewah);
    assert!(ours.iter().eq(fastest(&operands).iter().map(u64::from)), "the unions differ");
    report.compare(
        sets,
        "union of all",
        [
            &mut || Bitmap::union_all(&sets.ewah).len(),
            &mut || fastest(&operands).cardinality(),
            &mut || sets.roaring.iter().union().len(),
        ],
    );
}

fn count_hits<T>(sets: &[T], probes: &[u32], contains: impl Fn(&T, u32) -> bool) -> u64 {
    let hits = |set| probes.iter().filter(|&&probe| contains(set, probe)).count() as u64;
    sets.iter().map(hits).sum()
}

/// Depends on the order of the members, so that no side can sum a run by formula.
fn mix(digest: u64, member: u64) -> u64 {
    digest.rotate_left(1) ^ member
}

/// Reading in batches is CRoaring's fastest way to iterate.
fn mix_croaring(mut digest: u64, set: &croaring::Bitmap) -> u64 {
    let (mut members, mut batch) = (set.iter(), [0; 256]);
    while let read @ 1.. = members.next_many(&mut batch) {
        digest = batch[..read].iter().copied().map(u64::from).fold(digest, mix);
    }
    digest
}

/// The size of a set in canonical EWAH, where every clean word is in a run.
fn canonical_bytes(values: &[u32]) -> usize {
    let mut words = BTreeMap::<u32, u64>::new();
    for value in values {
        *words.entry(value / 64).or_default() |= 1 << (value % 64);
    }
    let (mut stored, mut end, mut after_ones) = (0, 0, false);
    for (word, bits) in words {
        let (gap, ones) = (word > end, bits == u64::MAX);
        let zeros_marker = gap || (stored == 0 && !ones);
        let extends_run = ones && after_ones && !gap;
        stored += usize::from(zeros_marker) + usize::from(!extends_run);
        (end, after_ones) = (word + 1, ones);
    }
    stored.max(1) * 8
}

/// Our bytes as a multiple of canonical EWAH's and of Roaring's.
fn size_ratios(sets: &Sets) -> [f64; 2] {
    let ours: usize = sets.ewah.iter().map(Bitmap::size_in_bytes).sum();
    let canonical: usize = sets.values.iter().map(|values| canonical_bytes(values)).sum();
    let roaring: usize = sets.roaring.iter().map(RoaringBitmap::serialized_size).sum();
    [canonical, roaring].map(|theirs| ours as f64 / theirs as f64)
}

/// The entries of a folder, with numbered names in numeric order.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries =
        fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut paths: Vec<PathBuf> =
        entries.map(|entry| entry.expect("a readable folder").path()).collect();
    paths.sort_by_key(|path| (path.as_os_str().len(), path.clone()));
    paths
}

fn read_values(path: &Path) -> Vec<u32> {
    let text =
        fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let numbers = text.split(',').map(str::trim).filter(|number| !number.is_empty());
    let mut values: Vec<u32> = numbers.map(|number| number.parse().expect("an integer")).collect();
    values.sort_unstable();
    values.dedup();
    values
}

/// 100 sets that alternate between gaps and runs of random lengths up to the given ones.
fn generate(universe: u32, longest_gap: u32, longest_run: u32) -> Vec<Vec<u32>> {
    let mut random = fastrand::Rng::with_seed(longest_gap.into());
    let set = |_| {
        let (mut values, mut start) = (Vec::new(), random.u32(..longest_gap));
        while start < universe {
            let end = start + random.u32(1..=longest_run);
            values.extend(start..end);
            start = end + random.u32(1..=longest_gap);
        }
        values
    };
    (0..100).map(set).collect()
}

fn data_sets(bench: &Bench) -> Vec<Sets> {
    let Some(folder) = std::env::var_os("EWAH_BENCH_DATA") else {
        return vec![
            Sets::new("dense".into(), generate(200_000, 10, 1)),
            Sets::new("runs".into(), generate(1_000_000, 20_000, 2_000)),
            Sets::new("sparse".into(), generate(10_000_000, 20_000, 1)),
        ];
    };
    let read = |folder: PathBuf| {
        let name = folder.file_name()?.to_string_lossy().into_owned();
        let values = || entries(&folder).iter().map(|file| read_values(file)).collect();
        (folder.is_dir() && bench.wants(&name)).then(|| Sets::new(name, values()))
    };
    let folders = entries(Path::new(&folder));
    assert!(
        folders.iter().any(|path| path.is_dir()),
        "unpack the data sets in {}",
        folder.display()
    );
    folders.into_iter().filter_map(read).collect()
}

fn print_row(name: &str, ratios: &[f64]) {
    let cells: String = ratios.iter().map(|ratio| format!(" {ratio:.2} |")).collect();
    println!("| {name} |{cells} **{:.2}** |", geometric_mean(ratios));
}

fn main() {
    let mut report = Report { bench: Bench::from_args(), ratios: Vec::new() };
    let data = data_sets(&report.bench);
    report.bench.heading("Whole data set", &SIDES);
    for sets in &data {
        measure(&mut report, sets);
    }
    if report.ratios.is_empty() {
        return;
    }
    let names: String = data.iter().map(|sets| format!(" {} |", sets.name)).collect();
    println!(
        "\n| Speed vs CRoaring |{names} Geometric mean |\n|---|{}",
        "--:|".repeat(data.len() + 1)
    );
    for (job, ratios) in &report.ratios {
        print_row(job, ratios);
    }
    let (canonical, roaring): (Vec<_>, Vec<_>) =
        data.iter().map(|sets| size_ratios(sets).into()).unzip();
    print_row("*bytes vs canonical EWAH*", &canonical);
    print_row("*bytes vs Roaring*", &roaring);
}
