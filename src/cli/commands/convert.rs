use std::io::BufReader;
use std::path::PathBuf;

use ewah::bitmap::{Encoded, Format};

use crate::cli::destination::{Destination, formats};
use crate::cli::failure::{Failure, Result};
use crate::cli::input::Input;
use crate::cli::output::Output;
use crate::cli::saving::Force;

/// Convert one bitmap to another format
#[derive(clap::Args)]
#[command(after_help = "\
`javaewah` is also git's format, and `cpp` is EWAHBoolArray's. `list` is an integer a line, and
`ranges` is one line such as 1,5-9.

Example:
  ewah convert users.roaring --from roaring --to javaewah -o users.bin")]
pub struct Convert {
    /// The bitmap; `-` is standard input
    file: Input,
    /// The format of FILE
    #[arg(long, value_name = "FORMAT", value_parser = formats())]
    from: Format,
    /// The format to write
    #[arg(long, value_name = "FORMAT", value_parser = formats())]
    to: Format,
    /// The file to write, in place of standard output; one that exists is replaced only on success
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The size that ewah, javaewah and cpp state [default: the input's, or the largest member + 1]
    #[arg(long, value_name = "N")]
    size_in_bits: Option<u64>,
    #[command(flatten)]
    force: Force,
}

impl Convert {
    pub fn run(self, output: &mut Output) -> Result {
        let destination =
            Destination::of(self.output.as_deref(), self.to, &self.force, [&self.file], output)?;
        let reader = BufReader::new(self.file.open()?);
        let encoded = Encoded::convert(reader, self.from, self.to, self.size_in_bits)
            .map_err(|error| Failure::at(&self.file, error))?;
        match destination {
            Destination::File(path) => Ok(encoded.save(path)?),
            Destination::Stdout => encoded.write_to(output.verbatim()?).map_err(Failure::Write),
        }
    }
}
