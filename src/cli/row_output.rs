//! The options that say where rows go, and in which format.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use ewah::Content;
use ewah::dataset::Location;
use ewah::index::{RowFormat, Rows};

use crate::cli::failure::{Result, Usage};
use crate::cli::input::Input;
use crate::cli::output::Output;
use crate::cli::saving::{self, Force};

#[derive(clap::Args)]
pub struct RowOutput {
    /// The format to write [default: that of the extension of -o, or else csv]
    #[arg(long, value_name = "FORMAT")]
    to: Option<To>,
    /// The file to write, whole or not at all; one that exists needs --force
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum To {
    Csv,
    Jsonl,
    Parquet,
}

impl RowOutput {
    /// Writes the `rows` of some `inputs`. They are asked for once it is clear that they can go there.
    pub fn write<'a>(
        &self,
        inputs: impl Iterator<Item = &'a Input>,
        output: &mut Output,
        rows: impl FnOnce() -> Result<Rows>,
    ) -> Result {
        let path = self.output.as_deref().filter(|&path| path != "-");
        let format = self.format(path, output)?;
        if let Some(path) = path {
            self.force.check(path, Content::Table, inputs)?;
            saving::prepare()?;
        } else if format == RowFormat::Parquet && io::stdout().is_terminal() {
            return Err(Usage::BinaryToTerminal("parquet").into());
        }
        match path {
            Some(path) => Ok(rows()?.save(path, format)?),
            None => Ok(rows()?.write_to(output.rows(), format)?),
        }
    }

    fn format(&self, path: Option<&Path>, output: &Output) -> Result<RowFormat> {
        let to = self.to.map(|to| match to {
            To::Csv => RowFormat::Csv,
            To::Jsonl => RowFormat::JsonLines,
            To::Parquet => RowFormat::Parquet,
        });
        let format = match (to, output.row_format(), path) {
            (Some(to), Some(other), _) if to != other => return Err(Usage::TwoRowFormats.into()),
            (Some(format), ..) | (_, Some(format), _) => format,
            // CSV under a name such as `.xlsx` or `.csv.gz` would mislead whoever opens it.
            (None, None, Some(path)) if path.extension().is_some() => RowFormat::of_path(path)
                .ok_or_else(|| Usage::UnknownRowFormat(Location::from(path).to_string()))?,
            (None, None, _) => RowFormat::Csv,
        };
        Ok(if format == RowFormat::Csv && output.is_raw() { RowFormat::RawCsv } else { format })
    }
}
