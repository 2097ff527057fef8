//! Times jobs for the scripts that compare them with databases.

use std::hint::black_box;
use std::time::{Duration, Instant};

use serde_json::{Map, Value as Json, json};

use crate::Result;

/// The jobs that are asked for, with their answers as lists of rows of text.
pub struct Jobs<'a> {
    only: &'a [&'a str],
    results: Map<String, Json>,
    is_brief: bool,
}

impl<'a> Jobs<'a> {
    /// All jobs are run if `only` is empty.
    pub fn new(only: &'a [&'a str]) -> Self {
        Self { only, results: Map::new(), is_brief: false }
    }

    /// Runs each job for only 20 ms and leaves out its answer, so that two sides can take many turns.
    #[allow(dead_code, reason = "only one driver takes turns")]
    pub fn brief(self) -> Self {
        Self { is_brief: true, ..self }
    }

    pub fn print(self) {
        println!("{}", Json::Object(self.results));
    }

    /// Takes the median of the runs that fit a second, and of at least five, after a first one.
    pub fn measure<T>(
        &mut self,
        name: &str,
        job: impl Fn() -> Result<T>,
        as_rows: impl Fn(T) -> Vec<Vec<String>>,
    ) -> Result<()> {
        if !self.only.is_empty() && !self.only.contains(&name) {
            return Ok(());
        }
        let length = Duration::from_millis(if self.is_brief { 20 } else { 1000 });
        let answer = Some(job()?).filter(|_| !self.is_brief);
        let (began, mut times) = (Instant::now(), Vec::new());
        while times.len() < 5 || began.elapsed() < length {
            let start = Instant::now();
            black_box(job()?);
            times.push(start.elapsed());
        }
        times.sort_unstable();
        let seconds = times[times.len() / 2].as_secs_f64();
        self.results
            .insert(name.into(), json!({ "seconds": seconds, "answer": answer.map(as_rows) }));
        Ok(())
    }
}
