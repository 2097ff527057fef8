//! Our side of `realistic.py`, which runs it.
//!
//! `csv FILE ROWS` writes the realistic table. `ask INDEX ID [JOB]` prints, as JSON, each job's answer
//! and its time on one thread. `turns INDEX ID` briefly times the job that each line of input names.
//! Every job starts from its query's text.

mod jobs;
mod table;

use std::error::Error;
use std::fs::File;
use std::io::BufWriter;
use std::num::NonZeroUsize;

use ewah::index::{Facet, FacetRow, Listing, Portrait, PortraitLine, Step};
use ewah::{Id, TagIndex, Threads};
use jobs::Jobs;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const AUDIENCE: &str = "sex = f AND age BETWEEN 25 AND 44";
const EQUALITIES: &str = "city = city3 AND country = country1 AND sex = f";
const RANGES: &str =
    "spend BETWEEN 100 AND 2000 AND seen >= 2026-06-01T00:00:00Z AND joined < 2024-01-01";

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match &Vec::from_iter(args.iter().map(String::as_str))[..] {
        ["csv", path, rows] => table::write_csv(BufWriter::new(File::create(path)?), rows.parse()?),
        ["ask", path, id, only @ ..] => {
            let index = TagIndex::open(path)?;
            Threads::new(NonZeroUsize::MIN)?.run(|| ask(&index, id, Jobs::new(only)))
        }
        ["turns", path, id] => {
            let (index, thread) = (TagIndex::open(path)?, Threads::new(NonZeroUsize::MIN)?);
            for name in std::io::stdin().lines() {
                let name = name?;
                thread.run(|| ask(&index, id, Jobs::new(&[&name]).brief()))?;
            }
            Ok(())
        }
        _ => {
            eprintln!("Run `python3 benches/realistic.py` for this benchmark.");
            Ok(())
        }
    }
}

fn ask(index: &TagIndex, id: &str, mut jobs: Jobs) -> Result<()> {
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
    jobs.print();
    Ok(())
}
