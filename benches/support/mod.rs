//! Times one job on several implementations, after checking that they agree.
//!
//! `cargo bench --bench NAME` measures with criterion. With `-- --table [FILTER]` the sides take
//! turns for a moment instead, and a Markdown table of ratios is printed.

// Each benchmark uses its own part of this module.
#![allow(dead_code)]

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::Criterion;

/// One implementation of a job. It returns a digest of its answer, such as a count.
pub type Side<'a> = (&'a str, &'a mut dyn FnMut() -> u64);

/// One implementation of a list of jobs. It takes a job's index, and returns a digest of its answer.
pub type ListSide<'a> = (&'a str, &'a mut dyn FnMut(usize) -> u64);

const ROUNDS: usize = 5;

pub enum Bench {
    Criterion(Box<Criterion>),
    Table { filter: String },
}

impl Bench {
    pub fn from_args() -> Self {
        let mut args = std::env::args().skip(1).filter(|arg| arg != "--bench");
        if args.next().is_some_and(|arg| arg == "--table") {
            println!("Vector instructions: {}", ewah::InstructionSet::in_use());
            Self::Table { filter: args.next().unwrap_or_default() }
        } else {
            Self::Criterion(Box::new(Criterion::default().sample_size(10).configure_from_args()))
        }
    }

    /// Whether the cases under `name` will run, so that setting up the others can be skipped.
    pub fn wants(&self, name: &str) -> bool {
        match self {
            Self::Criterion(_) => true,
            Self::Table { filter } => name.contains(filter.as_str()) || filter.starts_with(name),
        }
    }

    /// Whether tables are printed. Some measurements suit only those.
    pub fn is_table(&self) -> bool {
        matches!(self, Self::Table { .. })
    }

    /// Starts a table whose cases have these sides, ours first.
    pub fn heading(&self, title: &str, sides: &[&str]) {
        if let Self::Table { .. } = self {
            let peers: String =
                sides[1..].iter().map(|peer| format!(" {peer} | vs {peer} |")).collect();
            println!("\n| {title} | {} |{peers}", sides[0]);
            println!("|---|{}", "--:|".repeat(sides.len() * 2 - 1));
        }
    }

    /// Measures a case, ours first. In a table, returns our speed as a multiple of each peer's.
    pub fn compare(&mut self, name: &str, sides: &mut [Side<'_>]) -> Option<Vec<f64>> {
        self.compare_each(name, 1, sides)
    }

    /// As [`compare`](Self::compare), where one call does `items` jobs and a table shows one job's time.
    pub fn compare_each(
        &mut self,
        name: &str,
        items: usize,
        sides: &mut [Side<'_>],
    ) -> Option<Vec<f64>> {
        if !self.wants(name) {
            return None;
        }
        let ours = sides[0].1();
        for (peer, job) in &mut sides[1..] {
            assert_eq!(job(), ours, "{peer} disagrees on {name}");
        }
        let Self::Criterion(criterion) = self else {
            let times = median_seconds(sides).into_iter().map(|seconds| seconds / items as f64);
            return Some(print_row(name, &Vec::from_iter(times)));
        };
        let mut group = criterion.benchmark_group(name);
        for (side, job) in sides {
            group.bench_function(*side, |bencher| bencher.iter(&mut **job));
        }
        None
    }

    /// Measures a list of `jobs` as a whole and in parts, where the parts take the jobs in turn.
    ///
    /// A part is timed while the whole list runs. Repeated alone, it would find more of its data in
    /// the cache, and the parts would not add up to the whole.
    pub fn compare_parts(
        &mut self,
        whole: &str,
        parts: &[String],
        jobs: usize,
        sides: &mut [ListSide<'_>],
    ) {
        assert!(jobs.is_multiple_of(parts.len()), "the parts of {whole} differ in size");
        if !self.wants(whole) && !parts.iter().any(|part| self.wants(part)) {
            return;
        }
        for job in 0..jobs {
            let ours = sides[0].1(job);
            for (peer, run) in &mut sides[1..] {
                assert_eq!(run(job), ours, "{peer} disagrees on job {job} of {whole}");
            }
        }
        let Self::Criterion(criterion) = self else {
            let times = median_parts(parts.len(), jobs, sides);
            let means = times.iter().map(|parts| parts.iter().sum::<f64>() / jobs as f64);
            print_row(whole, &Vec::from_iter(means));
            for (part, name) in parts.iter().enumerate() {
                let means = times.iter().map(|side| side[part] / (jobs / parts.len()) as f64);
                print_row(name, &Vec::from_iter(means));
            }
            return;
        };
        for (side, run) in sides {
            criterion.benchmark_group(whole).bench_function(*side, |bencher| {
                bencher.iter(|| (0..jobs).map(&mut **run).sum::<u64>());
            });
            for (part, name) in parts.iter().enumerate() {
                criterion.benchmark_group(name).bench_function(*side, |bencher| {
                    bencher.iter_custom(|passes| {
                        let seconds = (0..passes).map(|_| time_parts(parts.len(), jobs, run)[part]);
                        Duration::from_secs_f64(seconds.sum())
                    });
                });
            }
        }
    }
}

/// Prints each side's time, ours first, and returns our speed as a multiple of each peer's.
fn print_row(name: &str, times: &[f64]) -> Vec<f64> {
    let ratios: Vec<f64> = times[1..].iter().map(|peer| peer / times[0]).collect();
    let peers = times[1..].iter().zip(&ratios);
    let peers: String =
        peers.map(|(&time, ratio)| format!(" {} | {ratio:.2}x |", show_seconds(time))).collect();
    println!("| {name} | {} |{peers}", show_seconds(times[0]));
    ratios
}

/// Runs every job once, and returns the seconds that each part took.
fn time_parts(parts: usize, jobs: usize, run: &mut dyn FnMut(usize) -> u64) -> Vec<f64> {
    let mut seconds = vec![0.0; parts];
    for job in 0..jobs {
        let start = Instant::now();
        black_box(run(job));
        seconds[job % parts] += start.elapsed().as_secs_f64();
    }
    seconds
}

/// For each side, the parts of its median pass. Sides take turns, as in [`median_seconds`].
fn median_parts(parts: usize, jobs: usize, sides: &mut [ListSide<'_>]) -> Vec<Vec<f64>> {
    let mut passes = vec![Vec::new(); sides.len()];
    for _ in 0..ROUNDS {
        for ((_, run), passes) in sides.iter_mut().zip(&mut passes) {
            // The first pass refills the cache after the side before.
            time_parts(parts, jobs, run);
            passes.push(time_parts(parts, jobs, run));
        }
    }
    let median = |mut passes: Vec<Vec<f64>>| {
        passes.sort_by(|a, b| f64::total_cmp(&a.iter().sum(), &b.iter().sum()));
        passes.swap_remove(ROUNDS / 2)
    };
    passes.into_iter().map(median).collect()
}

/// Takes turns, so that a slow moment of the machine falls on every side alike.
pub fn median_seconds(sides: &mut [Side<'_>]) -> Vec<f64> {
    let mut samples = vec![Vec::new(); sides.len()];
    for _ in 0..ROUNDS {
        for ((_, job), samples) in sides.iter_mut().zip(&mut samples) {
            samples.push(sample_seconds(job));
        }
    }
    let median = |mut samples: Vec<f64>| {
        samples.sort_by(f64::total_cmp);
        samples[ROUNDS / 2]
    };
    samples.into_iter().map(median).collect()
}

/// The time of one call, once the cache holds what it can of the job's data.
///
/// The first call refills the cache after the side before. Counting it would favour the faster
/// side, which has more calls to spread that over.
fn sample_seconds(job: &mut dyn FnMut() -> u64) -> f64 {
    const SHORTEST_SAMPLE: Duration = Duration::from_millis(8);
    /// Refilling the cache is lost in a call as long as this.
    const LONG_CALL: Duration = Duration::from_millis(250);
    let start = Instant::now();
    black_box(job());
    if start.elapsed() >= LONG_CALL {
        return start.elapsed().as_secs_f64();
    }
    let (start, mut calls) = (Instant::now(), 0);
    while start.elapsed() < SHORTEST_SAMPLE {
        black_box(job());
        calls += 1;
    }
    start.elapsed().as_secs_f64() / f64::from(calls)
}

pub fn show_seconds(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds >= size).unwrap_or((1e-9, "ns"));
    let value = seconds / size;
    let places = [100.0, 10.0].iter().filter(|&&bound| value < bound).count();
    format!("{value:.places$} {unit}")
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}
