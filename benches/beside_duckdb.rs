//! Our side of `beside_duckdb.py` and `scale.py`, which run it.
//!
//! `csv FILE` writes the profile workload. `ask INDEX` prints, as JSON, the workload's filters
//! and each job's answers and time. `expect` prints the filters' counts as CRoaring finds them.

mod workloads;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::time::Instant;

use ewah::Value;
use ewah::index::{Facet, Selection};
use serde_json::{Value as Json, json};
use workloads::peers::PeerIndex;
use workloads::{COLUMNS, ProfileQuery, Profiles, map, names, rows};

fn main() -> io::Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match &args[..] {
        [job, path] if job == "csv" => write_csv(path)?,
        [job, path] if job == "ask" => ask(path),
        [job] if job == "expect" => expect(),
        _ => eprintln!("Run `python3 benches/beside_duckdb.py` for this benchmark."),
    }
    Ok(())
}

fn write_csv(path: &str) -> io::Result<()> {
    let (profiles, values) = (Profiles::generate(rows()), names(",v", 300));
    let mut out = BufWriter::new(File::create(path)?);
    writeln!(out, "id,{},age", names("c", COLUMNS.len()).join(","))?;
    for (row, age) in profiles.ages.iter().enumerate() {
        write!(out, "{}", row + 1)?;
        for column in &profiles.columns {
            out.write_all(values[usize::from(column[row])].as_bytes())?;
        }
        writeln!(out, ",{age}")?;
    }
    out.flush()
}

fn expect() {
    let peer = PeerIndex::<croaring::Bitmap>::new(&Profiles::generate(rows()));
    println!("{}", Json::from_iter(ProfileQuery::hundred().iter().map(|query| peer.count(query))));
}

fn ask(path: &str) {
    let index = map(path);
    let filters: Vec<String> = ProfileQuery::hundred().iter().map(ProfileQuery::text).collect();
    let measure = |job: &dyn Fn(Selection) -> Json| {
        let answers = || filters.iter().map(|filter| job(index.select(filter).unwrap())).collect();
        let first: Vec<Json> = answers();
        let mut seconds = [(); 5].map(|()| {
            let start = Instant::now();
            assert_eq!(answers(), first);
            start.elapsed().as_secs_f64() / filters.len() as f64
        });
        seconds.sort_by(f64::total_cmp);
        json!({ "answers": first, "seconds": seconds[2] })
    };
    // Answers take the shape of SQL's: a list of rows.
    let facet = |audience: Selection| {
        let rows = audience.facet(&Facet::by(["c9"])).unwrap().map(Result::unwrap);
        rows.map(|row| json!([row.bins[0].to_string(), row.count])).collect()
    };
    let whole = |sum: Value| sum.to_string().parse::<u64>().unwrap();
    let jobs = json!({
        "count": measure(&|audience| json!([[audience.count()]])),
        "facet": measure(&facet),
        "sum": measure(&|audience| json!([[whole(audience.sum("age").unwrap())]])),
    });
    println!("{}", json!({ "filters": filters, "jobs": jobs }));
}
