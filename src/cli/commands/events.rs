use ewah::Query;
use ewah::index::{EventListing, Rows};

use crate::cli::event_audience::EventAudience;
use crate::cli::failure::Result;
use crate::cli::input::Input;
use crate::cli::names;
use crate::cli::output::Output;
use crate::cli::row_output::RowOutput;

/// Write the events that match a condition, by profile and then time, as CSV, JSON Lines or Parquet
#[derive(clap::Args)]
#[command(after_help = "\
In CSV, text that a spreadsheet would run gets a leading ' unless --raw is given.

Example:
  ewah events shop.ewi --where 'user = 1042'
  ewah events shop.ewi 'event = refund' --select time,amount -o refunds.parquet")]
pub struct Events {
    /// An index or dataset with events, or a data file to index on the fly with --events
    index: Input,
    /// Which events
    #[arg(value_name = "COND", default_value = "*")]
    condition: String,
    /// Only these columns, after the profile's id; a name that holds a comma takes "double quotes"
    #[arg(long, value_name = "NAME,...")]
    select: Vec<String>,
    #[command(flatten)]
    destination: RowOutput,
    /// Skip the first N events
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: u64,
    /// Write at most N events
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    #[command(flatten)]
    audience: EventAudience,
}

impl Events {
    pub fn run(self, output: &mut Output) -> Result {
        let inputs = [&self.index].into_iter().chain(self.audience.inputs());
        self.destination.write(inputs, output, || self.rows())
    }

    fn rows(&self) -> Result<Rows> {
        let condition = Query::parse(&self.condition)?;
        let mut options = self
            .limit
            .into_iter()
            .fold(EventListing::new().offset(self.offset), EventListing::limit);
        if !self.select.is_empty() {
            options = options.columns(self.select.iter().flat_map(|list| names::split(list)));
        }
        self.audience.report(&self.index, [&condition], None, |it| it.events(&condition, &options))
    }
}
