use std::num::NonZeroUsize;

use crate::cli::failure::Result;
use crate::cli::input::Input;
use crate::cli::job::{self, JobOptions};
use crate::cli::output::{self, Output, counted};
use crate::cli::quantities;

/// Find the most frequent lines or fields of files of any size, exactly
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah top access.log.gz --field 1 -k 20")]
pub struct Top {
    /// Text files, which may be gzip or zstd; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<Input>,
    /// How many to print
    #[arg(short, default_value_t = 10)]
    k: usize,
    /// Count the Nth blank-separated field of each line, from 1
    #[arg(long, value_name = "N", value_parser = quantities::from_one)]
    field: Option<NonZeroUsize>,
    #[command(flatten)]
    job: JobOptions,
}

impl Top {
    pub fn run(self, output: &mut Output) -> Result {
        let sources = job::sources(&self.files)?;
        let (top, summary) = self.job.run(output, |job, _| match self.field {
            Some(field) => job.top_fields(sources, field, self.k),
            None => job.top(sources, self.k),
        })?;
        if let (Some(field), skipped @ 1..) = (self.field, summary.skipped_lines) {
            let lines = counted(skipped, "line");
            output::note(format_args!("warning: skipped {lines} without a field {field}"));
        }
        output.counted_lines(top.into_iter().map(|frequent| (frequent.count, frequent.text)))
    }
}
