use std::time::Duration;

use ewah::{Query, index};

use crate::cli::event_audience::EventAudience;
use crate::cli::failure::Result;
use crate::cli::input::Input;
use crate::cli::output::Output;
use crate::cli::quantities;

/// Count the profiles that take steps in turn, within a window of time
#[derive(clap::Args)]
#[command(after_help = "\
Each step takes an event of its own. Events with one time count in whichever order gets furthest.
The columns are the step's number and the profiles that reached it.

Example:
  ewah funnel shop.ewi 'event = view' 'event = cart' 'event = purchase' --within 7d
  ewah funnel shop.ewi 'event = view' 'event = purchase' --within 30m --where vip --group city")]
pub struct Funnel {
    /// An index or dataset with events, or a data file to index on the fly with --events
    index: Input,
    /// Conditions on events, from 2 to 32
    #[arg(value_name = "STEP", required = true, num_args = 2..)]
    steps: Vec<String>,
    /// The most time from the first step to the last, in s, m, h or d, such as 7d
    #[arg(long, value_name = "TIME", value_parser = quantities::duration)]
    within: Duration,
    /// Count apart the profiles with each value of this attribute
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    #[command(flatten)]
    audience: EventAudience,
}

impl Funnel {
    pub fn run(self, output: &mut Output) -> Result {
        let steps = self.steps.iter().map(|step| Ok(Query::parse(step)?));
        let steps = steps.collect::<Result<Vec<_>>>()?;
        let funnel =
            self.group.iter().fold(index::Funnel::new(&steps, self.within)?, index::Funnel::group);
        let group = self.group.as_ref();
        let rows = self.audience.report(&self.index, &steps, group, |it| it.funnel(&funnel))?;
        output.funnel(&rows, &self.steps, self.group.as_deref())
    }
}
