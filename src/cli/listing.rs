//! The options that order, page and sample an audience.

use std::hash::{BuildHasher, RandomState};

use ewah::index::Listing;

#[derive(clap::Args)]
pub struct ListingOptions {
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
    /// Put the largest values of this number, date or time first; @id lists in order of id
    #[arg(long, value_name = "NAME", conflicts_with = "sample")]
    pub by: Option<String>,
    /// Put the smallest values of --by first
    #[arg(long, requires = "by", conflicts_with = "sample")]
    ascending: bool,
}

impl ListingOptions {
    pub fn to_listing(&self) -> Listing {
        let mut listing = Listing::new().offset(self.offset).ascending(self.ascending);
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
