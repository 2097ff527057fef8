//! The `ewah` command: arguments in, one library call, output out.

mod audience;
mod commands;
mod destination;
mod event_audience;
mod failure;
mod flags;
mod index_file;
mod input;
mod input_options;
mod job;
mod listing;
mod names;
mod output;
mod panics;
mod progress;
mod quantities;
mod row_output;
mod saving;
mod signals;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::Parser;
use ewah::Threads;

use commands::Command;
use failure::Failure;
use output::{Output, OutputOptions};

/// Filter profiles by tags and attributes, with compressed bitmaps
#[derive(Parser)]
#[command(
    version,
    after_help = "\
Example:
  ewah build profiles.csv --id id -o profiles.ewi
  ewah count profiles.ewi 'programmer AND glasses AND hair = long'"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    output: OutputOptions,
    /// Work on at most N threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = quantities::from_one, help_heading = "Global options")]
    threads: Option<NonZeroUsize>,
}

fn main() -> ExitCode {
    if cfg!(feature = "parquet") { panics::report_uncaught(run) } else { run() }
}

fn run() -> ExitCode {
    let Arguments { command, output, threads } = Arguments::parse();
    let mut output = Output::stdout(&output);
    let outcome = match threads.map(Threads::new) {
        None => command.run(&mut output),
        Some(Ok(threads)) => threads.run(|| command.run(&mut output)),
        Some(Err(error)) => Err(Failure::Threads(error)),
    };
    // Answers given before a failure still count.
    let flushed = output.flush();
    outcome.and(flushed).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
