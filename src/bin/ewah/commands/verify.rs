use crate::failure::Result;
use crate::index_file;
use crate::input::Input;
use crate::output::{Output, counted};

/// Check every byte of an index
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah verify profiles.ewi")]
pub struct Verify {
    /// The index
    file: Input,
}

impl Verify {
    pub fn run(self, output: &mut Output) -> Result {
        let index = index_file::open(&self.file)?;
        index.verify()?;
        output.text(format_args!("{}: ok, {}", self.file, counted(index.len(), "profile")))
    }
}
