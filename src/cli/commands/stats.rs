use crate::cli::audience::{QueryArguments, Scope};
use crate::cli::failure::Result;
use crate::cli::input::Input;
use crate::cli::output::Output;

/// Summarize an audience's numbers or dates: count, sum, extremes, mean and percentiles
#[derive(clap::Args)]
#[command(after_help = "\
Sums are exact, and percentiles are by nearest rank. A figure that does not exist, such as the sum
of dates, is left empty.

Example:
  ewah stats profiles.ewi spend --where 'programmer AND age < 30'")]
pub struct Stats {
    /// An index or dataset, or a data file to index on the fly
    index: Input,
    /// A number, flag, date or time, or a measure of events such as 'COUNT(*)'
    name: String,
    #[command(flatten)]
    query: QueryArguments,
    #[command(flatten)]
    scope: Scope,
}

impl Stats {
    pub fn run(self, output: &mut Output) -> Result {
        let query = self.query.parse()?;
        let stats = self.scope.read(&self.index, |profiles| {
            profiles.warn_of_typos_in([&self.name])?;
            Ok(profiles.select(&query)?.stats(&self.name)?)
        })?;
        output.facts([
            ("count", stats.count.into()),
            ("sum", stats.sum.into()),
            ("min", stats.min.into()),
            ("max", stats.max.into()),
            ("mean", stats.mean.into()),
            ("p50", stats.p50.into()),
            ("p90", stats.p90.into()),
            ("p99", stats.p99.into()),
        ])
    }
}
