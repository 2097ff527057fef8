//! Our side of `realistic.py`, which runs it.
//!
//! `csv FILE ROWS` writes the realistic table. `ask INDEX ID [JOB]` prints, as JSON, each job's answer
//! and its time on one thread. Every job starts from its query's text.

use std::error::Error;
use std::fs::File;
use std::hint::black_box;
use std::io::{BufWriter, Write};
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use ewah::index::{Facet, FacetRow, Listing, Portrait, PortraitLine, Step};
use ewah::{Date, Id, TagIndex, Threads, Time};
use serde_json::{Map, Value as Json, json};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const AUDIENCE: &str = "sex = f AND age BETWEEN 25 AND 44";
const EQUALITIES: &str = "city = city3 AND country = country1 AND sex = f";
const RANGES: &str =
    "spend BETWEEN 100 AND 2000 AND seen >= 2026-06-01T00:00:00Z AND joined < 2024-01-01";

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match &Vec::from_iter(args.iter().map(String::as_str))[..] {
        ["csv", path, rows] => write_csv(path, rows.parse()?),
        ["ask", path, id, only @ ..] => {
            let index = TagIndex::open(path)?;
            Threads::new(NonZeroUsize::MIN)?.run(|| ask(&index, id, only))
        }
        _ => {
            eprintln!("Run `python3 benches/realistic.py` for this benchmark.");
            Ok(())
        }
    }
}

/// SplitMix64, so that the table is the same everywhere.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound as u64) as usize
    }

    fn fraction(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// From 1 to `count`, where `i` has a weight of about `1 / i`.
    fn skewed(&mut self, count: u32) -> u32 {
        (f64::from(count + 1).powf(self.fraction()) as u32).min(count)
    }

    fn name(&mut self) -> String {
        let mut name = String::new();
        for _ in 0..2 + self.below(2) {
            name.push(char::from(b"bdfghjklmnprstvw"[self.below(16)]));
            name.push(char::from(b"aeiou"[self.below(5)]));
        }
        name
    }
}

fn write_csv(path: &str, rows: u64) -> Result<()> {
    const HOSTS: [&str; 4] = ["example.com", "example.org", "mail.example.net", "post.example"];
    let mut random = Random(1);
    let names = Vec::from_iter((0..20_000).map(|_| random.name()));
    let first_day = "2019-01-01".parse::<Date>()?.unix_days();
    let first_instant = "2026-01-01T00:00:00Z".parse::<Time>()?.unix_micros();
    let mut out = BufWriter::new(File::create(path)?);
    writeln!(out, "id,email,city,country,sex,vip,age,spend,joined,seen")?;
    for row in 0..rows {
        let id = random.next() >> 2;
        let (given, family) = (&names[random.below(2000)], &names[random.below(names.len())]);
        // The multiplier has no factor in common with the modulus, so no number comes twice.
        let number = u128::from(row) * 2_654_435_761 % u128::from(rows);
        write!(out, "{id},{given}.{family}{number}@{}", HOSTS[random.below(HOSTS.len())])?;
        write!(out, ",city{},country{}", random.skewed(300), random.skewed(30))?;
        let (sex, vip) = (["f", "m"][random.below(2)], random.below(10) == 0);
        let cents = (100.0 * 5000_f64.powf(random.fraction())) as u32;
        write!(out, ",{sex},{vip},{},{}.{:02}", 18 + random.below(63), cents / 100, cents % 100)?;
        let joined = Date::from_unix_days(first_day + random.below(2700) as i64);
        let seen =
            Time::from_unix_micros(first_instant + random.below(30_000_000) as i64 * 1_000_000);
        writeln!(out, ",{},{}", joined.ok_or("no such day")?, seen.ok_or("no such time")?)?;
    }
    Ok(out.flush()?)
}

/// The jobs that are asked for, with their answers as lists of rows of text.
struct Jobs<'a> {
    only: &'a [&'a str],
    results: Map<String, Json>,
}

impl Jobs<'_> {
    /// Takes the median of the runs that fit a second, and of at least five, after a first one.
    fn measure<T>(
        &mut self,
        name: &str,
        job: impl Fn() -> Result<T>,
        as_rows: impl Fn(T) -> Vec<Vec<String>>,
    ) -> Result<()> {
        if !self.only.is_empty() && !self.only.contains(&name) {
            return Ok(());
        }
        let (answer, began, mut times) = (job()?, Instant::now(), Vec::new());
        while times.len() < 5 || began.elapsed() < Duration::from_secs(1) {
            let start = Instant::now();
            black_box(job()?);
            times.push(start.elapsed());
        }
        times.sort_unstable();
        let seconds = times[times.len() / 2].as_secs_f64();
        self.results.insert(name.into(), json!({ "seconds": seconds, "answer": as_rows(answer) }));
        Ok(())
    }
}

fn ask(index: &TagIndex, id: &str, only: &[&str]) -> Result<()> {
    let mut jobs = Jobs { only, results: Map::new() };
    for (name, query) in [("equalities", EQUALITIES), ("ranges", RANGES)] {
        jobs.measure(name, || Ok(index.select(query)?.count()), |it| vec![vec![it.to_string()]])?;
    }
    let facet_rows = |rows: Vec<FacetRow>| {
        let texts = |row: FacetRow| {
            row.bins.iter().map(ToString::to_string).chain([row.count.to_string()]).collect()
        };
        rows.into_iter().map(texts).collect()
    };
    for (name, facet) in [
        ("facet", Facet::by(["city"])),
        ("cross", Facet::by(["country", "city"])),
        ("histogram", Facet::by(["spend"]).step(100)),
        ("months", Facet::by(["joined"]).step(Step::Month)),
    ] {
        let job =
            || Ok(index.select(AUDIENCE)?.facet(&facet)?.collect::<std::result::Result<_, _>>()?);
        jobs.measure(name, job, facet_rows)?;
    }
    jobs.measure(
        "stats",
        || Ok(index.select(AUDIENCE)?.stats("spend")?),
        |stats| {
            let values = [stats.sum, stats.min, stats.max, stats.p50, stats.p90, stats.p99];
            let texts = values.into_iter().flatten().map(|value| value.to_string());
            vec![[stats.count.to_string()].into_iter().chain(texts).collect()]
        },
    )?;
    for (name, listing) in [("top", Listing::new().by("spend").limit(100)), ("ids", Listing::new())]
    {
        let job = || {
            let mut numbers = Vec::new();
            for id in index.select(AUDIENCE)?.list(&listing)? {
                numbers.push(id?.as_u64().ok_or("an id is text")?);
            }
            Ok(numbers)
        };
        jobs.measure(name, job, |ids| ids.iter().map(|id| vec![id.to_string()]).collect())?;
    }
    jobs.measure(
        "profile",
        || Ok(index.profile(Id::from(id))?.ok_or("no such profile")?),
        |profile| vec![profile.entries.iter().map(|entry| entry.values[0].to_string()).collect()],
    )?;
    jobs.measure(
        "portrait",
        || Ok(index.select(AUDIENCE)?.portrait(&Portrait::new().top(usize::MAX))?),
        |lines| {
            let texts = |line: PortraitLine| {
                vec![line.condition.to_string(), line.count.to_string(), line.lift.to_string()]
            };
            lines.into_iter().map(texts).collect()
        },
    )?;
    println!("{}", Json::Object(jobs.results));
    Ok(())
}
