use crate::cli::failure::Result;
use crate::cli::input::Input;
use crate::cli::job::{self, JobOptions};
use crate::cli::output::Output;
use crate::cli::quantities;

/// Print the distinct lines that two files of any size share, in no fixed order
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah intersect monday.txt tuesday.txt --memory 256M")]
pub struct Intersect {
    /// A text file, best the smaller one, which may be gzip or zstd; `-` is standard input
    #[arg(value_name = "A")]
    first: Input,
    /// The other file
    #[arg(value_name = "B")]
    second: Input,
    /// Read each line as a 64-bit integer, and print in ascending order
    #[arg(long)]
    ints: bool,
    /// Use no disk: print B's lines as they match a Bloom filter of A, repeats too, and let a
    /// share P of the others through
    #[arg(long, value_name = "P", value_parser = quantities::rate, conflicts_with = "ints")]
    approx: Option<f64>,
    #[command(flatten)]
    job: JobOptions,
}

impl Intersect {
    pub fn run(self, output: &mut Output) -> Result {
        let (first, second) = (self.first.source()?, self.second.source()?);
        self.job.run(output, |job, mut answers| match (self.approx, self.ints) {
            (None, false) => job.intersect(first, second, |line| answers.line(line)).map(drop),
            (None, true) => job.intersect_ints(first, second, |integer| answers.integer(integer)).map(drop),
            (Some(rate), _) => {
                let intersection = job.intersect_approximately(first, second, rate)?;
                if let passes @ 2.. = intersection.passes() {
                    answers.bar.note(format_args!(
                        "note: making {passes} passes over both files, to keep the rate within --memory"
                    ));
                }
                intersection.run(|lines| {
                    lines.iter().try_for_each(|line| answers.line(line))?;
                    answers.flush()
                })
            }
        })?;
        job::header_if_empty(self.ints, output)
    }
}
