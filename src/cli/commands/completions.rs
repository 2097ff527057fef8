use std::io::Write;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::Arguments;
use crate::cli::failure::{Failure, Result};
use crate::cli::output::Output;

/// Print a script that completes commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah completions bash > ~/.local/share/bash-completion/completions/ewah")]
pub struct Completions {
    /// The shell that will read the script
    shell: Shell,
}

impl Completions {
    pub fn run(self, output: &mut Output) -> Result {
        // Into memory first, since the generator panics if its writer fails.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "ewah", &mut script);
        output.verbatim()?.write_all(&script).map_err(Failure::Write)
    }
}
