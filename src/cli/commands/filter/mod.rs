//! `ewah filter` and its subcommands.

mod build;
mod change;
mod check;
mod keys;

use ewah::filter::FilterFile;

use crate::cli::failure::{Failure, FilterFailure, Result};
use crate::cli::index_file;
use crate::cli::input::Input;
use crate::cli::output::Output;

/// Build, ask and change Bloom and cuckoo filters
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah filter build nicknames.txt -o nicknames.ewf --rate 0.001
  ewah filter check nicknames.ewf wanted.txt")]
pub struct Filter {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    Build(build::Build),
    Check(check::Check),
    /// Add keys to a filter
    #[command(after_help = "Example:\n  ewah filter add nicknames.ewf new.txt")]
    Add(change::Add),
    /// Remove keys from a counting or cuckoo filter
    #[command(after_help = "\
Remove only keys that were added: removing any other can lose one that was.

Example:
  ewah filter remove nicknames.ewf closed.txt")]
    Remove(change::Remove),
}

impl Filter {
    pub fn run(self, output: &mut Output) -> Result {
        match self.action {
            Action::Build(command) => command.run(),
            Action::Check(command) => command.run(output),
            Action::Add(command) => command.run(),
            Action::Remove(command) => command.run(),
        }
    }
}

fn open(filter: &Input) -> Result<FilterFile> {
    let opened = index_file::open(filter)?;
    if opened.is_data || filter.is_dataset() {
        Err(Failure::at(filter, FilterFailure::NotAFilter))
    } else {
        opened.filter()
    }
}
