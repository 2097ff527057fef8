//! What `top`, `occurs` and `intersect` share: a budget, a folder, a progress bar and an output.

use std::io;
use std::path::PathBuf;

use ewah::Source;
use ewah::bulk::{BulkError, Job};

use crate::cli::failure::{Failure, Result};
use crate::cli::input::Input;
use crate::cli::output::Output;
use crate::cli::progress::JobBar;
use crate::cli::quantities;

const LINE_KEY: &str = "text";
const INTEGER_KEY: &str = "value";

#[derive(clap::Args)]
pub struct JobOptions {
    /// The memory to work in, such as 256M
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = quantities::size)]
    memory: u64,
    /// The folder for what does not fit in memory [default: the system's temporary folder]
    #[arg(long, value_name = "FOLDER")]
    temp_dir: Option<PathBuf>,
}

impl JobOptions {
    /// Gives `run` a job that shows its progress, and somewhere to print its answers.
    pub fn run<T>(
        self,
        output: &mut Output,
        run: impl FnOnce(Job<'static>, Answers<'_>) -> std::result::Result<T, BulkError>,
    ) -> Result<T> {
        let bar = JobBar::new();
        let mut job = Job::new().memory(self.memory).on_progress(bar.report());
        if let Some(folder) = self.temp_dir {
            job = job.temp_dir(folder);
        }
        Ok(run(job, Answers { output, bar: &bar })?)
    }
}

pub struct Answers<'a> {
    output: &'a mut Output,
    pub bar: &'a JobBar,
}

impl Answers<'_> {
    pub fn line(&mut self, line: &[u8]) -> io::Result<()> {
        self.print(|output| output.bytes(LINE_KEY, line))
    }

    pub fn integer(&mut self, integer: i128) -> io::Result<()> {
        self.print(|output| output.integer(INTEGER_KEY, integer))
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.output.flush().map_err(into_io)
    }

    #[inline]
    fn print(&mut self, print: impl FnOnce(&mut Output) -> Result) -> io::Result<()> {
        // The answers and the bar would write over each other.
        if self.output.is_terminal() {
            self.bar.hide();
        }
        print(self.output).map_err(into_io)
    }
}

/// CSV has a header even if no answer has brought one.
pub fn header_if_empty(of_integers: bool, output: &mut Output) -> Result {
    output.header(&[if of_integers { INTEGER_KEY } else { LINE_KEY }])
}

fn into_io(failure: Failure) -> io::Error {
    match failure {
        Failure::Write(error) => error,
        failure => io::Error::other(failure),
    }
}

pub fn sources(inputs: &[Input]) -> Result<Vec<Source<'static>>> {
    inputs.iter().map(Input::source).collect()
}
