use std::hash::{BuildHasher, RandomState};

use ewah::index::Listing;

use crate::audience::AudienceArguments;
use crate::failure::Result;
use crate::output::Output;

/// List the ids of the profiles that match a query
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah ids profiles.ewi 'age BETWEEN 25 AND 35' --after 1006 --limit 10
  ewah ids profiles.ewi programmer --by spend --limit 3
  ewah ids profiles.ewi programmer --sample 5 --seed 1")]
pub struct Ids {
    /// Skip the first N members
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: u64,
    /// List at most N members
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// Start after this profile, such as the last of the page before
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    after: Option<String>,
    /// Choose N members at random
    #[arg(long, value_name = "N")]
    sample: Option<u64>,
    /// Choose the same sample whenever this number is given
    #[arg(long, value_name = "S", requires = "sample", conflicts_with = "by")]
    seed: Option<u64>,
    /// Put the largest values of this number, date or time first
    #[arg(long, value_name = "NAME", conflicts_with = "sample")]
    by: Option<String>,
    #[command(flatten)]
    audience: AudienceArguments,
}

impl Ids {
    pub fn run(self, output: &mut Output) -> Result {
        let query = self.audience.query()?;
        let profiles = self.audience.open_for_ids()?;
        profiles.select(&query)?.list(&self.listing())?.try_for_each(|id| output.id(&id?))
    }

    fn listing(&self) -> Listing {
        let mut listing = Listing::new().offset(self.offset);
        listing = self.limit.into_iter().fold(listing, Listing::limit);
        listing = self.after.iter().fold(listing, Listing::after);
        listing = self.by.iter().fold(listing, Listing::by);
        match self.sample {
            Some(size) => listing.sample(size, self.seed.unwrap_or_else(random_seed)),
            None => listing,
        }
    }
}

/// The standard library keys its hashers from the system's randomness.
fn random_seed() -> u64 {
    RandomState::new().hash_one(())
}
