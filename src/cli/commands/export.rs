use std::path::PathBuf;

use ewah::bitmap::Format;

use crate::cli::audience::AudienceArguments;
use crate::cli::destination::{Destination, formats};
use crate::cli::failure::Result;
use crate::cli::output::Output;
use crate::cli::saving::Force;

/// Write the numeric ids of the profiles that match a query, as a bitmap or as text
#[derive(clap::Args)]
#[command(after_help = "\
`roaring64`, `list` and `ranges` hold any 64-bit id. For ids that are text, use `ewah ids`.

Example:
  ewah export profiles.ewi 'programmer AND glasses' --to roaring -o audience.roaring")]
pub struct Export {
    /// The format to write
    #[arg(long, value_name = "FORMAT", value_parser = formats())]
    to: Format,
    /// The file to write, or `-` for standard output; one that exists is replaced only on success
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    audience: AudienceArguments,
}

impl Export {
    pub fn run(self, output: &mut Output) -> Result {
        let inputs = self.audience.inputs();
        let destination =
            Destination::of(Some(&self.output), self.to, &self.force, inputs, output)?;
        let query = self.audience.query()?;
        let members = self.audience.read_for_ids(|profiles| profiles.select(&query))?;
        match destination {
            Destination::File(path) => Ok(members.export(path, self.to)?),
            Destination::Stdout => Ok(members.export_to(output.verbatim()?, self.to)?),
        }
    }
}
