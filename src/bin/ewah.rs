//! The `ewah` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    ewah::cli::run(std::env::args_os()).into()
}
