use crate::cli::audience::AudienceArguments;
use crate::cli::failure::Result;
use crate::cli::listing::ListingOptions;
use crate::cli::output::Output;

/// List the ids of the profiles that match a query
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah ids profiles.ewi 'age BETWEEN 25 AND 35' --after 1006 --limit 10
  ewah ids profiles.ewi programmer --by spend --limit 3
  ewah ids profiles.ewi programmer --by age --ascending --limit 3
  ewah ids profiles.ewi programmer --sample 5 --seed 1")]
pub struct Ids {
    #[command(flatten)]
    listing: ListingOptions,
    #[command(flatten)]
    audience: AudienceArguments,
}

impl Ids {
    pub fn run(self, output: &mut Output) -> Result {
        let query = self.audience.query()?;
        let mut ids = self.audience.read_for_ids(|profiles| {
            profiles.warn_of_typos_in(&self.listing.by)?;
            Ok(profiles.select(&query)?.list(&self.listing.to_listing())?)
        })?;
        output.header(&["id"])?;
        ids.try_for_each(|id| output.id(&id?))
    }
}
