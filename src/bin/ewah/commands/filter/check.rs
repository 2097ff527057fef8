use super::keys::Keys;
use crate::failure::Result;
use crate::input::Input;
use crate::output::Output;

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
        let filter = super::open(&self.filter)?;
        let mut keys = Keys::open(&self.keys)?;
        while let Some(batch) = keys.next_batch()? {
            for (key, is_found) in batch.iter().zip(filter.contains_each(batch.iter())) {
                if is_found? != self.invert {
                    output.bytes("key", key)?;
                }
            }
            // The writer may be waiting for these answers before it asks again.
            output.flush()?;
        }
        Ok(())
    }
}
