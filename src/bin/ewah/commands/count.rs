use ewah::Query;

use crate::audience::AudienceArguments;
use crate::failure::Result;
use crate::input::Input;
use crate::output::Output;

/// Count the profiles that match a query
#[derive(clap::Args)]
#[command(after_help = "\
If QUERY is `-`, each line of standard input is a query and gets a line of output.

Example:
  ewah count profiles.ewi 'programmer AND glasses AND hair = long'")]
pub struct Count {
    #[command(flatten)]
    audience: AudienceArguments,
}

impl Count {
    pub fn run(self, output: &mut Output) -> Result {
        if self.audience.query.as_deref() == Some("-") {
            return self.count_each_line(output);
        }
        let query = self.audience.query()?;
        output.value("count", self.audience.open()?.select(&query)?.count())
    }

    fn count_each_line(&self, output: &mut Output) -> Result {
        let mut lines = Input::Stdin.lines(Query::MAX_TEXT_BYTES)?;
        let profiles = self.audience.open()?;
        while let Some(count) =
            lines.read(|line| Ok(profiles.select(&Query::parse(line)?)?.count()))?
        {
            output.value("count", count)?;
            // The writer may be waiting for this answer before it asks again.
            if lines.may_wait() {
                output.flush()?;
            }
        }
        Ok(())
    }
}
