use ewah::{Followed, Query};

use crate::cli::audience::AudienceArguments;
use crate::cli::failure::Result;
use crate::cli::index_file;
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
        output.value("count", self.audience.read(|profiles| Ok(profiles.select(&query)?.count()))?)
    }

    fn count_each_line(&self, output: &mut Output) -> Result {
        let lines = Input::Stdin.lines(Query::MAX_TEXT_BYTES)?;
        let AudienceArguments { index, scope, .. } = &self.audience;
        let listed = scope.listed()?;
        let load = || {
            let index = index_file::open(index)?.copy_or_build(&scope.options)?;
            scope.narrow(index, listed.as_ref())
        };
        let Some(path) = index.regular_file() else {
            let profiles = load()?;
            return answer_each(lines, output, |query| Ok(profiles.select(query)?.count()));
        };
        let mut followed = Followed::new(path);
        // A bad index is reported at once, not at the first query.
        followed.current(load)?;
        answer_each(lines, output, |query| Ok(followed.current(load)?.select(query)?.count()))
    }
}

fn answer_each(
    mut lines: TextLines,
    output: &mut Output,
    mut count: impl FnMut(&Query) -> Result<u64>,
) -> Result {
    while let Some(count) = lines.read(|line| count(&Query::parse(line)?))? {
        output.value("count", count)?;
        // The writer may be waiting for this answer before it asks again.
        if lines.may_wait() {
            output.flush()?;
        }
    }
    Ok(())
}
