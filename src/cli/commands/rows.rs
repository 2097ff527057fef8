use ewah::Query;
use ewah::index::{self, RowOptions};

use crate::cli::audience::{AudienceArguments, Profiles};
use crate::cli::failure::Result;
use crate::cli::listing::ListingOptions;
use crate::cli::names;
use crate::cli::output::Output;
use crate::cli::row_output::RowOutput;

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
    #[command(flatten)]
    destination: RowOutput,
    #[command(flatten)]
    listing: ListingOptions,
    #[command(flatten)]
    audience: AudienceArguments,
}

impl Rows {
    pub fn run(self, output: &mut Output) -> Result {
        self.destination.write(self.audience.inputs(), output, || {
            let query = self.audience.query()?;
            self.audience.read_for_ids(|profiles| self.rows(profiles, &query))
        })
    }

    fn rows(&self, profiles: &Profiles, query: &Query) -> Result<index::Rows> {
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
        Ok(profiles.select(query)?.rows(&options)?)
    }
}
