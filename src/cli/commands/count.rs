use ewah::dataset::SharedDataset;
use ewah::{Dataset, Followed, Query};

use crate::cli::audience::{AudienceArguments, Profiles};
use crate::cli::failure::Result;
use crate::cli::index_file::{self, Index};
use crate::cli::input::{Input, TextLines};
use crate::cli::output::Output;

/// Count the profiles that match a query
#[derive(clap::Args)]
#[command(after_help = "\
If QUERY is `-`, each line of standard input is a query and gets a line of output. Each is
answered from INDEX as it is then.

Example:
  ewah count profiles.ewi 'programmer AND glasses AND hair = long'")]
pub struct Count {
    #[command(flatten)]
    audience: AudienceArguments,
}

impl Count {
    pub fn run(self, output: &mut Output) -> Result {
        if self.audience.query.text() == Some("-") {
            return self.count_each_line(output);
        }
        let query = self.audience.query()?;
        output.value("count", self.audience.read(|profiles| count(profiles, &query))?)
    }

    fn count_each_line(&self, output: &mut Output) -> Result {
        let lines = Input::Stdin.lines(Query::MAX_TEXT_BYTES)?;
        let AudienceArguments { index, scope, .. } = &self.audience;
        let listed = scope.listed()?;
        let narrow = |index: Dataset| scope.narrow(index, listed.as_ref());
        let opened = || index_file::open(index)?.copy_or_build(&scope.options);
        let load = || narrow(opened()?.load()?);
        if let Some(path) = index.regular_file() {
            let mut followed = Followed::new(path);
            // A bad index is reported at once, not at the first query.
            followed.current(load)?;
            return answer_each(lines, output, |query, _| count(followed.current(load)?, query));
        }
        match opened()? {
            Index::InMemory(index) => {
                let profiles = narrow(index)?;
                answer_each(lines, output, |query, _| count(&profiles, query))
            }
            Index::Stored(location) => {
                let shared = SharedDataset::open(location)?;
                let mut profiles = narrow(shared.allow_empty(true).snapshot())?;
                answer_each(lines, output, |query, is_new| {
                    // Looking may take requests, so one look serves the queries that came together.
                    if is_new && shared.refresh()? {
                        profiles = narrow(shared.snapshot())?;
                    }
                    count(&profiles, query)
                })
            }
        }
    }
}

fn count(profiles: &Profiles, query: &Query) -> Result<u64> {
    Ok(profiles.select(query)?.count())
}

/// Also tells `count` whether the query may have come since the last answer.
fn answer_each(
    mut lines: TextLines,
    output: &mut Output,
    mut count: impl FnMut(&Query, bool) -> Result<u64>,
) -> Result {
    let mut is_new = true;
    while let Some(count) = lines.read(|line| count(&Query::parse(line)?, is_new))? {
        is_new = lines.may_wait();
        output.value("count", count)?;
        // The writer may be waiting for this answer before it asks again.
        if is_new {
            output.flush()?;
        }
    }
    Ok(())
}
