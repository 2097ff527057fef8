use crate::cli::failure::{Result, Usage};
use crate::cli::input::Input;
use crate::cli::job::{self, JobOptions};
use crate::cli::output::Output;

/// Print the distinct lines that occur so many times in files of any size, in no fixed order
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah occurs numbers.txt --ints --max 1")]
pub struct Occurs {
    /// Text files, which may be gzip or zstd; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<Input>,
    /// At least N times [default: 1]
    #[arg(long, value_name = "N")]
    min: Option<u64>,
    /// At most N times [default: no limit]
    #[arg(long, value_name = "N")]
    max: Option<u64>,
    /// Read each line as a 64-bit integer, and print in ascending order
    #[arg(long)]
    ints: bool,
    #[command(flatten)]
    job: JobOptions,
}

impl Occurs {
    pub fn run(self, output: &mut Output) -> Result {
        let (min, max) = (self.min.unwrap_or(0), self.max.unwrap_or(u64::MAX));
        if min > max {
            return Err(Usage::MinOverMax { min, max }.into());
        }
        let sources = job::sources(&self.files)?;
        self.job.run(output, |job, mut answers| match self.ints {
            true => job.occurs_ints(sources, min..=max, |integer| answers.integer(integer)),
            false => job.occurs(sources, min..=max, |line| answers.line(line)),
        })?;
        job::header_if_empty(self.ints, output)
    }
}
