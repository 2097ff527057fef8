use crate::audience::AudienceArguments;
use crate::failure::Result;
use crate::output::Output;

/// List the ids of the profiles that match a query
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah ids profiles.ewi 'age BETWEEN 25 AND 35' --offset 20 --limit 10")]
pub struct Ids {
    /// Skip the first N members
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,
    /// List at most N members
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    audience: AudienceArguments,
}

impl Ids {
    pub fn run(self, output: &mut Output) -> Result {
        let query = self.audience.query()?;
        let profiles = self.audience.open()?;
        let selection = profiles.select(&query)?;
        for id in selection.ids().skip(self.offset).take(self.limit.unwrap_or(usize::MAX)) {
            output.value(id?)?;
        }
        Ok(())
    }
}
