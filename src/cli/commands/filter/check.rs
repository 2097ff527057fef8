use ewah::filter::FilterFile;
use ewah::{Followed, LineBatch};

use super::keys::Keys;
use crate::cli::failure::Result;
use crate::cli::input::Input;
use crate::cli::output::Output;

/// Print the keys that may be in a filter
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah filter check nicknames.ewf wanted.txt --invert")]
pub struct Check {
    /// A filter
    filter: Input,
    /// One key a line; `-` is standard input
    keys: Input,
    /// Print the keys that are certainly absent instead
    #[arg(long)]
    invert: bool,
}

impl Check {
    pub fn run(self, output: &mut Output) -> Result {
        let opened = super::open(&self.filter)?;
        let mut keys = Keys::open(&self.keys)?;
        output.header(&["key"])?;
        // Only keys from a pipe or a terminal can hold the command open.
        let path = self.filter.regular_file().filter(|_| self.keys.regular_file().is_none());
        let Some(path) = path else {
            while let Some(batch) = keys.next_batch()? {
                self.answer(&opened, batch, output)?;
            }
            return Ok(());
        };
        // A single question is not worth a copy of the filter, so the first batch gets a fresh
        // mapping. Later ones get a copy, which no overwrite of the file can disturb.
        drop(opened);
        if let Some(batch) = keys.next_batch()? {
            self.answer(&super::open(&self.filter)?, batch, output)?;
        }
        let mut followed = Followed::new(path);
        while let Some(batch) = keys.next_batch()? {
            self.answer(followed.current(|| FilterFile::open(path))?, batch, output)?;
        }
        Ok(())
    }

    fn answer(&self, filter: &FilterFile, batch: LineBatch, output: &mut Output) -> Result {
        // All lookups come first, since printing may wait for the reader.
        let found =
            filter.contains_each(batch.iter()).collect::<std::result::Result<Vec<_>, _>>()?;
        for (key, is_found) in batch.iter().zip(found) {
            if is_found != self.invert {
                output.bytes("key", key)?;
            }
        }
        // The writer may be waiting for these answers before it asks again.
        output.flush()
    }
}
