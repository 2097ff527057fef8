use crate::audience::AudienceArguments;
use crate::failure::Result;
use crate::output::Output;

/// Show how a query is answered, with the count of each operand
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah explain profiles.ewi 'programmer AND NOT (glasses OR age < 30)'")]
pub struct Explain {
    #[command(flatten)]
    audience: AudienceArguments,
}

impl Explain {
    pub fn run(self, output: &mut Output) -> Result {
        let query = self.audience.query()?;
        let profiles = self.audience.open()?;
        // For its warnings, and for errors that point into the query's text.
        profiles.select(&query)?;
        output.text(profiles.index.explain(profiles.narrowed(&query))?)
    }
}
