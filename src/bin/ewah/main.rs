//! The `ewah` command: arguments in, one library call, output out.

mod audience;
mod commands;
mod failure;
mod index_file;
mod input;
mod input_options;
mod output;
mod progress;

use std::process::ExitCode;

use clap::Parser;

use commands::Command;
use output::Output;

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
}

fn main() -> ExitCode {
    let Arguments { command } = Arguments::parse();
    let mut output = Output::stdout();
    let outcome = command.run(&mut output);
    // Answers given before a failure still count.
    let flushed = output.flush();
    outcome.and(flushed).map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
