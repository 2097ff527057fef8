use ewah::FileKind;

use crate::failure::Result;
use crate::index_file;
use crate::input::Input;
use crate::output::{Output, counted};

/// Check every byte of an index or a bitmap file
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah verify profiles.ewi")]
pub struct Verify {
    /// An index, or a bitmap in the ewah format
    file: Input,
}

impl Verify {
    pub fn run(self, output: &mut Output) -> Result {
        let file = index_file::open(&self.file)?;
        let contents = if file.kind == Some(FileKind::Bitmap) {
            counted(file.bitmap()?.len(), "member")
        } else {
            let index = file.index()?;
            index.verify()?;
            counted(index.len(), "profile")
        };
        output.text(format_args!("{}: ok, {contents}", self.file))
    }
}
