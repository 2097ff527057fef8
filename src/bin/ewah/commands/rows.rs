use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use ewah::Content;
use ewah::index::{RowFormat, RowOptions};

use crate::audience::AudienceArguments;
use crate::failure::{Result, Usage};
use crate::listing::ListingOptions;
use crate::names;
use crate::output::Output;
use crate::saving::{self, Force};

/// Write the profiles that match a query, with their attributes, as CSV, JSON Lines or Parquet
#[derive(clap::Args)]
#[command(after_help = "\
In CSV, text that a spreadsheet would run gets a leading ' unless --raw is given.

Example:
  ewah rows profiles.ewi programmer --select city,age --by spend --limit 3
  ewah rows profiles.ewi 'age < 30' -o audience.parquet")]
pub struct Rows {
    /// Only these attributes or tags, after the id; a name that holds a comma takes "double quotes"
    #[arg(long, value_name = "NAME,...")]
    select: Vec<String>,
    /// The format to write [default: that of the extension of -o, or else csv]
    #[arg(long, value_name = "FORMAT")]
    to: Option<To>,
    /// The file to write, whole or not at all; one that exists needs --force
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    listing: ListingOptions,
    #[command(flatten)]
    audience: AudienceArguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum To {
    Csv,
    Jsonl,
    Parquet,
}

impl Rows {
    pub fn run(self, output: &mut Output) -> Result {
        let path = self.output.as_deref().filter(|&path| path != "-");
        let format = self.format(path, output)?;
        if let Some(path) = path {
            self.force.check(path, Content::Table, self.audience.inputs())?;
            saving::prepare()?;
        } else if format == RowFormat::Parquet && io::stdout().is_terminal() {
            return Err(Usage::BinaryToTerminal("parquet").into());
        }
        let query = self.audience.query()?;
        let profiles = self.audience.open_for_ids()?;
        let mut options = RowOptions::new().listing(self.listing.to_listing());
        if !self.select.is_empty() {
            let mut columns = Vec::new();
            for list in &self.select {
                columns.extend(names::of_attributes(list, &profiles.index)?);
            }
            profiles.warn_of_typos_in(&columns)?;
            options = options.columns(columns);
        }
        profiles.warn_of_typos_in(&self.listing.by)?;
        let rows = profiles.select(&query)?.rows(&options)?;
        match path {
            Some(path) => Ok(rows.save(path, format)?),
            None => Ok(rows.write_to(output.rows(), format)?),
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
                .ok_or_else(|| Usage::UnknownRowFormat(path.display().to_string()))?,
            (None, None, _) => RowFormat::Csv,
        };
        Ok(if format == RowFormat::Csv && output.is_raw() { RowFormat::RawCsv } else { format })
    }
}
