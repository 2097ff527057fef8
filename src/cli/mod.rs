//! The `ewah` command: arguments in, one library call, output out.
//!
//! It is in the library so that the Python package can install it too. It uses only public items.

mod attempts;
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
mod reread;
mod row_output;
mod saving;
mod signals;

use std::ffi::OsString;
use std::num::NonZeroUsize;

use clap::Parser;
use ewah::Threads;

use commands::Command;
use failure::Failure;
use output::{Output, OutputOptions};

/// Filter profiles by tags and attributes, with compressed bitmaps
#[derive(Parser)]
#[command(
    name = "ewah",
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

/// Runs the command, whose own name is the first argument, and returns its exit status.
///
/// It takes over the process: it handles signals and panics, and exits if the arguments are wrong.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments = Vec::from_iter(arguments);
    panics::report_uncaught(|| execute(Arguments::parse_from(arguments)))
}

fn execute(Arguments { command, output, threads }: Arguments) -> u8 {
    let mut output = Output::stdout(&output);
    let outcome = match threads.map(Threads::new) {
        None => command.run(&mut output),
        Some(Ok(threads)) => threads.run(|| command.run(&mut output)),
        Some(Err(error)) => Err(Failure::Threads(error)),
    };
    // Answers given before a failure still count.
    let flushed = output.flush();
    let status = outcome.and(flushed).map_or_else(Failure::report, |()| 0);
    signals::exit_if_received();
    status
}
