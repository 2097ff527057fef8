use ewah::FileKind;
use ewah::ingest::Options;

use crate::cli::failure::Result;
use crate::cli::index_file;
use crate::cli::input::Input;
use crate::cli::output::{Cell, Output, counted};

/// Check every byte of an index, a dataset, a filter or a bitmap file
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah verify profiles.ewi")]
pub struct Verify {
    /// An index, a dataset, a filter, or a bitmap in the ewah format
    file: Input,
}

impl Verify {
    pub fn run(self, output: &mut Output) -> Result {
        let file = index_file::open(&self.file)?;
        let (count, noun, key) = match file.kind {
            Some(FileKind::Bitmap) => (file.bitmap()?.len(), "member", "members"),
            Some(FileKind::Filter) => {
                let filter = file.filter()?;
                filter.verify()?;
                (filter.len(), "key", "keys")
            }
            _ => {
                let profiles = file.index()?.read(|index| {
                    index.verify()?;
                    Options::stored_in(index)?;
                    Options::stored_for_events(index)?;
                    Ok(index.len())
                })?;
                (profiles, "profile", "profiles")
            }
        };
        if output.has_records() {
            let ok = Cell::Value(true.into());
            output.facts([("file", Cell::text(&self.file)), ("ok", ok), (key, count.into())])
        } else {
            output.text(format_args!("{}: ok, {}", self.file, counted(count, noun)))
        }
    }
}
