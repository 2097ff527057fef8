use std::path::PathBuf;

use ewah::bitmap::Format;

use crate::audience::AudienceArguments;
use crate::destination::{check_is_none_of, file_or_stdout, formats};
use crate::failure::Result;
use crate::output::Output;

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
    audience: AudienceArguments,
}

impl Export {
    pub fn run(self, output: &mut Output) -> Result {
        let path = file_or_stdout(Some(&self.output), self.to, output)?;
        path.map_or(Ok(()), |path| check_is_none_of(path, [&self.audience.index]))?;
        let query = self.audience.query()?;
        let profiles = self.audience.open()?;
        let members = profiles.select(&query)?;
        match path {
            Some(path) => Ok(members.export(path, self.to)?),
            None => Ok(members.export_to(output.verbatim()?, self.to)?),
        }
    }
}
