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
            let times = median_seconds(sides);
            let ratios: Vec<f64> = times[1..].iter().map(|peer| peer / times[0]).collect();
            let each = |seconds: f64| show_seconds(seconds / items as f64);
            let peers = times[1..].iter().zip(&ratios);
            let peers: String =
                peers.map(|(&time, ratio)| format!(" {} | {ratio:.2}x |", each(time))).collect();
            println!("| {name} | {} |{peers}", each(times[0]));
            return Some(ratios);
        };
        let mut group = criterion.benchmark_group(name);
        for (side, job) in sides {
            group.bench_function(*side, |bencher| bencher.iter(&mut **job));
        }
        None
    }
}

/// Takes turns, so that a slow moment of the machine falls on every side alike.
pub fn median_seconds(sides: &mut [Side<'_>]) -> Vec<f64> {
    const ROUNDS: usize = 5;
    const SHORTEST_SAMPLE: Duration = Duration::from_millis(8);
    let mut samples = vec![Vec::new(); sides.len()];
    for _ in 0..ROUNDS {
        for ((_, job), samples) in sides.iter_mut().zip(&mut samples) {
            let (start, mut calls) = (Instant::now(), 0);
            while start.elapsed() < SHORTEST_SAMPLE {
                black_box(job());
                calls += 1;
            }
            samples.push(start.elapsed().as_secs_f64() / f64::from(calls));
        }
    }
    let median = |mut samples: Vec<f64>| {
        samples.sort_by(f64::total_cmp);
        samples[ROUNDS / 2]
    };
    samples.into_iter().map(median).collect()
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
