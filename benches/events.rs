//! Our side of `events.py`, which runs it.
//!
//! `csv FILE EVENTS FIRST END SHAPE` writes those days of a log that has `EVENTS` in 90 days. With the
//! shape `half`, one profile has half of them. `ask INDEX [JOB]` prints, as JSON, each job's answer and
//! its time on one thread. Every job starts from its query's text.

mod jobs;

use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::num::NonZeroUsize;
use std::ops::Range;
use std::time::Duration;

use ewah::index::{Cohorts, Funnel, Retention, SelectOptions, Step};
use ewah::{TagIndex, Threads, Time};
use jobs::Jobs;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const DAY: u64 = 86_400;
const RECENT: &str = "event = kind4 AND time IN LAST 30 DAYS";

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match &Vec::from_iter(args.iter().map(String::as_str))[..] {
        ["csv", path, events, first, end, shape] => {
            let out = BufWriter::new(File::create(path)?);
            write_csv(out, events.parse()?, first.parse()?..end.parse()?, *shape == "half")
        }
        ["ask", path, only @ ..] => {
            let index = TagIndex::open(path)?;
            Threads::new(NonZeroUsize::MIN)?.run(|| ask(&index, only))
        }
        _ => {
            eprintln!("Run `python3 benches/events.py` for this benchmark.");
            Ok(())
        }
    }
}

fn write_csv(mut out: impl Write, events: u64, days: Range<u64>, has_giant: bool) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let ids = Vec::from_iter((0..(events * 3).div_ceil(28)).map(|_| random.u64(..1 << 62)));
    // Kind `i` has a weight of `1 / i`.
    let mut kinds = Vec::new();
    for kind in 1..=20 {
        kinds.extend(std::iter::repeat_n(kind, 10_000 / kind));
    }
    let start = "2026-01-05T00:00:00Z".parse::<Time>()?.unix_micros();
    random.seed(days.start + 2);
    writeln!(out, "user,time,event,amount")?;
    for event in (days.start * events).div_ceil(90)..(days.end * events).div_ceil(90) {
        // Squaring gives the first profiles thousands of events, and most a handful.
        let rank = if has_giant && random.bool() { 0.0 } else { random.f64().powi(2) };
        let id = ids[(rank * ids.len() as f64) as usize];
        let second = (event * 90 * DAY / events) as i64;
        let time = Time::from_unix_micros(start + second * 1_000_000).ok_or("no such time")?;
        let kind = kinds[random.usize(..kinds.len())];
        let cents = (100.0 * 1000_f64.powf(random.f64())) as u32;
        writeln!(out, "{id},{time},kind{kind},{}.{:02}", cents / 100, cents % 100)?;
    }
    Ok(out.flush()?)
}

fn ask(index: &TagIndex, only: &[&str]) -> Result<()> {
    let mut jobs = Jobs::new(only);
    let options = SelectOptions::default().as_of("2026-04-04".parse()?);
    for (name, query) in [
        ("did", format!("DID({RECENT})")),
        ("count", format!("COUNT({RECENT}) >= 3")),
        ("sum", format!("SUM(amount WHERE {RECENT}) >= 500")),
    ] {
        let job = || Ok(index.select_with(&query, &options)?.count());
        jobs.measure(name, job, |count| vec![vec![count.to_string()]])?;
    }
    let funnel = || {
        let steps = ["event = kind1", "event = kind2", "event = kind3"];
        let funnel = Funnel::new(steps, Duration::from_secs(7 * DAY))?;
        Ok(index.select("*")?.funnel(&funnel)?.remove(0).reached)
    };
    jobs.measure("funnel", funnel, |reached| {
        (1..).zip(reached).map(|(step, count)| vec![format!("{step}"), count.to_string()]).collect()
    })?;
    let retention = || Ok(index.select("*")?.retention(&Retention::by(Step::Week))?);
    jobs.measure("retention", retention, cells)?;
    jobs.print();
    Ok(())
}

/// The cohort, the number of weeks since, and the profiles, for each cell that has any.
fn cells(cohorts: Cohorts) -> Vec<Vec<String>> {
    let mut cells = Vec::new();
    for cohort in cohorts.rows {
        for (weeks, count) in [cohort.size].into_iter().chain(cohort.returned).enumerate() {
            if count > 0 {
                cells.push(vec![cohort.period.to_string(), weeks.to_string(), count.to_string()]);
            }
        }
    }
    cells
}
