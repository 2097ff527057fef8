use ewah::Query;
use ewah::index::{self, Step};

use crate::cli::event_audience::EventAudience;
use crate::cli::failure::Result;
use crate::cli::input::Input;
use crate::cli::output::Output;

/// Count events, and the profiles that have them, period by period
#[derive(clap::Args)]
#[command(after_help = "\
The columns are the period, its profiles, its events, and the sum if asked.

Example:
  ewah trend shop.ewi --step day
  ewah trend shop.ewi 'event = purchase' --step month --sum amount --where vip")]
pub struct Trend {
    /// An index or dataset with events, or a data file to index on the fly with --events
    index: Input,
    /// Which events
    #[arg(value_name = "COND", default_value = "*")]
    condition: String,
    /// The length of a period: hour, day, week, month, quarter, year or a number of days
    #[arg(long, value_name = "STEP")]
    step: Step,
    /// Add a column: the exact sum of a column of the events
    #[arg(long, value_name = "NAME")]
    sum: Option<String>,
    #[command(flatten)]
    audience: EventAudience,
}

impl Trend {
    pub fn run(self, output: &mut Output) -> Result {
        let condition = Query::parse(&self.condition)?;
        let trend =
            self.sum.iter().fold(index::Trend::by(self.step).of(&condition)?, index::Trend::sum);
        let rows = self.audience.report(&self.index, [&condition], None, |it| it.trend(&trend))?;
        output.trend(rows, self.sum.as_deref())
    }
}
