use ewah::Query;

use crate::cli::audience::{Scope, query_in};
use crate::cli::failure::{Result, Usage};
use crate::cli::input::Input;
use crate::cli::output::{Cell, Output};

/// Compare two audiences: how many profiles are in both, and in only one
#[derive(clap::Args)]
#[command(after_help = "\
`jaccard` is the profiles in both, as a share of those in either.

Example:
  ewah overlap profiles.ewi programmer 'glasses AND age < 40'")]
pub struct Overlap {
    /// An index or dataset, or a data file to index on the fly
    index: Input,
    /// The first audience and the second
    #[arg(value_name = "QUERY")]
    queries: Vec<String>,
    /// The second audience; give it twice for both
    #[arg(long = "where", value_name = "QUERY")]
    named_queries: Vec<String>,
    /// Read the second query from this file; give it twice to read both
    #[arg(long, value_name = "FILE")]
    query_file: Vec<Input>,
    #[command(flatten)]
    scope: Scope,
}

impl Overlap {
    pub fn run(self, output: &mut Output) -> Result {
        let [first, second] = self.queries()?;
        let overlap = self.scope.read(&self.index, |profiles| {
            let (first, second) = (profiles.checked(&first)?, profiles.checked(&second)?);
            Ok(profiles.index.overlap_with(first, second, &profiles.options)?)
        })?;
        output.facts([
            ("both", overlap.both.into()),
            ("only_first", overlap.only_first.into()),
            ("only_second", overlap.only_second.into()),
            ("jaccard", Cell::Ratio(overlap.jaccard())),
        ])
    }

    fn queries(&self) -> Result<[Query; 2]> {
        let typed =
            self.queries.iter().chain(&self.named_queries).map(|text| Ok(Query::parse(text)?));
        let all = typed.chain(self.query_file.iter().map(query_in)).collect::<Result<Vec<_>>>()?;
        all.try_into().map_err(|all: Vec<_>| Usage::NotTwoQueries(all.len()).into())
    }
}
