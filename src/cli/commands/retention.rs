use ewah::Query;
use ewah::index::{self, Step};

use crate::cli::event_audience::EventAudience;
use crate::cli::failure::Result;
use crate::cli::input::Input;
use crate::cli::output::Output;

/// Sort profiles into cohorts by their first event, and count those who come back
#[derive(clap::Args)]
#[command(after_help = "\
The columns are the cohort, its size, and those who returned 1, 2, ... calendar periods later.
Periods that begin after the log's last event are empty.

Example:
  ewah retention shop.ewi --step week
  ewah retention shop.ewi --step month --start 'event = signup' --return 'event = purchase' --periods 6")]
pub struct Retention {
    /// An index or dataset with events, or a data file to index on the fly with --events
    index: Input,
    /// The length of a period; weeks start on Monday
    #[arg(long, value_name = "STEP")]
    step: Period,
    /// The events whose first puts a profile in a cohort [default: all]
    #[arg(long, value_name = "COND")]
    start: Option<String>,
    /// The events that count as coming back [default: all]
    #[arg(long = "return", value_name = "COND")]
    returning: Option<String>,
    /// How many later periods to show [default: all, or up to 12 on a terminal]
    #[arg(long, value_name = "N")]
    periods: Option<usize>,
    #[command(flatten)]
    audience: EventAudience,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Period {
    Day,
    Week,
    Month,
}

impl Retention {
    pub fn run(self, output: &mut Output) -> Result {
        let start = self.start.as_deref().map(Query::parse).transpose()?;
        let returning = self.returning.as_deref().map(Query::parse).transpose()?;
        let mut retention = index::Retention::by(match self.step {
            Period::Day => Step::Day,
            Period::Week => Step::Week,
            Period::Month => Step::Month,
        });
        retention = start.iter().try_fold(retention, index::Retention::start)?;
        retention = returning.iter().try_fold(retention, index::Retention::returning)?;
        retention = self.periods.into_iter().fold(retention, index::Retention::periods);
        let conditions = start.iter().chain(&returning);
        let cohorts =
            self.audience.report(&self.index, conditions, None, |it| it.retention(&retention))?;
        output.retention(&cohorts, self.periods.is_none())
    }
}
